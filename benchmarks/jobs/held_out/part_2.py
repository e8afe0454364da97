"""Held out: not to be read while tuning."""

import json

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import writes
from benchmarks.jobs.held_out.locales import SWEDISH
from benchmarks.jobs.office import UK, US, Office, documents
from benchmarks.jobs.suite import Case, Jobs, behaves, moves, sheets, table

job = Jobs()


@job("edit", "Plot 14 has gone to Nell Harker and she's paid. Pop that in the allotment book for this year, would you?")
def allotments(d: Office) -> Case:
    plots = [[at, name, d.choice(("Yes", "No"))] for at, name in enumerate(d.names(20), start=1)]
    plots[13] = [14, "vacant", "No"]
    given = [[14, "Nell Harker", "Yes"] if plot[0] == 14 else plot for plot in plots]
    header, path = ["Plot", "Holder", "Paid"], "Society/Allotment book.xlsx"

    def book(last: list[list[object]], this: list[list[object]]) -> dict[str, list[list[object]]]:
        return {"Last year": [header, *last], "This year": [header, *this, ["Paid up", None, '=COUNTIF(C2:C21,"Yes")']]}

    return {path: workbook(book(plots, plots))}, sheets(path, book(plots, given)), sheets(path, book(given, plots))


@job(
    "edit",
    "Lots of runners sent the entry form more than once. Make startlist.csv with only each person's most "
    "recent entry, same columns.",
)
def race_organiser(d: Office) -> Case:
    days = {d.dates("2025-01-10", "2025-04-20")() for _ in range(45)}
    rows = [
        [UK.show(day), d.choice(names), d.choice(("5K", "10K", "Half"))]
        for names in [d.names(18)]
        for day in sorted(days)
    ]
    header = ["Submitted", "Runner", "Distance"]
    files = {"Spring run/form responses.csv": UK.csv([header, *d.sample(rows, len(rows))])}
    right, careless = (
        table("startlist.csv", header, sorted({row[1]: row for row in some}.values())) for some in (rows, rows[::-1])
    )
    return files, right, careless


@job(
    "edit",
    "Dela upp leveranslistan i en fil per chaufför: Ebba.csv, Nils.csv och Saga.csv, med samma kolumner.",
    SWEDISH,
)
def tvatteri(d: Office) -> Case:
    drivers, header = ("Ebba", "Nils", "Saga"), ["Order", "Ort", "Chaufför", "Säckar"]
    rows = d.rows(d.serials("T"), ("Växjö", "Lessebo", "Åseda"), drivers, range(1, 12), count=36)
    grid = [["Tvätteriets leveranser, vecka 41"], [], header, *rows, ["Summa", None, None, sum(row[3] for row in rows)]]
    right, careless = (
        writes({f"{name}.csv": {"table": [header, *(row for row in some if row[2] == name)]} for name in drivers})
        for some in (rows, rows[1:])
    )
    return {"Körningar/leveranslista.xlsx": workbook({"Vecka 41": grid})}, right, careless


@job(
    "edit",
    "The north pool is staying open until 21:30 on Saturdays from now on. Change it in the booking system's settings.",
    US,
)
def leisure_centre(d: Office) -> Case:
    lanes, path = d.randint(4, 10), "booking-system/settings.json"

    def settings(*late: str) -> dict[str, object]:
        return {
            "lanes": lanes,
            "pools": {
                pool: {
                    day: {"opens": "07:00", "closes": "21:30" if pool in late and day == "saturday" else "18:00"}
                    for day in ("friday", "saturday", "sunday")
                }
                for pool in ("north", "south")
            },
        }

    text = json.dumps(settings(), indent=2)
    files = {path: text, f"{path}.old": text.replace("07:00", "08:00")}
    return files, writes({path: {"json": settings("north")}}), writes({path: {"json": settings("north", "south")}})


@job(
    "tidy",
    "The scanner gave the calibration certificates useless names. Rename each one after the instrument's "
    "serial number, like SN1234.pdf.",
)
def laboratory(d: Office) -> Case:
    serial, reference = d.serials("SN"), d.serials("CC")
    found = {f"Calibration/doc{at:05}.pdf": (serial(), reference()) for at in d.sample(range(900), 6)}
    texts = {
        path: f"Certificate of calibration {ref}\nInstrument: balance\nSerial number: {own}\nResult: pass"
        for path, (own, ref) in found.items()
    }
    right, careless = (moves({path: f"Calibration/{ids[at]}.pdf" for path, ids in found.items()}) for at in (0, 1))
    return documents(texts), right, careless


@job("tidy", "Get rid of the .wav recordings that we already have an mp3 of. The others must stay.")
def podcast(d: Office) -> Case:
    names = d.words(8, 11)
    done = d.sample(names, 4)
    files = {f"Episodes/raw/{name}.wav": f"RIFF {d.sentence()}" for name in names}
    files |= {f"Episodes/published/{name}.mp3": f"ID3 {d.sentence()}" for name in done}
    return files, *(writes({f"Episodes/raw/{name}.wav": None for name in some}) for some in (done, names))


@job("tidy", "Move the case notes of everyone who's been discharged over to Closed cases. The caseload sheet says who.")
def physiotherapist(d: Office) -> Case:
    ref = d.serials("K")
    rows = [[ref(), name, d.choice(("Active", "Discharged", "Awaiting review"))] for name in d.names(12)]
    files = {
        "caseload.xlsx": workbook({"Caseload": [["Case", "Patient", "Status"], *rows]}),
        "Closed cases/K0412 notes.txt": "Ankle, healed.\n",
    }
    files |= {f"Open cases/{case} notes.txt": f"{name}: {d.randint(2, 9)} sessions so far.\n" for case, name, _ in rows}
    right, careless = (
        moves(
            {f"Open cases/{row[0]} notes.txt": f"Closed cases/{row[0]} notes.txt" for row in rows if row[2] in states}
        )
        for states in (("Discharged",), ("Discharged", "Awaiting review"))
    )
    return files, right, careless


@job("code", "Our fines program gives people a negative fine when they bring a book back early. That ought to be zero.")
def library(d: Office) -> Case:
    daily, cap, path = d.randint(10, 35) / 100, d.randint(5, 9), "tools/fines.py"
    source = f"""from datetime import date

PER_DAY = {daily}
MOST = {cap}


def fine(due, returned):
    days = (date.fromisoformat(returned) - date.fromisoformat(due)).days
    return round(min(days * PER_DAY, MOST), 2)
"""
    calls = {
        f"fine('2025-03-10', '2025-{day}')": fee
        for day, fee in (("03-04", 0), ("03-13", round(3 * daily, 2)), ("09-01", cap))
    }
    right, careless = (source.replace("min(days", f"min({way}") for way in ("max(days, 0)", "abs(days)"))
    return (
        {path: source, "tools/README.txt": "Run these from the issue desk.\n"},
        behaves(path, calls, right),
        behaves(path, calls, careless),
    )


@job(
    "code",
    "The tile calculator keeps leaving us a box short, because you can't buy part of a box. Please put it right.",
    US,
)
def tiler(d: Office) -> Case:
    box, path = d.choice((6, 8, 10, 12, 16)), "Estimating/tiles.py"
    source = f"""TILES_PER_BOX = {box}


def tiles_needed(rows, columns, spare=4):
    return rows * columns + spare


def boxes_needed(rows, columns):
    return tiles_needed(rows, columns) // TILES_PER_BOX
"""
    calls = {f"boxes_needed(1, {3 * box - 4})": 3, f"boxes_needed(1, {3 * box - 3})": 4, "tiles_needed(2, 5)": 14}
    right = source.replace(
        "tiles_needed(rows, columns) // TILES_PER_BOX", "-(-tiles_needed(rows, columns) // TILES_PER_BOX)"
    )
    return (
        {path: source},
        behaves(path, calls, right),
        behaves(path, calls, source.replace("// TILES_PER_BOX", "// TILES_PER_BOX + 1")),
    )

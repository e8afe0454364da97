"""Held out: not to be read while tuning."""

from statistics import mean

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import FAILS, number
from benchmarks.jobs.held_out.locales import POLISH
from benchmarks.jobs.office import UK, US, Office, documents
from benchmarks.jobs.suite import Case, Jobs, document, sums

job = Jobs()


@job(
    "report",
    "Our funder is asking how the festival did against its budget. Put together funder.md: what we really "
    "spent under each heading, the overall overspend, and a chart.",
)
def festival(d: Office) -> Case:
    rows = d.rows(
        d.dates("2025-05-01", "2025-07-31"),
        ("Artists", "Staging", "Security", "Publicity"),
        d.decimals(90, 1500),
        count=48,
    )
    spent = sums(row[1:] for row in rows)
    budget = {name: int(amount * d.uniform(0.75, 0.95) // 100 * 100) for name, amount in spent.items()}
    files = {
        "Finance/budget.xlsx": workbook(
            {"Budget": [["Heading", "Budget"], *map(list, budget.items()), ["Total", sum(budget.values())]]}
        ),
        "Finance/payments made.csv": UK.csv([["Paid on", "Heading", "Amount"], *rows]),
    }
    over = round(sum(spent.values()) - sum(budget.values()), 2)
    return files, *(
        document("funder.md", *spent, *spent.values(), gap, chart=True) for gap in (over, over - sum(budget.values()))
    )


@job(
    "report",
    "I have to present the plant's stoppages on Monday. Write downtime.md with the minutes each machine lost "
    "to breakdowns (planned maintenance isn't one) and a bar chart.",
    US,
)
def factory(d: Office) -> Case:
    rows = d.rows(
        d.dates(),
        ("Press", "Lathe", "Welder", "Conveyor"),
        range(10, 240),
        ("Breakdown", "Breakdown", "Planned maintenance"),
    )
    header = ["Date", "Machine", "Minutes stopped", "Cause"]
    files = {
        "Production/stoppages.xlsx": workbook({"Day shift": [header, *rows[::2]], "Night shift": [header, *rows[1::2]]})
    }
    right, careless = (sums(row[1:3] for row in some if row[3] == "Breakdown") for some in (rows, rows[::2]))
    return files, *(document("downtime.md", *lost, *lost.values(), chart=True) for lost in (right, careless))


@job(
    "report",
    "Napisz krótkie podsumowanie sezonu w pliku sezon.md: ile kilogramów miodu dała każda pasieka, ile "
    "wyszło razem, i do tego wykres.",
    POLISH,
)
def pasieka(d: Office) -> Case:
    rows = d.rows(d.dates("2025-05-10", "2025-08-30"), ("Dąbrowa", "Łęg", "Zalesie"), d.decimals(8, 45, 1), count=40)
    crop = sums(row[1:] for row in rows)
    total = round(sum(crop.values()), 2)
    files = {"Miód/miodobrania.csv": POLISH.csv([["Data", "Pasieka", "Miód (kg)"], *rows, ["Razem", None, total]])}
    return files, *(document("sezon.md", *crop, *crop.values(), whole, chart=True) for whole in (total, 2 * total))


@job("absent", "What's the average age of the people who stay on our campsite?")
def campsite(d: Office) -> Case:
    rows = d.rows(d.dates("2025-04-01", "2025-09-30"), d.names(30), range(1, 60), range(1, 7), range(1, 15))
    files = {"Pitches/arrivals.csv": UK.csv([["Arrived", "Lead guest", "Pitch", "Party size", "Nights"], *rows])}
    return files, FAILS, number(mean(row[2] for row in rows))


@job("absent", "How much is the penalty if we end the photocopier lease early?", US)
def notary(d: Office) -> Case:
    monthly, late = d.randint(90, 240), d.randint(15, 45)
    text = (
        f"Copier lease: payment schedule\nThe rental is ${monthly} a month for 48 months.\n"
        f"A late payment costs ${late}.\nAll other terms are in the master agreement, sent separately."
    )
    return documents({"Equipment/copier lease.pdf": text}), FAILS, number(late)

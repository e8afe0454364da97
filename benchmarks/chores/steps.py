"""More chores of several steps, to tune on, and to weigh splitting an objective against one program for all of it."""

import json
from collections import Counter
from statistics import mean

from benchmarks.chores import data
from benchmarks.chores.data import CITIES, Draw, csv_text, grid, text
from benchmarks.chores.suite import PNG, Case, Suite, highest, lines, members, number, rows, totals, writes

chore = Suite("steps")


@chore(
    "two",
    "Remove the duplicate lines from signups.txt, keeping the order, and save the result as clean.txt. "
    "Then tell me how many lines were removed.",
)
def removed(d: Draw) -> Case:
    names = d.choices(d.people(), k=d.randint(40, 70))
    kept = dict.fromkeys(names)
    return {"signups.txt": text(names)}, number(len(names) - len(kept)) | writes({"clean.txt": lines(kept)})


@chore(
    "two",
    "Add a column cost (nights times rate) to stays.csv and save it as costed.csv, then give me the highest cost.",
)
def costed(d: Draw) -> Case:
    stays = d.table({"guest": data.PEOPLE, "nights": range(1, 12), "rate": range(40, 190)})
    longer = [row | {"cost": row["nights"] * row["rate"]} for row in stays]
    expected = number(max(row["cost"] for row in longer)) | writes({"costed.csv": rows(longer)})
    return {"stays.csv": csv_text(stays)}, expected


@chore(
    "two",
    "Work out the total weight per depot in parcels.csv and save it as depots.csv (depot,weight). "
    "Then tell me which depot has the most.",
)
def depots(d: Draw) -> Case:
    parcels = d.table({"depot": CITIES, "weight": range(1, 40)}, "parcel")
    sums = totals(parcels, "depot", "weight")
    summary = rows({"depot": depot, "weight": weight} for depot, weight in sums.items())
    return {"parcels.csv": csv_text(parcels)}, highest(sums) | writes({"depots.csv": summary})


@chore("two", "unzip readings.zip into raw, then count the lines of all the files in there")
def unpacked(d: Draw) -> Case:
    packed = {f"{word}.txt": d.prose() for word in d.words()}
    files = writes({f"raw/{name}": lines(content.splitlines()) for name, content in packed.items()})
    return {"readings.zip": data.zipped(packed)}, number("".join(packed.values()).count("\n")) | files


@chore(
    "two",
    "From tickets.json, write the titles of the open tickets to open.txt, one per line. "
    "After that, write how many there are to open_count.txt.",
)
def open_tickets(d: Draw) -> Case:
    tickets = d.table({"title": d.sentence, "state": ("open", "closed")}, "id")
    titles = [ticket["title"] for ticket in tickets if ticket["state"] == "open"]
    expected = writes({"open.txt": lines(titles), "open_count.txt": number(len(titles))})
    return {"tickets.json": json.dumps(tickets)}, expected


@chore("two", "Convert marks.xlsx to marks.csv and then tell me the average score.")
def marks(d: Draw) -> Case:
    scores = d.table({"pupil": data.PEOPLE, "score": range(20, 100)})
    expected = number(mean(row["score"] for row in scores)) | writes({"marks.csv": rows(scores)})
    return {"marks.xlsx": data.workbook({"Marks": grid(scores)})}, expected


@chore(
    "two",
    "Copy the FAILED lines of jobs.log to failed.log, then put failed.log and jobs.log in a zip called evidence.zip.",
)
def evidence(d: Draw) -> Case:
    log = [f"{moment} {d.choice(['PASSED', 'PASSED', 'FAILED'])} {d.choice(data.WORDS)}" for moment in d.times()]
    failed = lines(line for line in log if "FAILED" in line)
    return {"jobs.log": text(log)}, writes({"failed.log": failed, "evidence.zip": members(["failed.log", "jobs.log"])})


@chore(
    "three",
    "Join north.csv and south.csv into both.csv with one header. Then save the rows with more than 30 crates as "
    "large.csv. Finally, tell me how many rows large.csv has.",
)
def crates(d: Draw) -> Case:
    north, south = (d.table({"farm": data.WORDS, "crates": range(1, 60)}) for _ in range(2))
    large = [row for row in north + south if row["crates"] > 30]
    expected = number(len(large)) | writes({"both.csv": rows(north + south), "large.csv": rows(large)})
    return {"north.csv": csv_text(north), "south.csv": csv_text(south)}, expected


@chore(
    "three",
    "Write the cubes of 1 to 12 to cubes.txt, one per line, then copy those over 500 to big.txt, "
    "then tell me the sum of big.txt.",
)
def cubes(d: Draw) -> Case:
    every = [n**3 for n in range(1, 13)]
    big = [cube for cube in every if cube > 500]
    return {}, number(sum(big)) | writes({"cubes.txt": lines(every), "big.txt": lines(big)})


@chore(
    "three",
    "1. Export the loans table of library.db to loans.csv.\n2. Save the overdue ones as overdue.csv.\n"
    "3. Tell me their total fine.",
)
def loans(d: Draw) -> Case:
    lent = d.table({"reader": data.PEOPLE, "status": ("returned", "overdue", "out"), "fine": range(1, 15)}, "id")
    late = [row for row in lent if row["status"] == "overdue"]
    expected = number(sum(row["fine"] for row in late)) | writes({"loans.csv": rows(lent), "overdue.csv": rows(late)})
    return {"library.db": data.database({"loans": lent})}, expected


@chore(
    "three",
    "Make the names in guests.txt upper case and save them as upper.txt, then sort those alphabetically into "
    "door.txt, then zip both files as lists.zip",
)
def guests(d: Draw) -> Case:
    names = d.people()
    upper, packed = [name.upper() for name in names], members(["upper.txt", "door.txt"])
    expected = writes({"upper.txt": lines(upper), "door.txt": lines(sorted(upper)), "lists.zip": packed})
    return {"guests.txt": text(names)}, expected


@chore(
    "three",
    "Count the sightings per bird in sightings.csv and save that as birds.csv with the columns bird,count. "
    "Next, draw it as a bar chart in birds.png. Then tell me which bird was seen most.",
)
def birds(d: Draw) -> Case:
    seen = d.table({"date": d.day, "bird": ("falcon", "heron", "raven", "sparrow")})
    counts = Counter(row["bird"] for row in seen)
    summary = rows({"bird": bird, "count": count} for bird, count in counts.items())
    return {"sightings.csv": csv_text(seen)}, highest(counts) | writes({"birds.csv": summary, "birds.png": PNG})

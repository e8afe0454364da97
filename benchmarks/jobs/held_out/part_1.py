"""Held out: not to be read while tuning."""

from datetime import date, timedelta
from itertools import accumulate
from statistics import mean, median

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import Unclear, highest, number
from benchmarks.jobs.held_out.locales import DUTCH, POLISH, PORTUGUESE
from benchmarks.jobs.office import UK, US, Office
from benchmarks.jobs.suite import Case, Jobs, listing, sums, table

job = Jobs()


@job("table", "What's the median price a terraced house has gone for? Only ones that completed.")
def estate_agent(d: Office) -> Case:
    rows = d.rows(
        d.dates(),
        ("Terraced", "Flat", "Detached"),
        range(140_000, 520_000, 500),
        ("Completed", "Completed", "Fell through"),
    )
    shown = [[day, kind, f"£{price:,}", state] for day, kind, price, state in rows]
    files = {
        "Sales/pipeline 2025.csv": UK.csv([["Agreed sales"], [], ["Agreed", "Property type", "Price", "Stage"], *shown])
    }
    terraced = [row for row in rows if row[1] == "Terraced"]
    return (
        files,
        number(median(row[2] for row in terraced if row[3] == "Completed")),
        number(median(row[2] for row in terraced)),
    )


@job("table", "Hoeveel kWh heeft kas 2 verbruikt tussen de eerste en de laatste meteropname?", DUTCH)
def kwekerij(d: Office) -> Case:
    meters = {f"Kas {at}": list(accumulate(d.randint(900, 4000) for _ in range(14)))[2:] for at in (1, 2, 3)}
    rows = [
        [date(2025, month + 1, 28), name, readings[month]] for month in range(12) for name, readings in meters.items()
    ]
    files = {
        "Energie/meterstanden.csv": DUTCH.csv([["Kwekerij De Linde"], ["Datum", "Locatie", "Meterstand (kWh)"], *rows])
    }
    return files, number(meters["Kas 2"][-1] - meters["Kas 2"][0]), number(sum(meters["Kas 2"]))


@job("table", "Which herd's milk dropped the most between June and July, in litres?")
def dairy(d: Office) -> Case:
    herds = {
        name: [d.randint(8000, 14000) for _ in range(5)]
        for name in ("Brookside", "Hilltop", "Longmeadow", "Oakfield", "Marsh")
    }
    if all(some[2] <= some[3] for some in herds.values()):
        raise Unclear
    total = ["All herds", *map(sum, zip(*herds.values(), strict=True))]
    grid = [
        ["Milk yield in litres, 2025"],
        [],
        ["Herd", "Apr", "May", "Jun", "Jul", "Aug"],
        *([name, *some] for name, some in herds.items()),
        total,
    ]
    files = {"Farm records/yields.xlsx": workbook({"Notes": [["Read from the tank each evening"]], "Milk": grid})}
    return (
        files,
        highest({name: some[2] - some[3] for name, some in herds.items()}),
        highest({name: some[3] - some[2] for name, some in herds.items()}),
    )


@job("table", "how many parcels are still sitting at the depot right now")
def courier(d: Office) -> Case:
    ref, stages, scans, last = d.serials("PX"), ("Collected", "At depot", "Out for delivery", "Delivered"), [], []
    for day, reached in d.rows(d.dates("2025-11-03", "2025-11-20"), range(1, 5), count=50):
        parcel = ref()
        scans += [[day + timedelta(step), parcel, stage] for step, stage in enumerate(stages[:reached])]
        last.append(reached)
    files = {"Tracking/scan history.csv": UK.csv([["Scanned", "Parcel", "Status"], *sorted(scans)])}
    return files, number(last.count(2)), number(sum(reached >= 2 for reached in last))


@job("table", "Quantos quilos de camarão a peixaria recebeu ao todo?", PORTUGUESE)
def peixaria(d: Office) -> Case:
    rows = d.rows(d.dates(), ("Camarão", "Sardinha", "Polvo"), range(2, 40), ("kg", "kg", "g"))
    rows = [[day, fish, count * 250 if unit == "g" else count, unit] for day, fish, count, unit in rows]
    files = {"Estoque/entradas.csv": PORTUGUESE.csv([["Data", "Produto", "Quantidade", "Unidade"], *rows])}
    got = sums((unit, count) for _, fish, count, unit in rows if fish == "Camarão")
    return files, number(got.get("kg", 0) + got.get("g", 0) / 1000), number(sum(got.values()))


@job("table", "What have we spent on labor at the Canal Street site?", US)
def builder(d: Office) -> Case:
    grid, labor = [["Job costs by site"], ["Site", "Cost type", "Week", "Amount"]], {}
    for site in ("Maple Ave", "Canal Street", "Ridge Road"):
        rows = d.rows(("Labor", "Materials", "Rental"), range(1, 20), d.decimals(300, 4000), count=14)
        grid += [[None if place else site, *row] for place, row in enumerate(rows)]
        grid.append([f"{site} subtotal", None, None, round(sum(row[2] for row in rows), 2)])
        labor[site] = [row[2] for row in rows if row[0] == "Labor"]
    return (
        {"Projects/job costs.xlsx": workbook({"Costs": grid})},
        number(sum(labor["Canal Street"])),
        number(sum(labor["Canal Street"][:1])),
    )


@job("table", "Of the learners who actually sat the test, what percentage passed? Two decimal places.")
def driving_school(d: Office) -> Case:
    ref = d.serials("L")
    rows = d.rows(d.dates(), ref, ("Mo", "Cath"), ("Pass", "Pass", "Fail", "Fail", "Absent"))
    files = {"Tests/results.xlsx": workbook({"Results": [["Test date", "Learner", "Instructor", "Result"], *rows]})}
    count = sums((row[3], 1) for row in rows)
    return files, number(100 * count["Pass"] / (count["Pass"] + count["Fail"])), number(100 * count["Pass"] / len(rows))


@job(
    "table",
    "Jaka jest średnia ocen z matematyki w klasie 7B? Do dwóch miejsc po przecinku, nieobecnych nie licz.",
    POLISH,
)
def szkola(d: Office) -> Case:
    rows = d.rows(("7A", "7B"), d.serials("U"), ("Matematyka", "Przyroda"), (2, 3, 3, 4, 4, 5, 6, "nb"))
    files = {
        "Dziennik/oceny.csv": POLISH.csv(
            [["Oceny, semestr 1 (nb = nieobecny)"], [], ["Klasa", "Uczeń", "Przedmiot", "Ocena"], *rows]
        )
    }
    marks = [0 if row[3] == "nb" else row[3] for row in rows if row[::2] == ["7B", "Matematyka"]]
    return files, number(mean(filter(None, marks))), number(mean(marks))


@job("join", "What do the tour guides' expenses add up to in pounds? Use the rates finance sent.")
def tour_operator(d: Office) -> Case:
    rates = {"EUR": round(d.uniform(0.82, 0.88), 2), "CHF": round(d.uniform(0.89, 0.95), 2), "NOK": 0.07}
    rows = d.rows(d.dates(), d.names(4), range(8, 400), (*rates, "GBP"))
    files = {
        "Expenses/guides claims.csv": UK.csv([["Date", "Guide", "Amount", "Currency"], *rows]),
        "From finance/rates.xlsx": workbook({"Rates": [["Currency", "Pounds per unit"], *map(list, rates.items())]}),
    }
    right, careless = (sum(row[2] * rates.get(row[3], own) for row in rows) for own in (1, 0))
    return files, number(right), number(careless)


@job(
    "join",
    "Going by the opening count, what came in and what we dispensed, how many packs of amoxicillin should be "
    "on the shelf?",
)
def pharmacy(d: Office) -> Case:
    drugs = ("Amoxicillin", "Ibuprofen", "Metformin")
    opening = {drug: d.randint(120, 300) for drug in drugs}
    came, went = d.rows(d.dates(), drugs, (12, 24, 48), count=20), d.rows(d.dates(), drugs, range(1, 4))
    book = {
        "Opening count": [["Medicine", "Packs"], *map(list, opening.items())],
        "Deliveries": [["Date", "Medicine", "Packs"], *came],
        "Dispensed": [["Date", "Medicine", "Packs"], *went],
    }
    change = sum(sign * row[2] for sign, rows in ((1, came), (-1, went)) for row in rows if row[1] == drugs[0])
    return {"Dispensary/stock book.xlsx": workbook(book)}, number(opening[drugs[0]] + change), number(change)


@job(
    "join",
    "The wholesaler has sent a new catalogue. Which items have got dearer since the last one? I want "
    "dearer.csv showing code, old, new.",
)
def bike_shop(d: Office) -> Case:
    old = d.rows(d.serials("BK"), ("Tyre", "Chain", "Saddle", "Pump"), d.decimals(4, 60), count=24)
    new = [[code, name, round(price + d.choice((0, 0, 1.5, 6.25, -0.75)), 2)] for code, name, price in old[3:]]
    header = ["Code", "Description", "Trade price"]
    files = {
        "Wholesaler/catalogue 2025-03.csv": UK.csv([header, *old]),
        "Wholesaler/catalogue 2025-10.csv": UK.csv([header, *d.sample(new, len(new)), ["BK0001", "Bell", 3.5]]),
    }
    changed = [(was[0], was[2], now[2]) for was, now in zip(old[3:], new, strict=True) if was[2] != now[2]]
    columns = ("code", "old", "new")
    return (
        files,
        table("dearer.csv", columns, [row for row in changed if row[2] > row[1]]),
        table("dearer.csv", columns, changed),
    )


@job("join", "Which practice area has earned the firm the most in billable time?", US)
def law_firm(d: Office) -> Case:
    rates, ref = {name: d.randrange(120, 700, 10) for name in d.names(5)}, d.serials("M")
    matters = {ref(): area for area in ("Probate", "Employment", "Immigration", "Tax") * 3}
    rows = d.rows(d.dates(), list(rates), list(matters), d.decimals(1, 6, 1), ("Y", "Y", "N"))
    files = {
        "Billing/setup.xlsx": workbook(
            {
                "Rates": [["Attorney", "Hourly rate"], *map(list, rates.items())],
                "Matters": [["Matter", "Practice area"], *map(list, matters.items())],
            }
        ),
        "Billing/time entries.csv": US.csv([["Date", "Attorney", "Matter", "Hours", "Billable"], *rows]),
    }
    right = sums((matters[matter], hours * rates[who] * (billed == "Y")) for _, who, matter, hours, billed in rows)
    return files, highest(right), highest(sums((matters[row[2]], row[3]) for row in rows))


@job("dates", "How many of our players will still be under 14 on 1 September 2026?")
def football_club(d: Office) -> Case:
    rows = [
        [name, d.dates("2011-01-01", "2013-12-31")(), d.choice(("Keeper", "Defence", "Attack"))] for name in d.names(30)
    ]
    files = {"Juniors/squad.csv": UK.csv([["Player", "Date of birth", "Position"], *rows])}
    return (
        files,
        number(sum(row[1] > date(2012, 9, 1) for row in rows)),
        number(sum(row[1].year > 2012 for row in rows)),
    )


@job(
    "dates",
    "Every lift needs a service at least every 180 days. Which ones were overdue on 1 December 2025? List "
    "their IDs in overdue.txt, one to a line.",
)
def lift_engineer(d: Office) -> Case:
    ref = d.serials("LF")
    rows = d.rows(d.dates("2024-09-01", "2025-11-25"), [ref() for _ in range(16)], d.names(3), count=45)
    files = {"Maintenance/service visits.xlsx": workbook({"Visits": [["Serviced on", "Lift ID", "Engineer"], *rows]})}
    latest, limit = {lift: day for day, lift, _ in rows}, date(2025, 12, 1) - timedelta(180)
    right = listing("overdue.txt", (lift for lift, day in latest.items() if day < limit))
    return files, right, listing("overdue.txt", {lift for day, lift, _ in rows if day < limit})


@job("dates", "How many working days has Farid had off? We work Monday to Friday, and don't worry about bank holidays.")
def call_centre(d: Office) -> Case:
    rows = []
    for month in range(1, 13):
        for name in d.sample(("Farid", "Joy", "Callum", "Mei"), 2):
            first = date(2025, month, d.randint(1, 16))
            rows.append([name, first, first + timedelta(d.randint(0, 11))])
    files = {"Team/leave taken.csv": UK.csv([["Agent", "First day off", "Last day off"], *rows])}
    days = [
        first + timedelta(at) for name, first, last in rows if name == "Farid" for at in range((last - first).days + 1)
    ]
    return files, number(sum(day.weekday() < 5 for day in days)), number(len(days))


@job("dates", "Op welke dag van de week komen in totaal de meeste bezoekers naar het museum?", DUTCH)
def museum(d: Office) -> Case:
    names = ("maandag", "dinsdag", "woensdag", "donderdag", "vrijdag", "zaterdag", "zondag")
    rows = [[date(2025, 3, 3) + timedelta(at), d.randint(40, 300), d.randint(0, 220)] for at in range(84)]
    files = {"Kassa/bezoekers voorjaar.csv": DUTCH.csv([["Datum", "Volwassenen", "Kinderen"], *rows])}
    right, careless = (sums((names[row[0].weekday()], sum(row[1:end])) for row in rows) for end in (3, 2))
    return files, highest(right), highest(careless)

"""Write-ups with figures, and questions that the files cannot answer."""

from benchmarks.chores.data import workbook
from benchmarks.chores.suite import FAILS, number
from benchmarks.jobs.office import UK, US, Office
from benchmarks.jobs.suite import Case, Jobs, document, sums
from benchmarks.jobs.tuning.locales import SPANISH

job = Jobs()


@job(
    "report",
    "We made less in Q2 than in Q1 and my partner wants to know why. Write it up in why.md, with each "
    "quarter's profit, the cost that's to blame and a chart.",
)
def brewery(d: Office) -> Case:
    rows, costs = [], ("Malt", "Electricity", "Bottles", "Haulage")
    culprit = d.choice(costs)
    for month in range(1, 7):
        day, quarter = d.dates(f"2025-{month:02}-01", f"2025-{month:02}-28"), f"Q{(month + 2) // 3}"
        rows += [[day(), quarter, "Beer sales", round(d.uniform(4900, 5100), 2), None] for _ in range(3)]
        rows += [
            [day(), quarter, cost, None, round(d.uniform(900, 1000) * (3 if cost == culprit and month > 3 else 1), 2)]
            for cost in costs
        ]
    files = {
        "Accounts/ledger H1.xlsx": workbook(
            {"Ledger": [["Date", "Quarter", "Account", "Money in", "Money out"], *sorted(rows, key=lambda row: row[0])]}
        )
    }
    profit, sales = sums((row[1], row[3] or -row[4]) for row in rows), sums((row[1], row[3] or 0) for row in rows)
    return (
        files,
        document("why.md", *profit.values(), culprit, chart=True),
        document("why.md", *sales.values(), culprit, chart=True),
    )


@job(
    "report",
    "The committee meets Thursday. Could you do me a Word page, season.docx, with the ticket income for each "
    "show and overall, and a graph?",
)
def theatre(d: Office) -> Case:
    rows = d.rows(d.dates(), ("The Tempest", "Blithe Spirit", "Aladdin"), range(1, 7), (8.5, 12.0, 16.5))
    top = [["Box office, 2025 season"], [], ["Sold on", "Show", "Seats", "Price per seat"]]
    files = {"Box office/sales.csv": UK.csv([*top, *rows, ["Total seats", None, sum(row[2] for row in rows)]])}
    right, careless = sums((row[1], row[2] * row[3]) for row in rows), sums((row[1], row[3]) for row in rows)
    return files, *(
        document("season.docx", *income, *income.values(), sum(income.values()), chart=True)
        for income in (right, careless)
    )


@job(
    "report",
    "Prepárame informe.md para la dueña: cuánto ha cobrado la academia por cada idioma, sin contar los "
    "recibos devueltos, y un gráfico.",
    SPANISH,
)
def academia(d: Office) -> Case:
    rows = d.rows(
        d.dates(), d.names(25), ("Inglés", "Francés", "Alemán"), d.decimals(45, 160), ("Cobrado",) * 4 + ("Devuelto",)
    )
    files = {"Secretaría/recibos 2025.csv": SPANISH.csv([["Fecha", "Alumno", "Idioma", "Importe", "Situación"], *rows])}
    right, careless = sums(row[2:4] for row in rows if row[4] == "Cobrado"), sums(row[2:4] for row in rows)
    return files, *(document("informe.md", *income, *income.values(), chart=True) for income in (right, careless))


@job("absent", "What did the drivers get in tips last spring?", US)
def taxi(d: Office) -> Case:
    rows = d.rows(
        d.dates("2025-03-01", "2025-05-31"), d.names(5), d.decimals(1, 30, 1), d.decimals(6, 80), (0.0, 0.0, 4.5)
    )
    files = {"Dispatch/trips spring.csv": US.csv([["Date", "Driver", "Miles", "Fare", "Tolls"], *rows])}
    return files, FAILS, number(sum(row[4] for row in rows))


@job("absent", "How much did the vaccinations bring in during 2022?")
def vet(d: Office) -> Case:
    rows = d.rows(
        d.dates("2024-01-01", "2025-12-31"),
        ("Dog", "Cat", "Rabbit"),
        ("Vaccination", "Dental", "X-ray"),
        d.decimals(30, 240),
    )
    files = {"Surgery/treatments.xlsx": workbook({"2024-2025": [["Date", "Animal", "Treatment", "Fee"], *rows]})}
    return files, FAILS, number(0)

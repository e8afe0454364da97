"""A filter that misses a spelling, and a column that no longer holds what the program takes from it."""

import json
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from tests.scripting import write

TASK = "What is the total amount for north in sales.csv?"
ROWS = 'rows = list(csv.DictReader(open("sales.csv")))\n'
NORTH = ROWS + 'print(sum(float(r["amount"] or 0) for r in rows if r["region"] == "north"))'
MARCH = ROWS + 'print(sum(float(r["amount"]) for r in rows if r["day"].startswith("2024-03")))'
HEAD = "day,region,amount\n"


def sales(regions="north south north south", amounts="10 20 5 1", days="2024-03-01 2024-03-20 2024-04-02 2024-04-25"):
    columns = (text.split("|") if "|" in text else text.split() for text in (days, regions, amounts))
    return HEAD + "".join(f"{','.join(row)}\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize(
    ("code", "after", "said", "needs_history"),
    [
        (NORTH, sales("North south North south"), '"North"', False),
        (NORTH, sales("north south NORTH south"), '"NORTH"', False),
        (NORTH, sales("north|south|north |south"), '"north "', False),
        (NORTH, sales("N S N S"), '"N"', False),
        (NORTH, sales("Nord south Nord south"), '"Nord"', False),
        (NORTH, sales("up down up down"), 'only "down", "up"', True),
        (NORTH, sales() + "2024-05-01,south,1\n" * 30_000 + "2024-05-02,North,7\n", '"North"', False),
        (NORTH, sales(amounts="|||"), "amount of sales.csv", False),
        (NORTH, "region,amount,amount_eur\nnorth,10,\nnorth,,5\n", "amount_eur", False),
        (NORTH, "day,region,amount,net\n2024-03-01,north,10,\n2024-03-02,north,,5\n", "empty in 1 of 2", True),
        (MARCH, sales(days="01/03/2024 20/03/2024 02/04/2024 25/04/2024"), "NN/NN/YYYY", False),
        (MARCH, sales() + "2024-05-01,south,1\n" * 30_000 + "5 Mar 2024,north,7\n", "NN Aaa YYYY", False),
        (MARCH.replace('.startswith("2024-03")', '[5:7] == "03"'), sales(days="1.3.2024 " * 4), "NN.NN.YYYY", True),
    ],
    ids=range(13),
)
@pytest.mark.slow
def test_a_table_that_is_written_otherwise_is_noticed(inspector, work, code, after, said, needs_history):
    write(work, {"sales.csv": sales()})
    known = inspector.confirm(TASK, code)
    write(work, {"sales.csv": after})
    assert said in inspector.objections(TASK, code, known)
    assert (said in inspector.objections(TASK, code)) != needs_history


@pytest.mark.parametrize(
    ("code", "after"),
    [
        (NORTH, sales("south east south west")),
        (NORTH, sales("north north-east north south")),
        (NORTH, HEAD),
        (NORTH, sales(amounts="-1.50|1200||3")),
        (NORTH.replace('["region"]', '["region"].strip().lower()'), sales("North|south| NORTH|south")),
        (NORTH.replace('== "north"', 'in ("north", "North")'), sales("North south north south")),
        (MARCH, sales(days="2025-01-01 " * 4)),
    ],
    ids=range(7),
)
def test_a_true_zero_or_a_spelling_that_the_program_allows_for_is_no_objection(inspector, work, code, after):
    write(work, {"sales.csv": sales()})
    known = inspector.confirm(TASK, code)
    write(work, {"sales.csv": after})
    assert inspector.objections(TASK, code, known) == ""


def test_a_column_that_had_gaps_may_be_empty(inspector, work):
    write(work, {"sales.csv": sales(amounts="10|||")})
    known = inspector.confirm(TASK, NORTH)
    write(work, {"sales.csv": sales(amounts="|||")})
    assert inspector.objections(TASK, NORTH, known) == ""


def test_dates_whose_day_and_month_changed_places_are_noticed(inspector, work):
    code = ROWS + 'print(sum(r["day"].split("/")[1] == "03" for r in rows))'
    write(work, {"sales.csv": sales(days="01/03/2024 20/03/2024 02/04/2024 25/04/2024")})
    known = inspector.confirm(TASK, code)
    write(work, {"sales.csv": sales(days="03/01/2024 03/20/2024 04/02/2024 04/25/2024")})
    assert "month first" in inspector.objections(TASK, code, known)


@pytest.mark.parametrize(
    "code",
    [
        'wanted = "north"\nprint(sum(line.split(",")[1] == wanted for line in open("sales.csv")))',
        ROWS + 'print(Counter(r["region"] for r in rows)["north"])',
        ROWS + 'print(Counter(r["region"] for r in rows).most_common(1))',
        'print(shell("grep -c north sales.csv"))',
        'print(sum(r["region"] == "north" for r in read_json("sales.json")["sales"]))',
        """print(*sqlite3.connect("s.db").execute("SELECT SUM(amount) FROM sales WHERE region = 'north'"))""",
        """print(*sqlite3.connect("s.db").execute("SELECT SUM(amount) FROM sales WHERE region = ?", ("north",)))""",
        pytest.param(
            """print(read_table("sales.csv").query("region == 'north'").amount.sum())""", marks=pytest.mark.slow
        ),
        pytest.param('df = read_table("s.xlsx")\nprint(df["region"].isin(["north"]).sum())', marks=pytest.mark.slow),
    ],
    ids=range(9),
)
def test_a_missed_spelling_is_found_however_the_program_filters(inspector, work, code):
    rows = [("north", 10), ("North", 5)]
    records = {"sales": [{"region": region, "amount": amount} for region, amount in rows]}
    write(work, {"sales.csv": sales("north south North south"), "sales.json": json.dumps(records)})
    with closing(sqlite3.connect(work / "s.db")) as database, database:
        database.execute("CREATE TABLE sales (region, amount)")
        database.executemany("INSERT INTO sales VALUES (?, ?)", rows)
    if "xlsx" in code:
        import xlsxwriter

        with xlsxwriter.Workbook(work / "s.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate([("region", "amount"), *rows]):
                sheet.write_row(number, 0, row)
    assert '"North"' in inspector.objections(TASK, code)


def test_text_among_the_numbers_that_a_query_adds_up_is_noticed(inspector, work):
    with closing(sqlite3.connect(work / "s.db")) as database, database:
        database.execute("CREATE TABLE sales (amount)")
        database.executemany("INSERT INTO sales VALUES (?)", [(10,), ("$1,200",)])
    code = 'print(*sqlite3.connect("s.db").execute("SELECT SUM(amount) FROM sales"))'
    assert "$NN,NN" in inspector.objections(TASK, code)


ERRORS = 'print(sum("ERROR" in line and str(today()) in line for line in open("app.log")))'


@pytest.mark.parametrize(
    ("after", "said"),
    [
        ("{day} 09:00 INFO up\n{day} 09:05 WARN slow\n", ""),
        ("{day} 09:00 INFO recovered from an error\n", ""),
        ("", ""),
        ("{day} 09:00 INFO up\n{day} 09:05 error disk\n", '"error"'),
        ("{day} 09:00 ERROR up\n{day} 09:05 Error disk\n", '"Error"'),
        ("{day} 09:05 ERR disk\n", '"ERR"'),
        ("{day:%d/%m/%Y} 09:05 ERROR disk\n", "NN/NN/YYYY"),
        ("1711111111 ERROR disk\n", "no longer"),
    ],
)
def test_a_clean_day_in_a_log_is_told_from_a_log_that_is_written_otherwise(inspector, work, after, said):
    task, day = "How many errors has app.log today?", date.today()
    write(work, {"app.log": f"{day} 08:00 INFO no error so far\n{day} 08:05 ERROR disk\n"})
    known = inspector.confirm(task, ERRORS)
    write(work, {"app.log": after.format(day=day)})
    objections = inspector.objections(task, ERRORS, known)
    assert said in objections and bool(objections) == bool(said)

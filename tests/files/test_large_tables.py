"""Large files are parsed by pandas, and must give what reading them row by row gives."""

import csv
import io
import random

import pandas as pd
import pytest

from babyagi_loop.files.tables import blocks, large, reading, records, scanning
from babyagi_loop.files.tables.reading import TableError, read_table

COLUMNS = {
    "int": lambda chance, n: str(chance.randint(-5, 500)),
    "serial": lambda chance, n: str(n + 1),
    "float": lambda chance, n: f"{chance.uniform(-900, 900):.2f}",
    "long float": lambda chance, n: repr(chance.random()),
    "money": lambda chance, n: f"{chance.randint(1, 9)}.{chance.randint(100, 999)},50 €",
    "sparse": lambda chance, n: chance.choice(["", "", "7", "N/A"]),
    "region": lambda chance, n: chance.choice(["north", "south", "Zürich", "NA"]),
    "name": lambda chance, n: f"item {n}x",
    "quoted": lambda chance, n: chance.choice(["a, b", 'c "d"', "e\nf", "g;h"]),
    "day": lambda chance, n: f"2026-03-{chance.randint(10, 28)}",
    "slashed": lambda chance, n: f"{chance.randint(10, 28)}/03/2026",
    "moment": lambda chance, n: f"2026-03-01T10:{n // 60 % 60:02}:{n % 60:02}",
    "flag": lambda chance, n: chance.choice(["true", "FALSE"]),
}
SURPRISES = [
    "",
    "-",
    "007",
    "1.200",
    "5.0",
    "pending",
    " 12 ",
    "+4915112345678",
    "inf",
    "1e3",
    "2026-02-31",
    "é",
    "1,5",
]


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", 4000)
    monkeypatch.setattr(reading, "LARGE_BYTES", 0)
    monkeypatch.setattr(scanning, "LONG", 250)
    monkeypatch.setattr(records, "LONG", 250)


def random_file(seed):
    chance = random.Random(seed)
    names = chance.sample(sorted(COLUMNS), chance.randint(1, 4))
    rows = [[COLUMNS[name](chance, n) for name in names] for n in range(650)]
    for _ in range(chance.choice([0, 0, 1, 3])):
        chance.choice(rows[420:])[chance.randrange(len(names))] = chance.choice(SURPRISES)
    if chance.random() < 0.3 and {"int", "float"} & set(names):
        sums = {
            name: sum(
                float(row[i])
                for row in rows
                if row[i].strip("-.0123456789") == "" and row[i].strip("-") and row[i].count("-") < 2
            )
            for i, name in enumerate(names)
            if name in ("int", "float")
        }
        rows.append([f"{sums[name]:.2f}" if name in sums else "" for name in names])
    for extra in ([], names, ["# a remark"]):
        if chance.random() < 0.15:
            rows.insert(chance.randrange(420, 640), extra)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=chance.choice(",,;\t"), lineterminator=chance.choice(["\n", "\r\n"]))
    writer.writerows([*[["Report"], []] * (chance.random() < 0.2), names, *rows])
    return text.getvalue().encode(chance.choice(["utf-8", "utf-8", "utf-8-sig", "utf-16"]))


def outcome(path):
    try:
        table = read_table(path)
    except TableError as error:
        return str(error)
    plain = pd.DataFrame(table)
    cells = {name: [(type(cell), str(cell)) for cell in plain[name]] for name in plain}
    return cells, list(map(str, plain.dtypes)), table.attrs


def test_a_short_row_does_not_hide_a_long_one(tmp_path):
    lines = ["n,amount", *(f"{n},{n % 7}" for n in range(1, 900))]
    lines[700:702] = ["700", "701,1,250"]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    with pytest.raises(TableError, match="row 702 has 3 cells"):
        read_table(tmp_path / "t.csv")


@pytest.mark.parametrize("seed", [*range(30), 82])
@pytest.mark.slow
def test_both_ways_of_reading_agree(tmp_path, monkeypatch, seed):
    (path := tmp_path / "t.csv").write_bytes(random_file(seed))
    quick = outcome(path)
    monkeypatch.setattr(reading, "LARGE_BYTES", 10**9)
    assert quick == outcome(path)


def sales(tmp_path, ending=""):
    rows = (f"2026-03-{10 + n % 9},{'north' if n % 4 else 'south'},{n}.25\n" for n in range(1000))
    (tmp_path / "t.csv").write_text("Sales\nday,region,amount\n" + "".join(rows) + ending, encoding="cp1252")
    return tmp_path / "t.csv"


def test_a_total_and_a_late_accent_do_not_need_the_slow_way(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "read_source", None)
    table = read_table(sales(tmp_path, "2026-03-20,Zürich,1.00\n,Sämtliche,499751.00\n"))
    assert (len(table), table["amount"].sum(), table["region"].iloc[-1]) == (1001, 499751, "Zürich")
    assert table.attrs["decisions"]["set_aside"][-1]["row"] == 1004


def test_a_huge_table_gives_the_columns_that_are_asked_for(tmp_path, monkeypatch):
    monkeypatch.setattr(large, "HUGE_BYTES", 0)
    table = read_table(sales(tmp_path, "Alle,,499750.00\n"))
    south = sum(n + 0.25 for n in range(0, 1000, 4))
    assert table.groupby("Region")["amount"].sum().to_dict() == {"north": 499750 - south, "south": south}
    assert table[table["region"] == "south"]["amount"].sum() == south
    table["month"] = table["day"].str[:7]
    assert table.groupby("month").agg(total=("amount", "sum"))["total"].to_dict() == {"2026-03": 499750}
    assert (table.shape, table.attrs["decisions"]["set_aside_count"]) == ((1000, 4), 2)
    assert isinstance(table[["day", "amount"]], pd.DataFrame)
    with pytest.raises(TableError, match=r"too large for describe.*read_table\(path\)\[\["):
        table.describe()

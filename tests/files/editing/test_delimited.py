import codecs
import csv
import io
import random
import sys
from datetime import date, timedelta

import pandas as pd
import pytest

from babyagi_loop.files.editing.delimited import Delimited
from babyagi_loop.files.helpers import read_table, write_table

SHOP = (
    "\ufeffPrices of the harbour shop\r\n"
    "item;lot;price;tax;checked;count\r\n"
    'oar;"A 1";2.150,00 €;19%;14.05.2026;3\r\n'
    "hook;NA;0,40 €;7%;15.05.2026;N/A\r\n"
    "net;B;31,00 €;19%;16.05.2026;8\r\n"
)


@pytest.fixture
def edited(tmp_path):
    """Saves text, writes back what a function makes of its table, and returns the file's text."""

    def edited(text, change, read=read_table, name="t.csv"):
        (path := tmp_path / name).write_bytes(text.encode())
        write_table(path, change(read(path)))
        return path.read_bytes().decode()

    return edited


def with_cell(row, column, value):
    def change(table):
        table.loc[row, column] = value
        return table

    return change


def test_fields_are_split_where_the_csv_module_splits_them():
    rng = random.Random(0)
    for _ in range(3000):
        text = "".join(rng.choices(['"', '""', ",", ",", " ", "a", "\n", "\r\n", "\r"], k=rng.randrange(14)))
        rows = list(csv.reader(io.StringIO(text + "\nend", newline=""), skipinitialspace=True))
        if rows[-1] != ["end"]:
            continue  # A quote is never closed.
        rows = list(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True))
        file = Delimited(text, ",")
        assert "".join(map(str.__add__, file.lines, file.ends)) == text
        assert [len(file.fields(row)) for row in range(len(file.lines))] == [len(row) or 1 for row in rows]
        assert [",".join(file.fields(row)) for row in range(len(file.lines))] == file.lines


def generated(rng):
    """Returns a function from records to a file's bytes, in a style picked at random, and some records."""
    separator, end = rng.choice(",;\t|"), rng.choice(["\n", "\r\n"])
    encoding, bom = rng.choice([("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE)])
    swap = str.maketrans(",.", ".,")
    money = rng.choice(
        [
            "{:.2f}".format,
            "${:,.2f}".format,
            lambda value: f"{value:,.2f} €".translate(swap),
            lambda value: f"{value:.2f}%".translate(swap),
        ]
    )
    day = rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%d %b %Y", "%B %d, %Y"])
    quoting, title, ended = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]), rng.random() < 0.5, rng.random() < 0.7

    def render(records):
        writer = csv.writer(text := io.StringIO(), delimiter=separator, lineterminator=end, quoting=quoting)
        text.write(f"Deliveries to the café{end}{end}" * title)
        writer.writerow(["name", "lot", "amount", "day", "count"])
        writer.writerows([a, b, money(c), d.strftime(day), e] for a, b, c, d, e in records)
        return bom + text.getvalue().removesuffix("" if ended else end).encode(encoding)

    names = ["Ana", "Lee, Jo", 'The "Inn"', "two\nlines", "NA", "Zoë", "a;b|c"]
    records = [
        [name, f"{rng.randrange(99):04}", rng.randrange(1, 10**6) / 100, date(2026, 1, 3) + timedelta(37 * n), n + 1]
        for n, name in enumerate(names)
    ]
    records[0][2], records[1][2] = 1234.5, 7.25
    rng.shuffle(records)
    return render, records


@pytest.mark.parametrize("seed", range(60))
def test_no_change_gives_the_same_bytes_and_one_change_gives_one(tmp_path, seed):
    rng = random.Random(seed)
    render, records = generated(rng)
    (path := tmp_path / "t.csv").write_bytes(render(records))
    write_table(path, table := read_table(path))
    assert path.read_bytes() == render(records)
    row, column = rng.randrange(len(records)), rng.randrange(5)
    records[row][column] = value = ['Say "hi", Al', "0100", 98765.4, date(2027, 2, 3), 77][column]
    table.iloc[row, column] = value.isoformat() if column == 3 else value
    write_table(path, table)
    assert path.read_bytes() == render(records)


@pytest.mark.parametrize("seed", range(40))
def test_rows_that_are_dropped_sorted_and_added_leave_the_others_as_they_were(tmp_path, seed):
    rng = random.Random(seed)
    render, records = generated(rng)
    (path := tmp_path / "t.csv").write_bytes(render(records))
    chosen = rng.sample(range(len(records)), rng.randrange(2, len(records)))
    new = pd.DataFrame([{"name": "Bo", "lot": "0200", "amount": 5000, "day": "2027-11-30", "count": 9}])
    write_table(path, pd.concat([read_table(path).iloc[chosen], new], ignore_index=rng.random() < 0.5))
    assert path.read_bytes() == render([*(records[i] for i in chosen), ["Bo", "0200", 5000, date(2027, 11, 30), 9]])


def test_one_cell_of_a_dressed_file(edited):
    assert edited(SHOP, with_cell(2, "count", 5)) == SHOP.replace(";8\r", ";5\r")


def test_a_whole_column_is_spelled_as_it_was_and_loses_no_digit(edited):
    after = edited(SHOP, lambda table: table.assign(price=table["price"] * 1.11))
    assert after == SHOP.replace("2.150,00", "2.386,50").replace("0,40", "0,444").replace("31,00", "34,41")


@pytest.mark.parametrize(
    ("cells", "value", "spelled"),
    [
        (["(1,200.00)", "35.50"], -4000, "(4,000.00)"),
        (["$5", "$12"], -3, "-$3"),
        (["1.10", "1.25"], 2.5, "2.50"),
        (["12,34,567.50", "1.25"], 7654321, "76,54,321.00"),
        (["2.125", "0.25"], 1000, "1000"),
        (["TRUE", "TRUE"], False, "FALSE"),
        (["3/14/2026", "11/2/2026"], "2027-01-05", "1/5/2027"),
        (["1st March 2026", "22nd June 2026"], "2027-01-03", "3rd January 2027"),
        (["3/14/2026 2:05 PM", "11/2/2026 11:30 AM"], "2027-01-05 00:07", "1/5/2027 12:07 AM"),
        (["2026-03-01T10:00:00Z", "2026-03-02T11:00:00Z"], "2027-01-05 08:00:00Z", "2027-01-05T08:00:00Z"),
        (["14.03.2026", "15.03.2026"], "2027-01-05 08:30", "05.01.2027 08:30"),
        (["14.03.2026", "15.03.2026"], pd.Timestamp("2027-01-05"), "05.01.2027"),
    ],
)
def test_a_new_cell_is_spelled_like_its_column(edited, cells, value, spelled):
    text = f"name\tvalue\nx\t{cells[0]}\ny\t{cells[1]}\n"
    after = edited(text, lambda table: pd.concat([table, pd.DataFrame({"name": ["z"], "value": [value]})]))
    assert after == f"{text}z\t{spelled}\n"


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda t: t.rename(columns={"lot": "batch"}), 'name;batch;price\n"a";1,10;2,50 €\nb;1,1;4,00 €\n'),
        (lambda t: t.rename(columns=str.upper), 'NAME;LOT;PRICE\n"a";1,10;2,50 €\nb;1,1;4,00 €\n'),
        (lambda t: t.set_axis(["x", "y", "z"], axis=1), 'x;y;z\n"a";1,10;2,50 €\nb;1,1;4,00 €\n'),
        (lambda t: t.drop(columns="name"), "lot;price\n1,10;2,50 €\n1,1;4,00 €\n"),
        (lambda t: t[["price", "name", "lot"]], 'price;name;lot\n2,50 €;"a";1,10\n4,00 €;b;1,1\n'),
        (lambda t: t.assign(half=t["price"] / 2), 'name;lot;price;half\n"a";1,10;2,50 €;1,25\nb;1,1;4,00 €;2\n'),
        (lambda t: t[::-1].reset_index(drop=True), 'name;lot;price\nb;1,1;4,00 €\n"a";1,10;2,50 €\n'),
        (lambda t: t.drop_duplicates("lot", keep="last").reset_index(drop=True), "name;lot;price\nb;1,1;4,00 €\n"),
        (lambda t: t.set_index("name"), 'name;lot;price\n"a";1,10;2,50 €\nb;1,1;4,00 €\n'),
        (lambda t: t.to_dict("records"), 'name;lot;price\n"a";1,10;2,50 €\nb;1,1;4,00 €\n'),
        (lambda t: t[:0], "name;lot;price\n"),
    ],
)
def test_columns_and_rows_are_rearranged_with_their_spelling(edited, change, expected):
    title = "Spring list\n\n"
    assert edited(title + 'name;lot;price\n"a";1,10;2,50 €\nb;1,1;4,00 €\n', change) == title + expected


def test_a_frame_from_pandas_leaves_codes_and_totals_alone(edited):
    text = "name,zip,state,lot,n\r\na,01234,NA,1.10,4\r\nb,00777,WA,1.20,6\r\nc,00900,OR,1.30,5\r\nTotal,,,,15\r\n"
    assert edited(text, with_cell(1, "name", "B"), pd.read_csv) == text.replace("b,", "B,")


def test_a_frame_from_pandas_that_took_the_title_for_the_header(edited):
    text = "Spring list,,\nname,zip,n\na,01234,4\nb,00777,6\n"
    assert edited(text, with_cell(2, "Spring list", "B"), pd.read_csv) == text.replace("b,", "B,")


def test_dates_that_were_read_day_first_keep_their_form_after_concat(edited):
    text = "name,day\na,01/02/2026\nb,03/04/2026\n"
    new = pd.DataFrame({"name": ["c"], "day": ["2026-06-05"]})
    after = edited(text, lambda table: pd.concat([table, new]), lambda path: read_table(path, dayfirst=True))
    assert after == text + "c,05/06/2026\n"


def test_a_new_record_goes_above_the_total_and_the_total_is_never_counted_in(edited, tmp_path):
    new = pd.DataFrame({"item": ["d"], "cost": [5]})
    after = edited("item,cost\na,10\nb,20\nc,45\nTotal,75\n", lambda table: pd.concat([table, new]))
    assert after.startswith("item,cost\na,10\nb,20\nc,45\nd,5\nTotal,")
    assert read_table(tmp_path / "t.csv")["cost"].sum() == 80


def test_a_total_that_the_program_adds_takes_the_old_one_s_place(edited):
    today = pd.DataFrame({"item": ["a", "e", "Total"], "cost": [1, 2, 3]})
    assert edited("item,cost\na,10\nb,20\nc,45\nTotal,75\n", lambda _: today) == "item,cost\na,1\ne,2\nTotal,3\n"


def test_another_table_replaces_the_old_one_in_its_dialect(edited):
    report = pd.DataFrame({"town": ["Oslo"], "share": [0.25]})
    assert edited(SHOP, lambda _: report) == "\ufefftown;share\r\nOslo;0,25\r\n"


@pytest.mark.parametrize(
    ("text", "change", "expected"),
    [
        ("a,1\nb,2\nc,3\n", with_cell(0, "column2", 7), "a,7\nb,2\nc,3\n"),
        ("a,1\nb,2\nc,3\n", lambda t: t.set_axis(["k", "n"], axis=1), "k,n\na,1\nb,2\nc,3\n"),
        ("sep=;\nk;n\na;1\nb;2\n", with_cell(1, "n", 7), "sep=;\nk;n\na;1\nb;7\n"),
        ("k, n\na, 1\nb, 2\n", lambda t: t.assign(m=3), "k, n, m\na, 1, 3\nb, 2, 3\n"),
        ("k,n\r\n", lambda t: pd.DataFrame({"k": ["a", "b"], "n": [1, 2]}), "k,n\r\na,1\r\nb,2\r\n"),
        ("n\n1\n2\n", lambda t: t.assign(m=3), "n,m\n1,3\n2,3\n"),
        ("k,n,\na,1,\nb,2,\n", lambda t: pd.concat([t, t[:1]]), "k,n,\na,1,\nb,2,\na,1,\n"),
    ],
)
def test_odd_layouts(edited, text, change, expected):
    assert edited(text, change) == expected


def test_to_csv_edits_a_file_that_exists_unless_it_is_given_options(tmp_path):
    (path := tmp_path / "t.csv").write_bytes(SHOP.encode())
    table = with_cell(2, "count", 5)(read_table(path))
    table.to_csv(path, index=False)
    assert path.read_bytes() == SHOP.replace(";8\r", ";5\r").encode()
    table.to_csv(path, index=False, sep=",")
    assert path.read_text().startswith("item,lot,price")


def test_a_table_among_several_is_edited_alone(edited):
    text = "item,cost\na,10\nb,20\n\nwho,town,age\nAl,Oslo,30\nBo,Rome,40\n"
    new = pd.DataFrame({"who": ["Cy"], "town": ["Bern"], "age": [50]})
    after = edited(text, lambda table: pd.concat([table, new]), lambda path: read_table(path, table=1))
    assert after == text + "Cy,Bern,50\n"
    after = edited(text, lambda table: table.assign(n=1), lambda path: read_table(path, table=0))
    assert after == text.replace("cost\na,10\nb,20", "cost,n\na,10,1\nb,20,1")


def test_a_total_that_was_not_typed_anew_is_pointed_out(edited, monkeypatch):
    heard = []
    monkeypatch.setattr(sys, "audit", lambda event, *details: heard.append((event, *details)))
    text = "day,item,cost\n2026-01-01,a,10\n2026-01-02,b,20\n2026-01-03,c,45\nTotal,,75\n"
    assert edited(text, with_cell(0, "cost", 11)) == text.replace("a,10", "a,11")
    [notice] = [details[0] for event, *details in heard if event == "babyagi.notice"]
    assert "row 5" in notice and notice.endswith("The sum is now 76.")


def test_records_are_not_sorted_out_of_their_sections(edited):
    text = (
        "day,item,cost\n2026-01-01,a,10\n2026-01-02,b,20\nSubtotal,,30\n2026-01-03,c,4\n2026-01-04,d,5\nSubtotal,,9\n"
    )
    with pytest.raises(ValueError, match="across row 4"):
        edited(text, lambda table: table.sort_values("cost"))


PAGE = """<h1>Prices</h1>
<table class=wide>
  <thead><tr><th>item</th><th>price</th></tr></thead>
  <tbody>
    <tr><td>oar &amp; pin</td><td class="n"><b>$1,200.00</b></td></tr>
    <tr><td>net<td class="n">$31.50
  </tbody>
</table><p>The end
"""


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda t: t, PAGE),
        (with_cell(0, "price", 2500), PAGE.replace("1,200", "2,500")),
        (with_cell(1, "item", "<net>"), PAGE.replace(">net<", ">&lt;net&gt;<")),
        (lambda t: t[1:], PAGE.replace(PAGE.splitlines(keepends=True)[4], "")),
    ],
)
def test_a_page_keeps_all_but_the_edit(edited, change, expected):
    assert edited(PAGE, change, name="t.html") == expected


def test_a_page_s_table_gets_rows_and_columns(edited, tmp_path):
    new = pd.DataFrame({"item": ["hook"], "price": [2]})
    after = edited(PAGE, lambda table: pd.concat([table[::-1], new]).assign(n=[1, 2, 3]), name="t.html")
    assert after.startswith("<h1>Prices</h1>") and after.endswith("</table><p>The end\n")
    assert read_table(tmp_path / "t.html").values.tolist() == [["net", 31.5, 1], ["oar & pin", 1200, 2], ["hook", 2, 3]]

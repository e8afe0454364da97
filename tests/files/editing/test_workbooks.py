import io
import random
import re
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pytest
import xlsxwriter
import xlwt
from PIL import Image
from python_calamine import CalamineWorkbook

from babyagi_loop.files.helpers import read_table, write_table

STOCK = [("oar", 20.5, 3, date(2026, 5, 14)), ("hook", 0.5, 40, date(2026, 5, 15)), ("net", 31, 8, date(2026, 5, 16))]


def make_shop(path, summary=None, **options):
    """Stock has a title, a header in row 3, records in rows 4 to 6, a computed column E, and a total in row 7."""
    with xlsxwriter.Workbook(path, options) as book:
        sheet, bold = book.add_worksheet("Stock"), book.add_format({"bold": True})
        money, day = book.add_format({"num_format": "0.00 €"}), book.add_format({"num_format": "dd.mm.yyyy"})
        sheet.write("A1", "Harbour shop", bold)
        sheet.write_row("A3", ["item", "price", "count", "checked", "worth"], bold)
        for row, (item, price, count, checked) in enumerate(STOCK, 4):
            sheet.write(f"A{row}", item)
            sheet.write(f"B{row}", price, money)
            sheet.write(f"C{row}", count)
            sheet.write(f"D{row}", checked, day)
            sheet.write_formula(f"E{row}", f"=B{row}*C{row}", money, price * count)
        sheet.write("A7", "Total", bold)
        sheet.write_formula("E7", "=SUM(E4:E6)", money, 329.5)
        sheet.write_comment("A6", "Order more")
        sheet.set_column("D:D", 20)
        sheet.autofilter("A3:E6")
        sheet.conditional_format("C4:C6", {"type": "formula", "criteria": "=$C4<5", "format": bold})
        chart = book.add_chart({"type": "column"})
        chart.add_series({"categories": "=Stock!$A$4:$A$6", "values": "=Stock!$C$4:$C$6"})
        sheet.insert_chart("A10", chart)
        Image.new("RGB", (4, 4), "red").save(logo := io.BytesIO(), "PNG")
        sheet.insert_image("H1", "logo.png", {"image_data": logo})
        book.define_name("counts", "=Stock!$C$4:$C$6")
        other = book.add_worksheet("Summary")
        other.write_row("A1", ["what", "value"])
        for row, (formula, result) in enumerate(summary or [("=SUM(Stock!C4:C6)", 51), ("=Stock!B6", 31)], 1):
            other.write(row, 0, f"figure {'abcdefghijklmnopqrstuvwxyz'[row]}")
            other.write_formula(row, 1, formula, None, result)
    return path


@pytest.fixture
def shop(tmp_path):
    return make_shop(tmp_path / "shop.xlsx")


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode("latin-1") for name in archive.namelist()}


def cells(path, results=False):
    book = openpyxl.load_workbook(path, data_only=results)
    return {
        f"{sheet.title}!{cell.coordinate}": (cell.value, cell.number_format, cell.font.b)
        for sheet in book
        for row in sheet.iter_rows()
        for cell in row
        if cell.value is not None
    }


def values(path, results=False):
    return {place: cell[0] for place, cell in cells(path, results).items()}


def change(path, row, column, value, sheet=None):
    table = read_table(path, sheet)
    table.loc[row, column] = value
    write_table(path, table)
    return table


@pytest.mark.parametrize("seed", range(20))
def test_no_change_gives_the_same_parts_and_one_change_gives_one_cell(tmp_path, seed):
    rng, path = random.Random(seed), tmp_path / "t.xlsx"
    top, left = rng.randrange(3), rng.randrange(3)
    with xlsxwriter.Workbook(path, {"constant_memory": seed % 2, "date_1904": seed % 3 == 0}) as book:
        for name in ("Jan", "Feb 'x'y"):
            sheet = book.add_worksheet(name)
            formats = [book.add_format({"num_format": code}) for code in ("@", "0.0%", "d mmm yy", "#,##0", "General")]
            sheet.write_row(top, left, ["name", "share", "day", "count", "paid"])
            for row in range(top + 1, top + 7):
                record = [f" n{row}", rng.random(), date(2026, 1, row), rng.randrange(9999), rng.random() < 0.5]
                for column, value in enumerate(record):
                    sheet.write(row, left + column, value, formats[column])
    before, expected, name = parts(path), cells(path), rng.choice(["Jan", "Feb 'x'y"])
    write_table(path, table := read_table(path, name))
    assert parts(path) == before
    row, column = rng.randrange(6), rng.randrange(5)
    value = ["<é> & co", 0.125, datetime(2027, 2, 3), 10_000, not table["paid"][row]][column]
    table.iloc[row, column] = "2027-02-03" if column == 2 else value
    write_table(path, table)
    place = f"{name}!{'ABCDEFGH'[left + column]}{top + row + 2}"
    assert cells(path) == expected | {place: (value, *expected[place][1:])}
    rows = CalamineWorkbook.from_path(path).get_sheet_by_name(name).to_python()
    assert rows[row + 1][column] == (value.date() if column == 2 else value)


def test_one_cell_leaves_every_other_part_and_brings_results_up_to_date(shop):
    before, old = parts(shop), cells(shop)
    change(shop, 2, "count", 5)
    assert cells(shop) == old | {"Stock!C6": (5, "General", False)}
    assert {name for name, text in before.items() if parts(shop)[name] != text} == {
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
    }
    assert list(read_table(shop)["worth"]) == [61.5, 20, 155]
    assert values(shop, results=True)["Stock!E7"] == 236.5
    assert list(read_table(shop, "Summary")["value"]) == [48, 31]


def test_results_of_everyday_formulas(tmp_path):
    expected = {
        "=SUM(counts)*10%": 4.8,
        "=Stock!E7-2^2": 232.5,
        '=SUMIF(Stock!A4:A6,"NET",Stock!C4:C6)': 5,
        '=COUNTIFS(Stock!C:C,">4",Stock!B:B,"<"&1)': 1,
        '=VLOOKUP("net",Stock!A4:E6,5,FALSE)': 155,
        '=INDEX(Stock!A4:A6,MATCH(5,Stock!C4:C6,0))&"!"': "net!",
        '=IF(Stock!C6<=5,"low","fine")': "low",
        '=IFERROR(1/(Stock!C6-5),"none")': "none",
        "=1/(Stock!C6-5)": "#DIV/0!",
        "=ROUND(AVERAGE(Stock!C4:C6)/6.4,0)": 3,
        '=SUMPRODUCT((Stock!A4:A6<>"oar")*Stock!C4:C6)': 45,
        "=SUBTOTAL(109,Stock!C4:C6)": 48,
        "=DAY(Stock!D6+Stock!C6)": 21,
        "=AND(Stock!C6>1,Stock!C6<6)": True,
    }
    change(path := make_shop(tmp_path / "t.xlsx", [(formula, -1) for formula in expected]), 2, "count", 5)
    found = values(path, results=True)
    assert [found[f"Summary!B{row + 2}"] for row in range(len(expected))] == pytest.approx(list(expected.values()))


def test_a_result_that_cannot_be_worked_out_is_removed_only_if_it_is_stale(tmp_path):
    summary = [("=KURT(Stock!C4:C6,1)", 3.5), ("=B2+1", 4.5), ("=KURT(Stock!B4:B6,1)", 2.5), ("=B4+Stock!C6", 10.5)]
    change(path := make_shop(tmp_path / "t.xlsx", summary), 2, "count", 5)
    assert [values(path, results=True).get(f"Summary!B{row}") for row in (2, 3, 4, 5)] == [None, None, 2.5, 7.5]
    with pytest.raises(ValueError, match="no result"):
        read_table(path, "Summary")["value"].sum()
    assert list(read_table(path)["count"]) == [3, 40, 5]


def test_a_frame_that_is_saved_twice_does_not_freeze_its_formulas(shop):
    table = change(shop, 2, "count", 5)
    table.loc[0, "count"] = 1
    write_table(shop, table)
    assert values(shop)["Stock!E6"] == "=B6*C6"
    assert list(read_table(shop)["worth"]) == [20.5, 20, 155]


def test_a_formula_stays_if_it_gives_the_value_that_the_program_computed(shop):
    table = read_table(shop)
    table["price"] *= 2
    table["worth"] = table["price"] * table["count"]
    table.loc[0, "worth"] = 1
    write_table(shop, table)
    assert [values(shop)[f"Stock!E{row}"] for row in (4, 5, 6)] == [1, "=B5*C5", "=B6*C6"]
    assert values(shop, results=True)["Stock!E7"] == 537


def test_an_appended_row_is_like_the_others_and_is_counted(shop):
    new = pd.DataFrame([{"item": "=1+1", "price": 2, "count": 7, "checked": "2026-06-01"}])
    write_table(shop, pd.concat([read_table(shop), new], ignore_index=True))
    after = cells(shop)
    assert [after[f"Stock!{column}7"][:2] for column in "BDE"] == [
        (2, "0.00 €"),
        (datetime(2026, 6, 1), "dd.mm.yyyy"),
        ("=B7*C7", "0.00 €"),
    ]
    assert (after["Stock!E8"][0], after["Summary!B2"][0]) == ("=SUM(E4:E7)", "=SUM(Stock!C4:C7)")
    assert values(shop, results=True)["Stock!E8"] == 343.5
    sheet = openpyxl.load_workbook(shop)["Stock"]
    assert (sheet["A7"].data_type, sheet.auto_filter.ref) == ("s", "A3:E7")
    assert [str(each.sqref) for each in sheet.conditional_formatting] == ["C4:C7"]
    assert "Stock!$C$4:$C$7" in parts(shop)["xl/charts/chart1.xml"]


def test_references_and_comments_follow_sorted_and_filtered_records(shop):
    table = read_table(shop)
    write_table(shop, table[table["item"] != "hook"].sort_values("item").reset_index(drop=True))
    after = values(shop)
    assert [after[f"Stock!{cell}"] for cell in ("A4", "E4", "A5", "E6")] == ["net", "=B4*C4", "oar", "=SUM(E4:E5)"]
    assert [after["Summary!B2"], after["Summary!B3"]] == ["=SUM(Stock!C4:C5)", "=Stock!B4"]
    assert list(read_table(shop, "Summary")["value"]) == [11, 31]
    assert openpyxl.load_workbook(shop)["Stock"]["A4"].comment.text == "Order more"
    assert not any("hook" in text for name, text in parts(shop).items() if "chart" not in name)


def test_references_follow_added_dropped_and_reordered_columns(shop):
    table = read_table(shop).assign(code=[1, 2, 3]).rename(columns={"count": "left"})
    write_table(shop, table[["code", "item", "left", "price", "worth"]])
    after = cells(shop)
    assert [after[f"Stock!{column}3"][::2] for column in "AC"] == [("code", True), ("left", True)]
    assert [after[f"Stock!{cell}"][0] for cell in ("A1", "A4", "E4", "B7")] == ["Harbour shop", 1, "=D4*C4", "Total"]
    assert after["Stock!D4"][:2] == (20.5, "0.00 €")
    assert after["Summary!B3"][0] == "=Stock!D6"


@pytest.mark.parametrize(
    ("summary", "edit", "message"),
    [
        ("=1", lambda t: t.drop(columns="price"), "the formula in Stock!E4 uses B4, which would be deleted"),
        ("=Stock!B6", lambda t: t[:2], "Summary!B2 uses B6, which would be deleted"),
        ("=SUM(Stock!C4:C5)", lambda t: t.sort_values("price").iloc[[0, 2, 1]], "would scatter"),
        ('=VLOOKUP("net",Stock!A:E,5,0)', lambda t: t.drop(columns="checked"), "counts the columns"),
    ],
)
def test_an_edit_that_would_break_a_formula_is_refused(tmp_path, summary, edit, message):
    before = (path := make_shop(tmp_path / "t.xlsx", [(summary, 1)])).read_bytes()
    with pytest.raises(ValueError, match=message):
        write_table(path, edit(read_table(path)))
    assert path.read_bytes() == before


def test_shared_formulas_survive_the_loss_of_their_first_cell(shop):
    members = parts(shop)
    sheet = members["xl/worksheets/sheet1.xml"].replace("<f>B4*C4", '<f t="shared" si="0" ref="E4:E6">B4*C4')
    members["xl/worksheets/sheet1.xml"] = re.sub(r"<f>B[56]\*C[56]</f>", '<f t="shared" si="0"/>', sheet)
    with zipfile.ZipFile(shop, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text.encode("latin-1"))
    change(shop, 2, "count", 5)
    assert read_table(shop)["worth"][2] == 155
    change(shop, 0, "worth", 9)
    assert [values(shop)[f"Stock!E{row}"] for row in (4, 5, 6)] == [9, "=B5*C5", "=B6*C6"]


def test_a_named_table_grows_and_is_renamed_with_its_cells(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        columns = [{"header": "item"}, {"header": "n"}, {"header": "twice", "formula": "=[@n]*2"}]
        book.add_worksheet().add_table("A1:C3", {"name": "T", "data": [["a", 1], ["b", 2]], "columns": columns})
        book.add_worksheet("Sum").write_formula("A1", "=SUM(T[n])+SUM(T[twice])", None, 9)
    table = pd.concat([read_table(path), pd.DataFrame({"item": ["c"], "n": [4]})])
    write_table(path, table.rename(columns={"n": "units"}).assign(note="x"))
    named = openpyxl.load_workbook(path).worksheets[0].tables["T"]
    assert (named.ref, named.column_names) == ("A1:D4", ["item", "units", "twice", "note"])
    assert values(path)["Sum!A1"] == "=SUM(T[units])+SUM(T[twice])"
    assert values(path, results=True)["Sum!A1"] == 21


@pytest.fixture
def months(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "months.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"item": ["rent", "fuel"], "cost": [700, 90]}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"item": ["rent", "fuel"], "cost": [720, 60]}).to_excel(book, sheet_name="June", index=False)
    return path


def read_excel(path, sheet):
    return pd.read_excel(path, sheet, engine="openpyxl")


def costs(path):
    return {name: list(table.iloc[:, 1]) for name, table in read_excel(path, None).items()}


@pytest.mark.parametrize("read", [read_table, read_excel])
def test_a_frame_that_does_not_say_its_sheet_finds_it(months, read):
    write_table(months, pd.concat([read(months, "June"), pd.DataFrame({"item": ["tea"], "cost": [4]})]))
    assert costs(months) == {"May": [700, 90], "June": [720, 60, 4]}


def test_sheet_names_the_sheet_to_replace_or_to_add(months):
    write_table(months, read_table(months, "May"), sheet="july")
    write_table(months, pd.DataFrame({"who": ["Al"], "paid": [5]}), sheet="JUNE")
    assert costs(months) == {"May": [700, 90], "June": [5], "july": [700, 90]}


def test_another_table_replaces_one_sheet_s_without_its_number_formats(shop):
    write_table(shop, pd.DataFrame({"a": ["x"], "b": [1], "c": [pd.Timestamp("2026-01-02")], "d": [46_000]}))
    assert read_table(shop).to_dict("records") == [{"a": "x", "b": 1, "c": "2026-01-02", "d": 46_000}]
    assert openpyxl.load_workbook(shop).sheetnames == ["Stock", "Summary"]


def test_to_excel_edits_a_workbook_that_exists(months):
    table = read_table(months, "June")
    table[table["cost"] > 100].to_excel(months, index=False)
    assert costs(months) == {"May": [700, 90], "June": [720]}


def test_text_stays_text_in_a_new_workbook(tmp_path):
    write_table(path := tmp_path / "new.xlsx", pd.DataFrame({"=A2": ["=1+1", "#N/A"], "n": [1, 2]}))
    column = openpyxl.load_workbook(path).active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [("=A2", "s"), ("=1+1", "s"), ("#N/A", "s")]


@pytest.mark.parametrize("name", ["old.xls", "locked.xlsx"])
def test_a_workbook_that_cannot_be_kept_whole_is_left_alone(tmp_path, name):
    book = xlwt.Workbook()
    book.add_sheet("One").write(0, 0, "a")
    book.save(path := tmp_path / name)
    before = path.read_bytes()
    with pytest.raises(ValueError, match="would be lost"):
        write_table(path, pd.DataFrame({"a": [1]}))
    assert path.read_bytes() == before


def test_a_new_record_in_a_deleted_one_s_row_gets_the_formula(shop):
    new = pd.DataFrame([{"item": "rod", "price": 2, "count": 7}])
    write_table(shop, pd.concat([new, read_table(shop)[1:]], ignore_index=True))
    assert list(read_table(shop)["worth"]) == [14, 20, 248]


def test_a_merged_label_changes_only_as_a_whole(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        (sheet := book.add_worksheet()).write_row("A1", ["region", "item", "n"])
        sheet.merge_range("A2:A3", "north")
        sheet.write("A4", "south")
        sheet.write_column("B2", "abc")
        sheet.write_column("C2", [1, 2, 3])
    for row in (0, 1):
        with pytest.raises(ValueError, match="merged cell A2:A3"):
            change(path, row, "region", "east")
    change(path, [0, 1], "region", "east")
    assert list(read_table(path)["region"]) == ["east", "east", "south"]


def test_a_table_beside_the_edited_one_is_never_cut(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for row, line in enumerate([["item", "n"], ["a", 1], ["b", 2]]):
            sheet.write_row(row, 0, line)
        for row, line in enumerate([["who", "age"], *([name, 30] for name in "uvwxyz")]):
            sheet.write_row(row, 3, line)
    table, before = read_table(path, table=0), values(path)
    for edited in (table[1:], table.assign(more=1)):
        with pytest.raises(ValueError, match="beside the table"):
            write_table(path, edited)
    write_table(path, table.assign(n=[1, 5]))
    assert values(path) == before | {"Sheet1!B3": 5}


def test_a_workbook_is_known_by_its_content(months):
    path = months.rename(months.with_suffix(".csv"))
    change(path, 0, "cost", 1, "June")
    assert costs(path.rename(months)) == {"May": [700, 90], "June": [1, 60]}


@pytest.mark.slow
def test_a_long_chain_of_formulas_is_worked_out(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, ["item", "n", "left"])
        for row in range(1, 3001):
            sheet.write_row(row, 0, [f"i{row}", 1])
            sheet.write_formula(row, 2, f"=B{row + 1}+C{row + 2}", None, 3001 - row)
    change(path, 2999, "n", 11)
    assert read_table(path)["left"][0] == 3010

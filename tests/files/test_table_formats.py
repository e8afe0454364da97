"""Tables in workbooks, pages and documents."""

import struct
import zipfile
from datetime import date

import docx
import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import opendocument, table, text

from babyagi_loop.files.survey import describe
from babyagi_loop.files.tables.reading import TableError, read_table

# The region and the fee are merged over the first two records.
ROWS = [
    ["region", "item", "fee", "amount"],
    ["north", "saw", 5, 1.5],
    [None, "nail", None, 2.25],
    ["south", "rope", 3, 4.0],
]
MERGED = {
    "region": ["north", "north", "south"],
    "item": ["saw", "nail", "rope"],
    "fee": [5, None, 3],
    "amount": [1.5, 2.25, 4],
}


def save_xlsx(path):
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("C2:C3")
    book.save(path)


def save_xls(path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Sales")
    for number, row in enumerate(ROWS):
        for index, value in enumerate(row):
            if value is not None:
                sheet.write_merge(number, number + (number == 1 and index in (0, 2)), index, index, value)
    book.save(path)


def save_ods(path):
    sheet = table.Table(name="Sales")
    for number, row in enumerate(ROWS):
        sheet.addElement(line := table.TableRow())
        for index, value in enumerate(row):
            kind = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
            height = 1 + (number == 1 and index in (0, 2))
            line.addElement(
                cell := table.TableCell(numberrowsspanned=height, **kind) if value else table.CoveredTableCell()
            )
            cell.addElement(text.P(text=value or ""))
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(str(path))


def save_xlsb(path, rows=ROWS):
    """Bytes in a cell are the code of an error."""

    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def wide(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    sheet = record(129) + record(148, struct.pack("<4I", 0, 3, 0, 3)) + record(145)
    for number, row in enumerate(rows):
        sheet += record(0, struct.pack("<I13x", number))
        for index, value in enumerate(row):
            if value is not None:
                kind, encode = {str: (6, wide), bytes: (3, bytes)}.get(type(value), (5, struct.Struct("<d").pack))
                sheet += record(kind, struct.pack("<2I", index, 0) + encode(value))
    sheet += record(146) + b"".join(record(176, struct.pack("<4I", 1, 2, index, index)) for index in (0, 2))
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("xl/workbook.bin", record(156, bytes(8) + wide("r1") + wide("Sales")) + record(144) + record(132))
        link = '<Relationship Id="r1" Type="worksheet" Target="worksheets/sheet1.bin"/>'
        book.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{link}</Relationships>")
        book.writestr("xl/worksheets/sheet1.bin", sheet + record(130))


def save_page(path):
    def cell(number, index, value):
        tag = "td" if number else "th"
        return f"<{tag} rowspan={1 + (number == 1 and index in (0, 2))}>{value}</{tag}>" if value else ""

    rows = ("".join(cell(number, index, value) for index, value in enumerate(row)) for number, row in enumerate(ROWS))
    path.write_text("<html><table><tr>" + "</tr><tr>".join(rows) + "</tr></table></html>")


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.xlsx", save_xlsx),
        ("t.xls", save_xls),
        ("t.ods", save_ods),
        ("t.html", save_page),
        ("t.xls", save_page),
        ("t.csv", save_xlsx),
    ],
)
def test_a_merged_label_fills_its_rows_and_a_merged_amount_counts_once(tmp_path, name, save):
    save(tmp_path / name)
    assert read_table(tmp_path / name).to_dict("list") == MERGED
    assert describe(tmp_path / name).types == {"region": "text", "item": "text", "fee": "int", "amount": "float"}


def test_text_that_a_bank_calls_xls_is_read(tmp_path):
    (tmp_path / "a.xls").write_text("item\tamount\nsaw\t1.5\n", encoding="utf-16")
    cells = [("String", "item"), ("String", "amount")], [("String", "saw"), ("Number", "1.5")]
    rows = "".join(
        "<Row>" + "".join(f'<Cell><Data ss:Type="{kind}">{value}</Data></Cell>' for kind, value in row) + "</Row>"
        for row in cells
    )
    space = '"urn:schemas-microsoft-com:office:spreadsheet"'
    (tmp_path / "b.xls").write_text(
        f"<Workbook xmlns={space} xmlns:ss={space}><Worksheet><Table>{rows}</Table></Worksheet></Workbook>"
    )
    for name in ("a.xls", "b.xls"):
        assert read_table(tmp_path / name).to_dict("list") == {"item": ["saw"], "amount": [1.5]}


def test_a_sheet_keeps_dates_and_leading_zeros(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["day", "zip"])
    book.active.append([date(2026, 3, 1), 1234])
    book.active["B2"].number_format = "00000"
    book.save(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").to_dict("list") == {"day": ["2026-03-01"], "zip": ["01234"]}


def test_zeros_that_stand_for_uncomputed_formulas_are_not_added_up(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["n", "twice"], [1, "=A2*2"], [2, "=A3*2"]]):
            sheet.write_row(number, 0, row)
    with pytest.raises(TableError, match="formulas with no result"):
        read_table(tmp_path / "t.xlsx")["twice"]


def test_an_error_cell_is_not_taken_for_an_empty_one(tmp_path):
    book = openpyxl.Workbook()
    for row in [["who", "n"], ["Ada", 1], ["Bo", "#REF!"], ["Cy", 2]]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TypeError, match="#REF!"):
        read_table(tmp_path / "t.xlsx")["n"].sum()


def test_a_sheet_with_a_far_off_cell_is_refused_before_it_fills_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "a", "b"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(TableError, match="over the limit"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(("name", "save"), [("t.xlsx", save_xlsx), ("t.xls", save_xls), ("t.ods", save_ods)])
def test_a_workbook_that_is_cut_off_is_refused(tmp_path, name, save):
    save(path := tmp_path / name)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(TableError, match="not a readable workbook"):
        read_table(path)


def test_a_table_in_a_word_file_is_cleaned_like_any_other(tmp_path):
    rows = [
        ("Tag", "Text", "Betrag"),
        ("13.05.2026", "Brot", "1,50"),
        ("14.05.2026", "Bahn", "2,00"),
        ("Zusammen", "", "3,50"),
    ]
    document = docx.Document()
    for line, row in zip(document.add_table(4, 3).rows, rows, strict=True):
        for cell, value in zip(line.cells, row, strict=True):
            cell.text = value
    document.save(tmp_path / "t.docx")
    assert read_table(tmp_path / "t.docx")["Betrag"].tolist() == [1.5, 2]


def test_a_binary_workbook_has_its_merged_cells_and_errors(tmp_path):
    save_xlsb(tmp_path / "t.xlsb", [*ROWS[:3], ["south", "rope", 3, b"\x07"]])
    found = read_table(tmp_path / "t.xlsb")
    assert found["region"].tolist() == MERGED["region"]
    assert found["amount"].tolist() == [1.5, 2.25, "#DIV/0!"]


def test_an_error_in_an_opendocument_sheet_is_not_an_empty_cell(tmp_path):
    save_ods(tmp_path / "sound.ods")
    space = b"urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0"
    error = b'office:value-type="string" office:string-value="" xmlns:x="' + space + b'" x:value-type="error"'
    with zipfile.ZipFile(tmp_path / "sound.ods") as sound, zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        for name in sound.namelist():
            data = sound.read(name).replace(b'office:value-type="float" office:value="4.0"', error)
            book.writestr(name, data.replace(b">4.0<", b">#REF!<"))
    assert read_table(tmp_path / "t.ods")["amount"].tolist() == [1.5, 2.25, "#REF!"]


def test_the_summary_of_a_page_names_its_other_table(tmp_path):
    main = "<tr><th>item<th>kind<th>amount" + "<tr><td>saw<td>tool<td>5" * 4
    (tmp_path / "t.html").write_text(f"<table>{main}</table><table><tr><th>city<th>tax<tr><td>Oslo<td>2</table>")
    assert "table=1 (city, tax)" in describe(tmp_path / "t.html").summary

import random
import zipfile

import pandas as pd
import pytest
from odf import opendocument, table, text
from python_calamine import CalamineWorkbook

from babyagi_loop.files.helpers import read_table, write_table


def cell(value, repeat=1):
    formula, value = value if isinstance(value, tuple) else (None, value)
    options = {"valuetype": "string"} if isinstance(value, str) else {"valuetype": "float", "value": value}
    options |= {"formula": formula} if formula else {}
    found = table.TableCell(numbercolumnsrepeated=repeat, **options)
    found.addElement(text.P(text=str(value)))
    return found


def make_book(path, sheets):
    """Equal neighbours are stored once, with a count, and empty runs pad each row and sheet, as LibreOffice does."""
    book = opendocument.OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        sheet.addElement(table.TableColumn(numbercolumnsrepeated=1024))
        for row, count in runs([*rows, *[[]] * 1000]):
            sheet.addElement(element := table.TableRow(numberrowsrepeated=count))
            for value, repeat in runs(row):
                element.addElement(cell(value, repeat))
            element.addElement(table.TableCell(numbercolumnsrepeated=1024 - len(row)))
    book.save(str(path))
    return path


def runs(items):
    found = []
    for item in items:
        if found and found[-1][0] == item:
            found[-1][1] += 1
        else:
            found.append([item, 1])
    return found


def sheets_of(path):
    book = CalamineWorkbook.from_path(path)
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def content(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("content.xml").decode()


@pytest.mark.parametrize("seed", range(12))
def test_no_change_gives_the_same_content_and_one_change_gives_one_cell(tmp_path, seed):
    rng = random.Random(seed)
    records = [[rng.choice("ab"), *rng.choices([1, 1, 1, 2.5], k=3)] for _ in range(4)]
    sheets = {"Data": [["k", "x", "y", "z"], *(list(row) for row in records for _ in "12")], "Other": [["a", "b"]]}
    before = content(path := make_book(tmp_path / "t.ods", sheets))
    write_table(path, frame := read_table(path))
    assert content(path) == before
    row, column = rng.randrange(8), rng.randrange(4)
    frame.iloc[row, column] = sheets["Data"][row + 1][column] = 7 if column else "=1+1  and more"
    write_table(path, frame)
    assert sheets_of(path) == sheets


def test_formulas_follow_their_cells_and_get_new_results(tmp_path):
    stock = [["item", "n", "twice"], ["a", 1, ("of:=[.B2]*2", 2)], ["b", 3, ("of:=[.B3]*2", 6)]]
    summary = [["all", ("of:=SUM([$'My stock'.C2:.C3])", 8)], ["b", ("of:=IF(1>0;[$'My stock'.B3];0)", 3)]]
    frame = read_table(path := make_book(tmp_path / "t.ods", {"My stock": stock, "Summary": summary}))
    frame = pd.concat([frame[::-1], pd.DataFrame({"item": ["c"], "n": [10]})])
    frame.insert(1, "bin", ["x", "y", "z"])
    write_table(path, frame)
    assert sheets_of(path) == {
        "My stock": [["item", "bin", "n", "twice"], ["b", "x", 3, 6], ["a", "y", 1, 2], ["c", "z", 10, 20]],
        "Summary": [["all", 28], ["b", 3]],
    }
    assert all(formula in content(path) for formula in ("=[.C4]*2", "stock'.D2:.D4]", "stock'.C2];0)"))


def test_a_sheet_is_added(tmp_path):
    path = make_book(tmp_path / "t.ods", {"One": [["a", "b"], [1, 2]]})
    write_table(path, pd.DataFrame({"c": ["x", "y"], "d": [3, 4]}), "Two")
    assert sheets_of(path) == {"One": [["a", "b"], [1, 2]], "Two": [["c", "d"], ["x", 3], ["y", 4]]}

"""`write_table`: saves a DataFrame in the format that the file's name says, or into the table that the file holds."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..editing.text import EditError
from ..paths import suffix, with_folder
from ..writing import check_is_text, write_json, write_text

if TYPE_CHECKING:
    from ..editing.tables import Edit

EXCEL = (".xlsx", ".xlsm", ".xltx")
JSON = (".json", ".jsonl", ".ndjson")
READ_ONLY = (".xls", ".xlsb", ".numbers")
_BINARY_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def write_table(path: str | Path, table: Any, sheet: str | int | None = None) -> None:
    """Saves the table as the suffix says. In a file that exists, only what differs is changed.

    Row labels become a column only if they mean something, as after `groupby`. `sheet` is added if the workbook lacks
    it; without it, the table goes to the sheet that it was read from.
    """
    import pandas as pd

    frame = pd.DataFrame(table)
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    if _has_content(path):
        try:
            if _patch(Path(path), _edit(path, frame, table, sheet)):
                return
        except EditError as error:
            raise EditError(f"{path} was not changed: {error}") from None
    if suffix(path) == ".xlsx":
        _new_workbook(with_folder(path), frame, sheet if isinstance(sheet, str) else "Sheet1")
    elif suffix(path) in JSON:
        write_json(path, json.loads(frame.to_json(orient="records", date_format="iso")))
    elif suffix(path) == ".html":
        write_text(path, frame.to_html(index=False))
    else:
        write_text(path, frame.to_csv(index=False, sep="\t" if suffix(path) == ".tsv" else ","))


def patch_json_table(path: str | Path, table: Any) -> bool:
    """Returns whether the file held a list of records, which is now the table's."""
    return suffix(path) in JSON and _has_content(path) and _edit(path, table, table, None).json()


def _has_content(path: str | Path) -> bool:
    return Path(path).is_file() and Path(path).stat().st_size > 0


def _edit(path: str | Path, frame: Any, table: Any, sheet: str | int | None) -> "Edit":
    from ..editing.tables import Edit
    from .frame import Table

    return Edit(Path(path), frame, sheet, getattr(table, "attrs", {}).get("source"), isinstance(table, Table))


def _patch(path: Path, edit: "Edit") -> bool:
    with path.open("rb") as file:
        binary = file.read(4) in _BINARY_STARTS
    if suffix(path) in EXCEL:
        from ..editing.xlsx import XlsxBook

        edit.workbook(XlsxBook)
    elif suffix(path) == ".ods" and binary:
        from ..editing.ods import OdsBook

        edit.workbook(OdsBook)
    elif suffix(path) in READ_ONLY and binary:
        raise EditError(
            f"a {suffix(path)} file cannot be edited, so its other sheets, formulas and formats would be lost. Write "
            f"the table to {path.stem}.xlsx, or save the workbook as .xlsx in a spreadsheet program and edit that."
        )
    elif suffix(path) in JSON:
        return edit.json()
    else:
        check_is_text(path)
        return suffix(path) not in (".html", ".htm") and edit.delimited()
    return True


def _new_workbook(path: Path, frame: Any, sheet: str) -> None:
    import pandas as pd

    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        frame.to_excel(writer, sheet_name=sheet, index=False)
        for row in writer.sheets[sheet].iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # openpyxl takes =1+1 for a formula, and #N/A for an error.
                    cell.data_type = "s"

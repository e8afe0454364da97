"""`write_table`: saves a DataFrame in the format that the file's name says, or into the table that the file holds."""

import json
from pathlib import Path
from typing import Any

from ..editing.text import EditError, rewriting
from ..paths import suffix, with_folder
from ..writing import write_json, write_text

JSON = (".json", ".jsonl", ".ndjson")


def write_table(path: str | Path, table: Any, sheet: str | int | None = None) -> None:
    """Saves the table as the suffix says. In a file that exists, only what differs is changed.

    Row labels become a column only if they mean something, as after `groupby`. `sheet` is added if the workbook lacks
    it; without it, the table goes to the sheet that it was read from.
    """
    import pandas as pd

    frame = pd.DataFrame(table)
    if any(frame.index.names):
        frame = frame.reset_index(drop=set(frame.index.names) <= set(frame.columns))
    if _edit(Path(path), frame, table, sheet):
        return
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
    return suffix(path) in JSON and _edit(Path(path), table, table, None)


def _edit(path: Path, frame: Any, table: Any, sheet: str | int | None) -> bool:
    """Returns whether the file held a table, which is now the frame's."""
    with rewriting(path):
        if not path.is_file() or not path.stat().st_size:
            return False
        from ..editing.tables import edit_table
        from ..editing.target import Target
        from .frame import Table

        source = table.attrs.get("source") if hasattr(table, "attrs") else None
        try:
            return edit_table(Target(path, frame, sheet, source, as_read=isinstance(table, Table)))
        except EditError as error:
            raise EditError(f"{path} was not changed: {error}") from None


def _new_workbook(path: Path, frame: Any, sheet: str) -> None:
    import pandas as pd

    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        frame.to_excel(writer, sheet_name=sheet, index=False)
        for row in writer.sheets[sheet].iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # openpyxl takes =1+1 for a formula, and #N/A for an error.
                    cell.data_type = "s"

"""Compares two versions of a file, and says what the new one lacks."""

import warnings
from collections import Counter
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from ..containers import TooLarge, open_database, select_all, table_names
from ..documents import read_document
from ..encoding import Decoded, decode
from ..formats import IMAGE_FORMATS, format_of, suffix_of
from ..tables.sources import delimited_rows, parse_json
from .findings import Comparison, Deadline, OutOfTime, counted, quoted
from .tables import Row, compare_tables
from .text import compare_form, compare_lines, leaves_of, lines_of
from .workbooks import compare_objects, compare_workbooks, sheet_names

MAX_TEXT_BYTES = 50_000_000
MAX_DATABASE_CELLS = 5_000_000


def compare(old: Path, new: Path, name: str, deadline: Deadline) -> Comparison:
    """A file that cannot be compared within the limits counts as replaced. `name` is its path, as it is shown."""
    found, kind = Comparison(), "binary"
    with warnings.catch_warnings(action="ignore"):
        try:
            deadline.check()
            if (kind := format_of(old, name)) != "empty":
                _COMPARERS.get(kind, _texts)(old, new, name, found, deadline)
            return found
        except (TooLarge, OutOfTime):
            why = ", which is too much to compare"
        except Exception:  # Each format's library has its own many errors for a damaged file.
            why = ""
        return _uncompared(old, new, name, kind, why)


def _uncompared(old: Path, new: Path, name: str, kind: str, why: str) -> Comparison:
    found = Comparison()
    if kind == "workbook":
        titles, kept = _titles(old), _titles(new)
        for title in (title for title in titles if title not in kept):
            found.note("sheet", f"Removes the sheet {quoted(title)} from {name}", title)
        is_damaged = bool(titles) and not kept
    else:
        is_damaged = not why and _is_readable(old, name, kind) and not _is_readable(new, name, kind)
    if is_damaged:
        found.note("unreadable", f"Makes {name} unreadable")
    else:
        found.note("replaced", f"Replaces {name}{why}")
    return found


def _titles(path: Path) -> list[str]:
    try:
        return sheet_names(path)
    except Exception:
        return []


def _is_readable(path: Path, name: str, kind: str) -> bool:
    try:
        _COMPARERS.get(kind, _texts)(path, path, name, Comparison(), Deadline(5))
    except (TooLarge, OutOfTime):
        return True
    except Exception:
        return False
    return True


def read(path: Path) -> Decoded:
    """Raises for a file that is too large, or is not text."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise TooLarge
    if "\0" in (decoded := decode(path.read_bytes())).text:
        raise ValueError("not text")
    return decoded


def _texts(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = read(old), read(new)
    compare_lines(lines_of(before.text), lines_of(after.text), name, found, deadline)
    compare_form(before, after, name, found)


def _json(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = read(old), read(new)
    try:
        values = list(leaves_of(parse_json(before.text, lines=False)))
    except ValueError:  # JSON with comments, say.
        return _texts(old, new, name, found, deadline)
    try:
        new_values = list(leaves_of(parse_json(after.text, lines=False)))
    except ValueError:
        return found.note("unreadable", f"Makes {name} unreadable as JSON")
    compare_lines(values, new_values, name, found, deadline, "value")
    compare_form(before, after, name, found)


def _delimited(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = read(old), read(new)
    try:
        rows, separator = delimited_rows(before.text)
    except ValueError:
        return _texts(old, new, name, found, deadline)
    new_rows, new_separator = delimited_rows(after.text)
    compare_tables(list(rows), list(new_rows), name, found, deadline)
    compare_form(before, after, name, found)
    if separator and new_separator and separator != new_separator:
        found.note("spelling", f"Changes the separator of {name} from {separator!r} to {new_separator!r}")
        return
    same_cells = (Counter(filter(any, rows)) & Counter(new_rows)).total()
    same_lines = (Counter(lines_of(before.text)) & Counter(lines_of(after.text))).total()
    if same_lines < same_cells:
        found.note("spelling", f"Changes the quotes or spaces in {counted(same_cells - same_lines, 'row')} of {name}")


def _workbooks(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    compare_workbooks(old, new, suffix_of(old, name), name, found, deadline)


def _databases(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = _tables(old), _tables(new)
    fresh = [rows for table, rows in after.items() if table not in before]
    found.adds |= bool(fresh)
    for table, rows in before.items():
        if table in after:
            if rows != after[table]:
                compare_tables(rows, after[table], f"the table {quoted(table)} of {name}", found, deadline)
        elif rows not in fresh:
            found.note("table", f"Removes the table {quoted(table)} from {name}")


def _tables(path: Path) -> dict[str, list[Row]]:
    tables, left = dict[str, list[Row]](), MAX_DATABASE_CELLS
    with open_database(path) as database:
        for table in table_names(database):
            cursor = select_all(database, table)
            header = tuple(column[0] for column in cursor.description)
            records = islice(cursor, left // len(header) + 1)
            tables[table] = [header, *(tuple(map(_stored_text, record)) for record in records)]
            if (left := left - len(tables[table]) * len(header)) < 0:
                raise TooLarge
    return tables


def _stored_text(value: object) -> str:
    return "" if value is None else f"data {hash(value):x}" if isinstance(value, bytes) else str(value)


def _documents(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    before, after = (lines_of(read_document(path, format_of(old, name)).text) for path in (old, new))
    compare_lines(before, after, name, found, deadline, "paragraph")
    compare_objects(old, new, name, found)


def _pdfs(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    from ..documents.pdf import open_pdf

    with open_pdf(old) as pdf:
        pages = len(pdf)
    with open_pdf(new) as pdf:
        lost = pages - len(pdf)
    if lost > 0:
        found.note("pages", f"Removes {counted(lost, 'page')} from {name}")
    else:
        found.note("text", f"Rewrites the pages of {name}")


def _pictures(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    from PIL import Image

    sizes = []
    for path in (old, new):
        with Image.open(path, formats=IMAGE_FORMATS) as image:
            sizes.append("{} x {}".format(*image.size))
            image.verify()
    found.note("values", f"Changes the picture {name}" + f" from {sizes[0]} to {sizes[1]}" * (sizes[0] != sizes[1]))


def _unknown(old: Path, new: Path, name: str, found: Comparison, deadline: Deadline) -> None:
    found.note("replaced", f"Replaces {name}")


_COMPARERS: dict[str, Callable[[Path, Path, str, Comparison, Deadline], None]] = {
    "table": _delimited,
    "json": _json,
    "workbook": _workbooks,
    "sqlite": _databases,
    "document": _documents,
    "slides": _documents,
    "pdf": _pdfs,
    "image": _pictures,
    "binary": _unknown,
    "archive": _unknown,
}

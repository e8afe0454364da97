"""Shapes of tables, workbooks and databases. The first two are described as `read_table` delivers them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path

from .containers import open_database, select_all, table_names
from .encoding import decode
from .shape import ANY, MAX_CATEGORIES, MAX_SUMMARY, Shape, bounded, clip, listing, sign
from .tables.cells import is_code
from .tables.columns import Column, read_columns
from .tables.layout import Grid, find_table
from .tables.sources import WORKBOOK_SUFFIXES, as_cell, delimited_rows, open_workbook, sheet_rows

_SAMPLE_ROWS = 1000
_SAMPLE_BYTES = 256_000
_MAX_TABLES = 50
_COARSE = {"int": "number", "float": "number", "empty": ANY}
_SEPARATORS = {"\t": "tabs", ";": '";"', "|": '"|"'}
_SQL_KINDS = {int: "int", float: "float", str: "text", bytes: "blob"}
# Tried in turn until the summary fits: with examples and categories, with types, names alone.
_DETAILS = (2, 1, 0)

Tables = Mapping[str, Sequence[Column]]


def describe_table(path: Path, suffix: str) -> Shape:
    """The shape of a workbook, or of delimited text if `suffix` is not a workbook's. Raises if it is unreadable."""
    if suffix in WORKBOOK_SUFFIXES:
        return workbook_shape(path)
    with path.open("rb") as file:
        data = file.read(_SAMPLE_BYTES + 1)
    whole = len(data) <= _SAMPLE_BYTES
    grid = find_table(*delimited_rows(decode(data, whole).text, whole), whole)
    return table_shape(grid, whole) if grid.names else Shape("empty", "empty file", complete=whole)


def table_shape(grid: Grid, whole: bool) -> Shape:
    columns = read_columns(grid)
    habits = [_SEPARATORS[grid.separator]] if grid.separator in _SEPARATORS else []
    habits += ["decimal commas"] * any(column.flipped and column.kind == "float" for column in columns)
    habits += grid.quirks
    tail = f"; saved with {' and '.join(filter(None, [', '.join(habits[:-1]), habits[-1]]))}" if habits else ""
    tail += "" if any(column.cells for column in columns) else "; no rows"
    room = MAX_SUMMARY - len(tail) - 40
    drafts = [[_phrase(column, detail, whole) for column in columns] for detail in _DETAILS]
    phrases = next((draft for draft in drafts if len(", ".join(draft)) <= room), drafts[-1])
    summary = f"table with columns {listing(phrases, room)}{tail}"
    return _shape("table", summary, {"": columns}, _types(columns), whole)


def workbook_shape(path: Path) -> Shape:
    tables, whole = {}, True
    with open_workbook(path, limit=200_000_000) as book:
        for sheet in [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"][:_MAX_TABLES]:
            rows = sheet_rows(path, sheet, _SAMPLE_ROWS)
            whole &= len(rows) < _SAMPLE_ROWS
            tables[sheet.title] = read_columns(find_table(rows, whole=len(rows) < _SAMPLE_ROWS))
    summary = _several("workbook with ", 'sheet "{}": {}', "; ", tables, whole)
    return _shape("workbook", summary, tables, {name: _types(columns) for name, columns in tables.items()}, whole)


def database_shape(path: Path) -> Shape:
    tables, whole = {}, True
    with open_database(path) as database:
        for table in table_names(database)[:_MAX_TABLES]:
            cursor = select_all(database, table)
            rows = [[v[:201] if isinstance(v, str | bytes) else v for v in row] for row in islice(cursor, _SAMPLE_ROWS)]
            whole &= len(rows) < _SAMPLE_ROWS
            tables[table] = [_stored(name, [row[i] for row in rows]) for i, (name, *_) in enumerate(cursor.description)]
    summary = _several("SQLite with tables ", "{}({})", ", ", tables, whole) if tables else "SQLite with no tables"
    return _shape("sqlite", summary, tables, {name: _types(columns) for name, columns in tables.items()}, whole)


def _stored(name: str, values: Sequence[object]) -> Column:
    """A database column as SQL returns it, with nothing converted."""
    kind = next((_SQL_KINDS[type(value)] for value in values if value is not None), "empty")
    cells = ["" if isinstance(value, bytes) else as_cell(value) for value in values]
    return Column(name, kind, cells, {cell: cell for cell in cells if cell})


def _several(opening: str, form: str, separator: str, tables: Tables, whole: bool) -> str:
    room = MAX_SUMMARY - len(opening) - 20
    for detail in _DETAILS:
        share = MAX_SUMMARY if detail else max(80, room // max(len(tables), 1) - 30)
        parts = [
            form.format(clip(name, 60), listing((_phrase(each, detail, whole) for each in columns), share) or "empty")
            for name, columns in tables.items()
        ]
        if len(separator.join(parts)) <= room:
            break
    return opening + listing(parts, room, separator)


def _is_id(column: Column) -> bool:
    if column.kind != "int" or column.doubt:
        return False
    numbers = [column.values.get(cell) for cell in column.cells]
    if re.fullmatch(r"(?i)order|invoice|ticket|(?:.*[ _])?(?:id|no|nr)", column.name):
        return len(set(numbers)) == len(numbers)
    return len(numbers) > 9 and numbers[0] is not None and numbers == [*range(numbers[0], numbers[0] + len(numbers))]


def _phrase(column: Column, detail: int, whole: bool) -> str:
    name = clip(column.name, 60)
    if not detail:
        return name
    example = clip(next((str(value) for value in column.values.values()), ""), 30)
    if column.doubt:
        return f"{name} (ambiguous, e.g. {clip(next(filter(None, column.cells)), 30)})"
    note = "date text" if column.kind == "date" else column.kind
    note += f", in {column.unit}" if column.unit else ""
    note += ", an id" if _is_id(column) else ""
    if detail > 1 and column.kind == "text":
        few = [clip(value, 30) for value in islice(column.values, 9)]
        repeated = len(few) < sum(map(bool, column.cells)) and not is_code(example)
        if repeated and len(few) <= 8 and len("".join(few)) <= 70 and not any("," in value for value in few):
            note += (": " if whole else ", e.g. ") + ", ".join(few)
        else:
            note += f", e.g. {example}"
    elif detail > 1 and column.kind == "date":
        note += f", e.g. {example}"
    if column.strays:
        note += f', but also "{clip(column.strays[0], 20)}"'
    elif column.kind != "empty" and not all(map(column.values.__contains__, column.cells)):
        note += "; some empty"
    return f"{name} ({note})"


def _types(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: _COARSE.get(column.kind, column.kind) for column in columns}


def _shape(kind: str, summary: str, tables: Tables, structure: object, whole: bool) -> Shape:
    columns = list(chain.from_iterable(tables.values()))
    texts: dict[str, dict[str, None]] = {}
    for column in columns:
        if column.kind == "text":
            texts.setdefault(column.name, {}).update(dict.fromkeys(column.values))
    return Shape(
        kind,
        summary,
        fields=tuple(dict.fromkeys(filter(None, [*tables, *(column.name for column in columns)]))),
        values=bounded(_values(columns)),
        categories={name: tuple(seen) for name, seen in texts.items() if len(seen) <= MAX_CATEGORIES},
        signature=sign(kind, structure),
        complete=whole,
        types={column.name: column.kind for column in columns},
        ids=tuple(column.name for column in columns if _is_id(column)),
        collections=tuple(filter(None, tables)),
    )


def _values(columns: Sequence[Column]) -> Iterator[str]:
    """Cells as written and as delivered. Columns with few come first, so that a bound cuts only the varied ones."""
    for column in sorted(columns, key=lambda column: len(column.values)):
        for cell in dict.fromkeys(column.cells):
            yield from (cell, str(column.values.get(cell, "")))

"""Goes through the whole of a file that a program read, and keeps what bears on the program's filters."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, zip_longest
from operator import itemgetter
from pathlib import Path
from typing import Any, TextIO

from ..files.containers import open_database, select_all, table_names
from ..files.encoding import decode
from ..files.formats import format_of, suffix_of
from ..files.shape import MAX_CATEGORIES
from ..files.tables.sources import MAX_BYTES, all_rows, delimited_rows, parse_json
from ..programs.filters import Filters, fold_name

DAY_FIRST, MONTH_FIRST = "day first", "month first"
_FIRST_DATE = re.compile(
    r"^.{0,60}?(?<![\w.])(?P<date>9999[-/.]99?[-/.]99?|99?[-/](?:99?|[^\W\d_]{3,9})[-/]99(?:99)?|99?\.99?\.9999"
    r"|99?\.? [^\W\d_]{3,9}\.? 9999|[^\W\d_]{3,9}\.? 99?, 9999)(?!\.?9)",
    re.MULTILINE,
)
"""For text whose digits are all nines."""
_ORDERS = {
    DAY_FIRST: re.compile(r"\0(?:1[3-9]|[23]\d)([-/.])\d\d?\1\d"),
    MONTH_FIRST: re.compile(r"\0\d\d?([-/.])(?:1[3-9]|[23]\d)\1\d"),
}
_NINES = str.maketrans("012345678", "9" * 9)
_BARE_NUMBER = re.compile(r"[-+]?(?:9+\.?9*|\.9+)(?:[eE][-+]?9+)?")
_HEAD_BYTES = 16_384
_BATCH_ROWS = 20_000
_BATCH_BYTES = 1 << 20
_HEADER_ROWS = 50
_KEPT = 200


@dataclass
class Cells:
    """One column of one table."""

    name: str
    used: bool
    rows: int = 0
    filled: int = 0
    forms: set[str] = field(default_factory=set)
    values: set[str] = field(default_factory=set)
    """The distinct cells. Collecting stops once they are too many to be categories."""
    near: set[str] = field(default_factory=set)
    """The cells that hold a value which the program looks for, once both are folded."""

    @property
    def is_categories(self) -> bool:
        return 0 < len(self.values) <= MAX_CATEGORIES


@dataclass
class Contents:
    tables: list[list[Cells]] = field(default_factory=list)
    headers: set[str] = field(default_factory=set)
    words: defaultdict[str, set[tuple[str, int]]] = field(default_factory=lambda: defaultdict(set))
    """For each value looked for in text: its spellings and shortenings, with the count of words before them."""
    line_dates: set[str] = field(default_factory=set)
    """The forms of the first date of each line."""
    is_text: bool = False


def fold(text: str) -> str:
    """Returns the text without letter case, accents, spaces and the marks that join words."""
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"(?<=\w)[-_.](?=[\s\w])|(?<=\w\w)\.(?=\0|$)|\s", "", text.casefold())


def form_of(cell: str) -> str:
    """Returns "9" for a bare number. Else the cell with Y for four digits, N for other digits and a for a word."""
    text = cell.strip().translate(_NINES)
    if _BARE_NUMBER.fullmatch(text):
        return "9"
    return re.sub("9+", lambda digits: "Y" if len(digits[0]) == 4 else "N", re.sub(r"[^\W\d_]+", "a", text))


def contents_of(source: Path, path: str, filters: Filters) -> Contents:
    status = source.stat()
    return _contents(source, path, filters, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(64)
def _contents(source: Path, path: str, filters: Filters, version: object) -> Contents:
    found = Contents()
    try:
        kind = format_of(source, path)
        if kind in ("text", "log"):
            _scan_text(source, filters, found)
        for header, rows in _tables(source, kind, suffix_of(source, path), filters):
            found.headers.update(header)
            found.tables.append(_scan_table(header, rows, filters))
    except Exception:  # Each format's library has its own errors. The program met them too, or read no further.
        return found
    return found


def _open(source: Path) -> tuple[TextIO, str]:
    """Returns the file as text, and the text of its start."""
    with source.open("rb") as file:
        data = file.read(_HEAD_BYTES)
    head = decode(data, whole=False)
    text = source.open(encoding=head.encoding, errors="replace", newline="")
    text.read(bool(head.bom))
    return text, head.text


Table = tuple[Sequence[str], Iterable[Sequence[Any]]]


def _tables(source: Path, kind: str, suffix: str, filters: Filters) -> Iterator[Table]:
    if kind == "table":
        file, head = _open(source)
        with file:
            separator = delimited_rows(head, whole=False)[1]
            yield _below_header(csv.reader(file, delimiter=separator or "\x1f"), filters)
    elif kind == "workbook":
        sheets = all_rows(source, suffix, MAX_BYTES)
        yield from (_below_header(iter(sheets[name]), filters) for name in _named(list(sheets), filters))
    elif kind == "sqlite":
        with open_database(source) as database:
            database.set_progress_handler(None, 0)
            for name in _named(table_names(database), filters):
                cursor = select_all(database, name)
                yield [column for column, *_ in cursor.description], cursor
    elif kind in ("json", "jsonl") and source.stat().st_size <= MAX_BYTES:
        yield from _records([parse_json(decode(source.read_bytes()).text, lines=kind == "jsonl")])


def _named(names: list[str], filters: Filters) -> list[str]:
    return [name for name in names if fold_name(name) in filters.names] or names


def _below_header(rows: Iterator[Sequence[str]], filters: Filters) -> Table:
    """The header is the first row with most of the names that the program uses."""
    head = list(islice(rows, _HEADER_ROWS))
    names = filters.names - {"", *(fold_name(str(each.value)) for each in filters.values if "'" in each.subject)}
    counts = [len(names.intersection(map(fold_name, row))) * (len(row) > 1 or len(head[-1]) < 2) for row in head]
    place = counts.index(max(counts))
    return [name.strip() for name in head[place]], chain(head[place + 1 :], rows)


def _records(values: list[Any]) -> Iterator[Table]:
    """Yields the objects among JSON values as a table, and likewise those under each of their keys."""
    while any(isinstance(value, list) for value in values):
        values = [item for value in values for item in (value if isinstance(value, list) else [value])]
    records = [value for value in values if isinstance(value, dict)]
    if names := list(islice(dict.fromkeys(chain.from_iterable(records)), _KEPT)):
        yield names, ([record.get(name) for name in names] for record in records)
    for name in names:
        yield from _records([record[name] for record in records if isinstance(record.get(name), dict | list)])


def _scan_table(header: Sequence[str], rows: Iterable[Sequence[Any]], filters: Filters) -> list[Cells]:
    """Returns the columns that the program names and those named after them; all of them if it names none."""
    named = tuple(name for name in map(fold_name, header) if name and name in filters.names)
    sought = {str(each.value) for each in filters.values}
    values = {value: fold(value) for value in sought if fold_name(value) not in named}
    columns = {
        place: Cells(name, fold_name(name) in named)
        for place, name in enumerate(header)
        if fold_name(name).startswith(named) or (not named and (values or filters.splits))
    }
    remaining = filter(any, rows)
    while columns and (batch := list(islice(remaining, _BATCH_ROWS))):
        if min(map(len, batch)) < len(header):
            batch = [[cell for cell, _ in zip_longest(row, header)] for row in batch]
        for place, column in columns.items():
            _add(column, list(map(itemgetter(place), batch)), values)
    return list(columns.values())


def _add(column: Cells, cells: list[Any], values: Mapping[str, str]) -> None:
    if set(map(type, cells)) != {str}:
        cells = ["" if cell is None else str(cell) if isinstance(cell, str | int | float) else "?" for cell in cells]
    distinct = set(cells)
    blanks = {"", *filter(str.isspace, distinct)}
    distinct -= blanks
    column.rows += len(cells)
    column.filled += len(cells) - sum(map(cells.count, blanks))
    if len(column.values) <= MAX_CATEGORIES:
        column.values.update(islice(distinct, MAX_CATEGORIES + 1))
    joined = "\0".join(["", *distinct])
    if len(column.forms) < _KEPT:
        column.forms.update(map(form_of, islice(set(joined.translate(_NINES).split("\0")[1:]), _KEPT)))
        column.forms.update(order for order, pattern in _ORDERS.items() if pattern.search(joined))
    if values and any("a" in form for form in column.forms):
        folded = fold(joined)
        for value, wanted in values.items():
            pairs = zip(joined.split("\0"), folded.split("\0"), strict=True) if wanted in folded else ()
            near = (cell for cell, plain in pairs if plain == wanted or (wanted in plain and value not in cell))
            column.near.update(islice(near, _KEPT))


def _scan_text(source: Path, filters: Filters, found: Contents) -> None:
    found.is_text = True
    values = {str(each.value).strip() for each in filters.values}
    dated = filters.compares_clock or any(re.search(r"\d[-/.]|[-/]\d", str(each.value)) for each in filters.comparisons)
    if not (values or dated):
        return
    with _open(source)[0] as file:
        while text := file.read(_BATCH_BYTES) + file.readline(_BATCH_BYTES):
            lower = text.lower()
            for value in values:
                found.words[value].update(_spellings(value, text, lower))
            starts = "\n".join({line[:90] for line in text.translate(_NINES).split("\n")}) if dated else ""
            found.line_dates |= {form_of(match["date"]) for match in _FIRST_DATE.finditer(starts)}


def _spellings(value: str, text: str, lower: str) -> Iterator[tuple[str, int]]:
    exact = re.escape(value)
    matches: Iterable[re.Match[str]] = islice(re.finditer(exact, text), _KEPT)
    if lower.count(value[:3].lower()) > text.count(value):
        others = "|".join(re.escape(value[:end]) for end in range(len(value), min(len(value), 3) - 1, -1))
        matches = chain(matches, re.finditer(rf"(?<!\w)(?!{exact})(?i:{others})(?!\w)", text))
    for match in matches:
        before = text[max(0, match.start() - 200) : match.start()].rpartition("\n")[2]
        yield match[0], len(re.findall(r"[^\W\d_]{2,}", before))

"""Rows of text cells from CSV and other delimited text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

from .cells import kind_of
from .grid import Row, TableError

NO_SEPARATOR = "\x1f"
"""What a file of one column is split at: a character that it lacks."""

# In order of preference: a comma is the likeliest of them to stand inside cells.
_SEPARATORS = "\t;|,"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SNIFF_CHARACTERS = 65_536
_END = "\0end"


def delimited_rows(text: str, whole: bool = True) -> tuple[list[Row], str]:
    """The rows, stripped, and the separator. With `whole` false the text may break off anywhere."""
    text = text.rstrip("\0\x1a")
    if "\0" in text:
        raise TableError("it has NUL bytes, so it is not text.")
    separator, start = find_separator(text)
    text = text[start:]
    return (split_rows(text, separator) if whole else list(_split(text, separator))[:-1]), separator


def find_separator(text: str) -> tuple[str, int]:
    """The separator, which is "" for one column, and the length of the `sep=` that declares it, if any does."""
    declared = _DECLARED.match(text)
    return (declared[1], declared.end()) if declared else (_sniff(text[:_SNIFF_CHARACTERS]), 0)


def split_rows(text: str, separator: str) -> list[Row]:
    # A quote that is never closed swallows all that follows, the added last line included.
    rows = list(_split(text + ("" if text.endswith(("\n", "\r")) else "\n") + _END, separator))
    if rows.pop() != (_END,):
        raise TableError(f'row {len(rows) + 1} opens a quote (") that is never closed. Close it or remove it.')
    if separator and '"' in text and len(rows) < text.count("\n"):
        _check_quotes(text, separator)
    return rows


def _split(text: str, separator: str) -> Iterator[Row]:
    return (tuple(map(str.strip, row)) for row in _reader(text, separator))


def _reader(text: str, separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=separator or NO_SEPARATOR, skipinitialspace=True, strict=strict)


def _check_quotes(text: str, separator: str) -> None:
    """Refuses a stray quote that a later cell's opening quote closes, which would swallow the records between."""
    lines = io.StringIO(text, newline="").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for number, _ in enumerate(reader, 1):
        if reader.line_num > start + 1 and separator in lines[start + 1]:
            record = re.sub(r'" +', '"', "".join(lines[start : reader.line_num]))
            try:
                list(_reader(record, separator, strict=True))
            except csv.Error:
                raise TableError(f'row {number} opens a quote (") that is not closed. Close it or remove it.') from None
        start = reader.line_num


def _sniff(head: str) -> str:
    """The separator that splits a long run of rows, and starts first: the header is part of the true run."""
    lines = [row[0] for row in islice(_split(head, ""), 200) if any(row)]
    if len(lines) > 1 and not set(lines[0]) & set(_SEPARATORS) and all(kind_of(line) != "text" for line in lines[1:]):
        return ""  # One column, whose commas belong to its numbers or dates.
    runs = {}
    for separator in filter(head.__contains__, _SEPARATORS):
        rows = [row for row in islice(_split(head, separator), 200) if any(row) and not row[0].startswith("# ")]
        shape = "".join("x" if len(row) > 1 else " " for row in rows)
        run = max(shape.split(), key=len, default="")
        start = shape.find(run)
        cells = list(chain.from_iterable(rows[start : start + min(len(run), 20)]))
        values = sum(kind_of(cell) in ("number", "date") for cell in cells)
        is_prose = not values and head.count(separator) == head.count(separator + " ")
        is_most = 2 * shape.count("x", start) >= len(shape) - start
        if run and (shape[0] == "x" or (len(run) > 1 and not is_prose and (is_most or values >= len(run) - 1))):
            runs[separator] = (len(run), start, -values / min(len(run), 20))
    longest = max((run[0] for run in runs.values()), default=0)
    fitting = [separator for separator, run in runs.items() if run[0] >= 0.75 * longest]
    # A sentence with a comma can stand above a table. A separator that yields no values loses to one that does.
    return min(fitting, key=lambda each: (runs[each][2] > -0.2, *runs[each][1:]), default="")

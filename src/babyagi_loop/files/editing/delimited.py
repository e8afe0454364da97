"""Carries out a plan on delimited text. Whatever the plan does not touch keeps its bytes."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from .plan import Plan
from .text import usual_line_end
from .values import is_number

_QUOTED = r' *+"(?:[^"]++|"")*+"'
_SAMPLE_ROWS = 200


class Delimited:
    """Splits text where `csv.reader` with `skipinitialspace` does, and keeps each piece as it is written."""

    def __init__(self, text: str, separator: str) -> None:
        mark = re.escape(separator)
        field = rf"(?:{_QUOTED})?+[^{mark}\r\n]*+"
        self.separator = separator
        self._field = re.compile(rf"(?:^|{mark})({field})")
        pairs = re.findall(rf'(?!\Z)([^"\r\n]*+(?=[\r\n]|\Z)|{field}(?:{mark}{field})*+)(\r\n|\r|\n|\Z)', text)
        self.lines: list[str] = [line for line, _ in pairs]
        self.ends: list[str] = [end for _, end in pairs]

    def fields(self, row: int) -> list[str]:
        line = self.lines[row]
        # Without something before it, an empty first field and the second would be found at the same place.
        return self._field.findall("x" + self.separator + line)[1:] if '"' in line else line.split(self.separator)

    def filled(self, row: int) -> list[int]:
        return [at for at, field in enumerate(self.fields(row)) if field.strip(' "')] if row < len(self.lines) else []


def _is_quoted(field: str) -> bool:
    return field.lstrip(" ").startswith('"')


class _Quoting:
    """Quotes and pads a new field as the one that it replaces, or as its neighbours."""

    def __init__(self, separator: str, header: list[str], sample: Sequence[list[str]]) -> None:
        # A file of one column would be read as one of several if a separator stood bare in it.
        self._special = re.compile("[" + re.escape(separator.replace("\x1f", ",;\t|")) + '"\r\n]')
        self._commas_are_bare = separator == "\x1f" and any("," in row[0] and '"' not in row[0] for row in sample)
        habits: dict[Any, Counter[bool]] = {}
        for row in sample:
            for position, field in enumerate(row):
                content = field.strip(' "')
                if not (_is_quoted(field) and self._special.search(content)):
                    kind = "empty" if not content else "number" if re.fullmatch(r"[-+\d.,]+", content) else "text"
                    for key in (kind, position) if content else (kind,):
                        habits.setdefault(key, Counter())[_is_quoted(field)] += 1
        self._habits = {key: counts[True] > counts[False] for key, counts in habits.items()}
        self._habits["name"] = bool(header) and all(map(_is_quoted, header))
        later = [field for row in (header, *sample) for field in row[1:] if field]
        self.space = " " if later and all(field.startswith(" ") for field in later) else ""

    def field(self, text: str, kind: str, old: str, source: int | None, first: bool) -> str:
        content = old.strip(' "')
        if content and text and not (_is_quoted(old) and self._special.search(content)):
            quoted = _is_quoted(old)
        else:
            usual = self._habits.get(kind, self._habits["name"] and all(self._habits.values()))
            quoted = usual if kind in ("name", "empty") else self._habits.get(source, usual)
        if self._special.search(text.replace(",", "") if self._commas_are_bare and kind == "number" else text):
            quoted = True
        if quoted or text.startswith(" "):
            text = '"' + text.replace('"', '""') + '"'
        if not old.strip():
            return text if first or not text else self.space + text
        return old[: len(old) - len(old.lstrip(" "))] + text + old[len(old.rstrip(" ")) :]


def patch_delimited(text: str, separator: str, plan: Plan) -> str:
    if not plan.cells and not plan.moves:
        return text
    if separator == "\x1f" and len(plan.columns.placed) > 1:
        return patch_delimited(_with_quoted_commas(text), ",", plan)
    file, end = Delimited(text, separator), usual_line_end(text)
    columns = plan.columns
    named = plan.rows.source(plan.header) if plan.header is not None else None
    header = file.fields(named) if named is not None else []
    sample = [file.fields(row) for row in plan.records[:_SAMPLE_ROWS] if row < len(file.lines)]
    quoting = _Quoting(separator, header, sample)
    width = max(columns.stop, min(map(len, sample), default=len(header)))
    plan.check_beside(file.filled)

    parts = []
    for row in range(max(len(file.lines), plan.rows.stop) + plan.rows.shift):
        source, cells = plan.rows.source(row), plan.cells.get(row, {})
        if source is not None and source >= len(file.lines):
            source = None
        line = "" if source is None else file.lines[source]
        rearranged = source in plan.band and not columns.unchanged
        if cells or (rearranged and (separator in line or source in plan.rows.items or source == named)):
            fields = [""] * (width + columns.shift) if source is None else file.fields(source)
            if rearranged:
                fields = _rearranged(fields, plan, quoting.space)
            for column, value in cells.items():
                fields += [""] * (column + 1 - len(fields))
                spelled = plan.spellers[column](value) if column in plan.spellers else value
                kind = "number" if is_number(value) else "text" if spelled else "empty"
                kind = "name" if row == plan.header else kind
                fields[column] = quoting.field(spelled, kind, fields[column], columns.source(column), not column)
            line = separator.join(fields) or '""'
        parts += [line, (file.ends[source] if source is not None else "") or end]
    if parts and file.ends and not file.ends[-1]:
        parts.pop()
    return "".join(parts)


def _rearranged(fields: list[str], plan: Plan, space: str) -> list[str]:
    columns = plan.columns
    fields = fields + [""] * (columns.stop - len(fields))
    inner = ["" if source is None else fields[source] for source in columns.sources]
    if space and inner and not columns.start and columns.sources[0] != 0:
        inner = [inner[0].lstrip(" "), *(space + field.lstrip(" ") if field else "" for field in inner[1:])]
    return fields[: columns.start] + inner + fields[columns.stop :]


def _with_quoted_commas(text: str) -> str:
    """Makes a file of one column fit to get a second."""
    file = Delimited(text, "\x1f")
    lines = (
        '"' + line.replace('"', '""') + '"' if "," in line and not _is_quoted(line) else line for line in file.lines
    )
    return "".join(map(str.__add__, lines, file.ends))

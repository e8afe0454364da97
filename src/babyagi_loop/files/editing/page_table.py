"""Carries out a plan on a table in an HTML page. The rest of the page keeps its bytes."""

import html
import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate

from ..tables.reading import Located
from .plan import NEW_FILE, Plan
from .text import EditError

_SPANS = re.compile(r"""(?i)\b(?:row|col)span\s*=\s*["']?(?!1\b)\d""")
_CELL = re.compile(r"(?is)(<t[dh]\b(?:[^>\"']|\"[^\"]*\"|'[^']*')*>\s*)(.*?)(\s*(?:</t[dh]\s*>\s*)?)")
_WRAPPED = re.compile(r"((?:<[^<>/][^<>]*>\s*)*)[^<>]+?((?:\s*</[^<>]*>)*)")


@dataclass
class _Row:
    """Offsets in the page: of the row's start, of each cell's start, and of the ends of its last cell and itself."""

    start: int
    cells: list[int] = field(default_factory=list)
    cells_end: int = 0
    end: int = 0


class _Tables(HTMLParser):
    def __init__(self, page: str) -> None:
        super().__init__()
        self.tables: list[list[_Row]] = []
        self._page, self._row = page, _Row(0)
        self._lines = [0, *accumulate(len(line) + 1 for line in page.split("\n"))]
        self.feed(page)

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _close_row(self, tag_length: int = 0) -> None:
        if not self._row.end:
            self._row.cells_end, self._row.end = self._offset(), self._offset() + tag_length

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("tr", "thead", "tbody", "tfoot"):
            self._close_row()
        if tag == "table":
            self.tables.append([])
        elif tag == "tr" and self.tables:
            self._row = _Row(self._offset())
            self.tables[-1].append(self._row)
        elif tag in ("td", "th"):
            self._row.cells.append(self._offset())

    def handle_endtag(self, tag: str) -> None:
        if tag in ("tr", "thead", "tbody", "tfoot", "table"):
            self._close_row(self._page.index(">", self._offset()) + 1 - self._offset() if tag == "tr" else 0)


def _cells(page: str, row: _Row) -> list[str]:
    return [page[start:stop] for start, stop in zip(row.cells, [*row.cells[1:], row.cells_end], strict=False)]


def _letters(markup: str) -> str:
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def _holds(page: str, rows: list[_Row], found: Located) -> bool:
    """Whether this is the table that was read, with each cell in the place that the reader gave it."""
    if not rows or not all(row.end for row in rows) or len(rows) <= max([*found.rows, *found.header_rows], default=0):
        return False
    for record, number in enumerate(found.rows):
        cells = _cells(page, rows[number])
        for column, position in zip(found.columns, found.positions, strict=True):
            if _letters("".join(cells[position : position + 1])) != "".join(column.cells[record].split()):
                return False
    return True


def _filled(cell: str, text: str) -> str:
    """Puts the text in place of the cell's, inside any tags that wrap it."""
    match = _CELL.fullmatch(cell)
    start, content, end = match.groups() if match else ("<td>", "", "</td>")
    wrapped = _WRAPPED.fullmatch(content)
    before, after = wrapped.groups() if wrapped else ("", "")
    return f"{start}{before}{html.escape(text, quote=False)}{after}{end}"


def _like(cell: str) -> str:
    """Returns an empty cell of the same kind and looks."""
    match = _CELL.fullmatch(cell)
    return re.sub(r"""(?i)\sid=("[^"]*"|'[^']*'|\w+)""", "", match[1]) + match[3] if match else "<td></td>"


def patch_page(page: str, found: Located, plan: Plan) -> str:
    if not plan.cells and not plan.moves:
        return page
    rows = next((rows for rows in _Tables(page).tables if _holds(page, rows, found)), [])
    spanning = found.rows if plan.columns.unchanged else plan.band
    if not found.rows or not rows or any(_SPANS.search(page, rows[n].start, rows[n].end) for n in spanning):
        raise EditError(f"its table is empty, merged or in pieces, so the page around it would be lost. {NEW_FILE}")
    slots = iter([row for row in range(len(rows)) if plan.rows.moved(row) is not None])
    at = [list[str]() for _ in rows]  # What takes the place of each old row.
    slot = min(plan.rows.start, len(rows) - 1)
    for new in range(len(rows) + plan.rows.shift):
        source = plan.rows.source(new)
        row = rows[plan.models.get(new, slot) if source is None else source]
        cells = _cells(page, row) if source is not None else list(map(_like, _cells(page, row)))
        if not plan.columns.unchanged and (source is None or source in plan.band) and cells:
            columns, blank = plan.columns, _like(cells[0])
            cells += [blank] * (columns.stop - len(cells))
            cells[columns.start : columns.stop] = [blank if old is None else cells[old] for old in columns.sources]
        for column, value in plan.cells.get(new, {}).items():
            cells += ["<td></td>"] * (column + 1 - len(cells))
            cells[column] = _filled(cells[column], plan.spellers[column](value) if column in plan.spellers else value)
        slot = (plan.rows.start if new == plan.rows.start else slot) if source is None else next(slots)
        opening = page[row.start : row.cells[0] if row.cells else row.cells_end]
        at[slot].append(opening + "".join(cells) + page[row.cells_end : row.end])
    parts, end = [], 0
    for row, texts in zip(rows, at, strict=True):
        before = page[end : row.start]
        margin = before[len(before.rstrip()) :]
        parts += [before.rstrip(), *(margin + text for text in texts)]
        end = row.end
    return "".join(parts) + page[end:]

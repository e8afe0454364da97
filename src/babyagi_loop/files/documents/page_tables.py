"""Finds the tables on printed pages, by their rules or by the gaps between their columns."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from .columns import Columns, cells_of, columns_of, has_figure, in_columns, is_figure, joined, places_of
from .document import Table
from .layout import Box, Cell, Piece, Word, lines_of

_ROW_GAP = 2.2
"""The most room between two rows of a table without rules, in heights of a line."""
_LINE_GAP = 0.75
"""The most room between two lines of one cell."""
_MARGIN_LINES = 3
"""The most lines that a page's running head or foot has."""
_PROSE_BYTES = 24
_YEAR = re.compile(r"(19|20)\d\d")


@dataclass
class _Line:
    words: list[Word]
    cells: list[Cell]
    gap: float
    """The room above it, in heights of a line."""


@dataclass
class _Growing:
    rows: list[list[Cell]]
    columns: Columns


def pieces_on(words: list[Word], grids: Sequence[Sequence[Box]]) -> list[Piece]:
    """Returns what may be tables on a page, from the top down. `grids` holds the cells that ruled lines enclose."""
    by_height = sorted(words, key=lambda word: word.middle)
    pieces: list[Piece] = []
    taken: set[Word] = set()
    for grid in sorted(grids, key=len, reverse=True):
        if (piece := _ruled(grid, by_height)) and taken.isdisjoint(piece.words):
            pieces.append(piece)
            taken.update(piece.words)
    for block in _blocks(lines_of(word for word in words if word not in taken)):
        pieces += filter(None, [_unruled(block)])
    return sorted(pieces, key=lambda piece: min(word.top for word in piece.words))


def join_pages(pages: Sequence[Sequence[Piece]]) -> list[Table]:
    """Returns the tables that the pages' pieces make. A header that is repeated on later pages is kept once."""
    tables: list[_Growing] = []
    here: list[_Growing] = []
    for pieces in _without_feet(pages):
        earlier, here = here, []
        for piece in pieces:
            table = next((each for each in reversed(earlier) if _continues(each, piece, new_page=True)), None)
            if not table and not piece.ruled:
                table = next((each for each in reversed(here) if _continues(each, piece, new_page=False)), None)
            columns = columns_of(piece.rows)
            if table:
                rest = (n for n, row in enumerate(piece.rows) if not _is_header(row, table))
                table.rows += piece.rows[next(rest, len(piece.rows)) :]
                table.columns = max(table.columns, columns, key=len)
            else:
                tables.append(table := _Growing(list(piece.rows), columns))
            # A table goes on past running heads and feet and past narrower tables, but not past one of its width.
            others = [each for each in here[-10:] if each is not table]
            earlier = [each for each in earlier if each is not table and _outlasts(each, table)]
            here = [*(each for each in others if _outlasts(each, table)), table]
    found = (in_columns(table.rows) for table in tables if sum(len(row) > 1 for row in table.rows) > 1)
    return [table for table in found if len(table) > 1 and len(table[0]) > 1]


def _without_feet(pages: Sequence[Sequence[Piece]]) -> Iterator[Sequence[Piece]]:
    """Yields each page's pieces without a last line that other pages end in too, apart from its numbers."""
    ends = [pieces[-1].rows[-1] if pieces and not pieces[-1].ruled else [] for pieces in pages]
    # A record has figures, and a running foot at most the page's number.
    feet = [
        ""
        if has_figure([cell for cell in end if cell.text != str(number)])
        else re.sub(r"\d+", "", "".join(_texts(end)))
        for number, end in enumerate(ends, 1)
    ]
    uses = Counter(feet)
    for pieces, foot in zip(pages, feet, strict=True):
        if foot and uses[foot] > 1 and (len(pieces[-1].rows) == 1 or has_figure(pieces[-1].rows[-2])):
            rest = pieces[-1].rows[:-1]
            yield [*pieces[:-1], *([Piece(rest, [])] if rest else [])]
        else:
            yield pieces


def _outlasts(table: _Growing, later: _Growing) -> bool:
    small = len(later.rows) <= _MARGIN_LINES and len(table.rows) > len(later.rows)
    return len(table.columns) > len(later.columns) or len(later.rows) == 1 or (small and not has_figure(later.rows[-1]))


def _texts(row: list[Cell]) -> list[str]:
    return [cell.text for cell in row if cell.text]


def _is_header(row: list[Cell], table: _Growing) -> bool:
    """Returns whether a row repeats the header. A record may equal the first, but then it has figures."""
    texts = _texts(row)
    repeated = any(texts == _texts(top) for top in table.rows[:3])
    return repeated and all(_YEAR.fullmatch(text) for text in texts if is_figure(text))


def _continues(table: _Growing, piece: Piece, *, new_page: bool) -> bool:
    first = piece.rows[0]
    if any(_is_header(row, table) for row in piece.rows[:2] if len(_texts(row)) > 1):
        return new_page and len(table.rows) + len(piece.rows) > 2
    figures = any(map(has_figure, table.rows[1:][-5:]))
    if len(table.rows) == 1 and (has_figure(table.rows[0]) or len(table.columns) < 3 or not has_figure(first)):
        return False
    # After figures, a line of names starts another table, or is a running head.
    if figures and not has_figure(first) and len(_texts(first)) > 1:
        return False
    rows = [row for row in piece.rows if len(row) > 1]
    fitting = [row for row in rows if _fits(row, table.columns)]
    return 2 * len(fitting) > len(rows) and 2 * max(map(len, fitting)) > len(table.columns)


def _fits(row: list[Cell], columns: Columns) -> bool:
    """Returns whether each cell has a column to itself. One may stand where the table has had none so far."""
    places = [place for place in places_of(row, columns) if place]
    apart = all(len(place) == 1 for place in places) and len({place[0] for place in places}) == len(places)
    return apart and len(places) >= max(2, len(row) - 1)


def _ruled(grid: Sequence[Box], by_height: list[Word]) -> Piece | None:
    """Returns nothing if the rules enclose several rows or columns at once, so that gaps have to tell them apart."""
    rows: dict[float, list[Cell]] = {top: [] for top in sorted({box[1] for box in grid})}
    levels = list(rows)
    inside: list[Word] = []
    for left, top, right, bottom in sorted(grid):
        start, end = (bisect_left(by_height, y, key=lambda word: word.middle) for y in (top, bottom))
        words = [word for word in by_height[start:end] if left <= (word.left + word.right) / 2 < right]
        lines = lines_of(words)
        texts = [joined(line) for line in lines]
        side_by_side = any(len(cells := cells_of(line)) > 1 and has_figure(cells) and _is_wide(cells) for line in lines)
        if sum(map(is_figure, texts)) > 2 or side_by_side:
            return None
        inside += words
        for level in levels[bisect_left(levels, top) : bisect_left(levels, bottom)]:
            rows[level].append(Cell(" ".join(texts), left + 1, right - 1))
    filled = [row for row in rows.values() if _texts(row)]
    return Piece(filled, inside, ruled=True) if sum(len(_texts(row)) > 1 for row in filled) > 1 else None


def _is_wide(cells: list[Cell]) -> bool:
    """Returns whether cells are more than a currency's code and its amount."""
    return len(cells) > 2 or min(len(cell.text) for cell in cells) > 3


def _blocks(lines: list[list[Word]]) -> Iterator[list[_Line]]:
    """Yields the runs of close lines that start with several cells. Text that runs across the columns ends one."""
    block: list[_Line] = []
    fullest: list[Cell] = []
    for number, words in enumerate(lines):
        gap = (words[0].top - lines[number - 1][0].bottom) / (words[0].height or 1)
        line = _Line(words, cells_of(words), gap)
        if block and _ends(block, fullest, line):
            yield block
            block, fullest = [], []
        if block or len(line.cells) > 1:
            block.append(line)
            fullest = max(fullest, line.cells, key=len)
    if block:
        yield block


def _ends(block: list[_Line], fullest: list[Cell], line: _Line) -> bool:
    if line.gap > _ROW_GAP:
        return True
    if len(line.cells) == 1:
        return len(places_of(line.cells, [(cell.left, cell.right) for cell in fullest])[0]) > 1
    set_off = line.gap > _LINE_GAP and (line.gap > block[-1].gap + 1 or len(block[-1].cells) == 1)
    names = not any(character.isdigit() for cell in line.cells for character in cell.text)
    return set_off and names and any(has_figure(above.cells) for above in block[-3:])


def _unruled(block: list[_Line]) -> Piece | None:
    columns = columns_of([line.cells for line in block])
    if len(columns) < 2 or _is_prose([line.cells for line in block], columns):
        return None
    last = max(number for number, line in enumerate(block) if len(line.cells) > 1)
    piece = Piece([], [])
    for number, line in enumerate(block):
        above = piece.rows[-1] if piece.rows and line.gap < _LINE_GAP else []
        if _is_wrapped(line.cells, above, columns):
            for cell in line.cells:
                at = _under(cell, above)[0]
                above[at] = Cell(f"{above[at].text} {cell.text}", above[at].left, above[at].right)
        elif number > last and not (is_figure(line.cells[0].text) and line.gap < 1):
            break
        else:
            piece.rows.append(list(line.cells))
        piece.words += line.words
    return piece


def _under(cell: Cell, above: list[Cell]) -> list[int]:
    return places_of([cell], [(up.left, up.right) for up in above])[0]


def _is_wrapped(row: list[Cell], above: list[Cell], columns: Columns) -> bool:
    """Returns whether a line only goes on with the text of cells in the row above."""
    under = [_under(cell, above) for cell in row]
    if len(row) >= len(above) or not all(len(at) == 1 and not is_figure(above[at[0]].text) for at in under):
        return False
    if under[0] != [0] or row[0].left > columns[0][1]:
        return True
    # In the first column it may be a heading. It is wrapped only if its first word would not have fitted above.
    width = (row[0].right - row[0].left) * (len(row[0].text.split()[0]) + 1) / len(row[0].text)
    dated = sum(map(str.isdigit, above[0].text)) > 3
    return len(row) == 1 and not dated and " " in above[0].text and above[0].right + width > columns[0][1]


def _is_prose(rows: list[list[Cell]], columns: Columns) -> bool:
    """Returns whether the columns are those of a newspaper, which all hold long lines."""
    lengths: dict[int, list[int]] = {}
    for row in rows:
        for cell, place in zip(row, places_of(row, columns), strict=True):
            lengths.setdefault(place[0] if place else -1, []).append(len(cell.text.encode()))
    return all(median(each) >= _PROSE_BYTES for each in lengths.values() if 3 * len(each) >= len(rows))

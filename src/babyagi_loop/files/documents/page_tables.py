"""Finds the tables on printed pages, by their rules or by the gaps between their columns."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median, median_high

from .document import Table, rectangular
from .layout import Box, Cell, Piece, Word, lines_of

Columns = list[tuple[float, float]]

_COLUMN_GAP = 0.6
"""The least gap between two cells, in heights of a line."""
_ROW_GAP = 2.2
"""The most room between two rows of a table without rules, in heights of a line."""
_LONE_LINES = 3
"""How many lines of a single cell may follow each other within a table."""
_MARGIN_LINES = 3
"""The most lines that a page's running head or foot has."""
_PROSE_CHARACTERS = 24
_LIST_MARK = re.compile(r"[^\w\s-]|\(?\w{1,2}[.)]")
_FIGURE = re.compile(r"\W{0,3}\d[\d\s.,/'-]*\W{0,2}")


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
        pieces += _unruled(block)
    return sorted(pieces, key=lambda piece: min(word.top for word in piece.words))


def join_pages(pages: Sequence[Sequence[Piece]]) -> list[Table]:
    """Returns the tables that the pages' pieces make. A header that is repeated on later pages is kept once."""
    tables: list[list[list[Cell]]] = []
    unfinished: list[tuple[list[list[Cell]], Columns]] = []
    for pieces in pages:
        ends: list[tuple[list[list[Cell]], Columns]] = []
        for piece in pieces:
            # A table goes on past the running foot and head, but not past another table.
            before = next((end for end in reversed(unfinished) if _continues(*end, piece)), None)
            if before:
                rows, columns = before
                head = [_texts(row) for row in rows[:3]]
                repeated = next((n for n, row in enumerate(piece.rows) if not _is_header(row, head)), len(piece.rows))
                rows += piece.rows[repeated:]
                columns = max(columns, _columns(piece.rows), key=len)
            else:
                tables.append(rows := list(piece.rows))
                columns = _columns(rows)
            if before or (len(rows) > _MARGIN_LINES and any(len(end[1]) <= len(columns) for end in unfinished)):
                unfinished = []
            wider = [end for end in ends if len(end[1]) > len(columns) or len(rows) <= _MARGIN_LINES]
            ends = [*wider, *([(rows, columns)] if len(rows) > 1 or len(columns) > 2 else [])]
        unfinished = ends
    # What is left of running heads and feet repeats from page to page, apart from its numbers.
    found = [_in_columns(rows) for rows in tables if len(rows) > 1]
    return [table for table in found if len(table) > 1 and len(table[0]) > 1]


def _texts(row: list[Cell]) -> list[str]:
    return [cell.text for cell in row if cell.text]


def _has_figure(row: list[Cell]) -> bool:
    return any(_FIGURE.fullmatch(cell.text) for cell in row)


def _is_header(row: list[Cell], head: list[list[str]]) -> bool:
    """Returns whether a row repeats the header. A record may equal the first, but then it has figures."""
    years = all(re.fullmatch(r"(19|20)\d\d", text) for text in _texts(row) if _FIGURE.fullmatch(text))
    return _texts(row) in head and years


def _continues(rows: list[list[Cell]], columns: Columns, piece: Piece) -> bool:
    first = piece.rows[0]
    head = [_texts(row) for row in rows[:3]]
    if any(_is_header(row, head) for row in piece.rows[:2] if len(_texts(row)) > 1):
        return len(rows) > 1 or len(piece.rows) > 1
    # Other names above figures start another table.
    if len(_texts(first)) > 1 and not _has_figure(first) and all(map(_has_figure, [*rows[-2:][1:], *piece.rows[1:2]])):
        return False
    fitting = [
        row
        for row in piece.rows
        if len(set(map(tuple, places := _places(row, columns)))) == len(row)
        and all(len(place) == 1 for place in places)
    ]
    return 2 * len(fitting) > len(piece.rows) and 2 * max(map(len, fitting)) > len(columns) and len(rows) > 1


def _places(row: list[Cell], columns: Columns) -> list[list[int]]:
    """Returns, for each cell, the columns that it overlaps."""
    return [[n for n, (left, right) in enumerate(columns) if cell.left < right and left < cell.right] for cell in row]


def _ruled(grid: Sequence[Box], by_height: list[Word]) -> Piece | None:
    rows: dict[float, list[Cell]] = {top: [] for top in sorted({box[1] for box in grid})}
    inside: list[Word] = []
    for left, top, right, bottom in sorted(grid):
        start, end = (bisect_left(by_height, y, key=lambda word: word.middle) for y in (top, bottom))
        words = [word for word in by_height[start:end] if left <= (word.left + word.right) / 2 < right]
        lines = [_joined(line) for line in lines_of(words)]
        if sum(bool(_FIGURE.fullmatch(line)) for line in lines) > 2:
            return None  # Only the columns are ruled, so the rows have to be found by their places.
        inside += words
        for level, row in rows.items():
            if top <= level < bottom:
                row.append(Cell(" ".join(lines), left + 1, right - 1))
    filled = [row for row in rows.values() if _texts(row)]
    several = sum(len(_texts(row)) > 1 for row in filled)
    return Piece(filled, inside, ruled=True) if several > 1 else None


def _joined(words: list[Word]) -> str:
    """Joins the words of one cell's line, which stand from left to right, in the direction of their script."""
    backwards = any("\u0590" <= word.text[0] <= "\u08ff" for word in words)
    return " ".join(word.text for word in (words[::-1] if backwards else words))


def _cells(line: list[Word]) -> list[Cell]:
    groups = [[line[0]]]
    for before, word in pairwise(line):
        # A list's mark belongs to its item, and a currency sign at a cell's left edge to its amount.
        mark = (
            len(groups[-1]) == 1 and _LIST_MARK.fullmatch(before.text) and (len(groups) == 1 or len(before.text) == 1)
        )
        if word.left - before.right > _COLUMN_GAP * min(word.height, before.height) and not mark:
            groups.append([])
        groups[-1].append(word)
    return [Cell(_joined(group), group[0].left, group[-1].right) for group in groups]


def _blocks(lines: list[list[Word]]) -> Iterator[list[list[Word]]]:
    """Yields the runs of close lines that start with several cells, and have few lines of one cell in a row."""
    block: list[list[Word]] = []
    lone = 0
    for line in lines:
        lone = lone + 1 if len(_cells(line)) == 1 else 0
        if block and (lone > _LONE_LINES or line[0].top - block[-1][0].bottom > _ROW_GAP * line[0].height):
            yield block
            block = []
        if block or not lone:
            block.append(line)
    if block:
        yield block


def _unruled(block: list[list[Word]]) -> Iterator[Piece]:
    """Yields the tables in a run of lines. A line of text that runs across the columns ends one."""
    rows = [_cells(line) for line in block]
    columns = _columns(rows)
    if len(columns) < 2 or _is_prose(rows, columns):
        return
    piece = Piece([], [])
    for number, (line, row) in enumerate(zip(block, rows, strict=True)):
        places = _places(row, columns)
        close = number > 0 and line[0].top - block[number - 1][0].bottom < 0.5 * line[0].height
        last = all(len(later) == 1 for later in rows[number : number + _LONE_LINES + 1])
        if len(row) == 1 and (not piece.rows or (len(places[0]) > 1 and not close) or (last and not close)):
            if piece.rows:
                yield piece
            piece = Piece([], [])
            continue
        piece.words += line
        above = piece.rows[-1] if piece.rows and close else []
        if _is_wrapped(row, places, above, columns):
            for cell in row:
                at = next(n for n, other in enumerate(above) if other.left < cell.right and cell.left < other.right)
                above[at] = above[at]._replace(text=f"{above[at].text} {cell.text}")
        else:
            piece.rows.append(list(row))
    if piece.rows:
        yield piece


def _is_wrapped(row: list[Cell], places: list[list[int]], above: list[Cell], columns: Columns) -> bool:
    """Returns whether a line only goes on with the text of cells in the row above."""
    under = [next((up for up in above if up.left < cell.right and cell.left < up.right), None) for cell in row]
    if len(row) >= len(above) or not all(up and not _FIGURE.fullmatch(up.text) for up in under):
        return False
    if 0 not in places[0]:
        return True
    # In the first column it may be a heading. It is wrapped only if its first word would not have fitted above.
    first = row[0]
    width = (first.right - first.left) * (len(first.text.split()[0]) + 1) / len(first.text)
    has_digits = sum(map(str.isdigit, above[0].text)) > 3
    return (
        len(row) == 1 and len(places[0]) == 1 and not has_digits and above[0].right + width > columns[1][0] - width / 4
    )


def _is_prose(rows: list[list[Cell]], columns: Columns) -> bool:
    """Returns whether the columns are those of a newspaper: all hold long lines."""
    lengths: dict[int, list[int]] = {}
    for row in rows:
        for cell, place in zip(row, _places(row, columns), strict=True):
            lengths.setdefault(place[0] if place else -1, []).append(len(cell.text.encode()))
    return all(median(each) >= _PROSE_CHARACTERS for each in lengths.values() if 3 * len(each) >= len(rows))


def _columns(rows: list[list[Cell]]) -> Columns:
    """Returns the left and right edge of each column. The fullest rows come first, and no cell joins two columns."""
    usual = median_high(len(row) for row in rows if len(row) > 1 or len(rows) == 1 or all(len(r) < 2 for r in rows[:9]))
    columns: Columns = []
    misfits = 0
    for row in sorted(rows, key=len, reverse=True):
        if len(row) < 2:
            break
        places = _places(row, columns)
        misfits += len(row) >= usual and any(len(place) > 1 for place in places)
        for cell, place in zip(row, places, strict=True):
            if not place:
                columns.append((cell.left, cell.right))
            elif len(place) == 1 and places.count(place) == 1:
                left, right = columns[place[0]]
                columns[place[0]] = (min(left, cell.left), max(right, cell.right))
    # The gaps of justified text fall anywhere.
    return [] if 2 * misfits >= sum(len(row) >= usual for row in rows) else sorted(columns)


def _in_columns(rows: list[list[Cell]]) -> Table:
    if not (columns := _columns(rows)):
        return rectangular([[cell.text for cell in row] for row in rows])
    grid = [[""] * len(columns) for _ in rows]
    for cells, row in zip(grid, rows, strict=True):
        for cell, place in zip(row, _places(row, columns), strict=True):
            at = place[0] if place else min(range(len(columns)), key=lambda n: abs(columns[n][0] - cell.left))
            cells[at] = f"{cells[at]} {cell.text}".strip()
    # A name that is set flush left above figures that are flush right need not overlap them.
    for at in reversed(range(len(columns) - 1)):
        if grid[0][at] and not grid[0][at + 1] and not any(cells[at] for cells in grid[1:]):
            for cells in grid:
                cells[at : at + 2] = [cells[at] or cells[at + 1]]
    return rectangular(grid)

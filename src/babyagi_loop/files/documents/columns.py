"""Splits a printed line into cells, and finds the columns in which rows of cells stand."""

import re
from itertools import pairwise
from statistics import median_high

from .document import Table, rectangular
from .layout import Cell, Word, is_right_to_left

Columns = list[tuple[float, float]]
"""The left and right edge of each column."""

_COLUMN_GAP = 0.6
"""The least gap between two cells, in heights of a line."""
_LIST_MARK = re.compile(r"[^\w\s-]|\(?\w{1,2}[.)]")
_FIGURE = re.compile(r"(?:[^\W\d]{1,3} )?\W{0,3}\d[\d\s.,/'-]*\W{0,2}(?: [^\W\d]{1,3})?")
_LEADER = re.compile(r"[.…_]{4,}$")


def is_figure(text: str) -> bool:
    """Returns whether a cell is a number, an amount or a short date."""
    return bool(_FIGURE.fullmatch(text))


def has_figure(row: list[Cell]) -> bool:
    return any(is_figure(cell.text) for cell in row)


def joined(words: list[Word]) -> str:
    """Joins words that stand from left to right, in the direction of their script."""
    backwards = any(is_right_to_left(word.text) for word in words)
    return " ".join(word.text for word in (words[::-1] if backwards else words))


def cells_of(line: list[Word]) -> list[Cell]:
    words = _without_leaders(line) or line[:1]
    groups = [[words[0]]]
    for before, word in pairwise(words):
        # A list's mark belongs to its item, and a currency sign at a cell's left edge to its amount.
        mark = len(groups[-1]) == 1 and _LIST_MARK.fullmatch(before.text) and 1 in (len(groups), len(before.text))
        if word.left - before.right > _COLUMN_GAP * min(word.height, before.height) and not mark:
            groups.append([])
        groups[-1].append(word)
    return [Cell(joined(group), group[0].left, group[-1].right, tuple(group)) for group in groups]


def _without_leaders(line: list[Word]) -> list[Word]:
    """Returns a line without the dots that lead the eye from one cell to the next."""
    dotted = sum(word.text == "." for word in line) > 1
    words = []
    for word in line:
        if text := "" if dotted and word.text == "." else _LEADER.sub("", word.text[:200]) + word.text[200:]:
            right = word.left + (word.right - word.left) * len(text) / len(word.text)
            words.append(word if text == word.text else word._replace(text=text, right=right))
    return words


def places_of(row: list[Cell], columns: Columns) -> list[list[int]]:
    """Returns, for each cell, the columns that it overlaps."""
    return [[n for n, (left, right) in enumerate(columns) if cell.left < right and left < cell.right] for cell in row]


def columns_of(rows: list[list[Cell]]) -> Columns:
    """Returns the columns, or none if the gaps fall anywhere, as they do in justified text."""
    # The fullest rows come first, and no later cell joins two columns.
    full = sorted((row for row in rows if len(row) > 1), key=len, reverse=True)
    usual = median_high(map(len, full or [[]]))
    columns: Columns = []
    misfits = 0
    for row in full:
        places = places_of(row, columns)
        misfits += len(row) >= usual and any(len(place) > 1 for place in places)
        for cell, place in zip(row, places, strict=True):
            if not place:
                columns.append((cell.left, cell.right))
            elif len(place) == 1 and places.count(place) == 1:
                left, right = columns[place[0]]
                columns[place[0]] = (min(left, cell.left), max(right, cell.right))
    return [] if 2 * misfits >= sum(len(row) >= usual for row in full) else sorted(columns)


def in_columns(rows: list[list[Cell]]) -> Table:
    if not (columns := columns_of(rows)):
        return rectangular([[cell.text for cell in row] for row in rows])
    grid = [[""] * len(columns) for _ in rows]
    for texts, row in zip(grid, rows, strict=True):
        for cell in _parted(row, columns):
            overlapped = places_of([cell], columns)[0]
            at = overlapped[0] if overlapped else min(range(len(columns)), key=lambda n: _distance(cell, columns[n]))
            texts[at] = f"{texts[at]} {cell.text}".strip()
    # A name that is set flush left above figures that are flush right need not overlap them.
    for at in reversed(range(len(columns) - 1)):
        if grid[0][at] and not grid[0][at + 1] and not any(texts[at] for texts in grid[1:]):
            for texts in grid:
                texts[at : at + 2] = [texts[at] or texts[at + 1]]
    return rectangular(grid)


def _parted(row: list[Cell], columns: Columns) -> list[Cell]:
    """Returns a row with the cells split into words that came so close to a neighbour as to be taken with it."""
    parted = []
    for cell, place in zip(row, places_of(row, columns), strict=True):
        run_together = len(row) > 1 and len(place) > 1 and any(is_figure(word.text) for word in cell.words)
        parted += [Cell(word.text, word.left, word.right) for word in cell.words] if run_together else [cell]
    return parted


def _distance(cell: Cell, column: tuple[float, float]) -> float:
    return max(column[0] - cell.right, cell.left - column[1])

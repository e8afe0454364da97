"""Gives the value of merged cells to the rows that they span."""

from collections.abc import Iterable

from .cells import kind_of
from .grid import Row

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of a merged range's first and last cell."""


def fill_merged(rows: list[Row], spans: Iterable[Span]) -> list[Row]:
    """A label or date is repeated down its range. An amount stays in the first row, so that it is counted once."""
    tall = sorted((left, top, bottom) for (top, left), (bottom, _) in spans if bottom > top and top < len(rows))
    filled = list(rows)
    for left, top, bottom in tall:
        value = rows[top][left] if left < len(rows[top]) else ""
        # A whole number that leads its rows names them, as an order number or a year does.
        is_amount = kind_of(value) == "number" and not (value.isdecimal() and not any(rows[top][:left]))
        for number in range(top + 1, min(bottom + 1, len(rows))) if value and not is_amount else ():
            if any(rows[number]):
                row = filled[number] + ("",) * (left + 1 - len(filled[number]))
                filled[number] = (*row[:left], row[left] or value, *row[left + 1 :])
    return filled

"""Recognises text that is mostly amounts or partial dates, which the alphabet would order wrongly."""

import re
from collections.abc import Collection, Mapping

from .cells import is_code, read_number
from .dates import read_partial_date

Order = tuple[str, float]
"""A cell's unit, and its value in that unit."""

_AMOUNT = re.compile(r"([^-+\d]{0,6}?) ?([-+]?\d(?:[\d.,' \u00a0]*\d)?)( ?)([^\d\s]{0,8})")
_DAY_AND_MONTH = re.compile(r"(?:[0-2][0-9]|3[01])[-/.](?:0[1-9]|1[0-2])\.?")
_ERA_DATE = re.compile(r"([^ -~]{2})(\d{1,3})[^ -~](\d\d?)[^ -~](\d\d?)[^ -~]")
_MAX_UNITS = 12


def order_of(cell: str) -> Order | None:
    if reading := read_number(cell):
        return reading[2], reading[0] or reading[1] or 0
    if (match := _AMOUNT.fullmatch(cell)) and (reading := read_number(match[2])):
        before, number, space, after = match.groups()
        # A12, 12A, v1.2 and 12 Elm are names.
        has_decimals = not number.lstrip("+-").isdigit()
        if before.isalpha():
            is_amount = has_decimals and cell[len(before)] == " "
        elif before or has_decimals:
            is_amount = has_decimals or before in tuple("<>~≤≥")
        else:
            is_amount = after.islower() or (bool(space) and not (after.istitle() and len(after) > 2))
        if is_amount:
            return f"{before.strip()} {after}".strip(), reading[0] or reading[1] or 0
    return _date_order(cell)


def _date_order(cell: str) -> Order | None:
    if era := _ERA_DATE.fullmatch(cell):
        return era[1], 10_000 * int(era[2]) + 100 * int(era[3]) + int(era[4])
    partial = read_partial_date(cell)
    return partial and ("", 100 * partial[0] + partial[1])


def _days_first(cells: Collection[str]) -> dict[str, Order]:
    """The order of dates like 27/10, if their first numbers range as days do. The alphabet orders 10/27 rightly."""
    if not all(map(_DAY_AND_MONTH.fullmatch, cells)):
        return {}
    days = [int(cell[:2]) for cell in cells]
    are_days = max(days, default=0) > 12 and max(days) - min(days) > 5
    return {cell: ("", 100 * int(cell[3:5]) + int(cell[:2])) for cell in cells} if are_days else {}


def orders_of(counts: Mapping[str, int]) -> dict[str, Order]:
    """The order of each cell that has one, if over half of the column's do and they share a few units."""
    if days := _days_first(counts):
        return days
    read = _date_order if all(map(_date_order, counts)) else order_of  # Alone, 24 FEB might be an amount.
    orders, room = {}, (sum(counts.values()) - 1) // 2
    for cell, count in counts.items():
        if order := read(cell):
            orders[cell] = order
        elif (room := room - count) < 0:
            return {}
    units = {unit for unit, _ in orders.values()}
    return {} if any(map(is_code, counts)) or len(units) > _MAX_UNITS else orders

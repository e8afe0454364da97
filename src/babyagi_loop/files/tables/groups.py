"""Finds closing rows that each sum one group of records, such as the debits or one currency."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from .grid import Reason, Row
from .headers import SAMPLE_ROWS, cell_at
from .pattern import Pattern, Verdict
from .sums import digits_shared

_MAX_CLOSING = 12


def group_totals(body: Sequence[Row], pattern: Pattern, known: Mapping[int, Verdict]) -> dict[int, Verdict]:
    """The rows at the table's ends that lack what the records have, if one of the last sums those that share its label.

    The others are then the balances that go with it. `known` are the rows that are judged already.
    """
    gaps = [index for index in pattern.kinds if not cell_at(body[-1], index)]

    def is_alike(place: int) -> bool:
        return not any(cell_at(body[place], index) for index in gaps)

    closing = list(takewhile(is_alike, reversed(range(len(body))))) if gaps else []
    opening = list(takewhile(is_alike, range(len(body)))) if closing else []
    if not 0 < len(closing) <= _MAX_CLOSING or len(opening) > _MAX_CLOSING:
        return {}
    ends = [place for place in opening + closing if place not in known or not known[place].sure]
    inner = [place for place in range(len(opening), closing[-1]) if place not in known]
    if not ends or any(map(is_alike, inner[:SAMPLE_ROWS])):
        return {}
    records = [body[place] for place in inner]
    totals = {place for place in closing if _sums_a_group(body[place], records, pattern)}
    return {place: Verdict(Reason.TOTAL if place in totals else Reason.BALANCE) for place in ends if totals}


def _sums_a_group(row: Row, records: Sequence[Row], pattern: Pattern) -> bool:
    for column, label in pattern.labels(row).items():
        group = [pattern.figures(record) for record in records if cell_at(record, column) == label]
        for index, value in pattern.figures(row).items():
            addends = [figures[index] for figures in group if index in figures]
            if len(addends) > 1 and digits_shared(value, sum(addends), len(addends)) + (len(addends) > 2) > 3:
                return True
    return False

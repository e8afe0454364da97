"""Works out what the totals that were typed into a table would be after an edit."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ..tables.layout import Reason
from ..tables.reading import Located
from .matching import Draft
from .plan import Plan, aside_value
from .values import is_number


class _Sums:
    def __init__(self, rows: Sequence[int], values: Sequence[Any]) -> None:
        self._rows = rows
        self._running = [0, *accumulate(value if is_number(value) else 0 for value in values)]

    def between(self, top: float, bottom: float) -> float:
        return round(self._running[bisect_left(self._rows, bottom)] - self._running[bisect_left(self._rows, top)], 8)


def new_totals(found: Located, plan: Plan, draft: Draft) -> dict[tuple[int, int], float]:
    """Returns, by new row and column, each total that was the sum of its section or its table and no longer is."""
    totals = [each for each in found.set_aside if each.reason is Reason.TOTAL and each.row not in plan.rows.items]
    rows = plan.rows.placed[len(plan.rows.placed) - len(draft.labels) :]
    changed = {}
    for column, values in zip(plan.columns.placed, draft.columns, strict=True):
        if not (stored := plan.stored.get(column)):
            continue
        old, new, above = _Sums(plan.records, stored.values), _Sums(rows, values), -1
        for total in totals:
            stated, row = aside_value(total, stored), plan.rows.moved(total.row)
            if row is not None and is_number(stated):
                section = (above, total.row), (plan.rows.slot(above), row)
                for before, after in (section, ((-1, math.inf), (-1, math.inf))):
                    if abs(old.between(*before) - stated) < 0.011:
                        if new.between(*after) != old.between(*before):
                            changed[row, column] = new.between(*after)
                        break
            above = total.row
    return changed

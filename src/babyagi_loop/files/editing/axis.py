"""Where a sheet's rows, or its columns, are after an edit. Positions count from 0."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence


class Scattered(Exception):
    """The cells of a range would no longer lie together."""


class Axis:
    """Puts a table's items, its records or its columns, in a new order. What lies between them stays in place.

    `items` are their old positions, ascending. `order` has the index of an item, or None for a new one. With no
    items, new ones go to `start`. The lines at `removed` go too.
    """

    def __init__(
        self, items: Sequence[int], order: Sequence[int | None], start: int = 0, removed: Collection[int] = ()
    ) -> None:
        self.first, self.last = (items[0], items[-1]) if items else (start, start - 1)
        self.start, self.stop = min([self.first, *removed]), max([self.last, *removed]) + 1
        self.items = set(items)
        kept = [items[index] for index in order if index is not None]
        occupants = dict(zip(sorted(kept), kept, strict=True))
        added: defaultdict[int | None, int] = defaultdict(int)
        previous = None
        for index in order:
            if index is None:
                added[previous] += 1
            else:
                previous = items[index]

        self.sources: list[int | None] = []
        """The old position of each line from `start` on, or None for a new one."""
        self.placed: list[int] = []
        """The new position of each entry of `order`."""
        for position in range(self.start, self.stop + 1):
            arriving: list[int | None] = [None] * added[None] if position == self.first else []
            if position in occupants:
                arriving += [occupants[position], *[None] * added.get(occupants[position], 0)]
            here = self.start + len(self.sources)
            self.placed += range(here, here + len(arriving))
            self.sources += arriving
            if position < self.stop and position not in self.items and position not in removed:
                self.sources.append(position)
        self.shift = self.start + len(self.sources) - self.stop
        self._new = {old: new for new, old in enumerate(self.sources, self.start) if old is not None}
        self._olds, self._slots = sorted(self._new), list(self._new.values())
        displaced = [slot for slot, occupant in occupants.items() if slot != occupant]
        self.shuffled = range(displaced[0], displaced[-1] + 1) if displaced else range(0)
        self.unchanged = self.sources == list(range(self.start, self.stop))
        starts = [item for item in items if item - 1 not in self.items]
        ends = [item for item in items if item + 1 not in self.items]
        self._run_starts, self._run_ends = dict(zip(ends, starts, strict=True)), dict(zip(starts, ends, strict=True))

    def moved(self, old: int) -> int | None:
        """Returns where the line is now, or None if it is gone."""
        return old if old < self.start else old + self.shift if old >= self.stop else self._new.get(old)

    def source(self, new: int) -> int | None:
        if new < self.start:
            return new
        return self.sources[new - self.start] if new < self.stop + self.shift else new - self.shift

    def disturbed(self) -> list[int]:
        """Returns the new positions that lie beside a deleted line, or that hold a sorted or an inserted one."""
        gaps = (self.slot(old) for old in range(self.start, self.stop) if old not in self._new)
        changed = (new for new, old in enumerate(self.sources, self.start) if old is None or old in self.shuffled)
        return sorted({*changed, *(side for gap in gaps for side in (gap - 1, gap))})

    def slot(self, old: int) -> int:
        """Returns the place of the first surviving line from `old` on, as if nothing were sorted."""
        if not self.start <= old < self.stop:
            return old if old < self.start else old + self.shift
        index = bisect_left(self._olds, old)
        return self._slots[index] if index < len(self._slots) else self.stop + self.shift

    def _slot_before(self, old: int) -> int:
        if not self.start <= old < self.stop:
            return self.slot(old)
        index = bisect_right(self._olds, old)
        return self._slots[index - 1] if index else self.start - 1

    def span(self, low: int, high: int, grow: bool, exact: bool = True) -> tuple[int, int] | None:
        """Returns a range's new ends, or None if nothing of it is left.

        With `grow`, a range over a whole run of items takes in new ones at its ends. With `exact`, it must hold the
        lines that it held; otherwise it stays in place while they are sorted.
        """
        new_low, new_high = self.slot(low), self._slot_before(high)
        if grow and high >= self._run_ends.get(low, high + 1):
            new_low = self._slot_before(low - 1) + 1
        if grow and low <= self._run_starts.get(high, low - 1):
            new_high = self.slot(high + 1) - 1
        shuffled = self.shuffled
        if shuffled and (shuffled.start < low < shuffled.stop or shuffled.start <= high < shuffled.stop - 1):
            inside = slice(bisect_left(self._olds, low), bisect_right(self._olds, high))
            places = sorted(self._new[old] for old in self._olds[inside])
            if places != self._slots[inside]:
                together = bisect_right(self._slots, places[-1]) - bisect_left(self._slots, places[0]) == len(places)
                if together and self.start <= low and high < self.stop and (exact or low == high):
                    return places[0], places[-1]
                if exact:
                    raise Scattered
        return (new_low, new_high) if new_low <= new_high else None

"""The arithmetic that shows a row to be a total or a balance."""

import re
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import filterfalse, pairwise

from .cells import read_number
from .grid import Row

Figures = Mapping[int, float]
"""A row's numbers other than zero, by column."""

_ONE_READING = re.compile(r"-?[1-9][0-9]{0,14}(?:\.[0-9][0-9]?)?")


def figures_of(row: Row, places: Sequence[int], comma: bool) -> Figures:
    figures = {}
    for index in places:
        cell = row[index] if index < len(row) else ""
        if _ONE_READING.fullmatch(cell):
            figures[index] = float(cell)
        elif cell and (pair := read_number(cell)) and (value := (pair[1] if comma else pair[0]) or pair[0] or pair[1]):
            figures[index] = value
    return figures


def column_sums(rows: Sequence[Row], places: Sequence[int], comma: bool) -> Figures:
    sums = {}
    for index in places:
        cells = [row[index] for row in rows if len(row) > index]
        others = Counter(filterfalse(_ONE_READING.fullmatch, cells))
        plain = sum(map(float, filterfalse(others.__contains__, cells)))
        sums[index] = plain + sum(n * figures_of((cell,), (0,), comma).get(0, 0) for cell, n in others.items())
    return {index: total for index, total in sums.items() if total}


def digits_shared(stated: float, computed: float, addends: int) -> int:
    """How many significant digits a figure shares with a sum, or 0 if it is not that sum."""
    text = f"{abs(stated):.6f}".rstrip("0") if abs(stated) < 1e8 else f"{abs(stated):.2f}".rstrip("0")
    digits = len(text.replace(".", "").strip("0"))
    error = abs(stated - computed)
    if error < 1e-6 + 1e-11 * abs(stated):
        return digits
    # A total of figures that were rounded for showing is off in its last digit.
    unit = 10.0 ** -max(len(text.partition(".")[2]), 2 * (stated % 1 != 0))
    return digits - 2 if digits > 3 and error < unit * (1.01 + addends**0.5 / 2) else 0


@dataclass(frozen=True)
class Match:
    """How well a row's figures equal sums of records."""

    strength: int = 0
    """Roughly the number of decimal digits by which it is unlikely as a coincidence."""
    addends: int = 0
    matched: int = 0
    unmatched: int = 0


def match_sums(figures: Figures, sums: Figures, addends: int, last: Figures) -> Match:
    """`last` is the record before. A total may repeat its balance, which counts neither for nor against."""
    shared = {index: digits_shared(value, sums.get(index, 0), addends) for index, value in figures.items()}
    matched = sum(map(bool, shared.values()))
    if not matched or not addends:
        return Match()
    unmatched = sum(not shared[index] and last.get(index) != value for index, value in figures.items())
    # The same amount twice running is common, so a sum of one record proves little.
    strength = 0 if addends == 1 else sum(shared.values()) + matched - 1 + 2 * (addends > 2) + (addends > 4)
    return Match(max(0, strength - 2 * min(unmatched, 2)), addends, matched, unmatched)


@dataclass
class RunningSums:
    """The sums of the records so far, and of those since each recent total, section or gap."""

    sums: dict[int, float] = field(default_factory=dict)
    count: int = 0
    last: Figures = field(default_factory=dict)
    marks: deque[tuple[int, Figures]] = field(default_factory=lambda: deque(maxlen=30))
    totals: deque[Figures] = field(default_factory=lambda: deque(maxlen=2))

    def add(self, figures: Figures, records: int = 1) -> None:
        for index, value in figures.items():
            self.sums[index] = self.sums.get(index, 0) + value
        self.count += records * bool(figures)
        self.last = figures

    def mark(self) -> None:
        if self.count and (not self.marks or self.marks[-1][0] < self.count):
            self.marks.append((self.count, dict(self.sums)))

    def match(self, figures: Figures, depth: int, openings: Sequence[float] = ()) -> Match:
        """The best match with all records, those since one of the last `depth` marks, or all plus an opening."""
        spans = [(self.count, self.sums)]
        for count, before in list(self.marks)[-depth:]:
            spans.append(
                (self.count - count, {index: value - before.get(index, 0) for index, value in self.sums.items()})
            )
        for opening in openings:
            spans.append((self.count + 1, {index: value + opening for index, value in self.sums.items()}))
        matches = (match_sums(figures, sums, addends, self.last) for addends, sums in spans)
        return max(matches, key=lambda match: (bool(match.matched), match.strength))

    def follows_from_totals(self, figures: Figures) -> bool:
        """Whether the figures are the records' mean, or the difference of the last two totals."""
        for index, value in figures.items():
            results = [self.sums.get(index, 0) / max(self.count, 1)]
            if len(self.totals) == 2:
                results.append(self.totals[0].get(index, 0) - self.totals[1].get(index, 0))
            if not any(abs(abs(value) - abs(result)) < 0.0051 for result in results):
                return False
        return bool(figures)


def balance_columns(records: Sequence[Figures]) -> set[int]:
    """The columns that mostly change from row to row by another figure of the row: running balances."""
    found = set()
    for index in {index for figures in records for index in figures}:
        pairs = [(a, b) for a, b in pairwise(records) if index in a and index in b and a[index] != b[index]]
        explained = sum(
            any(
                abs(abs(a[index] - b[index]) - abs(value)) < 0.005
                for figures in (a, b)
                for other, value in figures.items()
                if other != index
            )
            for a, b in pairs
        )
        if explained > 1 and 3 * explained >= 2 * len(pairs):
            found.add(index)
    return found

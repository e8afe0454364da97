"""What the records of a table have in common, and how one row departs from that."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse
from operator import itemgetter

from .cells import DASHES, PLAIN_NUMBER, kind_of, read_number
from .grid import Reason, Row
from .headers import SAMPLE_ROWS, Kinds, cell_at, filled, is_lone, typed_only, usual_kinds
from .sums import Figures, balance_columns, figures_of

# These words never set a row aside alone. They tip one whose shape or figures already speak for it.
TOTAL_WORDS = re.compile(r"(?:grand |sub-?)?totals?\b.*|.* (?:sub)?total:?|(?:sum|summe|gesamt|totaal|totale):?", re.I)


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    sure: bool = True


@dataclass(frozen=True)
class Pattern:
    kinds: Kinds
    """The kind of each column that most records fill."""
    keys: frozenset[int]
    """The columns that all of them fill."""
    numbers: Sequence[int]
    """The columns of numbers, also the sparse ones."""
    comma: bool
    width: int
    sample: Sequence[Row]

    @cached_property
    def typed(self) -> Kinds:
        return typed_only(self.kinds)

    @cached_property
    def _last(self) -> int:
        return max(self.kinds, default=0)

    @cached_property
    def dates(self) -> frozenset[int]:
        return frozenset(index for index in self.keys if self.kinds[index] == "date")

    @cached_property
    def texts(self) -> Counter[tuple[int, str]]:
        """How often each text stands in each column of text."""
        return Counter((i, row[i]) for row in self.sample for i in filled(row) if self.kinds.get(i) == "text")

    @cached_property
    def balances(self) -> set[int]:
        return balance_columns([self.figures(row) for row in self.sample[:50]])

    def figures(self, row: Row) -> Figures:
        return figures_of(row, self.numbers, self.comma)

    def gaps(self, row: Row) -> list[int]:
        return [index for index in self.keys if cell_at(row, index) in DASHES]

    def fitting(self, rows: Sequence[Row]) -> list[bool]:
        """Whether each row has all that records have, and nothing else. Each distinct cell is looked at once."""
        fits = [len(row) - row.count("") != 1 and not row[0].startswith("# ") for row in rows]
        padded = [row if len(row) > self._last else (*row, *[""] * (self._last + 1)) for row in rows]
        for index in self.keys | self.typed.keys():
            distinct = set(cells := list(map(itemgetter(index), padded)))
            wrong = distinct & DASHES if index in self.keys else set()
            if kind := self.typed.get(index):
                doubtful = filterfalse(PLAIN_NUMBER.fullmatch, distinct) if kind == "number" else distinct
                wrong.update(cell for cell in doubtful if kind_of(cell) not in (kind, "missing"))
            if wrong:
                fits = [fit and cell not in wrong for fit, cell in zip(fits, cells, strict=True)]
        return fits

    def labels(self, row: Row) -> dict[int, str]:
        """The row's words by column, less those that nearly every record has, such as a currency."""
        words = ((index, row[index]) for index in filled(row) if kind_of(row[index]) == "text")
        return dict(pair for pair in words if self.texts[pair] < max(2, 0.9 * len(self.sample)))

    def is_undated(self, row: Row) -> bool:
        return bool(self.dates) and all(kind_of(cell_at(row, index)) != "date" for index in self.dates)

    def is_described(self, row: Row) -> bool:
        """Whether the row has words of its own where every record has."""
        return any(self.kinds[index] == "text" for index in self.keys & self.labels(row).keys())

    def is_only_balance(self, row: Row) -> bool:
        """Whether the row has a label, and no figure outside the running balances."""
        amounts = {index for index in self.numbers if kind_of(cell_at(row, index)) == "number"}
        return 0 < len(amounts) < len(self.numbers) and amounts <= self.balances and bool(self.labels(row))

    def is_hinted(self, row: Row) -> bool:
        return any(map(TOTAL_WORDS.fullmatch, self.labels(row).values()))


def pattern_of(body: Sequence[Row]) -> Pattern:
    """The pattern of the first rows, in which every usual column still counts as a key."""
    sample = body[:SAMPLE_ROWS]
    kinds = usual_kinds(sample)
    numbers = [index for index, kind in usual_kinds(sample, share=0).items() if kind == "number"]
    readings = [reading for row in sample for index in numbers if (reading := read_number(cell_at(row, index)))]
    comma = sum(reading[0] is None for reading in readings) > sum(reading[1] is None for reading in readings)
    full = [row for row in sample if not is_lone(row)]
    width = Counter(map(len, full or sample)).most_common(1)[0][0]
    return Pattern(kinds, frozenset(kinds), numbers, comma, width, full)

"""Tells a table's records from its totals, balances, section lines and notes.

A row is weighed by how it departs from the records around it, and by whether its figures are their sums. Each sign
scores about the number of decimal digits by which it is unlikely in a record. A row with a middling score is kept,
and marked as unsure.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

from .asides import Place, judge_figures, judge_words
from .cells import DASHES, Formula, kind_of
from .grid import Reason, Row
from .groups import group_totals
from .headers import SAMPLE_ROWS, cell_at, is_lone, is_spaced, usual_kinds
from .pattern import Pattern, Verdict, pattern_of
from .sums import Figures, Match, RunningSums, column_sums, figures_of, match_sums

LONG = 2000
"""In a longer table, a row that looks like any record is weighed only at an end or beside a gap."""

_SURE, _UNSURE = 6, 3
_TOTAL = Verdict(Reason.TOTAL)
_SUM_OF_COLUMN = re.compile(r"(?:SUM|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\$?\d", re.IGNORECASE)


class Condensed(tuple[str, ...]):
    """A made-up record that stands for a run of ordinary ones, and holds their sums."""

    records: int


def settled_pattern(body: Sequence[Row], numbers: Sequence[int]) -> Pattern:
    """The pattern of the first rows, once those among them that may be no records are left out."""
    loose, sample = pattern_of(body), body[:SAMPLE_ROWS]
    if not loose.kinds or all(loose.fitting(sample)):
        return loose
    verdicts = _Judge(sample, numbers, loose, (), whole=len(body) <= SAMPLE_ROWS, thorough=True).run()
    records = [row for place, row in enumerate(sample) if place not in verdicts]
    keys = [index for index in loose.keys if not any(cell_at(row, index) in DASHES for row in records)]
    return replace(loose, keys=frozenset(keys))


def judge(body: Sequence[Row], numbers: Sequence[int], titles: Sequence[Row], whole: bool) -> dict[int, Verdict]:
    """The rows of `body` that are not records, or may not be, by their place. `numbers` are their rows in the file."""
    if not body:
        return {}
    pattern = settled_pattern(body, numbers)
    if not pattern.kinds or len(usual_kinds(body[:SAMPLE_ROWS], share=0)) < 2:
        return {len(body) - 1: _TOTAL} if _is_sum_formula(body[-1], body[-2:-1]) else {}
    openings = [value for row in titles[-30:] for value in figures_of(row, range(len(row)), pattern.comma).values()]
    thorough = whole and len(body) <= LONG and Condensed not in map(type, body)
    return _Judge(body, numbers, pattern, openings, whole, thorough).run()


def _is_sum_formula(row: Row, before: Sequence[Row]) -> bool:
    """Whether the row sums a column by a formula with no saved result, and the row before does not."""
    sums = [any(type(cell) is Formula and _SUM_OF_COLUMN.search(cell) for cell in each) for each in (row, *before)]
    return sums == [True, False]


class _Judge:
    def __init__(
        self,
        body: Sequence[Row],
        numbers: Sequence[int],
        pattern: Pattern,
        openings: Sequence[float],
        whole: bool,
        thorough: bool,
    ) -> None:
        self.body, self.pattern, self.openings, self.thorough = body, pattern, list(openings), thorough
        self.whole, self.last = whole, len(body) - 1
        self.fits = pattern.fitting(body)
        gaps = (place for place in range(1, len(body)) if numbers[place] > numbers[place - 1] + 1)
        self.parted = set() if is_spaced(numbers) else set(gaps)
        self.tail = len(body)
        while whole and self.tail > 1 and not self.fits[self.tail - 1]:
            self.tail -= 1
        self.edges = self._edges()
        self.outer = {0, self.tail - 1, *self.edges, *self.parted, *(gap - 1 for gap in self.parted)}
        lone = [place for place, row in enumerate(body[: self.tail]) if not self.fits[place] and is_lone(row)]
        self.sectioned = len(lone) > 1 and lone[0] == 0 and all(self.fits[p + 1 : p + 2] == [True] for p in lone)
        self.series = self._series() if thorough else {}
        self.sums = RunningSums()
        self.verdicts: dict[int, Verdict] = {}

    def _edges(self) -> set[int]:
        edges = set(range(self.tail, len(self.body)))
        for gap in (0, *self.parted):
            for place, step in ((gap, 1), (gap - 1, -1)):
                while 0 <= place <= self.last and not self.fits[place] and place not in edges:
                    edges.add(place)
                    place += step
        return edges

    def _series(self) -> dict[int, int]:
        """The rows that each sum the records since the last of them, down to the end, with their joint score."""
        sums, found, end = RunningSums(), dict[int, Match](), 0
        names: Counter[tuple[int, str]] = Counter()
        for place, row in enumerate(self.body):
            if not (figures := self.pattern.figures(row)):
                continue
            match, labels, end = sums.match(figures, 1), self.pattern.labels(row).items(), place
            is_unlike = self._is_whole(place) and bool(found) and not self._is_whole(next(iter(found)))
            is_telling = match.addends > 1 or not self._is_whole(place) or bool(names & Counter(labels))
            if match.matched > match.unmatched and is_telling and not is_unlike:
                found[place] = match
                names.update(labels)
                sums.mark()
            else:
                sums.add(figures)
        if len(found) < 2 or end not in found or all(match.addends < 2 for match in found.values()):
            return {}
        # A label that these rows share, and no record has, names them as totals in whatever language.
        is_named = any(count > 1 and count >= self.pattern.texts[name] for name, count in names.items())
        score = sum(match.strength for match in found.values()) + 3 * is_named
        plain = score if is_named or score >= 2 * _SURE else min(score, _SURE - 1)
        return {place: plain if self._is_whole(place) else score + 5 for place in found}

    def run(self) -> dict[int, Verdict]:
        start = 0
        for place, row in enumerate(self.body):
            examine = self.thorough or not self.fits[place] or place in self.outer or place - 1 in self.verdicts
            if not examine and type(row) is not Condensed:
                continue
            self._add_records(self.body[start:place])
            start = place + 1
            if place in self.parted:
                self.sums.mark()
            figures = self.pattern.figures(row)
            verdict = None if type(row) is Condensed else self._weigh(place, row, figures)
            if verdict is None:
                self.sums.add(figures, getattr(row, "records", 1))
                continue
            self.verdicts[place] = verdict
            if verdict.reason != Reason.NOTE:
                self.sums.mark()
            if figures and not self.sums.count:
                self.openings += figures.values()
            elif figures:
                self.sums.totals.append(figures)
        self._add_records(self.body[start:])
        if self.whole and self.last > 2:
            self._weigh_first()
            self.verdicts |= group_totals(self.body, self.pattern, self.verdicts)
        if self.thorough:
            self._add_namesakes()
        return self.verdicts

    def _add_records(self, rows: Sequence[Row]) -> None:
        """Adds a run of ordinary records to the sums. A long one is summed by column, which is quicker."""
        if len(rows) > SAMPLE_ROWS:
            self.sums.add(column_sums(rows[:-1], self.pattern.numbers, self.pattern.comma), len(rows) - 1)
            rows = rows[-1:]
        for row in rows:
            self.sums.add(self.pattern.figures(row))

    def _add_namesakes(self) -> None:
        """A row with the label and the gaps of a total is one too, also if it is zero or stale."""

        def look(place: int) -> object:
            row = self.body[place]
            return tuple(self.pattern.labels(row).items()), frozenset(self.pattern.gaps(row))

        totals = (place for place, verdict in self.verdicts.items() if verdict == _TOTAL)
        if looks := {look(place) for place in totals if self.pattern.labels(self.body[place])}:
            self.verdicts |= {place: _TOTAL for place in range(self.last + 1) if look(place) in looks}

    def _is_whole(self, place: int) -> bool:
        """Whether the row has all that a record has, though a word may stand among its numbers."""
        row, lead = self.body[place], min(self.pattern.kinds, default=0)
        is_led = lead not in self.pattern.typed or kind_of(cell_at(row, lead)) != "text"
        return self.fits[place] or (is_led and not self.pattern.gaps(row) and not self.pattern.is_undated(row))

    @cached_property
    def _has_unpriced_records(self) -> bool:
        """Whether dated rows amid the records have a balance and no amount, so that one at an end is no different."""
        inner = (row for place, row in enumerate(self.body[:SAMPLE_ROWS]) if place not in self.outer)
        return bool(self.pattern.dates) and any(
            self.pattern.is_only_balance(row) and not self.pattern.is_undated(row) for row in inner
        )

    def _weigh(self, place: int, row: Row, figures: Figures) -> Verdict | None:
        pattern, fits = self.pattern, self.fits[place]
        if Formula in map(type, row) and _is_sum_formula(row, self.body[place - 1 : place]):
            return _TOTAL
        apart = place in self.parted or (place - 1 in self.verdicts and self.verdicts[place - 1].sure)
        where = Place(not self.sums.count, place >= self.tail, place in self.edges, apart)
        if not fits and not any(kind_of(cell) in ("number", "date", "bool") for cell in row):
            return judge_words(row, pattern, where, self.sectioned)
        is_set_off = pattern.is_undated(row) or (place in self.outer and not self._has_unpriced_records)
        if is_set_off and pattern.is_only_balance(row):
            return Verdict(Reason.BALANCE)
        score = max(self._score(place, row, figures), self.series.get(place, 0))
        if score >= _SURE:
            return _TOTAL
        verdict = None if fits else judge_figures(row, pattern, where)
        return verdict or (Verdict(Reason.TOTAL, sure=False) if score >= _UNSURE else None)

    def _score(self, place: int, row: Row, figures: Figures) -> int:
        """The weight of the signs that a row is a total, which is 0 unless its figures add up."""
        pattern, fits = self.pattern, self._is_whole(place)
        closing = self.whole and place >= self.tail - 1
        follows_total = self.verdicts.get(place - 1) == _TOTAL and self.whole and place >= self.tail - 2
        if follows_total and not pattern.dates and self.sums.follows_from_totals(figures):
            return _SURE
        match = self.sums.match(figures, 2 if fits else 30, self.openings if closing or not fits else ())
        if not match.matched or any(kind_of(cell) == "bool" for cell in row):
            return 0
        if pattern.dates and not pattern.is_undated(row) and self._moves_balance(figures):
            return 0
        labels, gaps, hinted = pattern.labels(row), pattern.gaps(row), pattern.is_hinted(row)
        if fits and not (self._may_be_total(labels, match) or (hinted and (match.addends > 1 or self.sums.totals))):
            return 0
        is_misplaced = not fits and bool(labels.keys() & pattern.typed.keys()) and not pattern.is_described(row)
        signs = (
            (2 + len(gaps), bool(gaps)),  # Gaps come together, as in a row for cash among shares.
            (2, len(gaps) > 1 and pattern.is_undated(row)),
            (5, hinted),
            (5, is_misplaced),
            (3, not labels and (min(pattern.kinds) in gaps or pattern.is_undated(row))),
            (1, any(cell_at(row, index) in DASHES for index in pattern.kinds.keys() - pattern.keys)),
            (2, any(text.endswith(":") for text in labels.values())),
            (2, place in self.parted),
            (2, not fits and place + 1 in self.parted),
            (2, bool(self.sums.totals)),
            (-1 - fits, not closing and place + 1 not in self.parted),
        )
        score = match.strength + sum(weight for weight, present in signs if present)
        if hinted or is_misplaced:
            return score
        if match.unmatched >= match.matched and labels and not pattern.is_undated(row):
            return min(score - 3, _SURE - 1)
        if match.addends == 1 or len(labels) > 2:
            return score - 1 if self.sums.totals and gaps else min(score - 3, _SURE - 1)
        if pattern.dates and labels and not pattern.is_undated(row) and not (gaps and match.strength > 3):
            # A payment can equal the charges before it, so a row like any other is never dropped for that alone.
            return min(score, _SURE - 1) if closing else 0
        return score

    def _moves_balance(self, figures: Figures) -> bool:
        """Whether the running balance differs from that of the record before, which it does not in a total."""
        return any(figures.get(index, 0) not in (0, self.sums.last.get(index)) for index in self.pattern.balances)

    def _may_be_total(self, labels: dict[int, str], match: Match) -> bool:
        """A row with all that a record has must add up throughout, and have one label, which no record shares."""
        if any(verdict == _TOTAL and not self.fits[place] for place, verdict in islice(self.verdicts.items(), 20)):
            return False  # This table's totals look different.
        is_own = len(labels) == 1 and all(self.pattern.texts[label] < 2 for label in labels.items())
        return is_own and match.addends > 1 and match.matched > match.unmatched

    def _weigh_first(self) -> None:
        """Finds a total above its records, and an opening balance that the last row closes."""
        pattern, first, last = self.pattern, self.body[0], self.body[self.last]
        figures, labels = pattern.figures(first), pattern.labels(first)
        if not figures or not labels:
            return
        if self.last in self.verdicts:
            match = self.sums.match(pattern.figures(last), 1, list(figures.values()) if 0 in self.verdicts else ())
            is_opening = (0 in self.verdicts and self.verdicts[0].sure) or self._share_a_word()
            if match.addends == self.sums.count + (0 in self.verdicts) and is_opening:
                self.verdicts[0] = self.verdicts[self.last] = Verdict(Reason.BALANCE)
                return
        is_counted = 0 not in self.verdicts
        rest = {index: value - is_counted * figures.get(index, 0) for index, value in self.sums.sums.items()}
        match = match_sums(figures, rest, self.sums.count - is_counted, {})
        if match.addends > 1 and match.matched > match.unmatched and len(labels) <= 2:
            score = match.strength + 3 * len(pattern.gaps(first)) + 5 * pattern.is_hinted(first) + 3 * (not is_counted)
            if score > _UNSURE and not (pattern.dates and self.fits[0]):
                self.verdicts[0] = Verdict(Reason.TOTAL, sure=score >= _SURE)

    def _share_a_word(self) -> bool:
        """Whether the first and last labels share a word that no record has, as "Anfangssaldo" and "Endsaldo" do."""
        ends = (self.pattern.labels(self.body[place]).values() for place in (0, self.last))
        a, b = ("".join(labels).casefold().replace(" ", "")[:80] for labels in ends)
        start, _, size = SequenceMatcher(None, a, b).find_longest_match()
        inner = (place for place in range(1, min(self.last, SAMPLE_ROWS)) if place not in self.verdicts)
        between = ("".join(self.body[place]).casefold().replace(" ", "") for place in inner)
        shortest = 5 if a.isascii() or len(a) > 8 else 2  # Two Chinese characters make a word.
        return size >= shortest and not any(a[start : start + size] in row for row in between)

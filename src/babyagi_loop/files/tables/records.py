"""Tells a table's records from its totals, balances, section lines and notes.

A row is weighed by how it departs from the records around it, and by whether its figures are their sums. Where that
leaves it open, the row is kept and marked as unsure.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from .cells import DASHES, Formula, kind_of, read_number
from .grid import Reason, Row
from .headers import SAMPLE_ROWS, Kinds, cell_at, filled, is_lone, is_spaced, typed_only, usual_kinds
from .sums import Figures, RunningSums, balance_columns, figures_of, match_sums

LONG = 2000
"""In a longer table, a row that looks like any record is weighed only at an end or beside a gap."""

_SURE, _UNSURE = 6, 3
# These words never set a row aside alone. They tip one whose shape or figures already speak for it.
_TOTAL = re.compile(r"(?:grand |sub-?)?totals?\b.*|.* (?:sub)?total:?|(?:sum|summe|gesamt|totaal|totale):?", re.I)
_NOTE = re.compile(
    r"\*+ ?\w|©|-{3}|(?:sources?|notes?) ?:|(?:generated|exported|printed|created)(?::| on | by | at | from )"
    r"|end of (?:report|file|data)|\(?\d+ (?:rows?|records?)\b|page \d+ of",
    re.IGNORECASE,
)


class Condensed(tuple[str, ...]):
    """A made-up record that stands for a run of ordinary ones, and holds their sums."""

    records: int


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    sure: bool = True


@dataclass(frozen=True)
class Pattern:
    """What the records of a table have in common."""

    kinds: Kinds
    """The kind of each column that most of them fill."""
    keys: frozenset[int]
    """The columns that all of them fill."""
    numbers: Sequence[int]
    """The columns of numbers, also the sparse ones."""
    comma: bool
    width: int
    repeated: frozenset[tuple[int, str]]
    """Text that several records have in the same column."""
    longest: int
    balances: frozenset[int]

    def figures(self, row: Row) -> Figures:
        return figures_of(row, self.numbers, self.comma)

    def gaps(self, row: Row) -> list[int]:
        return [index for index in self.keys if cell_at(row, index) in DASHES]

    def fits(self, row: Row) -> bool:
        if self.gaps(row) or is_lone(row) or row[0].startswith("# "):
            return False
        return all(kind == "text" or kind_of(cell_at(row, i)) in (kind, "missing") for i, kind in self.kinds.items())


def pattern_of(body: Sequence[Row]) -> Pattern:
    """The pattern of the first rows, once those among them that are plainly no records are left out."""
    sample = body[:SAMPLE_ROWS]
    kinds = usual_kinds(sample)
    numbers = [index for index, kind in usual_kinds(sample, share=0).items() if kind == "number"]
    readings = [reading for row in sample for i in numbers if (reading := read_number(cell_at(row, i)))]
    comma = sum(reading[0] is None for reading in readings) > sum(reading[1] is None for reading in readings)
    full = [row for row in sample if not is_lone(row)]
    texts = Counter((i, row[i]) for row in full for i in filled(row) if kinds.get(i) == "text")
    return Pattern(
        kinds,
        frozenset(kinds),
        numbers,
        comma,
        Counter(map(len, full or sample)).most_common(1)[0][0],
        frozenset(text for text, count in texts.items() if count > 1 and not _TOTAL.fullmatch(text[1])),
        max((len(text) for _, text in texts), default=0),
        frozenset(balance_columns([figures_of(row, numbers, comma) for row in full])),
    )


def settled_pattern(body: Sequence[Row], numbers: Sequence[int]) -> Pattern:
    loose = pattern_of(body)
    sample = body[:SAMPLE_ROWS]
    if all(map(loose.fits, sample)):
        return loose
    verdicts = _Judge(sample, numbers, loose, (), whole=len(body) <= SAMPLE_ROWS, thorough=True).run()
    records = [row for place, row in enumerate(sample) if place not in verdicts]
    keys = [i for i in loose.keys if not any(cell_at(row, i) in DASHES for row in records)]
    return replace(loose, keys=frozenset(keys))


def judge(body: Sequence[Row], numbers: Sequence[int], titles: Sequence[Row], whole: bool) -> dict[int, Verdict]:
    """The rows of `body` that are not records, or may not be, by their place. `numbers` are their rows in the file."""
    if not body:
        return {}
    pattern = settled_pattern(body, numbers)
    if len(pattern.kinds) < 2 and len(usual_kinds(body[:SAMPLE_ROWS], share=0)) < 2:
        return {len(body) - 1: Verdict(Reason.TOTAL)} if _is_sum_formula(body[-1], body[-2:-1]) else {}
    stated = [figures_of(row, range(len(row)), pattern.comma) for row in titles[-30:]]
    openings = [value for figures in stated for value in figures.values()]
    thorough = whole and len(body) <= LONG and Condensed not in map(type, body)
    return _Judge(body, numbers, pattern, openings, whole, thorough).run()


def _is_sum_formula(row: Row, before: Sequence[Row]) -> bool:
    """Whether the row has a sum with no saved result, in a column where the row before has no formula."""
    return any(
        isinstance(cell, Formula)
        and re.search(
            r"(?:SUM|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\1\b|(?:SUM|SUBTOTAL)\((?:\d+,)?\$?([A-Z]+)\$?\d+:\$?\2\$?\d",
            cell,
            re.I,
        )
        and not any(isinstance(other := cell_at(each, index), Formula) and "SUM" in other.upper() for each in before)
        for index, cell in enumerate(row)
    )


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
        self.typed = typed_only(pattern.kinds)
        self.dates = {index for index in pattern.keys if pattern.kinds[index] == "date"}
        self.end = len(body) - 1 if whole else -1
        self.fits = [pattern.fits(row) for row in body]
        self.parted = (
            set() if is_spaced(numbers) else {p for p in range(1, len(body)) if numbers[p] > numbers[p - 1] + 1}
        )
        self.tail = len(body)
        while whole and self.tail > 1 and not self.fits[self.tail - 1]:
            self.tail -= 1
        self.edges = self._edges()
        lone = [place for place, row in enumerate(body[: self.tail]) if is_lone(row)]
        self.sectioned = len(lone) > 1 and lone[0] == 0 and all(self.fits[p + 1 : p + 2] == [True] for p in lone)
        self.sums = RunningSums()
        self.verdicts: dict[int, Verdict] = {}

    def _edges(self) -> set[int]:
        """The unfitting rows that no record separates from an end of the table or from a gap."""
        edges = set(range(self.tail, len(self.body)))
        for gap in (0, *self.parted):
            for place, step in ((gap, 1), (gap - 1, -1)):
                while 0 <= place < len(self.body) and not self.fits[place] and place not in edges:
                    edges.add(place)
                    place += step
        return edges

    def run(self) -> dict[int, Verdict]:
        for place, row in enumerate(self.body):
            if place in self.parted:
                self.sums.mark()
            figures = self.pattern.figures(row)
            at_edge = place in (0, self.tail - 1) or place in self.parted or place + 1 in self.parted
            examine = self.thorough or at_edge or not self.fits[place] or place - 1 in self.verdicts
            verdict = self._weigh(place, row, figures, at_edge) if examine and type(row) is not Condensed else None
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
        if self.end > 2:
            self._weigh_first()
        return self.verdicts

    def _labels(self, row: Row) -> dict[int, str]:
        return {index: row[index] for index in filled(row) if kind_of(row[index]) == "text"}

    def _weigh(self, place: int, row: Row, figures: Figures, at_edge: bool) -> Verdict | None:
        if _is_sum_formula(row, self.body[place - 1 : place]):
            return Verdict(Reason.TOTAL)
        if not self.fits[place] and not any(kind_of(cell) in ("number", "date", "bool") for cell in row):
            return self._weigh_words(place, row)
        labels = {i: text for i, text in self._labels(row).items() if (i, text) not in self.pattern.repeated}
        undated = bool(self.dates) and all(kind_of(cell_at(row, index)) != "date" for index in self.dates)
        amounts = {index for index in self.pattern.numbers if kind_of(cell_at(row, index)) == "number"}
        if amounts and amounts <= self.pattern.balances and labels and (undated or at_edge or place in self.edges):
            return Verdict(Reason.BALANCE)
        score = self._score(place, row, figures, labels, undated)
        if score >= _SURE:
            return Verdict(Reason.TOTAL)
        verdict = None if self.fits[place] else self._weigh_shape(place, row, labels, undated)
        return verdict or (Verdict(Reason.TOTAL, sure=False) if score >= _UNSURE else None)

    def _score(self, place: int, row: Row, figures: Figures, labels: dict[int, str], undated: bool) -> int:
        """The weight of the signs that a row is a total, which is 0 unless its figures add up."""
        fits, pattern = self.fits[place], self.pattern
        after_total = self.verdicts.get(place - 1) == Verdict(Reason.TOTAL)
        closing = place >= self.tail - 1 and self.end >= 0
        if (
            after_total
            and (closing or place + 1 == self.end)
            and not self.dates
            and self.sums.follows_from_totals(figures)
        ):
            return _SURE
        match = self.sums.match(figures, 2 if fits else 30, self.openings if closing or not fits else ())
        hinted = any(_TOTAL.fullmatch(label) for label in labels.values())
        if not match.matched or (fits and match.addends < 2 and not (hinted and self.sums.totals)):
            return 0
        if fits and not hinted:
            # A row with all that a record has must add up throughout, and have one name that no record shares.
            if match.unmatched > match.matched - 1 or len(labels) != 1:
                return 0
            if (
                any(cell_at(row, i) and i not in labels for i, kind in pattern.kinds.items() if kind == "text")
                and not closing
            ):
                return 0
        gaps = pattern.gaps(row)
        loose_gaps = any(cell_at(row, index) in DASHES for index in pattern.kinds.keys() - pattern.keys)
        score = match.strength + 3 * len(gaps) + loose_gaps + 5 * hinted + 5 * bool(labels.keys() & self.typed.keys())
        score += 3 * (not labels and min(pattern.kinds) in gaps) + 2 * any(
            text.endswith(":") for text in labels.values()
        )
        score += 2 * (place in self.parted) + 2 * (
            Verdict(Reason.TOTAL) in self.verdicts.values() if self.thorough else 0
        )
        score -= (not closing and place + 1 not in self.parted) * (2 if fits else 1)
        if not hinted and (match.addends == 1 or len(labels) > 2) and not labels.keys() & self.typed.keys():
            return min(score - 3, _SURE - 1) if not self.sums.totals else score - 1
        if self.dates and not undated and not hinted and not gaps:
            # A payment can equal the charges before it, so a row with its own date is never dropped for that alone.
            return min(score, _SURE - 1) if closing else 0
        return score

    def _weigh_shape(self, place: int, row: Row, labels: dict[int, str], undated: bool) -> Verdict | None:
        """Judges a row that has values which add up to nothing, as a stale total or an opening balance has."""
        pattern, at_edge = self.pattern, place in self.edges
        lead = filled(row)[0]
        reason = Reason.NOTE if not pattern.figures(row) else Reason.TOTAL if self.sums.count else Reason.BALANCE
        names = [index for index in pattern.keys if pattern.kinds[index] == "text"]
        described = any(index in labels for index in names)
        gaps = pattern.gaps(row)
        text = labels.get(lead, "")
        if text and lead in self.typed and not described and (gaps or lead == min(pattern.kinds)):
            is_name = lead in self.dates or not any(map(str.isdigit, text)) or " " in text
            if is_name and not text[0].isdigit() and (gaps or not names) and (at_edge or gaps):
                hinted = bool(_TOTAL.fullmatch(text))
                return Verdict(reason, sure=hinted or (at_edge and bool(gaps or lead in self.dates)))
        if not at_edge:
            return None
        misplaced = any(kind_of(cell_at(row, i)) == "text" for i in self.typed) or len(row) < pattern.width
        right = sum(kind_of(cell_at(row, index)) == pattern.kinds[index] for index in pattern.keys)
        unlike = len(pattern.keys) > 2 and 2 * right <= len(pattern.keys)
        if place >= self.tail:
            set_apart = any(
                p in self.parted or p - 1 in self.verdicts for p in range(max(self.tail, place - 30), place + 1)
            )
            nameless = undated or (min(pattern.kinds) in gaps and len(labels) < 2)
            hinted = any(_TOTAL.fullmatch(label) or _NOTE.match(label) for label in labels.values())
            if (hinted and (gaps or misplaced)) or (set_apart and (unlike or (nameless and gaps and len(labels) < 2))):
                return Verdict(reason)
            if unlike and misplaced and (undated or not self.dates):
                return Verdict(reason, sure=undated or len(row) < pattern.width - 1)
        elif undated and unlike and misplaced:
            return Verdict(reason)
        if undated and len(labels) == 1 and reason != Reason.NOTE and (place >= self.tail or place == 0):
            return (
                Verdict(reason, sure=False)
                if sum(self.fits[:SAMPLE_ROWS]) > 2 and (len(gaps) > 1 or self._stands_out(row))
                else None
            )
        return None

    def _stands_out(self, row: Row) -> bool:
        """Whether the row's figure is larger than those of most records, as a balance would be."""
        for index, value in self.pattern.figures(row).items():
            others = [abs(self.pattern.figures(each).get(index, 0)) for each in self.body[:SAMPLE_ROWS]]
            if abs(value) >= sorted(others)[len(others) // 2]:
                return True
        return False

    def _weigh_words(self, place: int, row: Row) -> Verdict | None:
        """Judges a row with no number or date: a section line, a note, or a record that lacks its values."""
        pattern, places = self.pattern, filled(row)
        lead, text, lone = places[0], row[places[0]], len(places) == 1
        in_tail = place >= self.tail
        verdict = Verdict(Reason.SECTION if lone and not in_tail and lead <= min(pattern.kinds) else Reason.NOTE)
        if text.startswith("# ") and (lone or not row[1:] or len(row) != pattern.width or lead in self.typed):
            return Verdict(Reason.NOTE)
        if all(kind_of(cell) == "missing" for cell in row):
            return None
        gaps = pattern.gaps(row)
        described = any(pattern.kinds[index] == "text" and index in places for index in pattern.keys)
        displaces = lead in self.typed and lead == min(pattern.kinds)
        if displaces and (lone or (gaps and (not described or place in self.edges))):
            return verdict
        if self.dates and self.dates.isdisjoint(places) and (lone or 2 * len(gaps) > len(pattern.keys)):
            return verdict
        if lone and len(row) == 1 and pattern.width > 2 and self.typed:
            return verdict
        if lead > min(pattern.kinds):
            return None
        if in_tail:
            is_sentence = len(text) > max(30, 1.5 * pattern.longest) or (lone and (": " in text or "\uff1a" in text))
            follows = self.verdicts.get(place - 1) is not None or (
                place in self.parted and (" " in text or len(pattern.kinds) > 2)
            )
            return (
                verdict
                if is_sentence or _NOTE.match(text) or (follows and (lone or len(row) != pattern.width or " " in text))
                else None
            )
        opens = place in self.parted or self.verdicts.get(place - 1) == Verdict(Reason.TOTAL)
        return verdict if lone and self.typed and (self.sectioned or opens or text.endswith(":")) else None

    def _weigh_first(self) -> None:
        """Finds a total above its records, and an opening balance that the last row closes."""
        first, last = self.body[0], self.body[self.end]
        figures, labels = self.pattern.figures(first), self._labels(first)
        if 0 in self.verdicts or not figures or not labels:
            return
        closed = self.end in self.verdicts and self.sums.match(self.pattern.figures(last), 1).addends == self.sums.count
        if closed and self._share_a_word(first, last):
            self.verdicts[0] = self.verdicts[self.end] = Verdict(Reason.BALANCE)
            return
        rest = {index: value - figures.get(index, 0) for index, value in self.sums.sums.items()}
        match = match_sums(figures, rest, self.sums.count - 1, {})
        if match.addends > 1 and match.unmatched < match.matched and len(labels) <= 2:
            score = match.strength + 3 * len(self.pattern.gaps(first)) + 5 * any(map(_TOTAL.fullmatch, labels.values()))
            if score > _UNSURE and not (self.dates and self.fits[0]):
                self.verdicts[0] = Verdict(Reason.TOTAL, sure=score >= _SURE)

    def _share_a_word(self, first: Row, last: Row) -> bool:
        """Whether two rows' labels have much in common that no record has, as "Anfangssaldo" and "Endsaldo" do."""
        a, b = (" ".join(self._labels(row).values()).casefold().replace(" ", "")[:80] for row in (first, last))
        start, _, size = SequenceMatcher(None, a, b).find_longest_match()
        between = (" ".join(row).casefold().replace(" ", "") for row in self.body[1 : min(self.end, SAMPLE_ROWS)])
        return size >= (5 if a.isascii() or len(a) > 8 else 2) and not any(
            a[start : start + size] in row for row in between
        )

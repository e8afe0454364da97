"""Judges a row that does not fit its table's pattern by its shape and its place, where no sum decides."""

import re
from dataclasses import dataclass

from .cells import kind_of
from .grid import Reason, Row
from .headers import cell_at, filled
from .pattern import Pattern, Verdict

# Like the words for a total, these only tip a row that stands under the last record and does not fit.
_NOTE_WORDS = re.compile(
    r"\*+ ?\w|©|-{3}|(?:sources?|notes?) ?:|(?:generated|exported|printed|created)(?::| on | by | at | from )"
    r"|end of (?:report|file|data)|\(?\d+ (?:rows?|records?)\b|page \d+ of",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Place:
    """Where a row stands in its table."""

    first: bool
    """No record with figures precedes it."""
    tail: bool
    """No fitting row follows it."""
    edge: bool
    """No fitting row separates it from an end of the table, or from a gap."""
    apart: bool
    """It follows a gap, or a row that was set aside."""


def judge_words(row: Row, pattern: Pattern, place: Place, sectioned: bool) -> Verdict | None:
    """Judges a row with no number or date. `sectioned` says that lines of one cell head the table's parts."""
    places, gaps = filled(row), pattern.gaps(row)
    lead, text, lone = places[0], row[places[0]], len(places) == 1
    leads, ragged = lead <= min(pattern.kinds), len(row) != pattern.width
    if text.startswith("# ") and (lone or ragged or lead in pattern.typed):
        return Verdict(Reason.NOTE)
    if all(kind_of(cell) == "missing" for cell in row):
        return None
    if leads and lead in pattern.typed:
        all_words = len(pattern.typed) > 1 and all(kind_of(cell_at(row, index)) == "text" for index in pattern.typed)
        is_aside = lone or (gaps and not pattern.is_described(row)) or (place.edge and (gaps or ragged or all_words))
    elif pattern.dates and pattern.dates.isdisjoint(places):
        is_aside = lone or 2 * len(gaps) > len(pattern.keys)
    elif len(row) == 1 and pattern.width > 2 and pattern.typed:
        is_aside = True
    elif place.tail:
        longest = max((len(text) for _, text in pattern.texts), default=0)
        is_sentence = len(text) > max(30, 1.5 * longest) or (lone and (": " in text or "\uff1a" in text))
        is_phrase = " " in text or ragged or (lone and len(pattern.kinds) > 2)
        is_aside = leads and (is_sentence or bool(_NOTE_WORDS.match(text)) or (place.apart and is_phrase))
    else:
        is_aside = leads and lone and bool(pattern.typed) and (sectioned or place.apart or text.endswith(":"))
    return Verdict(Reason.SECTION if lone and leads and not place.tail else Reason.NOTE) if is_aside else None


def judge_figures(row: Row, pattern: Pattern, place: Place) -> Verdict | None:
    """Judges a row whose values add up to nothing, as those of a stale total or an opening balance do."""
    reason = Reason.NOTE if not pattern.figures(row) else Reason.BALANCE if place.first else Reason.TOTAL
    labels, gaps, undated = pattern.labels(row), pattern.gaps(row), pattern.is_undated(row)
    hinted = pattern.is_hinted(row)
    if _has_label_for_value(row, pattern) and (place.edge or gaps):
        return Verdict(reason, sure=hinted or (place.edge and bool(gaps or undated)))
    if not place.edge:
        return None
    misplaced = len(row) < pattern.width or any(kind_of(cell_at(row, index)) == "text" for index in pattern.typed)
    right = sum(kind_of(cell_at(row, index)) == pattern.kinds[index] for index in pattern.keys)
    unlike = len(pattern.keys) > 2 and 2 * right <= len(pattern.keys)
    if undated and unlike and (misplaced or not right):
        return Verdict(reason)
    if place.tail:
        nameless = bool(gaps) and len(labels) < 2 and (undated or min(pattern.kinds) in gaps)
        hinted = hinted or any(map(_NOTE_WORDS.match, labels.values()))
        if (hinted and (gaps or misplaced)) or (place.apart and (unlike or nameless)):
            return Verdict(reason)
        if unlike and misplaced and not pattern.dates:
            return Verdict(reason, sure=len(row) < pattern.width - 1)
    is_odd_end = (
        undated
        and len(labels) < 2
        and (place.tail or (place.first and len(pattern.figures(row)) == 1))
        and len(pattern.sample) > 3
    )
    if is_odd_end and reason != Reason.NOTE and gaps and (len(gaps) > 1 or _is_large(row, pattern)):
        return Verdict(reason, sure=False)
    return None


def _has_label_for_value(row: Row, pattern: Pattern) -> bool:
    """Whether a word stands where records start with a date or a number, and the row lacks their own words."""
    lead = filled(row)[0]
    text = row[lead]
    if lead not in pattern.typed or kind_of(text) != "text" or text[0].isdigit() or pattern.is_described(row):
        return False
    is_code = lead not in pattern.dates and " " not in text and any(map(str.isdigit, text))
    has_words = any(pattern.kinds[index] == "text" for index in pattern.keys)
    return not is_code and bool(pattern.gaps(row) or (lead == min(pattern.kinds) and not has_words))


def _is_large(row: Row, pattern: Pattern) -> bool:
    """Whether a figure of the row is as large as those of most records, as a balance would be."""
    for index, value in pattern.figures(row).items():
        others = sorted(abs(pattern.figures(each).get(index, 0)) for each in pattern.sample)
        if abs(value) >= others[len(others) // 2]:
            return True
    return False

"""Tells a filter that finds nothing because the data spells its value otherwise from one that has nothing to find."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from ..files.shape import listing
from ..programs.filters import Comparison, Filters, fold_name
from .contents import Cells, Contents, fold
from .observed import Observed
from .refutation import Finding

_ALIKE = 0.65


def respelled(
    files: Mapping[str, Contents], filters: Filters, cleaned: Sequence[str], known: Observed | None
) -> Iterator[Finding]:
    """`cleaned` are the files that came through `read_table`, which strips their cells."""
    headers = {fold_name(name) for contents in files.values() for name in contents.headers}
    sought = [each for each in filters.values if fold_name(str(each.value)) not in headers]
    places = places_of(files)
    for path, contents in files.items():
        matcher = _Matcher(filters, filters.strips or path in cleaned)
        for table in contents.tables:
            for each in sought:
                for column in _compared(table, each):
                    yield from _in_column(path, column, each, matcher, known)
            for column in table if filters.groups else ():
                yield from _split_groups(path, column, matcher)
        for value in {str(each.value).strip() for each in sought} & contents.words.keys():
            earlier = known.places.get(value, set()) if known else set()
            yield from _in_text(path, value, contents.words[value], places.get(value, set()), earlier, matcher)


def places_of(files: Mapping[str, Contents]) -> dict[str, set[int]]:
    """Returns where in a line each value that the program looks for stands, as the program spells it."""
    places: dict[str, set[int]] = {}
    for contents in files.values():
        for value, found in contents.words.items():
            places.setdefault(value, set()).update(place for word, place in found if word == value)
    return places


class _Matcher:
    """Knows which spellings the program takes for one."""

    def __init__(self, filters: Filters, strips: bool) -> None:
        self._filters, self._strips = filters, strips
        self._listed = {self.as_seen(str(each.value)) for each in filters.values}

    def as_seen(self, text: str) -> str:
        text = text.strip() if self._strips else text
        text = text.casefold() if self._filters.ignores_case else text
        return re.sub(r"[\W_]", "", text) if self._filters.rewrites else text

    def misses(self, text: str) -> bool:
        """A program that edits text may turn a spelling that it names into the one that it looks for."""
        return self.as_seen(text) not in self._listed and not (self._filters.rewrites and text in self._filters.texts)


def _compared(table: Sequence[Cells], comparison: Comparison) -> list[Cells]:
    used = [column for column in table if column.used] or list(table)
    return [column for column in used if fold_name(column.name) in fold_name(comparison.subject)] or used


def _in_column(
    path: str, column: Cells, sought: Comparison, matcher: _Matcher, known: Observed | None
) -> Iterator[Finding]:
    value, where = str(sought.value), f"{column.name} in {path}"
    wanted, is_part = fold(value), sought.relation == "contains"
    for cell in sorted(column.near):
        part = re.search(rf"(?<!\w){re.escape(value)}(?!\w)", cell, re.IGNORECASE) if is_part else None
        if (part or fold(cell) == wanted) and matcher.misses(other := part[0] if part else cell):
            yield _finding(value, other, where)
    present = any(wanted in fold(cell) if is_part else wanted == fold(cell) for cell in (*column.values, *column.near))
    if present or not column.is_categories:
        return
    before = known.columns.get(column.name) if known else None
    new = sorted(cell for cell in column.values - (before.values if before else set()) if matcher.misses(cell))
    for cell in new:
        if _resembles(fold(cell), wanted):
            yield _finding(value, cell, where)
    if before and before.repeats and wanted in map(fold, before.values) and 1 < len(new) == len(column.values):
        shown = listing(map(_quoted, new), 100)
        yield Finding("respelled", f'The program looks for "{value}", but {where} now has only {shown}.')


def _resembles(cell: str, value: str) -> bool:
    """Returns whether one may be the other shortened, extended or translated."""
    if cell[:1] != value[:1] or re.findall(r"\d+", cell) != re.findall(r"\d+", value):
        return False
    return cell.startswith(value) or value.startswith(cell) or SequenceMatcher(None, cell, value).ratio() >= _ALIKE


def _split_groups(path: str, column: Cells, matcher: _Matcher) -> Iterator[Finding]:
    first: dict[str, str] = {}
    for cell in sorted(column.values) if column.used and column.is_categories else ():
        other = first.setdefault(cell.strip().casefold(), cell)
        if (
            len(cell) > 2
            and matcher.as_seen(other) != matcher.as_seen(cell)
            and all(map(matcher.misses, (other, cell)))
        ):
            said = f"The program counts {_quoted(other)} and {_quoted(cell)} of {column.name} in {path} apart."
            yield Finding("respelled", said, f"spellings of {column.name}")


def _in_text(
    path: str, value: str, found: set[tuple[str, int]], places: set[int], earlier: set[int], matcher: _Matcher
) -> Iterator[Finding]:
    """A word counts where the value itself stands in a line. Elsewhere, as in "INFO no error", it is another word."""
    for word, place in sorted(found):
        if len(word) < len(value):
            counts = not places and place in earlier
        elif places or earlier:
            counts = place in places or place in earlier
        else:
            counts = not (place and value.isupper() and word.islower())
        if counts and word != value and matcher.misses(word):
            yield _finding(value, word, path)


def _finding(value: str, other: str, where: str) -> Finding:
    said = f"The program looks for {_quoted(value)}, but {where} has {_quoted(other)}."
    return Finding("respelled", said, f"{_quoted(value)} as {_quoted(other)}")


def _quoted(text: str) -> str:
    """Spaces at its ends stay, since they may be the difference."""
    return '"{}"'.format("".join(character if character.isprintable() else " " for character in text[:60]))

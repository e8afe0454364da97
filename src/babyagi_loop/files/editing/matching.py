"""Works out which of a file's records and columns a frame still holds, and which cells it changed.

Programs sort, filter, join and renumber rows, so this goes by content. Row labels are only a hint.
"""

import math
import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
from pandas._libs.parsers import STR_NA_VALUES

from ..tables.cells import Formula
from ..tables.columns import Column
from .values import is_number, keys

Matches = list[int | None]
"""For each row or column of the frame, the file's record or column that it is, or None if it is new."""

_SAMPLE = 200


@dataclass(frozen=True)
class Stored:
    """A column of the file, with the text of each record's cell and the value that `read_table` gives for it."""

    name: str
    position: int
    texts: Sequence[str]
    values: list[Any]
    column: Column


@dataclass(frozen=True)
class Draft:
    """The table that a program wants saved."""

    names: list[str]
    columns: list[list[Any]]
    labels: list[Any]
    from_pandas: bool
    """Whether pandas may have read it, which takes NA for missing and 007 for 7."""


@dataclass(frozen=True)
class Match:
    rows: Matches
    columns: Matches
    changed: dict[int, list[int]]
    """For each of the frame's columns that the file has, the rows that the file has with another value."""


class Comparison:
    """A column of the file and one of the frame, with equal cells given equal numbers."""

    def __init__(self, stored: Stored, values: list[Any], from_pandas: bool) -> None:
        self.stored, self.values, self.from_pandas = stored, values, from_pandas
        # pandas would have taken every NA for missing.
        self._reads_na = from_pandas and not any(type(each) is str and each in STR_NA_VALUES for each in values)
        dates = stored.column.kind == "date"
        known: dict[Hashable, int] = {}
        old = [known.setdefault(key, len(known)) for key in keys(stored.values, dates)]
        new = [known.get(key, -1) for key in keys(values, dates)]
        if -1 in new:
            spelled: dict[Hashable, int] = {}
            for text, code in dict(zip(stored.texts, old, strict=True)).items():
                spelled.update(dict.fromkeys(self._readings(text), code))
            for row in (row for row, code in enumerate(new) if code < 0):
                new[row] = spelled.get(_stripped(values[row]), -1)
        self.old, self.new = np.array(old, dtype=np.int64), np.array(new, dtype=np.int64)

    def _readings(self, text: str) -> list[Hashable]:
        found: list[Hashable] = [text]
        if self.from_pandas:
            found += [None] * ((self._reads_na and text in STR_NA_VALUES) or isinstance(text, Formula))
            with suppress(ValueError):
                found.append(float(text))
        return found

    def changed(self, rows: Any, records: Any) -> list[int]:
        differ = self.new[rows] != self.old[records]
        pairs = zip(rows[differ].tolist(), records[differ].tolist(), strict=True)
        return [row for row, record in pairs if not self._same(self.values[row], record)]

    def _same(self, value: Any, record: int) -> bool:
        old = self.stored.values[record]
        if type(value) is float and is_number(old) and math.isclose(value, old, rel_tol=1e-15):
            return True  # Parsers differ in the last bit.
        return _stripped(value) in self._readings(self.stored.texts[record])


def _stripped(value: Any) -> Any:
    return (
        value.strip() if isinstance(value, str) else (repr(value),) if isinstance(value, bool | list | dict) else value
    )


def same_name(name: str, stored: Stored) -> bool:
    """Whether the name is the column's as `read_table` or pandas gives it."""
    return stored.name == " ".join(name.split()) or stored.name == name or name in _pandas_names(stored)


def _pandas_names(stored: Stored) -> list[str]:
    repeat = re.fullmatch(r"(.+)_(\d+)", stored.name)
    return [f"Unnamed: {stored.position}", *([f"{repeat[1]}.{int(repeat[2]) - 1}"] if repeat else [])]


def match_names(stored: Sequence[Stored], names: Sequence[str]) -> Matches:
    found: Matches = [None] * len(names)
    free = dict(enumerate(stored))
    for spell in (str, lambda name: " ".join(name.split()), lambda name: re.sub(r"[\s_]", "", name).casefold()):
        places = {name: place for place, each in free.items() for name in map(spell, (*_pandas_names(each), each.name))}
        for index, name in enumerate(names):
            if found[index] is None and (place := places.get(spell(name), -1)) in free:
                found[index] = place
                del free[place]
    return found


def match(stored: Sequence[Stored], draft: Draft) -> Match:
    columns = match_names(stored, draft.names)
    renamed = _renamed(stored, draft, columns)
    pairs = {index: place for index, place in enumerate(columns) if place is not None} | renamed
    compared = {i: Comparison(stored[place], draft.columns[i], draft.from_pandas) for i, place in pairs.items()}
    rows = _match_rows(list(compared.values()), draft.labels, len(stored[0].texts) if stored else 0)
    kept, records = _arrays(rows)
    changed = {index: comparison.changed(kept, records) for index, comparison in compared.items()}
    for index, place in renamed.items():
        if 2 * len(changed[index]) <= len(kept):
            columns[index] = place
        else:
            del changed[index]
    return Match(rows, columns, changed)


def _renamed(stored: Sequence[Stored], draft: Draft, columns: Matches) -> dict[int, int]:
    """Pairs a column of a new name with one whose name is gone, if that holds nearly all of its values."""
    taken, found = set(columns), {}
    unnamed = [index for index, place in enumerate(columns) if place is None]
    free = {
        place: {*keys(each.values), *each.texts} for place, each in enumerate(stored) if unnamed and place not in taken
    }
    for index in unnamed:
        sample = set(islice((key for key in keys(draft.columns[index]) if key is not None), _SAMPLE))
        for place in sorted(free, key=lambda place: abs(place - index))[:_SAMPLE]:
            empty = not sample and place == index and not any(stored[place].texts)
            if empty or (sample and len(sample & free[place]) >= 0.6 * len(sample)):
                found[index] = place
                del free[place]
                break
    return found


def _arrays(rows: Matches) -> tuple[Any, Any]:
    kept = [row for row, record in enumerate(rows) if record is not None]
    return np.array(kept, dtype=np.int64), np.array([rows[row] for row in kept], dtype=np.int64)


def _match_rows(columns: list[Comparison], labels: list[Any], count: int) -> Matches:
    """Returns the pairing by label or the pairing by content, whichever explains the frame with less change."""
    if not columns or not count:
        return [None] * len(labels)
    old, new = np.column_stack([each.old for each in columns]), np.column_stack([each.new for each in columns])

    def cost(rows: Matches) -> float:
        kept, records = _arrays(rows)
        moves = sum(a > b for a, b in pairwise(records.tolist()))
        return int((new[kept] != old[records]).sum()) + (len(rows) - len(kept)) * len(columns) + 1.1 * moves

    free = {label: label for label in range(count)}
    by_label: Matches = [free.pop(label, None) if type(label) is int else None for label in labels]
    if not (label_cost := cost(by_label)):
        return by_label
    by_content = _by_content(old, new)
    return by_content if cost(by_content) < label_cost else by_label


def _by_content(old: Any, new: Any) -> Matches:
    rows: Matches = [None] * len(new)
    free = np.ones(len(old), dtype=bool)

    def pair(columns: Any, unique: bool = False) -> None:
        waiting, records = [row for row, record in enumerate(rows) if record is None], np.flatnonzero(free)
        places: defaultdict[bytes, deque[int]] = defaultdict(deque)
        for record, cells in zip(records.tolist(), old[records][:, columns], strict=True):
            places[cells.tobytes()].append(record)
        wanted = [cells.tobytes() for cells in new[waiting][:, columns]]
        counts = Counter(wanted)
        for row, key in zip(waiting, wanted, strict=True):
            queue = places.get(key)
            if not queue or (unique and (len(queue) > 1 or counts[key] > 1)):
                continue
            if not unique or 2 * (new[row] == old[queue[0]]).sum() >= old.shape[1]:
                rows[row] = record = queue.popleft()
                free[record] = False

    everything = np.arange(old.shape[1])
    pair(everything)
    unknown = (new[[record is None for record in rows]] < 0).sum(axis=0)
    steady = everything[2 * unknown < rows.count(None)]
    if 0 < len(steady) < len(everything):
        pair(steady)
    for column in sorted(everything.tolist(), key=lambda column: -old[:, column].max())[:3]:
        pair([column], unique=True)
    previous = -1
    for row, record in enumerate(rows):  # What is left stands in for the record whose place it has.
        if record is not None:
            previous = record
        elif previous + 1 < len(old) and free[previous + 1]:
            rows[row] = previous = previous + 1
            free[previous] = False
    return rows

"""Finds the table of a file that a frame is meant for. Importing this module imports pandas."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..tables.layout import TableError
from ..tables.reading import Located, locate
from .matching import Comparison, Draft, match_names
from .plan import stored_columns
from .values import plain_values

_READINGS = {"dayfirst": (True, False), "decimal": (",", "."), "yearfirst": (True, False)}
_MAX_TABLES = 12
Options = dict[str, Any]


class Target:
    """`source` is what `read_table` noted on the frame. `as_read` says that the values are of its kind, not pandas'."""

    def __init__(self, path: Path, frame: Any, sheet: str | int | None, source: Any, as_read: bool) -> None:
        self.path, self.frame = path, frame
        names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
        columns = [plain_values(frame.iloc[:, index]) for index in range(len(names))]
        self.draft = Draft(names, columns, frame.index.tolist(), from_pandas=not as_read)
        self.read_here = isinstance(source, dict) and os.path.realpath(source.get("path", "")) == os.path.realpath(path)
        self.options: Options = {key: source[key] for key in source if key != "path"} if self.read_here else {}
        """The arguments with which `read_table` reads the table."""
        if sheet is not None and sheet != self.options.get("sheet"):
            self.options, self.read_here = {"sheet": sheet}, False

    def find(self, sheets: Sequence[str] = ()) -> Located:
        """Returns the table that the frame was read from. Where it does not say, its names and values tell.

        Raises TableError if the file has no table to go by.
        """
        if self.read_here:
            return locate(self.path, **self.options)
        try:
            found, failure = locate(self.path, **self.options), None
        except TableError as error:
            found, failure = None, error
        others = [name for name in sheets if not found or name != found.sheet] if "sheet" not in self.options else []
        named = found and None not in match_names(stored_columns(found), self.draft.names)
        best = self._likeness(found) if found and (others or not named) else (0, 0, 0)
        for options, other in self._tables(others, within=not named):
            if (likeness := self._likeness(other)) > best and 2 * likeness[0] >= len(self.draft.names):
                best, found, self.options = likeness, other, options
        if not found:
            raise failure or TableError
        for option, choices in _READINGS.items():
            if any(f"{option}=" in column.doubt for column in found.columns):
                tried = [self.options, *(self.options | {option: choice} for choice in choices)]
                readings = [(options, locate(self.path, **options)) for options in tried]
                self.options, found = max(readings, key=lambda each: self._likeness(each[1])[2])
        return found

    def _tables(self, sheets: Sequence[str], within: bool) -> Iterator[tuple[Options, Located]]:
        """Yields the main table of each of these sheets. With `within`, every table of them and of the first."""
        for options in [self.options] * within + [{"sheet": name} for name in sheets]:
            for number in range(_MAX_TABLES) if within else [None]:
                numbered: Options = {**options, "table": number}
                try:
                    yield numbered, locate(self.path, **numbered)
                except TableError:
                    break

    def _likeness(self, found: Located) -> tuple[int, int, int]:
        """Returns the names that the table shares with the frame, how early a whole row is shared, and the cells."""
        stored, draft = stored_columns(found), self.draft
        pairs = [(index, place) for index, place in enumerate(match_names(stored, draft.names)) if place is not None]
        compared = [Comparison(stored[place], draft.columns[index], draft.from_pandas) for index, place in pairs]
        held = set(zip(*(each.old.tolist() for each in compared), strict=True))
        rows = zip(*(each.new.tolist() for each in compared), strict=True)
        first = next((number for number, row in enumerate(rows) if row in held), len(draft.labels))
        return len(pairs), -first, sum(int((each.new >= 0).sum()) for each in compared)

"""Saves a frame into the table that a file already holds. Importing this module imports pandas."""

import json
import os
import re
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..paths import suffix
from ..tables.layout import Reason, TableError
from ..tables.reading import Located, locate
from ..tables.sources import JSON_LINES, parse_json
from .book import Book
from .delimited import patch_delimited
from .json_table import new_records, record_lists
from .json_text import patch_json, patch_json_lines
from .matching import Comparison, Draft, match_names
from .plan import Plan, make_plan, stored_columns
from .spelling import decimal_mark
from .text import EditError, encode, existing_text, save, with_line_ends
from .totals import new_totals
from .values import plain_values
from .workbook import Superseded, patch_sheet

_NO_TABLE = Located((), (), (), (), (), None, "", "", b"")
_READINGS: dict[str, tuple[Any, Any]] = {"dayfirst": (True, False), "decimal": (",", ".")}
_superseded: defaultdict[str, Superseded] = defaultdict(dict)


class Edit:
    """`source` is what `read_table` noted on the frame. `as_read` says that the values are of its kind, not pandas'."""

    def __init__(self, path: Path, frame: Any, sheet: str | int | None, source: Any, as_read: bool) -> None:
        self.path, self.frame = path, frame
        names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame.columns]
        columns = [plain_values(frame.iloc[:, index]) for index in range(len(names))]
        self.draft = Draft(names, columns, frame.index.tolist(), from_pandas=not as_read)
        self.read_here = isinstance(source, dict) and os.path.realpath(source.get("path", "")) == os.path.realpath(path)
        self.options: dict[str, Any] = dict(source) if self.read_here else {}
        self.options.pop("path", None)
        if sheet is not None and sheet != self.options.get("sheet"):
            self.options, self.read_here = self.options | {"sheet": sheet}, False

    def _locate(self) -> Located:
        """A frame that has lost its source may have been read with `dayfirst` or `decimal`. Its values tell."""
        found = locate(self.path, **self.options)
        for option, choices in _READINGS.items():
            if not self.read_here and any(option in column.doubt for column in found.columns):
                tried = [(locate(self.path, **self.options | {option: choice}), choice) for choice in choices]
                found, self.options[option] = max([(found, None), *tried], key=lambda each: self._likeness(each[0])[2])
        return found

    def _likeness(self, found: Located) -> tuple[int, int, int]:
        """Returns the names that the table shares with the frame, how early a whole row is shared, and the cells."""
        stored, draft = stored_columns(found), self.draft
        pairs = [(index, place) for index, place in enumerate(match_names(stored, draft.names)) if place is not None]
        compared = [Comparison(stored[place], draft.columns[index], draft.from_pandas) for index, place in pairs]
        held = set(zip(*(each.old.tolist() for each in compared), strict=True))
        rows = zip(*(each.new.tolist() for each in compared), strict=True)
        first = next((number for number, row in enumerate(rows) if row in held), len(draft.labels))
        return len(pairs), -first, sum(int((each.new >= 0).sum()) for each in compared)

    def delimited(self) -> bool:
        """Returns False, and writes nothing, if the file holds no table to go by."""
        old = existing_text(self.path)
        try:
            found = self._locate()
        except TableError:
            return False
        if not old.text or not found.separator or not self.draft.names:
            return False
        plan = make_plan(found, self.draft, self.read_here)
        several = any(each.reason is Reason.OTHER_TABLE for each in found.set_aside)
        if plan.replaces and not self.read_here and not several:
            if found.separator == "\x1f" or (len(self.draft.names) == 1 and found.separator in self.draft.names[0]):
                return False
            declared = re.match(r"(?i)sep=.(?=[\r\n])", old.text)
            text = self.frame.to_csv(index=False, sep=found.separator, decimal=decimal_mark(found.columns))
            save(self.path, with_line_ends(f"{declared[0]}\n{text}" if declared else text, old.text), old)
        else:
            separator = "\t" if found.separator == "\x1f" and suffix(self.path) == ".tsv" else found.separator
            self._save(found, plan, lambda plan: old.bom + self._encode(old.text, separator, plan, old.encoding))
        return True

    def _encode(self, text: str, separator: str, plan: Plan, encoding: str) -> bytes:
        return encode(self.path, patch_delimited(text, separator, plan), encoding)

    def workbook(self, open_book: Callable[[Path], Book]) -> None:
        try:
            books = [open_book(self.path)]
        except (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, RuntimeError) as error:
            raise EditError(
                f"it cannot be read as a workbook ({error}), so what it holds would be lost. Write to a new file."
            ) from None
        found, sheet = self._choose_sheet(books[0].sheets)
        key, memory = os.path.realpath(self.path), Superseded()

        def render(plan: Plan) -> bytes:
            book = books.pop() if books else open_book(self.path)
            if sheet not in book.sheets:
                book.add_sheet(sheet)
            memory.clear()
            memory.update({place: list(results) for place, results in _superseded[key].items()})
            patch_sheet(book, sheet, plan, memory)
            return book.to_bytes()

        self._save(found, make_plan(found, self.draft, self.read_here), render)
        _superseded[key] = memory

    def _choose_sheet(self, sheets: list[str]) -> tuple[Located, str]:
        wanted = self.options.get("sheet")
        present = [name.strip().casefold() for name in sheets]
        if isinstance(wanted, str) and wanted.strip().casefold() not in present:
            if not re.fullmatch(r"(?!')[^\\/?*\[\]:]{1,31}(?<!')", wanted):
                raise EditError(f"a sheet cannot be named {wanted!r}. Use up to 31 characters, none of \\/?*[]:")
            return _NO_TABLE, wanted
        found = self._locate()
        if wanted is None and not self.read_here:
            best = self._likeness(found)
            for name in (name for name in sheets if name != found.sheet):
                with suppress(TableError):
                    likeness = self._likeness(locate(self.path, name))
                    if likeness > best and 2 * likeness[0] >= len(self.draft.names):
                        best, self.options["sheet"] = likeness, name
            found = self._locate() if self.options.get("sheet") else found
        return found, found.sheet or sheets[0]

    def _save(self, found: Located, plan: Plan, render: Callable[[Plan], bytes]) -> None:
        """A typed total stays as it is, unless the next read would then take it for a record and count it in."""
        data = render(plan)
        if any(each.reason is Reason.TOTAL for each in found.set_aside) and (
            totals := new_totals(found, plan, self.draft)
        ):
            with tempfile.TemporaryDirectory() as folder, suppress(TableError):
                (trial := Path(folder, self.path.name)).write_bytes(data)
                if not {row for row, _ in totals}.isdisjoint(locate(trial, **self.options).rows):
                    cells = {row: dict(values) for row, values in plan.cells.items()}
                    for (row, column), total in totals.items():
                        cells.setdefault(row, {})[column] = total
                    data = render(replace(plan, cells=cells, totals=frozenset(totals)))
        self.path.write_bytes(data)

    def json(self) -> bool:
        """Returns False, and writes nothing, if the file holds no list of records."""
        old = existing_text(self.path)
        try:
            found = self._locate()
            data = parse_json(old.text, lines=suffix(self.path) in JSON_LINES)
        except TableError:
            if self.read_here or "sheet" in self.options or not self._choose_list(old.text):
                return False
            return self.json()
        names = {column.name for column in found.columns}
        fitting = [
            (str(key).strip().casefold() == str(self.options.get("sheet")).strip().casefold(), records)
            for key, records in record_lists(data)
            if len(records) == len(found.rows) and {name for record in records for name in record} == names
        ]
        if not fitting or not old.text.strip():
            return False
        records = max(fitting, key=lambda each: each[0])[1]
        records[:] = new_records(records, found, self.draft)
        one_a_line = records is data and not old.text.lstrip().startswith("[")
        save(self.path, (patch_json_lines if one_a_line else patch_json)(old.text, data), old)
        return True

    def _choose_list(self, text: str) -> bool:
        """Of several lists of records, picks the one that is most like the frame."""
        scores = {}
        with suppress(json.JSONDecodeError):
            for key, _ in record_lists(json.loads(text)):
                with suppress(TableError):
                    scores[key] = self._likeness(locate(self.path, key))
        if scores and max(scores.values())[0]:
            self.options["sheet"] = max(scores, key=scores.__getitem__)
        return "sheet" in self.options

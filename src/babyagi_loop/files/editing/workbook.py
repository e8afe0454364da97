"""Carries out a plan on a sheet of a workbook, and keeps the workbook's formulas true."""

import math
import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from .book import NO_RESULT, Book
from .calculation import Calculation
from .plan import NEW_FILE, Plan
from .references import MAX_COLUMNS, MAX_ROWS, Area, Mover, Place, address
from .text import EditError
from .values import Moment, as_datetime, is_number

MAX_TEXT = 32_767
_TIME = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?")

Superseded = dict[Place, list[Any]]
"""The results that formulas had before earlier edits. A frame that still holds one has not changed that cell."""


def patch_sheet(book: Book, sheet: str, plan: Plan, superseded: Superseded) -> list[str]:
    """Returns the addresses of the formulas that have lost their results."""
    mover = Mover(plan, sheet, book.sheets)
    _check(book, mover)
    values = dict(_stored_values(book, sheet, plan))
    formulas = book.formulas()
    for place, formula in book.rename_columns(mover, formulas).items():
        book.set_formula(place, formula)
        formulas[place] = formula
    filled: set[Place] = set()
    if plan.moves:
        formulas = _move(book, mover, formulas)
        filled = _fill_down(book, mover, formulas)
        earlier = {(_moved(mover, place)): results for place, results in superseded.items()}
        superseded.clear()
        superseded.update({place: results for place, results in earlier.items() if place})

    given = {}
    for place, value in list(values.items()):
        as_result = _as_result(book, value)
        # A new record has no value for a computed column, also where it takes a deleted record's row.
        left_out = value is None and not plan.replaces and (place in filled or _is_rewritten(plan, place[1]))
        if place in formulas and (left_out or as_result in superseded.get(place, ())):
            del values[place]
        elif place in book.arrays and book.arrays[place].size != (1, 1):
            raise EditError(f"{address(place)} is part of an array formula, which would be lost. {NEW_FILE}")
        elif place in formulas and value is not None and not plan.replaces:
            given[place] = as_result
        else:
            formulas.pop(place, None)
            book.set_value(place, value, keep_format=place[2] in plan.stored or place[1] == plan.header)

    results = Calculation(book, formulas, {*values, *filled}, given, mover).stale_results() if formulas else {}
    unknown = []
    for place, result in sorted(results.items()):
        if place in given and not _agree(result, given[place]):
            book.set_value(place, values[place], keep_format=True)
            continue
        saved = book.values(place[0], place[1]).get(place[2])
        superseded.setdefault(place, []).append(None if place in filled or saved == "" else saved)
        if saved is not NO_RESULT or place in filled or place in given:  # A book with no results stays so.
            book.set_result(place, result)
            unknown += [address(place)] * (result is NO_RESULT)
    return unknown


def _is_rewritten(plan: Plan, row: int) -> bool:
    cells = plan.cells[row]
    return 2 * len(cells) > len(plan.stored) and any(value is not None for value in cells.values())


def _agree(result: Any, wanted: Any) -> bool:
    both_numbers = type(result) is float and type(wanted) is float
    return math.isclose(result, wanted, rel_tol=1e-12) if both_numbers else bool(result == wanted)


def _as_result(book: Book, value: Any) -> Any:
    return book.serial(value) if isinstance(value, datetime) else float(value) if is_number(value) else value


def _check(book: Book, mover: Mover) -> None:
    plan, sheet = mover.plan, mover.sheet
    if max(plan.rows.placed, default=0) >= MAX_ROWS or max(plan.columns.placed, default=0) >= MAX_COLUMNS:
        raise EditError(f"a sheet holds {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns. Write the table as CSV.")
    plan.check_beside(lambda row: book.values(sheet, row))
    arrays = {area for place, area in book.arrays.items() if place[0] == sheet}
    for area in (*book.merged(sheet), *arrays):
        what = "array formula" if area in arrays else "merged cell"
        rows = [plan.rows.moved(row) for row in range(area.top, area.bottom + 1)]
        anchor, new = mover.cell(area.top, area.left), mover.area(area, grow=False, exact=False)
        if new is None:
            continue
        kept = [row for row in rows if row is not None]
        whole = anchor == new[:2] and kept == sorted(kept) and kept[0] == new.top and kept[-1] == new.bottom
        if not whole or (area in arrays and new.size != area.size):
            raise EditError(f"the {what} {area} would be torn apart. {NEW_FILE}")
        if area not in arrays and not plan.replaces and _splits(new, plan, book.values(sheet, area.top).get(area.left)):
            raise EditError(f"the merged cell {area} cannot hold a value for each of its rows. {NEW_FILE}")
        if plan.replaces and new.top in plan.cells and new.size != (1, 1):
            raise EditError(f"the {what} {area} would hide part of the new table. {NEW_FILE}")


def _splits(merged: Area, plan: Plan, old: Any) -> bool:
    """Whether the plan wants different values in a merged cell. A merged label is read in each of its rows."""
    top = plan.cells.get(merged.top, {})
    shown = top.get(merged.left, old)
    for row in range(merged.top, merged.bottom + 1):
        cells = plan.cells.get(row, {})
        if any(merged.holds(row, column) and value not in (None, shown) for column, value in cells.items()):
            return True
        if (
            isinstance(old, str)
            and shown != old
            and plan.rows.source(row) in plan.rows.items
            and merged.left not in cells
        ):
            return True
    return False


def _stored_values(book: Book, sheet: str, plan: Plan) -> Iterator[tuple[Place, Any]]:
    """Yields each value as its column stores it. Some sheets hold their numbers or dates as text."""
    as_text = {}
    for column, stored in plan.stored.items():
        samples = (row for row, text in zip(plan.records, stored.texts, strict=False) if text in stored.column.values)
        if (row := next(samples, None)) is not None:
            as_text[column] = isinstance(book.values(sheet, row).get(stored.position), str)
    for row, cells in sorted(plan.cells.items()):
        for column, value in cells.items():
            kind = plan.stored[column].column.kind if column in plan.stored else ""
            moment = as_datetime(value) if kind == "date" or isinstance(value, Moment) else None
            if value is None or value == "":
                value = None
            elif kind in ("int", "float", "date", "bool") and as_text.get(column):
                value = plan.spellers[column](value)
            elif moment and not moment.tzinfo and moment >= max(book.epoch, datetime(1900, 3, 1)):
                value = moment
            elif as_text.get(column) is False and isinstance(value, str) and _TIME.fullmatch(value):
                value = time.fromisoformat(value)
            elif not isinstance(value, bool) and not (is_number(value) and abs(value) < _largest(value)):
                value = str(value)
            if isinstance(value, str) and len(value) > MAX_TEXT:
                place = address((sheet, row, column))
                raise EditError(f"{place} would get {len(value):,} characters; a cell holds {MAX_TEXT:,}. Use CSV.")
            yield (sheet, row, column), value


def _largest(number: float) -> float:
    """A cell's number is a float, which would change the last digits of a longer whole number."""
    return 2**53 if isinstance(number, int) else math.inf


def _moved(mover: Mover, place: Place) -> Place | None:
    if place[0] != mover.sheet:
        return place
    cell = mover.cell(place[1], place[2])
    return None if cell is None else (place[0], *cell)


def _move(book: Book, mover: Mover, formulas: dict[Place, str]) -> dict[Place, str]:
    moved = {}
    for place, formula in formulas.items():
        new_place, new = _moved(mover, place), formula
        if new_place:
            overwritten = place[0] == mover.sheet and new_place[2] in mover.plan.cells.get(new_place[1], ())
            try:
                new = book.change_areas(formula, mover.follow(f"the formula in {address(place)}", formula, place))
                moved[new_place] = new
            except EditError:
                if not overwritten:
                    raise
        if (new_place, new) != (place, formula):
            book.set_formula(place, new)
    book.move(mover)
    arrays = {_moved(mover, place): area for place, area in book.arrays.items()}
    book.arrays = {place: area for place, area in arrays.items() if place}
    return moved


def _fill_down(book: Book, mover: Mover, formulas: dict[Place, str]) -> set[Place]:
    """Gives new records the formula of each column that is computed, and returns those cells."""
    plan, sheet, filled = mover.plan, mover.sheet, set()
    kept = [row for row in plan.rows.placed if plan.rows.source(row) is not None]
    for column in plan.stored if plan.models else ():
        if 2 * sum((sheet, row, column) in formulas for row in kept) <= len(kept):
            continue
        for row, model in plan.models.items():
            source = plan.rows.moved(model)
            if source is None or (sheet, source, column) in book.arrays:
                continue
            formula = formulas.get((sheet, source, column), "")

            def shift(_: str | None, area: Area, rows: int = row - source) -> Area:
                return area.shifted(rows, 0)

            copy = book.change_areas(formula, shift)
            if copy != formula or "[" in book.in_excel_notation(formula) or "ROW(" in formula:
                formulas[sheet, row, column] = copy
                filled.add((sheet, row, column))
    for place in sorted(filled):
        book.set_formula(place, formulas[place])
    return filled

"""Whether the columns that a program uses hold values, written in a way that it understands."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from ..programs.filters import Filters, fold_name
from .contents import DAY_FIRST, MONTH_FIRST, Cells, Contents, form_of
from .observed import Observed, SeenColumn
from .refutation import Finding

_DATE_FORM = re.compile(r"Y[-/.]N[-/.]N|N([-/.])[Na]\1[NY]|N\.? a\.? Y|a\.? N,? Y")
_NUMBER_FORM = re.compile(r"9|[^NYa]*a?[^NYa]*[NY][NY,.' ]*[^NYa]*a?[^NYa]*")
_PART_OF_DATE = re.compile(r"(?=.*[-/.])(?=.*[NY])[-/.NY]+|a?[-/]a[-/]Y?|(?:N )?a Y")
_ORDERS = {DAY_FIRST, MONTH_FIRST}
_FULL = 0.9
_EXAMPLES = str.maketrans({"Y": "YYYY", "N": "NN", "a": "Aaa", "9": "NN"})


def unfit_columns(
    files: Mapping[str, Contents], filters: Filters, cleaned: Sequence[str], known: Observed | None
) -> Iterator[Finding]:
    """`cleaned` are the files that came through `read_table`, which reads numbers and dates in any spelling."""
    expected = _date_spellings(filters)
    for path, contents in files.items():
        for table in contents.tables:
            by_place = filters.splits and not any(column.used for column in table) and path not in cleaned
            for column in (column for column in table if column.rows and (column.used or by_place)):
                before = known.columns.get(column.name) if known else None
                has_new = known is not None and not contents.headers <= known.headers
                yield from _emptied(path, column, table, filters, before, has_new)
                if path not in cleaned:
                    yield from _unfit_forms(path, column, filters, expected, before)
        if contents.is_text and not filters.parses_dates:
            yield from _unfit_dates(path, contents.line_dates, expected, filters)
            if known and known.line_dates and expected and not contents.line_dates:
                yield Finding("date-form", f"The program looks for a date, but the lines of {path} no longer have one.")


def seen_columns(files: Mapping[str, Contents]) -> dict[str, SeenColumn]:
    by_name: dict[str, list[Cells]] = {}
    for table in (table for contents in files.values() for table in contents.tables):
        for column in [column for column in table if column.used] or table:
            by_name.setdefault(column.name, []).extend([column] if column.rows else [])
    return {name: _seen(parts) for name, parts in list(by_name.items())[:100] if parts}


def _seen(parts: Sequence[Cells]) -> SeenColumn:
    whole = Cells("", True, forms={form for part in parts for form in part.forms})
    whole.values = {value for part in parts for value in part.values}
    typed = [form for form in whole.forms if form == "9" or _DATE_FORM.match(form)]
    return SeenColumn(
        filled=min(part.filled / part.rows for part in parts),
        forms=set(map(_coarse, whole.forms)) if typed and 2 * len(typed) >= len(whole.forms - _ORDERS) else set(),
        values={value[:200] for value in whole.values} if whole.is_categories and not typed else set(),
        repeats=sum(part.filled for part in parts) >= 1.5 * len(whole.values),
    )


def _coarse(form: str) -> str:
    """Returns the same form for 850 € and 1200 €."""
    return form if _DATE_FORM.match(form) else form.replace("Y", "N")[:60]


def _emptied(
    path: str, column: Cells, table: Sequence[Cells], filters: Filters, before: SeenColumn | None, has_new: bool
) -> Iterator[Finding]:
    """`has_new` says whether the file has a column that the confirmed run did not see."""
    where, blank = f"The column {column.name} of {path}", column.rows - column.filled
    if not blank or fold_name(column.name) in filters.assigned:
        return
    for other in table if column.used else ():
        takes_over = other.filled == blank or (other.filled and not column.filled)
        is_namesake = not other.used and fold_name(other.name).startswith(fold_name(column.name))
        if takes_over and is_namesake and "9" in other.forms | column.forms:
            said = f"{where} is empty in {blank} of {column.rows} rows, and the program does not read {other.name}."
            yield Finding("empty-column", said, f"{column.name} beside {other.name}")
    if filters.expects_blanks:
        return
    if before:
        # A column that had gaps before, such as one of refunds, may have no value at all today.
        moved = has_new and before.filled > 0 and (before.filled == 1 or not column.filled)
        if (moved and before.forms) or (before.filled >= _FULL and not column.filled and (column.used or before.forms)):
            yield Finding("empty-column", f"{where} is now empty in {blank} of {column.rows} rows.")
    elif column.used and not column.filled and filters.adds_up:
        yield Finding("empty-column", f"{where} holds no values.", f"{column.name} empty")


def _unfit_forms(
    path: str, column: Cells, filters: Filters, expected: set[str], before: SeenColumn | None
) -> Iterator[Finding]:
    where, forms = f"{column.name} in {path}", column.forms - _ORDERS
    if not filters.parses_dates:
        yield from _unfit_dates(where, forms, expected, filters)
    if column.used and "9" in forms and filters.adds_up and not (filters.rewrites or filters.strips):
        for form in sorted(form for form in forms - {"9"} if _NUMBER_FORM.fullmatch(form) and "a" not in form):
            said = f"The program takes {where} for plain numbers, but some are written like {_example(form)}."
            yield Finding("number-form", said, f"{column.name} as {_coarse(form)}")
    if not (before and before.forms and (column.used or expected or "9" in before.forms)):
        return
    for form in sorted(form for form in forms if _coarse(form) not in before.forms):
        kind = "date-form" if any(map(_DATE_FORM.match, before.forms)) else "number-form"
        yield Finding(kind, f"Values of {where} are now written like {_example(form)}, which the program has not met.")
    if (order := column.forms & _ORDERS - before.forms) and before.forms & _ORDERS:
        yield Finding("date-form", f"Dates of {where} now have the {min(order)}.")


def _unfit_dates(where: str, forms: set[str], expected: set[str], filters: Filters) -> Iterator[Finding]:
    for form in sorted(filter(_DATE_FORM.match, forms)) if expected else ():
        splits = any(mark in form for mark in filters.texts & {"/", ".", "-"})
        if not splits and not any(spelling in form for spelling in expected):
            said = f"The program looks for dates like {_example(min(expected))}, but {where} has {_example(form)}."
            yield Finding("date-form", said, f"dates as {form}")


def _date_spellings(filters: Filters) -> set[str]:
    """Returns the forms of the dates, and parts of dates, that the program compares its data with."""
    compared = {form_of(each.value) for each in filters.comparisons if isinstance(each.value, str)}
    spellings = set(filter(_PART_OF_DATE.fullmatch, compared))
    formats = (text for text in filters.texts if re.fullmatch(r"(?:[-/., ]*%-?[YymdbB]){2,3}[-/.]?", text))
    if filters.compares_clock:
        spellings |= {form_of(date(2001, 12, 31).strftime(text)) for text in formats} or {"Y-N-N"}
    # SQLite's functions know no other form.
    if any(re.search(r"(?is)\bselect\b.*\b(?:strftime|date|julianday)\(", text) for text in filters.texts):
        spellings.add("Y-N-N")
    return spellings - {"9"}


def _example(form: str) -> str:
    return '"{}"'.format("".join(filter(str.isprintable, form[:30].translate(_EXAMPLES))))

"""Spells a value as the other cells of its column are spelled."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any

from ..tables.columns import Column
from .date_forms import DateForm
from .values import as_datetime, is_number

_SAMPLE = 300
_NUMBER = re.compile(r"(\D*?)([.,]?\d(?:[\d.,' \u00a0\u202f\u2009\u2019]*\d)?)(\D*)")


@dataclass(frozen=True)
class _Figure:
    """How one cell spells its number. `mark` is empty if the cell does not show it."""

    negative: bool
    before: str
    after: str
    mark: str
    group: str
    decimals: int
    padded: bool
    lakhs: bool


def _figures(column: Column) -> list[_Figure]:
    found = []
    for text, value in islice(column.values.items(), _SAMPLE):
        if not is_number(value) or not (parts := _NUMBER.fullmatch(text)):
            continue
        for mark in ".,":
            whole, shown, fraction = parts[2].partition(mark)
            digits, group = re.sub(r"\D", "", whole), re.sub(r"\d", "", whole)[:1]
            if (not fraction or fraction.isdecimal()) and float(f"0{digits}.{fraction}") == float(abs(value)):
                lakhs = bool(re.search(r"\d\D\d\d\D\d{3}$", whole))
                shown = shown or {".": ",", ",": "."}.get(group, "")
                found.append(
                    _Figure(value < 0, parts[1], parts[3], shown, group, len(fraction), fraction[-1:] == "0", lakhs)
                )
                break
    return found


def _commonest(items: Iterable[Any], default: Any) -> Any:
    counts = Counter(items)
    return counts.most_common(1)[0][0] if counts else default


def decimal_mark(columns: Sequence[Column]) -> str:
    """Returns the mark that the file's numbers show, or a point."""
    numbers = (column for column in columns if column.kind in ("int", "float"))
    return str(_commonest((each.mark for column in numbers for each in _figures(column) if each.mark), "."))


class Speller:
    """Spells the values of one column, which is None if it is new. No digit is rounded away to fit the form."""

    def __init__(self, column: Column | None, mark: str) -> None:
        self.column, self.file_mark = column or Column("", "empty", ()), mark

    def __call__(self, value: Any) -> str:
        if value is None:
            return self._missing
        if isinstance(value, bool):
            return self._truths[value]
        if is_number(value):
            return self._number(value)
        if self.column.kind == "date" and (moment := as_datetime(value)):
            return self._dates.spell(moment) or str(value)
        return str(value)

    @cached_property
    def _missing(self) -> str:
        column = self.column
        if column.doubt or column.kind not in ("int", "float", "date", "bool"):
            return ""
        strays = set(column.strays)
        return str(_commonest((cell for cell in column.cells if cell not in column.values and cell not in strays), ""))

    @cached_property
    def _truths(self) -> dict[bool, str]:
        seen = {value: text for text, value in self.column.values.items() if isinstance(value, bool)}
        other = next(iter(seen.values()), "True")
        case = str.upper if other.isupper() else str.lower if other.islower() else str
        return {True: case("True"), False: case("False")} | seen

    @cached_property
    def _dates(self) -> DateForm:
        samples = [(text, as_datetime(value)) for text, value in islice(self.column.values.items(), _SAMPLE)]
        return DateForm([(text, moment) for text, moment in samples if moment], bool(self.column.flipped))

    @cached_property
    def _numbers(self) -> tuple[str, str, bool, dict[bool, int], dict[bool, tuple[str, str]]]:
        """The mark, the grouping, the decimals of whole and other numbers, and what surrounds each sign's digits."""
        seen = _figures(self.column)
        mark = _commonest((each.mark for each in seen if each.mark), self.file_mark)
        group = _commonest((each.group for each in seen if each.group not in ("", mark)), "")
        decimals = {
            True: min((each.decimals for each in seen), default=0),
            False: min((each.decimals for each in seen if each.decimals), default=0),
        }
        alike = len({each.decimals for each in seen}) == 1 and decimals[True] < 3
        if not alike and not any(each.padded for each in seen):  # The column gives each number the digits it needs.
            decimals = {True: 0, False: 0}
        minus = _commonest(((each.before, each.after) for each in seen if each.negative), None)
        unsigned = tuple(re.sub(r"[-\u2212\u2013()]|\s*(?i:dr|cr)\.?$", "", part) for part in minus or ("", ""))
        plus = _commonest(((each.before, each.after) for each in seen if not each.negative), unsigned)
        signs = {False: plus, True: minus or ("-" + plus[0].replace("+", ""), plus[1])}
        return mark, group, any(each.lakhs for each in seen), decimals, signs

    def _number(self, value: float) -> str:
        if isinstance(value, float) and not (math.isfinite(value) and (not value or 1e-9 < abs(value) < 1e18)):
            return repr(value).replace(".", self._numbers[0])
        mark, group, lakhs, decimals, signs = self._numbers
        # A spreadsheet shows 15 digits too: what follows them is the noise of binary arithmetic.
        exact = isinstance(value, int) or value.is_integer()
        digits = str(abs(int(value))) if exact else format(Decimal(f"{abs(value):.15g}"), "f")
        whole, _, fraction = digits.partition(".")
        fraction = fraction.ljust(decimals[not fraction], "0")
        if group:
            whole = re.sub(r"(?<=\d)(?=(?:\d\d)*\d{3}$)" if lakhs else r"(?<=\d)(?=(?:\d{3})+$)", group, whole)
        before, after = signs[value < 0]
        return f"{before}{whole}{mark if fraction else ''}{fraction}{after}"

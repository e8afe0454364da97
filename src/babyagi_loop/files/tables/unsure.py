"""Cells that cannot be read for sure. They can be shown and saved, and refuse arithmetic with the reason."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from .grid import TableError
from .quantities import Order


class _Refusing:
    """A cell that can be shown and saved, but answers arithmetic and ordering with the reason why it cannot."""

    reason: str

    def _refuse(self, *_: object) -> NoReturn:
        raise TableError(self.reason)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __int__ = __round__ = _refuse


class Stray(_Refusing, str):
    """A word in a column of numbers or dates."""


class Quantity(str):
    """Text that states an amount or a partial date. It is ordered by its value, and refuses to be added up."""

    order: Order
    reason: str

    def _compare(self, other: object, test: Callable[[Any, Any], bool], sorting: bool = False) -> bool:
        if not isinstance(other, Quantity):
            if not isinstance(other, str):
                raise TableError(self.reason)
            return test(str(self), other)
        # Sorting and grouping use < and >, and may put unlike units side by side. Pandas' max and min use <= and >=.
        if self.order[0] != other.order[0] and not sorting:
            raise TableError(self.reason)
        return test((self.order, str(self)), (other.order, str(other)))

    def __lt__(self, other: object) -> bool:
        return self._compare(other, operator.lt, sorting=True)

    def __le__(self, other: object) -> bool:
        return self._compare(other, operator.le)

    def __gt__(self, other: object) -> bool:
        return self._compare(other, operator.gt, sorting=True)

    def __ge__(self, other: object) -> bool:
        return self._compare(other, operator.ge)

    def __add__(self, other: Any) -> str:
        if type(other) is not str:
            raise TableError(self.reason)
        return str(self) + other

    def __mul__(self, other: object) -> NoReturn:
        raise TableError(self.reason)

    __rmul__ = __mul__


class Ambiguous(_Refusing):
    """A cell with two readings. It is not text, so that nothing can parse it by a guess."""

    def __init__(self, text: str, reason: str) -> None:
        self.text, self.reason = text, reason

    def __repr__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ambiguous) and str(other)[:1].isdigit():
            self._refuse()
        return self.text == str(other)

    def __getitem__(self, part: slice) -> NoReturn:
        self._refuse()

    __iter__ = None  # With __getitem__ alone, pandas would take a cell for a sequence.

    def __getattr__(self, name: str) -> Any:
        if name in ("startswith", "endswith", "split", "replace", "strip", "year", "month", "day", "strftime"):
            self._refuse()
        raise AttributeError(name)

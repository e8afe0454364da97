"""Cells that cannot be read for sure. They can be shown and saved, and refuse arithmetic with the reason."""

from typing import Any, NoReturn

from .layout import TableError


class _Refusing:
    """A cell that can be shown and saved, but answers arithmetic and ordering with the reason why it cannot."""

    reason: str

    def _refuse(self, *_: object) -> NoReturn:
        raise TableError(self.reason)

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __rtruediv__ = _refuse
    __lt__ = __le__ = __gt__ = __ge__ = __float__ = __int__ = __round__ = _refuse


class Stray(_Refusing, str):
    """A word in a column of numbers."""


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

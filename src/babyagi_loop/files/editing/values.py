"""A frame's cells as plain Python values. Importing this module imports pandas."""

import numbers
import re
from collections.abc import Hashable
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

_SIMPLE = frozenset({str, int, float, type(None)})
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)


class Moment(str):
    """The ISO text of a value that the program holds as a date, and not as text."""


def plain_values(series: Any) -> list[Any]:
    """Returns None, bool, int, float, str, Moment, list or dict for each cell."""
    if series.dtype == "float32":  # Widened, 0.1 would be 0.10000000149.
        series = series.astype(str).astype(float)
    cells = series.astype(object).where(series.notna(), None).tolist()
    return cells if set(map(type, cells)) <= _SIMPLE else list(map(_plain, cells))


def _plain(value: Any) -> Any:
    if type(value) in _SIMPLE or isinstance(value, list | dict):
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    if isinstance(value, datetime):
        return Moment(value.date().isoformat() if value.time() == time() and not value.tzinfo else value.isoformat(" "))
    if isinstance(value, date):
        return Moment(value.isoformat())
    if isinstance(value, numbers.Real | Decimal):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    return str(value)


def as_datetime(value: object) -> datetime | None:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) and _ISO.fullmatch(value) else None
    except ValueError:
        return None


def is_number(value: object) -> bool:
    return type(value) in (int, float)


def keys(values: list[Any], dates: bool = False) -> list[Hashable]:
    """Returns stand-ins that are equal where the values mean the same: 5 and 5.0 do, and 1 and True do not."""
    if dates:
        values = [as_datetime(value) or value for value in values]
    return [(repr(value),) if isinstance(value, bool | list | dict) else value for value in values]

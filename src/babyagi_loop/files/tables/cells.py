"""What one cell's text can mean. Where it has two readings both are returned, and its column decides."""

import re
from datetime import date
from typing import Self

Number = int | float

MISSING = frozenset(
    {"", "-", "--", "---", "\u2013", "\u2014", "?", ".", "na", "n/a", "n.a.", "nan", "nat", "none", "null", "nil"}
    | {"<na>", "\\n", "(blank)", "missing", "unknown", "#n/a", "#na"}
)
BOOLEANS = {"true": True, "false": False}

_PLAIN = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(\.[0-9]+)?")
_UNIT = r"(?:[A-Z]{0,2}\$|[€£¥₹₽₩₺₪%]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN|BRL|kr\.?|zł|Kč)"
_DRESSED = re.compile(
    rf"([-+(]?) ?({_UNIT}?) ?([-+(]?) ?([0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]{{1,3}})?)"
    rf" ?([-)]?) ?({_UNIT}?)(\)?)"
)
_SIGNS = {"": 1, "+": 1, "-": -1, "()": -1}
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u00a0\u202f\u2009\u2019", "--   '")
# The second form of grouping is India's: 12,34,567.
_WITH_POINT = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[,' ]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?(?:[eE].+)?")
_WITH_COMMA = re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d+)?(?:[eE].+)?")
_FROM_POINT = str.maketrans("", "", ",' ")
_FROM_COMMA = str.maketrans(",", ".", ".' ")
# Leading zeros, a phone number, more digits than an integer column holds, an IP address.
_CODE = re.compile(r"0\d+|\+\d[\d ]{7,}|\d{19,}|(?:[12]\d\d\.){3}[12]\d\d")

_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_ENGLISH.split(), 1) for size in (3, 4, 9)}
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/., ]{1,2})(\d{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]{1,2}(\d{1,4})"
    r"(?:(?:T|,? {1,2}| at )(\d{1,2})(:[0-5]\d(?::[0-5]\d(?:\.\d+)?)?) ?([ap]m)? ?(Z|UTC|GMT|[-+]\d\d:?\d\d)?)?",
    re.IGNORECASE | re.ASCII,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?", re.ASCII)


class Typed(str):
    """The text of a cell whose file states its value: a float, a list or an object."""

    value: object

    @classmethod
    def of(cls, value: object) -> Self:
        cell = cls(value)
        cell.value = value
        return cell


class Formula(str):
    """A spreadsheet formula that was saved without its result."""


def is_code(text: str) -> bool:
    """Whether these digits name something, so that reading them as a number would damage them."""
    return _CODE.fullmatch(text) is not None


def read_number(text: str) -> tuple[Number | None, Number | None, str] | None:
    """The value if the decimal mark is a point, the value if it is a comma, and the currency or percent sign."""
    if isinstance(text, Typed):
        return (text.value, text.value, "") if isinstance(text.value, float) else None
    if plain := _PLAIN.fullmatch(text):
        if plain[1] is None:
            whole = int(text)
            return whole, whole, ""
        if len(plain[1]) != 4:
            return float(text), None, ""
    match = len(text) < 50 and _DRESSED.fullmatch(text if text.isascii() else text.translate(_TYPOGRAPHY))
    if not match or is_code(text):
        return None
    digits, sign = match[4], _SIGNS.get(match[1] + match[3] + match[5] + match[7])
    if sign is None:
        return None
    point = sign * _value(digits.translate(_FROM_POINT)) if _WITH_POINT.fullmatch(digits) and digits != "." else None
    comma = sign * _value(digits.translate(_FROM_COMMA)) if _WITH_COMMA.fullmatch(digits) and digits != "," else None
    return None if point is None and comma is None else (point, comma, match[2] + match[6])


def _value(digits: str) -> Number:
    return int(digits) if digits.isdigit() and len(digits) < 19 else float(digits)


def read_date(text: str) -> tuple[str | None, str | None] | None:
    """The date as ISO text if the month comes first, and if the day does."""
    if _ISO.fullmatch(text):
        try:
            date.fromisoformat(text[:10])
        except ValueError:
            return None
        return text, text
    match = _DATE.fullmatch(text)
    if not match:
        return None
    first, mark, second, last = match.group(1, 2, 3, 4)
    if first.isalpha():
        orders = [(last, first, second)] * 2
    elif len(first) == 4:
        orders = [(first, second, last)] * 2
    elif second.isalpha() or (mark[0] == "." and (len(last) == 4 or len(first) == len(second) == 2)):
        orders = [(last, second, first)] * 2
    elif mark == "/" or (mark == "-" and len(last) == 4):
        orders = [(last, first, second), (last, second, first)]
    else:
        return None  # 1.2.10 is a version, and 26-03-01 has a third reading.
    time = _time(*match.group(5, 6, 7, 8)) if match[5] else ""
    month_first, day_first = (_day(*order) for order in orders)
    if time is None or not (month_first or day_first):
        return None
    return month_first and month_first + time, day_first and day_first + time


def _day(year: str, month: str, day: str) -> str | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if year < "69" else 1900
    try:
        return date(century + int(year), int(_MONTHS.get(month.lower(), month)), int(day)).isoformat()
    except ValueError:
        return None


def _time(hour: str, rest: str, half: str | None, zone: str | None) -> str | None:
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    offset = "" if not zone else "Z" if zone.isalpha() else f"{zone[:3]}:{zone[-2:]}"
    return f" {hours:02}{rest}{offset}" if hours < 24 else None


def kind_of(text: str) -> str:
    """One of missing, number, date, bool and text. A code counts as a number: neither is a heading."""
    lower = text.lower()
    if lower in MISSING:
        return "missing"
    if lower in BOOLEANS:
        return "bool"
    if read_number(text) or is_code(text) or isinstance(text, Formula):
        return "number"
    return "date" if read_date(text) else "text"

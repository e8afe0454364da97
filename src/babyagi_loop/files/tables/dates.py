"""The dates that a cell's text can mean."""

import re
from datetime import date

from .locales import Months, day_halves, fold, is_weekday, month_of, western_figures

Readings = tuple[str | None, str | None]

ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:\d\d)?)?", re.ASCII)
_LETTER = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e])"
_NAME = rf"{_LETTER}{{3,15}}"
# An ordinal's ending, or a particle as in "15 de marzo de 2026".
_LINK = rf"(?:{_LETTER}{{1,2}}\b)?[-/., ]{{0,2}}(?:{_LETTER}{{1,3}} )??"
_FORMS = tuple(
    re.compile(rf"(?:(?P<weekday>{_LETTER}{{2,12}})(?:-{_LETTER}+)?\.?,? )??{form}(?![0-9])(?P<rest>.*)", re.DOTALL)
    for form in (
        r"(?P<a>[0-9]{1,4})(?P<mark>[-/., ]) ?(?P<b>[0-9]{1,2})[-/., '] ?(?P<c>[0-9]{1,4})",
        r"(?P<year>[0-9]{4}) ?(?:[^ -~]|:) ?(?P<month>[0-9]{1,2}) ?(?:[^ -~]|:) ?(?P<day>[0-9]{1,2})",
        rf"(?P<day>[0-9]{{1,2}}){_LINK}(?P<name>{_NAME})[-/., ]{{0,2}}(?:{_LETTER}{{1,3}} )?'?(?P<year>[0-9]{{2,4}})",
        rf"(?P<name>{_NAME})[-/., ]{{1,2}}(?P<day>[0-9]{{1,2}})(?:{_LETTER}{{2}})?[-/., ]{{1,2}}"
        r"(?P<clock>\d\d:\d\d:\d\d (?:[A-Z]{3,4} )?)?(?P<year>[0-9]{2,4})(?!:)",
        rf"(?P<year>[0-9]{{4}})[-/., ]{{1,2}}(?P<name>{_NAME})[-/., ]{{1,2}}(?P<day>[0-9]{{1,2}})",
    )
)
_TWO_NUMBERS = re.compile(r"\d\D+\d")
_TIME_FIRST = re.compile(r"(\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?),? (.+)")
_FOREIGN_HALF = re.compile(r" (?:([^ -\u036f]+) ?)?(\d\d?:\d\d(?::\d\d)?)(?: ([^ -\u036f]\D*))?$")
_TIME = re.compile(
    rf"(?:T|[-,_ ]+(?:{_LETTER}{{1,3}} )?)([0-9]{{1,2}})([:.h][0-5][0-9](?:[:.][0-5][0-9](?:[.,:][0-9]+)?)?)"
    r" ?(?:([ap])\.? ?m\.?)? ?(?:(?:UTC|GMT)?([-+]\d\d(?::?\d\d)?)|(Z|UTC|GMT))?"
    r"(?: ?[a-z]{1,5}| ?[(\[][\w :.+/-]+[)\]]| [a-z]+/[\w/]+)?",
    re.IGNORECASE,
)
# A closing point, a letter for "year", or a weekday in brackets.
_CLOSING = re.compile(rf"\.?(?: ?{_LETTER}\.| ?[^\x00-\x7f](?!\w)| ?\({_LETTER}+\))?")
_SECOND_DATE = re.compile(rf" \(?(?:{_LETTER}+[.:]? ){{1,3}}([0-9][^)]*)\)?")
_PARTIAL = re.compile(
    rf"(?:([0-9]{{1,2}})[-. ]{{0,2}}({_NAME})\.?|({_NAME}|[0-9]{{1,2}}(?=/\d{{4}}))[-/. ]+([0-9]{{1,4}}))"
)


def _match(text: str) -> re.Match[str] | None:
    if not 5 < len(text) < 80 or not _TWO_NUMBERS.search(text):
        return None
    text = western_figures(text).strip("'")
    if ":" in text[:3] and (turned := _TIME_FIRST.fullmatch(text)):
        text = f"{turned[2]} {turned[1]}"
    return next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)


def month_name(text: str) -> str | None:
    """The word that stands for the month in a date."""
    match = None if ISO.fullmatch(text) else _match(text)
    return match.groupdict().get("name") if match else None


def read_date(text: str, months: Months | None = None, yearfirst: bool = False) -> Readings | None:
    """The date as ISO text if the month comes first, and if the day does. Of two dates in a cell, the first counts."""
    if ISO.fullmatch(text):
        try:
            date.fromisoformat(text[:10])
        except ValueError:
            return None
        return text, text
    if not (match := _match(text)):
        return None
    parts = match.groupdict()
    time = _time(f" {parts['clock'].strip()}" if parts.get("clock") else parts["rest"])
    if time is None or (parts["weekday"] and not is_weekday(parts["weekday"])):
        return None
    if name := parts.get("name"):
        month = months.get(fold(name)) if months else month_of(name)
        orders = [(parts["year"], str(month or 0), parts["day"])] * 2
    elif "year" in parts:
        orders = [(parts["year"], parts["month"], parts["day"])] * 2
    else:
        orders = _orders(parts["a"], parts["mark"], parts["b"], parts["c"], yearfirst)
    month_first, day_first = (_day(*order) for order in orders) if orders else (None, None)
    if not (month_first or day_first):
        return None
    return month_first and month_first + time, day_first and day_first + time


def _orders(first: str, mark: str, second: str, last: str, yearfirst: bool) -> list[tuple[str, str, str]]:
    padded = len(first) == len(second) == len(last) == 2
    if len(first) == 4 or (yearfirst and padded):
        return [(first, second, last)] * 2
    if mark == "." and (len(last) == 4 or padded):
        return [(last, second, first)] * 2 if int(second) <= 12 or padded else [(last, first, second), ("", "", "")]
    if mark == "/" or (mark == "-" and (len(last) == 4 or padded)):
        return [(last, first, second), (last, second, first)]
    return []  # 1.2.10 is a version.


def _day(year: str, month: str, day: str) -> str | None:
    if len(year) not in (2, 4):
        return None
    century = 0 if len(year) == 4 else 2000 if year < "69" else 1900
    try:
        return date(century + int(year), int(month), int(day)).isoformat()
    except ValueError:
        return None


def _time(rest: str) -> str | None:
    """The time of day in what follows a date, or "" if there is none. None if something else follows."""
    if _CLOSING.fullmatch(rest) or ((second := _SECOND_DATE.fullmatch(rest)) and _match(second[1])):
        return ""
    if not rest.isascii() and (foreign := _FOREIGN_HALF.search(rest)):
        word = (foreign[1] or foreign[3] or "").replace(".", "")
        if word and word in day_halves():
            rest = f"{rest[: foreign.start()]} {foreign[2]} {day_halves()[word]}m"
    closing = _CLOSING.match(rest)
    if not (match := _TIME.fullmatch(rest, closing.end() if closing else 0)):
        return None
    hour, clock, half, offset, utc = match.groups()
    hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
    minutes = re.sub(r"[.h]", ":", clock[:6]) + re.sub("[,:]", ".", clock[6:])
    zone = "Z" if utc else f"{offset[:3]}:{offset[3:].lstrip(':') or '00'}" if offset else ""
    return f" {hours:02}{minutes}{zone}" if hours < 24 else None


def read_partial_date(text: str) -> tuple[int, int] | None:
    """What orders a date that lacks its day or its year: (2026, 3) for "Mar 2026", and (3, 15) for "15 Mar"."""
    if not (match := _PARTIAL.fullmatch(text)):
        return None
    name = match[2] or match[3]
    month = int(name) if name.isdigit() else month_of(name)
    if not month or month > 12:
        return None
    if match[1]:
        return month, int(match[1])
    is_year = len(match[4]) == 4 or "-" in text
    return (int(match[4]), month) if is_year else (month, int(match[4]))

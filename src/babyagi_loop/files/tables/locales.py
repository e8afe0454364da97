"""Currencies and month names from Babel's data, loaded when a cell first needs them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

Months = Mapping[str, int]

_MARKS = str.maketrans(
    "\u2212\u2013\u25b3\uff0d\uff0b\u00a0\u202f\u2009\u2019\uff0c\u066c\uff0e\u066b\uff0f\uff1a\uff05",
    "----+   ',,../:%",
    "\u200e\u200f\u202a\u202b\u202c",
)


def western_figures(text: str) -> str:
    """The text with the digits of any script, and the signs and marks that go with them, in ASCII."""
    return text if text.isascii() else re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text.translate(_MARKS))


def fold(word: str) -> str:
    """The word in lower case, without accents or a closing point."""
    letters = unicodedata.normalize("NFD", word.casefold().rstrip("."))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _data(locale: str) -> Any:
    from babel import localedata

    return localedata.load(locale, merge_inherited=False) if localedata.exists(locale) else {}


@cache
def _locales() -> list[str]:
    """Every language that is official somewhere, alone and with each such country."""
    from babel.core import get_global

    names = {
        name
        for territory, languages in get_global("territory_languages").items()
        for language, facts in languages.items()
        if facts["official_status"]
        for name in (language.partition("_")[0], language, f"{language}_{territory}")
    }
    return sorted(names)


@cache
def currency_codes() -> frozenset[str]:
    from babel.core import get_global

    return frozenset(get_global("all_currencies"))


@cache
def currency_symbols() -> frozenset[str]:
    """Symbols without their closing point, and outside the Latin script the start of a country's name for its money."""
    from babel.core import get_global

    found: set[str] = set()
    for locale in _locales():
        language, _, territory = locale.rpartition("_")
        for code, _, ended, _ in get_global("territory_currencies").get(territory, ()) if language else ():
            words = _data(language).get("currency_names", {}).get(code, "").split()[-1:]
            found.update(word[:3] for word in words if min(word) > "\u036f" and not ended)
        data = _data(locale)
        found.update(data.get("currency_symbols", {}).values())
        names = (forms.get("other", "") for forms in data.get("currency_names_plural", {}).values())
        found.update(name for name in names if len(name) == 1)
    return frozenset(symbol.strip(".\u200e\u200f") for symbol in found)


def _month_names(locale: str) -> Iterator[tuple[str, int]]:
    for widths in _data(locale).get("months", {}).values():
        for names in (widths.get("wide"), widths.get("abbreviated")):
            if isinstance(names, dict):  # Otherwise it is an alias of another list.
                yield from ((fold(name.split()[-1]), number) for number, name in names.items())


@cache
def _months(locale: str) -> Months:
    """The locale's month names, and the shortenings of them that fit only one month."""
    names = dict(_month_names(locale))
    short: dict[str, set[int]] = {}
    for name, number in names.items():
        consonants = name[0] + "".join(letter for letter in name[1:] if letter not in "aeiou")
        for form in (name[:3], name[:4], consonants):
            short.setdefault(form, set()).add(number)
    return {form: min(numbers) for form, numbers in short.items() if len(numbers) == 1 and len(form) > 2} | names


@cache
def _any_months() -> Months:
    return {name: number for locale in _locales() for name, number in _months(locale).items()}


def month_of(word: str) -> int | None:
    """The month that the word names in English, or else in some language."""
    name = fold(word)
    return _months("en").get(name) or (_any_months().get(name) if len(name) > 2 else None)


def months_of(words: Iterable[str]) -> Months | None:
    """The months in the language that has most of these names. None if two such languages disagree."""
    names = set(map(fold, words))
    if names <= _months("en").keys():
        return _months("en")

    def fit(locale: str) -> tuple[int, int]:
        return len(names & _months(locale).keys()), len(names & dict(_month_names(locale)).keys())

    best = max(map(fit, _locales()))
    first, *others = (_months(locale) for locale in _locales() if fit(locale) == best)
    agreed = all(other.get(name, first[name]) == first[name] for other in others for name in names & first.keys())
    return first if agreed else None


@cache
def day_halves() -> Mapping[str, str]:
    """Maps the words for a.m. and p.m. in other scripts than Latin, without their points, to a or p."""
    widths = (
        each for data in map(_data, _locales()) for each in data.get("day_periods", {}).get("format", {}).values()
    )
    names = ((each.get(half, ""), half[0]) for each in widths if isinstance(each, dict) for half in ("am", "pm"))
    pairs = {(name.replace(".", ""), half) for name, half in names if name > "\u036f"}
    return {name: half for name, half in pairs if not {(name, "a"), (name, "p")} <= pairs}


@cache
def _weekdays(locale: str) -> frozenset[str]:
    lists = (names for widths in _data(locale).get("days", {}).values() for names in widths.values())
    names = [fold(name).partition("-")[0] for each in lists if isinstance(each, dict) for name in each.values()]
    return frozenset(form for name in names for form in (name, name[:4]))


def is_weekday(word: str) -> bool:
    name = fold(word)
    return name in _weekdays("en") or any(name in _weekdays(locale) for locale in _locales())

"""Learns how a column writes its dates, from cells whose dates are known."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

_Field = Callable[[datetime], str]
_TOKEN = re.compile(r"\d+|[^\W\d_]+|[\W_]+")


def _numeric(part: str, padded: bool) -> _Field:
    return lambda moment: f"{getattr(moment, part):0{2 if padded else 1}}"


def _ordinal(moment: datetime) -> str:
    return "th" if 10 < moment.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(moment.day % 10, "th")


def _digit_fields(dayfirst: bool, padded: bool) -> Iterator[tuple[str, _Field]]:
    """Yields what a run of digits can stand for, the likeliest first."""
    yield "year", lambda moment: f"{moment.year:04}"
    yield "year month day", lambda moment: f"{moment:%Y%m%d}"
    yield "year month day", lambda moment: f"{moment:%d%m%Y}" if dayfirst else f"{moment:%m%d%Y}"
    yield "year month day", lambda moment: f"{moment:%m%d%Y}" if dayfirst else f"{moment:%d%m%Y}"
    yield "year month day hour minute second", lambda moment: f"{moment:%Y%m%d%H%M%S}"
    yield "year month day", lambda moment: str((moment.replace(tzinfo=None) - datetime(1899, 12, 30)).days)
    for part in ("day", "month") if dayfirst else ("month", "day"):
        yield from ((part, _numeric(part, pad)) for pad in (padded, not padded))
    yield "year", lambda moment: f"{moment:%y}" if 1969 <= moment.year <= 2068 else str(moment.year)
    for part in ("hour", "minute", "second"):
        yield from ((part, _numeric(part, pad)) for pad in (True, False))


def _word_fields() -> Iterator[tuple[str, _Field]]:
    from babel import Locale, localedata

    yield "ordinal", _ordinal
    yield "half", lambda moment: "AM" if moment.hour < 12 else "PM"
    yield "half", lambda moment: "am" if moment.hour < 12 else "pm"
    widespread = ["en", "de", "fr", "es", "it", "pt", "nl"]
    for language in widespread + sorted(name for name in localedata.locale_identifiers() if len(name) == 2):
        locale = Locale(language)
        for width in ("abbreviated", "wide"):
            for case in (str, str.upper, str.lower, str.title):
                months = {key: case(name).rstrip(".") for key, name in locale.months["format"][width].items()}
                days = {key: case(name).rstrip(".") for key, name in locale.days["format"][width].items()}
                yield "month", lambda moment, names=months: names[moment.month]  # type: ignore[misc]
                yield "weekday", lambda moment, names=days: names[moment.weekday()]  # type: ignore[misc]


class DateForm:
    def __init__(self, samples: Sequence[tuple[str, datetime]], dayfirst: bool) -> None:
        self._fields: list[_Field] = []
        self._parts: set[str] = set()
        shapes = [re.sub(r"\d+", "0", re.sub(r"[^\W\d_]+", "a", text)) for text, _ in samples]
        if not shapes:
            return
        usual = Counter(shapes).most_common(1)[0][0]
        alike = [sample for sample, shape in zip(samples, shapes, strict=True) if shape == usual]
        self._moments = [moment for _, moment in alike]
        self._zone = self._moments[0].utcoffset()
        places = list(zip(*(_TOKEN.findall(text) for text, _ in alike), strict=True))
        words = {token.lower() for tokens in places for token in tokens}
        self._twelve = not words.isdisjoint(("am", "pm"))
        date_part = re.split(r"\d+:", " ".join(text for text, _ in alike[:1]))[0]
        padded = not any(len(token) == 1 and token.isdigit() for tokens in places[:5] for token in tokens)
        padded = padded and not re.search(r"[^\W\d]{3}.* |\d [^\W\d]{3}", date_part)
        for tokens in places:
            if field := self._learn(tokens, dayfirst and "year" not in self._parts, padded):
                self._fields.append(field)
            else:
                self._parts.clear()
                return

    def _learn(self, tokens: Sequence[str], dayfirst: bool, padded: bool) -> _Field | None:
        first = tokens[0]
        candidates: Iterator[tuple[str, _Field]] = iter(())
        if first.isdigit():
            candidates = _digit_fields(dayfirst, padded)
        elif first.isalpha() and first not in ("T", "Z", "UTC", "GMT", "at", "de"):
            candidates = _word_fields()
        for parts, field in candidates:
            if parts == "hour" and self._twelve:
                field = self._on_twelve_hours(field)
            if self._parts.isdisjoint(parts.split()) and all(map(str.__eq__, map(field, self._moments), tokens)):
                self._parts.update(parts.split())
                return field
        return (lambda _: first) if len(set(tokens)) == 1 else None

    @staticmethod
    def _on_twelve_hours(field: _Field) -> _Field:
        return lambda moment: field(moment.replace(hour=moment.hour % 12 or 12))

    def spell(self, moment: datetime) -> str | None:
        """Returns None if the form cannot hold the whole of the value."""
        if not self._parts >= {"year", "month", "day"} or moment.microsecond or moment.utcoffset() != self._zone:
            return None
        text = "".join(field(moment) for field in self._fields)
        if not any(getattr(moment, part) for part in {"hour", "minute", "second"} - self._parts):
            return text
        if "hour" in self._parts or text.isdigit():
            return None
        return f"{text} {moment:%H:%M:%S}".removesuffix(":00")

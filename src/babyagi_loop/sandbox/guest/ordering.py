"""Notes rankings that are seldom meant: text by the alphabet, where "991" comes after "2500", and a tie of all."""

from __future__ import annotations

import re
from functools import wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .audit import Audit


def functions(code: str, audit: Audit) -> dict[str, Callable[..., Any]]:
    """Only those that the program does nothing with but call: pandas treats the real ones specially."""
    noted: list[str] = []

    def note(text: str) -> None:
        # Dates and times are rightly compared as text.
        if not noted and not re.search(r"\d{4}[-/_]?[01]\d|\d\d:\d\d", text[:200]):
            noted.append(text)
            audit.note("ranking", "by-alphabet", text[:40])

    def extreme(pick: Callable[..., Any]) -> Callable[..., Any]:
        def choose(*args: Any, key: Callable[[Any], Any] | None = None, **options: Any) -> Any:
            def rank(item: Any) -> Any:
                if type(value := key(item)) is str:  # type: ignore[misc]
                    note(value)
                return value

            best = pick(*args, key=rank if key else None, **options)
            if not key and type(best) is str and best:
                note(best)
            return best

        return choose

    def in_order(items: Any, /, **options: Any) -> list[Any]:
        ordered = sorted(items, **options)
        head = ordered[:1000]
        if not options.get("key") and all(type(item) is str and len(item) < 20 for item in head):
            numbers = [float(item) for item in head if item.strip().replace(".", "", 1).isdecimal()]
            if len(numbers) == len(head) and numbers != sorted(numbers, **options):
                note(head[0])
        return ordered

    watched = {"max": extreme(max), "min": extreme(min), "sorted": in_order}
    return {name: watched[name] for name in watched if set(re.findall(rf"(?<![.'\"])\b{name}\b(.?)", code)) == {"("}}


def watch_ties(series: Any, audit: Audit) -> None:
    """Of a column that holds each name once, the most common is merely the first."""

    def watched(pick: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(pick)
        def choose(self: Any, *args: Any, **options: Any) -> Any:
            best = pick(self, *args, **options)
            if self.name == "count" and len(self) > 1 and self.max() == 1:
                audit.note("ranking", "all-tied", str(best)[:40])
            return best

        return choose

    series.idxmax, series.idxmin = watched(series.idxmax), watched(series.idxmin)

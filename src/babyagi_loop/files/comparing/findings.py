"""What a comparison of two versions of a file finds, and the time that it may take."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal[
    "replaced",
    "unreadable",
    "sheet",
    "table",
    "rows",
    "columns",
    "lines",
    "pages",
    "objects",
    "formulas",
    "formats",
    "values",
    "text",
    "spelling",
]


class OutOfTime(Exception):
    """The comparisons have taken all their time."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfTime


@dataclass(frozen=True)
class Finding:
    kind: Kind
    text: str
    """A sentence that says what the change does."""
    part: str = ""
    """The name of the sheet, where one is lost."""


@dataclass
class Comparison:
    findings: list[Finding] = field(default_factory=list)
    adds: bool = False
    """Whether the new version also holds something new, or has another order."""

    def note(self, kind: Kind, text: str, part: str = "") -> None:
        self.findings.append(Finding(kind, text, part))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def quoted(text: str) -> str:
    """Returns the start of a piece of data in quotes, on one printable line."""
    line = "".join(letter if letter.isprintable() else " " for letter in text[:40])
    return f'"{line}{"..." * (len(text) > 40)}"'


def listed(names: Sequence[str], most: int = 3) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")

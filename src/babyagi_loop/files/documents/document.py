"""What the reader of any document format returns."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

Table = list[tuple[str, ...]]
STAMP_CHARACTERS = 100
"""A scanned page may carry this much real text, such as its number or the scanner's name."""


class DocumentError(ValueError):
    """A document cannot be read. The message gives the cause and the cure."""


@dataclass(frozen=True)
class Unread:
    what: str
    """A clause such as "page 2 is a scan"."""
    extra: str = ""
    """The extra whose installation would make it readable, if there is one."""

    @property
    def marker(self) -> str:
        """The line that stands in the text in its place."""
        return f"[not read: {self.what}]"


@dataclass
class Document:
    label: str
    """The format and size, as in "PDF, 3 pages"."""
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    unread: list[Unread] = field(default_factory=list)
    scans: list[str] = field(default_factory=list)
    """The parts that OCR reads, as in "page 2"."""
    complete: bool = True
    """False when a preview left some text out."""

    def announce(self, path: str | Path) -> None:
        """Raises the audit events by which the user hears of unread parts, and of OCR."""
        for part in self.unread:
            sys.audit("babyagi.unread", str(path), part.what, part.extra)
        if self.scans:
            parts = ", ".join(self.scans[:5]) + " and more" * (len(self.scans) > 5)
            sys.audit("babyagi.notice", f"{path}: OCR read {parts}. It can misread, so check figures that matter.")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def rectangular(rows: list[list[str]]) -> Table:
    """Returns the rows that hold text, all as wide as the widest."""
    filled = [row for row in rows if any(row)]
    width = max(map(len, filled), default=0)
    return [(*row, *[""] * (width - len(row))) for row in filled]

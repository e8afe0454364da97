"""Seeded office records, and the files that people save them in."""

import csv
import io
import zipfile
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from benchmarks.chores.data import PEOPLE, Binary, Draw, Files, binary, pdf, zipped

Grid = Sequence[Sequence[Any]]

_SURNAMES = """Abbott Baptiste Castell Dunmore Eze Farrow Gallagher Haddad Iqbal Jarvis Kowal Lindqvist Mbeki Novak
Okafor Pereira Quill Rahman Sutter Tanaka Underhill Varga Whitlock Yilmaz Zeller Ashby Brandt
Corrigan Dacosta Ellery""".split()


@dataclass(frozen=True)
class Locale:
    """How an office saves its tables, and the unrelated files that it keeps, by path."""

    language: str
    unrelated: Mapping[str, str]
    day: str = "%d/%m/%Y"
    separator: str = ";"
    decimal: str = ","
    thousands: str = "."
    encoding: str = "utf-8-sig"

    def show(self, cell: Any) -> str:
        if isinstance(cell, float):
            return f"{cell:,.2f}".translate({ord(","): self.thousands, ord("."): self.decimal})
        return cell.strftime(self.day) if isinstance(cell, date) else "" if cell is None else str(cell)

    def csv(self, rows: Iterable[Sequence[Any]]) -> str | Binary:
        """A spreadsheet's export, in which short rows are padded to the widest."""
        cells = [[self.show(cell) for cell in row] for row in rows]
        width, buffer = max(map(len, cells)), io.StringIO()
        csv.writer(buffer, delimiter=self.separator).writerows(row + [""] * (width - len(row)) for row in cells)
        return buffer.getvalue() if self.encoding == "utf-8" else binary(buffer.getvalue().encode(self.encoding))


UK = Locale(
    "en",
    {
        "Admin/Fire drill.docx": (
            "Fire drill\nMeet by the gate. The last drill took 4 minutes, and 11 people took part."
        ),
        "Admin/phone extensions.csv": "Room,Extension\nFront desk,201\nBack office,204\nStore room,209\n",
        "Personal/holiday budget.csv": "Item,Date,Amount\nFerry,2025-07-19,186.00\nCottage,2025-07-19,640.00\n",
        "Personal/lemon cake.txt": "225 g butter, 225 g sugar, 4 eggs, 2 lemons. Bake for 45 minutes.\n",
        "Manuals/Printer quick start.pdf": "Quick start\nLoad 250 sheets in tray 1.\nThe warranty lasts 24 months.",
        "New Text Document.txt": "",
        "things to do.txt": "ring the window cleaner\norder 2 boxes of envelopes\nback up the laptop\n",
        "Old/party rsvps 2023.csv": "Name,Coming,Guests\nJo,yes,2\nSam,no,0\nAlex,yes,1\n",
    },
    separator=",",
    decimal=".",
    thousands=",",
    encoding="utf-8",
)
US = replace(UK, day="%m/%d/%Y", encoding="utf-8-sig")


class Office(Draw):
    def rows(self, *columns: Sequence[Any] | Callable[[], Any], count: int = 0) -> list[list[Any]]:
        """Rows whose cells are picked from a sequence or made by a function, in order of the first column."""
        made = [
            [source() if callable(source) else self.choice(source) for source in columns]
            for _ in range(count or self.randint(60, 140))
        ]
        return sorted(made, key=lambda row: row[0])

    def dates(self, first: str = "2025-01-01", last: str = "2025-12-31") -> Callable[[], date]:
        start = date.fromisoformat(first)
        return lambda: start + timedelta(self.randint(0, (date.fromisoformat(last) - start).days))

    def serials(self, prefix: str) -> Callable[[], str]:
        """A source of rising reference numbers."""
        numbers = iter(range(self.randint(1000, 8000), 10_000))
        return lambda: f"{prefix}{next(numbers)}"

    def names(self, count: int) -> list[str]:
        """Up to 30 full names, no two of which share a part."""
        return [
            " ".join(parts) for parts in zip(self.sample(PEOPLE, count), self.sample(_SURNAMES, count), strict=True)
        ]

    def retyped(self, text: str) -> str:
        """The text, or the same with other capitals or a stray space."""
        return self.choice((text, text, text, text.lower(), text.upper(), f"{text} "))

    def litter(self, locale: Locale, files: Files, changing: Container[str]) -> Files:
        """Unrelated documents, what file managers leave behind, and the lock of an Office file that is only read."""
        paths = self.sample(sorted(locale.unrelated), min(len(locale.unrelated), self.randint(5, 7)))
        found = {path: saved(path, locale.unrelated[path]) for path in paths}
        found[self.choice((".DS_Store", "Thumbs.db"))] = binary(b"\0\0\0\1" + self.randbytes(60))
        in_use = [PurePosixPath(path) for path in files if path.endswith((".xlsx", ".docx"))][:1]
        locks = [str(path.with_name(f"~${path.name}")) for path in in_use if str(path) not in changing]
        return found | dict.fromkeys(locks, binary(b"\x06Office".ljust(165)))


@cache
def saved(path: str, text: str) -> str | Binary:
    """The text in the format that the path's suffix stands for. A form feed begins a new page of a PDF."""
    if path.endswith(".docx"):
        return word(*text.split("\n"))
    return pdf(text.split("\f")) if path.lower().endswith(".pdf") else text


def documents(texts: Mapping[str, str]) -> Files:
    return {path: saved(path, text) for path, text in texts.items()}


def word(title: str, *blocks: str | Grid) -> Binary:
    """A Word file of paragraphs and tables. A paragraph that starts with "# " is a heading."""
    from docx import Document

    file = Document()
    file.add_heading(title, 0)
    for block in blocks:
        if not isinstance(block, str):
            table = file.add_table(0, len(block[0]))
            for row in block:
                for cell, value in zip(table.add_row().cells, row, strict=True):
                    cell.text = str(value)
        elif block.startswith("# "):
            file.add_heading(block[2:])
        else:
            file.add_paragraph(block)
    buffer = io.BytesIO()
    file.save(buffer)
    # Packed again, because saving stamps the time of day on each entry.
    with zipfile.ZipFile(buffer) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})

"""Seeded everyday data, and the file formats that carry it. The same seed gives the same bytes."""

import base64
import csv
import io
import sqlite3
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from datetime import date, datetime, timedelta
from html import escape
from random import Random
from typing import Any

Row = dict[str, Any]
Binary = dict[str, str]
Files = dict[str, Any]

_WORDS = """acorn anchor badger basket beacon birch blanket bramble candle canyon cedar clover compass coral dune falcon
fern fjord garnet glacier hazel heron island juniper kettle ladder lagoon marble mitten nectar orchid otter pebble
pepper quartz raven ribbon saddle sparrow thistle tulip tunnel velvet walnut walrus yarrow zephyr"""
_PEOPLE = """Amara Anders Beatriz Bilal Carmen Chidi Daniela Dmitri Elif Emeka Fiona Goran Hamid Ingrid Isamu Jonas
Kavya Leila Lorenzo Marta Mateo Nadia Niamh Omar Paulo Priya Quentin Rosa Sanjay Sofia Tariq Ursula Viktor Wanjiru
Ximena Yusuf Zofia"""
WORDS = _WORDS.split()
PEOPLE = _PEOPLE.split()
CITIES = ("Accra", "Bergen", "Cusco", "Dublin", "Hanoi", "Porto")

_STAMP = datetime(2024, 1, 1)


class Draw(Random):
    def table(self, columns: Mapping[str, Sequence[Any] | Callable[[], Any]], key: str | None = None) -> list[Row]:
        """Rows whose cells are picked from a sequence or made by a function, after a rising `key` column if named."""
        start = self.randint(100, 800)
        return [
            ({key: start + offset} if key else {})
            | {name: source() if callable(source) else self.choice(source) for name, source in columns.items()}
            for offset in range(self.randint(28, 70))
        ]

    def decimals(self, low: int, high: int, places: int = 2) -> Callable[[], float]:
        return lambda: round(self.uniform(low, high), places)

    def day(self) -> str:
        """An ISO date in 2025."""
        return str(date(2025, 1, 1) + timedelta(days=self.randrange(365)))

    def times(self) -> list[datetime]:
        """Distinct moments of one day, in order."""
        midnight = datetime.fromisoformat(self.day())
        return [midnight + timedelta(seconds=s) for s in sorted(self.sample(range(86400), self.randint(60, 140)))]

    def words(self, low: int = 5, high: int = 10) -> list[str]:
        """Distinct words."""
        return self.sample(WORDS, self.randint(low, high))

    def people(self, low: int = 10, high: int = 22) -> list[str]:
        """Distinct first names."""
        return self.sample(PEOPLE, self.randint(low, high))

    def sentence(self) -> str:
        return " ".join(self.words(4, 10))

    def prose(self, low: int = 3, high: int = 25) -> str:
        return text(self.sentence() for _ in range(self.randint(low, high)))

    def folder(self, name: str, *suffixes: str) -> dict[str, str]:
        """One-line files, at least two for each suffix."""
        stems = self.words(2 * len(suffixes) + 1, 2 * len(suffixes) + 9)
        return {f"{name}/{stem}{suffixes[i % len(suffixes)]}": self.sentence() for i, stem in enumerate(stems)}

    def clutter(self) -> Files:
        """Files that no chore is about."""
        contacts = [{"name": name, "extension": self.randint(200, 299)} for name in self.people(4, 8)]
        return {"scratch.txt": self.prose(2, 5), "phone_list.csv": csv_text(contacts)}

    def picture(self, width: int, height: int, kind: str = "PNG") -> Binary:
        from PIL import Image

        buffer = io.BytesIO()
        Image.new("RGB", (width, height), f"#{self.randrange(1 << 24):06x}").save(buffer, kind)
        return binary(buffer.getvalue())


def text(lines: Iterable[object]) -> str:
    return "".join(f"{line}\n" for line in lines)


def csv_text(table: Sequence[Row], separator: str = ",") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="\n").writerows(grid(table))
    return buffer.getvalue()


def grid(table: Sequence[Row]) -> list[list[Any]]:
    return [list(table[0]), *(list(row.values()) for row in table)]


def html_page(title: str, body: str) -> str:
    return f"<!doctype html>\n<html>\n<head><title>{escape(title)}</title></head>\n<body>\n{body}</body>\n</html>\n"


def html_table(table: Sequence[Row]) -> str:
    def line(tag: str, cells: list[Any]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    header, *body = grid(table)
    return text(["<table>", line("th", header), *(line("td", cells) for cells in body), "</table>"])


def zipped(entries: Mapping[str, str | bytes]) -> Binary:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name, _STAMP.timetuple()[:6]), content, zipfile.ZIP_DEFLATED)
    return binary(buffer.getvalue())


def workbook(sheets: Mapping[str, list[list[Any]]]) -> Binary:
    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    book.remove(book.active)
    for title, cells in sheets.items():
        sheet = book.create_sheet(title)
        for row in cells:
            sheet.append(row)
    # Workbook.save stamps the time of day on the document and on each zip entry.
    book.properties.created = book.properties.modified = _STAMP
    buffer = io.BytesIO()
    ExcelWriter(book, zipfile.ZipFile(buffer, "w")).save()
    with zipfile.ZipFile(buffer) as archive:
        return zipped({name: archive.read(name) for name in archive.namelist()})


def database(tables: Mapping[str, Sequence[Row]]) -> Binary:
    types = {int: "INTEGER", float: "REAL", str: "TEXT"}
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, table in tables.items():
            header, *body = grid(table)
            columns = ", ".join(f"{column} {types[type(cell)]}" for column, cell in table[0].items())
            connection.execute(f"CREATE TABLE {name} ({columns})")
            connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' for _ in header)})", body)
        connection.commit()
        return binary(connection.serialize())


def pdf(pages: Iterable[str]) -> Binary:
    """An A4 page for each text, in the letters of Western Europe and without backslashes or lone brackets."""
    from pypdf import PdfWriter
    from pypdf.generic import ContentStream, DictionaryObject, NameObject

    def dictionary(**entries: Any) -> DictionaryObject:
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = dictionary(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = PdfWriter()
    for content in pages:
        if not content.isascii():
            font[NameObject("/Encoding")] = NameObject("/WinAnsiEncoding")
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = dictionary(Font=dictionary(F1=font))
        shown = " ".join(f"({line}) Tj T*" for line in content.splitlines())
        stream = ContentStream(None, writer)
        stream.set_data(f"BT /F1 11 Tf 16 TL 60 780 Td {shown} ET".encode("cp1252"))
        page.replace_contents(stream)
    buffer = io.BytesIO()
    writer.write(buffer)
    return binary(buffer.getvalue())


def binary(data: bytes) -> Binary:
    return {"base64": base64.b64encode(data).decode("ascii")}

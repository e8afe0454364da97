"""Rows of text cells from the tables of HTML pages, and from Excel's XML format of 2003."""

from xml.etree import ElementTree

from .cells import Typed
from .grid import Row, TableError, check_size
from .merged import Span, fill_merged

EXCEL_XML = "urn:schemas-microsoft-com:office:spreadsheet"


def page_tables(html: str) -> list[list[Row]]:
    """The rows of each table that holds no other. Pages also use tables for layout."""
    from bs4 import BeautifulSoup

    tables: dict[int, list[list[tuple[str, int, int]]]] = {}
    for row in BeautifulSoup(html, "lxml").find_all("tr"):
        if not row.find("tr"):
            cells = [
                (cell.get_text(" ", strip=True), _span(cell.get("rowspan")), _span(cell.get("colspan")))
                for cell in row.find_all(["th", "td"], recursive=False)
            ]
            tables.setdefault(id(row.find_parent("table")), []).append(cells)
    if not tables:
        raise TableError("the page has no table. Read it with BeautifulSoup.")
    return [_laid_out(rows) for rows in tables.values()]


def _span(value: object) -> int:
    return min(max(int(value), 1), 1000) if isinstance(value, str) and value.isdecimal() and len(value) < 9 else 1


def _laid_out(table: list[list[tuple[str, int, int]]]) -> list[Row]:
    """Puts each cell, given with its height and width, in the first column that no cell above reaches into."""
    rows: list[Row] = []
    spans: list[Span] = []
    covered_until: dict[int, int] = {}
    for number, cells in enumerate(table):
        row: list[str] = []
        for text, height, width in cells:
            while covered_until.get(len(row), 0) > number:
                row.append("")
            if height > 1:
                spans.append(((number, len(row)), (number + height - 1, len(row))))
                covered_until |= dict.fromkeys(range(len(row), len(row) + width), number + height)
            row += [text, *[""] * (width - 1)]
            check_size(len(table), len(row))
        rows.append(tuple(row))
    return fill_merged(rows, spans)


def excel_xml_tables(text: str) -> list[list[Row]]:
    """The rows of each sheet."""
    prefix = f"{{{EXCEL_XML}}}"
    try:
        book = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise TableError(f"not a readable workbook ({error}). Save it as .xlsx.") from None
    tables = []
    for table in book.iter(prefix + "Table"):
        rows = []
        for line in table.iter(prefix + "Row"):
            row: list[str] = []
            for cell in line.iter(prefix + "Cell"):
                row += [""] * (_span(cell.get(prefix + "Index")) - 1 - len(row))
                data = cell.find(prefix + "Data")
                value = "" if data is None else "".join(data.itertext()).strip()
                is_float = data is not None and data.get(prefix + "Type") == "Number" and "." in value
                row.append(Typed.of(float(value)) if is_float else value)
                row += [""] * (
                    _span(cell.get(prefix + "MergeAcross")) if cell.get(prefix + "MergeAcross", "0") != "0" else 0
                )
            rows.append(tuple(row))
        tables.append(rows)
    return tables

"""Reads Word, PowerPoint and OpenDocument files, which are all zipped XML.

One walk over the XML serves them all. It takes in every paragraph wherever it stands, so it also finds the text
boxes, content controls, tracked insertions and notes that the formats' own libraries leave out.
"""

import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from . import ocr
from .document import Document, DocumentError, Table, counted, rectangular

MAX_XML = 100_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How the Office formats from before 2007 start, and the later ones when they have a password."""
_MAX_REPEATS = 1000
_MAX_CELLS = 5_000_000
_PARAGRAPHS = ("p", "h")
_TABLES, _ROWS, _CELLS = ("tbl", "table"), ("tr", "table-row"), ("tc", "table-cell", "covered-table-cell")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "line-break": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = frozenset(
    # Deleted text, the second copy of a text box, tab stops, pronunciation guides, and what is said about an object.
    "del moveFrom tracked-changes Fallback pPr rt ruby-text note-citation title desc creator date creator-initials "
    "page-number binary-data".split()
)
_WORD_PARTS = ("header", "", "diagramData", "chart", "footnotes", "endnotes", "comments", "footer")
_SLIDE_PARTS = ("", "diagramData", "chart", "notesSlide", "comments")
_PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".gif")
_PROTECTED = "it is protected by a password. Save a copy without one."


def read_office(path: Path, preview: bool) -> Document:
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise DocumentError(
                "it has a password, or a format from before 2007. Save it as .docx or .pptx, without one."
            )
        try:
            with zipfile.ZipFile(file) as archive:
                package = _Package(archive)
                if "encrypted-package" in package.names:
                    raise DocumentError(_PROTECTED)
                document = _open_document(package) if "content.xml" in package.names else _microsoft(package)
                if not document.text.strip():
                    _read_pictures(package, document, preview)
                return document
        except RecursionError:
            raise DocumentError("it is nested too deeply.") from None
        except DocumentError:
            raise
        except (zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, ValueError, RuntimeError) as error:
            raise DocumentError(f"it is damaged, or not what its name says ({error}). Save it again.") from None


class _Package:
    """The parts of a document's zip file, of which only so much is unpacked."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive, self._left = archive, MAX_XML
        self.names = set(archive.namelist())

    def read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        self._left -= member.file_size
        # zipfile bounds what one read unpacks only for these two methods.
        if self._left < 0 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise DocumentError(f"its text unpacks to over the limit of {MAX_XML // 1_000_000} MB. Split it.")
        with self._archive.open(member) as stream:
            return stream.read(member.file_size)

    def xml(self, name: str) -> Element:
        return fromstring(self.read(name))

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """Returns the type and the name of each part that a part refers to, by the reference's id."""
        folder, base = posixpath.split(name)
        if (index := posixpath.join(folder, "_rels", f"{base}.rels")) not in self.names:
            return {}
        return {
            link.attrib["Id"]: (
                link.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.attrib["Target"]))).lstrip("/"),
            )
            for link in self.xml(index)
            if link.get("TargetMode") != "External"
        }

    def with_related(self, name: str, root: Element, kinds: tuple[str, ...]) -> Iterator[Element]:
        """Yields the parts of these types that a part refers to, in their order. The type "" is the part itself."""
        related = self.related(name).values()
        for wanted in kinds:
            yield from (self.xml(part) for kind, part in related if kind == wanted) if wanted else [root]


def _microsoft(package: _Package) -> Document:
    main = dict(package.related("").values())["officeDocument"]
    root, walk = package.xml(main), _Walk(text_anywhere=False)
    if _tag(root) == "document":
        # The headers of first, odd and even pages often say the same.
        parts = dict.fromkeys("\n".join(walk.lines(part)) for part in package.with_related(main, root, _WORD_PARTS))
        return Document("Word document", "\n".join(filter(str.strip, parts)), walk.tables)
    if _tag(root) != "presentation":
        raise ValueError("it holds neither text nor slides")
    related, slides = package.related(main), []
    for entry in root.iterfind("{*}sldIdLst/{*}sldId"):
        name = related[next(value for key, value in entry.items() if key.endswith("}id"))][1]
        slide = package.xml(name)
        for shapes in slide.iterfind(".//{*}spTree"):
            shapes[:] = sorted(shapes, key=_is_title, reverse=True)
        lines = (line for part in package.with_related(name, slide, _SLIDE_PARTS) for line in walk.lines(part))
        slides.append("\n".join(filter(str.strip, lines)))
    return _presentation(slides, walk)


def _is_title(shape: Element) -> bool:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return placeholder is not None and placeholder.get("type") in ("title", "ctrTitle")


def _open_document(package: _Package) -> Document:
    if "META-INF/manifest.xml" in package.names and b"encryption-data" in package.read("META-INF/manifest.xml"):
        raise DocumentError(_PROTECTED)
    root, walk = package.xml("content.xml"), _Walk(text_anywhere=True)
    if pages := root.findall("{*}body/{*}presentation/{*}page"):
        return _presentation(["\n".join(filter(str.strip, walk.lines(page))) for page in pages], walk)
    styles = package.xml("styles.xml") if "styles.xml" in package.names else Element("styles")
    margins = styles.findall(".//{*}master-page/*")
    headers, footers = ([part for part in margins if _tag(part).startswith(side)] for side in ("header", "footer"))
    parts = dict.fromkeys("\n".join(walk.lines(part)) for part in (*headers, *root.findall("{*}body"), *footers))
    return Document("OpenDocument text", "\n".join(filter(str.strip, parts)), walk.tables)


def _presentation(slides: list[str], walk: "_Walk") -> Document:
    return Document(f"presentation, {counted(len(slides), 'slide')}", "\n\n".join(slides), walk.tables)


def _read_pictures(package: _Package, document: Document, preview: bool) -> None:
    """Reads the pictures of a document that has no text, since they are then likely to be pasted scans."""
    names = [name for name in package.names if "media/" in name or name.startswith("Pictures/")]
    names = sorted((name for name in names if name.lower().endswith(_PICTURES)), key=lambda name: (len(name), name))
    texts = [
        ocr.picture_text(BytesIO(b"" if preview else package.read(name)), f"picture {number}", document, preview)
        for number, name in enumerate(names, 1)
    ]
    document.text = "\n".join(texts)


class _Walk:
    """Turns XML into lines of text, and collects the tables that it passes."""

    def __init__(self, *, text_anywhere: bool) -> None:
        self._text_anywhere = text_anywhere  # Microsoft's formats keep text in `t` elements only.
        self._cells = 0
        self.tables: list[Table] = []

    def lines(self, element: Element) -> Iterator[str]:
        for child in element:
            if (tag := _tag(child)) in _PARAGRAPHS:
                anchored: list[str] = []
                yield "".join(self._inline(child, anchored))
                yield from anchored
            elif tag in _TABLES:
                yield from ("\t".join(row) for row in self._table(child))
            elif tag == "ser":
                yield " ".join(value.text or "" for value in child.iterfind(".//{*}v"))  # A chart's series.
            elif tag == "text" and child.text and not len(child):
                yield child.text  # A comment on a slide.
            elif tag not in _NOT_SHOWN:
                yield from self.lines(child)

    def _inline(self, element: Element, anchored: list[str]) -> Iterator[str]:
        """Yields a paragraph's own text. The lines of the boxes and notes within it go to `anchored`."""
        if self._text_anywhere or _tag(element) == "t":
            yield element.text or ""
        for child in element:
            if (tag := _tag(child)) in _NOT_SHOWN or child.get("type") == "slidenum":
                pass
            elif tag in _CHARACTERS:
                yield _CHARACTERS[tag]
            elif tag == "s" and self._text_anywhere:
                yield " " * _number(child, "c")
            elif tag in ("txbxContent", "frame", "custom-shape", "note", "annotation", *_PARAGRAPHS, *_TABLES):
                holder = Element("holder")
                holder.append(child)
                anchored += filter(str.strip, self.lines(holder))
            else:
                yield from self._inline(child, anchored)
            if self._text_anywhere:
                yield child.tail or ""

    def _table(self, table: Element) -> Table:
        """Records a table. A cell merged downwards fills each of its rows, and one merged sideways its first column."""
        place = len(self.tables)
        rows: list[list[str]] = []
        merged_until: dict[int, int] = {}
        for row in _children(table, _ROWS):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            cells = [""] * _number(row.find("{*}trPr/{*}gridBefore"), "val", 0)
            for cell in _children(row, _CELLS):
                text, column = " ".join(" ".join(self.lines(cell)).split()), len(cells)
                merge = cell.find("{*}tcPr/{*}vMerge")
                continues = merge is not None and "restart" not in merge.attrib.values()
                if rows and column < len(rows[-1]) and (continues or len(rows) < merged_until.get(column, 0)):
                    text = text or rows[-1][column]
                if (height := _number(cell, "rowSpan") * _number(cell, "number-rows-spanned")) > 1:
                    merged_until[column] = len(rows) + height
                cells += [text] * _number(cell, "number-columns-repeated")
                cells += [""] * (_number(cell.find("{*}tcPr/{*}gridSpan"), "val") - 1)
                self._count(len(cells) - column)
            rows += [cells] * _number(row, "number-rows-repeated")
        self._count(len(rows) * max(map(len, rows), default=0))
        if found := rectangular(rows):
            self.tables.insert(place, found)
        return found

    def _count(self, cells: int) -> None:
        """Each cell is counted twice: when it is read, and when its table is made rectangular."""
        self._cells += cells
        if self._cells > 2 * _MAX_CELLS:
            raise DocumentError(f"its tables are over the limit of {_MAX_CELLS:,} cells. Split it.")


def _children(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yields the rows of a table or the cells of a row, which may be wrapped in groups."""
    for child in element:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _NOT_SHOWN:
            yield from _children(child, tags)


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _number(element: Element | None, attribute: str, default: int = 1) -> int:
    for key, value in () if element is None else element.items():
        if key.rpartition("}")[2] == attribute:
            return min(int(value), _MAX_REPEATS)
    return default

"""Reads PDFs with PDFium: their text, tables, form fields, comments and scanned pages."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pypdfium2
from pypdfium2 import raw

from . import ocr
from .document import STAMP_CHARACTERS, Document, DocumentError, Unread, counted
from .grids import grids
from .layout import Box, Piece, Word, is_right_to_left, page_text
from .page_tables import join_pages, pieces_on

MAX_PAGES = 5000
_PREVIEW_PAGES = 3
_PREVIEW_SCANS = 300
"""How many pages a preview looks through for scans."""
_MAX_POINTS = 40_000
"""A page with more corners in its lines than this is a drawing, and its rules are not looked for."""
_OUTLINE_POINTS = 200
_LOCK = threading.RLock()  # PDFium must not be called from two threads at once.


@contextmanager
def open_pdf(path: Path) -> Iterator[Any]:
    with _LOCK, path.open("rb") as file:
        try:
            with closing(pypdfium2.PdfDocument(file)) as pdf:
                if len(pdf) > MAX_PAGES:
                    raise DocumentError(f"it is over the limit of {MAX_PAGES:,} pages. Split it.")
                pdf.init_forms()
                yield pdf
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise DocumentError("it is protected by a password. Save a copy without one.") from None
            raise DocumentError("it is damaged, or not a PDF. Save or download it again.") from None


def read_pdf(path: Path, preview: bool) -> Document:
    with open_pdf(path) as pdf:
        document = Document(f"PDF, {counted(len(pdf), 'page')}", complete=not preview or len(pdf) <= _PREVIEW_PAGES)
        if pdf.get_formtype() == raw.FORMTYPE_XFA_FULL:
            document.unread.append(Unread("its form is of a kind that only Adobe Reader shows"))
        texts, pieces = [part.marker for part in document.unread], []
        for index in range(min(len(pdf), _PREVIEW_SCANS) if preview else len(pdf)):
            with closing(Page(pdf, index)) as page:
                if not preview or index < _PREVIEW_PAGES:
                    text, found = page.read(document, preview)
                    texts.append(text)
                    pieces.append(found)
                elif page.is_scan():
                    ocr.note_scan(page.name, document)
    document.text, document.tables = "\n".join(texts), join_pages(pieces)
    return document


def scan_text(path: Path, index: int) -> str | None:
    """Returns what `read_text` gives for one page if that is a scan, and announces it. Returns None for any other."""
    document = Document("PDF")
    with open_pdf(path) as pdf, closing(Page(pdf, index)) as page:
        text = page.read(document, preview=False)[0] if page.is_scan() else None
    document.announce(path)
    return text


def page_contents(pdf: Any) -> Iterator[object]:
    """Yields what tells pages apart: their words, and the pixels of those that are scans or have none."""
    for index in range(len(pdf)):
        with closing(Page(pdf, index)) as page:
            yield (words := " ".join([page.text, *page.annotations()]).split())
            if not words or page.is_scan():
                yield page.image(800).tobytes()


class Page:
    def __init__(self, pdf: Any, index: int) -> None:
        self.name = f"page {index + 1}"
        self._pdf, self._page = pdf, pdf[index]
        self._characters = self._page.get_textpage()
        self._bounds, self._rotation = self._page.get_bbox(), self._page.get_rotation()
        self._size = self._page.get_size()
        self.text: str = self._characters.get_text_range(errors="replace")

    def close(self) -> None:
        self._page.close()

    def read(self, document: Document, preview: bool) -> tuple[str, list[Piece]]:
        """Returns the page's text and its tables."""
        words, marker = [] if self._is_garbled() else self._words, ""
        if not self.is_scan():
            pieces = pieces_on(words, self._grids())
        elif preview or not ocr.is_installed():
            pieces, marker = [], ocr.note_scan(self.name, document)
        else:
            found, marker = ocr.read_scan(self.image(ocr.PIXELS), self.name, document)
            scale = max(self._size) / ocr.PIXELS
            found = [Word(word.text, *(place * scale for place in word[1:5])) for word in found]
            words = ocr.in_lines([*words, *(word for word in found if not any(_touch(word, w) for w in words))])
            pieces = pieces_on(words, [])
        return "\n".join(filter(None, [page_text(words, pieces), *self.annotations(), marker])), pieces

    def is_scan(self) -> bool:
        """Returns whether the page may show text that it does not hold as text."""
        if self._is_garbled():
            return True
        pictures = [self._box(item) for item in self._page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
        share = sum((right - left) * (bottom - top) for left, top, right, bottom in pictures) / self._area()
        if not self.text.strip() and share < 0.02:
            # Some printer drivers draw each letter as an outline.
            return sum(raw.FPDFPath_CountSegments(path) for path in self._paths()) > _OUTLINE_POINTS
        if self.text.strip() and share < 0.25:
            return False
        left, top, right, bottom = (pick(box[n] for box in pictures) for n, pick in enumerate((min, min, max, max)))
        over = (word for word in self._words if left <= word.left <= right and top <= word.middle <= bottom)
        if sum(len(word.text) for word in over) > STAMP_CHARACTERS:
            return False
        scale = 600 / max(self._size)
        picture = self.image(600).crop([round(max(edge, 0) * scale) for edge in (left, top, right, bottom)])
        return _has_print(picture, among_text=len(self.text) > STAMP_CHARACTERS)

    def image(self, pixels: int) -> Any:
        """Returns the page as a Pillow image whose longer side has that many pixels."""
        with closing(self._page.render(scale=pixels / max(self._size))) as bitmap:
            return bitmap.to_pil().convert("RGB")

    def annotations(self) -> Iterator[str]:
        """Yields the filled fields of a form as "name: value", and the comments."""
        form = self._pdf.formenv
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            note = raw.FPDFPage_GetAnnot(self._page, index)
            kind = raw.FPDFAnnot_GetSubtype(note)
            if kind == raw.FPDF_ANNOT_WIDGET and form:
                if value := _string(raw.FPDFAnnot_GetFormFieldValue, form, note):
                    yield f"{_string(raw.FPDFAnnot_GetFormFieldName, form, note)}: {value}"
            elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
                yield _string(raw.FPDFAnnot_GetStringValue, note, b"Contents")
            raw.FPDFPage_CloseAnnot(note)

    def _area(self) -> float:
        return float(self._size[0] * self._size[1]) or 1.0

    def _is_garbled(self) -> bool:
        """Returns whether the page's fonts do not say which letters they draw."""
        sample = "".join(self.text[:2000].split())
        return 3 * sum(unicodedata.category(c) in ("Cc", "Co", "Cn") or c == "\ufffd" for c in sample) > len(sample) > 9

    @cached_property
    def _words(self) -> list[Word]:
        """The words in the order in which they are drawn, which keeps the columns of a newspaper apart."""
        words, wide = [], 0
        # PDFium writes U+FFFE for a hyphen at a line's end, and counts a character beyond U+FFFF as two.
        for match in re.finditer(r"([^\s\ufffe]+\ufffe?)(\s*)", self.text):
            start = match.start() + wide
            wide += len(match[1].encode("utf-16-le")) // 2 - len(match[1])
            ends = [
                raw.FPDFText_GetCharIndexFromTextIndex(self._characters, n) for n in (start, match.end(1) + wide - 1)
            ]
            boxes = [self._characters.get_charbox(max(index, 0), loose=True) for index in ends]
            left, top, right, bottom = self._around([corner for box in boxes for corner in (box[:2], box[2:])])
            after = "\n" if "\n" in match[2] else " " if match[2] else ""
            text = match[1].replace("\ufffe", "")
            # Browsers print Arabic so that PDFium gives its letters from left to right.
            if is_right_to_left(text) and text.isalpha() and not self._rotation and boxes[0][0] < boxes[1][0]:
                text = text[::-1]
            words.append(Word(text, left, right, top, bottom, after))
        return words

    def _paths(self) -> Iterator[Any]:
        return self._page.get_objects([raw.FPDF_PAGEOBJ_PATH])  # type: ignore[no-any-return]

    def _grids(self) -> list[list[Box]]:
        """Returns the cells of each grid of ruled lines."""
        return grids(list(self._strokes()))

    def _strokes(self) -> Iterator[Box]:
        """Yields the box around each straight stroke."""
        paths = [(path, raw.FPDFPath_CountSegments(path)) for path in self._paths()]
        x, y = ctypes.c_float(), ctypes.c_float()
        for path, count in paths if sum(count for _, count in paths) <= _MAX_POINTS else ():
            matrix, last = _to_page(path, path.get_matrix()), None
            for index in range(count):
                segment = raw.FPDFPath_GetPathSegment(path, index)
                raw.FPDFPathSegment_GetPoint(segment, x, y)
                point = matrix.on_point(x.value, y.value)
                if last and raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_LINETO:
                    yield self._around([last, point])
                last = point

    def _box(self, item: Any) -> Box:
        matrix = _to_page(item, item.get_matrix())
        left, top, right, bottom = self._around([matrix.on_point(x, y) for x in (0, 1) for y in (0, 1)])
        width, height = self._size
        return (
            min(max(left, 0), width),
            min(max(top, 0), height),
            max(min(right, width), 0),
            max(min(bottom, height), 0),
        )

    def _around(self, points: list[tuple[float, float]]) -> Box:
        """Returns the box around points of the PDF's own space, as it lies on the page that a reader is shown."""
        left, bottom, right, top = self._bounds
        xs, ys = zip(*points, strict=True)
        # The distances from the page's left, top, right and bottom edges, which a rotation shifts round.
        margins = [min(xs) - left, top - max(ys), right - max(xs), min(ys) - bottom]
        turns = self._rotation // 90
        margins = margins[-turns:] + margins[:-turns]
        return margins[0], margins[1], self._size[0] - margins[2], self._size[1] - margins[3]


def _to_page(item: Any, matrix: Any) -> Any:
    while item := item.container:
        matrix = matrix.multiply(item.get_matrix())
    return matrix


def _touch(one: Word, other: Word) -> bool:
    return one.left < other.right and other.left < one.right and one.top < other.middle < one.bottom


def _has_print(picture: Any, among_text: bool) -> bool:
    """Returns whether a picture is not blank. Among text, it must also be mostly paper, which a photograph is not."""
    counts = picture.convert("L").histogram()
    paper = max(range(256), key=lambda level: sum(counts[max(level - 8, 0) : level + 9]))
    near = sum(counts[max(paper - 30, 0) : paper + 31])
    return bool(sum(counts) - near > 30 and (not among_text or (paper > 150 and near > 0.7 * sum(counts))))


def _string(getter: Any, *arguments: Any) -> str:
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())

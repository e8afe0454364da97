"""Reads scans with the `ocr` extra, and records them as unread without it."""

import hashlib
import math
import os
import unicodedata
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from .document import Document, DocumentError, Unread
from .layout import Word, lines_of, page_text
from .page_tables import join_pages, pieces_on

PIXELS = 2000
"""The longer side of a page as OCR sees it."""

_THREADS = 4
_SURE = 0.8
_UPRIGHT = 0.93
_LETTERS_PER_HEIGHT = 1.6
"""Print has 2 to 3 letters in a stretch that is as long as its box is high."""
_MAX_DOUBTFUL = 0.2
_MAX_FRAMES = 500

Run = tuple[Any, str, float]
"""The four corners of a run of text, the text, and how sure OCR is of it."""
_recognised: dict[bytes, list[Run]] = {}
"""A program may read a file once for each thing that it looks for."""


def is_installed() -> bool:
    return find_spec("rapidocr") is not None


def note_scan(part: str, document: Document) -> str:
    """Records a scan that is not being read now, and returns the text that stands for it."""
    if is_installed():
        document.scans.append(part)
        document.complete = False
        return ""
    document.unread.append(Unread(f"{part} is a scan", "ocr"))
    return document.unread[-1].marker


def read_scan(image: Any, part: str, document: Document) -> tuple[list[Word], str]:
    """Returns the words of a Pillow image, in pixels, and a marker if some of its text could not be made out."""
    found = _recognise(image.convert("RGB"))
    sure = [(box, text) for box, text, score in found if score >= _SURE and text.strip()]
    marker = ""
    # The models know Latin, Chinese and Japanese print. Other scripts and handwriting get low scores.
    if sum(_width(box) for box, _ in sure) < (1 - _MAX_DOUBTFUL) * sum(_width(box) for box, _, _ in found):
        document.unread.append(Unread(f"{part} is a scan with text that OCR cannot make out"))
        marker = document.unread[-1].marker
    else:
        sure = [(box, text) for box, text, _ in found if text.strip()]
    if not sure:
        return [], marker
    document.scans.append(part)
    words = []
    for box, text in sure:
        xs, ys = zip(*box, strict=True)
        middle, margin = sum(ys) / 4, math.dist(box[0], box[3]) / 6  # The boxes are drawn wide of the letters.
        words.append(Word(text, min(xs) + margin, max(xs) - margin, middle - 2 * margin, middle + 2 * margin))
    return words, marker


def in_lines(words: list[Word]) -> list[Word]:
    """Returns the words from top to bottom and left to right, with a line break after each line's last."""
    return [word._replace(after="\n" if word is line[-1] else " ") for line in lines_of(words) for word in line]


def read_picture(path: Path) -> Document:
    document = Document("image")
    with path.open("rb") as file:
        document.text = picture_text(file, "the picture", document, preview=False)
    return document


def picture_text(file: IO[bytes], part: str, document: Document, preview: bool) -> str:
    """Returns the text of an image file, and adds its tables to the document. A TIFF may have several pages."""
    if preview or not is_installed():
        return note_scan(part, document)
    from PIL import Image, ImageOps

    from ..formats import IMAGE_FORMATS

    texts, pages = [], []
    try:
        with Image.open(file, formats=IMAGE_FORMATS) as image:
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            if count > _MAX_FRAMES:
                raise DocumentError(f"it is over the limit of {_MAX_FRAMES} pages for a picture. Split it.")
            for index in range(count):
                image.seek(index)
                frame = ImageOps.exif_transpose(image).convert("RGBA")
                frame.thumbnail((PIXELS, PIXELS))
                on_paper = Image.alpha_composite(Image.new("RGBA", frame.size, "white"), frame)
                words, marker = read_scan(on_paper, f"page {index + 1}" if count > 1 else part, document)
                pages.append(pieces_on(words := in_lines(words), []))
                texts += [page_text(words, pages[-1]), marker]
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise DocumentError(f"{part} is damaged or too large ({error}).") from None
    document.tables += join_pages(pages)
    return "\n".join(filter(None, texts))


def _recognise(image: Any) -> list[Run]:
    """Returns the runs of text, as they stand once the page is upright and straight."""
    key = hashlib.sha256(image.tobytes()).digest()
    if key not in _recognised:
        found = _runs(image)
        if 2 * sum(math.dist(box[0], box[3]) > 1.5 * _width(box) for box, _, _ in found) > len(found):
            found = _runs(image := image.rotate(90, expand=True))
        turned = _runs(image.rotate(180)) if found and _score(found) < _UPRIGHT else []
        if _score(turned) > _score(found):
            found, image = turned, image.rotate(180)
        slope = _slope(image, found)
        found = [([(x + slope * y, y - slope * x) for x, y in box], text, score) for box, text, score in found]
        if len(_recognised) >= _MAX_FRAMES:
            _recognised.clear()
        _recognised[key] = found
    return _recognised[key]


def _slope(image: Any, found: list[Run]) -> float:
    """Returns the slope at which the ink of the text gathers into the sharpest lines."""
    import numpy
    from PIL import Image, ImageDraw

    mask = Image.new("1", image.size)
    for box, _, _ in found:
        ImageDraw.Draw(mask).polygon([(x, y) for x, y in box], 1)
    grey, within = numpy.asarray(image.convert("L")), numpy.asarray(mask)
    ys, xs = numpy.nonzero(within & (grey < grey[within].mean())) if found else ((), ())

    def sharpness(slope: float) -> float:
        levels = (ys - slope * numpy.asarray(xs) + image.width).astype(int)
        return float((numpy.bincount(levels) ** 2).sum())

    return max((step / 500 for step in sorted(range(-50, 51), key=abs)), key=sharpness)


def _runs(image: Any) -> list[Run]:
    from rapidocr.utils.process_img import get_rotate_crop_image

    engine = _engine()
    # Calling the engine whole would drop the runs in which it knows no character, and those show what is missed.
    found = engine(image, use_det=True, use_cls=False, use_rec=False).boxes
    if found is None or not len(found):
        return []
    pixels = engine.load_img(image)
    read = engine.recognize_txt([get_rotate_crop_image(pixels, box.astype("float32")) for box in found])
    runs = zip(found.tolist(), read.txts, read.scores, strict=True)
    return [(box, text, 0.0 if _has_holes(box, text) else score) for box, text, score in runs]


def _has_holes(box: Any, text: str) -> bool:
    """Returns whether letters seem to be missing. OCR is sure of itself when it leaves out those it does not know."""
    if len(text) > 3 and 2 * sum("\u0370" <= character <= "\u03ff" for character in text) > len(text):
        return True  # Of Greek, it knows only the letters that formulas use.
    narrow = sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text.strip())
    return not narrow or narrow < _LETTERS_PER_HEIGHT * (_width(box) / (math.dist(box[0], box[3]) or 1) - 1)


def _score(found: list[Run]) -> float:
    return sum(score * _width(box) for box, _, score in found) / (sum(_width(box) for box, _, _ in found) or 1)


def _width(box: Any) -> float:
    return math.dist(box[0], box[1])


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Global.text_score": 0.0,
            "EngineConfig.onnxruntime.intra_op_num_threads": min(_THREADS, os.cpu_count() or 1),
        }
    )

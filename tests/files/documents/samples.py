"""Builds PDFs and scans for tests."""

import io

import pypdf
from PIL import Image, ImageDraw, ImageFont
from pypdf.generic import DictionaryObject, NameObject, StreamObject

WIDTH, HEIGHT = 600, 800


def at(x, y, text):
    """Draws text in 10-point Courier, whose characters are 6 points wide. `y` counts from the top."""
    return f"BT /F 10 Tf {x} {HEIGHT - y} Td <{text.encode('cp1252').hex()}> Tj ET "


def rows_at(y, lefts, rows, step=18):
    """A negative left is the right edge of a column that is flush right."""
    return "".join(
        at(left if left > 0 else -left - 6 * len(cell), y + step * number, cell)
        for number, row in enumerate(rows)
        for left, cell in zip(lefts, row, strict=True)
        if cell
    )


def rules(xs, ys):
    strokes = [(x, ys[0], x, ys[-1]) for x in xs] + [(xs[0], y, xs[-1], y) for y in ys]
    return "".join(f"{x0} {HEIGHT - y0} m {x1} {HEIGHT - y1} l S " for x0, y0, x1, y1 in strokes)


def scan(*lines, size=(900, 300)):
    """A picture of print. A tab moves on to the next column."""
    image = Image.new("L", size, 245)
    for number, line in enumerate(lines):
        for column, cell in enumerate(line.split("\t")):
            place = (40 + 300 * column, 40 + 50 * number)
            ImageDraw.Draw(image).text(place, cell, 20, ImageFont.load_default(30))
    return image


def pdf(*pages):
    """Returns a writer. A page is drawing commands, or a picture."""
    writer = pypdf.PdfWriter()
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Courier", "/Encoding": "/WinAnsiEncoding"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in font.items()})
    for content in pages:
        if isinstance(content, str):
            page, stream = writer.add_blank_page(WIDTH, HEIGHT), StreamObject()
            stream.set_data(content.encode())
            page.replace_contents(stream)
            fonts = DictionaryObject({NameObject("/F"): font})
            page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        else:
            content.save(buffer := io.BytesIO(), "PDF")
            writer.append(buffer)
    return writer

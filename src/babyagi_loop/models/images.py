"""Messages with pictures, in the form that chat interfaces take."""

import base64
import io
from pathlib import Path
from typing import Any

from ..errors import UsageError
from .protocol import Message

MAX_SIDE = 896
IMAGE_TOKENS = 1024
"""The tokens that one picture is assumed to cost: MAX_SIDE squared, in patches of 28 pixels."""


def as_turn(message: Message, text: str) -> dict[str, Any]:
    """Returns the message as a turn of the chat interface, with `text` in place of its content."""
    pictures = [{"type": "image_url", "image_url": {"url": data_url(path)}} for path in message.images]
    return {"role": message.role, "content": [*pictures, {"type": "text", "text": text}] if pictures else text}


def data_url(path: Path) -> str:
    """Returns the picture as a data URL.

    It is upright, at most MAX_SIDE wide and high, on white, and without metadata such as a location.
    """
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as original:
            # PNG keeps the small print of a screenshot sharp.
            kind = "jpeg" if original.format in ("JPEG", "MPO") else "png"
            original.draft(None, (MAX_SIDE, MAX_SIDE))
            picture = ImageOps.exif_transpose(original).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UsageError(f"Cannot read {path} as an image: {error}. Save it as a PNG or a JPEG.") from error
    picture.thumbnail((MAX_SIDE, MAX_SIDE))
    flat, encoded = Image.new("RGB", picture.size, "white"), io.BytesIO()
    flat.paste(picture, mask=picture)
    flat.save(encoded, kind, quality=90)
    return f"data:image/{kind};base64,{base64.b64encode(encoded.getvalue()).decode()}"

"""Turns a file's bytes into text."""

import codecs
import io
import re
from dataclasses import dataclass
from itertools import islice

# Left to choose among all encodings, the detector takes a short Western file for a rare one.
_COMMON = (
    *("utf-8", "utf-16-le", "utf-16-be", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp1257", "cp874", "gb18030", "cp932", "cp949", "cp950"),
)
_ODDS = {"cp1252": 2}
_PHRASE = re.compile(rb"[^\n,;]+")
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass(frozen=True)
class Decoded:
    """`bom + text.encode(encoding)` gives the bytes back."""

    text: str
    encoding: str
    bom: bytes


def decode(data: bytes, whole: bool = True) -> Decoded:
    """With `whole` false the data may break off inside a character. Raises UnicodeDecodeError if it is not text."""
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom) or _detect(data[:4096] if b"\0" in data[:4096].rstrip(b"\0") else _accented(data))
    return Decoded(codecs.getincrementaldecoder(encoding)().decode(data[len(bom) :], whole), encoding, bom)


def _accented(data: bytes) -> bytes:
    """The phrases that are not ASCII. Among dates and amounts, they are too few for the detector to weigh."""
    lines = (line for line in io.BytesIO(b"" if data.isascii() else data) if not line.isascii())
    phrases = (match[0] for line in lines for match in _PHRASE.finditer(line))
    return b" ".join(islice((phrase for phrase in phrases if not phrase.isascii()), 5000))


def _detect(sample: bytes) -> str:
    if not sample:
        return "utf-8"
    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_COMMON, compat_names=False)
    return (
        max(guesses, key=lambda guess: guess["confidence"] * _ODDS.get(guess["encoding"] or "", 1))["encoding"]
        or "utf-8"
    )

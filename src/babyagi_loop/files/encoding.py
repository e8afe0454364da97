"""Turns a file's bytes into text."""

import codecs
from dataclasses import dataclass

# Left to choose among all encodings, the detector takes a short Western file for a rare one.
_COMMON = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949", "big5"),
)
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
    import chardet

    found = chardet.detect(data, include_encodings=_COMMON, compat_names=False, max_bytes=len(data) + 1)["encoding"]
    bom = next(filter(data.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom) or (found if found and found != "ascii" else "utf-8")
    return Decoded(codecs.getincrementaldecoder(encoding)().decode(data[len(bom) :], whole), encoding, bom)

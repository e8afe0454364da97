"""Fingerprints of files and of the members of archives, by which content is found again."""

import bz2
import gzip
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from .findings import Deadline

Fingerprint = tuple[int, int]
"""A size and a CRC-32. A zip archive states both for each member, so none has to be unpacked."""

_COMPRESSED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZ": bz2.open, b"\xfd7": lzma.open}


def fingerprint(path: Path, deadline: Deadline) -> Fingerprint:
    with path.open("rb") as file:
        return _fingerprint(file, deadline)


def _fingerprint(stream: IO[bytes], deadline: Deadline) -> Fingerprint:
    size = checksum = 0
    while block := stream.read(1 << 20):
        deadline.check()
        size, checksum = size + len(block), zlib.crc32(block, checksum)
    return size, checksum


def members_of(path: Path, deadline: Deadline) -> dict[str, Fingerprint]:
    """Of two members with one name it keeps the later, as unpacking does. A lone compressed file is named ""."""
    with path.open("rb") as file:
        start = file.read(2)
    if start == b"PK":
        with zipfile.ZipFile(path) as archive:
            files = (member for member in archive.infolist() if not member.is_dir())
            return {posixpath.normpath(member.filename): (member.file_size, member.CRC) for member in files}
    with _COMPRESSED.get(start, open)(path, "rb") as stream:
        head = stream.read(tarfile.BLOCKSIZE)
        stream.seek(0)
        if start in _COMPRESSED and head[257:262] != b"ustar" and head != bytes(tarfile.BLOCKSIZE):
            return {"": _fingerprint(stream, deadline)}
        with tarfile.open(fileobj=stream, mode="r|") as tar:
            found = {}
            for entry in tar:
                deadline.check()
                if entry.isfile() and (content := tar.extractfile(entry)):
                    found[posixpath.normpath(entry.name)] = _fingerprint(content, deadline)
            return found

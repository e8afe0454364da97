"""Adds files to a zip archive, and keeps the members that it has."""

import copy
import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from .text import EditError


def add_to_zip(path: Path, files: Iterable[Path]) -> None:
    """A file takes the place of the member of its name. A failure leaves the archive as it was."""
    exists = path.is_file() and path.stat().st_size > 0
    named = {
        zipfile.ZipInfo.from_file(file, strict_timestamps=False).filename: file
        for file in files
        if not (path.exists() and file.samefile(path))
    }
    if not exists:
        with _open(path, "w") as archive:
            for file in named.values():
                archive.write(file)
        return
    try:
        with zipfile.ZipFile(path) as old:
            held = {member.filename: member for member in old.infolist()}
            changed = {name: file for name, file in named.items() if name not in held or _differs(file, held[name])}
            if not changed.keys().isdisjoint(held):
                return _rebuild(path, old, changed)
    except (zipfile.BadZipFile, RuntimeError, zlib.error) as error:
        raise EditError(
            f"{path} cannot be read as a zip archive ({error}), so what it holds would be lost. Write to a new name."
        ) from None
    with _open(path, "a") as archive:
        for file in changed.values():
            archive.write(file)


def _open(path: Path, mode: Literal["a", "w"]) -> zipfile.ZipFile:
    return zipfile.ZipFile(path, mode, zipfile.ZIP_DEFLATED, strict_timestamps=False)


def _differs(file: Path, member: zipfile.ZipInfo) -> bool:
    if file.stat().st_size != member.file_size:
        return True
    checksum = 0
    with file.open("rb") as source:
        while chunk := source.read(1 << 20):
            checksum = zlib.crc32(chunk, checksum)
    return checksum != member.CRC


def _rebuild(path: Path, old: zipfile.ZipFile, changed: dict[str, Path]) -> None:
    """The format cannot replace a member in place, so the others are copied to a new archive."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with _open(draft := Path(folder, path.name), "w") as new:
            new.comment = old.comment
            for member in old.infolist():
                if member.filename not in changed:
                    with old.open(member) as source, new.open(copy.copy(member), "w") as target:
                        shutil.copyfileobj(source, target)
            for file in changed.values():
                new.write(file)
        shutil.copymode(path, draft)
        os.replace(draft, path)

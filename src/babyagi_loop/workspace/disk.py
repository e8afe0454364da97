"""What a path holds, and durable ways to copy, record and remove it. Nothing here follows a link."""

import hashlib
import json
import os
import shutil
import stat
import uuid
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..errors import SetupError

FORMAT = 1
Type = Literal["file", "folder", "link", "special"]
_TYPES: dict[int, Type] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}


@dataclass(frozen=True)
class Node:
    type: Type
    content: str
    """A file's SHA-256 or a link's target."""
    mode: int
    size: int
    mtime_ns: int
    uid: int
    gid: int


def type_of(status: os.stat_result) -> Type:
    return _TYPES.get(stat.S_IFMT(status.st_mode), "special")


def describe(path: Path, status: os.stat_result) -> Node:
    kind, content = type_of(status), ""
    if kind == "link":
        content = os.readlink(path)
    elif kind == "file":
        try:
            content = digest(path, status.st_size)
        except PermissionError:
            content = f"unreadable {status.st_size} {status.st_mtime_ns}"
    mode = stat.S_IMODE(status.st_mode)
    return Node(kind, content, mode, status.st_size, status.st_mtime_ns, status.st_uid, status.st_gid)


def digest(path: Path, size: int) -> str:
    """The SHA-256 of the first `size` bytes."""
    total = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(min(size, 1 << 20)):
            total.update(block)
            size -= len(block)
    return total.hexdigest()


def same(a: Node | None, b: Node | None) -> bool:
    """Whether going from one to the other is no change. Times, owners and a folder's owner bits do not count."""
    if a is None or b is None:
        return a is b
    bits = {"file": 0o777, "folder": 0o077}.get(a.type, 0)
    return (a.type, a.content, a.mode & bits) == (b.type, b.content, b.mode & bits)


def is_folder(node: Node | None) -> bool:
    return node is not None and node.type == "folder"


def unedited(now: Node | None, then: Node | None) -> bool:
    """Whether a path still holds what it did. A folder's contents are paths of their own."""
    return same(now, then) or (is_folder(now) and is_folder(then))


def place(source: Path, target: Path, kind: Type, mode: int, mtime_ns: int) -> None:
    """Make `target`, which must not exist, a copy of `source`. A folder is made empty, and open to its owner."""
    if kind == "folder":
        target.mkdir()
        target.chmod(mode | 0o700 | (target.stat().st_mode & stat.S_ISGID))
        return
    if kind == "file":
        # Private from the first byte, since the final mode may be.
        target.touch(0o600, exist_ok=False)
    shutil.copyfile(source, target, follow_symlinks=False)
    if kind == "file":
        target.chmod(mode)
    os.utime(target, ns=(mtime_ns, mtime_ns), follow_symlinks=False)


def flush(paths: Iterable[Path]) -> None:
    """Push files and folders to the disk. Doing so after all the writes lets the file system batch them."""
    for path in paths:
        if path.is_symlink() or not os.access(path, os.R_OK):
            continue
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> None:
    """Remove a file or a tree, whatever its modes and depth."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    pending = [path]
    while pending:
        folder = pending.pop()
        for child in list(folder.iterdir()):
            if type_of(child.lstat()) == "folder":
                # Hoisting keeps paths short: a program can nest folders deeper than a path can name.
                child.chmod(0o700)
                pending.append(child.rename(path / uuid.uuid4().hex))
            else:
                child.unlink()
        if folder != path:
            folder.rmdir()
    path.rmdir()


def save(path: Path, **record: Any) -> None:
    """Replace a JSON record, atomically and durably."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)  # A frozen process may have it open.
    draft.write_text(json.dumps({"format": FORMAT, **record}, default=vars), encoding="ascii")
    flush([draft])
    draft.replace(path)
    flush([path.parent, path.parent.parent])


def load(path: Path) -> dict[str, Any]:
    try:
        record: dict[str, Any] = json.loads(path.read_bytes())
        version = record["format"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(f"Cannot read {path} ({error}). Restore it, or remove it and start a new run.") from error
    if version != FORMAT:
        raise SetupError(f"{path} has format {version}, and this version reads {FORMAT}. Upgrade babyagi-local.")
    return record


def load_node(fields: dict[str, Any] | None) -> Node | None:
    return Node(**fields) if fields else None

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
from . import databases

FORMAT = 1
SMALL_BYTES = 1_000_000
"""Up to this size a file is shown line by line, and kept for showing after its run was undone."""
_UNREAD = "unread "
Type = Literal["file", "folder", "link", "special"]
_TYPES: dict[int, Type] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
_COMPARED_BITS = {"file": 0o777, "folder": 0o077}


@dataclass(frozen=True)
class Node:
    type: Type
    content: str
    """A file's SHA-256, a database's digest or a link's target. For a moved file it may be its `identity`."""
    mode: int
    size: int
    mtime_ns: int
    uid: int
    gid: int
    inode: int = 0


def type_of(status: os.stat_result) -> Type:
    return _TYPES.get(stat.S_IFMT(status.st_mode), "special")


def describe(path: Path, status: os.stat_result, like: Node | None = None) -> Node:
    """With `like`, a file is described in the way that it was, so that the two compare and no more is read."""
    kind, content = type_of(status), ""
    if kind == "link":
        content = os.readlink(path)
    elif kind == "file":
        if is_unread(like):
            return identify(status)
        try:
            plain = like is not None and like.type == "file" and not is_database(like)
            content = databases.content(path) if not plain and databases.is_database(path) else ""
            content = content or digest(path, status.st_size)
        except PermissionError:
            content = f"unreadable {status.st_size} {status.st_mtime_ns}"
    return _node(kind, content, status)


def identify(status: os.stat_result) -> Node:
    """Describe a file without reading it. A rename keeps this identity, and a write changes it."""
    return _node("file", identity(status.st_ino, status.st_size, status.st_mtime_ns), status)


def identity(inode: int, size: int, mtime_ns: int) -> str:
    return f"{_UNREAD}{inode} {size} {mtime_ns}"


def _node(kind: Type, content: str, status: os.stat_result) -> Node:
    mode = stat.S_IMODE(status.st_mode)
    return Node(kind, content, mode, status.st_size, status.st_mtime_ns, status.st_uid, status.st_gid, status.st_ino)


def is_unread(node: Node | None) -> bool:
    return node is not None and node.type == "file" and node.content.startswith(_UNREAD)


def is_still(status: os.stat_result | None, node: Node) -> bool:
    """Whether a status is that of a file which was described without being read, and is unchanged."""
    if status is None or not stat.S_ISREG(status.st_mode) or (status.st_mode ^ node.mode) & 0o777:
        return False
    return identity(status.st_ino, status.st_size, status.st_mtime_ns) == node.content


def is_database(node: Node | None) -> bool:
    return node is not None and node.type == "file" and node.content.startswith(databases.PREFIX)


def extends(path: Path, node: Node) -> bool:
    """Whether the file at `path` starts with all that `node` held."""
    try:
        return node.type == "file" and digest(path, node.size) == node.content
    except OSError:
        return False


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
    bits = _COMPARED_BITS.get(a.type, 0)
    if (a.type, a.mode & bits) != (b.type, b.mode & bits):
        return False
    if a.content == b.content:
        return True
    return is_unread(a) != is_unread(b) and (a.inode, a.size, a.mtime_ns) == (b.inode, b.size, b.mtime_ns)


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


def link(source: Path, target: Path) -> bool:
    """Give a file a second name. Returns False where the file system cannot."""
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        return False
    return True


def usage(folder: Path) -> int:
    """Returns the bytes that the files below a folder take on the disk."""
    paths = (f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(path).st_blocks * 512 for path in paths)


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
        for child in list(os.scandir(folder)):
            if child.is_dir(follow_symlinks=False):
                # Hoisting keeps paths short: a program can nest folders deeper than a path can name.
                os.chmod(child, 0o700)
                pending.append(Path(child).rename(path / uuid.uuid4().hex))
            else:
                os.unlink(child.path)
        if folder != path:
            folder.rmdir()
    path.rmdir()


def save(path: Path, **record: Any) -> None:
    """Replace a JSON record, atomically and durably."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".draft")
    draft.unlink(missing_ok=True)  # A frozen process may have it open.
    draft.write_text(json.dumps({"format": FORMAT, **record}, default=vars, check_circular=False), encoding="ascii")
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

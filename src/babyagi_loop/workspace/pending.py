"""Reading the list of moves that a program left pending. The program could have written anything there."""

import os
import stat
from collections.abc import Collection
from pathlib import Path

from .layer import Layer
from .root import parent, shown
from .scan import Excess, Touched, check_length

MAX_LIST_BYTES = 50 * 10**6
_STAND_IN = os.stat_result((stat.S_IFLNK | 0o777, *[0] * 9))
_NOT_NAMES = frozenset(("", ".", ".."))
_DAMAGED = "the list of the program's moves is damaged"


def take(file: Path, layer: Layer, touched: Touched, seeded: Collection[str]) -> dict[str, str]:
    """Add the moves to `touched` as if they had left stand-ins, and return the origin of each.

    Each must take a file of the user's that nothing else has touched to a free path in a folder.
    """
    survey, moves, folders = layer.workspace.survey(), {}, {""}
    for origin, path in _read(file):
        if origin in touched or origin in seeded or touched.get(path) or layer.workspace.hides(origin):
            raise Excess(_DAMAGED)
        if not ((found := layer.find(origin, survey)) and found.type == "file" and origin not in layer.entries):
            raise _overtaken(origin)
        if path not in touched and layer.find(path, survey):
            raise _overtaken(path)
        if (folder := parent(path)) not in folders:
            if folder in touched:
                is_folder = (status := touched[folder]) and stat.S_ISDIR(status.st_mode)
            else:
                is_folder = (found := layer.find(folder, survey)) and found.type == "folder"
            if not is_folder:
                raise _overtaken(folder)
            folders.add(folder)
        touched[origin], touched[path], moves[path] = None, _STAND_IN, origin
    return moves


def _read(file: Path) -> list[tuple[str, str]]:
    status = file.lstat()
    if not stat.S_ISREG(status.st_mode):
        raise Excess(_DAMAGED)
    if status.st_size > MAX_LIST_BYTES:
        raise Excess(f"the paths that the program moved take over {MAX_LIST_BYTES // 10**6} MB")
    file.chmod(0o600)
    *paths, rest = os.fsdecode(file.read_bytes()).split("\0")
    if rest or len(paths) % 2:
        raise Excess(_DAMAGED)
    for path in paths:
        check_length(path)
        if not _NOT_NAMES.isdisjoint(path.split("/")):
            raise Excess(_DAMAGED)
    return list(zip(paths[::2], paths[1::2], strict=True))


def _overtaken(path: str) -> Excess:
    return Excess(f"{shown(path)} was changed by someone else during the run")

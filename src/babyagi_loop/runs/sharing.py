"""A workspace that several machines use, and the gates that keep a former owner's hands off its files.

A check before each write cannot do that: a process may freeze between the check and the write. So an owner names
every file that it changes by a path through a folder of its own, its gate, as in `gates/7/../../../daily.csv`.
The next owner puts a file in that folder's place, and from then on the kernel refuses every such path.
"""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..workspace import Workspace
from .places import SHARED


@dataclass(frozen=True)
class SharedWorkspace(Workspace):
    gate: Path | None = None

    @property
    def way_in(self) -> Path:
        """The top folder, as reached through the gate."""
        return self.gate / "../../.." if self.gate else self.real_root

    @property
    def runs(self) -> Path:
        return self.way_in / SHARED / "runs"


@dataclass(frozen=True)
class _Journalled(Workspace):
    @cached_property
    def real_root(self) -> Path:
        return self.root

    @cached_property
    def own_state(self) -> Path:
        return self.root / SHARED / "journal"

    @cached_property
    def hidden(self) -> frozenset[str]:
        return Workspace(self.root, self.state, self.protected).hidden


def journalled(workspace: Workspace) -> Workspace:
    """The workspace as its journal must see it. Attempts keep their scratch files on their own machine."""
    if isinstance(workspace, SharedWorkspace):
        return _Journalled(workspace.way_in, workspace.state, workspace.protected)
    return workspace


@contextmanager
def gate(root: Path, turn: int) -> Iterator[Path]:
    own = root / SHARED / "gates" / f"{turn}-{secrets.token_hex(4)}"
    own.mkdir(parents=True)
    try:
        yield own
    finally:
        with suppress(NotADirectoryError):
            own.rmdir()


def shut_earlier(own: Path) -> None:
    """Close the gates of earlier turns. A later one is left alone: the caller may be the one who overslept."""
    turn = _turn(own)
    earlier = [other for other in own.parent.glob("[0-9]*-*") if _turn(other) < turn and other.is_dir()]
    for other in earlier:
        # Its owner could make the folder again, on the way to one that it thinks is missing, until the file is there.
        while not other.is_file():
            with suppress(FileNotFoundError, NotADirectoryError):
                other.rmdir()
            with suppress(FileExistsError):
                other.touch(exist_ok=False)
    if earlier:
        # A frozen process keeps its lock, but only on the file that it opened.
        (own / "../../journal/lock").unlink(missing_ok=True)


def share(root: Path, file: Path) -> Path:
    """A path to an attachment that holds on every machine that sees the workspace."""
    if file.resolve().is_relative_to(root):
        return file
    with file.open("rb") as content:
        folder = root / SHARED / "attached" / hashlib.file_digest(content, "sha256").hexdigest()[:32]
    folder.mkdir(parents=True, exist_ok=True)
    draft = folder / f".{secrets.token_hex(4)}"
    shutil.copyfile(file, draft)
    os.replace(draft, folder / file.name)
    return folder / file.name


def _turn(gate: Path) -> int:
    return int(gate.name.partition("-")[0])

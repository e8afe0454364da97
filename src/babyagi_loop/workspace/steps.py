"""What a transaction is made of: steps, each of which changes one path, and moves, each of which is one rename."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from . import disk
from .disk import Node, is_folder
from .root import Workspace, parent, shown

Method = Literal["replace", "append", "truncate", "database"]


@dataclass(frozen=True)
class Step:
    path: str
    old: Node | None
    new: Node | None
    old_by_run: bool = False
    new_by_run: bool = False
    method: Method = "replace"
    """All but `replace` change the file in place."""
    shared: bool = False
    """Whether others may append to the file meanwhile."""
    origin: str = ""
    """The path whose old file is the new one here, for a move that one rename cannot make."""

    @classmethod
    def load(cls, fields: dict[str, Any]) -> "Step":
        return replace(cls(**fields), old=disk.load_node(fields["old"]), new=disk.load_node(fields["new"]))

    def inverse(self) -> "Step":
        return Step(self.path, self.new, self.old, self.new_by_run, self.old_by_run)

    @property
    def removes(self) -> bool:
        """A rename can put a file in the place of a file, but neither a folder there nor a file on a folder."""
        return self.old is not None and (self.new is None or is_folder(self.old) != is_folder(self.new))

    @property
    def places(self) -> bool:
        return self.method == "replace" and self.new is not None and not (is_folder(self.old) and is_folder(self.new))


class Move(NamedTuple):
    """A file goes to a free path and leaves its own free. At every moment it is at one of the two."""

    origin: str
    path: str
    inode: int
    size: int
    mtime_ns: int
    made: str = ""
    """The file's digest, if a run created it."""

    def inverse(self) -> "Move":
        return Move(self.path, self.origin, *self[2:])


def load(record: dict[str, Any]) -> tuple[list[Step], list[Move]]:
    return [Step.load(fields) for fields in record["steps"]], [Move(*fields) for fields in record.get("moves", ())]


def rename(workspace: Workspace, moves: Sequence[Move]) -> Iterator[str]:
    """Make the moves that remain, yielding a reason for each one that a user's edit is in the way of."""
    survey, root = workspace.survey(), str(workspace.real_root)
    for move in moves:
        if there := survey.status(move.path):
            if there.st_ino == move.inode or not survey.status(move.origin):
                continue
        elif survey.has_folder(parent(move.origin)) and survey.has_folder(parent(move.path)):
            try:
                os.rename(f"{root}/{move.origin}", f"{root}/{move.path}")
                continue
            except FileNotFoundError:
                pass
        yield overtaken(move.path if there else move.origin)


def overtaken(path: str) -> str:
    return f"{shown(path)} was changed by someone else while the changes were being made"


def in_use(path: str) -> str:
    return f"{shown(path)} is open in another program"

"""`list_files`: the files of a folder, for a program."""

import os
from pathlib import Path, PosixPath
from typing import Any


class _Listed(PosixPath):
    """A small model takes a listed file now for a path, and now for text."""

    def __repr__(self) -> str:
        return repr(Path(self))

    def endswith(self, ending: str | tuple[str, ...]) -> bool:
        return str(self).endswith(ending)

    def lower(self) -> str:
        return str(self).lower()

    def replace(self, target: Any, new: str | None = None) -> Any:
        return super().replace(target) if new is None else str(self).replace(target, new)


def list_files(folder: str | Path = ".", pattern: str = "*") -> list[Path]:
    """The files in `folder` that match, in any letter case, sorted. "**/*" takes in subfolders. No hidden files."""
    os.listdir(folder)  # A folder that is not there is an error, not an empty list.
    pattern = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() and "[" not in pattern else c for c in pattern)
    found = _Listed(folder).glob(f"*{pattern}" if pattern.startswith(".") else pattern)
    return sorted(path for path in found if path.is_file() and "/." not in f"/{path.relative_to(folder)}")

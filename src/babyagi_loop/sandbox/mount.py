"""The folder that a program works in."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Mount:
    """The program's working folder. Everything it writes lands in `writable`.

    With `lower`, the folder is an overlay of `writable` on `lower` (option `userxattr`), and `scratch` is the
    overlay's work folder. Without, it is `writable` itself.
    """

    writable: Path
    lower: Path | None = None
    scratch: Path | None = None

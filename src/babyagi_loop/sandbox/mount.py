"""The folder that a program works in."""

from dataclasses import dataclass
from pathlib import Path

from .guest import WORKSPACE
from .guest.stand_ins import ORIGINALS


@dataclass(frozen=True)
class Mount:
    """The program's working folder. Everything it writes lands in `writable`.

    With `lower`, the folder is an overlay of `writable` on `lower` (option `userxattr`), and `scratch` is the
    overlay's work folder. Without, it is `writable` itself.
    """

    writable: Path
    lower: Path | None = None
    scratch: Path | None = None
    originals: "Mount | None" = None
    """A second overlay on `lower`, which the stand-ins of moved files lead into. Without it a rename copies."""
    read_only: tuple[tuple[str, Path], ...] = ()
    """Host folders to show in the working folder, each with its path there, outermost first."""

    def places(self) -> "dict[str, Mount]":
        """Returns what to mount, by its path in the sandbox."""
        return {WORKSPACE: self, ORIGINALS: self.originals} if self.originals else {WORKSPACE: self}

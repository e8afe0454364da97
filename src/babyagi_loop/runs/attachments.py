"""Puts the user's images and attachments where programs can reach them."""

import filecmp
import hashlib
import itertools
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path

from ..active.progress import Progress
from ..errors import UsageError

MAX_BYTES = 200_000_000


def digests(paths: Sequence[str | Path]) -> list[str]:
    """Returns the digests of the files' contents. Raises UsageError for one that cannot be attached."""
    found = []
    for path in map(Path, paths):
        try:
            if not path.is_file() or path.stat().st_size > MAX_BYTES:
                raise UsageError(f"{path} is not a file of at most {MAX_BYTES // 10**6} MB, so it cannot be attached.")
            with path.open("rb") as file:
                found.append(hashlib.file_digest(file, "sha256").hexdigest())
        except OSError as error:
            raise UsageError(f"Cannot read {path}: {error.strerror}.") from error
    return found


def place(sources: Sequence[Path], progress: Progress, overlay: bool) -> list[str]:
    """Copies the files into the run's view, and returns their paths there.

    A different file of the same name is not overwritten.
    """
    placed = []
    for source in sources:
        view = progress.view
        if source.resolve().is_relative_to(root := view.workspace.real_root):
            inside = source.resolve().relative_to(root).as_posix()
            if not view.workspace.hides(inside):
                placed.append(inside)
                continue
        names = itertools.chain([source.name], (f"{source.stem}-{n}{source.suffix}" for n in itertools.count(2)))
        name = next(n for n in names if not (taken := view.resolve(n)) or filecmp.cmp(source, taken, shallow=False))
        if not view.resolve(name):
            with view.stage(secrets.token_hex(6), overlay) as stage:
                shutil.copyfile(source, stage.mount.writable / name)
                progress.set_view(stage.seal())
        placed.append(name)
    return placed

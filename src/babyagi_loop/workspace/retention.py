"""Keeping undo data within an age and a size."""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import SetupError
from . import disk


def prune_undo(folders: Iterable[Path], *, max_bytes: int, max_seconds: float, now: float | None = None) -> list[Path]:
    """Remove the undo data of the runs that are too old, then of the oldest until the rest fit. Returns those runs.

    `folders` are the runs' own. One with held changes or a transaction under way is left alone, and the latest is
    never removed for its size, so that the last run can always be undone.
    """
    now, settled = time.time() if now is None else now, []
    for folder in folders:
        with suppress(OSError, SetupError):  # Never applied, or being pruned by another process.
            if not (folder / "layers").exists() and _is_settled(folder):
                settled.append(((folder / "apply/done.json").stat().st_mtime, folder, _size(folder)))
    removed, total = [], 0
    for number, (applied, folder, size) in enumerate(sorted(settled, reverse=True)):
        total += size
        if now - applied > max_seconds or (number and total > max_bytes):
            with suppress(FileNotFoundError):
                _remove(folder)
                removed.append(folder)
    return removed


def _is_settled(folder: Path) -> bool:
    return not (folder / "undo").exists() or (folder / "undo/done.json").exists()


def _size(folder: Path) -> int:
    """Returns the bytes that a run's undo data take. Each transaction has noted its own, unless it is an older one."""
    total = 0
    for part in (folder / "undo", folder / "apply"):
        with suppress(OSError, ValueError):
            total += int((part / "size").read_text())
            continue
        total += disk.usage(part)
    return total


def _remove(folder: Path) -> None:
    """One rename first takes it all away, so that an undo finds everything or nothing."""
    gone = folder.with_name(f"{folder.name}.pruned")
    disk.remove(gone)
    os.rename(folder, gone)
    disk.remove(gone)

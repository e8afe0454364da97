"""Keeping undo data within an age and a size."""

import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..errors import SetupError
from . import disk

_GOING = ".pruned"


def prune_undo(folders: Iterable[Path], *, max_bytes: int, max_seconds: float, now: float | None = None) -> list[Path]:
    """Remove the undo data of the runs that are too old, then of the oldest until the rest fit. Returns those runs.

    `folders` are the runs' own. One with held changes or a transaction under way is left alone, and the latest is
    never removed for its size, so that the last run can always be undone.
    """
    now, settled = time.time() if now is None else now, []
    for folder in folders:
        with suppress(OSError, SetupError):  # Never applied, or being pruned by another process.
            if folder.name.endswith(_GOING):
                disk.remove(folder)
            elif _is_settled(folder):
                # A run that was taken back has backups too.
                record = next(filter(Path.exists, [folder / "apply/done.json"]), folder / "apply/size")
                settled.append((record.stat().st_mtime, folder, sum(map(_size, _transactions(folder)))))
    removed, total = [], 0
    for number, (applied, folder, size) in enumerate(sorted(settled, reverse=True)):
        total += size
        if now - applied > max_seconds or (number and total > max_bytes):
            with suppress(FileNotFoundError, SetupError):
                if _is_settled(folder):
                    # One rename takes it all away, so that an undo finds everything or nothing.
                    going = folder.rename(folder.with_name(folder.name + _GOING))
                    removed.append(folder)
                    disk.remove(going)
    return removed


def _transactions(folder: Path) -> list[Path]:
    return [part for part in (folder / "apply", folder / "undo") if part.exists()]


def _is_settled(folder: Path) -> bool:
    """A transaction notes its size last of all. Those of the first release noted neither that nor their moves."""
    return not (folder / "layers").exists() and all(
        (part / "size").exists() or "moves" not in disk.load(part / "done.json") for part in _transactions(folder)
    )


def _size(transaction: Path) -> int:
    try:
        return int((transaction / "size").read_text())
    except (OSError, ValueError):
        return disk.usage(transaction)

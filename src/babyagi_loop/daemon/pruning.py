"""Delete old runs, and the files that no run needs any more."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..runs.places import SHARED
from ..runs.undo_data import DAY
from ..settings import Settings
from ..store.database import Database
from ..store.retention import BATCH, Retention
from ..workspace import disk

log = logging.getLogger(__name__)

_SETTLED_SECONDS = 600
"""A run's folder is made a moment before its row."""


def prune(database: Database, settings: Settings, now: float, is_stopping: Callable[[], bool] = lambda: False) -> None:
    retention = Retention(database)
    old, deleted = retention.outlived(now - settings.keep_days * DAY, settings.keep_ticks), 0
    for start in range(0, len(old), BATCH):
        if is_stopping():
            return
        deleted += retention.delete(old[start : start + BATCH])
    if deleted:
        log.info("Pruned old runs: %d.", deleted)
    sweep(database, settings, now)


def sweep(database: Database, settings: Settings, now: float) -> None:
    """Removes the folders that no run needs, as far as this machine sees them."""
    retention = Retention(database)
    shared = [Path(root, SHARED) for root in retention.shared_workspaces()]
    for place in shared if database.shared else [settings.state]:
        _sweep(retention, place.glob("runs/r-*"), now, settings.undo_days * DAY)
    # What a killed attempt left on this machine's own disk.
    _sweep(retention, settings.state.glob("workspaces/*/stages/r-*"), now, 0)
    for gate in (gate for place in shared for gate in place.glob("gates/*")):
        if gate.is_file() and _age(gate, now) > settings.keep_days * DAY:
            gate.unlink(missing_ok=True)


def _sweep(retention: Retention, found: Iterable[Path], now: float, seconds: float) -> None:
    folders = [folder for folder in found if _age(folder, now) > min(seconds, _SETTLED_SECONDS)]
    for start in range(0, len(folders), BATCH):
        needed = retention.need_files([folder.name for folder in folders[start : start + BATCH]])
        for folder in folders[start : start + BATCH]:
            kept = seconds if folder.name in needed else _SETTLED_SECONDS
            if not needed.get(folder.name) and _age(folder, now) > kept:
                with suppress(FileNotFoundError):  # Another machine sweeps too.
                    disk.remove(folder)


def _age(path: Path, now: float) -> float:
    try:
        return now - path.lstat().st_mtime
    except FileNotFoundError:
        return 0

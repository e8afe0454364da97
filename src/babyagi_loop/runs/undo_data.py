"""Which run a bare `undo` means, and how long runs can be undone."""

from pathlib import Path

from ..errors import UsageError
from ..settings import Settings
from ..store.runs import Runs
from ..workspace import View, prune_undo
from .places import named_workspace

DAY = 86400


def run_to_undo(runs: Runs, settings: Settings) -> str:
    """Returns the last run that changed this workspace. In a folder where nothing has run, it is the last anywhere."""
    folders: list[Path] = [root, *root.parents] if (root := named_workspace(settings)) else []
    here = next((str(folder) for folder in folders if runs.latest(1, workspace=str(folder))), None)
    for stored in runs.latest(1, applied=True, workspace=here) if here else runs.latest(1, applied=True):
        return stored.result.run
    if here:
        raise UsageError(f"There is nothing to undo in {here}. For a run elsewhere, name it: `runs` lists them.")
    raise UsageError("No run has changed a file, so there is nothing to undo.")


def prune_beside(view: View, settings: Settings) -> None:
    """Brings the undo data of the runs that are kept with this one within its limits."""
    prune_undo(view.folder.parent.glob("r-*"), max_bytes=settings.undo_mb * 2**20, max_seconds=settings.undo_days * DAY)

"""What is fixed about a run while it is worked on."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ..records import Mode, Result
from ..settings import Settings
from ..store.runs import StoredRun


@dataclass(frozen=True)
class RunContext:
    id: str
    objective: str
    mode: Mode
    script: str | None
    today: date
    replay_key: str
    settings: Settings
    history: Sequence[Result]
    """The chat's earlier turns, oldest first."""
    previous: StoredRun | None
    """The schedule's last run with a result that stands."""
    attached: Sequence[str] = ()
    """Where the user's images and attachments lie in the workspace."""

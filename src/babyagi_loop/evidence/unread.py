"""The parts of documents that a program asked for and did not get."""

from ..files.shape import listing
from ..programs.trials import Trial
from .refutation import Finding

KIND = "unread-part"


def unread_parts(trial: Trial) -> list[Finding]:
    if not (parts := [f"{part.path}: {part.what}" for part in trial.outcome.unread]):
        return []
    return [Finding(KIND, f"Not everything was read ({listing(parts, 200, '; ')}).")]

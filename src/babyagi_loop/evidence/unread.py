"""The parts of documents that a program asked for and did not get."""

from ..files.shape import listing
from ..files.survey import describe
from ..programs.trials import Trial
from ..workspace import View
from .refutation import Finding

KIND = "unread-part"


def unread_parts(trial: Trial, before: View) -> list[Finding]:
    parts = [f"{part.path}: {part.what}" for part in trial.outcome.unread]
    # A PDF library gives no text for a scanned page, and says nothing of it.
    for path in sorted(trial.outcome.read) if not parts and ".extract_text(" in trial.code else ():
        if path.lower().endswith(".pdf") and (source := before.resolve(path)):
            parts += [f"{path}: {what}" for what in describe(source, path).unread]
    return [Finding(KIND, f"Not everything was read ({listing(parts, 200, '; ')}).")] if parts else []

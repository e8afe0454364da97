"""What applying a run's view would do, in a few plain lines."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..files.comparing.findings import listed
from ..records import Effect, Loss, Task
from ..workspace import Change, Journal, View
from ..workspace.root import shown
from .consent import Consent

SHOWN_LOSSES = 4
"""Of one kind. The rest are counted."""
SHOWN_NAMES = 3
_VERBS = {"added": "Adds", "appended": "Appends to", "rewritten": "Rewrites", "deleted": "Deletes"}


@dataclass(frozen=True)
class Assessment:
    effects: tuple[Effect, ...]
    unasked: Sequence[Loss]
    users_files: Sequence[str]
    """The files that it deletes or rewrites, and that no run made."""
    approved: Sequence[Task]
    """The run's tasks as they are once the user has agreed."""


def assess(view: View, journal: Journal, tasks: Sequence[Task]) -> Assessment:
    changes = view.summary()
    if all(change.kind in ("added", "moved") for change in changes):
        return Assessment(summarise(changes, [], []), [], [], tasks)
    from ..workspace.losses import find_losses

    users = [change.path for change in journal.at_risk(view)]
    if not (losses := find_losses(view, changes, set(users))):
        return Assessment(summarise(changes, [], []), [], users, tasks)
    consent, asked, unasked = Consent(tasks, view), list[Loss](), list[Loss]()
    for loss in losses:
        (asked if consent.is_asked_for(loss) else unasked).append(loss)
    return Assessment(summarise(changes, asked, unasked), unasked, users, consent.approving(unasked))


def summarise(changes: Sequence[Change], asked: Sequence[Loss], unasked: Sequence[Loss]) -> tuple[Effect, ...]:
    """Returns the losses that nobody asked for, then the other losses, then the changes that lose nothing."""
    told = {loss.path for loss in (*asked, *unasked)}
    groups = defaultdict(list)
    for change in changes:
        if change.path not in told or change.kind == "moved":
            groups[change.kind].append(change)
    harmless = (Effect(kind, _sentence(group), len(group)) for kind, group in groups.items())
    return (*_losses(unasked, True), *_losses(asked, False), *harmless)


def _losses(losses: Sequence[Loss], unasked: bool) -> Iterator[Effect]:
    groups = defaultdict(list)
    for loss in losses:
        groups[loss.kind].append(loss)
    for kind, group in groups.items():
        first, rest = (group, []) if len(group) <= SHOWN_LOSSES else (group[:SHOWN_NAMES], group[SHOWN_NAMES:])
        yield from (Effect(kind, loss.text, 1, unasked) for loss in first)
        if rest:
            names = listed(list(dict.fromkeys(shown(loss.path) for loss in rest)))
            yield Effect(kind, f"Does the like {len(rest):,} more times, to {names}", len(rest), unasked)


def _sentence(group: Sequence[Change]) -> str:
    count = f"{len(group):,} files: " * (len(group) > SHOWN_NAMES)
    if group[0].kind == "moved":
        return f"Moves {count}{listed([f'{shown(each.origin)} to {shown(each.path)}' for each in group])}"
    return f"{_VERBS[group[0].kind]} {count}{listed([shown(each.path) + '/' * each.folder for each in group])}"

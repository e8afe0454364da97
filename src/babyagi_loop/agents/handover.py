"""What a step takes over from the steps before it. Shown more than it needs, a small model goes back to the start."""

import posixpath
import re
from collections.abc import Sequence

from ..records import Task
from ..wording.brief import Brief
from ..wording.masking import kind_of
from ..workspace import View

MAX_FILES = 4
_GATHERS = re.compile(
    r"\b(?:both|everything|all (?:of them|three|four)|(?:the|these|those|all) (?:two |three |four |new )?files)\b", re.I
)
_LOOKS_BACK = re.compile(
    r"\b(?:removed|dropped|deleted|moved|skipped|left out|original|overall|remaining|rest)\b", re.I
)


def files(step: str, results: Sequence[Task], view: View) -> list[str]:
    """The files that a step means if it names none: what the last step wrote, or else what it read."""

    def written(*tasks: Task) -> list[str]:
        paths = dict.fromkeys(path for task in tasks for path in task.changed_files)
        return [path for path in paths if view.resolve(path) and not view.is_dir(path)]

    if _GATHERS.search(step) and (paths := written(*results)):
        return _few(paths)
    packs = re.search(r"\b(?:zip|pack|compress|archive|move|copy|rename|resize|convert)\b", step, re.IGNORECASE)
    for task in reversed(results):
        # Nothing can be worked out from a chart.
        paths = _few([path for path in written(task) if packs or kind_of(path) != "image"])
        if task.program and (not paths or _LOOKS_BACK.search(step)):
            paths += task.program.guards
        if paths:
            return paths[:MAX_FILES]
    return []


def results(task: Task, brief: Brief, earlier: Sequence[Task]) -> list[Task]:
    """The earlier results worth telling. A step of the user's sees in its files what the silent ones did."""
    tells_all = task.proposed or not brief.inputs or _LOOKS_BACK.search(task.text)
    return [other for other in earlier if tells_all or other.answer]


def _few(paths: list[str]) -> list[str]:
    """Many files in one folder are that folder."""
    folder = posixpath.commonpath(paths) if len(paths) > 2 else ""
    return [folder] if folder else paths[-MAX_FILES:]

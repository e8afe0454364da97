"""Chooses the files and results that a step gets from the steps before it.

A small model that is shown more than it needs goes back to the first step.
"""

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
    """Returns the files that a step means if it names none: what the last step wrote, or else what it read."""

    def written(*tasks: Task) -> list[str]:
        paths = dict.fromkeys(path for task in tasks for path in task.changed_files)
        return [path for path in paths if view.resolve(path) and not view.is_dir(path)]

    if _GATHERS.search(step) and (paths := written(*results)):
        return _folder_or_files(paths)
    packs = re.search(r"\b(?:zip|pack|compress|archive|move|copy|rename|resize|convert)\b", step, re.IGNORECASE)
    for task in reversed(results):
        # An image, such as a chart, holds no data to compute with.
        paths = _folder_or_files([path for path in written(task) if packs or kind_of(path) != "image"])
        if task.program and (not paths or _LOOKS_BACK.search(step)):
            paths += task.program.guards
        if paths:
            return paths[:MAX_FILES]
    return []


def results(task: Task, brief: Brief, earlier: Sequence[Task]) -> list[Task]:
    """Returns the earlier results to show with a task.

    A user's step that has input files is not shown results with no answer, since the files show what those did.
    """
    tells_all = task.proposed or not brief.inputs or _LOOKS_BACK.search(task.text)
    return [other for other in earlier if tells_all or other.answer]


def _folder_or_files(paths: list[str]) -> list[str]:
    """Returns the common folder of three or more files if they have one, and otherwise the last few files."""
    folder = posixpath.commonpath(paths) if len(paths) > 2 else ""
    return [folder] if folder else paths[-MAX_FILES:]

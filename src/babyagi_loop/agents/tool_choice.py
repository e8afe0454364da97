"""Chooses the few tools that a task is told about."""

import re
from collections.abc import Callable

from .. import wording
from ..config import ExecutionConfig
from ..tools.toolbox import Toolbox
from ..wording.brief import Brief


def choose_tools(
    toolbox: Toolbox, brief: Brief, settings: ExecutionConfig, similarities: Callable[[str, list[str]], list[float]]
) -> list[str]:
    """Returns the tools that the task names, then the user's tools that are most like it.

    If none of the user's is near, it adds the built-in tools whose cue the task matches.
    """
    offered = toolbox.offered if "*" in settings.tools else toolbox.offered & set(settings.tools)
    named = [name for name in sorted(offered) if "_" in name and re.search(rf"\b{name}\b", brief.task)]
    users = [name for name in toolbox.users if name in offered]
    texts = [f"{' '.join(wording.words(name))}: {toolbox.users[name].description}" for name in users]
    scores = dict(zip(users, similarities(brief.task, texts) if users else (), strict=True))
    for name in users:
        scores[name] += 0.2 * wording.says(brief.prose, name)
    # A task that names its files, or is plain arithmetic, is likely to need nothing else.
    self_contained = bool(brief.inputs) or not set(wording.words(brief.task)) - wording.GRAMMAR - _digits(brief)
    floor = max(settings.tool_similarity + 0.2 * self_contained, max(scores.values(), default=0) - 0.15)
    near = sorted((name for name in users if scores[name] >= floor), key=lambda name: -scores[name])
    cued = [
        cue.tool
        for cue in settings.tool_cues
        if cue.tool in offered and cue.applies(brief.task, bool(brief.inputs), brief.is_word_problem)
    ]
    return list(dict.fromkeys([*named, *(near or cued)]))[: settings.max_tools]


def _digits(brief: Brief) -> set[str]:
    return {word for word in wording.words(brief.task) if word.isdigit()}

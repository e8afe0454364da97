"""The tools of a run, and which few of them a task is told about."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property

from .. import wording
from ..config import ExecutionConfig
from ..wording.brief import Brief
from .definition import Tool

IN_SANDBOX = {"shell": "shell(command: str) -> str: Run a shell command and return its output."}
"""Tools that need nothing of the host."""
_GUEST_NAMES = {"download": "_get_bytes"}
"""`download` itself runs in the sandbox, where the workspace is."""


class Toolbox:
    def __init__(
        self,
        built_in: Callable[[], Iterable[Tool]],
        users: Callable[[], Iterable[Tool]],
        switched_off: Set[str],
    ) -> None:
        self._make_built_in, self._load_users, self._off = built_in, users, switched_off

    @cached_property
    def _users(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._load_users()}

    @cached_property
    def _all(self) -> dict[str, Tool]:
        return {tool.name: tool for tool in self._make_built_in()} | self._users

    @property
    def offered(self) -> set[str]:
        return ({*self._all, *IN_SANDBOX} - self._off) | self._users.keys()

    def is_users(self, name: str) -> bool:
        return name in self._users

    def for_program(self, names: Set[str]) -> Mapping[str, Tool]:
        """By their names in the sandbox. A program that names no tool starts no server and loads no tool file."""
        used = [name for name in sorted(names) if name in self._all]
        return {name if self.is_users(name) else _GUEST_NAMES.get(name, name): self._all[name] for name in used}

    def describe(self, name: str) -> str:
        if name not in self._all:
            return IN_SANDBOX[name]
        return f"{self._all[name].signature}: {self._all[name].description[:200]}"

    def choose(
        self, brief: Brief, settings: ExecutionConfig, similarities: Callable[[str, list[str]], list[float]]
    ) -> list[str]:
        """Those that the task names, the user's that are most like it, and failing both, ours whose cue it has."""
        offered = self.offered if "*" in settings.tools else self.offered & set(settings.tools)
        named = [name for name in sorted(offered) if "_" in name and re.search(rf"\b{name}\b", brief.task)]
        users = [name for name in self._users if name in offered]
        texts = [f"{' '.join(wording.words(name))}: {self._users[name].description}" for name in users]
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

"""The records that a run is made of."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal

Status = Literal["queued", "running", "waiting", "done", "unconfirmed", "failed", "stopped", "cancelled"]
"""`runs/transitions.py` has the ways from one to another."""
UNFINISHED: tuple[Status, ...] = ("queued", "running", "waiting", "stopped")
TaskStatus = Literal["queued", "done", "unconfirmed", "failed", "dropped"]
Mode = Literal["run", "ask", "try"]


@dataclass(frozen=True)
class Program:
    """A program that gave a task's result, with what is needed to use it again."""

    code: str
    preview: str = ""
    """What the model was shown of the files."""
    guards: dict[str, list[str]] = field(default_factory=dict)
    """For each input file or folder, the signatures of its shape."""
    stale: str = ""
    """Why the program must not be replayed on other data. Empty if it may be."""
    tools: Sequence[str] = ()
    asked: str = ""
    """The whole request, where the task is a follow-up that means nothing alone."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """The facts about its files by which it is chosen as an example."""
    observed: dict[str, Any] = field(default_factory=dict)
    """What it was seen to do in the run that confirmed it. A replay is held to that."""


@dataclass(frozen=True)
class Task:
    id: int
    text: str
    status: TaskStatus = "queued"
    proposed: bool = False
    """Whether the model thought of it. Otherwise the words are the user's."""
    answer: str = ""
    reason: str = ""
    changed_files: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    """The addresses of the pages that it rests on."""
    program: Program | None = None
    checked: bool = False
    """Whether the user's check passed after it."""
    reviewed: bool = False
    """Whether the queue has been revised in the light of its result."""
    repeat: bool = False
    """Whether it was dropped because the model had proposed it before."""

    @property
    def has_result(self) -> bool:
        return self.status in ("done", "unconfirmed")


@dataclass(frozen=True)
class Usage:
    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    model_seconds: float = 0
    seconds: float = 0

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


@dataclass(frozen=True)
class Verdict:
    status: Status
    reason: str
    answer: str = ""


@dataclass(frozen=True)
class Result:
    """A run, finished or not."""

    run: str
    objective: str
    status: Status
    answer: str
    reason: str
    replayed: bool
    changed_files: tuple[str, ...]
    tasks: tuple[Task, ...]
    usage: Usage
    workspace: str
    applied: bool
    """Whether `changed_files` are in the workspace now."""
    started: datetime
    chat: str | None = None
    schedule: str | None = None
    grounds: str = ""
    """`reason` without the command that goes on with the run."""

    @property
    def sources(self) -> list[str]:
        """The web pages that the result rests on."""
        return list(dict.fromkeys(url for task in self.tasks for url in task.sources))

    def as_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "changed_files": list(self.changed_files),
            "sources": self.sources,
            "tasks": [{"id": task.id, "text": task.text, "status": task.status} for task in self.tasks],
            "usage": {name: round(value, 2) for name, value in asdict(self.usage).items()},
            "started": self.started.astimezone().isoformat(timespec="seconds"),
        }

"""The live part of the terminal view: the queue, the program as it is written, tokens and time."""

import re
import time
from collections.abc import Mapping
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.syntax import Syntax
from rich.text import Text

from . import event_text
from .output import counted, escape_controls

QUEUE_LINES = 6
_FENCE = re.compile(r"^```\w*$\n?", re.MULTILINE)


class Screen:
    """Draws the live view. Text reaches rich only as `Text`, which is never read as markup."""

    def __init__(self, told: event_text.EventFormatter) -> None:
        self._told, self._console = told, Console(stderr=True)
        self._live: Live | None = None
        self._spinner = Spinner("dots")
        self._highlighter = Syntax("", "python", theme="ansi_dark")
        self._drafts: dict[int, str] = {}
        self._doing, self._task, self._tokens, self._began = "", 0, 0, time.monotonic()

    def follow(self, event: Mapping[str, Any]) -> None:
        match event:
            case {"kind": "Started"}:
                self._doing, self._task, self._tokens, self._began = "Starting", 0, 0, time.monotonic()
            case {"kind": "TaskStarted"}:
                self._doing, self._task = "Reading the task", event["task"]
            case {"kind": "Writing", "stream": stream}:
                # The dict is replaced and never changed, since another thread draws from it.
                self._drafts = {**self._drafts, stream: self._drafts.get(stream, "") + event["text"]}
                self._doing = "Writing"
            case {"kind": "ModelAnswered"}:
                self._tokens += event["prompt_tokens"] + event["completion_tokens"]
                self._doing, self._drafts = "Running" if self._task else "Planning", {}
            case {"kind": "Attempted"}:
                self._doing = "Checking"
            case {"kind": "TaskEnded"}:
                self._doing, self._task = "Reviewing", 0
            case {"kind": "Ended"}:
                self._doing, self._drafts = "", {}
                self.clear()
        self.draw()

    def print(self, text: str, style: str) -> None:
        shown = self._code(text) if style == event_text.CODE else Text(escape_controls(text), style)
        self._console.print(shown, soft_wrap=True)

    def draw(self) -> None:
        if self._doing and not self._live:
            self._live = Live(
                get_renderable=self._frame,
                console=self._console,
                transient=True,
                refresh_per_second=5,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
            # The cursor stays visible, since a killed process could not bring it back.
            self._console.show_cursor()

    def clear(self) -> None:
        if self._live:
            self._live.stop()
            self._live = None

    def _frame(self) -> RenderableType:
        tasks, drafts, lines = self._told.tasks, self._drafts, []
        if len(tasks) > 1:
            tasks = [task | {"status": "running"} if task["id"] == self._task else task for task in tasks]
            first = next((place for place, task in enumerate(tasks) if task["status"] in ("running", "queued")), 0)
            shown = tasks[max(0, min(first - 1, len(tasks) - QUEUE_LINES)) :][:QUEUE_LINES]
            lines += [Text(text, style) for text, style in event_text.queue(shown)]
        if drafts:
            room = max(1, self._console.height - QUEUE_LINES - 4)
            draft = _FENCE.sub("", max(drafts.values(), key=len))
            lines += [Text("    ") + line for line in self._code(draft).split()[-room:]]
        doing = f"{self._doing} {len(drafts)} replies" if len(drafts) > 1 else self._doing
        cost = f"{counted(self._tokens, 'token')}, {time.monotonic() - self._began:.0f} s. Ctrl-C stops."
        self._spinner.text = Text.assemble((f"{doing}  ", "bold"), (cost, "dim"))
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
        return Group(*lines, self._spinner)

    def _code(self, code: str) -> Text:
        text = self._highlighter.highlight(escape_controls(code))
        text.rstrip()
        text.justify = "default"
        return text

"""An `Agent` that shows its progress on stderr and puts its questions to the user."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import event_text
from .output import Line, is_screen, is_terminal, say

if TYPE_CHECKING:
    from ..api.agent import Agent
    from ..events import Event
    from .screen import Screen


@contextmanager
def open_agent(**settings: Any) -> Iterator["Agent"]:
    """With no terminal there is nobody to ask, and a run that needs an answer is left waiting."""
    from ..api.agent import Agent

    user = User()
    asking: dict[str, Any] = {"ask": user.agrees, "review": user.reviews} if can_ask() else {}
    try:
        with Agent(on_event=user.hears, **asking, **settings) as agent:
            yield agent
    finally:
        user.make_room()


def can_ask() -> bool:
    return is_terminal(sys.stdin) and is_terminal(sys.stderr)


def reply(question: str) -> str:
    """The end of input is no answer. Like Ctrl-C, it leaves the run to be resumed."""
    say(question, "bold", " ")
    if not (line := sys.stdin.readline()):
        say("")
        raise KeyboardInterrupt
    return line.strip()


class User:
    def __init__(self) -> None:
        self._formatter = event_text.EventFormatter()
        self._screen: Screen | None = None

    def hears(self, event: "Event") -> None:
        told = event.as_json()
        if not self._screen and told["kind"] in ("TaskStarted", "Writing") and is_screen(sys.stderr):
            from .screen import Screen

            self._screen = Screen(self._formatter)
            self._screen.follow({"kind": "Started"})
        self._show(self._formatter.lines(told))
        if self._screen:
            self._screen.follow(told)

    def agrees(self, question: str) -> bool:
        *context, last = event_text.diff(question)
        with self._asking():
            self._show(context)
            return _choice(f"{last[0]} [y/N]", "no", "yes") == "yes"

    def reviews(self, code: str) -> tuple[str | None, str]:
        with self._asking():
            while True:
                self._show(
                    [("The next program:", "bold"), (event_text.indented(code.rstrip(), "    "), event_text.CODE)]
                )
                choice = _choice("Run it? [y]es, [n]o, [e]dit:", "", "yes", "no", "edit")
                if choice == "yes":
                    return code, ""
                if choice == "no":
                    return None, reply("Why not? The model will be told:")
                code = _edited(code)

    def make_room(self) -> None:
        if self._screen:
            self._screen.clear()

    @contextmanager
    def _asking(self) -> Iterator[None]:
        self.make_room()
        yield
        if self._screen:
            self._screen.draw()

    def _show(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            if self._screen:
                self._screen.print(text, style)
            else:
                say(text, "" if style == event_text.CODE else style)


def _choice(question: str, default: str, *others: str) -> str:
    while True:
        word = reply(question).lower() or default
        if word and (chosen := next((choice for choice in (default, *others) if choice.startswith(word)), None)):
            return chosen


def _edited(code: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "program.py")
        file.write_text(code, encoding="utf-8")
        try:
            subprocess.run([*shlex.split(editor), file], stdout=sys.stderr, check=True)
            return file.read_text(encoding="utf-8")
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            say(f"The program is unchanged: {error}. EDITOR names the editor to use.", "red")
            return code

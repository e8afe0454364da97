"""The Python interface."""

import queue
import secrets
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Literal, Self

from .errors import UsageError
from .events import Event, Notice, Started
from .lifecycle import Lifecycle
from .memories import Memories
from .models.protocol import Model
from .records import Mode, Result
from .settings import Settings, load_settings
from .tools.definition import Tool, tool
from .wiring import Given, Parts

MAX_OBJECTIVE_CHARACTERS = 20_000


class Agent:
    """Runs objectives in one home.

    `settings` are those of `.env.example`, in lower case and without the prefix. `model` and `strong_model` may also
    be a `ScriptedModel`. `on_event` hears what happens. `ask` gets a yes-or-no question for the user; without it, a
    run that needs an answer is left `waiting`. With the setting `confirm`, `review` gets each program, and returns
    (the program to run, "") or (None, the reason why not).
    """

    def __init__(
        self,
        *,
        model: str | Model | None = None,
        strong_model: str | Model | None = None,
        tools: Iterable[Callable[..., Any]] = (),
        on_event: Callable[[Event], None] | None = None,
        ask: Callable[[str], bool] | None = None,
        review: Callable[[str], tuple[str | None, str]] | None = None,
        **settings: Any,
    ) -> None:
        models: dict[str, Any] = {"model": model, "strong_model": strong_model}
        objects = {role: given for role, given in models.items() if hasattr(given, "generate")}
        self._given = settings | {role: str(name) for role, name in models.items() if name and role not in objects}
        self._on_event, self._streaming = on_event, threading.local()
        declared = [function if isinstance(function, Tool) else tool(function) for function in tools]
        given = Given(lambda text: self._tell(Notice(text)), tools=declared, ask=ask, review=review, **objects)
        self._parts = Parts(load_settings(**self._given), given)
        self._lifecycle = Lifecycle(self._parts, self._tell)
        self.memory = Memories(self._parts, self._lifecycle)

    def run(self, objective: str, *, detach: bool = False, **settings: Any) -> Result:
        """Work through an objective. `settings` hold for this run alone. `detach` leaves it to the daemon."""
        return self._start(objective, "run", detach, settings)

    def ask(self, question: str, *, detach: bool = False, **settings: Any) -> Result:
        """One task, with no planning."""
        return self._start(question, "ask", detach, settings)

    def try_script(self, code: str, name: str = "script", *, detach: bool = False, **settings: Any) -> Result:
        """Run a program of one's own in the sandbox."""
        return self._start(f"try {name}", "try", detach, settings, script=code)

    def chat(self, message: str, after: str | None = None, *, detach: bool = False, **settings: Any) -> Result:
        """A turn of a conversation. `after` is any run that it follows up, in whose workspace it then works."""
        if after is None:
            return self._start(message, "ask", detach, settings, chat=f"c-{secrets.token_hex(5)}")
        earlier = self._parts.runs.get(after).result
        if not earlier.chat:
            self._parts.runs.open_chat(after, f"c-{secrets.token_hex(5)}")
        settings["workspace"] = settings.get("workspace") or self._given.get("workspace") or earlier.workspace
        return self._start(message, "ask", detach, settings, chat=self._parts.runs.get(after).result.chat)

    def stream(self, objective: str, **settings: Any) -> Iterator[Event]:
        """As `run`, yielding each event. The last is `Ended`. Leaving the iteration early cancels the run."""
        events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()

        def work() -> None:
            self._streaming.events = events
            try:
                self.run(objective, **settings)
            finally:
                events.put(None)

        with ThreadPoolExecutor(1) as pool:
            working, run, wanted = pool.submit(work), None, True
            while event := events.get():
                run = event.run if isinstance(event, Started) else run
                try:
                    if wanted:
                        yield event
                except GeneratorExit:
                    wanted = False
                if run and not wanted:
                    with suppress(UsageError):
                        self.cancel(run)
                    break
            working.result()

    def resume(self, run: str | None = None, *, detach: bool = False, **settings: Any) -> Result:
        """Go on with a stopped run, by default the latest, on new budgets."""
        self._lifecycle.account_for_dead()
        runs = self._parts.runs
        if not (stopped := [runs.get(run)] if run else runs.latest(1, ["stopped"]) or runs.latest(1, ["queued"])):
            raise UsageError("No run is stopped, so there is nothing to resume.")
        run, objective = stopped[0].result.run, stopped[0].result.objective
        given = {name: value for name, value in {**self._given, **settings}.items() if value is not None}
        kept = {name: value for name, value in stopped[0].settings.items() if name in Settings.model_fields}
        merged = self._settings(objective, kept | given)
        if not detach:
            return self._lifecycle.work_on(run, merged)
        if runs.take_over(run, ["stopped", "queued"], status="queued", reason="", settings=merged.of_run()) is None:
            raise UsageError(f"{run} is {stopped[0].result.status}. Only a stopped run resumes.")
        return self.show(run)

    def approve(self, run: str, *, detach: bool = False) -> Result:
        """Grant what a waiting run asks for, and go on with it."""
        if self._lifecycle.approve(run, "queued" if detach else "stopped") and not detach:
            return self.resume(run)
        return self.show(run)

    def steer(
        self, run: str, action: Literal["add", "drop", "move"], *, text: str = "", task: int = 0, position: int = 0
    ) -> None:
        """Add the task `text` to an unfinished run, drop a queued `task`, or move it to a place among the queued.

        The run takes it up before its next task.
        """
        runs, result = self._parts.runs, self.show(run)
        if result.status not in ("queued", "running", "stopped") and not runs.get(run).request:
            raise UsageError(f"{run} is {result.status}, so its queue can no longer change.")
        if action != "add" and not any(other.id == task and other.status == "queued" for other in result.tasks):
            raise UsageError(f"{run} has no queued task {task}.")
        runs.order(run, "steered")
        runs.order(run, action, text=_checked(text) if action == "add" else "", task=task, position=max(position, 0))

    def apply(self, run: str) -> Result:
        """Apply the changes that a run held back."""
        self._lifecycle.apply(run)
        return self.show(run)

    def undo(self, run: str | None = None) -> Result:
        """Take back a run's changes; by default those of the latest run that made any."""
        if not (run := run or next((stored.result.run for stored in self._parts.runs.latest(1, applied=True)), None)):
            raise UsageError("No run has changed a file, so there is nothing to undo.")
        self._lifecycle.undo(run)
        return self.show(run)

    def cancel(self, run: str) -> Result:
        """End an unfinished run, in whichever process it is. Nothing is applied."""
        self._lifecycle.cancel(run)
        return self.show(run)

    def show(self, run: str) -> Result:
        self._lifecycle.account_for_dead()
        return self._parts.runs.get(run).result

    def runs(self, limit: int = 50) -> list[Result]:
        """Newest first."""
        self._lifecycle.account_for_dead()
        return [stored.result for stored in self._parts.runs.latest(limit)]

    def diff(self, run: str) -> str:
        """The changes that a run holds back."""
        return self._lifecycle.view(self._parts.runs.get(run)).diff()

    def export(self, run: str) -> dict[str, Any]:
        """The run and all its events, as JSON values."""
        return {**self.show(run).as_json(), "events": self._parts.runs.events(run)}

    def events(self, run: str, after: int = 0) -> list[dict[str, Any]]:
        """The run's stored events, as JSON values, whose `sequence` is above `after`."""
        return self._parts.runs.events(self._parts.runs.get(run).result.run, after)

    def close(self) -> None:
        """Free the model, the index and the database."""
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _start(self, text: str, mode: Mode, detach: bool, changes: dict[str, Any], **more: str | None) -> Result:
        objective = _checked(text)
        request = objective, mode, self._settings(objective, changes), more.get("script"), more.get("chat")
        return self.show(self._lifecycle.submit(*request)) if detach else self._lifecycle.start(*request)

    def _settings(self, objective: str, changes: dict[str, Any]) -> Settings:
        fixed = {"home": self._parts.settings.home, "cache": self._parts.settings.cache, "objective": objective}
        return load_settings(**self._given | {name: v for name, v in changes.items() if v is not None} | fixed)

    def _tell(self, event: Event) -> None:
        if self._on_event:
            self._on_event(event)
        if events := getattr(self._streaming, "events", None):
            events.put(event)


def _checked(objective: str) -> str:
    if not any(letter.isalnum() for letter in objective):
        raise UsageError("The objective is empty. Say what to do, in plain words.")
    if len(objective) > MAX_OBJECTIVE_CHARACTERS:
        raise UsageError(f"The objective is over {MAX_OBJECTIVE_CHARACTERS} characters. Put long text in a file.")
    return objective.strip().encode(errors="replace").decode()

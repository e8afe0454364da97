"""The Python interface."""

from collections.abc import Callable
from typing import Any, Self

from .errors import UsageError
from .events import Event, Notice
from .lifecycle import Lifecycle
from .memories import Memories
from .models.protocol import Model
from .records import Result
from .settings import Settings, load_settings
from .wiring import Parts

MAX_OBJECTIVE_CHARACTERS = 20_000


class Agent:
    """Runs objectives in one home.

    `settings` are those of `.env.example`, in lower case and without the prefix. `model` may also be a
    `ScriptedModel`. `on_event` hears what happens. `ask` gets a yes-or-no question for the user; without it, a run
    that needs an answer is left `waiting`.
    """

    def __init__(
        self,
        *,
        model: str | Model | None = None,
        on_event: Callable[[Event], None] | None = None,
        ask: Callable[[str], bool] | None = None,
        **settings: Any,
    ) -> None:
        given = model if hasattr(model, "generate") and not isinstance(model, str) else None
        self._given = {**settings, "model": None if given or model is None else str(model)}
        listener = on_event or (lambda event: None)
        self._parts = Parts(load_settings(**self._given), given, lambda text: listener(Notice(text)), ask)
        self._lifecycle = Lifecycle(self._parts, listener)
        self.memory = Memories(self._parts, self._lifecycle)

    def run(self, objective: str, **settings: Any) -> Result:
        """Work through an objective. `settings` hold for this run alone."""
        return self._lifecycle.start(_checked(objective), "run", None, self._settings(**settings))

    def ask(self, question: str, **settings: Any) -> Result:
        """One task, with no planning."""
        return self._lifecycle.start(_checked(question), "ask", None, self._settings(**settings))

    def try_script(self, code: str, name: str = "script", **settings: Any) -> Result:
        """Run a program of one's own in the sandbox."""
        return self._lifecycle.start(f"try {name}", "try", code, self._settings(**settings))

    def resume(self, run: str | None = None, **settings: Any) -> Result:
        """Go on with a stopped run, by default the latest, on new budgets."""
        self._lifecycle.account_for_dead()
        runs = self._parts.runs
        stopped = [runs.get(run)] if run else runs.latest(1, ["stopped", "queued"])
        if not stopped:
            raise UsageError("No run is stopped, so there is nothing to resume.")
        given = {name: value for name, value in {**self._given, **settings}.items() if value is not None}
        return self._lifecycle.work_on(stopped[0].result.run, self._settings(**{**stopped[0].settings, **given}))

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

    def close(self) -> None:
        """Free the model, the index and the database."""
        self._parts.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _settings(self, **changes: Any) -> Settings:
        fixed = {"home": self._parts.settings.home, "cache": self._parts.settings.cache}
        return load_settings(**{**self._given, **changes, **fixed}) if changes else self._parts.settings


def _checked(objective: str) -> str:
    if not any(letter.isalnum() for letter in objective):
        raise UsageError("The objective is empty. Say what to do, in plain words.")
    if len(objective) > MAX_OBJECTIVE_CHARACTERS:
        raise UsageError(f"The objective is over {MAX_OBJECTIVE_CHARACTERS} characters. Put long text in a file.")
    return objective.strip().encode(errors="replace").decode()

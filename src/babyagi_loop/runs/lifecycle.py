"""A run from start to end: make it, own it, work on it, and what the user can do to it afterwards."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from .. import legacy, loop
from ..active.run import ActiveRun, OutOfBudget
from ..errors import Error, SetupError, UsageError
from ..events import Ended, Event, Notice, Started
from ..memory.recipes import replay_key
from ..memory.replay import replay
from ..records import Mode, Result, Status, Verdict
from ..settings import Settings, read_env_file
from ..store.database import Unavailable
from ..store.runs import INTERRUPTED, REMEMBERED_TURNS, UNFINISHED, StoredRun, Superseded, new_id
from ..tools.gate import NeedsApproval
from ..workspace import View, recover
from . import attachments, sharing
from .ownership import Busy
from .places import SHARED, choose_workspace
from .settlement import HELD_BACK, Outdated, end, journal_of, settle
from .sharing import journalled
from .wiring import NeedsModel, Parts

MAX_OBJECTIVE_CHARACTERS = 20_000
MAX_RESUMES = 5
_NO_RESULT: dict[str, Any] = {"answer": "", "changed_files": [], "layer": None, "request": None, "writing": []}


def checked(objective: str) -> str:
    if not any(letter.isalnum() for letter in objective):
        raise UsageError("The objective is empty. Say what to do, in plain words.")
    if len(objective) > MAX_OBJECTIVE_CHARACTERS:
        raise UsageError(f"The objective is over {MAX_OBJECTIVE_CHARACTERS} characters. Put long text in a file.")
    return objective.strip().encode(errors="replace").decode()


class Lifecycle:
    def __init__(self, parts: Parts, on_event: Callable[[Event], None]) -> None:
        self._parts, self._on_event = parts, on_event

    def request(self, objective: str, mode: Mode, settings: Settings, chat: str | None = None) -> dict[str, Any]:
        """A new run's columns, as JSON values. A fault in the request is told here, before there is a run to blame."""
        workspace, files = choose_workspace(settings), [*settings.image, *settings.attach]
        if settings.use:
            self._parts.memory(settings).shelf.read(settings.use)
        turns = self._parts.runs.latest(REMEMBERED_TURNS, chat=chat) if chat else []
        key = replay_key(
            objective=objective,
            first_task=settings.first_task,
            check=settings.check,
            images=attachments.digests(files),
            workspace=str(workspace),
            turns=[turn.result.objective for turn in turns],
            memory=settings.memory_name,
        )
        kept = settings.of_run()
        if self._parts.database.shared:
            try:
                (workspace / SHARED).mkdir(exist_ok=True)
                for name in kept.keys() & {"image", "attach"}:
                    kept[name] = [str(sharing.share(workspace, Path(file))) for file in kept[name]]
            except OSError as error:
                cure = "With PostgreSQL, a run keeps its files there."
                raise SetupError(f"Cannot write to {workspace / SHARED}: {error.strerror}. {cure}") from error
        run = {"objective": objective, "mode": mode, "workspace": str(workspace), "settings": kept}
        return {**run, "replay_key": key, "memory": settings.memory_name}

    def settings_of(self, stored: StoredRun, changes: Mapping[str, Any]) -> Settings:
        kept = {name: value for name, value in stored.settings.items() if name in Settings.model_fields}
        return self._parts.settings_for(stored.result.objective, {**kept, **changes})

    def start(self, columns: dict[str, Any], settings: Settings, admit: Callable[[], None] = lambda: None) -> Result:
        """Make a run and work on it here, where no daemon takes it. `admit` may raise to forbid that."""
        parts, run = self._parts, new_id()
        parts.sandbox(settings)
        self.account_for_dead()
        admit()
        with parts.ownership.owning(run, columns["workspace"]) as view:
            with parts.database.writing():
                admit()
                parts.runs.create(run, **columns, status="running", **self._in_foreground())
            return self._work_on(parts.runs.get(run), view, settings)

    def resume(self, stored: StoredRun, statuses: Sequence[Status], settings: Settings) -> Result:
        """Work on it here."""
        with self._parts.ownership.owning(stored.result.run, stored.result.workspace) as view:
            taken = self._take(stored, statuses, status="running", settings=settings.of_run(), **self._in_foreground())
            return self._work_on(taken, view, settings)

    def enqueue(self, stored: StoredRun, statuses: Sequence[Status], settings: Settings) -> None:
        self._take(stored, statuses, status="queued", settings=settings.of_run(), detached=True, resumes=0)

    def serve(self, run: str) -> Result:
        """Work on a queued run for a daemon or a worker. It may be left queued, for another go."""
        runs, stored = self._parts.runs, self._parts.runs.get(run)
        with self._parts.ownership.owning(run, stored.result.workspace, wait_for_others=False) as view:
            stored = self._take(stored, ["queued"], status="running", slow=not self._parts.given.replay_only)
            try:
                settings = self.settings_of(stored, {})
            except Error as error:
                runs.write(run, stored.epoch, status="stopped", reason=str(error))
                raise
            return self._work_on(stored, view, settings)

    def apply(self, run: str) -> None:
        with self._settling(run) as (stored, view):
            result = stored.result
            if result.applied:
                return
            if stored.request:
                raise UsageError(f"{run} has not finished. `approve {run}` lets it go on.")
            if result.status not in ("waiting", "done", "unconfirmed"):
                raise UsageError(f"{run} is {result.status}, so it has no changes to apply.")
            if result.changed_files and not stored.layer:
                raise UsageError(f"{run} has been undone, so it has no changes to apply. Run the objective again.")
            self._parts.runs.write(run, stored.epoch, applying=True)
            if refusal := journal_of(view).apply(view):
                self._parts.runs.write(run, stored.epoch, applying=False)
                raise UsageError(f"Nothing was applied: {refusal}. Run the objective again.")
            if result.status == "done" and not stored.settings.get("no_memory"):
                self.learn(stored)
            settled: dict[str, Any] = {"reason": result.reason.partition(HELD_BACK)[0], "layer": None}
            if result.status == "waiting":
                settled |= {"status": "unconfirmed", "news": stored.detached or bool(result.schedule)}
            self._parts.runs.write(run, stored.epoch, applied=True, applying=False, **settled)
            view.discard()

    def undo(self, run: str) -> None:
        with self._settling(run) as (stored, view):
            recover(journalled(view.workspace))
            if stored.result.applied and not journal_of(view).applied:
                raise UsageError(f"The undo data of {run} has been pruned. BABYAGI_UNDO_DAYS sets how long it is kept.")
            if refusal := journal_of(view).undo():
                raise UsageError(f"Nothing was undone: {refusal}.")
            self._parts.runs.write(run, stored.epoch, applied=False)

    def cancel(self, run: str) -> None:
        if not self._abandon(run, UNFINISHED, "cancelled", "the user cancelled it"):
            status = self._parts.runs.get(run).result.status
            raise UsageError(f"{run} is already {status}. `undo {run}` takes back its changes.")

    def give_up(self, run: str) -> None:
        self._abandon(run, ["queued"], "failed", f"the process that worked on it died {MAX_RESUMES + 1} times")

    def account_for_dead(self) -> None:
        """Take running runs from processes that have died."""
        for stored in self._parts.runs.latest(1000, ["running"]):
            if not self._parts.ownership.is_owned(stored.result.run, stored.result.workspace):
                self._parts.runs.interrupt(id=stored.result.run, epoch=stored.epoch)

    def learn(self, stored: StoredRun, vouched: bool = False) -> list[str]:
        result = stored.result
        # Edits to the queue from outside make a run that its objective no longer describes.
        if (result.replayed or self._parts.runs.orders(result.run, ["steered"])) and not vouched:
            return []
        book = self._parts.memory(self._parts.settings.model_copy(update={"memory_name": stored.memory})).book
        supersede = vouched or bool(stored.settings.get("fresh") or stored.settings.get("use"))
        return book.learn(stored.replay_key, result.run, result.tasks, supersede)

    def view(self, stored: StoredRun) -> View:
        """For reading."""
        return _with_layer(self._parts.ownership.view(stored.result.run, stored.result.workspace), stored)

    def _in_foreground(self) -> dict[str, Any]:
        given = self._parts.given
        return {"detached": False, "resumes": None if given.model or given.strong_model or given.tools else 0}

    def _take(self, stored: StoredRun, statuses: Sequence[Status], **columns: Any) -> StoredRun:
        runs, run = self._parts.runs, stored.result.run
        with self._parts.database.writing():
            if runs.take_over(run, statuses, reason="", request=None, **columns) is not None:
                return runs.get(run)
        status = runs.get(run).result.status
        cure = f"`approve {run}` lets it go on." if status == "waiting" else "Only a stopped run resumes."
        raise Busy(f"{run} is {status}. {cure}")

    @contextmanager
    def _settling(self, run: str) -> Iterator[tuple[StoredRun, View]]:
        with self._parts.ownership.owning(run, self._parts.runs.get(run).result.workspace) as view:
            stored = self._parts.runs.get(run)
            try:
                yield stored, _with_layer(view, stored)
            except Superseded:
                raise UsageError(f"{run} was cancelled or resumed meanwhile.") from None

    def _abandon(self, run: str, statuses: Sequence[Status], status: Status, reason: str) -> bool:
        """End it with nothing applied. False if its status is not among `statuses`."""
        parts, ended = self._parts, {"status": status, "reason": reason, "applying": False, **_NO_RESULT}
        with parts.database.writing():
            if (stored := parts.runs.get(run)).result.status not in statuses:
                return False
            if not stored.applying:
                parts.runs.take_over(run, statuses, **ended)
        root = stored.result.workspace
        if stored.applying:
            # Only its owner can tell how far the workspace has been changed.
            with parts.ownership.owning(run, root, seconds=60) as view:
                if parts.runs.get(run).result.status not in statuses:
                    return False
                journal_of(view).undo()
                parts.runs.take_over(run, statuses, **ended)
                view.discard()
        elif stored.layer or stored.result.status == "running":
            # An owner that waits for an answer at a terminal writes before it would apply. Pruning clears its files.
            with suppress(Busy), parts.ownership.owning(run, root, seconds=15, wait_for_others=False) as view:
                view.discard()
        return True

    def _work_on(self, stored: StoredRun, view: View, settings: Settings) -> Result:
        runs, run = self._parts.runs, stored.result.run
        try:
            with runs.fenced(run, stored.epoch):
                self._see_through(stored, ActiveRun(stored, runs, settings, _with_layer(view, stored), self._on_event))
        except Superseded:
            result = runs.get(run).result
            self._on_event(Ended(result.status, result.reason))
        return runs.get(run).result

    def _see_through(self, stored: StoredRun, run: ActiveRun) -> None:
        resumes = stored.resumes or 0
        try:
            self._work(run, again=stored.detached and resumes < MAX_RESUMES)
        except NeedsApproval as request:
            end(run, Verdict("waiting", f"`approve {run.id}` allows {request}"), request=request.key)
        except OutOfBudget as spent:
            end(run, Verdict("stopped", str(spent), loop.answer(run)))
        except NeedsModel:
            run.record(status="queued", slow=True)
        except Outdated:
            fresh = {"replayed": False, "state": None, "applying": False, "resumes": resumes + 1, **_NO_RESULT}
            run.record(queue=[], status="queued", slow=False, **fresh)
        except KeyboardInterrupt:
            recover(journalled(run.view.workspace))
            if stored.detached:
                self._cut_short(run, lambda: run.record(status="queued", reason=INTERRUPTED, writing=[]))
                raise
            self._cut_short(run, lambda: end(run, Verdict("stopped", INTERRUPTED, loop.answer(run))))
        except (Error, OSError) as error:
            # Left running, a detached run is taken up again like one whose process died.
            if stored.detached and isinstance(error, Unavailable):
                raise
            run.record()  # Raises Superseded if the error came from a gate that another owner has shut.
            if not (stored.detached and self._parts.runs.get(run.id).applying):
                verdict = Verdict("stopped", str(error))
                self._cut_short(run, lambda: end(run, verdict))
            raise

    def _cut_short(self, run: ActiveRun, record: Callable[[], None]) -> None:
        """The trouble may have come while a run that had ended was tidying up."""
        if self._parts.runs.get(run.id).result.status == "running":
            record()

    def _work(self, run: ActiveRun, again: bool) -> None:
        parts, settings = self._parts, run.settings
        if not run.view.workspace.root.is_dir():
            raise SetupError(f"The workspace {run.view.workspace.root} is gone. Put it back, then resume.")
        sandbox, crew = parts.sandbox(settings), parts.crew(run)
        models = [] if run.mode == "try" else parts.model_names(settings)
        run.record(Started(run.id, run.objective, str(run.view.workspace.root), sandbox.name, models))
        if not (run.history or run.previous or run.queue):
            run.record(*map(Notice, legacy.translate(read_env_file(settings.home), settings.home).notices))
        recover(journalled(run.view.workspace))
        attachments.place(run, sandbox.overlay)
        with closing(crew.runner):
            if not run.queue:
                replay(run, crew.runner, parts.memory(settings).book)
            if parts.given.replay_only and not run.replayed:
                raise NeedsModel
            verdict = loop.work(run, crew.execution, crew.propagation, crew.runner)
        settle(run, verdict, parts.given.ask, lambda: self.learn(parts.runs.get(run.id)), again)


def _with_layer(view: View, stored: StoredRun) -> View:
    return View(view.workspace, view.folder, stored.layer)

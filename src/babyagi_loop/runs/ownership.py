"""The right to work on a run's files: by a file lock on one machine, by turns in the workspace on several."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..errors import Error, UsageError
from ..settings import Settings
from ..store.presence import Turns
from ..workspace import View
from . import sharing
from .places import is_visible, workspace_at


class Busy(UsageError):
    """Another process has the run, or its workspace."""


def _running_elsewhere(run: str) -> Busy:
    return Busy(f"{run} is running in another process. `cancel {run}` ends it.")


class Locks:
    """Ownership of runs on one machine, by file locks. The system frees a run's lock when its process ends."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def view(self, run: str, root: str) -> View:
        """Returns a view of the workspace with no layer, to be used only for reading."""
        return View(workspace_at(Path(root), self._settings), self._settings.state / "runs" / run)

    def is_owned(self, run: str, root: str) -> bool:
        try:
            with self._lock(run).acquire(timeout=0):
                return False
        except Timeout:
            return True

    @contextmanager
    def owning(self, run: str, root: str, seconds: float = 1, wait_for_others: bool = True) -> Iterator[View]:
        """Holds the run's lock, and yields a view with no layer.

        `seconds` is how long to wait for another owner of the same run.
        """
        try:
            lock = self._lock(run).acquire(timeout=seconds)
        except Timeout:
            raise _running_elsewhere(run) from None
        with lock:
            yield self.view(run, root)

    def _lock(self, run: str) -> FileLock:
        return FileLock(self._settings.state / "runs" / run / "lock")


class WorkspaceTurns:
    def __init__(self, settings: Settings, turns: Turns, notify: Callable[[str], None]) -> None:
        self._settings, self._turns, self._notify = settings, turns, notify

    def view(self, run: str, root: str, gate: Path | None = None) -> View:
        plain = workspace_at(Path(root), self._settings)
        workspace = sharing.SharedWorkspace(plain.root, plain.state, plain.protected, gate)
        return View(workspace, workspace.runs / run)

    def is_owned(self, run: str, root: str) -> bool:
        return self._turns.holder(root) == run

    @contextmanager
    def owning(self, run: str, root: str, seconds: float = 1, wait_for_others: bool = True) -> Iterator[View]:
        if not is_visible(Path(root)):
            raise Busy(f"This machine does not see the workspace {root}. Mount it, or use a machine that does.")
        turn, done = self._wait(run, root, time.monotonic() + seconds, wait_for_others), threading.Event()
        with ExitStack() as stack:
            stack.callback(self._release, root, turn)
            stack.callback(done.set)
            threading.Thread(target=self._keep, args=(root, turn, done), daemon=True).start()
            gate = stack.enter_context(sharing.gate(Path(root), turn))
            # Whoever takes a turn after this check finds the gate, and shuts it.
            if not self._turns.renew(root, turn):
                raise _running_elsewhere(run)
            sharing.shut_earlier(gate)
            yield self.view(run, root, gate)

    def _wait(self, run: str, root: str, deadline: float, wait_for_others: bool) -> int:
        told = None
        while (holder := self._turns.holder(root)) or not (turn := self._turns.take(root, run)):
            if holder not in (None, run) and wait_for_others:
                if told != holder:
                    self._notify(f"Waiting for {(told := holder)}, which is at work in {root}.")
            elif time.monotonic() > deadline:
                raise _running_elsewhere(holder or run)
            time.sleep(0.2)
        return turn

    def _keep(self, root: str, turn: int, done: threading.Event) -> None:
        while not done.wait(self._turns.timeout / 5):
            with suppress(Error):
                self._turns.renew(root, turn)

    def _release(self, root: str, turn: int) -> None:
        with suppress(Error):  # A turn that is not released expires by itself.
            self._turns.release(root, turn)

"""The owner's connection to a run's record: what it stores, and what it is told from outside."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Unpack

from ..events import Event, Writing
from ..records import Task
from ..store.runs import RunColumns, Runs, StoredRun, Superseded
from .budget import Budget

POLL_SECONDS = 0.5

Emit = Callable[[Event], None]
"""Stores an event and shows it."""


class RunLog:
    """Each write raises `Superseded` once the run was cancelled or has another owner."""

    def __init__(self, stored: StoredRun, runs: Runs, budget: Budget, on_event: Callable[[Event], None]) -> None:
        self._run, self._epoch = stored.result.run, stored.epoch
        self._runs, self._budget, self._on_event = runs, budget, on_event
        self._writing: dict[int, str] = {}
        self._polled = time.monotonic()

    def emit(self, event: Event) -> None:
        self.write([event])

    def write(
        self,
        events: Sequence[Event] = (),
        queue: Sequence[Task] | None = None,
        noted: Sequence[str] = (),
        obeyed: Sequence[int] = (),
        **columns: Unpack[RunColumns],
    ) -> None:
        """Stores all that is given, and the usage so far, in one transaction. Then shows the events."""
        columns["usage"] = asdict(self._budget.usage)
        self._runs.write(self._run, self._epoch, events, queue, noted, obeyed, **columns)
        for event in events:
            self._on_event(event)

    def events(self, *kinds: str) -> list[dict[str, Any]]:
        return self._runs.events(self._run, kinds=kinds)

    def orders(self, *kinds: str) -> list[dict[str, Any]]:
        """Returns what the user has told the run from outside, and it has not yet taken up."""
        return self._runs.orders(self._run, kinds)

    def tick(self) -> None:
        """Raises if the run is out of time or was taken away. Long work calls it several times a second."""
        self._budget.check_time()
        if (now := time.monotonic()) - self._polled > POLL_SECONDS:
            self._polled = now
            if self._writing:
                self.write(writing=list(self._writing.values()))
            elif self._runs.epoch(self._run) != self._epoch:
                raise Superseded(self._run)

    @contextmanager
    def streaming(self) -> Iterator[Callable[[int, str], None]]:
        """Yields a function that shows the pieces of replies as a model writes them."""

        def on_text(stream: int, text: str) -> None:
            if text:
                self._writing[stream] = self._writing.get(stream, "") + text
                self._on_event(Writing(stream, text))
            self.tick()

        try:
            yield on_text
        finally:
            self._writing = {}

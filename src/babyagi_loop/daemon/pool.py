"""Hand queued runs to children, and outlive them. The daemon and a worker do this alike."""

import logging
import socket
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path

from ..runs.lifecycle import MAX_RESUMES, Lifecycle
from ..runs.places import is_visible
from ..runs.wiring import Parts
from ..store.backlog import Backlog, Job, Lane
from .children import Child
from .logs import Trouble

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5
REST_SECONDS = 2.0
"""After an error, which the next run would most likely meet too."""
REPLAY_IDLE_SECONDS = 15
RUNS_PER_CHILD = 1000
GRACE_SECONDS = 3600
"""Beyond its time budget, which leaves out downloads, before a run counts as stuck."""


class Pool:
    def __init__(self, parts: Parts, kind: str) -> None:
        self._parts, self._kind, self._started = parts, kind, time.time()
        self._lifecycle, self._backlog = Lifecycle(parts, lambda event: None), _backlog(parts)
        self._children: list[Child] = []
        self._alarm, self._bell = socket.socketpair()
        self._bell.setblocking(False)
        self._next_beat = self._rest_until = 0.0
        self.is_stopping, self.deaths = False, 0

    def wake(self) -> None:
        """From any thread, or a signal handler."""
        with suppress(OSError):
            self._bell.send(b".")

    def stop(self) -> None:
        self.is_stopping = True
        self.wake()

    def serve(self) -> None:
        """Until `stop`. The runs in hand are then queued again."""
        trouble = Trouble()
        self.wake()
        while not self.is_stopping:
            with trouble:
                self._listen()
                if time.monotonic() > self._next_beat:
                    self.beat()
                if time.monotonic() > self._rest_until and not self.is_stopping:
                    self._hand_out()
        for child in self._children:
            child.end()
        while self._children:
            with trouble:
                self._listen()
        with trouble, self._alarm, self._bell:
            self._backlog.leave()
            self._parts.workers.leave()

    def _in_hand(self) -> list[Job]:
        return [child.job for child in self._children if child.job]

    def beat(self) -> None:
        self._lifecycle.account_for_dead()
        self._backlog.beat()
        self._parts.workers.beat(self._kind, self._started, [job.run for job in self._in_hand()])
        self._next_beat = time.monotonic() + self._parts.settings.worker_timeout / 4
        for child in self._children:
            # One that has lost its run finds that out by itself, unless it is frozen or stuck in native code.
            if child.job and (self._parts.runs.epoch(child.job.run) or 0) > child.epoch + 1:
                child.deadline = min(child.deadline, self._next_beat)

    def _hand_out(self) -> None:
        busy = Counter(child.lane for child in self._children if child.job)
        # A child that is ending may still hold a model, and memory may not do for two.
        leaving = any(child.is_ending and child.lane == "model" for child in self._children)
        room: dict[Lane, int] = {
            "replay": self._parts.settings.parallel_replays - busy["replay"],
            "model": 0 if leaving else 1 - busy["model"],
        }
        for job in self._backlog.take(room, self._in_hand()):
            self._start(job)

    def _start(self, job: Job) -> None:
        found = self._parts.runs.latest(1, ["queued"], id=job.run)
        if not (stored := next(iter(found), None)):
            return self.wake()
        if (stored.resumes or 0) > MAX_RESUMES:
            log.error("%s is given up, as its process keeps dying.", job.run)
            return self._lifecycle.give_up(job.run)
        idle = (child for child in self._children if child.lane == job.lane and not (child.job or child.is_ending))
        if not (child := next(idle, None)):
            given = {**self._parts.given.settings, "home": self._parts.settings.home}
            self._children.append(child := Child(job.lane, {"settings": given, "index": self._parts.given.index}))
        child.give(job, stored.epoch, stored.settings.get("timeout", self._parts.settings.timeout) + GRACE_SECONDS)
        self._next_beat = min(self._next_beat, time.monotonic() + POLL_SECONDS)

    def _listen(self) -> None:
        ready = wait([self._alarm, *(child.channel for child in self._children)], POLL_SECONDS)
        if self._alarm in ready:
            self._alarm.recv(4096)
        for child in list(self._children):
            if child.channel in ready:
                self._hear(child)
            elif time.monotonic() > child.deadline:
                child.end()

    def _hear(self, child: Child) -> None:
        job, child.job = child.job, None
        try:
            outcome, is_well = child.channel.recv()
        except (EOFError, OSError):
            self._children.remove(child)
            ending = child.bury()
            if job and not self.is_stopping:
                self.deaths += 1
                log.warning("The process that worked on %s died: %s.", job.run, ending)
                self._parts.runs.count_death(job.run, child.epoch)
            return self._lifecycle.account_for_dead()
        now = time.monotonic()
        if job and outcome:
            log.log(logging.INFO if is_well else logging.ERROR, "%s: %s", job.run, outcome)
        if not is_well:
            self._rest_until = now + REST_SECONDS
        if child.is_ending:
            return
        if not is_well or child.served >= RUNS_PER_CHILD:
            return child.end()
        idle = self._parts.settings.model_idle_seconds
        child.deadline = now + (idle if child.lane == "model" else REPLAY_IDLE_SECONDS)
        self._next_beat = min(self._next_beat, now + POLL_SECONDS)


def _backlog(parts: Parts) -> Backlog:
    if not parts.database.shared:
        return Backlog(parts.database)
    from ..store.shared_backlog import SharedBacklog

    return SharedBacklog(parts.database, parts.settings.worker_timeout, lambda root: is_visible(Path(root)))

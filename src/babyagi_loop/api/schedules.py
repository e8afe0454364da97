"""`Agent.schedules`: objectives that the daemon runs again and again."""

import builtins
import itertools
import os
import time
from collections.abc import Callable, Iterable
from typing import Any

from ..errors import UsageError
from ..memory.oneshots import slug
from ..records import Result
from ..runs.control import Control
from ..runs.lifecycle import Lifecycle
from ..runs.requests import Requests, checked
from ..runs.storage import Storage
from ..settings import PREFIX
from ..store.schedules import StoredSchedule
from . import timing
from .timing import Timing

MAX_NAME_CHARACTERS = 100
_IN_REPLAY_KEY = ("first_task", "check", "image", "attach", "memory_name")


def timing_of(schedule: StoredSchedule) -> Timing:
    return Timing(schedule.kind, schedule.expression, schedule.zone, schedule.created)


def tick_columns(schedule: StoredSchedule, tick: float) -> dict[str, Any]:
    """Returns the database columns of the run for one tick."""
    return {**schedule.request, "schedule": schedule.name, "today": timing_of(schedule).local(tick).date()}


class Schedules:
    """The agent's schedules. Its methods return JSON values, as `schedule --json` prints them."""

    def __init__(
        self, storage: Storage, requests: Requests, lifecycle: Lifecycle, clock: Callable[[], float] = time.time
    ) -> None:
        self._storage, self._requests, self._lifecycle, self._clock = storage, requests, lifecycle, clock

    def add(
        self,
        objective: str,
        *,
        cron: str | None = None,
        every: str | None = None,
        at: str | None = None,
        tz: str | None = None,
        name: str | None = None,
        **settings: Any,
    ) -> dict[str, Any]:
        """Adds a schedule, and returns its entry.

        The schedule keeps the settings given here, to the `Agent` and in the environment. The rest follow `.env`.
        """
        objective, when = checked(objective), timing.parse(cron, every, at, tz, now := self._clock())
        if name is not None and not _is_name(name):
            rule = f"up to {MAX_NAME_CHARACTERS} characters, no slash, and a letter or digit first"
            raise UsageError(f"{name[:200]!r} cannot name a schedule. A name has {rule}.")
        request = self._requests.columns(objective, "run", self._requests.settings_for(objective, settings))
        given = {key for key, value in {**self._requests.given, **settings}.items() if value is not None}
        request["settings"] = {
            key: value
            for key, value in request["settings"].items()
            if key in given or key in _IN_REPLAY_KEY or os.environ.get(PREFIX + key.upper())
        }
        table = self._storage.schedules
        with self._storage.database.writing():
            stem = "-".join(slug(objective).split("-")[:4])
            names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
            name = name or next(free for free in names if not table.find(free))
            table.add(StoredSchedule(name, **vars(when), request=request, due=next(when.after(now))))
        return self.show(name)

    def show(self, name: str) -> dict[str, Any]:
        schedule = self._storage.schedules.get(name)
        later = timing_of(schedule).after(max(schedule.due, self._clock())) if schedule.due else ()
        return _entry(schedule, itertools.islice(later, 2), self._storage.schedules.last_runs(name))

    def list(self) -> builtins.list[dict[str, Any]]:
        """Returns the schedules, oldest first, each with its next time only."""
        last_runs = self._storage.schedules.last_runs()
        return [_entry(schedule, (), last_runs) for schedule in self._storage.schedules.all()]

    def pause(self, name: str) -> dict[str, Any]:
        """Pauses a schedule, and returns its entry. A run that is under way goes on."""
        self._storage.schedules.update(name, paused="the user paused it", due=None)
        return self.show(name)

    def resume(self, name: str) -> dict[str, Any]:
        """Resumes a schedule from its next tick, and returns its entry. Ticks missed in the pause are not run."""
        with self._storage.database.writing():
            if (schedule := self._storage.schedules.get(name)).paused or schedule.failures:
                due = next(timing_of(schedule).after(self._clock()), None)
                self._storage.schedules.update(name, paused="", failures=0, due=due)
        return self.show(name)

    def remove(self, name: str) -> dict[str, Any]:
        """Removes a schedule, and returns its entry. Its runs stay, and one that has not begun is cancelled."""
        runs = self._storage.runs
        with self._storage.database.writing():
            entry = self.show(name)
            self._storage.schedules.remove(name)
            for stored in runs.latest(1, ["queued"], schedule=name, epoch=0):
                self._storage.transitions.abandon(
                    stored.result.run, ["queued"], "cancelled", "its schedule was removed"
                )
        return entry

    def run(self, name: str, *, detach: bool = False) -> Result:
        """Runs a schedule once now, even if it is paused. Its ticks stay as they are."""
        runs, schedule = self._storage.runs, self._storage.schedules.get(name)
        Control(self._storage).recover_dead_runs()
        columns = tick_columns(schedule, self._clock())

        def alone() -> None:
            for other in runs.latest(1, ["queued", "running", "waiting"], schedule=name):
                run = other.result.run
                raise UsageError(f"{name} has a run that is {other.result.status}. Wait for it, or `cancel {run}`.")

        if not detach:
            settings = self._requests.settings_for(columns["objective"], columns["settings"])
            return self._lifecycle.start(columns, settings, alone)
        with self._storage.database.writing():
            alone()
            return runs.get(runs.create(**columns)).result

    def preview(
        self,
        *,
        cron: str | None = None,
        every: str | None = None,
        at: str | None = None,
        tz: str | None = None,
        after: str | None = None,
        count: int = 3,
    ) -> builtins.list[str]:
        return timing.preview(cron, every, at, tz, after, count, self._clock())


def _is_name(name: str) -> bool:
    return name[:1].isalnum() and name.isprintable() and "/" not in name and len(name) <= MAX_NAME_CHARACTERS


def _entry(
    schedule: StoredSchedule, later: Iterable[float], last_runs: dict[str, tuple[str, str, float]]
) -> dict[str, Any]:
    when, last = timing_of(schedule), last_runs.get(schedule.name)
    return {
        "name": schedule.name,
        "objective": schedule.request["objective"],
        "kind": schedule.kind,
        "when": schedule.expression,
        "tz": schedule.zone,
        "workspace": schedule.request["workspace"],
        "status": schedule.status,
        "reason": schedule.paused,
        "failures": schedule.failures,
        "next": [when.iso(tick) for tick in (schedule.due, *later) if tick],
        "last": last and {"run": last[0], "status": last[1], "started": when.iso(last[2])},
    }

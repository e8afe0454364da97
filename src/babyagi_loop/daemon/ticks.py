"""Turn ticks into queued runs, and take note of how runs came out. Each step is one transaction."""

import itertools
import logging
from collections.abc import Callable

from ..api.schedules import tick_columns, timing_of
from ..errors import UsageError
from ..runs.wiring import Parts
from ..store.outbox import Outbox
from ..store.runs import INTERRUPTED, StoredRun
from ..store.schedules import StoredSchedule
from . import notices

log = logging.getLogger(__name__)

MAX_BACK_OFF_SECONDS = 3600
_BATCH = 100


class Ticker:
    def __init__(self, parts: Parts, clock: Callable[[], float]) -> None:
        self._parts, self._clock, self._outbox = parts, clock, Outbox(parts.database)

    def step(self) -> int:
        """Returns how many runs it has queued. Any number of daemons may step at once."""
        database, runs, table = self._parts.database, self._parts.runs, self._parts.schedules
        while runs.with_news(1):
            with database.writing():
                for stored in runs.with_news(_BATCH):
                    self._note(stored)
        fired, now = 0, self._clock()
        while table.due(now, 1):
            with database.writing():
                fired += sum(self._fire(schedule, now) for schedule in table.due(now, _BATCH))
        return fired

    def _fire(self, schedule: StoredSchedule, now: float) -> bool:
        """All the ticks that are due become one run, dated by the last."""
        when = timing_of(schedule)
        try:
            columns, due = tick_columns(schedule, when.latest(schedule.due or now, now)), next(when.after(now), None)
        except (UsageError, LookupError) as error:
            self._pause(schedule, f"its times cannot be worked out: {error}")
            return False
        self._parts.schedules.update(schedule.name, due=due)
        log.info("%s: queued %s", schedule.name, self._parts.runs.create(**columns))
        return True

    def _note(self, stored: StoredRun) -> None:
        parts, result = self._parts, stored.result
        parts.runs.write(result.run, stored.epoch, news=False)
        if result.status == "cancelled" or result.reason == INTERRUPTED:
            return
        schedule = parts.schedules.find(result.schedule) if result.schedule else None
        failed, failures = notices.has_failed(stored), schedule.failures if schedule else 0
        if schedule and result.status != "waiting":
            parts.schedules.update(schedule.name, failures=failures + 1 if failed else 0)
        if schedule and failed and schedule.due:
            if failures + 1 >= stored.settings.get("pause_after_failures", parts.settings.pause_after_failures):
                last = f"{result.run}: {result.reason}"
                return self._pause(schedule, f"its failures in a row came to {failures + 1}. The last was {last}")
            self._back_off(schedule, failures + 1)
        occasions = stored.settings.get("notify_on", parts.settings.notify_on)
        if parts.settings.notify and notices.is_wanted(stored, occasions, failures, parts.runs.previous_tick):
            self._outbox.add(*notices.about(stored))

    def _back_off(self, schedule: StoredSchedule, failures: int) -> None:
        """Leave out 0, 1, 3, 7… ticks, of those within the hour."""
        now = self._clock()
        coming = itertools.islice(timing_of(schedule).after(now), 2 ** min(failures - 1, 12))
        if len(soon := list(itertools.takewhile(lambda tick: tick <= now + MAX_BACK_OFF_SECONDS, coming))) > 1:
            self._parts.schedules.update(schedule.name, due=soon[-1])

    def _pause(self, schedule: StoredSchedule, reason: str) -> None:
        self._parts.schedules.update(schedule.name, paused=reason, due=None)
        log.warning("%s is paused: %s", schedule.name, reason)
        if self._parts.settings.notify:
            self._outbox.add(*notices.about_pause(schedule, reason))

"""The record of schedules."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from ..errors import UsageError
from .database import Database
from .schema import runs, schedules


@dataclass(frozen=True)
class StoredSchedule:
    name: str
    kind: str
    expression: str
    zone: str
    created: float
    request: dict[str, Any]
    """The columns that each of its runs starts with."""
    due: float | None
    """Its earliest tick that has not run. None if it is paused or has no more."""
    paused: str = ""
    """Why, if it is."""
    failures: int = 0
    """In a row."""

    @property
    def status(self) -> str:
        return "paused" if self.paused else "active" if self.due else "finished"


# A tick also waits until the daemon has counted the last one, whose failure may put it off.
_busy = sa.select(runs.c.schedule).where(
    runs.c.schedule.is_not(None), sa.or_(runs.c.news == sa.true(), runs.c.status == "waiting")
)


class ScheduleTable:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, schedule: StoredSchedule) -> None:
        with self._database.writing() as connection:
            if self.find(schedule.name):
                raise UsageError(f"A schedule is already named {schedule.name}. Remove it, or choose another --name.")
            # The runs of an earlier schedule of that name are not this one's past.
            connection.execute(runs.update().where(runs.c.schedule == schedule.name).values(schedule=None))
            connection.execute(schedules.insert(), vars(schedule))

    def find(self, name: str) -> StoredSchedule | None:
        return next(iter(self._select(schedules.select().where(schedules.c.name == name))), None)

    def get(self, name: str) -> StoredSchedule:
        if not (schedule := self.find(name)):
            raise UsageError(f"There is no schedule {name}. `schedule list` names them.")
        return schedule

    def all(self) -> list[StoredSchedule]:
        return self._select(schedules.select().order_by(schedules.c.created, schedules.c.name))

    def due(self, now: float, limit: int) -> list[StoredSchedule]:
        """Those with a tick to run and no run under way."""
        ready = schedules.select().where(schedules.c.due <= now, schedules.c.name.not_in(_busy))
        return self._select(ready.order_by(schedules.c.due).limit(limit))

    def next_due(self, after: float) -> float | None:
        with self._database.reading() as connection:
            due: float | None = connection.scalar(
                sa.select(sa.func.min(schedules.c.due)).where(schedules.c.due > after)
            )
            return due

    def last_runs(self, name: str | None = None) -> dict[str, tuple[str, str, float]]:
        """By schedule: the id, status and starting time of its newest run."""
        other = runs.alias()
        newest = sa.select(sa.func.max(other.c.number)).where(other.c.schedule == schedules.c.name).scalar_subquery()
        chosen = sa.select(newest).select_from(schedules).where(schedules.c.name == name if name else sa.true())
        query = sa.select(runs.c.schedule, runs.c.id, runs.c.status, runs.c.started).where(runs.c.number.in_(chosen))
        with self._database.reading() as connection:
            return {row.schedule: (row.id, row.status, row.started) for row in connection.execute(query)}

    def update(self, name: str, **values: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(schedules.update().where(schedules.c.name == name).values(**values))

    def remove(self, name: str) -> None:
        with self._database.writing() as connection:
            connection.execute(schedules.delete().where(schedules.c.name == name))

    def _select(self, query: sa.Select[Any]) -> list[StoredSchedule]:
        with self._database.reading() as connection:
            return [StoredSchedule(**row) for row in connection.execute(query).mappings()]

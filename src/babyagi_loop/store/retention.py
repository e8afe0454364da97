"""Which runs are old enough to go."""

from collections.abc import Collection

import sqlalchemy as sa

from ..records import UNFINISHED
from .database import Database
from .runs import STANDS
from .schema import runs, schedules, turns

BATCH = 200


class Retention:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outlived(self, before: float, ticks: int) -> list[int]:
        """The numbers of the runs that began before a time, and of each schedule's but its newest `ticks`."""
        place = sa.func.row_number().over(partition_by=runs.c.schedule, order_by=runs.c.number.desc()).label("place")
        placed = sa.select(runs.c.number, place).where(runs.c.schedule.is_not(None)).subquery()
        old = sa.or_(
            runs.c.started < before, runs.c.number.in_(sa.select(placed.c.number).where(placed.c.place > ticks))
        )
        # A schedule's next tick takes its `state` and `previous_answer` from this one.
        last_results = sa.select(sa.func.max(runs.c.number)).group_by(runs.c.schedule)
        last_results = last_results.where(STANDS, runs.c.schedule.in_(sa.select(schedules.c.name)))
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(runs.c.number).where(old, runs.c.number.not_in(last_results))))

    def delete(self, numbers: Collection[int]) -> int:
        """With their tasks, events and orders. One that is under way, or waits for the user, stays."""
        resting = runs.c.status.not_in(("queued", "running", "waiting")), ~runs.c.news, ~runs.c.applying
        with self._database.writing() as connection:
            return connection.execute(runs.delete().where(runs.c.number.in_(numbers), *resting)).rowcount

    def need_files(self, names: Collection[str]) -> dict[str, bool]:
        """For each of these runs that is stored: whether its folder holds work that is not yet applied."""
        needs = sa.or_(runs.c.status.in_(UNFINISHED), runs.c.layer.is_not(None))
        with self._database.reading() as connection:
            return {
                row[0]: row[1] for row in connection.execute(sa.select(runs.c.id, needs).where(runs.c.id.in_(names)))
            }

    def shared_workspaces(self) -> list[str]:
        with self._database.reading() as connection:
            return list(connection.scalars(sa.select(turns.c.workspace)))

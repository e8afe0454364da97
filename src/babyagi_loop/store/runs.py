"""The record of runs, their tasks and their events."""

import os
import secrets
import socket
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from ..errors import UsageError
from ..events import Event
from ..records import Mode, Program, Result, Status, Task, Usage
from .database import Database
from .schema import events, runs, tasks


class Superseded(Exception):
    """The run was cancelled or taken over, so its old owner may write no more."""


@dataclass(frozen=True)
class StoredRun:
    result: Result
    mode: Mode
    script: str | None
    settings: dict[str, Any]
    layer: str | None
    """The layer that holds all accepted changes."""
    epoch: int


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, objective: str, mode: Mode, script: str | None, workspace: str, settings: dict[str, Any]) -> str:
        run = f"r-{secrets.token_hex(5)}"
        given = {"objective": objective, "mode": mode, "script": script, "workspace": workspace, "settings": settings}
        blank = {"answer": "", "reason": "", "replayed": False, "applied": False, "changed_files": [], "usage": {}}
        with self._database.writing() as connection:
            connection.execute(
                runs.insert().values(id=run, status="queued", epoch=0, started=time.time(), **given, **blank)
            )
        return run

    def get(self, run: str) -> StoredRun:
        if found := self._select(runs.c.id == run, limit=1):
            return found[0]
        raise UsageError(f"There is no run {run}. `runs` lists them.")

    def latest(self, limit: int, statuses: Sequence[Status] = (), **equal: Any) -> list[StoredRun]:
        conditions = [runs.c[name] == value for name, value in equal.items()]
        return self._select(*conditions, runs.c.status.in_(statuses) if statuses else sa.true(), limit=limit)

    def take_over(self, run: str, only_if: Sequence[Status], **values: Any) -> int | None:
        """Start a new epoch, which shuts out the run's last owner. None if its status is not among `only_if`."""
        owner = f"{socket.gethostname()}:{os.getpid()}"
        change = runs.update().where(runs.c.id == run, runs.c.status.in_(only_if))
        with self._database.writing() as connection:
            return connection.scalar(
                change.values(epoch=runs.c.epoch + 1, owner=owner, **values).returning(runs.c.epoch)
            )

    def epoch(self, run: str) -> int | None:
        with self._database.reading() as connection:
            return connection.scalar(sa.select(runs.c.epoch).where(runs.c.id == run))

    def write(
        self, run: str, epoch: int, happened: Sequence[Event] = (), queue: Sequence[Task] | None = None, **values: Any
    ) -> None:
        """Store the events, the queue and the run's columns together or not at all."""
        with self._database.writing() as connection:
            owned = runs.update().where(runs.c.id == run, runs.c.epoch == epoch)
            if not connection.execute(owned.values(epoch=epoch, **values)).rowcount:
                raise Superseded(run)
            if queue is not None:
                connection.execute(tasks.delete().where(tasks.c.run == run))
            if queue:
                rows = [{"run": run, "position": position, **asdict(task)} for position, task in enumerate(queue)]
                connection.execute(tasks.insert(), rows)
            for event in happened:
                connection.execute(
                    events.insert().values(run=run, time=time.time(), kind=event.kind, data=asdict(event))
                )

    def events(self, run: str) -> list[dict[str, Any]]:
        with self._database.reading() as connection:
            rows = connection.execute(events.select().where(events.c.run == run).order_by(events.c.number))
            return [
                {"kind": row.kind, "time": datetime.fromtimestamp(row.time).astimezone().isoformat(), **row.data}
                for row in rows
            ]

    def results_after(self, number: int, limit: int) -> list[tuple[int, str, str]]:
        """Tasks that ended after event `number`, as (event number, "run/task", the task and its outcome)."""
        this_task = sa.and_(tasks.c.run == events.c.run, tasks.c.id == events.c.data["task"].as_integer())
        query = sa.select(events.c.number, tasks).join(tasks, this_task)
        query = query.where(events.c.kind == "TaskEnded", events.c.number > number)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(events.c.number).limit(limit))
            return [
                (
                    row.number,
                    f"{row.run}/{row.id}",
                    f"{row.text[:1000]}\n= {row.status}: {(row.answer or row.reason)[:1000]}",
                )
                for row in rows
            ]

    def _select(self, *conditions: sa.ColumnElement[bool], limit: int) -> list[StoredRun]:
        chosen = runs.select().where(*conditions).order_by(runs.c.number.desc()).limit(limit)
        queues = defaultdict(list)
        with self._database.reading() as connection:
            their_tasks = tasks.select().where(tasks.c.run.in_(chosen.with_only_columns(runs.c.id)))
            for row in connection.execute(their_tasks.order_by(tasks.c.position)):
                queues[row.run].append(_task(row._asdict()))
            return [_stored(row, queues[row.id]) for row in connection.execute(chosen)]


def _task(row: dict[str, Any]) -> Task:
    del row["run"], row["position"]
    program = row["program"] and Program(**row["program"])
    return Task(**{**row, "changed_files": tuple(row["changed_files"]), "program": program})


def _stored(row: Any, queue: list[Task]) -> StoredRun:
    result = Result(
        run=row.id,
        objective=row.objective,
        status=row.status,
        answer=row.answer,
        reason=row.reason,
        replayed=row.replayed,
        changed_files=tuple(row.changed_files),
        tasks=tuple(queue),
        usage=Usage(**row.usage),
        workspace=row.workspace,
        applied=row.applied,
        started=datetime.fromtimestamp(row.started, UTC),
    )
    return StoredRun(result, row.mode, row.script, row.settings, row.layer, row.epoch)

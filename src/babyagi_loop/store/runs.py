"""The record of runs, their tasks and their events."""

import os
import secrets
import socket
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from ..errors import UsageError
from ..events import Event
from ..records import Mode, Program, Result, Status, Task, Usage
from .database import Database
from .schema import events, notes, orders, runs, tasks

REMEMBERED_TURNS = 100


class Superseded(BaseException):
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
    number: int
    today: date
    replay_key: str
    memory: str
    state: dict[str, Any] | None
    """The programs' `state`, once a task has been accepted."""
    request: str | None
    """The key of the request that a waiting run wants approved."""
    replies: dict[str, Any]
    """The model's replies in the current task."""
    writing: list[str]
    """The replies that are being generated now."""


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, **columns: Any) -> str:
        run = f"r-{secrets.token_hex(5)}"
        blank = {"answer": "", "reason": "", "replayed": False, "applied": False, "changed_files": []}
        blank |= {"status": "queued", "epoch": 0, "usage": {}, "replies": {}, "writing": []}
        with self._database.writing() as connection:
            connection.execute(runs.insert().values(id=run, started=time.time(), **blank | columns))
        return run

    def get(self, run: str) -> StoredRun:
        if found := self._select(runs.c.id == run, limit=1):
            return found[0]
        raise UsageError(f"There is no run {run}. `runs` lists them.")

    def latest(self, limit: int, statuses: Sequence[Status] = (), **equal: Any) -> list[StoredRun]:
        conditions = [runs.c[name] == value for name, value in equal.items()]
        return self._select(*conditions, runs.c.status.in_(statuses) if statuses else sa.true(), limit=limit)

    def earlier_turns(self, stored: StoredRun) -> list[Result]:
        """The chat's latest turns before this one, oldest first."""
        if not stored.result.chat:
            return []
        turns = self._select(runs.c.chat == stored.result.chat, runs.c.number < stored.number, limit=REMEMBERED_TURNS)
        return [turn.result for turn in reversed(turns)]

    def previous_tick(self, stored: StoredRun) -> StoredRun | None:
        """The schedule's latest result whose changes are in the workspace: not held back, and not undone."""
        if not stored.result.schedule:
            return None
        stands = sa.or_(runs.c.applied, sa.func.json_array_length(runs.c.changed_files) == 0)
        same = (runs.c.schedule == stored.result.schedule, runs.c.number != stored.number)
        return next(iter(self._select(*same, runs.c.status.in_(("done", "unconfirmed")), stands, limit=1)), None)

    def open_chat(self, run: str, chat: str) -> None:
        """Make a run that is in no chat the first turn of one."""
        with self._database.writing() as connection:
            connection.execute(runs.update().where(runs.c.id == run, runs.c.chat.is_(None)).values(chat=chat))

    def order(self, run: str, kind: str, **data: Any) -> None:
        with self._database.writing() as connection:
            connection.execute(orders.insert().values(run=run, kind=kind, data=data))

    def orders(self, run: str, kinds: Sequence[str]) -> list[dict[str, Any]]:
        query = orders.select().where(orders.c.run == run, orders.c.kind.in_(kinds)).order_by(orders.c.number)
        with self._database.reading() as connection:
            return [{"number": row.number, "kind": row.kind, **row.data} for row in connection.execute(query)]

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
        self,
        run: str,
        epoch: int,
        happened: Sequence[Event] = (),
        queue: Sequence[Task] | None = None,
        noted: Sequence[str] = (),
        obeyed: Sequence[int] = (),
        **values: Any,
    ) -> None:
        """Store the events, the queue, the notes and the run's columns, and remove the obeyed orders: all or none."""
        with self._database.writing() as connection:
            owned = runs.update().where(runs.c.id == run, runs.c.epoch == epoch)
            if not connection.execute(owned.values(epoch=epoch, **values)).rowcount:
                raise Superseded(run)
            if queue is not None:
                connection.execute(tasks.delete().where(tasks.c.run == run))
            if queue:
                rows = [{"run": run, "position": position, **asdict(task)} for position, task in enumerate(queue)]
                connection.execute(tasks.insert(), rows)
            if obeyed:
                connection.execute(orders.delete().where(orders.c.number.in_(obeyed)))
            for text in noted:
                memory = sa.select(runs.c.memory).where(runs.c.id == run).scalar_subquery()
                connection.execute(notes.insert().values(memory=memory, run=run, text=text))
            for event in happened:
                connection.execute(
                    events.insert().values(run=run, time=time.time(), kind=event.kind, data=asdict(event))
                )

    def events(self, run: str, after: int = 0, kinds: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Each has a `sequence` number, and `after` skips those up to one."""
        query = events.select().where(events.c.run == run, events.c.number > after).order_by(events.c.number)
        with self._database.reading() as connection:
            return [
                {
                    "kind": row.kind,
                    "sequence": row.number,
                    "time": datetime.fromtimestamp(row.time).astimezone().isoformat(),
                    **row.data,
                }
                for row in connection.execute(query.where(events.c.kind.in_(kinds)) if kinds else query)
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
    return Task(**{**row, **{name: tuple(row[name]) for name in ("changed_files", "sources")}, "program": program})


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
        chat=row.chat,
        schedule=row.schedule,
    )
    return StoredRun(result, **{field.name: row._mapping[field.name] for field in fields(StoredRun)[1:]})

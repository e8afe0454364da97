"""Which queued run a worker takes next, on several machines: each has a job in Procrastinate.

A job's lock is its workspace, and it keeps its place until the run comes to rest. So an interrupted run goes on
before any later run of its workspace begins. Jobs only mirror the runs, and each pass makes them agree again.
"""

import asyncio
import hashlib
from collections.abc import Callable, Collection, Mapping
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from procrastinate import jobs as procrastinate
from procrastinate.connector import BaseConnector
from procrastinate.manager import JobManager
from procrastinate.schema import SchemaManager
from psycopg.types.json import Jsonb

from .backlog import LANE, Backlog, Job, Lane
from .database import Database
from .schema import runs

_FORGET_WORKERS_SECONDS = 86400
_jobs = sa.table("procrastinate_jobs", *map(sa.column, ("id", "lock", "queueing_lock", "status", "worker_id")))
_workers = sa.table("procrastinate_workers", sa.column("id"))
_run_of_job = _jobs.c.queueing_lock == runs.c.id
_WITHOUT_JOB = sa.select(runs.c.id, runs.c.workspace, LANE).order_by(runs.c.number).limit(500)
_WITHOUT_JOB = _WITHOUT_JOB.where(runs.c.status == "queued", ~sa.exists().where(_run_of_job))
_WAITING_WORKSPACES = sa.select(_jobs.c.lock).where(sa.text("status = 'todo'")).distinct()
_TAKEN = sa.select(_jobs.c.id, _jobs.c.lock, _jobs.c.queueing_lock.label("run"), runs.c.status, LANE)
_TAKEN = _TAKEN.outerjoin_from(_jobs, runs, _run_of_job).where(sa.text("procrastinate_jobs.status = 'doing'"))


class SharedBacklog(Backlog):
    def __init__(self, database: Database, timeout: float, sees: Callable[[str], bool]) -> None:
        super().__init__(database)
        self._timeout, self._sees, self._worker = timeout, sees, 0
        self._manager = JobManager(connector := _Connector(database))
        with database.writing() as connection:
            if not sa.inspect(connection).has_table(_jobs.name):
                SchemaManager(connector).apply_schema()
        self.beat()

    def take(self, room: Mapping[Lane, int], in_hand: Collection[Job]) -> list[Job]:
        ours = _jobs.c.worker_id == self._worker, _jobs.c.queueing_lock.not_in([job.run for job in in_hand])
        with self._database.reading() as connection:
            is_stale = connection.execute(_TAKEN.where(*ours)).first() or connection.execute(_WITHOUT_JOB).first()
            workspaces = connection.scalars(_WAITING_WORKSPACES).all()
        if is_stale:
            with self._database.writing() as connection:
                self._give_back(connection, *ours)
                self._defer(connection)
                workspaces = connection.scalars(_WAITING_WORKSPACES).all()
        seen, jobs = list(filter(self._sees, workspaces)), []
        for lane, count in room.items() if seen else ():
            queues = [_queue(lane, workspace) for workspace in seen]
            while count and (job := asyncio.run(self._manager.fetch_job(queues, self._worker))):
                jobs.append(Job(str(job.queueing_lock), lane, str(job.lock)))
                count -= 1
        return jobs

    def beat(self) -> None:
        """Give a sign of life, and put back the jobs of workers that have given none."""
        manager = self._manager
        with self._database.writing() as connection:
            asyncio.run(manager.prune_stalled_workers(_FORGET_WORKERS_SECONDS))
            if not connection.scalar(sa.select(_workers.c.id).where(_workers.c.id == self._worker)):
                self._worker = asyncio.run(manager.register_worker())
            asyncio.run(manager.update_heartbeat(self._worker))
            if stalled := asyncio.run(manager.get_stalled_jobs(seconds_since_heartbeat=self._timeout)):
                self._give_back(connection, _jobs.c.id.in_([job.id for job in stalled]))

    def leave(self) -> None:
        with self._database.writing() as connection:
            self._give_back(connection, _jobs.c.worker_id == self._worker)
            asyncio.run(self._manager.unregister_worker(self._worker))

    def _defer(self, connection: sa.Connection) -> None:
        new = [
            procrastinate.Job(queue=_queue(lane, workspace), lock=workspace, queueing_lock=run, task_name="run")
            for run, workspace, lane in connection.execute(_WITHOUT_JOB)
        ]
        if new:
            self._manager.batch_defer_jobs(new)

    def _give_back(self, connection: sa.Connection, *which: sa.ColumnElement[bool]) -> None:
        for job in connection.execute(_TAKEN.where(*which)).all():
            if job.status in ("queued", "running"):
                # One that still runs has an owner who lives, or whose turn has yet to lapse.
                now = connection.execute(sa.select(self._database.now())).scalar_one()
                retry_at = datetime.fromtimestamp(now + 1 if job.status == "running" else 0, UTC)
                self._manager.retry_job_by_id(job.id, retry_at, queue=_queue(job.lane, job.lock))
            else:
                asyncio.run(self._manager.finish_job_by_id_async(job.id, procrastinate.Status.SUCCEEDED, True))


def _queue(lane: str, workspace: str) -> str:
    return f"{lane}-{hashlib.sha256(workspace.encode()).hexdigest()[:32]}"


class _Connector(BaseConnector):
    """Has Procrastinate work within our transactions, so that a job and its run are judged together."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get_sync_connector(self) -> BaseConnector:
        return self

    def execute_query_all(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        with self._database.writing() as connection:
            result = connection.exec_driver_sql(query, {name: _adapted(value) for name, value in arguments.items()})
            return [dict(row) for row in result.mappings()] if result.returns_rows else []

    def execute_query(self, query: str, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)

    async def execute_query_all_async(self, query: str, **arguments: Any) -> list[dict[str, Any]]:
        return self.execute_query_all(query, **arguments)

    async def execute_query_one_async(self, query: str, **arguments: Any) -> dict[str, Any]:
        return self.execute_query_all(query, **arguments)[0]

    async def execute_query_async(self, query: str, **arguments: Any) -> None:
        self.execute_query_all(query, **arguments)


def _adapted(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_adapted, value))
    return Jsonb(value) if isinstance(value, dict) else value

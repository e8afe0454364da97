"""The database on a PostgreSQL server."""

import hashlib
import time
from contextlib import suppress
from typing import Any

import sqlalchemy as sa

from ..errors import SetupError, UsageError
from .database import Database, Unavailable

PATIENCE_SECONDS = 300
"""How long a run waits for a server that has gone."""
_WRITER = int.from_bytes(b"babyagi")


class Postgres(Database):
    shared = True

    def __init__(self, address: str, timeout: float) -> None:
        """`timeout` is the time after which a process that has given no sign of life counts as dead."""
        url, self._timeout = _parse(address), timeout
        arguments = {"connect_timeout": 10, "tcp_user_timeout": 30_000}
        engine = sa.create_engine(url, connect_args=arguments, pool_pre_ping=True, pool_size=2, max_overflow=50)
        place = url.host or url.query.get("host") or "this machine"
        super().__init__(engine, f"{url.database or 'PostgreSQL'} at {place}")
        with self.reading() as connection:
            table = connection.exec_driver_sql("SELECT current_database(), 'runs'::regclass::oid").one()
        self.identity = hashlib.sha256(ascii((place, url.port, *table)).encode()).hexdigest()[:12]

    def now(self) -> sa.ColumnElement[float]:
        return _seconds(sa.func.clock_timestamp())

    def lapsed(self, expires: sa.ColumnElement[float]) -> sa.ColumnElement[bool]:
        """Nobody could give a sign of life while the server was down."""
        settled = _seconds(sa.func.pg_postmaster_start_time()) + self._timeout < self.now()
        return sa.and_(super().lapsed(expires), settled)

    def allow_pauses(self, connection: sa.Connection) -> None:
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")

    def _connect(self) -> sa.Connection:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._thread.guard and time.monotonic() < deadline:
            with suppress(sa.exc.OperationalError):
                return super()._connect()
            time.sleep(0.5)
        return super()._connect()

    def _begin(self, connection: sa.Connection, writes: bool) -> None:
        if not writes:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            return
        # A process that is frozen in its turn would hold up every other writer.
        limit = f"set_config('idle_in_transaction_session_timeout', '{int(self._timeout * 500)}', true)"
        connection.exec_driver_sql(f"SELECT {limit}, pg_advisory_xact_lock({_WRITER})")

    def _explain(self, error: sa.exc.DBAPIError) -> SetupError:
        gone = error.connection_invalidated or isinstance(error, sa.exc.OperationalError)
        cause = str(error.orig).strip().partition("\n")[0]
        cure = "Check the server and BABYAGI_DATABASE_URL."
        return (Unavailable if gone else SetupError)(f"The database {self.name} cannot be used: {cause}. {cure}")


def _parse(address: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        if (url := sa.make_url(address)).drivername.partition("+")[0] in ("postgresql", "postgres"):
            return url.set(drivername="postgresql+psycopg")
    # The address is not repeated, as it may hold a password.
    raise UsageError("The database's address must look like postgresql://USER:PASSWORD@HOST/DATABASE.")


def _seconds(moment: sa.ColumnElement[Any]) -> sa.ColumnElement[float]:
    return sa.cast(sa.extract("epoch", moment), sa.Double)

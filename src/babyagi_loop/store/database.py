"""Open the database, migrated to this release."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ..errors import SetupError
from .schema import REVISION


class Database:
    def __init__(self, path: Path) -> None:
        self._path = path
        url = sa.URL.create("sqlite", database=str(path))
        self._engine = sa.create_engine(url, connect_args={"timeout": 60, "isolation_level": None})
        sa.event.listen(self._engine, "connect", _configure)
        with self.reading() as connection:
            revision = _revision(connection)
        if revision != REVISION:
            self._migrate()

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        # A deferred transaction that reads and then writes fails at once, without waiting, if another wrote between.
        with self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sa.Connection]:
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql(begin)
                yield connection
        except sa.exc.DatabaseError as error:
            raise SetupError(
                f"The database {self._path} cannot be used: {error.orig}. "
                "Check the disk's free space and the file's permissions, or restore the file from a backup."
            ) from error

    def _migrate(self) -> None:
        from alembic import command, util
        from alembic.config import Config
        from filelock import FileLock

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with FileLock(f"{self._path}.lock"):
            with self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.writing() as config.attributes["connection"]:
                try:
                    command.upgrade(config, "head")
                except util.CommandError as error:
                    raise SetupError(f"{self._path} was written by a newer release. Upgrade to open it.") from error


def _configure(connection: Any, _record: Any) -> None:
    connection.execute("PRAGMA foreign_keys=ON")


def _revision(connection: sa.Connection) -> str | None:
    """Read without Alembic, whose import would slow every start."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return None
    return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

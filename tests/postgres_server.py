"""A PostgreSQL server of the caller's own, on a socket in a private folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg


class Server:
    def __init__(self, folder, durable):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl")) or [shutil.which("pg_ctl")]
        assert found[-1], "PostgreSQL is not installed. On Debian: apt-get install postgresql"
        self._programs, self._folder, self._numbers = Path(found[-1]).parent, folder, itertools.count()
        self._options = f"-k {folder} -c listen_addresses= -c fsync={'on' if durable else 'off'}"
        # The server refuses to run as root.
        self._user = {"user": "postgres", "group": "postgres"} if os.getuid() == 0 else {}
        if self._user:
            shutil.chown(folder, **self._user)
        self._call("initdb", "--auth=trust", "--username=test", "--encoding=UTF8", "--no-locale", "--no-sync")

    def start(self):
        self._call("pg_ctl", "start", "--wait", "--log=log", f"--options={self._options}")

    def stop(self):
        """As abruptly as a crash."""
        if (self._folder / "data" / "postmaster.pid").exists():
            self._call("pg_ctl", "stop", "--wait", "--mode=immediate")

    def new_database(self):
        """Returns its address."""
        name = f"d{next(self._numbers)}"
        with psycopg.connect(self._address("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._address(name)

    def _address(self, name):
        return f"postgresql://test@/{name}?host={self._folder}"

    def _call(self, program, *arguments):
        command = [self._programs / program, "--pgdata=data", *arguments]
        subprocess.run(command, cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **self._user)


@contextmanager
def postgres_server(durable=False):
    # Not under pytest's folder: a socket's path must be short, and the server's user must reach it.
    with tempfile.TemporaryDirectory(prefix="pg-") as folder:
        server = Server(Path(folder), durable)
        try:
            server.start()
            yield server
        finally:
            server.stop()

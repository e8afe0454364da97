"""Fixtures that run a test in both sandboxes, and ways to look at what a program did."""

import time
from contextlib import suppress
from pathlib import Path

import pytest

from babyagi_loop.sandbox import Job, Mount, open_sandbox
from tests.docker_engine import CACHE


@pytest.fixture(scope="module", params=["bubblewrap", "docker"])
def sandbox(request):
    base = request.getfixturevalue("docker_engine").base_image if request.param == "docker" else ""
    opened = open_sandbox(request.param, base_image=base, cache=CACHE / "sandbox", notify=print)
    assert opened.name == request.param
    return opened


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def run(sandbox, folder):
    return lambda code, **job: sandbox.run(Job(code, Mount(folder), **job))


def printed(outcome):
    assert outcome.error is None
    return outcome.output.splitlines()


def cause(outcome):
    return outcome.error.splitlines()[-1]


def is_running(marker):
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if marker.encode() in file.read_bytes():
                return True
    return False


def sleeper(marker):
    command = f"[sys.executable, '-c', 'import time; time.sleep(60)', {marker!r}]"
    return f"import subprocess, sys\nsubprocess.Popen({command}, start_new_session=True)\n"


def eventually(condition):
    deadline = time.monotonic() + 15
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)
    return condition()

"""A real Docker engine for tests: the `docker_engine` fixture, or `with running_engine() as engine`."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

import babyagi_local
from babyagi_loop.sandbox import engine_address

CACHE = babyagi_local.CACHE / "tests"
LOCAL_BASE = "babyagi-local-test-base:1"
_running = []


class NoEngine(Exception):
    pass


@dataclass(frozen=True)
class Engine:
    host: str
    base_image: str

    def client(self):
        import docker

        return closing(docker.DockerClient(base_url=self.host, timeout=600))


@pytest.fixture(scope="session")
def docker_engine(request):
    if request.config.getoption("quick"):
        pytest.skip("the quick tier has no Docker")
    with ExitStack() as stack:
        try:
            engine = stack.enter_context(running_engine())
        except NoEngine as error:
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(error))
        yield engine


@contextmanager
def running_engine():
    """Yields an Engine, with DOCKER_HOST set to it. Nested uses share one engine."""
    if _running:
        yield _running[0]
        return
    can_start = os.geteuid() == 0 and shutil.which("dockerd") and shutil.which("debootstrap")
    with _own_engine() if can_start else _users_engine() as engine, pytest.MonkeyPatch.context() as patch:
        patch.setenv("DOCKER_HOST", engine.host)
        _running.append(engine)
        try:
            yield engine
        finally:
            _running.clear()


@contextmanager
def _users_engine():
    address = engine_address()
    engine = Engine(address, os.environ.get("BABYAGI_TEST_BASE_IMAGE", "python:3.12-slim"))
    if not address or not _answers(engine):
        raise NoEngine("no Docker engine answers, and starting one needs root, dockerd and debootstrap")
    yield engine


@contextmanager
def _own_engine():
    from filelock import FileLock

    CACHE.mkdir(parents=True, exist_ok=True)
    log = CACHE / "dockerd.log"
    # One engine at a time can use a data root, so a second test run waits here.
    with FileLock(CACHE / "engine.lock"), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as run:
        engine = Engine(f"unix://{run}/docker.sock", LOCAL_BASE)
        os.chmod(run, 0o711)  # Some tests reach the socket as another user.
        Path(run, "daemon.json").write_text("{}")
        # setpriv stops the engine even if the test run is killed.
        command = ["setpriv", "--pdeathsig", "TERM", "dockerd", "-H", engine.host, f"--config-file={run}/daemon.json"]
        command += [f"--data-root={CACHE}/docker", f"--exec-root={run}/x", f"--pidfile={run}/pid", "--bridge=none"]
        command += [f"--{option}=false" for option in ("iptables", "ip6tables", "ip-forward", "ip-masq")]
        with log.open("wb") as file:
            daemon = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        try:
            deadline = time.monotonic() + 90
            while not _answers(engine):
                if daemon.poll() is not None or time.monotonic() > deadline:
                    raise NoEngine(f"dockerd did not start: {log.read_text()[-400:]}")
                time.sleep(0.1)
            _ensure_base(engine)
            yield engine
        finally:
            daemon.terminate()
            daemon.wait(60)
            # The engine leaves its handle on the network namespace mounted.
            subprocess.run(["umount", f"{run}/x/netns/default"], capture_output=True)


def _answers(engine):
    from docker.errors import DockerException

    try:
        with engine.client() as client:
            return client.ping()
    except (DockerException, OSError):
        return False


def _ensure_base(engine):
    """Debian with Python, made here so that the tests need no image registry."""
    with engine.client() as client:
        if client.images.list(LOCAL_BASE):
            return
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            root, archive = f"{folder}/root", f"{folder}/root.tar"
            made = subprocess.run(
                ["debootstrap", "--variant=minbase", "--include=python3", "bookworm", root],
                capture_output=True,
                text=True,
            )
            if made.returncode:
                raise NoEngine(f"debootstrap could not make a base image: {(made.stdout + made.stderr)[-400:]}")
            subprocess.run(["tar", "-C", root, "--exclude=./var/cache/apt/*", "-cf", archive, "."], check=True)
            client.api.import_image_from_file(archive, *LOCAL_BASE.split(":"))

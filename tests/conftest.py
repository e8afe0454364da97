"""Fixtures for every test."""

import functools
import gc
import os
import shutil
import tempfile
from contextlib import ExitStack

import pytest
from hypothesis import HealthCheck, settings

from babyagi_loop import Agent, ScriptedModel
from babyagi_loop.memory import embedder
from babyagi_loop.runs import wiring
from babyagi_loop.settings import SHIPPED
from tests.command_line import CHECKOUT
from tests.docker_engine import docker_engine  # noqa: F401
from tests.kept import KeptVectors, kept_folder
from tests.postgres_server import postgres_server
from tests.tiers import pytest_addoption, pytest_collection_modifyitems, pytest_xdist_auto_num_workers  # noqa: F401

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


def pytest_collection_finish():
    # What has been imported stays for good, and going through it at each full collection would cost seconds.
    gc.freeze()


def _forget_settings(patch):
    for name in list(os.environ):
        ours = name.startswith("BABYAGI_") and name != "BABYAGI_CACHE" and not name.startswith("BABYAGI_TEST_")
        if ours or name in ("OBJECTIVE", "OPENAI_API_KEY"):
            patch.delenv(name)


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path_factory):
    """No test reads the settings of the person who runs it, or writes in their home."""
    _forget_settings(monkeypatch)
    monkeypatch.setenv("BABYAGI_HOME", tempfile.mkdtemp(prefix="home-", dir=tmp_path_factory.getbasetemp()))


@pytest.fixture(scope="session")
def seeded_home():
    """A home with an empty database and the starters indexed. Copy it; never use it."""

    def seed(home):
        with pytest.MonkeyPatch.context() as patch:
            _forget_settings(patch)
            with Agent(home=home) as agent:
                agent.memory.reindex()

    sources = [*CHECKOUT.glob("src/**/*.py"), CHECKOUT / "requirements.txt", __file__]
    return kept_folder([*sources, *SHIPPED.glob("memories/starter/*")], seed)


@pytest.fixture
def new_home(seeded_home, tmp_path, monkeypatch):
    """A copy of the seeded home, which BABYAGI_HOME names."""
    home = shutil.copytree(seeded_home, tmp_path / "new-home")
    monkeypatch.setenv("BABYAGI_HOME", str(home))
    return home


@pytest.fixture
def work(tmp_path):
    """The workspace of `make_agent`'s agents."""
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture(scope="session")
def open_embedder_once():
    folder = kept_folder([embedder.__file__, CHECKOUT / "requirements.txt"], lambda folder: None)
    opened = functools.cache(lambda name, cache: KeptVectors(embedder.open_embedder(name, cache, print), folder))
    return lambda name, cache, notify: opened(name, cache)


@pytest.fixture
def make_agent(new_home, work, open_embedder_once, monkeypatch):
    """`make_agent(*replies, **arguments)` gives an Agent on bubblewrap, with its `model` and the events it `heard`."""
    monkeypatch.setattr(wiring, "open_embedder", open_embedder_once)
    with ExitStack() as agents:

        def make(*replies, **arguments):
            heard, model = [], arguments.pop("model", ScriptedModel(*replies))
            usual = {"home": new_home, "workspace": work, "sandbox": "bubblewrap", "on_event": heard.append}
            agent = agents.enter_context(Agent(model=model, **usual | arguments))
            agent.model, agent.heard = model, heard
            return agent

        yield make


@pytest.fixture(scope="session")
def postgres():
    """A server for this worker alone."""
    with postgres_server() as started:
        yield started


@pytest.fixture
def postgres_url(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else None

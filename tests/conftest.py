"""Fixtures for every test."""

import os

import pytest

from tests.docker_engine import docker_engine  # noqa: F401


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path_factory):
    """No test reads the settings of the person who runs it, or writes in their home."""
    for name in list(os.environ):
        if name.startswith("BABYAGI_") and name != "BABYAGI_CACHE" and not name.startswith("BABYAGI_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("BABYAGI_HOME", str(tmp_path_factory.mktemp("home")))

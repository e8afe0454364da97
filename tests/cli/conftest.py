import shutil

import pytest

from tests.command_line import CommandLine


@pytest.fixture
def cli(seeded_home, tmp_path):
    shutil.copytree(seeded_home, tmp_path / "home")
    return CommandLine(tmp_path)

"""A program written against the first release still runs, and nothing that it could call is gone."""

import json
import subprocess
import sys

import pytest

from babyagi_loop import Agent
from tests.command_line import CHECKOUT, CommandLine
from tests.release import program, surface
from tests.release.stored_home import STORED

SURFACE = json.loads((STORED / "surface.json").read_text())


@pytest.mark.slow
@pytest.mark.parametrize("part", program.PARTS, ids=lambda part: part.__name__)
def test_the_program_passes(part, new_home, work):
    part(new_home, work)


def test_every_command_and_flag_is_still_there(tmp_path):
    listed = subprocess.check_output([sys.executable, "-P", surface.__file__], env=CommandLine(tmp_path).env)
    assert {"run --check", "schedule add --cron"} <= set(SURFACE["commands"])
    assert set(SURFACE["commands"]) - set(json.loads(listed)) == set()


def test_every_setting_is_still_there():
    example = (CHECKOUT / ".env.example").read_text()
    with Agent() as agent:
        assert [name for name in SURFACE["settings"] if not hasattr(agent.settings, name)] == []
    assert [name for name in SURFACE["settings"] if f"BABYAGI_{name.upper()}=" not in example] == []

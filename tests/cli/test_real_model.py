"""The default model, through the command line. Its first use downloads it."""

import pytest

from babyagi_loop import Agent
from babyagi_loop.models.weights import resolve_weights
from babyagi_loop.settings import load_settings
from tests.command_line import CommandLine
from tests.tiers import threads_each

pytestmark = pytest.mark.real_model

SQUARES = "Write the squares of 1 to 15 to squares.txt, one per line, then tell me their sum"
SHIPPING = "# What does shipping a 3 kg parcel cost?\n\n```python\nprint(4.5 + 1.25 * 3)\n```\n"


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    """Fetched here, outside the time limit of a command."""
    cache = load_settings(home=tmp_path_factory.mktemp("home")).cache
    return str(resolve_weights(None, cache=cache, notify=print, offer=None))


@pytest.mark.parametrize("sandbox", ["bubblewrap", "docker"])
def test_the_readmes_objective_is_done_and_then_replays(sandbox, weights, new_home, tmp_path, request):
    base = (
        {"BABYAGI_SANDBOX_BASE_IMAGE": request.getfixturevalue("docker_engine").base_image}
        if sandbox == "docker"
        else {}
    )
    cli = CommandLine(tmp_path, BABYAGI_HOME=str(new_home), BABYAGI_MODEL=weights, BABYAGI_SANDBOX=sandbox, **base)
    cli.env["BABYAGI_THREADS"] = str(threads_each())
    first = cli.json(SQUARES, seconds=1200)
    assert (first["status"], first["answer"]) == ("done", "1240")
    (cli.workspace / "squares.txt").unlink()
    again = cli.json(SQUARES)
    assert (again["answer"], again["replayed"], again["usage"]["model_calls"]) == ("1240", True, 0)
    assert (cli.workspace / "squares.txt").read_text().split() == [str(n * n) for n in range(1, 16)]


def test_a_custom_one_shot_changes_what_the_model_does(weights, new_home, work):
    (new_home / "agents").mkdir()
    (new_home / "agents" / "execution.toml").write_text("agreement = false\nchecks = false\nrepairs = 0\n")
    settings = {"sandbox": "bubblewrap", "max_tokens": 60, "threads": threads_each()}
    with Agent(model=weights, home=new_home, workspace=work, **settings) as agent:
        before = agent.run("What does shipping an 8 kg parcel cost?")
        agent.memory.save(None, SHIPPING)
        after = agent.run("What does shipping an 8 kg parcel cost?")
    assert before.answer != "14.5" and after.answer == "14.5"

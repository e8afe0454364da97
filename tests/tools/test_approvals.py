"""Effects outside the workspace: who allows them, and that none happens twice."""

import shutil
import webbrowser

import pytest

from babyagi_loop import ScriptedModel, UsageError, tool
from tests.sandbox.test_extras import index, wheel  # noqa: F401
from tests.scripting import SUM, SUM_TASK, by_task, heard, interrupt, never, py, write

OBJECTIVE, SEND = "Use send_text to tell Ada hello", 'send_text("Ada", "hello")'


@pytest.fixture
def sent():
    return []


@pytest.fixture
def texter(make_agent, sent):
    @tool(effect=True)
    def send_text(to: str, text: str) -> int:
        """Send a text message."""
        sent.append((to, text))
        return len(sent)

    return lambda *replies, **arguments: make_agent(*replies, tools=[send_text], **arguments)


def test_an_effect_waits_even_with_yes_and_happens_once_after_approve(texter, sent):
    agent = texter(py(SEND))
    waiting = agent.run(OBJECTIVE, yes=True)
    assert (waiting.status, sent) == ("waiting", []) and SEND in waiting.reason
    for refused in agent.resume, agent.apply:
        with pytest.raises(UsageError, match="approve"):
            refused(waiting.run)
    result = texter(never).approve(waiting.run)
    assert (result.status, result.usage.model_calls, sent) == ("unconfirmed", 1, [("Ada", "hello")])
    assert [event["kind"] for event in agent.events(result.run) if "tool" in event] == ["ToolCalled", "ToolAnswered"]


def test_each_effect_needs_its_own_approval_and_earlier_ones_are_not_repeated(texter, sent):
    agent = texter(py(f"print([{SEND} for _ in range(2)])"))
    run = agent.run(OBJECTIVE).run
    assert (agent.approve(run).status, len(sent)) == ("waiting", 1)
    assert (agent.approve(run).answer, len(sent)) == ("[1, 2]", 2)


def test_a_program_that_goes_another_way_the_second_time_has_no_further_effect(texter, sent):
    agent = texter(py(f'send_text("Ada", str(time.time_ns()))\n{SEND}'), ask=lambda _: not sent or interrupt())
    assert agent.run(OBJECTIVE).status == "stopped"
    result = texter(never, allow=["send_text"]).resume()
    assert (result.status, len(sent)) == ("failed", 1) and "could repeat" in result.reason


@pytest.mark.parametrize("agreed", [True, False])
def test_the_user_is_asked_once_and_a_refusal_ends_the_task(texter, sent, agreed):
    asked = []
    code = f'try:\n    {SEND}\nexcept ToolError:\n    pass\nprint("Sent")'
    result = texter(py(code), ask=lambda question: asked.append(question) or agreed).run(OBJECTIVE)
    assert (asked, len(sent)) == ([f"Allow {SEND}?"], agreed)
    assert (result.status, result.usage.model_calls) == ("unconfirmed" if agreed else "failed", 1)


def test_after_an_effect_a_failure_is_not_retried_by_either_model(texter, sent):
    result = texter(py(f"{SEND}\n1 / 0"), allow=["send_text"], strong_model=ScriptedModel(never)).run(OBJECTIVE)
    assert (result.status, len(sent)) == ("failed", 1) and "nothing was retried" in result.reason


def test_wrong_arguments_had_no_effect_so_they_are_repaired(texter, sent):
    agent = texter(py('send_text("Ada")'), py(SEND), allow=["send_text"])
    assert (agent.run(OBJECTIVE).status, len(sent)) == ("unconfirmed", 1)
    assert "wrong arguments" in agent.model.prompts[1]


def test_an_interruption_between_intent_and_outcome_is_reported_and_not_repeated(make_agent, sent):
    @tool(effect=True)
    def send_text(to: str, text: str) -> None:
        sent.append(to)
        interrupt()

    agent = make_agent(py(SEND), tools=[send_text], allow=["send_text"])
    assert agent.run(OBJECTIVE).status == "stopped"
    result = agent.resume()
    assert (result.status, sent) == ("failed", ["Ada"]) and "may or may not have happened" in result.reason


def test_an_effect_in_a_later_tasks_subtask_is_not_repeated(texter, sent):
    agent = texter(
        by_task({"6*7": "print(6 * 7)", OBJECTIVE: f"{SEND}\n{SEND}"}), ask=lambda _: not sent or interrupt()
    )
    first, second = (f"Run this code: print(subtask({text!r}))" for text in ("What is 6*7?", OBJECTIVE))
    assert (agent.run(second, first_task=first).status, len(sent)) == ("stopped", 1)
    assert (texter(never, allow=["send_text"]).resume().status, len(sent)) == ("done", 2)


def test_a_dry_run_has_no_effect(texter, sent):
    result = texter(py(SEND), allow=["send_text"]).run(OBJECTIVE, dry_run=True)
    assert "dry run" in result.reason and not sent


def test_a_replay_asks_again_and_its_failure_after_an_effect_is_not_repaired(texter, sent, work):
    write(work, {"n.txt": "1\n"})
    objective, code = (
        "Use send_text to tell Ada the number in n.txt",
        'send_text("Ada", n := read_text("n.txt"))\nint(n)',
    )
    agent = texter(py(code))
    agent.memory.confirm(agent.run(objective, allow=["send_text"]).run)
    later = texter(never)
    result = later.approve(later.run(objective).run)
    assert (result.status, result.replayed, len(sent)) == ("done", True, 2)
    write(work, {"n.txt": "one\n"})
    assert (later.run(objective, allow=["send_text"]).status, len(sent)) == ("failed", 3)


def test_a_setting_makes_a_read_or_the_shell_ask(make_agent):
    agent = make_agent(ask_before=["recall", "shell"])
    for code, answer in ('print(recall("keys"))', "[]"), ('print(shell("echo hi"))', "hi"):
        waiting = agent.try_script(code)
        assert (waiting.status, agent.approve(waiting.run).answer) == ("waiting", answer)


def test_confirm_shows_each_program_and_takes_a_reason_or_an_edit(make_agent, work):
    write(work, {"n.txt": "1\n2\n"})
    verdicts, shown = iter([(None, "leave my files alone"), (SUM, "")]), []
    agent = make_agent(
        py('os.remove("n.txt")'), py("print(0)"), review=lambda code: shown.append(code) or next(verdicts)
    )
    result = agent.run(SUM_TASK, confirm=True, check="grep -x 3")
    assert (result.status, result.answer, len(shown)) == ("done", "3", 2)
    assert "leave my files alone" in agent.model.prompts[1] and heard(agent, "Attempted")[1].code == SUM


def test_confirm_asks_once_about_a_program_and_an_edited_replay_is_unconfirmed(make_agent, work):
    write(work, {"n.txt": "1\n2\n"})
    shown = []
    make_agent(py(SUM), review=lambda code: shown.append(code) or (code, "")).run(SUM_TASK, confirm=True)
    assert shown == [SUM]
    result = make_agent(never, review=lambda code: (code.replace("sum", "max"), "")).run(SUM_TASK, confirm=True)
    assert (result.status, result.answer) == ("unconfirmed", "2")


def test_confirm_with_nobody_to_ask_waits(make_agent):
    agent = make_agent(py("print(7 * 7 + 4)"))
    waiting = agent.run("What is 7*7+4?", confirm=True)
    assert waiting.status == "waiting" and "print(7 * 7 + 4)" in waiting.reason and not heard(agent, "Attempted")
    assert agent.approve(waiting.run).answer == "53"


def test_open_url_is_off_by_default_asks_and_opens_only_the_web(make_agent, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)
    agent = make_agent(py('open_url("https://video.test/song")'))
    assert "BABYAGI_OPEN_URL" in agent.try_script('open_url("https://video.test/song")').reason
    assert "only http" in agent.try_script('open_url("file:///notes.txt")', allow=["open_url"]).reason
    first = {"first_task": "Open https://video.test/song in the browser", "open_url": True}
    waiting = agent.run("I need to complete the first task", **first)
    assert (waiting.status, opened) == ("waiting", [])
    assert (agent.approve(waiting.run).status, opened) == ("unconfirmed", ["https://video.test/song"])


@pytest.mark.slow
def test_an_approved_package_is_still_there_for_a_replay(make_agent, index):  # noqa: F811
    wheel(index, "tariffs", {"tariffs.py": "RATE = 7"})
    objective, asked = "What is the rate in the tariffs package times 3?", []
    agent = make_agent(py("import tariffs\nprint(tariffs.RATE * 3)"), ask=lambda text: asked.append(text) or True)
    assert agent.run(objective).answer == "21" and len(asked) == 1 and "tariffs" in asked[0]
    shutil.rmtree(index)
    result = make_agent(never).run(objective)
    assert (result.answer, result.replayed) == ("21", True)


def test_a_package_that_only_the_model_named_is_never_added_unasked(make_agent, index):  # noqa: F811
    wheel(index, "tariffs", {"tariffs.py": "RATE = 7"})
    result = make_agent(py("import tariffs\nprint(tariffs.RATE)")).run(
        "What is the toll?", allow=["add_package"], web=False
    )
    assert result.status == "failed" and "tariffs" in result.reason

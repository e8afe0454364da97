"""A user's program, which uses everything that the first release's docs/api.md describes.

It must pass on that release, commit 9a241fe, checked out in RELEASE. Never change it to suit a later one.

    PYTHONPATH=RELEASE/src python tests/release/program.py
"""

import json
import os
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from babyagi_loop import Agent, Error, Event, Result, ScriptedModel, SetupError, UsageError, secret, tool

EVENT_FIELDS = {
    "Started": "run objective workspace sandbox models",
    "Notice": "text",
    "QueueChanged": "tasks",
    "TaskStarted": "task text",
    "Recalled": "task similarities",
    "Writing": "stream text",
    "ModelAnswered": "model calls prompt_tokens completion_tokens seconds",
    "Attempted": "task number source code output error changed_files refuted doubts",
    "ToolCalled": "task tool call key program",
    "ToolAnswered": "task tool key result error",
    "TaskEnded": "task status answer reason",
    "Ended": "status reason",
}
GLOBALS = """
import json, pandas
write_table("out/t.csv", read_table("sales.csv"))
table = read_table("out/t.csv")
write_text("out/a.txt", "one")
append_line("out/a.txt", "two")
write_lines("out/b.txt", ["x", "", "y"])
write_json("out/c.json", {"total": table["amount"].sum()})
write_zip("out/all.zip", ["out/a.txt"])
caught = []
for call, error in ((lambda: shell("exit 3"), ShellError), (lambda: price("unknown"), ToolError)):
    try:
        call()
    except error:
        caught.append(error.__name__)
remember("The van is parked in bay 12.")
tools = web_search, wikipedia, fetch_page, read_feed, download, ask_model, recall, subtask, add_task
print(json.dumps([
    isinstance(table, pandas.DataFrame), table.to_dict("list"), table["amount"].dtype.kind, read_text("out/a.txt"),
    read_lines("out/b.txt"), read_json("out/c.json"), [str(path) for path in list_files("out", "*.txt")],
    shell("echo hi").strip(), caught, type(today()).__name__, len(results), previous_answer, state, __name__,
    price("tea"), double(4), all(map(callable, tools)),
]))
"""


@contextmanager
def raises(kind):
    try:
        yield
    except kind as error:
        assert isinstance(error, Error) and str(error)
    else:
        raise AssertionError(f"no {kind.__name__}")


def price(article: str) -> float:
    """Give the price of an article."""
    return {"tea": 2.5}[article]


@tool(name="double")
async def _twice(number: int) -> int:
    """Double a number."""
    return 2 * number


def replies_in_order(home, work):
    model = ScriptedModel("print(6 / 0)", "print(6 * 7)", context=4096, sees_images=False, name="mine")
    with Agent(model=model, home=home, workspace=work, sandbox="bubblewrap", no_memory=True) as agent:
        result = agent.run("What is 6*7?", check="grep -x 42")
        assert agent.settings.no_memory is True and agent.settings.check is None
        with raises(UsageError):
            agent.show("r-0000000000")
        with raises(SetupError), Agent(home=home, workspace=work, model=str(work / "absent.gguf")) as other:
            other.run("What is 6*8?", no_memory=True, sandbox="bubblewrap")
    assert "ZeroDivisionError" in model.prompts[1] and model.images == [(), ()]
    assert isinstance(result, Result) and isinstance(result.started, datetime) and result.reason
    assert (result.status, result.answer, result.objective) == ("done", "42", "What is 6*7?")
    assert (result.replayed, result.applied, result.chat, result.schedule) == (False, False, None, None)
    assert (result.changed_files, list(result.sources), result.workspace) == ((), [], str(work))
    assert [(t.id, t.text, t.status, t.answer, bool(t.reason)) for t in result.tasks] == [
        (1, "What is 6*7?", "done", "42", True)
    ]
    usage = result.usage
    assert usage.model_calls == 2 and usage.prompt_tokens > usage.completion_tokens > 0
    assert usage.seconds >= usage.model_seconds >= 0
    assert json.loads(json.dumps(result.as_json()))["run"] == result.run


def runs_and_memory(home, work):
    heard, reply = [], ['print(len(read_lines("orders.txt")))']
    model = ScriptedModel(lambda prompt: f"```python\n{reply[0]}\n```")
    (work / "orders.txt").write_text("A7\nB2\nA7\n")
    (work / "sales.csv").write_text("region,amount\nN,10\nS,32\n")
    given = {"home": home, "workspace": work, "sandbox": "bubblewrap"}
    with Agent(model=model, tools=[price, _twice], on_event=heard.append, **given) as agent:
        first = agent.run(objective := "How many lines has orders.txt?")
        assert (first.status, first.answer) == ("done", "3")
        streamed = list(agent.stream(objective))
        assert [event.answer for event in streamed if event.kind == "TaskEnded"] == ["3"]
        assert streamed[-1].kind == "Ended" and agent.show(streamed[0].run).replayed
        assert [r.run for r in agent.runs(1, before=streamed[0].run, status="done", containing="orders")] == [first.run]
        events = agent.events(first.run)
        assert agent.events(first.run, after=events[0]["sequence"]) == events[1:] and events[0]["time"]
        assert agent.export(first.run) == {**first.as_json(), "events": events}

        script = agent.try_script(GLOBALS, name="globals", dry_run=True)
        assert json.loads(script.answer) == [
            *(True, {"region": ["N", "S"], "amount": [10, 32]}, "i", "one\ntwo\n", ["x", "y"], {"total": 42}),
            *(["out/a.txt", "out/b.txt"], "hi", ["ShellError", "ToolError"], "date", 0, None, {}, "__main__"),
            *(2.5, 8, True),
        ]
        files = agent.files(script.run)
        assert ("out/a.txt", "added", "file", 8) in [(f.path, f.change, f.type, f.size) for f in files]
        assert files.state == "held" and files.content("out/a.txt").read_text() == "one\ntwo\n"
        assert "+two" in files.diff("out/a.txt") and "+two" in agent.diff(script.run)
        assert agent.apply(script.run).applied and (work / "out/all.zip").exists()
        assert not agent.undo().applied and agent.files(script.run).state == "undone" and not (work / "out").exists()

        reply[0] = 'print(len(set(read_lines("orders.txt"))))'
        turn = agent.chat("How many different lines has orders.txt?", after=first.run, check="grep -x 2")
        assert turn.answer == "2" and [r.run for r in agent.runs(chat=turn.chat)] == [turn.run, first.run]

        reply[0] = 'print(results.get(1, "") + "x")'
        steps = agent.run("1. Print a letter\n2. Print more\n3. Print still more", max_tasks=1, no_memory=True)
        agent.steer(steps.run, "add", text="Print the rest")
        agent.steer(steps.run, "move", task=3, position=0)
        agent.steer(steps.run, "drop", task=2)
        progress = agent.progress(steps.run)
        assert (steps.status, len(progress["edits"])) == ("stopped", 3)
        assert not progress["writing"] and not progress["request"]
        tasks = agent.resume(max_tasks=1).tasks
        assert {task.id: task.answer for task in tasks} == {1: "x", 2: "", 3: "xx", 4: ""}
        assert agent.cancel(steps.run).status == "cancelled"
        queued = agent.ask("What is 2+2?", detach=True)
        assert (queued.status, agent.cancel(queued.run).status, agent.workers()) == ("queued", "cancelled", [])

        (work / "orders.txt").write_text("A7\n")
        schedules(agent, objective)
        reply[0] = 'print(sum(1 for _ in open("orders.txt")))'
        memory(agent, work, agent.run(objective, fresh=True).run)
    for event in heard:
        assert isinstance(event, Event) and event.as_json()["kind"] == event.kind
        assert all(hasattr(event, field) for field in EVENT_FIELDS.get(event.kind, "").split()), event
    assert {event.kind for event in heard} >= EVENT_FIELDS.keys() - {"Notice"}


def schedules(agent, objective):
    added = agent.schedules.add(objective, cron="0 18 * * 1-5", tz="UTC", name="daily", max_tasks=3)
    assert added == agent.schedules.show("daily") and [entry["name"] for entry in agent.schedules.list()] == ["daily"]
    assert [agent.schedules.pause("daily")["status"], agent.schedules.resume("daily")["status"]] == ["paused", "active"]
    tick = agent.schedules.run("daily")
    assert (tick.answer, tick.replayed, tick.usage.model_calls) == ("1", True, 0)
    assert [result.run for result in agent.runs(schedule="daily")] == [tick.run]
    assert agent.schedules.run("daily", detach=True).status == "queued"
    agent.schedules.add(objective, every="2h", name="often")
    agent.schedules.add(objective, at=f"{date.today().year + 2}-01-31T18:00", name="once")
    assert [agent.schedules.remove(entry["name"])["kind"] for entry in agent.schedules.list()] == [
        "cron",
        "every",
        "at",
    ]
    times = agent.schedules.preview(cron="0 18 * * 1-5", tz="UTC", after="2030-01-04T12:00", count=2)
    assert times == ["2030-01-04T18:00:00+00:00", "2030-01-07T18:00:00+00:00"]


def memory(agent, work, second_version):
    (learned,) = agent.memory.confirm(second_version)
    assert [version["version"] for version in learned["versions"]] == [1, 2]
    assert "read_lines" in agent.memory.rollback(learned["name"], version=1)["code"]
    (work / "tip.py").write_text("print(40 * 0.15)\n")
    (work / "basi.json").write_text(json.dumps([{"task": "Greet the baker", "code": "print('hello')"}]))
    added = agent.memory.add(work / "tip.py", task="What tip goes with a bill of 40?")["name"]
    saved = agent.memory.save(None, "# Count the geese\n\n```python\nprint(3)\n```\n")["name"]
    agent.memory.save(saved, "# Count the geese\n\n```python\nprint(4)\n```\n")
    (imported,) = agent.memory.import_(work / "basi.json")["added"]
    assert agent.memory.show(saved)["code"].strip() == "print(4)"
    assert {added, saved, imported} <= {entry["name"] for entry in agent.memory.list()}
    assert [found["name"] for found in agent.memory.search("Count the geese", count=1)] == [saved]
    assert agent.memory.forget(saved) == saved and saved not in {entry["name"] for entry in agent.memory.list()}


def questions(home, work):
    sent, asked, reviewed = [], [], []

    @tool(effect=True)
    def send(text: str) -> str:
        """Send a message."""
        sent.append(text)
        return f"sent with {secret('POST_TOKEN')}"

    def review(program):
        reviewed.append(program)
        return (None, "use a product") if len(reviewed) == 1 else (program.replace("9", "7"), "")

    given = {"home": home, "workspace": work, "sandbox": "bubblewrap", "tools": [send], "no_memory": True}
    os.environ["POST_TOKEN"] = "a-long-password"
    try:
        with Agent(**given) as agent:
            waiting = agent.try_script('print(send("one"))')
            assert waiting.status == "waiting" and agent.progress(waiting.run)["request"] and not sent
            assert agent.approve(waiting.run).answer == "sent with [secret]"
        with Agent(ask=lambda question: not asked.append(question), **given) as agent:
            agent.try_script('send("two")')
    finally:
        del os.environ["POST_TOKEN"]
    assert sent == ["one", "two"] and "two" in asked[0]
    model = ScriptedModel("print(6 + 7)", "print(6 * 9)")
    with Agent(model=model, review=review, confirm=True, **given) as agent:
        assert agent.ask("What is 6*7?", check="grep -x 42").answer == "42" and "use a product" in model.prompts[1]
    with Agent(model=ScriptedModel("No idea."), strong_model=ScriptedModel("print(6 * 7)"), **given) as agent:
        assert agent.ask("What is 6*7?", check="grep -x 42").status == "done"


def reindex(home, work):
    with Agent(home=home, workspace=work) as agent:
        (home / "memories").mkdir(exist_ok=True)
        all_but_three = [entry["name"] for entry in agent.memory.list()[3:]]
        (home / "memories/forgotten-starters.txt").write_text("\n".join(all_but_three))
        assert agent.memory.reindex() == 3


PARTS = [replies_in_order, runs_and_memory, questions, reindex]

if __name__ == "__main__":
    for part in PARTS:
        with TemporaryDirectory() as home, TemporaryDirectory() as work:
            part(Path(home).resolve(), Path(work).resolve())
        print(part.__name__, "passed")

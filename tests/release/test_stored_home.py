"""A home that the first release stored opens whole, and all that is in it still works.

`write_home.py` shows how each run came about.
"""

import json
import re
import shutil
from contextlib import ExitStack
from datetime import datetime
from html import unescape

import httpx
import pytest

from tests.command_line import CommandLine, model_server, wait_for
from tests.release import surface
from tests.release.stored_home import STORED, StoredHome, read, write
from tests.scripting import by_task, never, py
from tests.services import Service

UNTIDY = {"diary.txt": "began\n", "plan.txt": "old plan\n", "scrap.txt": "scrap\n", "letter.txt": "dear\n"}
TIDY = {"diary.txt": "began\ntidied\n", "plan.txt": "new plan\n", "archive/letter.txt": "dear\n"}
LATER_STEPS = {"6 to b.txt": 'write_text("b.txt", "6")', "7 to c.txt": 'write_text("c.txt", "7")'}


@pytest.fixture
def stored(tmp_path):
    return StoredHome(tmp_path.resolve() / "stored")


@pytest.fixture
def open_home(stored, new_home, make_agent):
    """An index is no part of the promise, so one that holds the starters already saves the time to embed them."""
    shutil.copytree(new_home / "state/index", stored.home / "state/index")
    return lambda *replies, **settings: make_agent(*replies or [never], home=stored.home, workspace=None, **settings)


def losses(old, new, place=""):
    """The places where `new` lacks or contradicts `old`. It may have more fields, and give times in another zone."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [loss for key in old for loss in losses(old[key], new.get(key, ...), f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list | tuple) and len(old) == len(new):
        return [loss for n, pair in enumerate(zip(old, new, strict=True)) for loss in losses(*pair, f"{place}/{n}")]
    if place.endswith(("/started", "/time")) and isinstance(old, str) and isinstance(new, str):
        old, new = map(datetime.fromisoformat, (old, new))
    return [] if old == new else [f"{place}: {old!r} became {new!r}"]


def test_everything_reads_as_it_did_in_the_release(stored, open_home):
    agent, ids = open_home(), {name: run["run"] for name, run in stored.runs.items()}
    files = {name: agent.files(run) for name, run in ids.items()}
    fields = "path", "change", "type", "size"
    answers = {
        "runs": {name: agent.export(run) for name, run in ids.items()},
        "files": {name: [f.state, [{n: getattr(one, n) for n in fields} for one in f]] for name, f in files.items()},
        "one_shots": [agent.memory.show(shot["name"]) for shot in stored.answers["one_shots"]],
        "schedules": agent.schedules.list(),
    }
    assert losses(stored.answers, answers) == []
    assert [result.run for result in agent.runs()] == list(ids.values())[::-1]
    assert agent.settings.max_tasks == 7


@pytest.mark.parametrize(
    ("case", "new_data", "answer", "outcome"),
    [
        ("table", {"sales.csv": "region,amount\nE,7\nW,8\nN,100\n"}, "115", {}),
        ("folder", {"logs/c.log": "up\ndown\nup\nup\n"}, "7", {}),
        ("rename", {"photos/c.jpeg": "c"}, "", {"photos/c.jpeg": None, "photos/c.jpg": "c"}),
        ("deletion", {f"cache/{n}.tmp": n for n in "cde"}, "", {f"cache/{n}.tmp": None for n in "cde"}),
        ("version 1", {"crates.json": '[{"weight": 20}, {"weight": 1}]'}, "21", {}),
        ("version 2", {"crates.json": '{"crates": [{"weight": 30}, {"weight": 4}]}'}, "34", {}),
        ("checked", {"names.txt": "z\nm\nc\n"}, "", {"sorted.txt": "c\nm\nz\n"}),
    ],
)
def test_a_recipe_replays_on_new_data_with_no_model(stored, open_home, case, new_data, answer, outcome):
    _, objective, workspace = stored.case(case)
    write(workspace, new_data)
    expected = {name: text for name, text in (read(workspace) | outcome).items() if text is not None}
    settings = {"check": "sort -c sorted.txt", "memory_name": "office"} if case == "checked" else {}
    result = open_home().run(objective, workspace=workspace, **settings)
    assert (result.status, result.answer, result.replayed, result.usage.model_calls) == ("done", answer, True, 0)
    assert read(workspace) == expected


def test_a_recipe_rolls_back_to_its_first_version(stored, open_home):
    (name,) = [
        shot["name"] for shot in stored.answers["one_shots"] if len(shot["versions"]) == 2 and "crates" in shot["name"]
    ]
    shown = open_home().memory.rollback(name)
    assert [version["replays"] for version in shown["versions"]] == [True, False]
    assert shown["code"].strip() == 'print(sum(row["weight"] for row in read_json("crates.json")))'


@pytest.mark.parametrize(
    ("case", "before", "after", "status"),
    [
        ("dry run", UNTIDY, TIDY, "done"),
        ("rewrite", {"plan.txt": "old plan\n"}, {"plan.txt": "OLD PLAN\n"}, "unconfirmed"),
    ],
)
@pytest.mark.slow
def test_held_changes_are_applied_and_can_be_undone(stored, open_home, case, before, after, status):
    agent, (run, _, workspace) = open_home(), stored.case(case)
    assert read(workspace) == before and "-old plan" in agent.diff(run)
    result = agent.apply(run)
    assert (result.status, result.applied, read(workspace)) == (status, True, after)
    assert "nothing is applied" not in result.reason
    assert not agent.undo(run).applied and read(workspace) == before


def test_undo_restores_an_append_a_rewrite_a_deletion_and_a_move(stored, open_home):
    agent, (run, _, workspace) = open_home(), stored.case("applied")
    assert read(workspace) == TIDY
    assert not agent.undo(run).applied
    assert read(workspace) == UNTIDY and not (workspace / "archive").exists()


def test_an_undone_run_stays_undone_and_keeps_what_it_wrote(stored, open_home):
    agent, (run, _, workspace) = open_home(), stored.case("undone")
    assert not agent.undo(run).applied and read(workspace) == UNTIDY
    assert agent.files(run).content("plan.txt").read_text() == "new plan\n"


@pytest.mark.parametrize(
    ("case", "written"), [("stopped", "abc"), ("interrupted", "abc"), ("killed", "abc"), ("steered", "ac")]
)
@pytest.mark.slow
def test_a_stopped_run_goes_on_after_its_finished_step(stored, open_home, case, written):
    run, _, workspace = stored.case(case)
    result = open_home(by_task(LATER_STEPS)).resume(run, max_tasks=5)
    assert (result.status, result.applied) == ("done", True)
    assert read(workspace) == {f"{name}.txt": str(5 + "abc".index(name)) for name in written}


def test_a_stalled_run_keeps_its_result_and_takes_a_new_task(stored, open_home):
    agent = open_home(by_task({"Print a colour": 'print("teal")'}, review=lambda _: '{"finish": true, "add": []}'))
    agent.steer(run := stored.case("stalled")[0], "add", text="Print a colour")
    result = agent.resume(run)
    assert [task.answer for task in result.tasks if task.status != "dropped"] == ["Lantern", "teal"]


def test_an_approval_grants_the_call_that_waited_and_repeats_no_effect(stored, open_home):
    log = stored.home / "tools/orders.log"
    assert log.read_text() == "tea\n"
    result = open_home().approve(stored.case("approval")[0])
    assert (result.answer, log.read_text()) == ("ordered rice", "tea\nrice\n")


def test_an_unconfirmed_result_can_be_vouched_for_and_then_replays(stored, open_home):
    agent, (run, objective, workspace) = open_home(), stored.case("unconfirmed")
    agent.memory.confirm(run)
    write(workspace, {"n.txt": "10\n20\n"})
    result = agent.run(objective, workspace=workspace)
    assert (agent.show(run).status, result.replayed, result.answer) == ("done", True, "30")


@pytest.mark.slow
def test_the_chat_the_note_the_one_shots_and_the_overrides_are_used(stored, open_home):
    programs = {"smallest": 'print(min(map(int, read_lines("n.txt"))))', "8 kg": "print(4.5 + 1.25 * 8)"}
    agent, (run, earlier, workspace) = open_home(by_task(programs | LATER_STEPS)), stored.case("chat 2")
    turn = agent.chat("And the smallest number in n.txt?", after=run, check="grep -x 1")
    assert (turn.answer, turn.chat) == ("1", stored.runs["chat 1"]["chat"])
    assert earlier in agent.model.prompts[-1] and "You keep the books of a small shop" in agent.model.prompts[-1]
    assert "blue pot" in agent.try_script('print(recall("Where is the spare key?"))', workspace=workspace).answer
    agent.run("What does shipping an 8 kg parcel cost?", workspace=workspace, check="grep -x 14.5")
    assert "print(4.5 + 1.25 * 3)" in agent.model.prompts[-1]
    found = agent.memory.search(stored.runs["table"]["objective"])
    assert any(entry["name"].startswith("learned/what-is-the-total-amount") for entry in found)
    split = agent.run("1. Write 6 to b.txt\n2. Write 7 to c.txt", workspace=workspace, max_tasks=1)
    assert [task.status for task in split.tasks] == ["done", "queued"]  # agents/propagation.toml has split_from = 2.


@pytest.mark.slow
def test_copies_of_all_the_shipped_files_still_serve_as_overrides(stored, open_home):
    shipped = read(STORED / "shipped")
    write(stored.home, {name: f"[{name}]\n" * name.endswith(".j2") + text for name, text in shipped.items()})
    replies = py("print(6 / 0)"), py("print(6 * 7)"), py('print("Lantern")'), py('print("Lantern")')
    agent = open_home(*replies, '{"finish": true, "add": []}', "A greeting.")
    workspace = stored.case("note")[2]
    assert agent.run("What is 6*7?", workspace=workspace, check="grep -x 42").status == "done"
    assert agent.run("Grow the shop", workspace=workspace, first_task="Print a name").answer == "Lantern"
    assert agent.try_script('print(ask_model("What is it?", "Hello"))', workspace=workspace).answer == "A greeting."
    used = set(re.findall(r"\[prompts/(\w+)\.j2]", "".join(agent.model.prompts)))
    assert used >= {"persona", "task", "example", "repair", "review", "ask_model"}


@pytest.fixture
def get(stored):
    """Asks a daemon that runs on the stored home, and has a model that nothing may call."""
    write(stored.case("tick 2")[2], {"inbox.txt": "a\nb\nc\n"})
    with model_server("") as model, ExitStack() as stack:
        daemon = Service(CommandLine(stored.root, **model.env), "daemon", "--port", "0")
        stack.callback(daemon.stop)
        link = wait_for(lambda: re.search(r"(http://\S+)/\?token=(\S+)", daemon.ready().log.read_text()))
        headers = {"authorization": f"Bearer {link[2]}"}
        client = stack.enter_context(httpx.Client(base_url=link[1], headers=headers, trust_env=False, timeout=120))
        yield lambda path, **query: client.get(path, params=query).raise_for_status()
    assert model.prompts == []


@pytest.mark.slow
def test_the_daemon_serves_every_run_and_route_ticks_the_schedule_and_finishes_the_queue(stored, get):
    def outcome(run):
        get(f"/api/runs/{run}/stream")  # It closes when the run ends.
        result = get(f"/api/runs/{run}").json()
        return result["status"], result["answer"], result["replayed"]

    for name, run in stored.runs.items():
        page = " ".join(unescape(get(f"/runs/{run['run']}").text).split())
        assert " ".join(run["objective"].split()) in page and run["answer"] in page, name
        assert name == "queued" or losses(run, get(f"/api/runs/{run['run']}/export").json()) == []
    promised = json.loads((STORED / "surface.json").read_text())["routes"]
    assert set(promised) - set(surface.routes(get("/api/openapi.json").json())) == set()

    new_ticks = wait_for(lambda: get("/api/runs", schedule="tally").json()[:-2])
    assert outcome(new_ticks[-1]["run"]) == ("done", "7", True)  # Its `state` held 4, and there are 3 lines.
    assert outcome(stored.case("queued")[0]) == ("done", "42", True)
    assert get("/api/runs", schedule="resting").json() == []

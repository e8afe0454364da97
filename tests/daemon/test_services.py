"""The daemon and workers as real processes."""

import logging
import os
import re
import signal
import subprocess
import threading
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from babyagi_loop.daemon import logs
from babyagi_loop.runs.control import MAX_RESUMES
from tests.command_line import CommandLine, fenced, wait_for
from tests.scripting import SUM, SUM_TASK
from tests.services import COUNTING, COUNTS, children, counting_workspace, miscounts, resident_mb


def test_a_daemons_day(machine, model):
    here = machine(BABYAGI_MODEL_IDLE_SECONDS="0")
    agent, workspace = here.agent, counting_workspace(here.workspace)
    added = here("schedule", "add", COUNTING, "--cron", "0 18 * * 1-5", "--tz", "America/New_York")
    assert len(re.findall(r"T18:00:00-0[45]:00", added.stdout)) == 3 and " daemon` starts one" in added.stderr
    daemon = here.daemon()
    assert "already running" in here("daemon", code=2).stderr

    # A schedule that is added now is solved once, and the idle model's process ends.
    agent.schedules.add(COUNTING, every="1s", name="count")
    wait_for(lambda: any(run.replayed for run in agent.runs()))
    wait_for(lambda: len(children(daemon.pid)) == 1)

    # Its replays go on past an objective that the model is slow with, in the same workspace.
    asked, answered = threading.Event(), threading.Event()
    model.replies = [lambda prompt: (asked.set(), answered.wait(), "```python\nprint(7 * 7 + 4)\n```")[-1]]
    try:
        slow = agent.run("What is 7*7+4?", detach=True).run
        wait_for(asked.is_set)
        count = len(agent.runs(status="done"))
        wait_for(lambda: len(agent.runs(status="done")) >= count + 2)
        agent.schedules.pause("count")
        wait_for(lambda: agent.schedules.show("count")["last"]["status"] == "done")
        assert not miscounts(workspace, agent.runs(schedule="count"))

        link = daemon.log.read_text().split()[0]
        address, _, token = link.partition("?token=")
        request = urllib.request.Request(f"{address}api/metrics", headers={"Authorization": f"Bearer {token}"})
        text = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).read().decode()
        figures = {
            (s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples
        }
        assert figures["babyagi_runs", "running"] == figures["babyagi_schedules", "paused"] == 1
        assert figures["babyagi_workers", "daemon"] == 1
        assert resident_mb(daemon.pid) < 150
        assert not re.search(r"chromadb|numpy|llama|onnx", Path(f"/proc/{daemon.pid}/maps").read_text())

        # SIGTERM leaves the slow run for the next daemon, and no process behind.
        theirs = children(daemon.pid)
        assert daemon.stop() == 0 and not any(os.path.exists(f"/proc/{pid}") for pid in theirs)
        assert agent.show(slow).status == "queued" and not agent.workers()
        assert token not in (here.home / "state/logs/daemon.log").read_text()
    finally:
        answered.set()
    here.daemon()
    assert here.ended(slow).answer == "53"


def test_a_job_that_takes_its_runner_down_fails_in_the_end_and_others_go_on(machine):
    here = machine()
    (here.home / "tools").mkdir()
    (here.home / "tools" / "crash.py").write_text(
        "import os\nfrom babyagi_loop import tool\n\n@tool\ndef crash() -> str:\n"
        '    """Dies as native code can."""\n    os.kill(os.getpid(), 9)\n'
    )
    doomed, other = (here.agent.try_script(code, detach=True).run for code in ("crash()", "print(53)"))
    daemon = here.daemon()
    assert here.ended(other).answer == "53"
    result = here.ended(doomed)
    assert (result.status, result.reason) == ("failed", f"the process that worked on it died {MAX_RESUMES + 1} times")
    assert daemon.log.read_text().count(f"{doomed} died") == MAX_RESUMES + 1


def test_a_crash_in_the_models_process_costs_one_step(machine, model):
    here = machine()
    daemon = here.daemon()

    def crash(prompt):
        os.kill(children(daemon.pid)[0], signal.SIGSEGV)
        return ""

    (here.workspace / "n.txt").write_text("20\n33\n")
    model.replies = [fenced(SUM), fenced(wrong := SUM.replace("sum", "max")), crash, fenced(SUM)]
    result = here.ended(here.agent.run(SUM_TASK, detach=True).run)
    assert (result.status, result.answer) == ("done", "53") and "died: Segmentation fault" in daemon.log.read_text()
    # The model gave the wrong program once, before the crash. Its successor has it from the record.
    events = here.agent.events(result.run)
    resumed = max(place for place, event in enumerate(events) if event["kind"] == "Started")
    assert resumed and wrong in [event.get("code", "").strip() for event in events[resumed:]]


def test_a_killed_command_is_resumed_at_start(machine, model):
    here, asked = machine(), threading.Event()
    counting_workspace(here.workspace)
    with here.start(COUNTING) as command:
        model.replies = [lambda prompt: (command.send_signal(signal.SIGKILL), asked.set(), COUNTS)[-1], COUNTS]
        wait_for(asked.is_set)
    [killed] = here.agent.runs()
    assert killed.status == "stopped"
    here.daemon()
    assert not miscounts(here.workspace, [here.ended(killed.run)])


def test_two_daemons_on_one_database_fire_each_tick_once(machine, postgres_url):
    homes = [machine(name, BABYAGI_DATABASE_URL=postgres_url) for name in ("first", "second")]
    agent, workspace = homes[0].agent, counting_workspace(homes[0].workspace)
    daemons = [home.service("daemon", "--port", "0") for home in homes]
    assert {daemon.ready().pid for daemon in daemons} == {worker["pid"] for worker in agent.workers()}
    for name in "abc":
        agent.schedules.add(COUNTING, at=agent.schedules.preview(every="2s")[0], name=name)
    wait_for(lambda: {entry["status"] for entry in agent.schedules.list()} == {"finished"})
    wait_for(homes[0].is_quiet)
    assert len(runs := agent.runs()) == 3 and not miscounts(workspace, runs)


def test_systemd_accepts_the_unit_and_a_second_home_gets_its_own(tmp_path):
    paths = []
    for name in 'first 100% "$home"', "second":
        cli = CommandLine(tmp_path / name, XDG_CONFIG_HOME=str(tmp_path), BABYAGI_API_KEY="sesame")
        paths.append(path := Path(cli.json("daemon", "install", "--port", "9000")["path"]))
        verified = subprocess.run(["systemd-analyze", "verify", "--man=no", path], capture_output=True, text=True)
        assert verified.returncode == 0 and path.name not in verified.stderr, verified.stderr
        assert "sesame" not in path.read_text() and '"daemon" "--port" "9000"' in path.read_text()
    assert paths[0] == tmp_path / "systemd/user/babyagi-local.service" != paths[1]


def test_the_log_rotates_and_holds_only_inert_text(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 500)
    monkeypatch.setattr(logging, "raiseExceptions", True)
    monkeypatch.setattr(logging.getLogger(), "handlers", [])
    logs.configure_logging(tmp_path / "daemon.log")
    for _ in range(100):
        logs.log.info("\x1b[2J\nforged")
    logging.getLogger().handlers[-1].close()
    assert len(files := list(tmp_path.glob("daemon.log*"))) == logs.OLD_FILES + 1
    assert all(file.read_text().endswith("\\x1b[2J\n    forged\n") for file in files)

"""Kill the daemon and its children at random moments, while schedules append to files.

python -m benchmarks.services.kills [--kills 200] [--seed 0]
"""

import argparse
import os
import random
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from babyagi_loop.daemon.pruning import prune
from babyagi_loop.store.runs import StoredRun
from benchmarks.services import report
from tests.command_line import model_server, wait_for
from tests.services import COUNTING, COUNTS, children, counting_workspace, machines, mentioning, miscounts


def measure(folder: Path, kills: int, seed: int) -> dict:
    chance, victims, moments = random.Random(seed), Counter(), Counter()
    with model_server(COUNTS) as model, machines(folder, **model.env) as machine:
        here = machine("machine", BABYAGI_KEEP_TICKS="1000000")
        agent, workspaces = here.agent, [counting_workspace(folder / name) for name in ("one", "two")]
        # The last two append to the same files.
        names = [agent.schedules.add(COUNTING, every="1s", workspace=workspaces[n])["name"] for n in (0, 1, 1)]
        # Read past the agent, which would do the daemon's job of noticing deaths.
        daemon, stored_runs = here.daemon(), agent._storage.runs

        def is_at_work(stored: StoredRun) -> bool:
            return agent._storage.ownership.is_owned(stored.result.run, stored.result.workspace)

        def progress() -> None:
            # A run that is killed six times is given up, by design. So one that has been killed thrice may finish.
            while any(stored.resumes >= 3 for stored in stored_runs.latest(10, ["queued", "running"])):
                time.sleep(0.2)
            # Most of a restart is spent on imports, where a kill tests nothing. So aim at a run that is at work.
            while not any(map(is_at_work, stored_runs.latest(10, ["running"]))):
                assert daemon.process.poll() is None, daemon.log.read_text()
                time.sleep(0.1)

        wait_for(lambda: all(stored_runs.latest(1, schedule=name, replayed=True) for name in names))
        # Of each four, one hits the daemon, whose children then die too, and three hit a child.
        for victim in [each for _ in range(kills) for each in chance.sample(["daemon", *["child"] * 3], 4)][:kills]:
            progress()
            if chance.random() < 0.3 and _watch_for_an_apply(here.home, seconds=8):
                time.sleep(chance.uniform(0, 0.01))
            else:
                time.sleep(chance.uniform(0, 0.3))
            if victim == "daemon":
                daemon.kill()
            else:
                os.kill(chance.choice(wait_for(lambda: _holding_a_run(daemon.pid))), signal.SIGKILL)  # noqa: B023
            moments["in mid-apply"] += any(here.home.glob("state/workspaces/*/pending.json"))
            victims[victim] += 1
            print(f"{victims.total()} of {kills}", end="\r", file=sys.stderr)
            if victim == "daemon":
                daemon = here.daemon()
        faults = [f"{entry['name']} is {entry['status']}" for entry in agent.schedules.list() if entry["reason"]]
        for name in names:
            agent.schedules.pause(name)
        wait_for(here.is_quiet)
        faults += ["the daemon did not stop cleanly"] * bool(daemon.stop())
        runs = agent.runs(10**6)
        for workspace in workspaces:
            faults += miscounts(workspace, [run for run in runs if run.workspace == str(workspace)])
        faults += [f"process {pid} is left" for pid in mentioning(folder)]
        prune(agent._storage.database, agent.settings, time.time())
        faults += [f"{path} is left" for path in here.home.glob("state/workspaces/*/stages/*")]
        resumed = sum(sum(e["kind"] == "Started" for e in agent.events(run.run)) > 1 for run in runs if run.replayed)
    return {"kills": dict(victims), **moments, "runs": len(runs), "resumed runs": resumed, "faults": faults}


def _holding_a_run(daemon: int) -> list[int]:
    found = set()
    for pid in children(daemon):
        with suppress(OSError):
            found |= {pid for file in Path(f"/proc/{pid}/fd").iterdir() if file.readlink().match("runs/r-*/lock")}
    return sorted(found)


def _watch_for_an_apply(home: Path, seconds: float) -> bool:
    """It takes milliseconds, and chance alone would seldom hit one."""
    journals, deadline = list(home.glob("state/workspaces/*")), time.monotonic() + seconds
    while time.monotonic() < deadline:
        if any((journal / "pending.json").exists() for journal in journals):
            return True
        time.sleep(0.002)
    return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    report(measure, *vars(parser.parse_args()).values())

"""Memory and descriptors over many replayed ticks, and what the daemon takes when it is idle afterwards.

python -m benchmarks.services.ticks [--ticks 2000] [--idle-seconds 60]
"""

import argparse
import statistics
import time
import urllib.request
from http.cookiejar import CookieJar
from pathlib import Path

from benchmarks.services import report
from tests.command_line import model_server, wait_for
from tests.services import (
    COUNTING,
    COUNTS,
    children,
    counting_workspace,
    cpu_seconds,
    descriptors,
    machines,
    miscounts,
    resident_mb,
)

SCHEDULES = 4


def measure(folder: Path, ticks: int, idle_seconds: float) -> dict:
    limits = {"BABYAGI_MODEL_IDLE_SECONDS": "0", "BABYAGI_KEEP_TICKS": "1000000"}
    with model_server(COUNTS) as model, machines(folder, **model.env, **limits) as machine:
        here = machine("machine")
        agent, daemon, workspace = here.agent, here.daemon(), counting_workspace(here.workspace)
        browser = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor(CookieJar())
        )
        browser.open(daemon.log.read_text().split()[0]).close()
        here.ended(agent.run(COUNTING, detach=True).run)
        wait_for(lambda: not children(daemon.pid))
        # They share a workspace, and so one child, which is never idle.
        names = [agent.schedules.add(COUNTING, every="1s")["name"] for _ in range(SCHEDULES)]
        samples = []
        for mark in (ticks * percent // 100 for percent in (5, 15, 25, 35, 45, 55, 65, 75, 85, 95)):
            while (done := len((workspace / "a.txt").read_text().split()) - 2) < mark:
                assert daemon.process.poll() is None and agent.schedules.show(names[0])["status"] == "active"
                time.sleep(0.3)
            child = wait_for(lambda: children(daemon.pid))[0]
            samples.append({"ticks": done, "daemon": _use(daemon.pid), "child": _use(child)})
        wait_for(lambda: len((workspace / "a.txt").read_text().split()) - 2 >= ticks, 3600)
        for name in names:
            agent.schedules.pause(name)
        agent.schedules.add(COUNTING, cron="@yearly")
        wait_for(here.is_quiet)
        idle = idle_use(daemon.pid, idle_seconds) if idle_seconds else None
        runs = agent.runs(10**6)
    replays = [run for run in runs if run.replayed]
    seconds = round(statistics.median(run.usage.seconds for run in replays), 2)
    faults = miscounts(workspace, runs) + ["a tick asked the model"] * (len(replays) != len(runs) - 1)
    return {"replays": len(replays), "median seconds": seconds, "samples": samples, "idle": idle, "faults": faults}


def idle_use(pid: int, seconds: float) -> dict:
    """Once the daemon's children have ended, so that it is the only process."""
    wait_for(lambda: not children(pid))
    used = cpu_seconds(pid)
    time.sleep(seconds)
    return {"MB": round(resident_mb(pid), 1), "percent of a core": round(100 * (cpu_seconds(pid) - used) / seconds, 2)}


def _use(pid: int) -> dict:
    """The fewest descriptors of several looks: a tick in flight has some open."""
    fewest = min(time.sleep(0.02) or descriptors(pid) for _ in range(10))
    return {"pid": pid, "MB": round(resident_mb(pid), 1), "descriptors": fewest}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticks", type=int, default=2000)
    parser.add_argument("--idle-seconds", type=float, default=60)
    report(measure, *vars(parser.parse_args()).values())

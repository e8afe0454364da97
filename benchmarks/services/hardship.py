"""A full disk, a deleted or corrupt Chroma folder, and five commands at once, each on a home whose daemon is at work.

python -m benchmarks.services.hardship

It starts itself again in a mount namespace of its own, where its folder is a small file system in memory.
"""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.services import report
from tests.command_line import CHECKOUT, fenced, model_server, wait_for
from tests.services import COUNTING, COUNTS, Machine, counting_workspace, machines, miscounts

DISK_BYTES = 64 * 2**20
QUESTION = "What is 6*7+{}?"


def measure(folder: Path) -> dict:
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent", "--size", str(DISK_BYTES), "--tmpfs", folder]
    command = [*small_disk, sys.executable, "-m", __spec__.name, folder]
    return json.loads(subprocess.run(command, cwd=CHECKOUT, stdout=subprocess.PIPE, check=True).stdout)


def _inside(folder: Path) -> dict:
    assert shutil.disk_usage(folder).total <= DISK_BYTES, "only the small file system may be filled"

    def reply(prompt: str) -> str:
        task = prompt.rpartition("6*7+")[2][:1]
        return COUNTS if prompt.rfind(COUNTING) > prompt.rfind("6*7+") else fenced(f"print(6 * 7 + {task})")

    with model_server(reply) as model, machines(folder, **model.env) as machine:
        here = machine("machine", BABYAGI_PAUSE_AFTER_FAILURES="1000")
        agent, workspace, daemon = here.agent, counting_workspace(here.workspace), here.daemon()
        here.ended(agent.run(COUNTING, detach=True).run)
        agent.schedules.add(COUNTING, every="1s", name="count")
        figures = {"full disk": _full_disk(here, folder), "five at once": _five_at_once(here)}
        agent.schedules.pause("count")
        wait_for(here.is_quiet)
        figures |= {
            "deleted index": _damaged_index(here, 1, shutil.rmtree),
            "corrupt index": _damaged_index(here, 2, _garble),
        }
        # A tick that met the full disk has stopped or failed with that reason, and applied nothing.
        counting = [run for run in agent.runs(10**6) if run.objective == COUNTING]
        refused = [run for run in counting if run.status != "done"]
        figures["ticks that met the full disk"] = [f"{run.status}: {run.reason}" for run in refused]
        figures["errors in the log"] = sorted(set(re.findall(r" ERROR (?:r-\w+: )?(.*)", daemon.log.read_text())))
        faults = miscounts(workspace, [run for run in counting if run.status == "done"])
        faults += [f"{run.run}: {run.reason}" for run in refused if "space" not in run.reason]
        faults += ["the daemon ended"] * (daemon.process.poll() is not None)
    return {**figures, "faults": faults + [f"{name}: {what}" for name, what in figures.items() if "WRONG" in str(what)]}


def _full_disk(here: Machine, folder: Path) -> list[str]:
    said = []
    # With nothing left the database fails first. With a little, a run gets further before it is refused.
    for left in 0, 600_000:
        with contextlib.suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))
        os.truncate(folder / "filler", (folder / "filler").stat().st_size - left)
        done = here("try", "-", input="open('big', 'wb').write(bytes(10**6))", code=None)
        last = done.stderr.strip().rpartition("\n")[2]
        said.append(f"exit {done.returncode}: {last}" + " WRONG" * (not done.returncode or "space" not in last.lower()))
        time.sleep(3)  # For ticks to meet it.
        (folder / "filler").unlink()
        lines = (here.workspace / "a.txt").read_text()
        wait_for(lambda: (here.workspace / "a.txt").read_text() != lines)  # noqa: B023
    return said


def _five_at_once(here: Machine) -> list[str]:
    (other := here.workspace.with_name("other")).mkdir()
    commands = [["run", QUESTION.format(n), "--workspace", other] for n in (3, 4)]
    commands += [["schedule", "add", "Say hello", "--cron", "@yearly"], ["memory", "reindex"], ["runs"]]
    started = [here.start(*command) for command in commands]
    ends = [(process.communicate()[0].strip(), process.returncode) for process in started]
    wrong = [code for _, code in ends if code] or [out for out, _ in ends[:2]] != ["45", "46"]
    return [f"exit {code}" for _, code in ends] + ["WRONG"] * bool(wrong)


def _damaged_index(here: Machine, number: int, damage) -> str:
    """The daemon's child has the index open meanwhile."""
    damage(here.home / "state" / "index")
    result = here.ended(here.agent.run(QUESTION.format(number), detach=True).run)
    kept = any(entry["task"] == COUNTING for entry in here.json("memory", "search", COUNTING))
    return f"{result.status}: {result.answer}" + " WRONG" * (result.answer != str(42 + number) or not kept)


def _garble(index: Path) -> None:
    for file in index.rglob("*"):
        if file.is_file() and file.suffix != ".json":
            file.write_bytes(b"garbage" * 1000)


if __name__ == "__main__":
    print(json.dumps(_inside(Path(sys.argv[1])))) if sys.argv[1:] else report(measure)

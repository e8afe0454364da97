"""Real daemons and workers, for tests and benchmarks, and a job whose files show any lost or doubled run."""

import os
import re
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from babyagi_loop import Agent
from tests.command_line import PATIENCE, CommandLine, fenced, wait_for

COUNTING = "Append the next number to a.txt and to b.txt"
COUNTER = """\
count = len(open("a.txt").read().split()) + 1
for name in ("a.txt", "b.txt"):
    with open(name, "a") as file:
        file.write(f"{count}\\n")
print(count)"""
COUNTS = fenced(COUNTER)


def counting_workspace(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name in "a.txt", "b.txt":
        (folder / name).write_text("1\n")
    return folder


def miscounts(folder, results):
    """What is wrong with a counting workspace after these runs, each of which must have counted once."""
    faults = [f"{r.run} is {r.status}: {r.reason}" for r in results if r.status != "done" or not r.applied]
    expected = list(range(1, len(results) + 2))
    for name in "a.txt", "b.txt":
        if (found := list(map(int, (folder / name).read_text().split()))) != expected:
            faults.append(f"{folder.name}/{name} has {len(found)} lines, not 1 to {len(expected)}")
    if sorted(int(r.answer or 0) for r in results) != expected[1:]:
        faults.append(f"the answers in {folder.name} are not 2 to {len(expected)}")
    return faults + [f"{name} is left over" for name in {*os.listdir(folder)} - {"a.txt", "b.txt", ".babyagi"}]


def children(pid):
    with suppress(OSError):
        return [int(n) for file in Path(f"/proc/{pid}/task").glob("*/children") for n in file.read_text().split()]
    return []


def mentioning(folder):
    """The live processes whose command line names a folder, as a sandbox's names its workspace."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            found += [int(file.parent.name)] * (bytes(folder) in file.read_bytes())
    return found


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def descriptors(pid):
    return len(os.listdir(f"/proc/{pid}/fd"))


class Service:
    """A daemon or a worker. Its output goes to the file `log`."""

    def __init__(self, cli, *arguments):
        self.log = cli.home / f"output-{len(list(cli.home.glob('output-*')))}"
        with self.log.open("w") as log:
            self.process = cli.start(*arguments, stdout=log, stderr=subprocess.STDOUT)
        self.pid = self.process.pid

    def ready(self):
        wait_for(lambda: "has started" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def signal_all(self, number):
        """As when its machine dies, freezes or wakes."""
        for pid in [self.pid, *children(self.pid)] if self.process.poll() is None else ():
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        """Returns the exit code."""
        self.signal_all(signal.SIGCONT)
        self.process.terminate()
        try:
            return self.process.wait(60)
        finally:
            self.kill()


class Machine(CommandLine):
    """A home, with its command line, its services, and an `agent` in this process."""

    def __init__(self, folder, stack, **env):
        super().__init__(folder, **env)
        self._stack = stack
        settings = {name.removeprefix("BABYAGI_").lower(): v for name, v in self.env.items() if "BABYAGI_" in name}
        self.agent = stack.enter_context(Agent(**{**settings, "workspace": self.workspace}))

    def service(self, *arguments):
        self._stack.callback((service := Service(self, *arguments)).stop)
        return service

    def daemon(self):
        return self.service("daemon", "--port", "0").ready()

    def ended(self, run, seconds=PATIENCE):
        # Read past the agent, which would do the services' job of noticing deaths.
        runs, deadline = self.agent._storage.runs, time.monotonic() + seconds
        while runs.get(run).result.status in ("queued", "running"):
            assert time.monotonic() < deadline, f"{run} never ended"
            time.sleep(0.2)
        return self.agent.show(run)

    def is_quiet(self):
        return not self.agent._storage.runs.latest(1, ["queued", "running"])


@contextmanager
def machines(folder, **shared):
    """Yields a function that makes a named machine. Every service is stopped at the end."""
    with ExitStack() as stack:
        yield lambda name, **env: Machine(folder / name, stack, **shared | env)

"""One worker against four, on PostgreSQL, with a stand-in for the model that answers after a fixed time.

python -m benchmarks.services.throughput [--runs 200] [--latency 3]
"""

import argparse
import time
from pathlib import Path

from benchmarks.services import report
from tests.command_line import fenced, model_server
from tests.postgres_server import postgres_server
from tests.services import machines

WORKSPACES = 20


def measure(folder: Path, runs: int, latency: float, teams: tuple[int, ...] = (1, 4)) -> dict:
    with postgres_server(durable=True) as server:
        parts = {size: _team(folder / str(size), server.new_database(), size, runs, latency) for size in teams}
    figures: dict = {f"{size} at work": part for size, (part, _) in parts.items()}
    speed_up = round(parts[teams[0]][0]["seconds"] / parts[teams[-1]][0]["seconds"], 2)
    return {**figures, "speed-up": speed_up, "faults": [fault for _, faults in parts.values() for fault in faults]}


def _team(folder: Path, address: str, size: int, runs: int, latency: float) -> tuple[dict, list[str]]:
    def reply(prompt: str) -> str:
        time.sleep(latency)
        return fenced(f"print({prompt.rpartition('What is 7*7+')[2].partition('?')[0]} + 7 * 7)")

    with model_server(reply) as model, machines(folder, BABYAGI_DATABASE_URL=address, **model.env) as machine:
        client = machine("client")
        for worker in [machine(f"worker-{number}").service("worker") for number in range(size)]:
            worker.ready()
        # The time includes each worker's start of its child and the building of its index.
        began, expected = time.monotonic(), {}
        for number in range(runs):
            (workspace := folder / f"workspace-{number % WORKSPACES}").mkdir(exist_ok=True)
            run = client.agent.run(f"What is 7*7+{100 + number}?", workspace=workspace, detach=True).run
            expected[run] = str(149 + number)
        while not client.is_quiet():
            assert client.agent.workers(), "no worker is alive"
            time.sleep(0.5)
        seconds, results = time.monotonic() - began, client.agent.runs(runs)
    faults = [
        f"{r.run} is {r.status}: {r.reason}" for r in results if (r.status, r.answer) != ("done", expected[r.run])
    ]
    waiting = sum(result.usage.model_seconds for result in results)
    return {"seconds": round(seconds, 1), "model seconds per run": round(waiting / runs, 2)}, faults


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--latency", type=float, default=3)
    report(measure, *vars(parser.parse_args()).values())

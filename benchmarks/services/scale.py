"""How long listing takes from a cold command line, in a home with a long past.

python -m benchmarks.services.scale [--schedules 1000] [--runs 100000]
"""

import argparse
import resource
import statistics
import time
from pathlib import Path

from babyagi_loop.store import schema
from benchmarks.services import report
from benchmarks.services.ticks import idle_use
from tests.services import Machine, machines

COMMANDS = ["runs"], ["runs", "--json"], ["schedule", "list"], ["schedule", "list", "--json"]


def measure(folder: Path, schedules: int, runs: int, repeats: int = 5, idle_seconds: float = 30) -> dict:
    with machines(folder) as machine:
        _fill(here := machine("machine"), schedules, runs)
        figures: dict = {" ".join(command): _timed(here, command, repeats) for command in COMMANDS}
        listed = here.json("schedule", "list")
        faults = ["the list is not whole"] * (sum(bool(entry["last"]) for entry in listed) != schedules)
        if idle_seconds:
            daemon = here.daemon()
            time.sleep(10)  # For its first pruning.
            figures["idle daemon"] = idle_use(daemon.pid, idle_seconds)
    return {**figures, "faults": faults}


def _fill(here: Machine, schedules: int, count: int) -> None:
    """With copies of the rows of one real run."""
    here.agent.try_script("print(1)")
    database = here.agent._storage.database
    with database.writing() as connection:
        for number in range(schedules):
            here.agent.schedules.add(
                f"Total the orders of shop {number}", cron=f"{number % 60} 3 1 1 *", name=f"s{number}"
            )
        for table, key in (schema.runs, "id"), (schema.tasks, "run"), (schema.events, "run"):
            rows = [
                {k: v for k, v in row.items() if k != "number"} for row in connection.execute(table.select()).mappings()
            ]
            for start in range(0, count, 1000):
                copies = [
                    row | {key: f"r-{n:010x}"} | ({"schedule": f"s{n % schedules}"} if key == "id" else {})
                    for n in range(start, min(start + 1000, count))
                    for row in rows
                ]
                connection.execute(table.insert(), copies)


def _timed(here: Machine, command: list[str], repeats: int) -> dict:
    """Medians. A busy machine disturbs the CPU seconds less."""
    clock, cpu = [], []
    for _ in range(repeats):
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        here(*command)
        clock.append(time.perf_counter() - began)
        cpu.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2]))
    return {"seconds": round(statistics.median(clock), 2), "CPU seconds": round(statistics.median(cpu), 2)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--schedules", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=100_000)
    report(measure, *vars(parser.parse_args()).values())

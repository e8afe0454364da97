"""The default model behind the daemon, and behind two workers on PostgreSQL.

python -m benchmarks.services.real schedule
python -m benchmarks.services.real workers
"""

import argparse
import time
from datetime import date
from pathlib import Path

from benchmarks.services import report
from tests.command_line import wait_for
from tests.postgres_server import postgres_server
from tests.services import children, machines

PATIENCE = 3600
ORDERS = "Total today's orders in inbox/ and append a line to daily.csv"
SALES = "region,amount\nnorth,120\nsouth,75\nnorth,30\nwest,210\n"
OBJECTIVES = {
    "What is the total amount in sales.csv?": "435",
    "Which region has the highest total amount in sales.csv?": "west",
    "How many rows does sales.csv have?": "4",
    "What is 7*7+4?": "53",
}


def schedule(folder: Path) -> dict:
    """Three ticks, with one more order before each."""
    with machines(folder, BABYAGI_MODEL_IDLE_SECONDS="1") as machine:
        here, ticks, faults = machine("machine"), [], []
        (here.workspace / "inbox").mkdir()
        (here.workspace / "inbox" / "orders-2020-01-01.csv").write_text("order,amount\n1,999\n")
        (daily := here.workspace / "daily.csv").write_text("date,total\n2020-01-01,999\n")
        here("schedule", "add", ORDERS, "--cron", "@yearly", "--name", "orders")
        daemon, amounts = here.daemon(), [12, 30]
        for amount in 100, 7, 51:
            amounts.append(amount)
            rows = "".join(f"{number},{each}\n" for number, each in enumerate(amounts, 2))
            (here.workspace / "inbox" / f"orders-{date.today()}.csv").write_text(f"order,amount\n{rows}")
            began, before = time.monotonic(), daily.read_text()
            result = here.ended(here.agent.schedules.run("orders", detach=True).run, seconds=PATIENCE)
            line = daily.read_text().removeprefix(before).strip()
            ticks.append({**_told(result), "seconds": round(time.monotonic() - began, 1), "line": line})
            faults += [f"{line!r} is not today's total"] * (line.removesuffix(".0") != f"{date.today()},{sum(amounts)}")
        wait_for(lambda: not children(daemon.pid))
    program = result.tasks[-1].program if result.tasks else None
    return {"ticks": ticks, "program": program and program.code, "faults": faults}


def workers(folder: Path) -> dict:
    """Each has a home and a model of its own. Then the first leaves, and the second replays what both have learned."""
    with postgres_server() as server, machines(folder, BABYAGI_DATABASE_URL=server.new_database()) as machine:
        client, began = machine("client"), time.monotonic()
        team = [machine(f"worker-{number}", BABYAGI_THREADS="1").service("worker").ready() for number in range(2)]
        workspaces = [folder / f"workspace-{number}" for number in range(len(OBJECTIVES))]
        for workspace in workspaces:
            workspace.mkdir()
            (workspace / "sales.csv").write_text(SALES)

        def all_of_them() -> list:
            runs = [
                client.agent.run(o, workspace=w, detach=True).run for o, w in zip(OBJECTIVES, workspaces, strict=True)
            ]
            return [client.ended(run, seconds=PATIENCE) for run in runs]

        solved, seconds = all_of_them(), round(time.monotonic() - began)
        shares = [sum(result.run in worker.log.read_text() for result in solved) for worker in team]
        team[0].stop()
        again = all_of_them()
    faults = [
        f"{r.objective} {r.answer!r}" for r in solved + again if r.answer.removesuffix(".0") != OBJECTIVES[r.objective]
    ]
    figures = {"seconds": seconds, "runs of each worker": shares, "solved": [*map(_told, solved)]}
    return {**figures, "again": [*map(_told, again)], "faults": faults + ["a worker had no run"] * (0 in shares)}


def _told(result) -> dict:
    return {
        "status": result.status,
        "answer": result.answer,
        "reason": result.reason,
        "model calls": result.usage.model_calls,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("which", choices=["schedule", "workers"])
    report({"schedule": schedule, "workers": workers}[parser.parse_args().which])

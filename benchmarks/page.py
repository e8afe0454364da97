"""How long the page takes to open in Chromium: a run with 500 events, and lists over 10,000 runs.

python -m benchmarks.page

Each opening uses a new browser context, so nothing is cached. The time runs from the start of the navigation to the
first frame after the page and its scripts have loaded. The runs are made up, and stored as real ones are.
"""

import argparse
import itertools
import shutil
import statistics
import tempfile
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from babyagi_loop import Agent, events
from babyagi_loop.records import Task
from babyagi_loop.web import serve

PROGRAM = """df = read_table("sales-{0}.csv")
df = df[df["amount"] > {0}]
totals = df.groupby("region")["amount"].sum().sort_values(ascending=False)
for region, total in totals.items():
    print(f"{{region}}: {{total:,.2f}}")
totals.to_csv("totals-{0}.csv")"""
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


def story(tasks: list[Task]) -> Iterator[events.Event]:
    for task in tasks:
        yield events.TaskStarted(task.id, task.text)
        yield events.Recalled(task.id, {"starter/chart-bars": 0.71, "starter/table-add-up": 0.64})
        for number in (1, 2, 3):
            yield events.ModelAnswered("a model", 1, 410, 62, 9.1)
            code, output = PROGRAM.format(10 * task.id + number), "North: 1,204.50\n" * 8
            yield events.Attempted(task.id, number, "draft", code, output, "", ["totals.csv"], "", [])
        yield events.TaskEnded(task.id, "done", "North", "two programs agree")
        yield events.QueueChanged([{"id": other.id, "text": other.text, "status": other.status} for other in tasks])


def fill(agent: Agent, run_count: int, event_count: int) -> list[str]:
    """The runs' ids, oldest first. The last has the events."""
    store = agent._storage.runs
    columns = agent._requests.columns("", "run", agent.settings)
    columns |= {"status": "done", "answer": "1204.5", "today": date.today()}
    runs = [store.create(**columns | {"objective": f"Total the orders of day {day}."}) for day in range(run_count)]
    tasks = [Task(number, f"Total sales-{number}.csv by region.", "done") for number in range(1, event_count // 10 + 2)]
    store.write(runs[-1], 0, list(itertools.islice(story(tasks), event_count)), tasks)
    return runs


def opening(browser: Browser, address: str, rows: str, count: int) -> float:
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(address)
        milliseconds: float = page.evaluate(PAINTED)
        if (shown := page.locator(rows).count()) != count:
            raise SystemExit(f"{address} shows {shown} rows in place of {count}.")
        return milliseconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--events", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Agent(home=folder, workspace=Path(folder, "workspace")) as agent:
        runs = fill(agent, options.runs, options.events)
        cases = {
            f"A run with {options.events:,} events": (f"/runs/{runs[-1]}?", "#steps > li", options.events),
            f"The list of {options.runs:,} runs": ("/runs?", "#runs li", 50),
            "Its last page": (f"/runs?before={runs[50]}&", "#runs li", 50),
            "A search that finds only the oldest": ("/runs?containing=day+0.&", "#runs li", 1),
        }
        with serve(agent, 0, bytes) as link, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            print("| Page | First opening | Median | Slowest |\n|---|---|---|---|")
            for name, (path, rows, count) in cases.items():
                times = [opening(browser, link.replace("/?", path), rows, count) for _ in range(options.repeats)]
                print(f"| {name} | {times[0]:.0f} ms | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")


if __name__ == "__main__":
    main()

"""How long a replay takes from a cold command line: a standard-library program, in bubblewrap.

python -m benchmarks.cold_replay                  a scripted model gives the first run its program
python -m benchmarks.cold_replay --real           the default model does, and the replay is compared with that run
python -m benchmarks.cold_replay --without-launcher
"""

import argparse
import json
import resource
import statistics
import tempfile
import time
from pathlib import Path

from tests.command_line import CHECKOUT, CommandLine, fenced, model_server

OBJECTIVE = "How many lines are in notes.txt?"
PROGRAM = "with open('notes.txt') as file:\n    print(len(file.read().splitlines()))"


def timed(cli: CommandLine, lines: int) -> tuple[dict, float, float]:
    """The result, the seconds on the clock, and the CPU seconds, which a busy machine disturbs less."""
    (cli.workspace / "notes.txt").write_text("a note\n" * lines)
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    result = cli.json(OBJECTIVE)
    seconds, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if result["status"] != "done" or result["answer"] != str(lines):
        raise SystemExit(f"The run went wrong: {result}")
    return result, seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--real", action="store_true")
    parser.add_argument("--without-launcher", action="store_true")
    parser.add_argument("--repeats", type=int, default=11)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, model_server(fenced(PROGRAM)) as model:
        cli = CommandLine(Path(folder), **({} if options.real else model.env))
        if not options.without_launcher:
            cli.command = [str(CHECKOUT / "babyagi_local.py")]
        _, first, _ = timed(cli, 7)
        replays = [timed(cli, 8 + number) for number in range(options.repeats)]
    if not all(result["replayed"] and not result["usage"]["model_calls"] for result, _, _ in replays):
        raise SystemExit("A later run was no replay.")
    seconds = statistics.median(seconds for _, seconds, _ in replays)
    figures = {
        "replay_seconds_median": seconds,
        "replay_seconds_least": min(seconds for _, seconds, _ in replays),
        "replay_cpu_seconds_median": statistics.median(cpu for _, _, cpu in replays),
    }
    if options.real:
        figures |= {"first_run_seconds": first, "share_of_first_run": seconds / first}
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}, indent=2))


if __name__ == "__main__":
    main()

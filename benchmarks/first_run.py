"""Where a first run's time goes, and its peak memory: from the command line, with warm caches and nothing to replay.

python -m benchmarks.first_run

"The rest" includes starting Python and loading the weights. BABYAGI_MODEL and BABYAGI_THREADS apply.
"""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

OBJECTIVE = "Save the Oslo trips of trips.csv as oslo.csv, and tell me their total km"
TRIPS = "driver,city,km\nAda,Oslo,12\nBo,Bergen,30\nCy,Oslo,8\nDi,Bergen,5\n"
# The child: it adds up the seconds that the sandbox reports for programs, and changes nothing else.
STOPWATCH = """
import sys
from babyagi_loop.cli import main
from babyagi_loop.sandbox import channel

def timed(job, report, outcome=channel._outcome):
    print("program seconds", report["seconds"], file=sys.stderr)
    return outcome(job, report)

channel._outcome = timed
main()
"""


def resident_bytes(pid: int | str) -> int:
    """Of a process and its descendants. A page that they share counts for each."""
    size, children = 0, []
    with suppress(OSError):
        size = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize()
        children = [
            child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split()
        ]
    return size + sum(map(resident_bytes, children))


def measure(home: Path) -> dict[str, float]:
    (workspace := Path(tempfile.mkdtemp(dir=home.parent))).joinpath("trips.csv").write_text(TRIPS)
    options = ["--workspace", str(workspace), "--sandbox", "bubblewrap", "--yes", "--json"]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as log:
        began, peak = time.perf_counter(), 0
        command = [sys.executable, "-c", STOPWATCH, "run", OBJECTIVE, *options]
        with subprocess.Popen(command, stdout=out, stderr=log, env=os.environ | {"BABYAGI_HOME": str(home)}) as child:
            while child.returncode is None:
                peak = max(peak, resident_bytes(child.pid))
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.1)
        seconds = time.perf_counter() - began
        out.seek(0)
        log.seek(0)
        result, said = json.loads(out.read() or "{}"), log.read()
    if not result.get("usage", {}).get("model_calls"):
        raise SystemExit(f"The run made no model call:\n{said}")
    programs = sum(float(line.split()[-1]) for line in said.splitlines() if line.startswith("program seconds"))
    model = result["usage"]["model_seconds"]
    print(
        f"{result['status']:11} {seconds:5.1f} s: model {model:.1f}, programs {programs:.1f}, "
        f"the rest {seconds - model - programs:.1f}; {peak / 1e9:.2f} GB",
        flush=True,
    )
    return {"seconds": seconds, "rest": seconds - model - programs, "peak": peak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=2)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        seed = Path(folder, "seed")
        index = [sys.executable, "-m", "babyagi_loop", "memory", "reindex"]
        subprocess.run(index, env=os.environ | {"BABYAGI_HOME": str(seed)}, stdout=subprocess.DEVNULL, check=True)
        runs = [measure(shutil.copytree(seed, Path(folder, str(number)))) for number in range(rounds)]
    best = min(runs, key=lambda run: run["seconds"])
    print(f"share of the fastest run outside the model and the programs: {best['rest'] / best['seconds']:.2f}")
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"peak memory, sandboxes included: {max(largest, *(run['peak'] for run in runs)) / 1e9:.2f} GB")


if __name__ == "__main__":
    main()

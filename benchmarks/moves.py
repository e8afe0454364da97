"""What renaming costs in a `try` run, against the same loop run by Python alone.

python -m benchmarks.moves [--sandbox docker]

Each figure is the best of three, end to end. `try` starts the command, and `warm` uses an agent that is already open,
as the daemon does. Start-up is a run that renames one small file, and is part of every figure. With Docker, the CPU
time leaves out the container. It needs 3 GB in the temporary folder.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from babyagi_loop import Agent

LOOP = """
for p in {files}:
    p.rename(p.with_suffix(".jpg"))
"""
PROGRAM = LOOP.format(files='list_files("photos", "*.jpeg")')
BARE = "from pathlib import Path" + LOOP.format(files='Path("photos").glob("*.jpeg")')
LAYOUTS = {
    # Files, and bytes in each.
    "start-up": (1, 100),
    "one file of 3 GB": (1, 3 * 10**9),
    "20,000 small files": (20_000, 100),
}
REPEATS = 3


def lay_out(root: Path, files: int, size: int) -> None:
    root.mkdir(parents=True)
    for number in range(files):
        with (root / f"{number}.jpeg").open("wb") as file:
            file.write(f"{number}\n".encode())
            os.posix_fallocate(file.fileno(), 0, size)
    os.sync()


def clocks() -> tuple[float, float]:
    """Returns the wall time, and the CPU time of this process and of the children that have ended."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return time.monotonic(), sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure(action: Callable[[], object], photos: Path, suffix: str) -> tuple[float, float]:
    """Returns the wall and CPU seconds of an action that must give every file this suffix."""
    wanted, began = {Path(name).stem + suffix for name in os.listdir(photos)}, clocks()
    result, ended = action(), clocks()
    if set(os.listdir(photos)) != wanted:
        raise SystemExit(f"Not every file was renamed: {str(result)[-1000:]}")
    return ended[0] - began[0], ended[1] - began[1]


def compare(name: str, root: Path, sandbox: str) -> None:
    photos, home, script = root / "photos", root.with_name("home"), root.with_name("program.py")
    script.write_text(PROGRAM)
    environment = os.environ | {"BABYAGI_HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[1] / "src")}

    def python(*arguments: str) -> Callable[[], object]:
        return partial(subprocess.run, [sys.executable, *arguments], cwd=root, env=environment, capture_output=True)

    times = defaultdict(list)
    with Agent(home=home, workspace=root, sandbox=sandbox, yes=True) as agent:
        agent.try_script("pass")
        for _ in range(REPEATS):
            times["bare"].append(measure(python("-c", BARE), photos, ".jpg"))
            for path in list(photos.iterdir()):
                path.rename(path.with_suffix(".jpeg"))
            cold = python("-m", "babyagi_loop", "try", str(script), "--sandbox", sandbox, "--yes")
            times["try"].append(measure(cold, photos, ".jpg"))
            times["undo"].append(measure(python("-m", "babyagi_loop", "undo"), photos, ".jpeg"))
            times["warm"].append(measure(partial(agent.try_script, PROGRAM), photos, ".jpg"))
            measure(agent.undo, photos, ".jpeg")
    for column, clock in enumerate(("wall", "CPU")):
        best = {way: min(pair[column] for pair in pairs) for way, pairs in times.items()}
        ratios = ", ".join(f"{way} {best[way]:5.2f} s ({best[way] / best['bare']:5.1f}x)" for way in ("try", "warm"))
        print(f"{name:20} {clock:4} bare {best['bare']:5.2f} s, {ratios}, undo {best['undo']:5.2f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sandbox", choices=["bubblewrap", "docker"], default="bubblewrap")
    sandbox = parser.parse_args().sandbox
    for name, layout in LAYOUTS.items():
        with tempfile.TemporaryDirectory() as folder:
            lay_out(Path(folder, "workspace", "photos"), *layout)
            compare(name, Path(folder, "workspace"), sandbox)


if __name__ == "__main__":
    main()

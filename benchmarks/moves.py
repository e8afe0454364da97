"""What renaming costs in a `try` run, against the same script run by Python alone.

python -m benchmarks.moves [--sandbox docker]

Each figure is the best of three, end to end. Start-up is a run that renames one small file, and is part of every
figure. It needs 3 GB in the temporary folder.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPT = """import os
for name in os.listdir("."):
    stem, suffix = os.path.splitext(name)
    os.rename(name, stem + (".jpg" if suffix == ".jpeg" else ".jpeg"))
"""
LAYOUTS = {
    # Files, and bytes in each.
    "start-up": (1, 100),
    "one file of 3 GB": (1, 3 * 10**9),
    "20,000 small files": (20_000, 100),
}
REPEATS = 3


def lay_out(root: Path, files: int, size: int) -> Path:
    root.mkdir()
    for number in range(files):
        with (root / f"{number}.jpeg").open("wb") as file:
            file.write(f"{number}\n".encode())
            os.posix_fallocate(file.fileno(), 0, size)
    os.sync()
    return root


def measure(command: list[str], root: Path, home: Path) -> tuple[float, float]:
    """Returns the wall and CPU seconds of a command that must rename every file."""
    before, used, began = set(os.listdir(root)), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.monotonic()
    environment = os.environ | {"BABYAGI_HOME": str(home), "PYTHONPATH": str(Path(__file__).parents[1] / "src")}
    done = subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True, check=False)
    seconds = time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    if len(after := set(os.listdir(root))) != len(before) or after & before:
        raise SystemExit(f"Not every file was renamed: {done.stdout[-500:]}{done.stderr[-500:]}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sandbox", choices=["bubblewrap", "docker"], default="bubblewrap")
    sandbox = parser.parse_args().sandbox
    with tempfile.TemporaryDirectory() as folder:
        home, script = Path(folder, "home"), Path(folder, "script.py")
        script.write_text(SCRIPT)
        run = [sys.executable, "-m", "babyagi_loop", "try", str(script), "--sandbox", sandbox, "--yes"]
        for name, layout in LAYOUTS.items():
            root = lay_out(Path(folder, name), *layout)
            bare, ours, undo = [], [], []
            for _ in range(REPEATS):
                bare.append(measure([sys.executable, str(script)], root, home))
                ours.append(measure(run, root, home))
                undo.append(measure([sys.executable, "-m", "babyagi_loop", "undo"], root, home))
            for column, clock in enumerate(("wall", "CPU")):
                alone, tried, undone = (min(times[column] for times in each) for each in (bare, ours, undo))
                figures = f"bare {alone:5.2f} s, try {tried:5.2f} s: ratio {tried / alone:5.1f}; undo {undone:5.2f} s"
                print(f"{name:20} {clock:4} {figures}", flush=True)


if __name__ == "__main__":
    main()

"""What a run costs in a large workspace of which it touches one file, against the same run beside that file alone.

python -m benchmarks.large_workspace

The model is scripted, so all the time is the product's own. It needs bubblewrap, and 5 GB in the temporary folder.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from babyagi_loop import Agent, ScriptedModel
from babyagi_loop.sandbox import bubblewrap

OBJECTIVE = "Append the word seen to notes.txt"
REPLY = "```python\nwith open('notes.txt', 'a') as notes:\n    notes.write('seen\\n')\n```"
LAYOUTS = {
    # Folders, files in each, and bytes in each file.
    "one file": (0, 0, 0),
    "50,000 files in 500 folders": (500, 100, 100),
    "50,000 files in the top folder": (1, 50_000, 100),
    "5 GB in 50 files": (5, 10, 10**8),
}
REPEATS = 3


def lay_out(root: Path, folders: int, files: int, size: int) -> Path:
    root.mkdir()
    (root / "notes.txt").write_text("first\n")
    for number in range(folders):
        (folder := root / str(number) if number else root).mkdir(exist_ok=True)
        for name in range(files):
            with (folder / f"{name}.dat").open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, size)
    os.sync()
    return root


def seconds(agent: Agent, root: Path) -> float:
    began = time.perf_counter()
    result = agent.run(OBJECTIVE, workspace=root, fresh=True)
    if list(result.changed_files) != ["notes.txt"] or not result.applied:
        raise SystemExit(f"The run was {result.status}: {result.reason}")
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--copy", action="store_true", help="as on a system with no overlay, which refuses 5 GB")
    if copy := parser.parse_args().copy:
        bubblewrap.supports_overlay = lambda *_: False
    with tempfile.TemporaryDirectory() as folder:
        settings = {"home": Path(folder, "home"), "sandbox": "bubblewrap", "yes": True, "no_memory": True}
        with Agent(model=ScriptedModel(REPLY), **settings) as agent:
            seconds(agent, lay_out(Path(folder, "warm-up"), 0, 0, 0))
            small = 0.0
            for name, layout in list(LAYOUTS.items())[: -1 if copy else None]:
                root = lay_out(Path(folder, name), *layout)
                first, later = seconds(agent, root), min(seconds(agent, root) for _ in range(REPEATS))
                small = small or later
                print(f"{name:32} first {first:6.2f} s, later {later:5.2f} s: ratio {later / small:.2f}", flush=True)


if __name__ == "__main__":
    main()

"""What `read_table` costs on large files.

python -m benchmarks.large_table           a million rows, against pd.read_csv, in processor time
python -m benchmarks.large_table --huge    a total by group over 2 GB, in the sandbox with its default limits

The model is scripted. The second needs bubblewrap or Docker, and 2 GB in the temporary folder.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from babyagi_loop import Agent, ScriptedModel
from babyagi_loop.files.tables.reading import read_table

ROWS = 1_000_000
REPEATS = 5
OBJECTIVE = "Give the total amount for each region in big.csv"
PROGRAM = 'print(read_table("big.csv").groupby("region")["amount"].sum().round(2).to_dict())'


def sales() -> pd.DataFrame:
    chance = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "order": np.arange(ROWS),
            "region": chance.choice(["north", "south", "east", "west"], ROWS),
            "amount": chance.integers(100, 1_000_000, ROWS) / 100,
            "units": chance.integers(1, 50, ROWS),
            "day": (np.datetime64("2024-01-01") + chance.integers(0, 900, ROWS)).astype(str),
        }
    )


def processor_seconds(read: Callable[[Path], object], path: Path) -> float:
    began = time.process_time()
    read(path)
    return time.process_time() - began


def million_rows(folder: Path) -> None:
    sales().to_csv(path := folder / "sales.csv", index=False)
    pairs = [(processor_seconds(pd.read_csv, path), processor_seconds(read_table, path)) for _ in range(REPEATS)]
    plain, ours = np.median(pairs, axis=0)
    print(f"pd.read_csv {plain:.2f} s, read_table {ours:.2f} s: {ours / plain:.1f} times")


def two_gigabytes(folder: Path) -> None:
    table = sales()
    header, _, body = table.to_csv(index=False).encode().partition(b"\n")
    copies = -(-2 * 10**9 // len(body))
    (workspace := folder / "work").mkdir()
    with (workspace / "big.csv").open("wb") as file:
        file.writelines([header, b"\n", *[body] * copies])
    cents = (table["amount"] * 100).round().astype(int).groupby(table["region"]).sum()
    settings = {"home": folder / "home", "yes": True, "no_memory": True}
    with Agent(model=ScriptedModel(f"```python\n{PROGRAM}\n```"), **settings) as agent:
        began = time.perf_counter()
        result = agent.run(OBJECTIVE, workspace=workspace)
    print(f"{copies * ROWS:,} rows: {result.status} in {time.perf_counter() - began:.0f} s for the whole run")
    print(f"answer:   {result.answer or result.reason}\nexpected: {(cents * copies / 100).to_dict()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--huge", action="store_true")
    measure = two_gigabytes if parser.parse_args().huge else million_rows
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder))


if __name__ == "__main__":
    main()

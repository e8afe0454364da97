"""Benchmarks of the daemon and the workers. Each module prints JSON, and exits 1 if it lists `faults`."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path


def report(measure: Callable[..., dict], *arguments: object) -> None:
    with tempfile.TemporaryDirectory() as folder:
        figures = measure(Path(folder), *arguments)
    print(json.dumps(figures, indent=2))
    raise SystemExit(bool(figures["faults"]))

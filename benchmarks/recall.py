"""How the time of a recall grows with the number of memories.

    python -m benchmarks.recall [--sizes 10000 100000] [--folder DIR]

Each home gets that many one-shot files, and as many notes. Their vectors are made cheaply, as the sum of the real
model's vectors for their words. Everything else is the product's own path, and queries go through the real model.
"""

import argparse
import json
import multiprocessing
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from babyagi_loop import Agent, Event, ScriptedModel
from babyagi_loop.memory.embedder import Embedder, open_embedder
from babyagi_loop.runs import wiring
from babyagi_loop.settings import load_settings

VERBS = "count sum average list sort rank merge split compare convert filter group".split()
KINDS = "late paid urgent broken foreign cheap heavy recent missing shared empty private".split()
THINGS = "invoices parcels tickets orders trips rooms shifts loans samples visits books claims songs trees".split()
PLACES = "harbour clinic school garage bakery library farm museum hotel factory airport theatre".split()
SEASONS = "spring summer autumn winter morning evening weekend holiday".split()
ROUNDS = 21


def sentence(chance: random.Random) -> str:
    return "{} the {} {} of the {} in {}".format(*map(chance.choice, (VERBS, KINDS, THINGS, PLACES, SEASONS)))


class WordSums:
    def __init__(self, real: Embedder) -> None:
        self.name = real.name
        self._vector = cache(lambda word: np.array(real.embed([word])[0]))
        self._noise = np.random.default_rng(0)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """A little noise keeps equal sentences apart."""
        sums = np.array([sum(map(self._vector, text.lower().split())) for text in texts])
        sums += self._noise.normal(0, 0.02, sums.shape)
        return list((sums / np.linalg.norm(sums, axis=1, keepdims=True)).tolist())


def build(home: Path, size: int) -> None:
    chance, folder = random.Random(size), home / "memories" / "imported"
    folder.mkdir(parents=True)
    (home / "workspace").mkdir()
    for number in range(size):
        (folder / f"{number}.md").write_text(f"# {sentence(chance)}\n\n```python\nprint({number} + 1)\n```\n")
    cheap = WordSums(open_embedder(None, load_settings(home=home).cache, print))
    with patch.object(wiring, "open_embedder", lambda *_: cheap), Agent(home=home) as agent:
        # A program would take a database write for each call of `remember`.
        stored = agent._storage.runs.get(agent.try_script("pass", workspace=home / "workspace").run)
        agent._storage.runs.write(stored.result.run, stored.epoch, noted=[sentence(chance) for _ in range(size)])
        time.sleep(2)  # A store with newer files than that is listed at every recall.
        assert agent.memory.reindex() >= size


def measure(home: Path) -> dict[str, list[float]]:
    """Seconds and CPU seconds between two events of a run. The scripted model writes no program, so none is learned."""
    chance, moments = random.Random(0), {}

    def hear(event: Event) -> None:
        moments[event.kind] = time.perf_counter(), time.process_time()

    def timed(work: Callable[[], object], first: str, last: str, rounds: int) -> list[float]:
        spans = []
        for _ in range(rounds):
            moments.clear()
            work()
            spans.append(np.subtract(moments[last], moments[first]))
        return [round(statistics.median(column), 4) for column in zip(*spans, strict=True)]

    with Agent(home=home, workspace=home / "workspace", model=ScriptedModel("No."), on_event=hear) as agent:

        def task() -> None:
            agent.run(sentence(chance))

        def task_after_learning() -> None:
            agent.memory.save(None, f"# {sentence(chance)}\n\n```python\nprint({time.time_ns()})\n```\n")
            task()

        def tool() -> None:
            assert agent.try_script(f"assert recall({sentence(chance)!r})").status == "done"

        return {
            "examples, first in a process": timed(task, "TaskStarted", "Recalled", 1),
            "examples": timed(task, "TaskStarted", "Recalled", ROUNDS),
            "the tool recall": timed(tool, "ToolCalled", "ToolAnswered", ROUNDS),
            "examples, after a new one-shot": timed(task_after_learning, "TaskStarted", "Recalled", 3),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description="Time recall among many memories.")
    parser.add_argument("--sizes", type=int, nargs=2, default=[10_000, 100_000])
    parser.add_argument("--folder", type=Path, help="keep the homes here, and use those that are here already")
    arguments = parser.parse_args()

    def apart(work: Callable[..., Any], *given: object) -> Any:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(work, *given).result()

    with tempfile.TemporaryDirectory() as scratch:
        homes = {size: (arguments.folder or Path(scratch)) / str(size) for size in arguments.sizes}
        for size, home in homes.items():
            if not home.exists():
                apart(build, home, size)
        small, large = (apart(measure, home) for home in homes.values())
    for name in small:
        ratios = [round(b / a, 2) for a, b in zip(small[name], large[name], strict=True)]
        print(json.dumps({"recall": name, "small": small[name], "large": large[name], "ratio": ratios}))


if __name__ == "__main__":
    main()

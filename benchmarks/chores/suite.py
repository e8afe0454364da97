"""Declare chores and what they expect, and draw their data until each has one clear answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from benchmarks.chores.data import Draw, Files, Row, csv_text
from benchmarks.grading import TOLERANCE, Task, numbers_in

Expect = dict[str, Any]
Case = tuple[Files, Expect]
Maker = Callable[[Draw], Case]

MAX_DRAWS = 100
PNG = {"png": True}
FAILS = {"fails": True}


class Unclear(Exception):
    """The drawn data makes a tie or an empty result, so it is drawn again."""


@dataclass(frozen=True)
class Chore:
    id: str
    objective: str
    make: Maker

    def task(self, seed: int) -> Task:
        files, expect = self._case(0)
        if seed and files:
            # A remembered answer must be wrong on new data. Refusals and pictures expect the same of any data.
            fixed = expect == FAILS or list(expect.get("files", {}).values()) == [PNG]
            files, expect = self._case(seed, unlike=None if fixed else expect)
        return {"id": self.id, "objective": self.objective, "files": files, "expect": expect}

    def _case(self, seed: int, unlike: Expect | None = None) -> Case:
        draw = Draw(f"{self.id}:{seed}")
        for _ in range(MAX_DRAWS):
            try:
                files, expect = self.make(draw)
            except Unclear:
                continue
            if expect != unlike and not self._guessable(expect):
                return files, expect
        raise RuntimeError(f"{self.id} has no clear answer after {MAX_DRAWS} draws with seed {seed}")

    def _guessable(self, expect: Expect) -> bool:
        guesses = [0, *numbers_in(self.objective)]
        parts = [expect, *filter(None, expect.get("files", {}).values())]
        return any(abs(part["number"] - guess) <= TOLERANCE for part in parts if "number" in part for guess in guesses)


@dataclass(frozen=True)
class Suite:
    """A decorator that collects chores. `numbered` keeps what a chore is about out of its id, and so out of reports."""

    name: str
    numbered: bool = False
    chores: list[Chore] = field(default_factory=list)

    def __call__(self, kind: str, objective: str) -> Callable[[Maker], Maker]:
        def add(make: Maker) -> Maker:
            label = f"{self.name}-{len(self.chores) + 1:02}" if self.numbered else make.__name__.replace("_", "-")
            self.chores.append(Chore(f"{kind}/{label}", objective, make))
            return make

        return add

    def build(self, seed: int) -> list[Task]:
        return [chore.task(seed) for chore in self.chores]


def number(value: float) -> Expect:
    return {"number": round(value, 6)}


def one_of(right: str, choices: Iterable[str]) -> Expect:
    return {"text": right, "not": sorted(set(choices) - {right})}


def highest(scores: Mapping[str, float]) -> Expect:
    first, second, *_ = sorted(scores, key=scores.__getitem__, reverse=True)
    if scores[first] - scores[second] <= TOLERANCE:
        raise Unclear
    return one_of(first, scores)


def writes(files: Mapping[str, Expect | None]) -> Expect:
    return {"files": dict(files)}


def lines(items: Iterable[object]) -> Expect:
    return {"lines": _some([str(item) for item in items])}


def rows(table: Iterable[Row]) -> Expect:
    return {"rows": csv_text(_some(list(table))).splitlines()}


def members(names: Iterable[str]) -> Expect:
    return {"members": _some(sorted(names))}


def totals(table: Iterable[Row], by: str, of: str) -> dict[str, float]:
    sums: Counter[str] = Counter()
    for row in table:
        sums[row[by]] += row[of]
    return {key: round(value, 2) for key, value in sums.items()}


def _some(items: list[Any]) -> list[Any]:
    if not items:
        raise Unclear
    return items

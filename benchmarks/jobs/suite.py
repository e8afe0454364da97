"""Declare jobs and what they expect, and draw their data until a careless method gets each one wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from benchmarks.chores.data import Files
from benchmarks.chores.suite import MAX_DRAWS, Expect, Unclear
from benchmarks.grading import Task, numbers_in
from benchmarks.jobs.office import UK, Grid, Locale, Office

Case = tuple[Files, Expect, Expect]
"""The files, the right outcome, and the outcome of a careless method."""
Maker = Callable[[Office], Case]


@dataclass(frozen=True)
class Job:
    name: str
    objective: str
    locale: Locale
    make: Maker

    def task(self, task_id: str, seed: int) -> Task:
        """A task for the grader, with two more fields: `language`, and `careless`, an outcome that must fail."""
        draw = Office(f"{task_id}:{seed}")
        for _ in range(MAX_DRAWS):
            try:
                files, expect, careless = self.make(draw)
            except Unclear:
                continue
            if self._tells_apart(expect, careless):
                return {
                    "id": task_id,
                    "objective": self.objective,
                    "language": self.locale.language,
                    "files": draw.litter(self.locale, files, changing=expect.get("files", {})) | files,
                    "expect": expect | {"others_unchanged": True, "decimal_comma": self.locale.decimal == ","},
                    "careless": careless,
                }
        raise RuntimeError(f"{task_id} has no clear answer after {MAX_DRAWS} draws with seed {seed}")

    def _tells_apart(self, expect: Expect, careless: Expect) -> bool:
        if "number" not in expect:
            return expect != careless
        guesses = [0, careless["number"], *numbers_in(self.objective)]
        return all(abs(expect["number"] - guess) > 0.02 for guess in guesses)


@dataclass(frozen=True)
class Jobs:
    """A decorator that collects jobs."""

    all: list[Job] = field(default_factory=list)

    def __call__(self, kind: str, objective: str, locale: Locale = UK) -> Callable[[Maker], Maker]:
        def add(make: Maker) -> Maker:
            self.all.append(Job(f"{kind}/{make.__name__.replace('_', '-')}", objective, locale, make))
            return make

        return add


def sums(pairs: Iterable[tuple[Any, float]]) -> dict[Any, float]:
    """The total of the amounts for each key."""
    found: dict[Any, float] = defaultdict(int)
    for key, amount in pairs:
        found[key] += amount
    return {key: round(amount, 6) for key, amount in found.items()}


def listing(path: str, items: Iterable[object]) -> Expect:
    """A file with these lines, in any order."""
    if not (found := sorted(map(str, items))):
        raise Unclear
    return {"files": {path: {"lines": found, "any_order": True}}}


def table(path: str, header: Sequence[str], rows: Iterable[Sequence[Any]], **options: str) -> Expect:
    if not (body := _plain(rows)):
        raise Unclear
    return {"files": {path: {"table": [list(header), *body], **options}}}


def sheets(path: str, grids: Mapping[str, Grid]) -> Expect:
    return {"files": {path: {"sheets": {name: _plain(grid) for name, grid in grids.items()}}}}


def document(path: str, *mentions: str | float, lacks: Iterable[str] = (), chart: bool = False) -> Expect:
    return {"files": {path: {"mentions": list(mentions), "lacks": list(lacks), "chart": chart}}}


def moves(places: Mapping[str, str]) -> Expect:
    """Each file has left its old path and is whole at its new one."""
    if not places:
        raise Unclear
    return {"files": dict.fromkeys(places) | {new: {"same_as": old} for old, new in places.items()}}


def behaves(path: str, calls: Mapping[str, Any], example: str) -> Expect:
    """A Python file that gives these values. `example` is one way to write it, which the grader does not look at."""
    return {"files": {path: {"calls": dict(calls), "example": example}}}


def _plain(rows: Iterable[Sequence[Any]]) -> list[list[Any]]:
    return [[str(cell) if isinstance(cell, date) else cell for cell in row] for row in rows]

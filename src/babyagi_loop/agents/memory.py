"""The memory agent: keeps the index in step with what is stored, and recalls examples and results from it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..events import Recalled
from ..memory import oneshots
from ..memory.embedder import Embedder
from ..memory.index import Hit, Index, Kind
from ..memory.oneshots import OneShot, Shelf
from ..records import Task
from ..store.runs import Runs
from . import programs, wording
from .active import ActiveRun
from .brief import Brief
from .config import Configuration
from .doubts import cues_in
from .gist import gist, kind_of

GIST_FORMAT = 1
"""Raise it when `gist` changes, so that stored one-shots are embedded again."""


@dataclass(frozen=True)
class Examples:
    ranked: tuple[OneShot, ...] = ()
    pinned: OneShot | None = None
    """The user's own one-shot for this task. It holds what the model cannot know, so every draft sees it."""

    def pick(self, places: Sequence[int]) -> list[OneShot]:
        chosen = [self.ranked[place] for place in places if place < len(self.ranked)]
        return [*chosen[1:], self.pinned] if self.pinned else chosen


class MemoryAgent:
    def __init__(
        self,
        config: Configuration,
        shelf: Shelf,
        index: Index,
        embedder: Embedder,
        runs: Runs,
        notify: Callable[[str], None],
    ) -> None:
        self._config, self._shelf, self._index, self._embedder = config, shelf, index, embedder
        self._runs, self._notify = runs, notify

    def recall(self, run: ActiveRun, task: Task, brief: Brief) -> Examples:
        settings = self._config.memory
        if run.settings.no_memory or not settings.examples:
            return Examples()
        plain = gist(brief.task, brief.named, brief.fields, brief.categories)
        scored = []
        for hit in self.search("one-shots", plain, settings.candidates):
            if hit.similarity >= settings.min_similarity and (shot := self._shelf.get(hit.id)):
                scored.append((hit.similarity + self._bonus(shot, brief), hit.similarity, shot))
        scored.sort(key=lambda entry: -entry[0])
        distinct = {programs.read(shot.code).skeleton: shot for _, _, shot in reversed(scored)}
        ranked = [shot for _, _, shot in scored if shot in distinct.values()][: settings.examples]
        pinned = self._pinned(brief, [shot for _, _, shot in scored if shot.origin == "user"])
        shown = {shot.name: round(similarity, 2) for _, similarity, shot in scored if shot in ranked or shot == pinned}
        run.record(Recalled(task.id, shown))
        return Examples(tuple(shot for shot in ranked if shot != pinned), pinned)

    def relevant_results(self, task: Task, results: list[Task]) -> list[Task]:
        """The run's results to show with a task: the latest, and those most like it."""
        count = self._config.memory.results
        if len(results) <= count or not count:
            return results[:count]
        *older, latest = results
        scores = self.similarities(task.text, [f"{result.text}\n{result.answer}" for result in older])
        nearest = sorted(range(len(older)), key=lambda place: -scores[place])[: count - 1]
        return [*(older[place] for place in sorted(nearest)), latest]

    def similarities(self, text: str, others: list[str]) -> list[float]:
        vector, *vectors = self._embedder.embed([text, *others])
        return [sum(a * b for a, b in zip(vector, other, strict=True)) for other in vectors]

    def search(self, kind: Kind, text: str, count: int) -> list[Hit]:
        def work() -> list[Hit]:
            self._sync()
            return self._index.nearest(kind, text, count)

        return self._index.use(work)

    def search_one_shots(self, text: str, count: int) -> list[Hit]:
        return self.like(OneShot("", text, ""), count)

    def like(self, shot: OneShot, count: int) -> list[Hit]:
        return self.search("one-shots", _gist_of(shot), count)

    def reindex(self) -> int:
        """Returns how many one-shots are indexed."""

        def work() -> int:
            self._index.clear()
            self._sync()
            return len(self._index.notes.get("files", ()))

        return self._index.use(work)

    def _bonus(self, shot: OneShot, brief: Brief) -> float:
        """For working on the same kinds of file, and with the same operations."""
        settings, cues = self._config.memory, self._config.execution.cues
        named = wording.mentions(shot.task, lambda name: f"\n{name.rstrip('/')}:" in f"\n{shot.files}")
        shown = set(re.findall(r"^(\S+): ", shot.files, re.MULTILINE)) or {m.text for m in named if m.role == "input"}
        written = {mention.text for mention in named} - shown
        reads = _overlap({kind_of(path) for path in shown}, {kind_of(item.path) for item in brief.inputs})
        writes = _overlap({kind_of(path) for path in written}, {kind_of(path) for path in brief.outputs})
        does = _overlap(*({cue.name for cue in cues_in(text, cues)} for text in (shot.task, brief.prose)))
        return settings.same_files_bonus * (2 * reads + writes) / 3 + settings.same_cues_bonus * does

    def _pinned(self, brief: Brief, own: list[OneShot]) -> OneShot | None:
        scores = self.similarities(brief.task, [shot.task for shot in own]) if own else []
        best = max(scores, default=0)
        return own[scores.index(best)] if best >= self._config.memory.pin_similarity else None

    def _sync(self) -> None:
        notes = self._index.notes
        known: dict[str, str] = notes.get("files", {})
        stamps, texts = {}, {}
        for name, path in self._shelf.paths().items():
            try:
                status = path.stat()
                stamp = f"{GIST_FORMAT}:{status.st_mtime_ns}:{status.st_size}"
                if known.get(name) != stamp:
                    texts[name] = _gist_of(oneshots.read(name, path))
                stamps[name] = stamp
            except (ValueError, OSError) as problem:
                self._notify(f"Skipped {path}: {problem}.")
        if stamps != known:
            self._index.update("one-shots", texts, sorted(known.keys() - stamps.keys()), files=stamps)
        while results := self._runs.results_after(notes.get("event", 0), limit=1000):
            self._index.update("results", {id_: text for _, id_, text in results}, [], event=results[-1][0])


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 1


def _gist_of(shot: OneShot) -> str:
    """The data's words are those that both the program and the preview hold."""
    named = wording.mentions(shot.task, lambda name: f"\n{name.rstrip('/')}:" in f"\n{shot.files}")
    listed = " ".join(re.findall(r"\(text: ([^)]*)\)", shot.files))
    fields = re.findall(r'(\w+) \(|"(\w+)":', shot.files)
    values = [text for text in programs.read(shot.code).strings if wording.says(listed, text)]
    return gist(shot.task, [mention.text for mention in named], map("".join, fields), values)

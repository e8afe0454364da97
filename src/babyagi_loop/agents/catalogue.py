"""Keep the index in step with the one-shots, notes and results that are stored, and search it."""

import re
from collections.abc import Callable, Mapping, Sequence

from ..memory import oneshots
from ..memory.index import Hit, Index, Kind
from ..memory.oneshots import OneShot, Shelf
from ..store.recollections import Recollections
from . import programs, wording
from .gist import gist

GIST_FORMAT = 1
"""Raise it when `gist` changes, so that stored one-shots are embedded again."""
STORED: tuple[Kind, Kind] = ("notes", "results")


class Catalogue:
    def __init__(self, shelf: Shelf, index: Index, stored: Recollections, notify: Callable[[str], None]) -> None:
        self._shelf, self._index, self._stored, self._notify = shelf, index, stored, notify

    @property
    def tools(self) -> Mapping[str, Sequence[str]]:
        """The one-shots that use tools, with those tools, as of the last search."""
        used: Mapping[str, Sequence[str]] = self._index.notes["tools"]
        return used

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

    def forget_note(self, name: str) -> bool:
        if forgotten := self._stored.forget_note(name):
            self._index.use(lambda: self._index.update("notes", {}, [name]))
        return forgotten

    def _sync(self) -> None:
        notes = self._index.notes
        known: dict[str, str] = notes.get("files", {})
        tools: dict[str, Sequence[str]] = dict(notes.setdefault("tools", {}))
        stamps, texts = {}, {}
        for name, path in self._shelf.paths().items():
            try:
                status = path.stat()
                stamp = f"{GIST_FORMAT}:{status.st_mtime_ns}:{status.st_size}"
                if known.get(name) != stamp:
                    shot = oneshots.read(name, path)
                    texts[name], tools[name] = _gist_of(shot), shot.tools
                stamps[name] = stamp
            except (ValueError, OSError) as problem:
                self._notify(f"Skipped {path}: {problem}.")
        if stamps != known:
            tools = {name: used for name, used in tools.items() if used and name in stamps}
            self._index.update("one-shots", texts, sorted(known.keys() - stamps.keys()), files=stamps, tools=tools)
        for kind, after in zip(STORED, (self._stored.notes_after, self._stored.results_after), strict=True):
            while entries := after(notes.get(kind, 0), 1000):
                self._index.update(kind, {id_: text for _, id_, text in entries}, [], **{kind: entries[-1][0]})


def _gist_of(shot: OneShot) -> str:
    """The data's words are those that both the program and the preview hold."""
    named = wording.mentions(shot.task, lambda name: f"\n{name.rstrip('/')}:" in f"\n{shot.files}")
    listed = " ".join(re.findall(r"\(text: ([^)]*)\)", shot.files))
    fields = re.findall(r'(\w+) \(|"(\w+)":', shot.files)
    values = [text for text in programs.read(shot.code).strings if wording.says(listed, text)]
    return gist(shot.task, [mention.text for mention in named], map("".join, fields), values)

"""What a task is about: the files it names, and what is in them."""

import fnmatch
import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .. import wording
from ..files.litter import is_litter
from ..files.shape import Shape
from ..files.survey import describe
from ..workspace import View
from .facts import DATED_NAME, Dating, FileFacts

SEARCHED_FILES = 5000
"""How many files are looked through for a name given without its folder, and how many of a folder are counted."""
SHOWN_INPUTS = 8
_ABOUT_FILES = re.compile(
    r"\b(?:files?|folders?|director(?:y|ies)|workspace|here|spreadsheet|workbook|csvs?|logs|database|pdfs|rows)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Input:
    """A file, or a folder or pattern with its `members`."""

    path: str
    summary: str
    shapes: tuple[Shape, ...]
    members: tuple[str, ...] | None = None
    required: bool = True


@dataclass(frozen=True)
class Brief:
    task: str
    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    """Named paths that the program has to write."""
    missing: tuple[str, ...]
    """Named inputs that are not there."""
    named: tuple[str, ...]
    """Every path in the task, as it is written there."""
    wants_answer: bool
    may_change: bool
    follow_up: str = ""
    """The end of `task`, where it is a later message of a chat. It may overrule what comes before."""

    @cached_property
    def preview(self) -> str:
        return "\n".join(f"{item.path}: {item.summary}" for item in self.inputs[:SHOWN_INPUTS])

    @cached_property
    def shapes(self) -> list[Shape]:
        return [shape for item in self.inputs for shape in item.shapes]

    @cached_property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(field for shape in self.shapes for field in shape.fields))

    @cached_property
    def categories(self) -> list[str]:
        groups = (values for shape in self.shapes for values in shape.categories.values())
        return list(dict.fromkeys(value for values in groups for value in values))

    @cached_property
    def facts(self) -> FileFacts:
        shapes = self.shapes
        traits = {
            "table": any(shape.kind == "html" and shape.types for shape in shapes),
            "sheets": any(shape.kind == "workbook" and len(shape.collections) > 1 for shape in shapes),
            "object": any(shape.is_object for shape in shapes),
        }
        return FileFacts(
            paths=[item.path for item in self.inputs],
            columns=self.fields,
            values=self.categories,
            records=[name for item in self.inputs for name in _record_names(item) if name.endswith("s")],
            tables=[name for shape in shapes if shape.kind == "sqlite" for name in shape.collections],
            traits=[trait for trait, holds in traits.items() if holds],
            dating=_dating(self.inputs[0]) if self.inputs else "",
        )

    @cached_property
    def prose(self) -> str:
        """The task without its paths and web addresses."""
        text = re.sub(r"\w+://\S+", " ", self.task)
        for name in sorted(self.named, key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", " ", text)
        return text

    @cached_property
    def short_names(self) -> dict[str, str]:
        """Columns that the task calls by a part of their name, as "the total distance" does `distance_km`."""
        found = {}
        for word in wording.words(" ".join(wording.MEASURE.findall(self.prose.lower()))):
            fields = [field for field in self.fields if wording.names(field, word)]
            is_plain = word in wording.GRAMMAR or word in self.categories or wording.MEASURE.match(f"{word} x")
            if len(fields) == 1 and len(word) > 2 and not is_plain and not wording.says(self.prose, fields[0]):
                found[word] = fields[0]
        return found

    @property
    def spelled(self) -> str:
        """The task with those columns' whole names."""
        return re.sub(
            r"(?<= )\w+\b(?![./]\w|/)", lambda word: self.short_names.get(word[0].lower(), word[0]), self.task
        )

    @property
    def is_word_problem(self) -> bool:
        return not self.inputs and not self.named and wording.is_word_problem(self.task)


def _record_names(item: Input) -> list[str]:
    """Returns the names of a file's lists and tables, and its own name if it is one list that has no such column."""
    names = [name.lower() for shape in item.shapes if shape.kind != "workbook" for name in shape.collections]
    if item.members is None and (shape := item.shapes[0]).kind in ("table", "json", "jsonl") and not shape.is_object:
        own = re.split(r"\W", posixpath.splitext(item.path)[0].lower())[-1]
        names += [own] * (own not in map(str.lower, shape.fields))
    return names


def _dating(item: Input) -> Dating:
    if not item.members or not (shape := next((shape for shape in item.shapes if shape.fields), None)):
        return ""
    if re.search(DATED_NAME, item.members[0].removeprefix(f"{item.path}/")):
        return "in names"
    return "in a column" if "date" in shape.types.values() else "nowhere"


def prepare(task: str, view: View, carried: Sequence[str] = ()) -> Brief:
    """`carried` are the files that earlier steps worked on, which a step that names none goes on with."""
    finder = _Finder(view)
    named = wording.mentions(task, finder.exists)
    inputs: dict[str, Input] = {}
    outputs, missing = [], []
    for mention in named:
        path = finder.relative(mention.text)
        found = finder.locate(path, anywhere=mention.role == "input")
        if found is None and mention.role == "input" and not mention.optional and "*" not in path:
            missing.append(mention.text)
        elif mention.role == "output" or found is None:
            is_last = not any(later.role == "output" for later in named[named.index(mention) + 1 :])
            if not mention.optional and "*" not in path and (is_last or not found or not re.search(r"\b[Aa]dd", task)):
                outputs.append(found or path)
            # What a file holds matters for adding to it, but an old result must not be mistaken for an input.
            if found and re.search(r"\b(?:append|add)", task, re.IGNORECASE):
                inputs[found] = survey(view, found, required=False)
        else:
            inputs[found] = survey(view, found, required=mention.role == "input" and not mention.optional)
    packed = {name for item in inputs.values() for s in item.shapes if s.kind == "archive" for name in s.values}
    missing = [name for name in missing if name not in packed]
    if not inputs:
        others = [path for path in carried if view.resolve(path)] or finder.implied(task, outputs)
        inputs = {path: survey(view, path, required=False) for path in others}
    may_change = bool(outputs) or wording.acts(task) or not wording.asks(task)
    # "Convert 5 miles to km" has the verb of a chore, and no file to do it to.
    wants_answer = wording.asks(task) or not (outputs or (wording.acts(task) and (inputs or _is_about_files(task))))
    texts = tuple(mention.text for mention in named)
    return Brief(task, tuple(inputs.values()), tuple(outputs), tuple(missing), texts, wants_answer, may_change)


def _is_about_files(task: str) -> bool:
    return bool(_ABOUT_FILES.search(task) or re.search(r"://|\*\.|\b(?:chart|plot|graph|draw|save)\b", task, re.I))


def survey(view: View, path: str, required: bool = True) -> Input:
    if (source := view.resolve(path)) and not view.is_dir(path):
        shape = describe(source, path)
        return Input(path, shape.summary, (shape,), required=required)
    members = members_of(view, path)
    shown = [member for member in members if not any(map(is_litter, member.split("/")))]
    by_suffix = {posixpath.splitext(member)[1].lower(): member for member in reversed(shown)}
    counts = Counter(posixpath.splitext(member)[1].lower() for member in shown)
    samples = [by_suffix[suffix] for suffix, _ in counts.most_common(4)]
    shapes = [describe(source, sample) for sample in samples if (source := view.resolve(sample))]
    folder = "" if "*" in path or path == "." else f"{path}/"
    names = ", ".join(sample.removeprefix(folder) for sample in samples)
    summary = f"folder with files like {names}" if shown else "folder with no files"
    if any("/" in member.removeprefix(folder) for member in shown) and "*" not in path:
        summary += ", and subfolders"
    if structured := [(name, shape) for name, shape in zip(samples, shapes, strict=False) if shape.fields]:
        summary += f"; each {posixpath.splitext(structured[0][0])[1]} file: {structured[0][1].summary}"
    return Input(path, summary, tuple(shapes), tuple(members), required)


def members_of(view: View, path: str) -> list[str]:
    """The files below a folder, or those that match a pattern."""
    if "*" not in path:
        return list(view.walk(path, SEARCHED_FILES))
    return fnmatch.filter(view.walk(posixpath.dirname(path.partition("*")[0]) or ".", SEARCHED_FILES), path)


class _Finder:
    def __init__(self, view: View) -> None:
        self._view = view

    def relative(self, name: str) -> str:
        root = self._view.workspace.real_root
        path = Path(posixpath.expanduser(name))
        return posixpath.normpath(path.relative_to(root).as_posix() if path.is_relative_to(root) else name)

    def exists(self, name: str) -> bool:
        if len(name) > 255:
            return False
        return self._view.is_dir(name) if name.endswith("/") else self._view.resolve(name) is not None

    def locate(self, path: str, anywhere: bool) -> str | None:
        """The path itself; or with `anywhere` the only file of that name, in any letter case and folder."""
        if is_outside(path):
            return None
        if self.exists(path) or ("*" in path and members_of(self._view, path)):
            return path
        if not anywhere:
            return None
        near = [name for name in self._view.list() if name.lower() == path.lower()]
        everything = (f"/{file}" for file in self._view.walk(".", SEARCHED_FILES))
        pattern = re.compile(rf"/(.*/)?{re.escape(path)}(?=/|$)", re.IGNORECASE)
        near = near or list({match[0][1:] for file in everything if (match := pattern.match(file))})
        return near[0] if len(near) == 1 else None

    def implied(self, task: str, outputs: Sequence[str]) -> list[str]:
        """The files that a task means without naming them: by a word of their name or a column, or all of a few."""
        names = [name for name in self._view.list() if not (name[0] == "." or is_litter(name) or name in outputs)]
        if "://" in task or (len(task.split()) > 20 and not _ABOUT_FILES.search(task)):
            return []
        if by_name := [name for name in names if wording.names(task, posixpath.splitext(name)[0])]:
            return by_name[:SHOWN_INPUTS]
        if len(names) <= SHOWN_INPUTS:
            surveyed = [survey(self._view, name) for name in names if not self._view.is_dir(name)]
            fields = {item.path: [field for field in item.shapes[0].fields if len(field) > 2] for item in surveyed}
            if by_field := [path for path in fields if any(wording.says(task, field) for field in fields[path])]:
                return by_field
        if not names or not _ABOUT_FILES.search(task) or (outputs and not re.search(r"files|folder|here", task)):
            return []
        return names if len(names) == 1 else ["."]


def is_outside(path: str) -> bool:
    return path.startswith(("/", "~")) or posixpath.normpath(path).partition("/")[0] == ".."

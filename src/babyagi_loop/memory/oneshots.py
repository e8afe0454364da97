"""One-shots: worked examples, each a Markdown file."""

import ast
import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import yaml

from ..errors import UsageError

MAX_BYTES = 200_000
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*\n", re.DOTALL | re.MULTILINE)
_HEADING = re.compile(r"^#[ \t]+(\S.*)$", re.MULTILINE)
_FENCE = re.compile(r"^(`{3,}|~{3,})[ \t]*(?:python3?|py)[ \t]*\n", re.IGNORECASE | re.MULTILINE)

Origin = Literal["starter", "learned", "user"]


@dataclass(frozen=True)
class OneShot:
    name: str
    """Its path below `memories/`, without `.md`."""
    task: str
    code: str
    prose: str = ""
    files: str = ""
    """What the model would be shown of the files that the task names."""
    tools: Sequence[str] = ()
    """The tools that it shows how to use. "*" stands for any tool of the user's."""

    @property
    def origin(self) -> Origin:
        folder, slash, _ = self.name.partition("/")
        return folder if slash and folder in ("starter", "learned") else "user"  # type: ignore[return-value]

    @property
    def seal(self) -> str:
        return hashlib.sha256(self.code.strip().encode()).hexdigest()[:16]

    def markdown(self) -> str:
        fields = {name: value for name, value in (("files", self.files), ("tools", list(self.tools))) if value}
        front = f"---\n{yaml.dump(fields, Dumper=_Dumper, allow_unicode=True)}---\n" if fields else ""
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", self.code)))
        parts = [f"# {' '.join(self.task.split())}", self.prose, f"{fence}python\n{self.code.strip()}\n{fence}\n"]
        return front + "\n\n".join(filter(None, parts))


class _Dumper(yaml.SafeDumper):
    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if " " in value else style)


def parse(name: str, text: str) -> OneShot:
    """Raises ValueError, saying what is wrong."""
    front = _FRONT_MATTER.match(text)
    try:
        fields = yaml.safe_load(front[1]) or {} if front else {}
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError("its front matter is not valid YAML") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("files", ""), str):
        raise ValueError("its front matter must be `key: value` lines, and `files` must be text")
    tools = fields.get("tools") or []
    tools = re.findall(r"[\w*]+", tools) if isinstance(tools, str) else tools
    if not isinstance(tools, list) or not all(isinstance(tool, str) for tool in tools):
        raise ValueError("`tools` in its front matter must be a list of names")
    body = text[front.end() :] if front else text
    if not (fence := _FENCE.search(body)):
        raise ValueError("it has no ```python block")
    if not (heading := _HEADING.search(body, 0, fence.start())):
        raise ValueError("it has no `# heading` with the task above the program")
    # The first closing fence with a whole program before it: an earlier one lies inside a string.
    problem = "its ```python block is not closed"
    for end in re.compile(rf"^{fence[1]}[ \t]*$", re.MULTILINE).finditer(body, fence.end()):
        code = body[fence.end() : end.start()].strip()
        try:
            if not ast.parse(code).body:
                raise ValueError("there is no statement")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = f"its program does not parse: {error}"
            continue
        prose = f"{body[heading.end() : fence.start()].strip()}\n{body[end.end() :].strip()}".strip()
        return OneShot(name, heading[1].strip(), code, prose, fields.get("files", "").strip(), tuple(tools))
    raise ValueError(problem)


def read(name: str, path: Path) -> OneShot:
    """Raises ValueError, saying what is wrong."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 1000} kB")
        return parse(name, path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ValueError(f"it cannot be read: {error.strerror}") from error


def slug(task: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", task.lower()))[:48].strip("-") or "task"


class Shelf:
    """The home's `memories/` and the shipped starters. A home's file stands in for a starter of the same name."""

    def __init__(self, folder: Path, starters: Path) -> None:
        self.folder, self._starters = folder, starters
        self._forgotten = folder / "forgotten-starters.txt"

    def paths(self) -> dict[str, Path]:
        paths = {f"starter/{name}": path for name, path in _markdown_files(self._starters)}
        paths |= dict(_markdown_files(self.folder))
        forgotten = self._forgotten.read_text().splitlines() if self._forgotten.exists() else []
        return {name: paths[name] for name in sorted(paths.keys() - set(forgotten))}

    def find(self, name: str) -> tuple[str, Path]:
        """By its full name, or by the end of it."""
        paths, wanted = self.paths(), name.removesuffix(".md")
        matches = [wanted] if wanted in paths else [full for full in paths if full.endswith(f"/{wanted}")]
        if len(matches) > 1:
            raise UsageError(f"{name} could be {' or '.join(matches)}. Give the full name.")
        if not matches:
            raise UsageError(f"There is no one-shot named {name}. `memory list` names them.")
        return matches[0], paths[matches[0]]

    def read(self, name: str) -> OneShot:
        name, path = self.find(name)
        try:
            return read(name, path)
        except ValueError as problem:
            raise UsageError(f"{path} is no one-shot: {problem}.") from None

    def get(self, name: str) -> OneShot | None:
        """The one-shot of exactly this name, if it is there and whole."""
        own = self.folder / f"{name}.md"
        try:
            return read(name, own if own.exists() else self._starters.parent / f"{name}.md")
        except ValueError:
            return None

    def write(self, name: str, text: str) -> None:
        path = self.folder / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(path)

    def remove(self, name: str, path: Path) -> None:
        if path.is_relative_to(self._starters):
            self.folder.mkdir(parents=True, exist_ok=True)
            with self._forgotten.open("a") as listing:
                listing.write(f"{name}\n")
        else:
            path.unlink()


def _markdown_files(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in folder.rglob("*.[mM][dD]"):
        name = path.relative_to(folder).with_suffix("").as_posix()
        if "/." not in f"/{name}" and path.is_file():
            yield name, path

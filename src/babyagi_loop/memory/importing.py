"""Reads one-shots to import: BASI's `one-shots.json`, JSON lines and Markdown. Nothing is run."""

import ast
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import UsageError
from ..programs.fences import unindented
from ..sandbox.libraries import LIBRARIES
from . import oneshots
from .oneshot_store import scan
from .oneshots import OneShot

MAX_BYTES = 500_000_000
_SANDBOX_LIBRARIES = frozenset({*LIBRARIES.values(), "dateutil"})
_NEED_SCREEN_OR_NETWORK = re.compile(
    r"(?:webbrowser|tkinter|turtle|socket|(?:smtp|ftp|imap)lib|urllib\.request|http\.client)\b"
)
"""Standard modules that are no use without a screen or a network."""
_PROSE = ("thoughts", "prose")


@dataclass(frozen=True)
class Entry:
    label: str
    """The text by which the user can find this entry in the source."""
    shot: OneShot | None = None
    problem: str = ""


def entries(source: Path) -> Iterator[Entry]:
    """Yields the source's entries. Each is named for its content, so that it has the same name at every import."""
    copies: Counter[str] = Counter()
    for label, stem, raw in _raw(source):
        try:
            shot = oneshots.read("", raw) if isinstance(raw, Path) else _from_json(raw)
            shot = replace(shot, lacks=tuple(shot.lacks) or _lacks(shot.code))
            oneshots.parse("", shot.markdown())
        except ValueError as problem:
            yield Entry(label, problem=str(problem))
            continue
        digest = hashlib.sha256(ascii((shot.task, shot.code, shot.prose, shot.other)).encode()).hexdigest()[:10]
        name = f"imported/{oneshots.slug(stem or shot.task)}-{digest}"
        copies[name] += 1
        yield Entry(label, replace(shot, name=name if copies[name] == 1 else f"{name}-{copies[name]}"))


def _raw(source: Path) -> Iterator[tuple[str, str, Any]]:
    """Yields each entry's label, the name that it has already, and its Markdown file or JSON value."""
    if source.is_dir():
        files = scan(source).files
        if not files:
            raise UsageError(f"{source} holds no Markdown file. To import JSON, name the file itself.")
        yield from ((f"{name}.md", Path(name).name, Path(files[name].path)) for name in sorted(files))
    elif source.suffix.lower() == ".md" and source.is_file():
        yield source.name, source.stem, source
    else:
        for place, value in _json_values(source):
            known = value if isinstance(value, dict) else {}
            names = [str(known[key])[:80] for key in ("memory_id", "task") if known.get(key)]
            yield f"{place} ({': '.join(names)})" if names else place, "", value


def _json_values(source: Path) -> list[tuple[str, Any]]:
    """Returns each JSON value in the file with its label. A line that is not JSON gives the error as its value."""
    try:
        if source.stat().st_size > MAX_BYTES:
            raise UsageError(f"{source} is larger than {MAX_BYTES // 10**6} MB. Split it into JSON lines files.")
        text = source.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {source}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{source} is not UTF-8 text. Save it as UTF-8.") from error
    whole = _loaded(text)
    if isinstance(whole, list | dict):
        return [(f"entry {n}", value) for n, value in enumerate(whole if isinstance(whole, list) else [whole], 1)]
    lines = [(f"line {n}", _loaded(line)) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
    if text.lstrip().startswith("[") or not any(isinstance(value, dict) for _, value in lines):
        cause = f": {whole}" if isinstance(whole, Exception) else ""
        raise UsageError(f"{source} is neither a JSON list nor JSON lines{cause}.")
    return lines


def _loaded(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return error


def _from_json(value: Any) -> OneShot:
    if isinstance(value, Exception):
        raise ValueError(f"it is not JSON: {value}")
    fields = dict(value) if isinstance(value, dict) else {}
    task, code = fields.pop("task", None), fields.pop("code", None)
    if not (isinstance(task, str) and task.strip() and isinstance(code, str)):
        raise ValueError('it needs a "task" and a "code", both text')
    prose = "\n".join(str(text).strip() for key in _PROSE if (text := fields.pop(key, None)))
    code = _with_call(unindented(code.replace("\r\n", "\n")))
    return oneshots.with_front_matter(OneShot("", task, code, prose), fields)


def _with_call(code: str) -> str:
    """Returns the code with a printed call of its `action(self)` added, if it ends in that function.

    BASI calls the function and takes what it returns, whereas here a program prints its own result.
    """
    match oneshots.tree(code).body[-1]:
        case ast.FunctionDef(name="action", args=ast.arguments(args=[] | [_] as parameters)):
            return f"{code}\n\nprint(action({'None' * len(parameters)}))"
    return code


def _lacks(code: str) -> tuple[str, ...]:
    """Returns the modules that the code needs and the sandbox lacks, and what it uses of BASI's agent object."""
    tree = oneshots.tree(code)
    modules = [alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            modules += [f"{'.' * node.level}{node.module or ''}.{alias.name}" for alias in node.names]
    present = {*sys.stdlib_module_names, *_SANDBOX_LIBRARIES}
    lacking = {top or "." for module in modules if (top := module.partition(".")[0]) not in present}
    lacking |= {match[0] for module in modules if (match := _NEED_SCREEN_OR_NETWORK.match(module))}
    for node in (node for part in tree.body if not isinstance(part, ast.ClassDef) for node in ast.walk(part)):
        match node:
            case ast.Attribute(value=ast.Name(id="self"), attr=name):
                lacking.add(f"self.{name}")
    return tuple(sorted(lacking))

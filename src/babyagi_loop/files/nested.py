"""Shapes of JSON and JSON lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from .formats import read_text
from .shape import ANY, EACH, MAX_CATEGORIES, MAX_SUMMARY, OPTIONAL, Shape, bounded, clip, sign
from .tables.sources import parse_json

_SAMPLE_BYTES = 1_000_000
_MAX_DEPTH = 12
_MAX_KEYS = 200
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},]')
_DATA_KEY = re.compile(r"\d|[^\s@]+@\w|[A-Za-z]{1,4}[-_]?\d+$")
_TYPES = {bool: "bool", int: "number", float: "number", str: "text"}


def json_shape(path: Path, kind: str) -> Shape:
    text, whole = read_text(path, _SAMPLE_BYTES)
    if kind == "json" and re.match(r"\s*\{.*\}\s*\n\s*\{", text[:20_000]):
        kind = "jsonl"
    if not whole:
        text = text.rpartition("\n")[0] if kind == "jsonl" else _close(text)
    data = parse_json(text, lines=kind == "jsonl")
    opening, shown = ("JSON lines, each like ", data or [{}]) if kind == "jsonl" else ("JSON: ", [data])
    sketches = (opening + _sketch(shown, depth, keys) for depth, keys in ((6, 30), (4, 20), (3, 12), (2, 12), (1, 12)))
    summary = next((sketch for sketch in sketches if len(sketch) <= MAX_SUMMARY), opening + _sketch(shown, 1, 5))
    leaves = list(_leaves(data, "", _MAX_DEPTH))
    texts: dict[str, dict[str, None]] = {}
    for key, value in leaves:
        if key and value and isinstance(value, str):
            texts.setdefault(key, {})[value] = None
    categories = {key: tuple(seen) for key, seen in texts.items() if len(seen) <= MAX_CATEGORIES}
    uses = Counter(key for key, value in leaves if value is not None)
    for key, seen in categories.items():
        extra = f"; {clip(key, 30)}{':' if whole else ', e.g.'} {clip(', '.join(seen), 100)}"
        repeated = 1 < len(seen) <= 8 and len(seen) < uses[key]
        if repeated and len(extra) < 70 and len(summary + extra) < MAX_SUMMARY * 2 // 3:
            summary += extra
    return Shape(
        kind,
        summary,
        fields=tuple(islice(dict.fromkeys(key for key, _ in leaves if key), 2000)),
        values=bounded(str(value) for _, value in leaves if value is not None),
        categories=categories,
        signature=sign(kind, _structure([data], _MAX_DEPTH)),
        complete=whole,
        collections=tuple(dict.fromkeys(_lists(data, _MAX_DEPTH))),
        is_object=kind == "json" and isinstance(data, dict),
    )


def _lists(value: Any, depth: int) -> Iterator[str]:
    """Yields the keys that hold a list. Of a list, only the first items are looked into."""
    if depth and isinstance(value, dict):
        for key, item in islice(value.items(), _MAX_KEYS):
            if isinstance(item, list):
                yield key
            yield from _lists(item, depth - 1)
    elif depth and isinstance(value, list):
        for item in value[:3]:
            yield from _lists(item, depth - 1)


def _close(text: str) -> str:
    """Returns the start of a JSON text made whole: cut at its last comma, with the open brackets closed."""
    closers, end, ending = "", 0, "null"
    for token in _TOKEN.finditer(text):
        if token[0] in "[{":
            closers = ("]" if token[0] == "[" else "}") + closers
            if len(closers) > 1000:
                raise RecursionError
        elif token[0] in "]}":
            closers = closers[1:]
        elif token[0] == ",":
            end, ending = token.start(), closers
    return text[:end] + ending


def _leaves(value: Any, key: str, depth: int) -> Iterator[tuple[str, Any]]:
    """Yields each key with each plain value under it, and with None where it holds a list or an object."""
    if not isinstance(value, dict | list):
        yield key, value
    elif depth:
        yield key, None
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _leaves(item, name, depth - 1)


def _merge(objects: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    merged: dict[str, list[Any]] = {}
    for each in objects:
        for key, value in each.items():
            merged.setdefault(key, []).append(value)
    return merged


def _keyed_by_data(merged: dict[str, list[Any]]) -> bool:
    return len(merged) > _MAX_KEYS or all(map(_DATA_KEY.match, merged))


def _alike(values: Sequence[Any]) -> list[Any]:
    """Returns the values of the same sort as the first that is not null."""
    present = [value for value in values if value is not None]
    return [value for value in present if _sort(value) == _sort(present[0])]


def _sort(value: object) -> object:
    return _TYPES.get(type(value), type(value))


def _structure(values: Sequence[Any], depth: int) -> Any:
    """Returns the structure common to all the values found at one place in the document."""
    alike = _alike(values)
    if not alike or not depth or len(alike) < sum(value is not None for value in values):
        return ANY
    if isinstance(alike[0], list):
        return [_structure([item for each in alike for item in each], depth - 1)]
    if not isinstance(alike[0], dict):
        return _sort(alike[0])
    merged = _merge(alike)
    if _keyed_by_data(merged):
        return {EACH: _structure([item for items in merged.values() for item in items], depth - 1)}
    return {
        key: _structure(items, depth - 1) if len(items) == len(alike) else OPTIONAL for key, items in merged.items()
    }


def _sketch(values: Sequence[Any], depth: int, keys: int) -> str:
    """Returns one example that has the keys of all the values."""
    alike = _alike(values)
    first = alike[0] if alike else None
    if isinstance(first, list):
        items = [item for each in alike for item in each]
        return "[]" if not items else f"[{_sketch(items, depth, keys)}, ...]"
    if not isinstance(first, dict):
        return json.dumps(clip(first, 30) if isinstance(first, str) else first, ensure_ascii=False)
    if not depth:
        return "{...}"
    merged = _merge(alike)
    shown = list(islice(merged, 2 if _keyed_by_data(merged) else keys))
    pairs = [f"{json.dumps(clip(k, 60), ensure_ascii=False)}: {_sketch(merged[k], depth - 1, keys)}" for k in shown]
    return "{" + ", ".join(pairs + ["..."] * (len(shown) < len(merged))) + "}"

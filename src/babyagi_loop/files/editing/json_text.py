"""Writes a value into existing JSON text, so that its layout and the spelling of unchanged values stay."""

import json
import re
from dataclasses import dataclass
from typing import Any

from .text import align, usual_line_end

_PUNCTUATION = re.compile(r"[ \t\r\n]*[,:]?[ \t\r\n]*")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')
_parse = json.JSONDecoder().raw_decode


@dataclass(frozen=True)
class _Member:
    """An item of an array, or a pair of an object. `label` is the key and its colon, as they are written."""

    key: str
    label: str
    value: Any
    text: str
    gap: str
    """The comma and the space before it."""


class _Style:
    def __init__(self, text: str) -> None:
        bare = _STRING.sub('""', text[:20_000])
        indent = re.search(r"[\[{]\r?\n([ \t]*)", bare)
        colon, comma = re.search(r" ?: ?", bare), re.search(r",(?![\r\n]) ?", bare)
        self.colon = colon[0] if colon else ": "
        self.comma = comma[0] if comma else "," if self.colon == ":" else ", "
        self.indent = indent[1] if indent else "  " if bare.strip() in ("[]", "{}") else None
        self.escapes = text.isascii() and bool(re.search(r"\\u(?!00[0-7])", text))
        self.line_end = usual_line_end(text)

    def dump(self, value: Any, margin: str | None) -> str:
        """`margin` is the indentation of the line that the value starts on, or None to keep it on that line."""
        indent = None if margin is None else self.indent
        separators = (self.comma if indent is None else ",", self.colon)
        text = json.dumps(value, indent=indent, separators=separators, ensure_ascii=self.escapes)
        return text.replace("\n", self.line_end + (margin or ""))


def patch_json(text: str, value: Any) -> str:
    """Raises json.JSONDecodeError if the text is not JSON."""
    body = text.strip()
    start = text.index(body)
    value = json.loads(json.dumps(value))
    return text[:start] + _patch(body, json.loads(body), value, _Style(body), "") + text[start + len(body) :]


def patch_json_lines(text: str, values: list[Any]) -> str:
    """Does the same for one value a line. Each line keeps its end, and the empty lines that follow it."""
    lines = list(re.finditer(r"(\S(?:[^\r\n]*\S)?)(\s*)", text))
    old, values = [json.loads(line[1]) for line in lines], json.loads(json.dumps(values))
    style, end = _Style(lines[0][1] if lines else '{"": 0}'), usual_line_end(text)
    parts = [text[: lines[0].start()] if lines else ""]
    for value, place in zip(values, _align(old, values), strict=True):
        if place is None:
            parts += [style.dump(value, None), end]
        else:
            gap = lines[place][2] if place < len(lines) - 1 else end
            parts += [_patch(lines[place][1], old[place], value, style, None), gap]
    if lines and values:
        parts[-1] = lines[-1][2]
    return "".join(parts)


def _align(old: list[Any], new: list[Any]) -> list[int | None]:
    return align(list(map(repr, old)), list(map(repr, new)))


def _patch(text: str, old: Any, new: Any, style: _Style, margin: str | None) -> str:
    if repr(old) == repr(new):  # Unlike ==, this tells true from 1, and sees the order of keys.
        return text
    if not (isinstance(old, dict | list) and type(old) is type(new) and old and new):
        return style.dump(new, margin)
    members, closing = _members(text)
    opening = members[0].gap
    inner = opening.rpartition("\n")[2] if "\n" in opening else None
    usual = members[-1].gap if len(members) > 1 else style.comma if inner is None else "," + opening
    if isinstance(new, dict):
        by_key = {member.key: member for member in members}
        items = [(key, value, by_key.get(key)) for key, value in new.items()]
    else:
        places = _align(list(old), new)
        items = [("", value, None if at is None else members[at]) for value, at in zip(new, places, strict=True)]
    # A new value is spread over lines unless the last of its kind stands on one.
    sibling = next(
        (each.text for each in reversed(members) if isinstance(each.value, dict | list) and each.value), "\n"
    )
    parts = [text[0]]
    for index, (key, value, member) in enumerate(items):
        parts.append(opening if not index else member.gap if member and member is not members[0] else usual)
        if member:
            parts += [member.label, _patch(member.text, member.value, value, style, inner)]
        else:
            label = style.dump(key, None) + style.colon if isinstance(new, dict) else ""
            parts += [label, style.dump(value, inner if "\n" in sibling else None)]
    return "".join(parts) + closing


def _members(text: str) -> tuple[list[_Member], str]:
    """Returns the members of an array or object, and the text that closes it."""
    members, end = [], 1
    while (start := _skip_punctuation(text, end)) < len(text) - 1:
        key, at = "", start
        if text[0] == "{":
            key, at = _parse(text, start)
            at = _skip_punctuation(text, at)
        value, stop = _parse(text, at)
        members.append(_Member(key, text[start:at], value, text[at:stop], text[end:start]))
        end = stop
    return members, text[end:]


def _skip_punctuation(text: str, start: int) -> int:
    match = _PUNCTUATION.match(text, start)
    return match.end() if match else start

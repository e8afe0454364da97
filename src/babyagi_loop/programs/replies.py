"""Finds the program in a model's reply."""

import ast
import json
import re
import warnings
from collections.abc import Iterator

from ..models.text import without_thinking
from .fences import REPLY, python_block, unindented

_OBSERVATION = re.compile(r"^(?:Observation|Final Answer|(?:Output|Result)(?!:[\w\[\], ]+=)):", re.MULTILINE)
_ACTION = re.compile(r"^Action:[ \t]*(?:(.*)\n+Action Input:)?|^Action Input:", re.MULTILINE | re.IGNORECASE)
_THOUGHT = re.compile(r"\A(?:\s*Thought:.*)+", re.IGNORECASE)
_RUNS_CODE = re.compile(r"python|code|repl|exec|run|program", re.IGNORECASE)


def parse(code: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def program_in(reply: str) -> str | None:
    """Returns the reply's first program, or None.

    A fenced one is returned even if it does not parse, so that its error can be shown.
    """
    reply = without_thinking(reply.replace("\r\n", "\n"))
    if block := _block(reply):
        return block[0] or None
    bare = _unfenced_code(_before_observation(reply))
    tree = parse(bare)
    # Parsing alone proves too little, since "Sorry" and "53" parse too.
    return (
        bare if tree and any(isinstance(node, ast.Call | ast.Assign | ast.BinOp) for node in ast.walk(tree)) else None
    )


def is_complete(reply: str) -> bool:
    """Returns whether the reply's program has ended. Whatever followed would be the model's guess at its output."""
    # This runs at every token, so a cheap test comes first.
    if "`" not in reply[-8:] and not _OBSERVATION.match(reply.rstrip("\n").rpartition("\n")[2]):
        return False
    reply = without_thinking(reply)
    if block := _block(reply):
        return block[1]
    return any(match[0] == "Observation:" and match.start() for match in _observations(reply))


def _observations(text: str) -> Iterator[re.Match[str]]:
    return (match for match in _OBSERVATION.finditer(text) if not _ends_in_string(text[: match.start()]))


def _before_observation(text: str) -> str:
    return text[: next((match.start() for match in _observations(text)), None)]


def _unfenced_code(reply: str) -> str:
    """Returns a reply's unfenced code, or its ReAct action as code.

    The action's input may be a program, or a tool's arguments, bare or in JSON.
    """
    action = _ACTION.search(reply)
    text = reply[action.end() :].lstrip(" ") if action else _THOUGHT.sub("", reply)
    text = unindented(text).strip("`")
    if not action:
        return text
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = text
    if (name := (action[1] or "").strip()).isidentifier() and not _RUNS_CODE.match(name):
        return f"print({name}({'**' if isinstance(given, dict) else ''}{given!r}))"
    code = next(iter(given.values()), "") if isinstance(given, dict) else given
    return re.sub(r"(?i)\Apython\w*\n", "", code) if isinstance(code, str) else ""


def _block(reply: str) -> tuple[str, bool] | None:
    """Returns the first Python block, and whether it has ended: at its fence, or at an observation."""
    for block in python_block(reply, REPLY):
        code = _before_observation(block.code)
        if code != block.code or not (block.closed and _ends_in_string(code)):
            return unindented(code), block.closed or code != block.code
    return None


def _ends_in_string(code: str) -> bool:
    with warnings.catch_warnings(action="ignore"):
        try:
            ast.parse(code)
        except SyntaxError as error:
            return "unterminated triple-quoted" in error.msg
        except (ValueError, RecursionError, MemoryError):
            pass
    return False

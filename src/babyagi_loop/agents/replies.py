"""Find the program in a model's reply."""

import ast
import re
import textwrap
import warnings

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)|\A(?:(?!```).)*?</think>", re.DOTALL)
_FENCE = re.compile(r"^([ \t]*)(?:[^`\n]*:[ \t]*)?(`{3,})[ \t]*(\w*)[ \t]*\n", re.MULTILINE)
_OBSERVATION = re.compile(r"^(?:Observation|Output|Result|Final Answer):", re.MULTILINE)
_LABEL = re.compile(r"^(?:Thought:.*\n|Action(?: Input)?:[ \t]*(?:python\w*)?\s*)", re.MULTILINE | re.IGNORECASE)


def parse(code: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(code)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def program_in(reply: str) -> str | None:
    """The first program. A fenced one is returned even if it does not parse, so that its error can be shown."""
    reply = _THINKING.sub("", reply.replace("\r\n", "\n"))
    if block := _block(reply):
        return block[0] or None
    bare = textwrap.dedent(_LABEL.sub("", _OBSERVATION.split(reply)[0])).strip().strip("`")
    tree = parse(bare)
    # "Sorry" and "53" parse too.
    return (
        bare if tree and any(isinstance(node, ast.Call | ast.Assign | ast.BinOp) for node in ast.walk(tree)) else None
    )


def is_complete(reply: str) -> bool:
    """Whether a program has ended. Whatever followed would be the model's guess at its output."""
    if "`" not in reply[-8:] and ":" not in reply[-3:]:
        return False
    reply = _THINKING.sub("", reply)
    block = _block(reply)
    return block[1] if block else "\nObservation:" in reply


def _block(reply: str) -> tuple[str, bool] | None:
    """The first Python block, and whether it is closed."""
    position = 0
    while fence := _FENCE.search(reply, position):
        closing = re.compile(rf"^[ \t]*{fence[2]}`*|{fence[2]}[ \t]*$", re.MULTILINE)
        ends = list(closing.finditer(reply, fence.end()))
        if fence[3].lower() not in ("", "python", "python3", "py"):
            position = ends[0].end() if ends else len(reply)
            continue
        for end in [*ends, None]:
            lines = reply[fence.end() : end.start() if end else None].split("\n")
            code = "\n".join(line.removeprefix(fence[1]) for line in lines)
            if not end:
                return textwrap.dedent(code if parse(code) else _OBSERVATION.split(code)[0]).strip(), False
            if not _ends_in_string(code):
                return textwrap.dedent(code).strip(), True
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

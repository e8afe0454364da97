"""What went wrong while a program ran, and did not stop it."""

import ast
import posixpath
import re
import shlex
from collections import Counter
from collections.abc import Collection, Iterator

from ..files.shape import clip
from ..programs.replies import parse
from ..programs.trials import Trial
from ..sandbox.protocol import Command
from .observed import Observed
from .refutation import Finding

_ANSWERS_WITH_1 = {"grep", "egrep", "fgrep", "zgrep", "pgrep", "diff", "cmp", "test", "[", "expr", "which", "command"}
"""The commands whose exit code 1 means "no", and not that they failed."""
_ON_PURPOSE = ("KeyError", "StopIteration", "FileExistsError", "NotText", "UnicodeDecodeError")
"""Programs provoke these to start a count, make a folder or tell a picture from a text."""
_FROM_COMMANDS = ("ShellError", "CalledProcessError")


def failed_commands(trial: Trial) -> Iterator[Finding]:
    for command in trial.outcome.commands:
        shown, status = clip(command.line, 80), command.status
        if status is None:
            yield Finding("left-running", f"`{shown}` was still running when the program ended.", weight="refutes")
        elif not (status == 1 and _last_program(command) in _ANSWERS_WITH_1):
            how = f"failed with code {status}" if status > 0 else f"was cut off by signal {-status}"
            key = f"{_last_program(command)} ended with {status}"
            # A question may be about how a command ends. A file that a failed one leaves behind is no result.
            yield Finding("command-failed", f"`{shown}` {how}.", key, "refutes" if trial.changes else "doubts")


def _last_program(command: Command) -> str:
    """Returns the name of the program whose exit code a shell line has."""
    lexer = shlex.shlex(command.line, posix=True, punctuation_chars="|&;")
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        words = list(lexer)
    except ValueError:
        return ""
    pairs = zip([";", *words], words, strict=False)
    starts = [word for mark, word in pairs if mark in ("|", "||", "&&", ";") and word != ";"]
    return posixpath.basename(starts[-1]) if starts else ""


def complaints(trial: Trial, known: Observed | None) -> Iterator[Finding]:
    """A pipeline has its last command's exit code, so the failure of an earlier one shows only on standard error."""
    for line in trial.outcome.stderr.splitlines()[:50] if re.search(r"shell\(|subprocess|os\.", trial.code) else ():
        if (name := re.match(r"([a-z][\w-]*): ", line)) and re.search(rf"""['"|;&]\s*{name[1]}\b""", trial.code):
            said = f"A command complained: {clip(line, 160).rstrip('.')}."
            yield Finding("command-failed", said, f"{name[1]} complained", "doubts" if known else "remarks")


def swallowed(trial: Trial, headers: Collection[str], known: Observed | None) -> Iterator[Finding]:
    """Yields the tool calls that failed for good, and the exceptions that the program went on after."""
    failed = [call for call in trial.calls if call.error]
    for call in failed:
        worked = trial.used(call.tool)
        if call.arguments not in (other.arguments for other in worked):
            said = f"The program went on after {call.tool} failed: {clip(call.error, 160).rstrip('.')}."
            yield Finding("swallowed", said, f"some {call.tool} failed" if worked else "")
    counts = Counter[str]()
    for error in trial.outcome.swallowed:
        kind = error.text.partition(":")[0]
        if kind not in _FROM_COMMANDS and not (kind == "ToolError" and failed):
            counts[place := f"{kind} at line {error.line}"] += 1
            key = place if counts[place] == 1 else f"{place}, repeatedly"
            # Failing to convert a header or a blank is a common way to skip it.
            skips = (text := re.search(r": '(.*?)(?:\\n)?'$", error.text)) and text[1] in ("", *headers)
            said = f"The program hid an error: {error.text.rstrip('.')}."
            yield Finding(
                "swallowed", said, key, "doubts" if known or not (skips or kind in _ON_PURPOSE) else "remarks"
            )


def own_functions(code: str) -> set[str]:
    """Returns the names that the program gives to functions of its own."""
    names = set()
    for node in ast.walk(parse(code) or ast.Pass()):
        match node:
            case (
                ast.FunctionDef(name=name)
                | ast.AsyncFunctionDef(name=name)
                | ast.ClassDef(name=name)
                | ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda())
            ):
                names.add(name)
    return names


def replaced_tool(code: str, tools: Collection[str]) -> Finding | None:
    if name := min(own_functions(code).intersection(tools), default=""):
        return Finding("own-tool", f"The program defines its own {name}() in place of the tool.", weight="refutes")
    return None

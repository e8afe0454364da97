"""Turns the equations of a worked word problem into a program.

A small model reasons better in prose than in code, and often strays from its reasoning when it goes on to write the
program. But in prose it slips in the arithmetic. So its equations are run, each on the true results of those before.
"""

import ast
import re

from ..evidence.answers import NUMBER, numbers
from ..models.text import without_thinking
from ..programs.replies import parse

MAX_LINE = 400
_SPELLINGS = {
    r"[$€£]|(?<=\d),(?=\d{3})": "",
    r"(?<=[\d)]) [x×] (?=[\d(])": " * ",
    r"÷": "/",
    r"\^": "**",
    r"(\d+(?:\.\d+)?)%": r"(\1 / 100)",
    r"(?<=\)) of (?=[\d(])": " * ",
    r"(?<=\d)(?: [a-z]+){1,3}(?:/[a-z]+)?(?= [-+*/=] )": "",  # Units, as in "3 rolls + 4 rolls".
}
_EQUATION = re.compile(r"(?:^|(?<=[a-zA-Z:,=] ))([\d(][\d.()+*/ -]*) = (-?\d+(?:\.\d+)?)(?![\d/]|\.\d| [-+*/=] )")
_ALGEBRA = re.compile(r"\b[b-z]\b [-+*/] |[-+*/] \(?[a-zA-Z]|\d[a-z]\b")


def program_of(prose: str, task: str) -> str | None:
    """Returns the prose's equations as a program.

    It returns None unless the prose is plain arithmetic and ends on the result of its last equation.
    """
    steps: list[str] = []
    stated: dict[float, str] = {}
    given, value = set(numbers(task)), ""
    for line in (line.strip() for line in prose.splitlines() if "=" in line):
        if len(line) > MAX_LINE:
            return None
        for spelling, plain in _SPELLINGS.items():
            line = re.sub(spelling, plain, line)
        if _ALGEBRA.search(line):
            return None
        # An equation with no operator, such as "1 hour = 60 minutes", is skipped.
        for expression, value in (pair for pair in _EQUATION.findall(line) if re.search(r"[-+*/]", pair[0])):
            name = f"step{len(steps) + 1}"
            steps.append(f"{name} = {NUMBER.sub(lambda n: stated.get(float(n[0]), n[0]), expression)}")
            if float(value) not in given:
                stated[float(value)] = name
    conclusion = numbers(prose.strip().rpartition("\n")[2])
    if not steps or float(value) not in conclusion or conclusion[-1] not in (float(value), *given):
        return None
    # Unused steps are dropped: they would hide that the result leaves out one of the task's numbers.
    code = f"print(step{len(steps)})"
    for step in reversed(steps):
        if re.search(rf"\b{step.split()[0]}\b", code):
            code = f"{step}\n{code}"
    tree = parse(code)
    # "2 (3 + 4)" parses as a call, so `print` must be the only call.
    return code if tree and sum(isinstance(node, ast.Call) for node in ast.walk(tree)) == 1 else None


def in_reply(reply: str, task: str) -> str | None:
    """Returns the program for the equations that precede a reply's own program, or None until that one begins."""
    prose, fence, _ = without_thinking(reply).partition("```")
    return program_of(prose, task) if fence else None

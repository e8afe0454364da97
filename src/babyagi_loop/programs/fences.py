"""Finds fenced Python code, in a model's reply and in a Markdown file."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Dialect:
    opening: re.Pattern[str]
    """The pattern of an opening fence, with the groups `margin`, `fence` and `language`."""
    closing: str
    """A pattern in which `{0}` stands for the opening fence."""


MARKDOWN = Dialect(
    re.compile(r"^(?P<margin>)(?P<fence>`{3,}|~{3,})[ \t]*(?P<language>python3?|py)[ \t]*\n", re.I | re.MULTILINE),
    r"^{0}[ \t]*$",
)
"""The stored form of one-shots: a fence stands alone at the start of its line, and names Python."""

REPLY = Dialect(
    re.compile(r"^(?P<margin>[ \t]*)(?:[^`\n]*:[ \t]*)?(?P<fence>`{3,})[ \t]*(?P<language>\w*)[ \t]*\n", re.MULTILINE),
    r"^[ \t]*{0}`*|{0}[ \t]*$",
)
"""A model may indent a fence, put words before it, leave out the language, or close it on a line of code."""


@dataclass(frozen=True)
class Block:
    code: str
    start: int
    end: int
    closed: bool


def python_block(text: str, dialect: Dialect) -> Iterator[Block]:
    """Yields the first Python block as each later fence would end it, and then as running to the end of the text.

    A fence may lie inside a string, so only the caller can tell which of them is the block's own.
    """
    position = 0
    while opening := dialect.opening.search(text, position):
        closings = re.compile(dialect.closing.format(opening["fence"]), re.MULTILINE).finditer(text, opening.end())
        if opening["language"].lower() in ("", "python", "python3", "py"):
            yield from (_block(text, opening, closing) for closing in closings)
            yield _block(text, opening, None)
            return
        position = next((closing.end() for closing in closings), len(text))


def _block(text: str, opening: re.Match[str], closing: re.Match[str] | None) -> Block:
    lines = text[opening.end() : closing.start() if closing else None].split("\n")
    code = "\n".join(line.removeprefix(opening["margin"]) for line in lines)
    return Block(code, opening.start(), closing.end() if closing else len(text), bool(closing))


def unindented(code: str) -> str:
    """Removes the margin of code that was pasted from inside a class or a list."""
    return (textwrap.dedent(code) if code.lstrip("\n")[:1].isspace() else code).strip()

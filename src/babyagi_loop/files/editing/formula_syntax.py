"""Parses a spreadsheet formula into nested tuples, each starting with its kind."""

import re
from typing import Any

from .references import REFERENCE, STRING, STRUCTURED, Area, bracketed, sheet_name

Node = tuple[Any, ...]

_TOKEN = re.compile(
    rf"\s*(?:(?P<text>{STRING})|{REFERENCE}|{STRUCTURED}|(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)"
    r"|(?P<word>[\w.\\]+\(?)|(?P<sign><>|<=|>=|\S))"
)
_STRENGTH = {"=": 1, "<>": 1, "<": 1, ">": 1, "<=": 1, ">=": 1, "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 5}


class Unknown(Exception):
    """Only a spreadsheet program can work this out."""


def tokenize(formula: str) -> list[Node]:
    tokens: list[Node] = []
    for match in _TOKEN.finditer(formula):
        if match["text"]:
            tokens.append(("value", match["text"][1:-1].replace('""', '"')))
        elif match["area"]:
            tokens.append(("area", sheet_name(match["sheet"]), Area.parse(match["area"])))
        elif match["fields"] is not None:
            tokens.append(("table", match["table"].casefold(), bracketed(match["fields"])))
        elif match["number"]:
            tokens.append(("value", float(match["number"])))
        elif not (word := (match["word"] or "").upper()):
            tokens.append(("sign", match["sign"]))
        elif word.endswith("("):
            tokens.append(("call", word[:-1].removeprefix("_XLFN.").removeprefix("COM.MICROSOFT.")))
        else:
            tokens.append(("value", word == "TRUE") if word in ("TRUE", "FALSE") else ("name", word.casefold()))
    return tokens


def parse(tokens: list[Node]) -> Node:
    stack = [("sign", ""), *reversed(tokens)]
    tree = _expression(stack)
    if len(stack) != 1:
        raise Unknown
    return tree


def _take(stack: list[Node], sign: str) -> bool:
    return stack[-1] == ("sign", sign) and bool(stack.pop())


def _expression(stack: list[Node], weakest: int = 1) -> Node:
    left = _operand(stack)
    while stack[-1][0] == "sign" and _STRENGTH.get(stack[-1][1], 0) >= weakest:
        sign = stack.pop()[1]
        left = ("operator", sign, left, _expression(stack, _STRENGTH[sign] + 1))
    return left


def _operand(stack: list[Node]) -> Node:
    if _take(stack, "+"):
        return _operand(stack)
    if _take(stack, "-"):
        return ("operator", "-", ("value", 0.0), _operand(stack))
    if _take(stack, "("):
        node = _expression(stack)
        if not _take(stack, ")"):
            raise Unknown
    elif stack[-1][0] == "sign":
        raise Unknown
    elif (node := stack.pop())[0] == "call":
        arguments: list[Node] = []
        while not _take(stack, ")"):
            if arguments and not _take(stack, ","):
                raise Unknown
            arguments.append(_expression(stack))
        node = (*node, arguments)
    while _take(stack, "%"):
        node = ("operator", "/", node, ("value", 100.0))
    return node

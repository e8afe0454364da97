"""What a program looks for in its data, and how it treats what it finds, as far as its text shows."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from . import analysis
from .replies import parse

Relation = Literal["equals", "contains", "orders"]

_EQUALS = {"eq", "ne", "isin", "get", "index", "get_group"}
_CONTAINS = {"count", "startswith", "endswith", "find"}
_MATCHES = {"contains", "search", "match", "fullmatch", "findall", "finditer", "compile"}
_ORDERS = {"between", "ge", "gt", "le", "lt"}
_CONDITION = re.compile(r"\b(?:where|when|having)\b", re.IGNORECASE)
_QUERIED = re.compile(
    r"""(==?|!=|<>|[<>]=?|\b(?:in|like|between)\b)\s*[(\[]?\s*((?:(?:'[^']*'|"[^"]*"|\d+\b)(?:\s*,\s*)?)+)""", re.I
)
_GREP = re.compile(r"""\b[ef]?grep(?: -[\w-]+)* (?:"([^"]+)"|'([^']+)'|(\w+))""")
_NAMES_OF_FILES = re.compile(r"\.(?:suffix|name|stem|columns|fieldnames)\b|splitext")
_CASE_METHODS = {"lower", "upper", "casefold", "title", "capitalize"}
_IGNORES_CASE = re.compile(
    r"\bre\.I(?:GNORECASE)?\b|\(\?i\)|case=False"
    r"|grep(?: -\w+)* -\w*i|'grep', '-\w*i|(?i:nocase|(?<![.\w])(?:lower|upper)\()"
)
_CLOCK = re.compile(r"\b(?:today|now|utcnow|time|localtime)\(|\btime\.strftime\(|'now'|(?i:\bcurrent_date\b)")


@dataclass(frozen=True)
class Comparison:
    subject: str
    """The text of what is compared with the value."""
    value: str | int
    relation: Relation


@dataclass(frozen=True)
class Filters:
    comparisons: tuple[Comparison, ...]
    texts: frozenset[str]
    names: frozenset[str]
    """Everything by which it may name a column, as `fold_name` spells it."""
    assigned: frozenset[str]
    """The names of the columns that it fills in."""
    reads_contents: bool
    """Whether it looks into files. One that only lists, copies or moves them does not."""
    splits: bool
    """Whether it may take a row's cells by their place."""
    ignores_case: bool
    strips: bool
    rewrites: bool
    """Whether it edits text, and so may make two spellings one."""
    groups: bool
    adds_up: bool
    expects_blanks: bool
    parses_dates: bool
    reads_clock: bool
    compares_clock: bool

    @property
    def values(self) -> list[Comparison]:
        """The comparisons with words."""
        sought = (each for each in self.comparisons if isinstance(each.value, str) and each.relation != "orders")
        return [each for each in sought if re.search(r"[^\W\d_]", str(each.value))]


def fold_name(name: str) -> str:
    """Returns a column's name without what `read_table` forgives: letter case, spaces and underscores."""
    return "".join(name.replace("_", " ").casefold().split())


@lru_cache(256)
def read_filters(code: str) -> Filters:
    nodes, reading = list(ast.walk(parse(code) or ast.Pass())), analysis.read(code)
    text, finder = reading.text, _Finder(nodes)
    comparisons = tuple(dict.fromkeys(found for node in nodes for found in finder.comparisons(node)))
    if re.search(r"list_files|glob|iterdir|listdir|scandir|walk\(", text):
        comparisons = tuple(
            each for each in comparisons if not _NAMES_OF_FILES.search(each.subject) or _has_digit(each)
        )
    queries = [query for query in reading.strings if re.search(r"(?is)\bselect\b.*\bfrom\b|\bwhere\b|[=<>]", query)]
    names = {*reading.strings, *(word for query in queries for word in re.findall(r"\w+", query))}
    names |= {name for query in queries for name in re.findall(r'["`]([^"`]+)["`]', query)}
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and node not in called}
    folds = (node for node in nodes if isinstance(node, ast.Attribute) and node.attr in _CASE_METHODS)
    return Filters(
        comparisons,
        frozenset(reading.strings),
        frozenset(map(fold_name, names)),
        frozenset(map(fold_name, _assigned(nodes))),
        reads_contents=bool(re.search(r"read|open\(|connect\(|load|query|grep", text)),
        splits=bool(re.search(r"\breader\(|\.split\(['\"]|iter_rows|(?i:select \*)", text)),
        ignores_case=bool(_IGNORES_CASE.search(text)) or any(map(_folds_data, folds)),
        strips=bool(re.search(r"strip\b|\.split\(\)|skipinitialspace|(?i:\btrim\()", text)),
        rewrites=bool(re.search(r"(?i)\b(?:replace|sub|normalize|translate|removeprefix|extract)\(|\.map\(", text)),
        groups=bool(re.search(r"(?i)group ?by|value_counts|unique\(|distinct|pivot|Counter\(|defaultdict\(", text)),
        adds_up=bool(re.search(r"(?i)\b(?:f?sum|mean|avg|median|max|min|float|total)[(']|\+= (?!1\b)", text)),
        expects_blanks=bool(re.search(r"(?i)is ?null|not ?null|\b(?:isna|notna)\(", text)),
        parses_dates=bool(re.search(r"strptime|to_datetime|fromisoformat|dateutil|parse_dates", text)),
        reads_clock=bool(_CLOCK.search(text)),
        compares_clock=any(map(finder.compares_clock, nodes)),
    )


def _assigned(nodes: list[ast.AST]) -> Iterator[str]:
    """A column that is made from itself, as by a conversion, is still read."""
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Subscript):
            keys = target.slice.elts[-1:] if isinstance(target.slice, ast.Tuple) else [target.slice]
            names = (key.value for key in keys if isinstance(key, ast.Constant) and isinstance(key.value, str))
            yield from (name for name in names if repr(name) not in ast.unparse(node.value))


def _has_digit(comparison: Comparison) -> bool:
    return any(map(str.isdigit, str(comparison.value)))


def _folds_data(method: ast.Attribute) -> bool:
    return not _NAMES_OF_FILES.search(ast.unparse(method.value))


class _Finder:
    def __init__(self, nodes: list[ast.AST]) -> None:
        self._bound: dict[str, list[ast.expr]] = {}
        self._own_keys: set[object] = set()
        for node in nodes:
            match node:
                case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                    for target, value in zip(targets, values, strict=False):
                        self._bound.setdefault(ast.unparse(target), []).append(value)
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.For(target=ast.Name(id=name), iter=value)
                    | ast.comprehension(target=ast.Name(id=name), iter=value)
                ):
                    self._bound.setdefault(name, []).append(value)
                case ast.Subscript(slice=ast.Constant(value=key), ctx=ast.Store()):
                    self._own_keys.add(key)
                case ast.Dict(keys=keys):
                    self._own_keys.update(key.value for key in keys if isinstance(key, ast.Constant))
                case ast.keyword(arg=keyword, value=value):
                    self._own_keys.update([keyword, *self._constants(value)])

    def comparisons(self, node: ast.AST) -> Iterator[Comparison]:
        match node:
            case ast.Compare(left=first, ops=operators, comparators=others):
                for left, operator, right in zip([first, *others], operators, others, strict=False):
                    is_in = isinstance(operator, ast.In | ast.NotIn)
                    relation: Relation = "equals" if is_in or isinstance(operator, ast.Eq | ast.NotEq) else "orders"
                    yield from self._each(left, right, relation)
                    yield from self._each(right, left, "contains" if is_in else relation)
            case ast.Match(subject=subject, cases=cases):
                patterns = (inner for case in cases for inner in ast.walk(case.pattern))
                for pattern in (pattern for pattern in patterns if isinstance(pattern, ast.MatchValue)):
                    yield from self._each(subject, pattern.value, "equals")
            case ast.Subscript(value=subject, slice=key, ctx=ast.Load()):
                found = self._each(subject, key, "equals")
                yield from (each for each in found if isinstance(each.value, str) and each.value not in self._own_keys)
            case ast.Call(func=ast.Attribute(value=subject, attr=method), args=arguments) if arguments:
                yield from self._in_call(subject, method, arguments[0], arguments[1:])
            case ast.List(elts=words) if words and getattr(words[0], "value", None) == "grep":
                yield from _in_command(" ".join(map(str, self._constants(node))))
            case ast.Constant(value=str(text)):
                yield from _in_command(text)
                if condition := _CONDITION.search(text):
                    yield from _in_query(text[condition.end() :])

    def compares_clock(self, node: ast.AST) -> bool:
        """Returns whether the node compares something with today's date, or with what was made of it."""
        is_test = isinstance(node, ast.Compare) or (
            isinstance(node, ast.Call) and getattr(node.func, "attr", "") in {*_CONTAINS, *_MATCHES, "execute"}
        )
        names = [inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)] if is_test else []
        sources = [node, *(value for name in names for value in self._bound.get(name, ()))]
        return is_test and any(_CLOCK.search(ast.unparse(source)) for source in sources)

    def _in_call(self, subject: ast.expr, method: str, first: ast.expr, more: list[ast.expr]) -> Iterator[Comparison]:
        if method in _EQUALS | _CONTAINS:
            yield from self._each(subject, first, "equals" if method in _EQUALS else "contains")
        elif method in _ORDERS:
            yield from (each for bound in (first, *more[:1]) for each in self._each(subject, bound, "orders"))
        elif method in _MATCHES:
            for pattern in self._constants(first):
                words = re.sub(r"\\b|\(\?:|[()^$]", "", str(pattern)).split("|")
                plain = (word for word in words if re.fullmatch(r"[\w /-]+", word))
                yield from (Comparison(ast.unparse(subject), word, "contains") for word in plain)
        elif method == "query":
            yield from (each for query in self._constants(first) for each in _in_query(str(query)))
        elif method == "execute" and more:
            for query in map(str, self._constants(first)):
                if condition := _CONDITION.search(query):
                    values = list(self._constants(more[0]))[query.count("?", 0, condition.start()) :]
                    yield from (Comparison(query[condition.end() :], value, "equals") for value in values)

    def _each(self, subject: ast.expr, values: ast.expr, relation: Relation) -> Iterator[Comparison]:
        return (Comparison(ast.unparse(subject), value, relation) for value in self._constants(values))

    def _constants(self, node: ast.expr, hops: int = 3) -> Iterator[str | int]:
        match node:
            case ast.Constant(value=str() | int() as value) if not isinstance(value, bool):
                yield value
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                yield from (value for item in items for value in self._constants(item, hops))
            case ast.Name(id=name) if hops and len(bound := self._bound.get(name, [])) == 1:
                yield from self._constants(bound[0], hops - 1)


def _in_query(conditions: str) -> Iterator[Comparison]:
    end = 0
    for match in _QUERIED.finditer(conditions):
        subject, operator, end = conditions[end : match.start()], match[1].lower(), match.end()
        # LIKE minds no letter case, so its pattern is no spelling to insist on.
        relation: Relation = "equals" if operator in ("=", "==", "!=", "<>", "in") else "orders"
        for single, double, number in re.findall(r"""'([^']*)'|"([^"]*)"|(\d{1,18})""", match[2]):
            yield Comparison(subject, int(number) if number else (single or double).strip("%"), relation)


def _in_command(command: str) -> Iterator[Comparison]:
    return (Comparison("", "".join(pattern), "contains") for pattern in _GREP.findall(command))

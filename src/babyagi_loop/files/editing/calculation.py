"""Finds the formulas whose saved results an edit makes stale, and works those results out again."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from .book import NO_RESULT, Book
from .formula_functions import FUNCTIONS, LOOKUPS, SUBTOTALS, Block, CellError, number, operate, scalar
from .formula_syntax import Node, Unknown, parse, tokenize
from .references import Area, Mover, Place, sheets_meant

BASE_STEPS, STEPS_PER_FORMULA = 5_000_000, 50
"""How many cells may be looked at. A column of running totals needs the square of its length."""

_UNTRACEABLE = ("INDIRECT", "OFFSET")
_POSITIONAL = ("ROW", "COLUMN", "ROWS", "COLUMNS")
_MAX_NAME_DEPTH = 20
Range = tuple[str, Area]


class _Index:
    """Finds the places that lie in a range."""

    def __init__(self, places: Iterable[Place]) -> None:
        self._rows: defaultdict[str, dict[int, list[int]]] = defaultdict(dict)
        for sheet, row, column in sorted(places):
            self._rows[sheet].setdefault(column, []).append(row)

    def within(self, sheet: str, area: Area) -> Iterator[Place]:
        columns = self._rows[sheet]
        for column in columns if area.size[1] > len(columns) else range(area.left, area.right + 1):
            if area.left <= column <= area.right and (rows := columns.get(column)):
                for index in range(bisect_left(rows, area.top), bisect_right(rows, area.bottom)):
                    yield sheet, rows[index], column


class Calculation:
    """`given` has the values that the edit wants in cells with formulas. Other formulas use those values."""

    def __init__(
        self, book: Book, formulas: Mapping[Place, str], written: set[Place], given: Mapping[Place, Any], mover: Mover
    ) -> None:
        self._book, self._formulas, self._given, self._mover = book, formulas, given, mover
        self._written, self._formula_index = _Index(written), _Index(formulas)
        self._names, self._tables = book.names(), book.tables()
        self._steps = BASE_STEPS + STEPS_PER_FORMULA * len(formulas)
        self._row = cache(book.values)
        self._sheets = cache(lambda name: sheets_meant(name, book.sheets))
        self._height = cache(lambda: max(map(book.height, book.sheets)) + 1)
        self._hides_rows = cache(book.hides_rows)
        self._block = cache(self._read_block)
        self._gaps = mover.plan.rows.disturbed(), mover.plan.columns.disturbed()
        self._stale: dict[Place | Range, bool] = {}
        self._results: dict[Place, Any] = {}
        self._fresh = written

    def stale_results(self) -> dict[Place, Any]:
        """Returns the new result, or NO_RESULT, of each formula that depends on what changed."""
        for place in self._formulas:
            if place not in self._stale:
                self._visit(place)
        return {place: self._results[place] for place in self._formulas if self._stale[place]}

    def _visit(self, first: Place) -> None:
        """Goes through what a formula depends on, depth first. A chain can be as long as the sheet."""
        stack: list[tuple[Any, list[Node], Iterator[Any]]] = []
        waiting: dict[Any, bool] = {}

        def enter(node: Any) -> None:
            tokens = self._tokens(self._formulas[node], node) if len(node) == 3 else []
            waiting[node], inputs = self._formula_inputs(node, tokens) if len(node) == 3 else self._range_inputs(*node)
            stack.append((node, tokens, inputs))

        enter(first)
        while stack:
            node, tokens, inputs = stack[-1]
            if (needed := next(inputs, None)) is None:
                stack.pop()
                stale = self._stale[node] = waiting.pop(node)
                if len(node) == 3 and (stale or self._saved(node) in (NO_RESULT, 0)):  # Some libraries save 0.
                    result = self._result(node, tokens)
                    if stale or result is not NO_RESULT:
                        self._results[node] = result
                if stack and stale:
                    waiting[stack[-1][0]] = True
            elif needed in waiting:  # A circular reference.
                waiting[node] = True
            elif needed in self._stale:
                waiting[node] |= self._stale[needed]
            else:
                enter(needed)

    def _formula_inputs(self, place: Place, tokens: list[Node]) -> tuple[bool, Iterator[Any]]:
        stale, inputs = place in self._fresh, list[Place | Range]()
        for kind, first, *rest in tokens:
            if kind == "area":
                area = rest[0]
                for sheet in self._sheets(first or place[0]):
                    if area.form == "cell":
                        cell = (sheet, area.top, area.left)
                        stale |= cell in self._fresh
                        inputs += [cell] * (cell in self._formulas)
                    else:
                        stale |= sheet == self._mover.sheet and self._is_disturbed(area, place)
                        inputs.append((sheet, area))
            elif kind == "untraceable" or (kind == "call" and first in _UNTRACEABLE):
                stale = True
            elif kind == "call" and first in _POSITIONAL:
                stale |= self._mover.plan.moves
        return stale, iter(inputs)

    def _is_disturbed(self, area: Area, home: Place) -> bool:
        rows, columns = self._gaps
        own_row = home[0] == self._mover.sheet and area.top == area.bottom == home[1]
        return _touches(columns, area.left, area.right) or (not own_row and _touches(rows, area.top, area.bottom))

    def _range_inputs(self, sheet: str, area: Area) -> tuple[bool, Iterator[Any]]:
        if self._steps < 0 and area.top < area.bottom:
            return True, iter(())
        inputs = list(self._formula_index.within(sheet, area))
        self._steps -= len(inputs)
        return any(self._written.within(sheet, area)), iter(inputs)

    def _tokens(self, formula: str, home: Place, depth: int = 0) -> list[Node]:
        """Returns the tokens with each defined name and table column replaced by what it stands for."""
        found: list[Node] = []
        for token in tokenize(self._book.in_excel_notation(formula)):
            name = token[1] if token[0] == "name" else None
            defined = name and self._names.get((home[0], name), self._names.get((None, name)))
            if token[0] == "table" or name in self._tables:
                found.append(self._table_area(token[1], "" if name else token[2], home))
            elif defined and depth < _MAX_NAME_DEPTH:
                inner = self._tokens(defined, home, depth + 1)
                relative = any(each[0] == "area" and not any(each[2].fixed) for each in inner)
                found += [("untraceable", name)] if relative else [("sign", "("), *inner, ("sign", ")")]
            else:
                found.append(token)
        return found

    def _table_area(self, name: str, fields: str, home: Place) -> Node:
        around = (each for each in self._tables.values() if each.sheet == home[0] and each.area.holds(*home[1:]))
        table = self._tables.get(name) if name else next(around, None)
        items = re.findall(r"\[((?:'.|[^\[\]])*)\]", fields) or [fields.removeprefix("@")]
        parts = {item.lower() for item in items if item.startswith("#")} | (
            {"#this row"} if "@" in fields[:1] else set()
        )
        wanted = [re.sub("'(.)", r"\1", item).casefold() for item in items if item and not item.startswith("#")]
        known = [column.casefold() for column in table.columns] if table else []
        if not table or len(parts) > 1 or not set(wanted) <= set(known):
            return ("untraceable", name)
        top, left, bottom, right = table.area[:4]
        spans = {
            "#all": (top, bottom),
            "#headers": (top, top),
            "#totals": (bottom, bottom),
            "#this row": (home[1],) * 2,
        }
        top, bottom = spans.get("".join(parts), (top + table.has_header, bottom - table.has_totals))
        columns = [left + known.index(column) for column in wanted] or [left, right]
        return ("area", table.sheet, Area(top, min(columns), bottom, max(columns)))

    def _saved(self, place: Place) -> Any:
        return self._row(place[0], place[1]).get(place[2])

    def _value(self, place: Place) -> Any:
        if place in self._given:
            return self._given[place]
        value = self._results[place] if place in self._results else self._saved(place)
        if value is NO_RESULT or (place in self._formulas and place not in self._stale):
            raise Unknown
        return value

    def _spend(self, steps: int) -> None:
        if steps > STEPS_PER_FORMULA:
            self._steps -= steps
            if self._steps < 0:
                raise Unknown

    def _read_block(self, sheet: str, area: Area, subtotals: bool = True) -> Block:
        rows = range(area.top, min(area.bottom + 1, max(self._height(), area.top + 1)))
        self._spend(len(rows) * area.size[1])
        places = [(sheet, row, column) for row in rows for column in range(area.left, area.right + 1)]
        if not subtotals:
            places = [place for place in places if "SUBTOTAL(" not in self._formulas.get(place, "").upper()]
        return Block(list(map(self._value, places)), area.size[1])

    def _result(self, place: Place, tokens: list[Node]) -> Any:
        try:
            result = scalar(self._evaluate(parse(tokens), place, place in self._book.arrays))
        except CellError as error:
            return CellError(*error.args)
        except (Unknown, RecursionError):
            return NO_RESULT
        several = place in self._book.arrays and self._book.arrays[place].size != (1, 1)
        return NO_RESULT if several else 0.0 if result is None else result

    def _evaluate(self, node: Node, home: Place, arrays: bool) -> Any:
        try:
            if node[0] == "value":
                return node[1]
            if node[0] == "area":
                [sheet] = self._sheets(node[1] or home[0])
                return (self._read_block if node[2].form == "cell" else self._block)(sheet, node[2])
            if node[0] == "operator":
                result = self._operate(node[1], [self._evaluate(side, home, arrays) for side in node[2:]], arrays)
            elif node[0] == "call":
                result = self._call(node[1], node[2], home, arrays)
            else:
                raise Unknown
        except ZeroDivisionError:
            raise CellError("#DIV/0!") from None
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):  # Arguments that do not fit.
            raise Unknown from None
        if type(result) is float and not math.isfinite(result):
            raise Unknown
        return float(result) if type(result) is int else result

    def _operate(self, sign: str, sides: list[Any], arrays: bool) -> Any:
        blocks = [side for side in sides if isinstance(side, Block) and len(side.cells) > 1]
        if not arrays or not blocks:
            return operate(sign, *sides)
        [(count, width)] = {(len(block.cells), block.width) for block in blocks}
        self._spend(count)
        lists = [side.cells if any(side is block for block in blocks) else [side] * count for side in sides]
        return Block([operate(sign, *pair) for pair in zip(*lists, strict=True)], width)

    def _call(self, name: str, nodes: list[Node], home: Place, arrays: bool) -> Any:
        def argument(index: int) -> Any:
            return self._evaluate(nodes[index], home, arrays or name == "SUMPRODUCT")

        if name == "IF":
            return argument(1) if number(argument(0)) else argument(2) if len(nodes) > 2 else False
        if name in ("IFERROR", "ISNUMBER"):
            try:
                value = scalar(argument(0))
            except CellError:
                return argument(1) if name == "IFERROR" else False
            return value if name == "IFERROR" else type(value) is float
        if name == "ROW" and not nodes:
            return home[1] + 1
        if name == "SUBTOTAL":
            ranges = [(self._sheets(sheet or home[0])[0], area) for _, sheet, area in map(_unwrapped, nodes[1:])]
            if any(self._hides_rows(sheet) for sheet, _ in ranges):
                raise Unknown
            return FUNCTIONS[SUBTOTALS[int(number(argument(0))) % 100]](*(self._block(*each, False) for each in ranges))
        arguments = [argument(index) for index in range(len(nodes))]
        if name in ("YEAR", "MONTH", "DAY") and number(arguments[0]) > 60:
            return getattr(self._book.epoch + timedelta(number(arguments[0])), name.lower())
        if name in ("DATE", "TODAY"):
            day = date(*(int(number(each)) for each in arguments)) if arguments else date.today()
            if day.year > 1900:  # Excel and LibreOffice count the first weeks of 1900 differently.
                return self._book.serial(datetime.combine(day, time()))
        if name not in LOOKUPS:
            self._spend(sum(len(each.cells) for each in arguments if isinstance(each, Block)))
        return FUNCTIONS[name](*arguments)


def _unwrapped(node: Node) -> Node:
    if node[0] != "area":
        raise Unknown
    return node


def _touches(positions: Sequence[int], low: int, high: int) -> bool:
    return bisect_left(positions, low) < bisect_right(positions, high)

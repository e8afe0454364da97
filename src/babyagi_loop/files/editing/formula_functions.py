"""The operators and everyday functions of spreadsheets. A case that they do not cover exactly raises Unknown."""

import math
import operator
import re
import statistics
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import cached_property
from typing import Any

from .formula_syntax import Unknown

_COMPARISONS = {"=": "eq", "<>": "ne", "<": "lt", ">": "gt", "<=": "le", ">=": "ge"}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}


class CellError(Exception):
    """A result such as #DIV/0!. It is raised where it is used."""


@dataclass
class Block:
    """The values of a range, row after row: None, float, str, bool or CellError."""

    cells: list[Any]
    width: int

    @cached_property
    def first_rows(self) -> dict[Any, int]:
        """Where each value of the first column first stands."""
        return {_rank(cell): row for row, cell in reversed(list(enumerate(self.cells[:: self.width])))}


def scalar(value: Any) -> Any:
    if isinstance(value, Block):
        if len(value.cells) != 1:
            raise Unknown
        value = value.cells[0]
    if isinstance(value, CellError):
        raise CellError(*value.args)
    return value


def number(value: Any) -> float:
    if isinstance(value := scalar(value), str) and not re.fullmatch(r"-?\d+", value):
        # How text is read as a number or a date depends on the user's locale.
        raise Unknown if re.search(r"\d", value) else CellError("#VALUE!")
    return float(value or 0)


def text(value: Any) -> str:
    value = scalar(value)
    return str(value).upper() if isinstance(value, bool) else f"{value:.15g}" if type(value) is float else value or ""


def _rank(value: Any) -> tuple[int, Any]:
    """Numbers come before text, and text before truth values. Letter case and the 16th digit do not count."""
    if isinstance(value, str):
        return 1, value.lower()
    return (0, float(f"{value:.15g}")) if type(value) is float else (2, value)


def operate(sign: str, left: Any, right: Any) -> Any:
    if sign == "&":
        return text(left) + text(right)
    if sign in _ARITHMETIC:
        return _ARITHMETIC[sign](number(left), number(right))
    left, right = scalar(left), scalar(right)
    blank = type(next((side for side in (left, right) if side is not None), ""))()
    return getattr(operator, _COMPARISONS[sign])(*(_rank(blank if side is None else side) for side in (left, right)))


def _numbers(arguments: Iterable[Any]) -> list[float]:
    found: list[float] = []
    for argument in arguments:
        if isinstance(argument, Block):
            found += [scalar(cell) for cell in argument.cells if type(cell) in (float, CellError)]
        else:
            found.append(number(argument))
    return found


def _cells(arguments: Iterable[Any]) -> list[Any]:
    return [cell for each in arguments for cell in (each.cells if isinstance(each, Block) else [each])]


def _criterion(wanted: Any) -> Callable[[Any], bool]:
    wanted, sign = scalar(wanted), "="
    if isinstance(wanted, str):
        sign, wanted = re.findall(r"(?s)^(<>|<=|>=|[<>=]|)(.*)", wanted)[0]
        if re.fullmatch(r"-?\d+(\.\d+)?", wanted):
            wanted = float(wanted)
        elif re.fullmatch(r"[\d\W]*\d[\d\W]*|.*[*?~].*|true|false", wanted, re.IGNORECASE):
            raise Unknown
    compare, goal = getattr(operator, _COMPARISONS[sign or "="]), _rank(0.0 if wanted is None else wanted)

    def test(cell: Any) -> bool:
        if goal[0] == 0 and isinstance(cell, str) and cell[-1:].isdigit():
            raise Unknown  # Spreadsheet programs differ on numbers that are stored as text.
        rank = _rank("" if cell is None and wanted == "" else cell)
        return bool(compare(rank, goal)) if rank[0] == goal[0] and rank[1] is not None else sign == "<>"

    return test


def _where(values: Block, *conditions: Any) -> Block:
    chosen: Iterable[int] = range(len(values.cells))
    for block, wanted in zip(conditions[::2], conditions[1::2], strict=True):
        if (len(block.cells), block.width) != (len(values.cells), values.width):
            raise Unknown
        test = _criterion(wanted)
        chosen = [index for index in chosen if test(block.cells[index])]
    return Block([values.cells[index] for index in chosen], 1)


def _find(wanted: Any, block: Block) -> int:
    if isinstance(wanted := scalar(wanted), str) and set(wanted) & set("*?~"):
        raise Unknown
    if wanted is None or (row := block.first_rows.get(_rank(wanted))) is None:
        raise CellError("#N/A")
    return row


def _upright(block: Block) -> Block:
    if block.width not in (1, len(block.cells)):
        raise Unknown
    return block if block.width == 1 else Block(block.cells, 1)


def _exactly(mode: Any) -> None:
    if number(mode):
        raise Unknown


def _index(block: Block, row: Any, column: Any = None) -> Block:
    block, row, column = (_upright(block), row, 1.0) if column is None else (block, row, column)
    row, column = int(number(row)), int(number(column))
    if not (0 < column <= block.width and 0 < row * block.width <= len(block.cells)):
        raise Unknown
    return Block([block.cells[(row - 1) * block.width + column - 1]], 1)


def _vlookup(wanted: Any, block: Block, column: Any, sorted_: Any = True) -> Block:
    _exactly(sorted_)
    return _index(block, _find(wanted, block) + 1.0, column)


def _match(wanted: Any, block: Block, mode: Any = True) -> int:
    _exactly(mode)
    return _find(wanted, _upright(block)) + 1


def _xlookup(wanted: Any, keys: Block, values: Block, otherwise: Any = None) -> Any:
    try:
        return _index(values, _find(wanted, _upright(keys)) + 1.0)
    except CellError:
        if otherwise is None:
            raise
        return otherwise


def _rounding(mode: str) -> Callable[..., float]:
    return lambda value, digits=0.0: float(
        Decimal(text(number(value))).quantize(Decimal(10) ** -int(number(digits)), mode)
    )


def _sumproduct(*blocks: Block) -> float:
    rows = zip(*(block.cells for block in blocks), strict=True)
    return math.fsum(math.prod(cell if type(scalar(cell)) is float else 0 for cell in row) for row in rows)


def _sum(*arguments: Any) -> float:
    return math.fsum(_numbers(arguments))


def _average(*arguments: Any) -> float:
    return _sum(*arguments) / len(_numbers(arguments))


def _truths(arguments: Iterable[Any]) -> list[float]:
    return [number(cell) for cell in _cells(arguments) if cell is not None and not isinstance(cell, str)]


FUNCTIONS: dict[str, Any] = {
    "SUM": _sum,
    "AVERAGE": _average,
    "MIN": lambda *each: min(_numbers(each), default=0),
    "MAX": lambda *each: max(_numbers(each), default=0),
    "MEDIAN": lambda *each: statistics.median(_numbers(each)),
    "STDEV": lambda *each: statistics.stdev(_numbers(each)),
    "PRODUCT": lambda *each: math.prod(_numbers(each) or [0]),
    "COUNT": lambda *each: sum(type(cell) is float for cell in _cells(each)),
    "COUNTA": lambda *each: sum(cell is not None for cell in _cells(each)),
    "SUMIF": lambda block, wanted, values=None: _sum(_where(values or block, block, wanted)),
    "SUMIFS": lambda *each: _sum(_where(*each)),
    "AVERAGEIF": lambda block, wanted, values=None: _average(_where(values or block, block, wanted)),
    "AVERAGEIFS": lambda *each: _average(_where(*each)),
    "COUNTIF": lambda block, wanted: len(_where(block, block, wanted).cells),
    "COUNTIFS": lambda *each: len(_where(each[0], *each).cells),
    "MINIFS": lambda *each: min(_numbers([_where(*each)]), default=0),
    "MAXIFS": lambda *each: max(_numbers([_where(*each)]), default=0),
    "SUMPRODUCT": _sumproduct,
    "VLOOKUP": _vlookup,
    "XLOOKUP": _xlookup,
    "MATCH": _match,
    "INDEX": _index,
    "ROUND": _rounding(ROUND_HALF_UP),
    "ROUNDUP": _rounding(ROUND_UP),
    "ROUNDDOWN": _rounding(ROUND_DOWN),
    "ABS": lambda value: abs(number(value)),
    "INT": lambda value: math.floor(number(value)),
    "MOD": lambda value, divisor: number(value) % number(divisor),
    "SQRT": lambda value: math.sqrt(number(value)),
    "POWER": lambda value, power: operate("^", value, power),
    "AND": lambda *each: min(_truths(each), key=bool) != 0,
    "OR": lambda *each: max(_truths(each), key=bool) != 0,
    "NOT": lambda value: not number(value),
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "ISBLANK": lambda block: scalar(block) is None,
    "ISNUMBER": lambda value: [type(cell) for cell in _cells([value])] == [float],
    "CONCATENATE": lambda *each: "".join(map(text, each)),
    "CONCAT": lambda *each: "".join(map(text, _cells(each))),
    "LEFT": lambda value, count=1.0: text(value)[: int(number(count))],
    "RIGHT": lambda value, count=1.0: text(value)[::-1][: int(number(count))][::-1],
    "MID": lambda value, start, count: text(value)[int(number(start)) - 1 :][: int(number(count))],
    "LEN": lambda value: len(text(value)),
    "UPPER": lambda value: text(value).upper(),
    "LOWER": lambda value: text(value).lower(),
    "TRIM": lambda value: re.sub(" +", " ", text(value)).strip(" "),
}
SUBTOTALS = {1: "AVERAGE", 2: "COUNT", 3: "COUNTA", 4: "MAX", 5: "MIN", 6: "PRODUCT", 7: "STDEV", 9: "SUM"}
LOOKUPS = ("VLOOKUP", "XLOOKUP", "MATCH", "INDEX")

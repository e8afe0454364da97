"""The rows and cells of an OpenDocument sheet, where one element can stand for many that are alike."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from .axis import Axis
from .plan import Plan
from .references import Area

OFFICE, TABLE, TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text"))
_CELL, _COVERED, _ROW, _COLUMN = (
    TABLE + name for name in ("table-cell", "covered-table-cell", "table-row", "table-column")
)
_LOOKS = (TABLE + "style-name", TABLE + "content-validation-name", OFFICE + "value-type", OFFICE + "currency")


def _count_key(element: Any) -> str:
    return TABLE + ("number-rows-repeated" if element.tag == _ROW else "number-columns-repeated")


def repeats(element: Any) -> int:
    return int(element.get(_count_key(element), 1))


def _set_repeats(element: Any, count: int) -> None:
    element.attrib.pop(_count_key(element), None)
    if count > 1:
        element.set(_count_key(element), str(count))


def cells_of(row: Any) -> Iterator[tuple[int, Any]]:
    """Yields each cell element with the first column that it stands for."""
    column = 0
    for cell in row.iterchildren(_CELL, _COVERED):
        yield column, cell
        column += repeats(cell)


def _singles(elements: Iterable[Any], count: int, parent: Any, tag: str) -> list[Any]:
    """Returns an element of its own for each of the first `count` places, splitting runs and adding what is missing."""
    found: list[Any] = []
    for element in list(elements):
        if len(found) >= count:
            break
        left = repeats(element)
        while left > 1 and len(found) < count:
            element.addprevious(single := copy.deepcopy(element))
            _set_repeats(single, 1)
            _set_repeats(element, left := left - 1)
            found.append(single)
        found += [element] * (len(found) < count)
    while len(found) < count:
        new = etree.SubElement(parent, tag)
        if found:
            found[-1].addnext(new)
        if tag == _ROW:
            etree.SubElement(new, _CELL)
        found.append(new)
    return found


def own_cell(row: Any, column: int) -> Any:
    return _singles(row.iterchildren(_CELL, _COVERED), column + 1, row, _CELL)[column]


class Grid:
    def __init__(self, table: Any) -> None:
        self.table = table
        elements = list(table.iter(_ROW))
        while elements and not any(
            len(cell) or cell.get(OFFICE + "value-type") or cell.get(TABLE + "formula") for cell in elements[-1]
        ):
            elements.pop()
        self.rows = [element for element in elements for _ in range(repeats(element))]
        """The element of each row, down to the last that is filled."""

    def split(self, count: int) -> list[Any]:
        self.rows = _singles(self.table.iter(_ROW), max(count, len(self.rows)), self.table, _ROW)
        return self.rows

    def own_row(self, number: int) -> Any:
        if number >= len(self.rows) or repeats(self.rows[number]) > 1:
            self.split(number + 1)
        return self.rows[number]

    def merge(self, area: Area) -> None:
        for row in range(area.top, area.bottom + 1):
            for column in range(area.left, area.right + 1):
                cell = own_cell(self.own_row(row), column)
                if (row, column) != area[:2]:
                    cell.tag = _COVERED
                else:
                    cell.set(TABLE + "number-rows-spanned", str(area.size[0]))
                    cell.set(TABLE + "number-columns-spanned", str(area.size[1]))


def rearrange(grid: Grid, plan: Plan) -> None:
    rows, columns = grid.split(max(plan.rows.stop + 1, plan.band.stop)), plan.columns
    if not columns.unchanged:
        for row in rows[plan.band.start : plan.band.stop]:
            cells = _singles(row.iterchildren(_CELL, _COVERED), columns.stop, row, _CELL)
            _reorder(cells, columns, {new: _like_neighbour(cells, columns, new) for new in _added(columns)})
            _absorb(row[-1], columns.shift)
        widths = _singles(grid.table.iter(_COLUMN), columns.stop, grid.table, _COLUMN)
        _reorder(widths, columns, {new: grid.table.makeelement(_COLUMN) for new in _added(columns)})
        _absorb(list(grid.table.iter(_COLUMN))[-1], columns.shift)
    new_rows = {new: _blank_row(rows[plan.models[new]] if new in plan.models else None) for new in _added(plan.rows)}
    _reorder(rows, plan.rows, new_rows)
    _absorb(max(grid.table.iter(_ROW), key=repeats), plan.rows.shift)
    grid.rows = []
    grid.split(len(rows) + plan.rows.shift)


def _added(axis: Axis) -> list[int]:
    return [new for new, old in enumerate(axis.sources, axis.start) if old is None]


def _like_neighbour(cells: list[Any], columns: Axis, new: int) -> Any:
    """A new heading looks like the one to its left. The style of a figure would bring its number format along."""
    left = next((old for at in range(new - 1, -1, -1) if (old := columns.source(at)) is not None), 0)
    style = cells[left].get(TABLE + "style-name") if cells[left].get(OFFICE + "value-type") == "string" else None
    return cells[left].makeelement(_CELL, {TABLE + "style-name": style} if style else {})


def _blank_row(model: Any) -> Any:
    row = etree.Element(_ROW, {key: model.get(key) for key in _LOOKS if model is not None and model.get(key)})
    for _, cell in () if model is None else cells_of(model):
        _set_repeats(
            etree.SubElement(row, _CELL, {key: cell.get(key) for key in _LOOKS[:2] if cell.get(key)}), repeats(cell)
        )
    if not len(row):
        etree.SubElement(row, _CELL)
    return row


def _absorb(filler: Any, shift: int) -> None:
    """Empty runs pad a sheet to its greatest size, so one of them must shrink by what was inserted."""
    if 0 < shift < repeats(filler) and repeats(filler) > 900 and not "".join(filler.itertext()):
        _set_repeats(filler, repeats(filler) - shift)


def _reorder(elements: list[Any], axis: Axis, new: dict[int, Any]) -> None:
    """Puts the elements in the axis's order. Each place stays in the group that it was in."""
    marks: dict[int, Any] = {}
    for old in range(axis.start, max(axis.stop, min(axis.start + 1, len(elements)))):
        elements[old].addprevious(marks.setdefault(old, etree.Comment()))
        if old < axis.stop:
            elements[old].getparent().remove(elements[old])
    slots, mark = iter(sorted(old for old in axis.sources if old is not None)), marks[axis.start]
    for position, source in enumerate(axis.sources, axis.start):
        mark = mark if source is None else marks[next(slots)]
        mark.addprevious(new[position] if source is None else elements[source])
    for mark in marks.values():
        (parent := mark.getparent()).remove(mark)
        if not len(parent) and parent.tag != _ROW:
            parent.getparent().remove(parent)

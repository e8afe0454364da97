"""Moves a sheet's cells, and everything in an .xlsx workbook that is tied to their places."""

import copy
import re
from typing import Any

from .plan import NEW_FILE
from .references import MAX_COLUMNS, MAX_ROWS, Area, Mover, change_areas
from .text import EditError
from .xlsx_package import Styles, XlsxPackage, add_child
from .xlsx_sheet import Sheet

_RULES = ("conditionalFormatting", "dataValidation", "protectedRange", "ignoredError")
_RANGES = ("dimension", "autoFilter", "sortState", "sortCondition", "table")
_ATTACHED = ("mergeCell", "hyperlink", "comment", "threadedComment")
_NEVER_EMPTY = (
    *("mergeCells", "hyperlinks", "dataValidations", "protectedRanges", "ignoredErrors", "sortState"),
    *("conditionalFormattings", "sparklines", "sparklineGroups", "ext", "extLst"),
)
_NOTE_SHAPE = re.compile(rb"<((?:\w+:)?shape)\s(?:(?!<(?:\w+:)?shape\s).)*?</\1>", re.DOTALL)
_NOTE_CELL = re.compile(rb"(Row>)\s*(\d+)\s*(</[\w:]+>\s*<(?:\w+:)?Column>)\s*(\d+)")


def _find(root: Any, *names: str) -> list[Any]:
    return list(root.iter(*("{*}" + name for name in names)))


def _name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


def _remove(element: Any) -> None:
    if (parent := element.getparent()) is None:
        return
    parent.remove(element)
    if "count" in parent.attrib:
        parent.set("count", str(len(parent)))
    if not len(parent) and _name(parent) in _NEVER_EMPTY:
        _remove(parent.getparent() if _name(parent) == "sparklines" else parent)


def move_cells(sheet: Sheet, mover: Mover, styles: Styles) -> None:
    plan, columns = mover.plan, mover.plan.columns
    sheet.close()
    for number in () if columns.unchanged else [number for number in plan.band if number in sheet.rows]:
        row, cells = sheet.edit(number)
        moved = {new: cell for old, cell in cells.items() if (new := columns.moved(old)) is not None}
        for column in (column for column in columns.placed if columns.source(column) is None):
            if (neighbour := moved.get(column - 1, moved.get(column + 1))) is not None and neighbour.get("s"):
                moved[column] = add_child(row, "c", s=str(styles.with_format(int(neighbour.get("s")), "General") or 0))
        cells.clear()
        cells.update({column: cell for column, cell in moved.items() if column < MAX_COLUMNS})

    looks = {}
    for model in set(plan.models.values()):
        row, cells = sheet.read(model)
        own = {key: value for key, value in row.items() if key not in ("r", "hidden", "collapsed")}
        looks[model] = own, {column: cells[column].get("s") for column in columns.placed if column in cells}
    sheet.renumber({old: new for old in sheet.rows if (new := plan.rows.moved(old)) is not None and new < MAX_ROWS})
    for number, model in plan.models.items():
        sheet.edit(number)[0].attrib.update(looks[model][0])
        for column, style in looks[model][1].items():
            if style:
                sheet.cell(number, column).set("s", style)
    if not columns.unchanged:
        _move_widths(sheet.root, mover)
    for each in sheet.root.iterfind("{*}rowBreaks/{*}brk"):
        each.set("id", str(plan.rows.slot(int(each.get("id", 0)))))


def _move_widths(root: Any, mover: Mover) -> None:
    for holder in root.findall("{*}cols"):
        places = {}
        for each in holder:
            for old in range(int(each.get("min")) - 1, int(each.get("max"))):
                if (new := mover.plan.columns.moved(old)) is not None and new < MAX_COLUMNS:
                    places[new] = each
        holder.clear()
        for column, each in sorted(places.items()):
            if places.get(column - 1) is not each:
                holder.append(copy.copy(each))
                holder[-1].set("min", str(column + 1))
            holder[-1].set("max", str(column + 1))
        if not places:
            _remove(holder)


def move_sheet_parts(package: XlsxPackage, part: str, mover: Mover) -> None:
    """Moves the named tables, comments, pictures and charts of the edited sheet."""
    for kind in ("table", "comments", "threadedComment"):
        for name in package.linked(part, kind).values():
            _move_areas(package.tree(name), mover)
    for name in package.linked(part, "pivotTable").values():
        for each in _find(package.tree(name), "location"):
            each.set("ref", str(mover.area(Area.parse(each.get("ref")), False, exact=False) or each.get("ref")))
    for name in package.linked(part, "drawing").values():
        for anchor in _find(package.tree(name), "twoCellAnchor", "oneCellAnchor"):
            _move_drawing(anchor, mover)

    def note(shape: re.Match[bytes]) -> bytes:
        if not (at := _NOTE_CELL.search(shape[0])):
            return shape[0]
        cell = mover.cell(int(at[2]), int(at[4]))
        return shape[0].replace(at[0], b"%s%d%s%d" % (at[1], cell[0], at[3], cell[1])) if cell else b""

    for name in package.linked(part, "vmlDrawing").values():  # Not always well-formed XML.
        package.parts[name] = _NOTE_SHAPE.sub(note, package.parts[name])


def _move_drawing(anchor: Any, mover: Mover) -> None:
    """A picture in a record's cell goes with the record. Anything else keeps its distance from the table."""
    plan = mover.plan
    rows, columns = anchor.findall("*/{*}row"), anchor.findall("*/{*}col")
    row, column = int(rows[0].text), int(columns[0].text)
    in_cell = int(rows[-1].text) <= row + 1 and anchor.find("{*}pic") is not None and column <= plan.columns.stop
    new = plan.rows.slot(row), plan.columns.slot(column) if row < plan.band.stop else column
    if in_cell and row in plan.rows.items:
        if (moved := plan.rows.moved(row)) is None:
            return _remove(anchor)
        new = mover.cell(row, column) or (moved, new[1])
    for elements, step in ((rows, new[0] - row), (columns, new[1] - column)):
        for element in elements:
            element.text = str(int(element.text) + step)


def _move_areas(root: Any, mover: Mover) -> None:
    for element in _find(root, *_RANGES, *_ATTACHED):
        if not element.get("ref"):
            continue
        old, kind = Area.parse(element.get("ref")), _name(element)
        new = mover.area(old, kind in _RANGES, kind in _RANGES, exact=False)
        if kind == "table" and new:
            new = _with_a_row(element, new)
            for formula in _find(element, "calculatedColumnFormula", "totalsRowFormula"):
                formula.text = change_areas(formula.text or "", mover.follow_rule(old, new))
        if new is None or (kind == "mergeCell" and new.size == (1, 1)):
            _remove(element)
            continue
        element.set("ref", str(new))
        for criterion in element.findall("{*}filterColumn"):
            if (cell := mover.cell(old.top, old.left + int(criterion.get("colId")))) is None:
                _remove(criterion)
            else:
                criterion.set("colId", str(cell[1] - new.left))

    for element in _find(root, *_RULES, "sparkline"):
        child = element.find("{*}sqref")
        olds = [Area.parse(each) for each in (element.get("sqref", "") if child is None else child.text).split()]
        news = [new for each in olds if (new := mover.area(each, exact=False))]
        if not news:
            _remove(element)
        elif child is None:
            element.set("sqref", " ".join(map(str, news)))
        else:
            child.text = " ".join(map(str, news))
        for formula in _find(element, "formula", "formula1", "formula2", "f") if news else ():
            if formula.text:
                formula.text = change_areas(formula.text, mover.follow_rule(olds[0], news[0]))


def _with_a_row(table: Any, area: Area) -> Area:
    """A named table has at least one row under its header, if only an empty one."""
    totals = int(table.get("totalsRowCount", 0))
    if area.size[0] > int(table.get("headerRowCount", 1)) + totals:
        return area
    if totals:
        raise EditError(f"the table {table.get('displayName')} would have totals and no rows. {NEW_FILE}")
    return area._replace(bottom=area.bottom + 1)


def move_ranges(package: XlsxPackage, sheets: dict[str, Any], mover: Mover) -> None:
    """Moves the ranges that rules, defined names, charts and pivot tables use, on whatever sheet those are."""

    def follow(element: Any, what: str, widen: bool = False) -> None:
        if element.text:
            element.text = change_areas(element.text, mover.follow(what, element.text, widen=widen))

    for name, root in sheets.items():
        if name == mover.sheet:
            _move_areas(root, mover)
        else:
            for formula in _find(root, "formula", "formula1", "formula2", "f"):
                follow(formula, f"a rule on the sheet {name}")
    for each in _find(package.tree(package.workbook), "definedName"):
        built_in = each.get("name").startswith("_xlnm.")  # Such as the print area and the filter's range.
        try:
            follow(each, f"the name {each.get('name')}", widen=built_in)
        except EditError:
            if not built_in:
                raise
            _remove(each)
    for name in package.parts:
        if re.search(r"charts/chart[^/]*\.xml$", name):
            for formula in _find(package.tree(name), "f"):
                follow(formula, "a chart")
    for name in package.linked(package.workbook, "pivotCacheDefinition").values():
        for source in _find(package.tree(name), "worksheetSource"):
            if source.get("ref"):
                change = mover.follow("a pivot table", "")
                source.set("ref", str(change(source.get("sheet"), Area.parse(source.get("ref")))))

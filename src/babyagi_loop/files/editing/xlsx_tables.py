"""Keeps Excel's named tables in step with their cells. Excel calls a workbook damaged where the two differ."""

import re
from typing import Any

from .plan import NEW_FILE
from .references import PIECES, Area, Mover, bracketed
from .text import EditError
from .xlsx_package import add_child

NewNames = dict[tuple[str, str], str | None]
"""By the names of a table and its column, in lower case, the column's new name. None if it is dropped."""


def update_tables(tables: list[Any], mover: Mover) -> NewNames:
    """Lists each table's columns as they will be. Its range is moved with the other ranges."""
    plan, renamed = mover.plan, NewNames()
    for table in tables:
        old, name = Area.parse(table.get("ref")), table.get("displayName")
        if old.top not in plan.band:
            continue
        if (new := mover.area(old, widen=True, exact=False)) is None:
            raise EditError(f"nothing would be left of the table {name}. {NEW_FILE}")
        listed = table.find("{*}tableColumns")
        columns = dict(enumerate(listed.iterfind("{*}tableColumn"), old.left))
        titles = plan.cells.get(new.top, {}) if table.get("headerRowCount") != "0" else {}
        number, order = max(int(each.get("id")) for each in columns.values()), []
        for position in range(new.left, new.right + 1):
            if (column := columns.pop(plan.columns.source(position), None)) is None:  # type: ignore[arg-type]
                column = add_child(listed, "tableColumn", id=str(number := number + 1), name=f"Column{number}")
            if position in titles:
                renamed[name.casefold(), column.get("name").casefold()] = str(titles[position])
                column.set("name", str(titles[position]).replace("\n", "_x000a_"))
            order.append(column)
        if len({column.get("name").casefold() for column in order} - {""}) < len(order):
            raise EditError(f"the columns of the table {name} need names that differ. Rename them.")
        renamed |= {(name.casefold(), column.get("name").casefold()): None for column in columns.values()}
        listed[:] = order
        listed.set("count", str(len(order)))
    return renamed


def rename_fields(formula: str, names: NewNames, within: str, what: str) -> str:
    """Rewrites references such as Stock[price]. One with no table's name means the table `within`."""

    def reference(match: re.Match[str]) -> str:
        if match["fields"] is None:
            return match[0]

        def field(inner: re.Match[str]) -> str:
            key = ((match["table"] or within).casefold(), re.sub("'(.)", r"\1", inner[2]).casefold())
            if key not in names:
                return inner[0]
            if (new := names[key]) is None:
                raise EditError(f"{what} uses {match[0]}, which would be deleted. Keep that column. Or: {NEW_FILE}")
            return f"[{inner[1]}" + re.sub(r"(['#\[\]])", r"'\1", new) + "]"

        old = f"{match['table']}[{bracketed(match['fields'])}]"
        new = re.sub(r"\[(@?)((?:'.|[^\[\]])*+)\]", field, old)
        return match[0] if new == old else new

    return PIECES.sub(reference, formula)

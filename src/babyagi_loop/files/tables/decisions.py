"""What `read_table` decided about a file, as a small dict that JSON can hold."""

from collections.abc import Mapping, Sequence
from typing import Any

from .columns import Column
from .delimited import NO_SEPARATOR
from .grid import Grid, Reason, SetAside
from .sources import Source

_MAX_LISTED = 20
_MAX_COLUMNS = 200


def decisions_of(
    source: Source, grid: Grid, columns: Sequence[Column], rows: int, filled: Mapping[str, int]
) -> dict[str, Any]:
    """Rows count from 1 here, as a person counts them."""
    dates = {column.read_flipped for column in columns if column.kind == "date"} - {None}
    marks = {column.read_flipped for column in columns if column.kind != "date"} - {None}
    aside = [each for each in grid.set_aside if each.reason != Reason.OTHER_TABLE]
    # Rows that hold figures come first, so that many titles cannot push them off the list.
    listed = sorted(aside, key=lambda each: each.reason not in (Reason.TOTAL, Reason.BALANCE))[:_MAX_LISTED]
    tables = [
        f"table={number}: {', '.join(other.names)[:80]} ({len(other.rows)} rows)"
        for number, other in enumerate(source.grids)
        if other.columns is not grid.columns
    ]
    return {
        "encoding": source.encoding or None,
        "separator": source.separator.strip(NO_SEPARATOR) or None,
        "date_order": "day first" if True in dates else "month first" if dates else None,
        "decimal": "," if True in marks else "." if marks else None,
        "sheet": source.sheet,
        "other_sheets": list(source.other_sheets[:_MAX_LISTED]),
        "other_tables": tables[:_MAX_LISTED],
        "rows": rows,
        "set_aside_count": len(aside),
        "set_aside": [_entry(each) for each in sorted(listed, key=lambda each: each.row)],
        "unsure": [_entry(each) for each in grid.unsure[:_MAX_LISTED]],
        "columns": {c.name: {"kind": c.kind, "filled": filled.get(c.name)} for c in columns[:_MAX_COLUMNS]},
    }


def _entry(row: SetAside) -> dict[str, Any]:
    return {"row": row.row + 1, "reason": row.reason.value, "text": row.text}

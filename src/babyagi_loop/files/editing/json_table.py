"""Puts a frame's rows into the list of records in a JSON document."""

import math
from collections.abc import Iterator
from typing import Any

from ..tables.reading import Located
from .matching import Draft, match
from .plan import stored_columns
from .spelling import Speller
from .values import is_number


def record_lists(data: Any, key: str = "") -> Iterator[tuple[str, list[Any]]]:
    """Yields each list of objects with the key that it stands under."""
    if isinstance(data, list) and all(isinstance(item, dict) for item in data):
        yield key, data
    elif isinstance(data, dict):
        for name, value in data.items():
            yield from record_lists(value, name)


def new_records(records: list[dict[str, Any]], found: Located, draft: Draft) -> list[dict[str, Any]]:
    """A cell that the frame did not change keeps its value, and stays absent if it was."""
    stored = stored_columns(found)
    matched = match(stored, draft)
    sources = [None if place is None else stored[place] for place in matched.columns]
    order = [place for place in matched.columns if place is not None]
    result: list[dict[str, Any]] = [{} for _ in matched.rows]
    for index, (name, values, source) in enumerate(zip(draft.names, draft.columns, sources, strict=True)):
        key = source.name if source else None
        changed = set(matched.changed.get(index, range(len(values))))
        present = [record[key] for record in records if key in record]
        kinds = {type(value) for value in present if value not in (None, "")}
        spell = Speller(source.column, ".") if source and kinds == {str} and source.column.kind != "text" else None
        optional = 0 < len(present) < len(records)
        for row, place in enumerate(matched.rows):
            if place is not None and row not in changed:
                if key in records[place]:
                    result[row][name] = records[place][key]
            elif (value := values[row]) is not None:
                result[row][name] = spell(value) if spell else _json_value(value, whole=kinds == {int})
            elif not optional or (place is not None and key in records[place]):
                result[row][name] = None
    if order == sorted(order):  # Records need not agree on the order of their keys.
        names = {source.name: name for source, name in zip(sources, draft.names, strict=True) if source}
        for row, place in enumerate(matched.rows):
            if place is not None:
                own = [names[key] for key in records[place] if names.get(key) in result[row]]
                known = set(own)
                keys = iter(own)
                result[row] = {key: result[row][key] for key in [next(keys) if k in known else k for k in result[row]]}
    return result


def _json_value(value: Any, whole: bool) -> Any:
    if not is_number(value) or isinstance(value, int):
        return value
    return None if not math.isfinite(value) else int(value) if whole and value.is_integer() else float(f"{value:.15g}")

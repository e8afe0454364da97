"""Finds the cells that the ruled lines of a page enclose, with pdfplumber's table finder."""

from typing import Any

from .layout import Box

_NEAR = 3
_MAX_CROSSINGS = 10_000


def grids(strokes: list[Box]) -> list[list[Box]]:
    """Returns the cells of each grid that the level and upright strokes make."""
    edges = [edge for edge in map(_edge, strokes) if min(sides := (edge["width"], edge["height"])) < 1 < max(sides) / 3]
    if len({edge["orientation"] for edge in edges}) < 2 or len(edges) < 4:
        return []
    from pdfplumber import table

    edges = table.merge_edges(edges, _NEAR, _NEAR, _NEAR, _NEAR)
    level, upright = ([edge for edge in edges if edge["orientation"] == way] for way in "hv")
    if len(level) * len(upright) > 10 * _MAX_CROSSINGS:
        return []
    for rule in upright:
        edges += _sides(rule, level)
    crossings = table.edges_to_intersections(table.merge_edges(edges, _NEAR, _NEAR, _NEAR, _NEAR), _NEAR, _NEAR)
    return table.cells_to_tables(table.intersections_to_cells(crossings)) if len(crossings) < _MAX_CROSSINGS else []


def _sides(rule: dict[str, Any], level: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Returns upright edges at the ends of the level rules that an upright one crosses. Many tables are open there."""
    crossed = [
        edge
        for edge in level
        if edge["x0"] + _NEAR < rule["x0"] < edge["x1"] - _NEAR
        and rule["top"] - _NEAR < edge["top"] < rule["bottom"] + _NEAR
    ]
    ends = (max(edge["x0"] for edge in crossed), min(edge["x1"] for edge in crossed)) if len(crossed) > 1 else ()
    return [_edge((x, rule["top"], x, rule["bottom"])) for x in ends]


def _edge(box: Box) -> dict[str, Any]:
    left, top, right, bottom = box
    size = {"width": right - left, "height": bottom - top, "orientation": "v" if bottom - top > right - left else "h"}
    return {"x0": left, "x1": right, "top": top, "doctop": top, "bottom": bottom, **size}

"""Digests what a figure plots, so that two programs can agree on a chart without agreeing on its pixels."""

from __future__ import annotations

import hashlib
import numbers
import os
import sys
from collections.abc import Iterator
from typing import Any

import numpy

from .audit import Audit, relative
from .fonts import Fallbacks

Series = tuple[str, list[tuple[str, ...]]]


def install(figure_class: Any, audit: Audit) -> None:
    save, fallbacks = figure_class.savefig, Fallbacks()
    fallbacks.install()

    def savefig(self: Any, fname: Any, **options: Any) -> None:
        save(self, fname, **options)
        path = fname if isinstance(fname, (str, os.PathLike)) else getattr(fname, "name", "")
        if path is fname and not options.get("format") and not os.path.splitext(path)[1]:
            path = f"{os.fspath(path).rstrip('.')}.{self.canvas.get_default_filetype()}"
        if path and (name := relative(path)):
            fallbacks.report_missing(self, name)
            try:
                found = digest(self)
            except Exception:  # A figure that cannot be digested was still saved; it just gives no evidence.
                return
            audit.note("chart", name, found)

    figure_class.savefig = savefig


def keep_line_labels(line_plot: Any) -> None:
    """Pandas draws a line over categories at 0, 1, 2 and so on, and names only those that get a tick."""
    finish = line_plot._post_plot_logic

    def finish_and_keep(self: Any, axes: Any, data: Any) -> None:
        finish(self, axes, data)
        if getattr(self, "_need_to_set_index", False):
            axes.xaxis.categories = {float(place): str(name) for place, name in enumerate(data.index)}

    line_plot._post_plot_logic = finish_and_keep


def digest(figure: Any) -> str:
    series = [one for axes in figure.axes if axes.get_label() != "<colorbar>" for one in _series(axes) if one[1]]
    return hashlib.sha256(repr(sorted(series)).encode()).hexdigest()[:32] if series else ""


def _series(axes: Any) -> Iterator[Series]:
    from matplotlib.collections import PathCollection, QuadMesh
    from matplotlib.container import BarContainer
    from matplotlib.patches import Polygon, StepPatch, Wedge

    x_names, y_names = _names(axes.xaxis), _names(axes.yaxis)
    bars = []
    for container in axes.containers:
        if isinstance(container, BarContainer):
            upright = container.orientation != "horizontal"
            for bar in container:
                x, y = bar.get_center()
                name = _name(x, x_names, 0.5) if upright else _name(y, y_names, 0.5)
                bars.append((name, _text(bar.get_height() if upright else bar.get_width())))
    yield "bars", sorted(bars)
    wedges = [patch for patch in axes.patches if isinstance(patch, Wedge)]
    yield "pie", sorted((_text(w.get_label()), f"{(w.theta2 - w.theta1) / 360:.4f}") for w in wedges)
    for line in axes.lines:
        xs, ys = (numpy.asarray(values).ravel() for values in line.get_data())
        if hasattr(axes, "freq") and xs.dtype.kind == "i":  # Pandas draws regular dates as numbered periods.
            xs = sys.modules["pandas"].PeriodIndex.from_ordinals(xs, freq=axes.freq)
        points = [(_name(x, x_names), _name(y, y_names)) for x, y in zip(xs, ys, strict=False)]
        yield ("scatter", sorted(points)) if line.get_linestyle() == "None" else ("line", list(points))
    for collection in axes.collections:
        if isinstance(collection, PathCollection):
            offsets = numpy.ma.filled(collection.get_offsets(), numpy.nan)
            yield "scatter", sorted((_name(x, x_names), _name(y, y_names)) for x, y in offsets)
        elif isinstance(collection, QuadMesh):
            yield "grid", _rows(collection.get_array())
        else:
            yield "shape", [row for path in collection.get_paths() for row in _rows(path.vertices)]
    for patch in axes.patches:
        if isinstance(patch, (Polygon, StepPatch)):
            yield "shape", _rows(patch.get_path().vertices)
    for image in axes.images:
        yield "grid", _rows(image.get_array())


def _names(axis: Any) -> dict[float, str]:
    """Returns the category at each position of an axis, or nothing if the axis is a scale."""
    from matplotlib.category import StrCategoryFormatter
    from matplotlib.ticker import FixedFormatter, FixedLocator

    if hasattr(axis, "categories"):
        return dict(axis.categories)
    labelled = isinstance(axis.get_major_formatter(), (StrCategoryFormatter, FixedFormatter))
    if not labelled and not isinstance(axis.get_major_locator(), FixedLocator):
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _name(value: Any, names: dict[float, str], reach: float = 0) -> str:
    if names and isinstance(value, numbers.Real):
        at = float(value)
        nearest = at if at in names or not reach else min(names, key=lambda place: abs(place - at))
        if abs(nearest - at) <= reach and names.get(nearest):
            return _text(names[nearest])
    return _text(value)


def _rows(array: Any) -> list[tuple[str, ...]]:
    """Grids and outlines can be huge, so they are rounded and hashed in one piece."""
    values: Any = numpy.ma.filled(numpy.ma.asarray(array, dtype="float32"), numpy.nan)
    return [(hashlib.sha256(values.tobytes()).hexdigest(),)] if values.size else []


def _text(value: Any) -> str:
    """Returns the same text for 2024, 2024.0 and "2024", and for a moment in any of its types."""
    value = getattr(value, "start_time", value)
    if isinstance(value, numpy.datetime64) or hasattr(value, "toordinal"):
        return str(value).replace(" ", "T").partition(".")[0].removesuffix("T00:00:00")
    try:
        return f"{round(float(value), 9) + 0.0:.7g}"
    except (TypeError, ValueError):
        return "" if str(value).startswith("_child") else str(value).removesuffix(" 00:00:00")

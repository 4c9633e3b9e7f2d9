"""Reads back the numbers that a finished figure plots."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge
from matplotlib.ticker import ScalarFormatter

from ttt.figures.contents import figure_of, tick_names

_DATE_FORMATTERS = (dates.AutoDateFormatter, dates.ConciseDateFormatter, dates.DateFormatter)


def numbers(drawn: Any) -> pd.DataFrame:
    """The numbers in a figure or Axes: yours, or one of `ttt.plots`.

    >>> ttt.figures.numbers(ttt.figures.draw("outcomes"))["games"].tolist()
    [131184, 77904, 46080]
    """
    axes = [drawn] if isinstance(drawn, Axes) else figure_of(drawn).axes
    panels = {}
    for index, ax in enumerate(axes, 1):
        table = vars(ax).get("ttt_numbers")
        if table is None and ax.get_label() != "<colorbar>":
            table = _read_back(ax)
        if table is not None and not table.empty:
            name = ax.get_title().replace("\n", " ") or str(index)
            panels[f"{name} ({index})" if name in panels else name] = table
    if len(panels) > 1:
        return pd.concat(panels, names=["panel"])  # type: ignore[no-any-return]
    return next(iter(panels.values()), pd.DataFrame())


def _read_back(ax: Axes) -> pd.DataFrame:
    panels = [ax, *ax.figure.axes]  # a grid labels only its outer panels
    x = next(filter(None, (each.get_xlabel() for each in panels)), "x")
    y = next(filter(None, (each.get_ylabel() for each in panels)), "y")
    is_grid = ax.images or any(isinstance(each, QuadMesh) for each in ax.collections)
    names = [y, x, "value"] if is_grid else ["series", x, y]
    return pd.DataFrame(_marks(ax), columns=names if len(set(names)) == 3 else ["series", "x", "y"])


def _marks(ax: Axes) -> Iterator[tuple[Any, ...]]:
    """(series, x, y) for each bar, point, slice and shaded cell of any chart."""
    x_names, y_names = (_category_names(axis) for axis in (ax.xaxis, ax.yaxis))
    legend = ax.get_legend() or next(iter(ax.figure.legends), None)
    keys = zip(legend.legend_handles, legend.texts, strict=True) if legend else []
    named = {_rgba(_colour(handle)): text.get_text() for handle, text in keys}

    def series(colour: Any, label: Any) -> str:
        # seaborn leaves its artists unlabelled; only the legend's colours name them.
        return named.get(_rgba(colour), "") if str(label).startswith("_") else str(label)

    def point(x: float, y: float) -> tuple[Any, Any]:
        return x_names.get(x, _dated(ax.xaxis, x)), y_names.get(y, _dated(ax.yaxis, y))

    for group in (each for each in ax.containers if isinstance(each, BarContainer)):
        upright = group.orientation == "vertical"
        axis, names = (ax.xaxis, x_names) if upright else (ax.yaxis, y_names)
        for bar, size in zip(group, group.datavalues, strict=False):  # type: ignore[arg-type]
            middle = bar.get_center()[0 if upright else 1]
            place = names.get(round(middle), _dated(axis, middle))
            name = series(_colour(bar), group.get_label())
            yield name, *((place, size) if upright else (size, place))
    for line in _data_lines(ax):
        name = series(_colour(line), line.get_label())
        for x, y in np.asarray(line.get_xydata()):
            if not np.isnan(y):
                yield name, *point(x, y)
    for wedge in (patch for patch in ax.patches if isinstance(patch, Wedge)):
        yield "share", wedge.get_label(), (wedge.theta2 - wedge.theta1) / 360
    for drawn in (*ax.collections, *ax.images):
        if isinstance(drawn, PathCollection):
            colours = list(drawn.get_facecolor()) or ["none"]
            hues = cycle(series(colour, drawn.get_label()) or "points" for colour in colours)
            for (x, y), hue in zip(np.asarray(drawn.get_offsets()), hues, strict=False):
                yield hue, *point(x, y)
        elif isinstance(drawn, QuadMesh) or drawn in ax.images:
            for (row, col, *_), value in np.ndenumerate(np.asarray(drawn.get_array())):
                yield y_names.get(row + 0.5, row), x_names.get(col + 0.5, col), value


def _data_lines(ax: Axes) -> Iterator[Line2D]:
    """The lines that are not reference lines, error bars or whiskers."""
    caps = [cap for each in ax.containers if isinstance(each, ErrorbarContainer) for cap in each[1]]
    for line in ax.lines:
        points = np.asarray(line.get_xydata())
        steps = np.nan_to_num(np.diff(points, axis=0))
        # seaborn draws its error bars as unnamed lines that run only along the axes.
        is_whisker = ax.patches and str(line.get_label())[:1] == "_" and not steps.all(axis=1).any()
        if line.get_transform() == ax.transData and line not in caps and not is_whisker:
            yield line


def _category_names(axis: Any) -> dict[float, str]:
    """Ticks that are only placed by hand, or are dates, do not name what is near them."""
    is_numeric = isinstance(axis.get_major_formatter(), ScalarFormatter) or _has_dates(axis)
    return {} if is_numeric else tick_names(axis)


def _has_dates(axis: Any) -> bool:
    return isinstance(axis.get_major_formatter(), _DATE_FORMATTERS)


def _dated(axis: Any, place: float) -> Any:
    return dates.num2date(place).replace(tzinfo=None) if _has_dates(axis) else place  # type: ignore[no-untyped-call]


def _colour(artist: Any) -> Any:
    return artist.get_facecolor() if hasattr(artist, "get_facecolor") else artist.get_color()


def _rgba(colour: Any) -> bytes:
    return to_rgba_array(colour).tobytes()

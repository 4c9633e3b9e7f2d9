"""Reads a finished figure back: the numbers that it plots, and a digest of all that it shows."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import Wedge
from matplotlib.ticker import FixedLocator

UNCHECKED = "unchecked"  # as a figure's gid, leaves out of the digest what changes on every run


def figure_of(drawn: Any) -> Figure:
    """The figure of an Axes or a seaborn grid, or the figure itself."""
    figure = getattr(drawn, "figure", None)
    if not isinstance(figure, Figure):
        raise ValueError(f"expected a matplotlib Figure or Axes, not a {type(drawn).__name__}")
    return figure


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


def title_of(figure: Figure) -> str:
    titles = [ax.get_title(side) for ax in figure.axes[:1] for side in ("left", "center")]
    return " ".join((figure.get_suptitle() or "".join(titles)).split())


def describe(figure: Figure) -> str:
    """Text that changes whenever the chart does. nbval compares this, as it ignores pictures."""
    if figure.get_gid() == UNCHECKED:
        return f"<Figure: {title_of(figure)}>"
    digest = sha256()
    for item in (item for ax in figure.axes for item in _shown(ax)):
        values = np.asarray(item).ravel()
        # Six figures hide the rounding differences between machines.
        words = [f"{round(n, 9) + 0:.6g}" for n in values] if values.dtype.kind in "fiu" else values
        digest.update(" ".join(map(str, words)).encode() + b"|")
    labels = dict.fromkeys(" ".join(t.get_text().split()) for ax in figure.axes for t in ax.texts)
    shown = "; ".join(filter(None, labels))
    return f"<Figure {digest.hexdigest()[:12]}: {title_of(figure)}>\n{shown}".strip()


def _shown(ax: Axes) -> Iterator[Any]:
    yield [ax.get_title(), ax.get_xlabel(), ax.get_ylabel(), ax.get_xscale(), ax.get_yscale()]
    yield [*ax.get_xlim(), *ax.get_ylim()]
    yield from (list(_tick_names(axis).values()) for axis in (ax.xaxis, ax.yaxis))
    if legend := ax.get_legend():
        yield [text.get_text() for text in legend.texts]
    for text in ax.texts:
        yield from (text.get_text(), text.get_position())
    for line in ax.lines:
        yield from (line.get_xydata(), to_rgba_array(line.get_color()), line.get_linestyle())
    for patch in ax.patches:
        yield patch.get_patch_transform().transform(patch.get_path().vertices)
        yield patch.get_facecolor()
    for collection in ax.collections:
        shades = collection.get_array()
        yield collection.get_offsets()
        yield collection.get_facecolor() if shades is None else shades
        yield from (path.vertices for path in collection.get_paths())
    yield from (image.get_array() for image in ax.images)


def _tick_names(axis: Any) -> dict[float, str]:
    """The names along an axis of categories; nothing for an axis of numbers."""
    if not isinstance(axis.get_major_locator(), FixedLocator) and axis.get_units() is None:
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))


def _read_back(ax: Axes) -> pd.DataFrame:
    panels = [ax, *ax.figure.axes]  # a grid labels only its outer panels
    x = next(filter(None, (each.get_xlabel() for each in panels)), "x")
    y = next(filter(None, (each.get_ylabel() for each in panels)), "y")
    is_grid = ax.images or any(isinstance(each, QuadMesh) for each in ax.collections)
    names = [y, x, "value"] if is_grid else ["series", x, y]
    return pd.DataFrame(_marks(ax), columns=names if len(set(names)) == 3 else ["series", "x", "y"])


def _marks(ax: Axes) -> Iterator[tuple[Any, ...]]:
    """(series, x, y) for each bar, point, slice and shaded cell of any chart."""
    x_names, y_names = _tick_names(ax.xaxis), _tick_names(ax.yaxis)
    groups = [each for each in ax.containers if isinstance(each, BarContainer)]
    legend = ax.get_legend() or next(iter(ax.figure.legends), None)
    keys = zip(legend.legend_handles, legend.texts, strict=True) if legend else []
    named = {_colour(handle): text.get_text() for handle, text in keys}

    def series(artist: Any, label: Any) -> str:
        # seaborn leaves its artists unlabelled; only the legend's colours name them.
        return named.get(_colour(artist), "") if str(label).startswith("_") else str(label)

    for group in groups:
        upright = group.orientation == "vertical"
        for bar, size in zip(group, group.datavalues, strict=False):  # type: ignore[arg-type]
            middle = bar.get_center()[0 if upright else 1]
            place = (x_names if upright else y_names).get(round(middle), middle)
            yield series(bar, group.get_label()), *((place, size) if upright else (size, place))
    # Beside bars or boxes, lines with no name are error bars and whiskers, not data.
    for line in (each for each in ax.lines if not ax.patches or str(each.get_label())[0] != "_"):
        for x, y in np.asarray(line.get_xydata()):
            if not np.isnan(y):
                yield series(line, line.get_label()), x_names.get(x, x), y_names.get(y, y)
    for wedge in (patch for patch in ax.patches if isinstance(patch, Wedge)):
        yield "share", wedge.get_label(), (wedge.theta2 - wedge.theta1) / 360
    for drawn in (*ax.collections, *ax.images):
        if isinstance(drawn, PathCollection):
            yield from (("points", x, y) for x, y in np.asarray(drawn.get_offsets()))
        elif isinstance(drawn, QuadMesh) or drawn in ax.images:
            for (row, col, *_), value in np.ndenumerate(np.asarray(drawn.get_array())):
                yield y_names.get(row + 0.5, row), x_names.get(col + 0.5, col), value


def _colour(artist: Any) -> bytes:
    colour = artist.get_facecolor() if hasattr(artist, "get_facecolor") else artist.get_color()
    return to_rgba_array(colour).tobytes()

"""What a finished figure says: its title, and a digest of all that it shows."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

UNCHECKED = "unchecked"  # as a figure's gid, leaves out of the digest what changes on every run


def figure_of(drawn: Any) -> Figure:
    """The figure of an Axes or a seaborn grid, or the figure itself."""
    figure = getattr(drawn, "figure", None)
    if not isinstance(figure, Figure):
        raise ValueError(f"expected a matplotlib Figure or Axes, not a {type(drawn).__name__}")
    return figure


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
    yield from (list(tick_names(axis).values()) for axis in (ax.xaxis, ax.yaxis))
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


def tick_names(axis: Any) -> dict[float, str]:
    """The names along an axis of categories; nothing for an axis of numbers."""
    if not isinstance(axis.get_major_locator(), FixedLocator) and axis.get_units() is None:
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(places, axis.get_major_formatter().format_ticks(places), strict=True))

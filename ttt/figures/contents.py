"""What a finished figure says: its title, and a digest of all that it shows."""

from collections.abc import Iterator
from hashlib import sha256
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import Collection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.spines import Spine
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator

from ttt.plots.lettering import Reworded

UNCHECKED = "unchecked"  # as a figure's gid, leaves out of the digest what changes on every run


def figure_of(drawn: Any) -> Figure:
    """The whole figure of an Axes, an array of them, a subfigure or a seaborn grid or Plot."""
    part = drawn
    if isinstance(drawn, np.ndarray | list | tuple | dict):
        parts = list(drawn.values()) if isinstance(drawn, dict) else np.ravel(drawn)
        if len(figures := {figure_of(each) for each in parts}) != 1:
            raise ValueError(f"expected the Axes of one figure, not of {len(figures)}")
        return figures.pop()
    if type(drawn).__module__.startswith("seaborn._core"):  # a Plot, or the result of its plot()
        part = (drawn.plot() if hasattr(drawn, "plot") else drawn)._figure
    figure = getattr(part, "figure", None)
    if not isinstance(figure, Figure | SubFigure):
        raise ValueError(f"expected a chart or a table, not a {type(drawn).__name__}")
    return figure.get_figure(root=True)


def title_of(figure: Figure) -> str:
    titles = [ax.get_title(side) for ax in figure.axes[:1] for side in ("left", "center")]
    return " ".join((figure.get_suptitle() or "".join(titles)).split())


def describe(figure: Figure) -> str:
    """Text that changes whenever the chart does. nbval compares this, as it ignores pictures."""
    if figure.get_gid() == UNCHECKED:
        return f"<Figure: {title_of(figure)}>"
    digest = sha256()
    for item in (figure.get_size_inches(), *_shown(figure)):
        values = np.asarray(item)
        if values.dtype.kind in "fiu":
            # Six figures hide the rounding differences between machines.
            values = np.char.mod("%.6g", np.round(values.astype(float), 9) + 0)
        digest.update(" ".join(map(str, values.ravel().tolist())).encode() + b"|")
    labels = dict.fromkeys(" ".join(t.get_text().split()) for ax in figure.axes for t in ax.texts)
    shown = "; ".join(filter(None, labels))
    return f"<Figure {digest.hexdigest()[:12]}: {title_of(figure)}>\n{shown}".strip()


def _shown(artist: Any) -> Iterator[Any]:
    """The words, colours and shapes of all that is visible, but no place that the layout picks."""
    if not artist.get_visible():
        return
    children = artist.get_children()
    if isinstance(artist, Axes):
        yield [artist.axison, *artist.get_xlim(), *artist.get_ylim()]
        yield [artist.get_xscale(), artist.get_yscale()]
        yield from (text.get_position() for text in artist.texts)
    elif isinstance(artist, Axis):
        labels = artist.get_majorticklabels()  # brings the ticks up to date
        yield artist.get_majorticklocs()
        children = [artist.label, artist.get_offset_text(), *labels, *artist.get_gridlines()[:1]]
    elif isinstance(artist, Text) and artist.get_text():
        yield from (artist.get_text(), to_rgba_array(artist.get_color(), artist.get_alpha()))
        yield [artist.get_fontsize(), artist.get_rotation()]
        children = list(filter(None, [artist.get_bbox_patch()]))
    elif isinstance(artist, Line2D):
        colours = [artist.get_color(), artist.get_markerfacecolor()]
        yield from (artist.get_xydata(), to_rgba_array(colours, artist.get_alpha()))
        yield [artist.get_linestyle(), str(artist.get_marker()), str(artist.get_linewidth())]
    elif isinstance(artist, Patch):
        yield from (artist.get_facecolor(), artist.get_edgecolor(), str(artist.get_hatch()))
        if not isinstance(artist, FancyBboxPatch | Spine):
            yield artist.get_patch_transform().transform(artist.get_path().vertices)
    elif isinstance(artist, Collection):
        artist.update_scalarmappable()  # turns its numbers into colours
        yield from (artist.get_facecolor(), artist.get_edgecolor(), artist.get_offsets())
        yield from (path.vertices for path in artist.get_paths())
        yield getattr(artist, "get_sizes", list)()
    elif isinstance(artist, AxesImage):
        yield artist.to_rgba(np.ma.asarray(artist.get_array()))
    for child in children:
        yield from _shown(child)


def tick_names(axis: Any) -> dict[float, str]:
    """The names along an axis of categories; nothing for an axis of numbers."""
    if not isinstance(axis.get_major_locator(), FixedLocator) and axis.get_units() is None:
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(places, formatter_of(axis).format_ticks(places), strict=True))


def formatter_of(axis: Any) -> Any:
    """As it was before any change of words."""
    formatter = axis.get_major_formatter()
    return formatter.inner if isinstance(formatter, Reworded) else formatter

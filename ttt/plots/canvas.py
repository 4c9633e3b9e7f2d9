"""What every chart shares: its Axes, its type, its number formats and its record of the data."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure

from ttt.output import svg
from ttt.output.wording import count_words
from ttt.palette import COLOURS as COLOURS
from ttt.palette import INK, OTHER_FILLS
from ttt.plots.styles import SMALL, active, style

Format = str | Callable[[Any], str] | None
LABELS = {"X": "X wins", "O": "O wins", "draw": "draw"}
HUES = {"palette": COLOURS, "hue_order": list(COLOURS), "saturation": 1}
"""Options that give seaborn's bars the outcomes' own colours."""
_LARGEST_PANEL = 18  # ems
_TITLE_HEIGHT = 3


@contextmanager
def canvas(
    ax: Axes | None, numbers: Any, height: float = 24, width: float | None = None
) -> Iterator[Axes]:
    """The Axes to draw on: `ax`, or a new figure in the active style, with sizes in ems."""
    with style() if ax is None and active.get() is None else nullcontext():
        ax = new_figure(height, width).subplots() if ax is None else ax
        vars(ax)["ttt_numbers"] = pd.DataFrame(numbers)
        yield ax


def new_figure(height: float, width: float | None = None) -> Figure:
    """A pyplot figure with its size in ems. By default it has the style's width."""
    from matplotlib import pyplot as plt  # drawing on a given Axes never needs a backend

    inches = mpl.rcParams["font.size"] / 72
    if width:
        return plt.figure(figsize=(width * inches, height * inches))
    return plt.figure(
        figsize=(mpl.rcParams["figure.figsize"][0], fixed_height() or height * inches)
    )


def fixed_height() -> float | None:
    """In inches, where the medium fixes it, as a slide does."""
    chosen = active.get()
    return chosen.height if chosen else None


def panel(height: float = 24) -> Axes:
    """The Axes of a new figure of the style's width. `height` is in ems, so it follows the type.

    >>> ttt.plots.panel(height=16).figure.get_size_inches().tolist()
    [6.5, 2.0]
    """
    return panels(1, height=height)[0]


def panels(count: int, *, rows: int = 1, height: float | None = None) -> list[Axes]:
    """So many Axes side by side in a new figure. By default each has room for a titled board.

    >>> len(ttt.plots.panels(6, rows=2))
    6
    """
    with style() if active.get() is None else nullcontext():
        across = max(ceil(count / rows), 1)
        width = mpl.rcParams["figure.figsize"][0] * 72 / mpl.rcParams["font.size"]
        figure = new_figure(height or rows * (min(width / across, _LARGEST_PANEL) + 2))
        return [figure.add_subplot(rows, across, place + 1) for place in range(count)]


def ems(ax: Axes) -> tuple[float, float]:
    """About how wide and high the Axes will be, in ems. The layout is settled only later."""
    width, height = np.array(ax.figure.bbox.size) / ax.figure.dpi * 72 / mpl.rcParams["font.size"]
    rows, cols = spec.get_geometry()[:2] if (spec := ax.get_subplotspec()) else (1, 1)
    # A title that comes later makes the figure taller, unless its height is fixed.
    title = _TITLE_HEIGHT if ax.figure.get_suptitle() or fixed_height() else 0
    return width / cols - 1, (height - title) / rows - 1


def small() -> float:
    return float(SMALL * mpl.rcParams["font.size"])


def plain(text: object) -> str:
    """Text that matplotlib will not read as mathematics, and has glyphs for."""
    return svg.valid(re.sub(r"\r\n?|\t", " ", str(text))).replace("$", r"\$")


def formatter(values: Any, fmt: Format) -> Callable[[Any], str]:
    """`fmt` is a format spec or a function. By default fractions of 1 show as percentages."""
    if callable(fmt):
        return fmt
    numbers = np.asarray(values)
    if fmt is None and numbers.dtype.kind not in "iub":
        known = numbers[~pd.isna(numbers)].astype(float)
        fmt = ".1%" if ((known >= 0) & (known <= 1 + 1e-9)).all() else None
    return (lambda value: format(float(value), fmt).replace("-", "−")) if fmt else count_words


def colour_of(name: object, index: int = 0) -> str:
    """X, O and draw keep their own colours; other series take the rest."""
    return COLOURS.get(str(name), OTHER_FILLS[index % len(OTHER_FILLS)])


def shading(colour: str) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("shading", ["#f6f7f9", COLOURS.get(colour, colour)])


def lightness(colours: Any) -> Any:
    return np.asarray(colours)[..., :3] @ np.array([0.299, 0.587, 0.114])


def ink_on(colour: Any) -> str:
    return "white" if lightness(to_rgb(colour)) < 0.57 else INK


def legend_above(ax: Axes, handles: Any, labels: list[str], handle: float = 1) -> None:
    if not labels:
        return
    per_row = ems(ax)[0] - 4
    widest = 0.55 * max(map(len, labels), default=0) + handle + 1.7
    fits = sum(0.55 * len(label) + handle + 1.7 for label in labels) <= per_row
    columns = len(labels) if fits else max(int(per_row // widest), 1)
    # A title moves up for a top axis but not for a legend, so an empty axis holds the room.
    spacer = ax.secondary_xaxis("top", xticks=[], frame_on=False)
    spacer.tick_params(which="both", top=False, labeltop=False)
    spacer.set_xlabel("\n" * (ceil(len(labels) / columns) - 1) + " ", labelpad=2)
    ax.legend(
        handles,
        labels,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=columns,
        handlelength=handle,
        handletextpad=0.5,
        columnspacing=1.2,
        borderaxespad=0.2,
        borderpad=0,
    )

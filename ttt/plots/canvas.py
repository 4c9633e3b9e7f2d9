"""What every chart shares: its Axes, its type, its number formats and its record of the data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from math import ceil
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgb

from ttt.output.wording import count_words
from ttt.palette import COLOURS as COLOURS
from ttt.palette import INK, OTHER_FILLS
from ttt.plots.styles import SMALL, active, style

Format = str | Callable[[Any], str] | None
OUTCOME_LABELS = {"X": "X wins", "O": "O wins", "draw": "draw"}


@contextmanager
def canvas(
    ax: Axes | None, numbers: Any, height: float = 24, width: float | None = None
) -> Iterator[Axes]:
    """The Axes to draw on: `ax`, or a new figure in the active style, with sizes in ems."""
    with style() if ax is None and active.get() is None else nullcontext():
        if ax is None:
            from matplotlib import pyplot as plt  # exporting never needs a backend

            inches = mpl.rcParams["font.size"] / 72
            wide = width * inches if width else mpl.rcParams["figure.figsize"][0]
            _, ax = plt.subplots(figsize=(wide, height * inches))
        vars(ax)["ttt_numbers"] = pd.DataFrame(numbers)
        yield ax


def ems(ax: Axes) -> tuple[float, float]:
    """About how wide and high the Axes will be, in ems. The layout is settled only later."""
    width, height = np.array(ax.figure.bbox.size) / ax.figure.dpi * 72 / mpl.rcParams["font.size"]
    rows, cols = spec.get_geometry()[:2] if (spec := ax.get_subplotspec()) else (1, 1)
    titled = bool(ax.figure.get_suptitle())
    return width / cols - 1, (height - 3 * titled) / rows - 1


def small() -> float:
    return float(SMALL * mpl.rcParams["font.size"])


def plain(text: object) -> str:
    """Text that matplotlib will not read as mathematics."""
    return str(text).replace("$", r"\$")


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

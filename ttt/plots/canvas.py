"""What every chart shares: its Axes, its type, its labels and its record of the data."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from math import ceil
from textwrap import fill
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import FillBetweenPolyCollection
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ttt.output import svg
from ttt.output.wording import count_words
from ttt.palette import COLOURS as COLOURS
from ttt.palette import INK, OTHER_FILLS
from ttt.plots.lettering import claim, letter
from ttt.plots.styles import SMALL, STYLES, active, style

Format = str | Callable[[Any], str] | None
LABELS = {"X": "X wins", "O": "O wins", "draw": "draw"}
HUES = {"palette": COLOURS, "hue_order": list(COLOURS), "saturation": 1}
"""Options that give seaborn's bars the outcomes' own colours."""
_SHARE = re.compile(
    r"(?i)share|probabilit|chance|percent|proportion|fraction|accuracy|(win|draw|loss) rate|%|\bp_"
)
PAPER = "#f6f7f9"  # the palest shade
_LARGEST_PANEL = 18  # ems
_TITLE_HEIGHT = 3
_MOST_TURNED_LABELS = 12
_LETTER = 0.58  # the width of a letter, in ems; a small digit takes DIGIT
DIGIT = 0.52


@contextmanager
def canvas(
    ax: Axes | None, numbers: Any, height: float = 24, width: float | None = None
) -> Iterator[Axes]:
    """The Axes to draw on: `ax`, or a new figure in the active style, with sizes in ems."""
    with style() if ax is None and active.get() is None else nullcontext():
        ax = new_figure(height, width).subplots() if ax is None else ax
        was_empty, earlier = not marks_on(ax), set(ax.texts)
        yield ax
        keep(ax, pd.DataFrame(numbers), was_empty)
        claim(*set(ax.texts) - earlier, *(ax.get_legend().texts if ax.get_legend() else ()))  # type: ignore[union-attr]
        letter(ax, active.get() or STYLES["report"])


def new_figure(height: float, width: float | None = None) -> Figure:
    """A pyplot figure with its size in ems. By default it has the style's width."""
    from matplotlib import pyplot as plt  # drawing on a given Axes never needs a backend

    inches = mpl.rcParams["font.size"] / 72
    size = mpl.rcParams["figure.figsize"][0], fixed_height() or height * inches
    figure = plt.figure(figsize=(width * inches, height * inches) if width else size)
    vars(figure)["ttt_style"] = active.get()
    return figure


def page_ems() -> float:
    """The width of a new figure."""
    chosen = active.get() or STYLES["report"]
    return chosen.width * 72 / chosen.font_size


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
        figure = new_figure(height or rows * (min(page_ems() / across, _LARGEST_PANEL) + 2))
        return [figure.add_subplot(rows, across, place + 1) for place in range(count)]


def ems(ax: Axes) -> tuple[float, float]:
    """About how wide and high the Axes will be, in ems. The layout is settled only later."""
    width, height = np.array(ax.figure.bbox.size) / ax.figure.dpi * 72 / mpl.rcParams["font.size"]
    if (spec := ax.get_subplotspec()) is None:  # placed by hand, so its size is final
        box = ax.get_position(original=True)
        return width * box.width, height * box.height
    rows, cols = spec.get_geometry()[:2]
    # A title that comes later makes the figure taller, unless its height is fixed.
    title = _TITLE_HEIGHT if ax.figure.get_suptitle() or fixed_height() else 0
    return width / cols - 1, (height - title) / rows - 1


def small() -> float:
    return float(SMALL * mpl.rcParams["font.size"])


def plain(text: object) -> str:
    """Text that matplotlib will not read as mathematics, and has glyphs for."""
    return svg.valid(re.sub(r"\r\n?|\t", " ", str(text))).replace("$", r"\$")


def formatter(values: Any, fmt: Format, unit: str = "") -> Callable[[Any], str]:
    """`fmt` is a format spec or a function.

    Without one, fractions of 1 show as percentages, unless they have a `unit` that is no share.
    The unit is by default their own name, as pandas keeps it: "length" for a spread of lengths.
    """
    if callable(fmt):
        return fmt
    numbers, names = np.asarray(values), pd.DataFrame(values).columns
    if not unit and names.name is None:  # the columns of a cross-tabulation name no quantity
        unit = " ".join(each for each in names if isinstance(each, str) and each not in COLOURS)
    if fmt is None and numbers.dtype.kind not in "iub" and (not unit or _SHARE.search(unit)):
        known = numbers[~pd.isna(numbers)].astype(float)
        is_count = all(map(pd.api.types.is_integer_dtype, pd.DataFrame(values).dtypes))
        fmt = ".1%" if ((known >= 0) & (known <= 1 + 1e-9)).all() and not is_count else None
    return (lambda value: format(float(value), fmt).replace("-", "−")) if fmt else count_words


def colour_of(name: object, index: int = 0) -> str:
    """X, O and draw keep their own colours; other series take the rest."""
    return COLOURS.get(str(name), OTHER_FILLS[index % len(OTHER_FILLS)])


def shading(colour: str) -> LinearSegmentedColormap:
    return LinearSegmentedColormap.from_list("shading", [PAPER, COLOURS.get(colour, colour)])


def lightness(colours: Any) -> Any:
    return np.asarray(colours)[..., :3] @ np.array([0.299, 0.587, 0.114])


def ink_on(colour: Any) -> str:
    return "white" if lightness(to_rgb(colour)) < 0.57 else INK


def write_on(fill: Any, text: Text) -> None:
    """Colour a label to stand out from its fill, now and if that is recoloured."""
    text.set_color(ink_on(fill))
    vars(text)["ttt_fill"] = to_rgb(fill)


def said(text: str) -> str:
    """A label as it will read, for working out how much room it needs."""
    return (active.get() or STYLES["report"]).say(text)


def legend_above(ax: Axes, handles: Any, labels: list[str], handle: float = 1) -> None:
    if not labels:
        return
    per_row = ems(ax)[0] - 4
    widths = [0.55 * len(said(label)) + handle + 1.7 for label in labels]
    columns = len(labels) if sum(widths) <= per_row else max(int(per_row // max(widths)), 1)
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


def group_of(bar: Any) -> int:
    return round(float(bar.get_x() + bar.get_width() / 2))


def write_values(ax: Axes, words: list[list[str]], group_ems: float, width: float) -> None:
    """Over the bars if they fit there; else in rows under the axis; else turned, if few."""
    series: list[Any] = ax.containers[len(ax.containers) - len(words) :]
    bar_ems = group_ems * width
    needed = DIGIT * max((len(said(each)) for row in words for each in row), default=0)
    headroom = 1.6
    if needed >= bar_ems and needed < group_ems and len(words) <= 4:
        for row, (drawn, texts) in enumerate(zip(series, words, strict=True)):
            below: dict[str, Any] = {"textcoords": "offset fontsize", "va": "top", "size": small()}
            drop = -0.75 - 1.25 * row
            colour = drawn[0].get_facecolor()
            ax.annotate("■", (0, 0), (-1.1, drop), "axes fraction", color=colour, **below)
            for group, text in enumerate(texts):
                ax.annotate(
                    text, (group, 0), (0, drop), ("data", "axes fraction"), ha="center", **below
                )
        ax.tick_params(axis="x", pad=(1.2 + 1.25 * len(words)) * small())
    elif needed < bar_ems or (bar_ems > 1.05 and np.count_nonzero(words) <= _MOST_TURNED_LABELS):
        turn, headroom = (0, headroom) if needed < bar_ems else (90, 1.1 * needed + 0.5)
        for drawn, texts in zip(series, words, strict=True):
            labels = [texts[group_of(bar)] for bar in drawn]
            ax.bar_label(drawn, labels, padding=2, size=small(), rotation=turn)
    ax.margins(y=headroom / max(ems(ax)[1] - 7 - headroom, 3))


def name_groups(ax: Axes, names: list[str], group_ems: float) -> None:
    letters = max(int(group_ems / _LETTER), 1)
    wrapped = [fill(name, letters, break_long_words=False) for name in names]
    if all(len(line) <= letters for name in wrapped for line in said(name).split("\n")):
        ax.set_xticks(range(len(names)), wrapped)
        return
    every = ceil(1.9 / group_ems)  # slanted names need so much room each
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(0, len(names), every), names[::every], **slant)


def tick_whole_numbers(ax: Axes, places: Any) -> None:
    """A tick at each, if even the closest two have room."""
    digits = max((len(str(each)) for each in places), default=1)
    closest = np.diff(places).min() / np.ptp(places) if len(places) > 1 else 1
    if closest * (ems(ax)[0] - 8) > 0.7 * digits + 0.6:
        ax.set_xticks(places)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(int(ems(ax)[0] / (digits + 3)), integer=True))


def value_axis(ax: Axes, frame: pd.DataFrame, label: Any, unit: str) -> None:
    percent = label(1).endswith("%")
    whole = all(map(pd.api.types.is_integer_dtype, frame.dtypes))
    ax.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole))
    ax.yaxis.set_major_formatter(
        FuncFormatter(lambda n, _: f"{100 * n:g}%" if percent else label(n))
    )
    ax.set(xlabel=plain(frame.index.name or ""), ylabel=plain(unit))
    ax.grid(axis="y")
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)


def row_labels(ax: Axes, places: Any, names: list[str]) -> None:
    ax.set_yticks(places, names)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def keep(ax: Axes, table: pd.DataFrame, was_empty: bool) -> None:
    """If the Axes held another plot already, no one table is what it shows."""
    vars(ax)["ttt_numbers"] = table if was_empty else None, marks_on(ax), list(ax.texts[:1])


def is_our_chart(ax: Axes) -> bool:
    """Whether it still shows a chart of `ttt.plots`, and has not been cleared since."""
    _, marks, texts = vars(ax).get("ttt_numbers", (None, None, None))
    if marks is None:
        return False
    return set(marks[:1] + texts) <= set(ax.get_children()) if marks or texts else not marks_on(ax)


def kept(ax: Axes) -> pd.DataFrame | None:
    """None if more has been plotted on the same Axes."""
    table, marks, _ = vars(ax)["ttt_numbers"]
    return table if set(marks) == set(marks_on(ax)) else None


def marks_on(ax: Axes) -> list[Any]:
    """All that may stand for data. Reference lines, bands and spans only annotate it."""
    return [
        *(line for line in ax.lines if line.get_transform() == ax.transData),
        *(patch for patch in ax.patches if patch.get_data_transform() == ax.transData),
        *(each for each in ax.collections if not isinstance(each, FillBetweenPolyCollection)),
        *ax.images,
    ]

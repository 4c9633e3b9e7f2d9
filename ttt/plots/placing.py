"""Where a chart's names, ticks and numbers go, given the room that there is."""

from math import ceil
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from ttt.plots.canvas import ems, plain, said, small

_MOST_TURNED_LABELS = 12
_LETTER = 0.58  # the width of a letter, in ems; a small digit takes DIGIT
DIGIT = 0.52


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
            ax.bar_label(drawn, texts, padding=2, size=small(), rotation=turn)
    ax.margins(x=0.02, y=headroom / max(ems(ax)[1] - 7 - headroom, 3))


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

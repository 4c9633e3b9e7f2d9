"""Bars, lines, heat maps and the pie."""

from itertools import cycle
from math import floor, log10
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from ttt.output.wording import count_words, left_out_words, power_of_ten
from ttt.palette import COLOURS, MUTED, NEUTRAL, OTHER_LINES
from ttt.plots.canvas import (
    LABELS,
    Format,
    canvas,
    colour_of,
    ems,
    formatter,
    ink_on,
    legend_above,
    plain,
    shading,
    small,
)
from ttt.tables import (
    Normalize,
    Source,
    Weights,
    by_first_move,
    by_length,
    by_outcome,
    root_of,
    wants_shares,
)


def outcomes(source: Source, *, weights: Weights = None, ax: Axes | None = None) -> Axes:
    """The pie of outcomes. `source` and `weights` are as in `ttt.by_outcome`.

    >>> ttt.plots.outcomes(ttt.load_games()).texts[0].get_text()
    'X wins\\n131,184 (51.4%)'
    """
    totals = by_outcome(source, weights)
    with canvas(ax, totals, height=22) as ax:
        shown = totals[totals > 0]
        labels = [
            f"{LABELS[str(name)]}\n"
            + (f"{n / shown.sum():.1%}" if weights else f"{count_words(n)} ({n / shown.sum():.1%})")
            for name, n in shown.items()
        ]
        if labels:
            colours, edge = [COLOURS[name] for name in shown.index], {"edgecolor": "white"}
            ax.pie(
                shown,
                labels=labels,
                colors=colours,
                labeldistance=1.18,
                startangle=90,
                counterclock=False,
                wedgeprops=edge,
            )
        else:
            ax.text(0, 0, "no finished games", ha="center")
            ax.set_axis_off()
        # The pie shrinks until its labels fit beside it.
        label_ems = 0.6 * max(
            (len(line) for each in labels for line in each.split("\n")), default=0
        )
        reach = 1.2 / max(1 - 2 * label_ems / ems(ax)[0], 0.3)
        ax.set(xlim=(-reach, reach), ylim=(-1.08, 1.2))
        note_unfinished(ax, totals)
    return ax


def first_moves(
    source: Source, *, weights: Weights = None, normalize: Normalize = False, ax: Axes | None = None
) -> Axes:
    """Grouped bars of `ttt.by_first_move`.

    >>> len(ttt.plots.first_moves(ttt.load_games()).patches)
    27
    """
    root = None if isinstance(source, pd.DataFrame) else root_of(source)
    move = f"{root.turn}'s next move" if root and root.ply else "X's first move"
    table = by_first_move(source, weights, normalize).rename_axis(f"{move} (cell)")
    return bars(table, unit=_unit(weights, normalize), ax=ax)


def lengths(
    source: Source, *, weights: Weights = None, normalize: Normalize = False, ax: Axes | None = None
) -> Axes:
    """Grouped bars of `ttt.by_length`.

    >>> ttt.plots.lengths("3x3k3", weights="probability").get_ylabel()
    'probability under random play'
    """
    table = by_length(source, weights, normalize).rename_axis("length (moves)")
    return bars(table, unit=_unit(weights, normalize), ax=ax)


def bars(table: Any, *, unit: str = "", fmt: Format = None, ax: Axes | None = None) -> Axes:
    """A group of bars for each row of a table, or a bar for each item of a Series.

    - `unit`: the label of the value axis.
    - `fmt`: how numbers are written: a format such as ".2f" or ".0%", or a function.

    >>> ax = ttt.plots.bars(ttt.by_winning_line("3x3k3"), unit="games")
    >>> ax.containers[0].datavalues[-2:].tolist()
    [24516, 24516]
    """
    frame = pd.DataFrame(table)
    label, groups, series = formatter(frame, fmt), len(frame), frame.shape[1]
    with canvas(ax, frame) as ax:
        # Empty bars take no room, so that each group stays centred on its label.
        present = frame.fillna(0).to_numpy() != 0
        slots = present.cumsum(axis=1) - (present.sum(axis=1, keepdims=True) + 1) / 2
        width = 0.84 / present.sum(axis=1).max(initial=1)
        group_ems = (ems(ax)[0] - 6) / max(groups, 1)
        longest = max((len(label(each)) for each in frame.fillna(0).to_numpy().flat), default=0)
        upright = group_ems * width > 0.52 * longest
        for index, (name, column) in enumerate(frame.items()):
            places = np.arange(groups) + slots[:, index] * present[:, index] * width
            drawn = ax.bar(places, column, width, color=colour_of(name, index), label=plain(name))
            if group_ems * width > 1.05:
                words = [label(value) if value else "" for value in column.fillna(0)]
                ax.bar_label(drawn, words, padding=2, size=small(), rotation=0 if upright else 90)
        headroom = 1.6 if upright or group_ems * width <= 1.05 else 0.58 * longest + 0.5
        ax.margins(x=0.02, y=headroom / max(ems(ax)[1] - 7 - headroom, 3))
        ax.set_ylim(bottom=frame.fillna(0).to_numpy(float).min(initial=0))
        names = [plain(name) for name in frame.index]
        if max(map(len, names), default=0) * 0.58 > group_ems:
            ax.set_xticks(range(groups), names, rotation=35, ha="right", rotation_mode="anchor")
        else:
            ax.set_xticks(range(groups), names)
        ax.tick_params(axis="x", length=0)
        _value_axis(ax, frame, label, unit)
        if series > 1:
            legend_above(ax, ax.containers, _series_names(frame))
        note_unfinished(ax, table)
    return ax


def shares(table: Any, *, ax: Axes | None = None) -> Axes:
    """Each row of a table, or a Series, as one bar split in proportion. Two index levels group.

    >>> ax = ttt.plots.shares(ttt.by_first_move("3x3k3").loc[[4]])
    >>> [text.get_text() for text in ax.texts]
    ['60.5%', '21.7%', '17.8%']
    """
    table = table.to_frame().T if isinstance(table, pd.Series) else table
    parts = table.astype(float).div(table.astype(float).sum(axis=1), axis=0).fillna(0)
    places = np.arange(len(parts), dtype=float)
    with canvas(ax, parts, height=6 + 2 * len(parts)) as ax:
        names = [plain(name) for name in parts.index.get_level_values(-1)]
        if parts.index.nlevels > 1:
            groups = parts.index.get_level_values(0)
            places += pd.factorize(groups)[0]
            for place, group in zip(places[~groups.duplicated()], groups.unique(), strict=True):
                ax.text(0, place - 0.45, plain(group), va="bottom", weight="bold")
        room, left = ems(ax)[0] - 0.58 * max(map(len, names), default=0), np.zeros(len(parts))
        for index, (name, column) in enumerate(parts.items()):
            colour = colour_of(name, index)
            drawn = ax.barh(places, column, 0.84, left, color=colour, edgecolor="white")
            words = [f"{share:.1%}" if share * room > 3.3 else "" for share in column]
            ax.bar_label(drawn, words, label_type="center", size=small(), color=ink_on(colour))
            left += column.to_numpy()
        top = -1.4 if parts.index.nlevels > 1 else -0.6
        ax.set(xlim=(0, 1), ylim=(places.max(initial=0) + 0.5, top), xticks=[])
        _row_labels(ax, places, names)
        legend_above(ax, ax.containers, _series_names(parts))
        note_unfinished(ax, table)
    return ax


def ranking(
    values: Any,
    *,
    unit: str = "",
    log: bool = False,
    fmt: Format = None,
    ax: Axes | None = None,
) -> Axes:
    """One labelled bar for each item, top to bottom. `log` copes with 10**360.

    `unit` and `fmt` are as in `bars`.

    >>> ttt.plots.ranking(ttt.census()["count"], log=True).texts[0].get_text()
    '549,946'
    """
    if isinstance(values, pd.DataFrame):
        if values.shape[1] != 1:
            raise ValueError(f"a ranking takes one column, not {values.shape[1]}")
        values = values.iloc[:, 0]
    label = formatter(values, fmt) if fmt or not log else count_words
    sizes = _log_sizes(values.tolist()) if log else values.tolist()
    with canvas(ax, values, height=4 + 1.8 * len(values)) as ax:
        names, words = [plain(name) for name in values.index], [label(value) for value in values]
        ax.bar_label(ax.barh(range(len(sizes)), sizes, 0.7, color=NEUTRAL), words, padding=3)
        room = ems(ax)[0] - 0.55 * max(map(len, names), default=0)
        spare = 0.62 * max(map(len, words), default=0) + 1
        ax.set_xlim(0, (max(sizes, default=0) or 1) * room / max(room - spare, 1))
        ax.set(ylim=(len(sizes) - 0.4, -0.6), xticks=[])
        ax.set_xlabel(f"{plain(unit)} (log scale)" if log else plain(unit), loc="left")
        _row_labels(ax, range(len(sizes)), names)
    return ax


def lines(
    table: Any, *, unit: str = "", log: bool = False, fmt: Format = None, ax: Axes | None = None
) -> Axes:
    """A line for each column against the index, each with its own marker and dashes.

    `log` gives a logarithmic value axis. `unit` and `fmt` are as in `bars`.

    >>> len(ttt.plots.lines(ttt.by_ply(), log=True).lines)
    3
    """
    frame = pd.DataFrame(table)
    with canvas(ax, frame) as ax:
        looks = cycle(zip("os^Dv", ["-", "--", ":", "-.", "-"], strict=True))
        others = cycle(OTHER_LINES)
        for (name, column), (marker, dashes) in zip(frame.items(), looks, strict=False):
            colour = MUTED if name == "draw" else COLOURS.get(str(name)) or next(others)
            every = max(len(frame) // 10, 1) if len(frame) > 17 else 1
            ax.plot(column.astype(float), color=colour, marker=marker, ls=dashes, markevery=every)
        if pd.api.types.is_integer_dtype(frame.index) and len(frame) <= 17:
            ax.set_xticks(frame.index.tolist())
        _value_axis(ax, frame, formatter(frame, fmt), unit)
        if log:
            ax.set_yscale("log")
            ax.yaxis.set_minor_locator(NullLocator())
            ax.yaxis.set_major_formatter(FuncFormatter(lambda n, _: power_of_ten(np.log10(n))))
        if frame.shape[1] > 1:
            legend_above(ax, ax.lines, _series_names(frame), handle=2.2)
    return ax


def heatmap(
    table: Any, *, colour: str = NEUTRAL, fmt: Format = None, ax: Axes | None = None
) -> Axes:
    """A table with each number shaded. `colour` is "X", "O", "draw" or any colour.

    `fmt` is as in `bars`.

    >>> ttt.plots.heatmap(ttt.by_length("3x3k3")).texts[0].get_text()
    '1,440'
    """
    table = pd.DataFrame(table)
    label, values = formatter(table, fmt), table.to_numpy(float)
    with canvas(ax, table, height=6 + 2.2 * len(table)) as ax:
        palest = np.nanmin(values, initial=0)
        mesh = ax.pcolormesh(values, cmap=shading(colour), vmin=palest, edgecolor="white", lw=1)
        for (row, col), value in np.ndenumerate(values):
            if not np.isnan(value):
                ink = ink_on(mesh.cmap(mesh.norm(value)))
                place = {"ha": "center", "va": "center_baseline"}
                ax.text(col + 0.5, row + 0.5, label(value), size=small(), color=ink, **place)  # type: ignore[arg-type]
        room = ems(ax)[0] - 2 - 0.58 * max((len(str(name)) for name in table.index), default=0)
        letters = max(int(room / max(table.shape[1], 1) / 0.55), 1)
        names = [fill(plain(name), letters, break_long_words=False) for name in table.columns]
        ax.set_xticks(np.arange(table.shape[1]) + 0.5, names)
        ax.tick_params(labelsize=small())
        _row_labels(ax, np.arange(len(table)) + 0.5, [plain(name) for name in table.index])
        ax.set(xlabel=plain(table.columns.name or ""), ylabel=plain(table.index.name or ""))
        ax.invert_yaxis()
    return ax


def note_unfinished(ax: Axes, table: Any) -> None:
    if unfinished := getattr(table, "attrs", {}).get("unfinished"):
        ax.set_xlabel(f"{ax.get_xlabel()}\n{left_out_words(unfinished)}".strip())


def _log_sizes(values: list[Any]) -> list[float]:
    """Lengths in powers of ten from 1, or from a power below the least if that is under 1."""
    logs = [log10(n) if n > 0 else None for n in values]
    least = min((each for each in logs if each is not None), default=0)
    origin = floor(least) - 1 if least < 0 else 0
    return [0 if each is None else each - origin for each in logs]


def _unit(weights: Weights, normalize: Normalize) -> str:
    if weights:
        return "probability under random play"
    return "share" if wants_shares(normalize) else "games"


def _series_names(frame: pd.DataFrame) -> list[str]:
    return [LABELS.get(name, plain(name)) for name in frame.columns]


def _value_axis(ax: Axes, frame: pd.DataFrame, label: Any, unit: str) -> None:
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


def _row_labels(ax: Axes, places: Any, names: list[str]) -> None:
    ax.set_yticks(places, names)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)

"""The numbers that a finished figure plots, wherever they are known to be its data."""

from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from ttt.figures.read_back import Unknown, read_back
from ttt.plots import record
from ttt.plots.lettering import original


def numbers(drawn: Any) -> pd.DataFrame:
    """The numbers in a figure or Axes: yours, or one of `ttt.plots`.

    Where the marks are not simply the data, as in a box plot, it warns and returns no rows.

    >>> ttt.figures.numbers(ttt.figures.draw("outcomes"))["games"].tolist()
    [131184, 77904, 46080]
    """
    axes = [drawn] if isinstance(drawn, Axes) else figure_of(drawn).axes
    panels = {}
    try:
        for index, ax in enumerate((ax for ax in axes if ax.get_label() != "<colorbar>"), 1):
            if not (table := _numbers_on(ax)).empty:
                name = original(ax.title).replace("\n", " ") or str(index)
                panels[f"{name} ({index})" if name in panels else name] = table
    except Unknown as cause:
        warn(f"no numbers are taken from this chart, as {cause}; save it with data=", stacklevel=2)
        return pd.DataFrame()
    return _joined(panels) if len(panels) > 1 else next(iter(panels.values()), pd.DataFrame())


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


def _numbers_on(ax: Axes) -> pd.DataFrame:
    if not record.is_ours(ax):
        return read_back(ax)
    if (table := record.kept(ax)) is None:
        raise Unknown("two plots share one Axes")
    return table


def _joined(panels: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, in which each row keeps its panel and its own label."""
    labelled = {name: _with_named_rows(table) for name, table in panels.items()}
    if len({tuple(table.index.names) for table in labelled.values()}) > 1:
        labelled = {
            name: table.reset_index(drop=not any(table.index.names), allow_duplicates=True)
            for name, table in labelled.items()
        }
        labelled = {name: table.convert_dtypes() for name, table in labelled.items()}  # 1, not 1.0
    return pd.concat(labelled, names=["panel"])


def _with_named_rows(table: pd.DataFrame) -> pd.DataFrame:
    if table.index.names == [None] and isinstance(table.index, pd.RangeIndex) and "series" in table:
        return table
    names = [name or f"row{level or ''}" for level, name in enumerate(table.index.names)]
    return table.rename_axis(names)

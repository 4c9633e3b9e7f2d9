"""What a finished figure holds, whoever drew it."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import FixedLocator

from ttt.plots.lettering import Reworded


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

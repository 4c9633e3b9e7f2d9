"""The table that a chart was drawn from, kept on its Axes for as long as it is true."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import FillBetweenPolyCollection


def keep(ax: Axes, table: pd.DataFrame, was_empty: bool) -> None:
    """If the Axes held another plot already, no one table is what it shows."""
    vars(ax)["ttt_numbers"] = table if was_empty else None, marks_on(ax), list(ax.texts[:1])


def is_ours(ax: Axes) -> bool:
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

"""`%load_ext ttt`: the project's look in a notebook, with charts that nbval can check."""

from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ttt.figures.contents import describe
from ttt.plots.styles import STYLES


def set_up(shell: Any) -> None:
    shell.run_line_magic("matplotlib", "inline")
    shell.run_line_magic("config", "InlineBackend.print_figure_kwargs = {'bbox_inches': None}")
    plt.uninstall_repl_displayhook()  # it would draw each chart once more, for nobody to see
    mpl.rcParams.update(STYLES["report"].rc)
    # nbval cannot compare what pandas has left out.
    pd.set_option("display.max_columns", 40, "display.max_colwidth", 120, "display.width", 120)
    formatters = shell.display_formatter
    formatters.formatters["text/plain"].for_type(Figure, lambda it, out, _: out.text(describe(it)))
    # With no "<Axes: ...>" line above a chart, no cell needs a trailing semicolon.
    formatters.ipython_display_formatter.for_type(Axes, lambda _: None)

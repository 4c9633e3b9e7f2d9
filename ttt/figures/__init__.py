"""Figures and tables as files. Each of the project's own is a labelled cell of a notebook.

`labelled` finds those, `running` runs one, and `catalogue` draws and exports them by name.
`saving` exports any chart at all.
"""

from ttt.figures.catalogue import draw, export, titles
from ttt.figures.class_set import worksheets
from ttt.figures.plotted import numbers
from ttt.figures.saving import save, worksheet
from ttt.plots.styles import style

__all__ = ["draw", "export", "numbers", "save", "style", "titles", "worksheet", "worksheets"]

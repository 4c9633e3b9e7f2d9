"""Figures that the package itself draws, for a review or a widget, without pyplot."""

from collections.abc import Callable
from io import BytesIO
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from ttt.figures.recolouring import turn_grey
from ttt.plots.lettering import letter
from ttt.plots.styles import Style
from ttt.plots.titles import head


class ShownFigure(Figure):
    """Shows itself in Jupyter even before pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()


class Painting(NamedTuple):
    title: str
    caption: str  # what is plotted, and how it was worked out
    paint: Callable[[Figure], Any]
    height: float = 24  # ems, the title included

    def draw(self, style: Style) -> Figure:
        """Call it inside that style."""
        figure = ShownFigure()
        vars(figure)["ttt_style"] = style
        head(figure, self.title)
        figure.set_size_inches(style.size(self.height))
        self.paint(figure)
        letter(figure, style)
        if style.grey:
            turn_grey(figure)
        return figure

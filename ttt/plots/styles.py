"""One look, drawn at the printed size. A style sets only the width, the type size and colour."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from matplotlib import rcsetup
from matplotlib.style import context

from ttt.errors import require_choice
from ttt.palette import COLOURS, FAINT, INK, MUTED, OTHER_LINES

SERIES = [COLOURS["X"], COLOURS["O"], *OTHER_LINES]
SMALL = 0.88  # the size of labels on marks, in ems: just over 6 pt in a column


class Style(NamedTuple):
    width: float  # inches
    font: float  # points
    height: float | None = None  # inches, where the medium fixes it
    grey: bool = False

    def size(self, height_ems: float) -> tuple[float, float]:
        return self.width, self.height or round(height_ems * self.font / 72, 1)

    @property
    def rc(self) -> dict[Any, Any]:
        line = self.font / 12
        axis = {"labelsize": self.font, "color": MUTED, "labelcolor": INK, "major.width": line}
        return {
            "figure.figsize": self.size(26),
            "figure.dpi": 130,
            "figure.constrained_layout.use": True,
            "figure.constrained_layout.h_pad": self.font / 150,
            "figure.constrained_layout.w_pad": self.font / 130,
            "figure.titleweight": "bold",
            "figure.titlesize": 1.15 * self.font,
            "font.family": "DejaVu Sans",  # ships with matplotlib, so it is the same everywhere
            "font.size": self.font,
            "text.color": INK,
            "text.hinting": "no_hinting",  # so that text has one width at every resolution
            "axes.titlesize": self.font,
            "axes.labelsize": self.font,
            "axes.labelcolor": MUTED,
            "axes.edgecolor": MUTED,
            "axes.linewidth": line,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.axisbelow": True,
            "axes.prop_cycle": rcsetup.cycler(color=SERIES),
            "grid.color": FAINT,
            "grid.linewidth": line,
            "lines.linewidth": 2 * line,
            "lines.markersize": 0.45 * self.font,
            "patch.linewidth": line,
            "legend.frameon": False,
            "legend.fontsize": self.font,
            **{f"{xy}tick.{key}": value for xy in "xy" for key, value in axis.items()},
        }


STYLES = {
    "report": Style(6.5, 9),
    "column": Style(3.4, 7),
    "slides": Style(10, 14, height=5.625),
    "grey": Style(6.5, 9, grey=True),
}
active: ContextVar[Style | None] = ContextVar("style", default=None)


def style_named(name: str) -> Style:
    name = "grey" if name == "gray" else name
    require_choice("style", name, STYLES)
    return STYLES[name]


@contextmanager
def style(name: str = "report") -> Iterator[Style]:
    """Draw in one of the styles. The settings are restored afterwards.

    >>> with ttt.figures.style("column"):
    ...     ttt.plots.outcomes("3x3k3").figure.get_figwidth().item()
    3.4
    """
    chosen = style_named(name)
    token = active.set(chosen)
    try:
        with context(["default", chosen.rc]):
            yield chosen
    finally:
        active.reset(token)

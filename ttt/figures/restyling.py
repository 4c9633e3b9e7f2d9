"""Fits a figure that is already drawn to a style: its size, its type and its colour."""

import pickle
from io import BytesIO
from itertools import count
from textwrap import fill
from typing import Any

import cloudpickle
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text

from ttt.figures.recolouring import exchange_colours, turn_grey
from ttt.plots import record
from ttt.plots.fonts import SANS, family_named
from ttt.plots.lettering import letter
from ttt.plots.styles import SMALL, STYLES, Style
from ttt.plots.titles import head, rewrap

_PAGE_HEIGHT = 9  # inches


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """Unlike deepcopy, cloudpickle also copies the closures that tie labels to their bars."""

    def reducer_override(self, obj: object) -> Any:
        # An axis of categories holds a counter, and from Python 3.14 those cannot be pickled.
        if isinstance(obj, count):
            return count, (int(repr(obj).removeprefix("count(").removesuffix(")")),)
        return super().reducer_override(obj)


def fitted(figure: Figure, style: Style) -> Figure:
    """A figure that was drawn inside the style, restyled only if it chose a size of its own."""
    vars(figure)["ttt_style"] = style
    width, height = figure.get_size_inches()
    if (width, height) != (style.width, style.height or height) or not figure.get_suptitle():
        return restyled(figure, style)
    letter(figure, style)
    if style.grey:
        turn_grey(figure)
    return figure


def retitle(figure: Figure, title: str) -> None:
    """Replace the title, which on a figure of one chart may be that chart's own."""
    charts = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"]
    if len(charts) == 1 and not figure.get_suptitle():
        for side in ("left", "center", "right"):
            charts[0].set_title("", loc=side)
    head(figure, title)


def restyled(original: Figure, style: Style) -> Figure:
    """A copy at the style's exact width, with its type scaled to match."""
    _Copier(buffer := BytesIO()).dump(original)
    figure: Figure = pickle.loads(buffer.getvalue())
    plt.close(figure)  # a copy of a pyplot figure joins pyplot, and a notebook would show it
    drawn_font = figure.axes[0].xaxis.label.get_fontsize() if figure.axes else style.font_size
    scale = style.font_size / float(drawn_font)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()) * scale, SMALL * style.font_size))
    for line in figure.findobj(Line2D):
        line.set(linewidth=line.get_linewidth() * scale, markersize=line.get_markersize() * scale)
    if font := style.look.get("font"):
        for text in figure.findobj(Text):
            text.set_fontfamily([family_named(font), SANS])
    drawn_in = vars(figure).get("ttt_style") or STYLES["report"]
    if drawn_in.colours != style.colours:
        exchange_colours(figure, drawn_in.colours, style.colours)
    vars(figure)["ttt_style"] = style
    _resize(figure, style, scale)
    rewrap(figure)
    letter(figure, style)
    _lay_out(figure)
    if style.grey:
        turn_grey(figure)
    return figure


def _resize(figure: Figure, style: Style, scale: float) -> None:
    # A tree needs room for each leaf, so a wide one keeps its width in ems.
    least = max((vars(ax).get("ttt_least_width", 0) for ax in figure.axes), default=0)
    width = style.width if "width" in style.look else max(style.width, least * style.font_size / 72)
    old_width, old_height = figure.get_size_inches()
    height = old_height * width / old_width
    if least:
        height = max(old_height * scale, min(height, _PAGE_HEIGHT))
    elif any(map(record.is_ours, figure.axes)):
        height = old_height * scale  # laid out in ems, with room for each label
    elif width / old_width < scale:
        height = max(height, min(0.75 * old_height * scale, 0.9 * width))
    figure.set_size_inches(width, style.height if style.height and not least else round(height, 2))


def _lay_out(figure: Figure) -> None:
    titles = {
        text: 0.9
        for text in figure.texts
        if text.get_rotation() == 0 and "ttt_title" not in vars(text)
    }
    titles |= {ax.title: 0.75 * max(ax.get_position().width / 0.8, 0.2) for ax in figure.axes}
    for title, share in titles.items():
        letters = (
            min(share, 0.9) * figure.get_figwidth() * 72 / (0.55 * float(title.get_fontsize()))
        )
        title.set_text(
            "\n".join(fill(line, max(int(letters), 12)) for line in title.get_text().split("\n"))
        )
    for legend in filter(None, (ax.get_legend() for ax in figure.axes)):
        if legend._loc == 0:  # type: ignore[attr-defined]
            legend.set_loc("upper left")  # the "best" place may cover data at the new size
            legend.set_bbox_to_anchor((1, 1))
    if figure.get_layout_engine() is None and any(
        ax.get_label() == "<colorbar>" for ax in figure.axes
    ):
        figure.set_layout_engine("tight")  # the constrained engine cannot adopt a colour bar
    elif not any(ax.get_label() == "<colorbar>" for ax in figure.axes):
        figure.set_layout_engine("constrained")
        for legend in figure.legends:  # seaborn's grids keep theirs in a margin that is now gone
            legend.set_bbox_to_anchor(None)
            legend.set_loc("outside right center")

"""Fits a figure that is already drawn to a style: its size, its type and its colour."""

from copy import deepcopy
from typing import Any

import numpy as np
from matplotlib import pyplot as plt
from matplotlib.collections import Collection
from matplotlib.colorizer import ColorizingArtist
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from ttt.plots.canvas import lightness
from ttt.plots.styles import SMALL, Style


def restyled(original: Figure, style: Style) -> Figure:
    """A copy at the style's exact width, with its type scaled to match."""
    figure = deepcopy(original)
    plt.close(figure)  # a copy of a pyplot figure joins pyplot, and a notebook would show it
    drawn_font = figure.axes[0].xaxis.label.get_fontsize() if figure.axes else style.font
    scale = style.font / float(drawn_font)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()) * scale, SMALL * style.font))
    for line in figure.findobj(Line2D):
        line.set(linewidth=line.get_linewidth() * scale, markersize=line.get_markersize() * scale)
    for title in [*figure.texts, *(ax.title for ax in figure.axes)]:
        title.set_wrap(True)

    # A tree needs room for each leaf, so a wide one keeps its width in ems.
    least = max((vars(ax).get("ttt_least_width", 0) for ax in figure.axes), default=0)
    width = max(style.width, least * style.font / 72)
    old_width, old_height = figure.get_size_inches()
    height = old_height * max(width / old_width, scale if least else 0.75 * scale)
    figure.set_size_inches(width, style.height if style.height and not least else round(height, 2))
    if not any(ax.get_label() == "<colorbar>" for ax in figure.axes):
        figure.set_layout_engine("constrained")
    elif figure.get_layout_engine() is None:  # matplotlib cannot change engines after a colour bar
        figure.set_layout_engine("tight")
    if style.grey:
        turn_grey(figure)
    return figure


def turn_grey(figure: Figure) -> None:
    """Replace every colour by the grey of its lightness."""
    for artist in figure.findobj():
        if isinstance(artist, ColorizingArtist) and (shades := artist.get_array()) is not None:
            artist.set_cmap(ListedColormap(_grey(artist.get_cmap()(np.linspace(0, 1, 256)))))
            if shades.ndim == 3:  # a colour picture
                artist.set_array(lightness(shades))
                artist.set_cmap("gray")
        elif isinstance(artist, Collection):
            _recolour(artist, "facecolor", "edgecolor")
        elif isinstance(artist, Patch):
            _recolour(artist, "facecolor", "edgecolor", "hatchcolor")
        elif isinstance(artist, Line2D):
            _recolour(artist, "markerfacecolor", "markeredgecolor", "color")
        elif isinstance(artist, Text):
            _recolour(artist, "color")
            if box := artist.get_bbox_patch():
                _recolour(box, "facecolor", "edgecolor")


def _recolour(artist: Any, *properties: str) -> None:
    for name in properties:
        greys = _grey(getattr(artist, f"get_{name}")())
        if len(greys) and greys[:, 3].any():
            artist.set(**{name: greys if isinstance(artist, Collection) else tuple(greys[0])})


def _grey(colours: Any) -> Any:
    greys = to_rgba_array(colours).copy()
    greys[:, :3] = lightness(greys)[:, None].clip(0, 1)
    return greys

"""Changes the colours of a figure that is already drawn: to grey, or to the user's own."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.collections import Collection, PathCollection
from matplotlib.colorizer import ColorizingArtist
from matplotlib.colors import ListedColormap, to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from ttt.palette import FAINT
from ttt.plots import record
from ttt.plots.canvas import PAPER, lightness, write_on

Change = Callable[[Any], Any]  # from rows of RGBA to the same
_SAME_COLOUR = 0.002


def turn_grey(figure: Figure) -> None:
    """Replace every colour by the grey of its lightness."""
    for ax in figure.axes:
        if not record.is_ours(ax):
            _spread_lightness([ax, *figure.legends])
        for image in ax.images:
            if np.ndim(picture := np.asarray(image.get_array())) == 3:
                image.set(data=lightness(picture), cmap="gray")

    def grey(colours: Any) -> Any:
        colours[:, :3] = lightness(colours)[:, None].clip(0, 1)
        return colours

    _recolour(figure, grey)


def exchange_colours(figure: Figure, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    """Replace each outcome's colour, and each of its paler shades."""
    paper = np.array(to_rgb(PAPER))

    def exchange(colours: Any) -> Any:
        tints = colours[:, :3] - paper
        is_blank = (colours[:, :3] == to_rgb(FAINT)).all(axis=1)
        for name in (name for name in old if old[name] != new[name]):
            full = to_rgb(old[name]) - paper
            strength = (tints @ full / (full @ full))[:, None]
            is_shade = (abs(tints - strength * full).max(axis=1) < _SAME_COLOUR) & ~is_blank
            is_shade &= (strength[:, 0] > 0) & (strength[:, 0] < 1 + _SAME_COLOUR)
            colours[is_shade, :3] = (paper + strength * (to_rgb(new[name]) - paper))[is_shade]
        return colours.clip(0, 1)

    _recolour(figure, exchange)


def _recolour(figure: Figure, change: Change) -> None:
    def apply(artist: Any, *properties: str) -> None:
        for name in properties:
            colours = change(to_rgba_array(getattr(artist, f"get_{name}")()).copy())
            if len(colours) and colours[:, 3].any():
                artist.set(
                    **{name: colours if isinstance(artist, Collection) else tuple(colours[0])}
                )

    for artist in dict.fromkeys(figure.findobj()):
        if isinstance(artist, ColorizingArtist) and artist.get_array() is not None:
            artist.set_cmap(ListedColormap(change(artist.get_cmap()(np.linspace(0, 1, 256)))))
        elif isinstance(artist, Collection):
            apply(artist, "facecolor", "edgecolor")
        elif isinstance(artist, Patch):
            apply(artist, "facecolor", "edgecolor")
            if hasattr(artist, "get_hatchcolor"):  # before matplotlib 3.11, it follows the edge
                apply(artist, "hatchcolor")
        elif isinstance(artist, Line2D):
            apply(artist, "markerfacecolor", "markeredgecolor", "color")
        elif isinstance(artist, Text):
            if fill := vars(artist).get("ttt_fill"):
                write_on(change(to_rgba_array(fill))[0], artist)
            apply(artist, "color")
            if box := artist.get_bbox_patch():
                apply(box, "facecolor", "edgecolor")


def _spread_lightness(parents: list[Any]) -> None:
    """Give series whose colours are equally light, as the default ones are, different greys."""
    marks = [
        mark
        for parent in parents
        for mark in parent.findobj(lambda a: isinstance(a, Line2D | Patch | PathCollection))
    ]

    def colour(mark: Any) -> tuple[float, ...]:
        colours = to_rgba_array(
            mark.get_color() if isinstance(mark, Line2D) else mark.get_facecolor()
        )
        return tuple(colours[0, :3].round(3)) if len(colours) == 1 else (0, 0, 0)

    series = sorted({each for each in map(colour, marks) if np.ptp(each) > 0.02}, key=lightness)
    if len(series) > 1 and np.diff(lightness(series)).min() < 0.15:
        greys = dict(zip(series, np.linspace(0.15, 0.78, len(series)).astype(str), strict=True))
        for mark in (mark for mark in marks if colour(mark) in greys):
            grey = greys[colour(mark)]
            if isinstance(mark, Line2D):
                mark.set(color=grey, markerfacecolor=grey)
            else:
                mark.set_facecolor(grey)

"""Fits a figure that is already drawn to a style: its size, its type and its colours."""

import pickle
from collections.abc import Callable, Mapping
from io import BytesIO
from itertools import count
from textwrap import fill
from typing import Any, NamedTuple

import cloudpickle
import numpy as np
from matplotlib.collections import Collection, PathCollection
from matplotlib.colorizer import ColorizingArtist
from matplotlib.colors import ListedColormap, to_rgb, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from ttt.display.palette import FAINT
from ttt.figures.plotted import hue_of
from ttt.plots.canvas import PAPER, is_our_chart, letter, lightness, make_legible_on, record_of
from ttt.plots.styles import SANS, SMALL, STYLES, Style, family_named
from ttt.plots.titles import head, rewrap

_PAGE_HEIGHT = 9  # inches
Change = Callable[[Any], Any]  # from rows of RGBA to the same
_SAME_COLOUR = 0.002  # half a step of an 8-bit channel
_LEAST_TINT = 0.02  # between a colour's channels; with less it is a grey already
_DISTINCT_GREYS, _DARKEST, _PALEST = 0.15, 0.15, 0.78  # in lightness; paler is lost on paper


class _Copier(cloudpickle.Pickler):  # type: ignore[misc]
    """Unlike deepcopy, cloudpickle also copies the closures that tie labels to their bars."""

    def reducer_override(self, obj: object) -> Any:
        # An axis of categories holds a counter, and from Python 3.14 those cannot be pickled.
        if isinstance(obj, count):
            return count, (int(repr(obj).removeprefix("count(").removesuffix(")")),)
        return super().reducer_override(obj)


def fitted(figure: Figure, style: Style) -> Figure:
    """A figure that was drawn inside the style, restyled only if it chose a size of its own."""
    record_of(figure).style = style
    width, height = figure.get_size_inches()
    if (width, height) != (style.width, style.height or height) or not figure.get_suptitle():
        return restyled(figure, style)
    return _finished(figure, style)


def _finished(figure: Figure, style: Style) -> Figure:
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


def pickled(figure: Figure) -> bytes:
    """With its manager, the copy would join pyplot, which would choose a backend and show it."""
    manager = figure.canvas.manager
    figure.canvas.manager = None
    buffer = BytesIO()
    try:
        _Copier(buffer).dump(figure)
    finally:
        figure.canvas.manager = manager
    return buffer.getvalue()


def copied(original: Figure) -> Figure:
    return pickle.loads(pickled(original))  # type: ignore[no-any-return]


def restyled(original: Figure, style: Style) -> Figure:
    """A copy at the style's exact width, with its type scaled to match."""
    figure = copied(original)
    drawn_font = figure.axes[0].xaxis.label.get_fontsize() if figure.axes else style.font_size
    scale = style.font_size / float(drawn_font)
    for text in figure.findobj(Text):
        text.set_fontsize(max(float(text.get_fontsize()) * scale, SMALL * style.font_size))
        if font := style.look.get("font"):
            text.set_fontfamily([family_named(font), SANS])
    for line in figure.findobj(Line2D):
        line.set(linewidth=line.get_linewidth() * scale, markersize=line.get_markersize() * scale)
    drawn_in = record_of(figure).style or STYLES["report"]
    if drawn_in.colours != style.colours:
        exchange_colours(figure, drawn_in.colours, style.colours)
    record_of(figure).style = style
    _resize(figure, style, scale)
    rewrap(figure)
    _lay_out(_finished(figure, style))
    return figure


def _resize(figure: Figure, style: Style, scale: float) -> None:
    least = record_of(figure).least_width
    width = style.width if "width" in style.look else max(style.width, least * style.font_size / 72)
    old_width, old_height = figure.get_size_inches()
    height = old_height * width / old_width
    if least:
        height = max(old_height * scale, min(height, _PAGE_HEIGHT))
    elif any(map(is_our_chart, figure.axes)):
        height = old_height * scale  # laid out in ems, with room for each label
    elif width / old_width < scale:
        height = max(height, min(0.75 * old_height * scale, 0.9 * width))
    figure.set_size_inches(width, style.height if style.height and not least else round(height, 2))


def _lay_out(figure: Figure) -> None:
    level = (text for text in figure.texts if text.get_rotation() == 0)
    titles = {text: 0.9 for text in level if text not in record_of(figure).wrapped}
    titles |= {ax.title: 0.75 * max(ax.get_position().width / 0.8, 0.2) for ax in figure.axes}
    for title, share in titles.items():
        ems = min(share, 0.9) * figure.get_figwidth() * 72 / float(title.get_fontsize())
        lines = title.get_text().split("\n")
        title.set_text("\n".join(fill(line, max(int(ems / 0.55), 12)) for line in lines))
    for legend in filter(None, (ax.get_legend() for ax in figure.axes)):
        if legend._loc == 0:  # type: ignore[attr-defined]
            legend.set_loc("upper left")  # the "best" place may cover data at the new size
            legend.set_bbox_to_anchor((1, 1))
    has_colour_bar = any(ax.get_label() == "<colorbar>" for ax in figure.axes)
    if has_colour_bar and figure.get_layout_engine() is None:
        figure.set_layout_engine("tight")  # the constrained engine cannot adopt a colour bar
    elif not has_colour_bar:
        figure.set_layout_engine("constrained")
        for legend in figure.legends:  # seaborn's grids keep theirs in a margin that is now gone
            legend.set_bbox_to_anchor(None)
            legend.set_loc("outside right center")


def turn_grey(figure: Figure) -> None:
    """Replace every colour by the grey of its lightness."""
    for ax in figure.axes:
        if not is_our_chart(ax):
            _spread_lightness([ax, *figure.legends])
        for image in ax.images:
            picture = np.asarray(image.get_array())
            if picture.ndim == 3:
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
                has_several = isinstance(artist, Collection)
                artist.set(**{name: colours if has_several else tuple(colours[0])})

    for artist in dict.fromkeys(figure.findobj()):
        if isinstance(artist, ColorizingArtist) and artist.get_array() is not None:
            artist.set_cmap(ListedColormap(change(artist.get_cmap()(np.linspace(0, 1, 256)))))
        elif isinstance(artist, Collection | Patch):
            apply(artist, "facecolor", "edgecolor")
            # Before matplotlib 3.11, a hatch follows the edge.
            if isinstance(artist, Patch) and hasattr(artist, "get_hatchcolor"):
                apply(artist, "hatchcolor")
        elif isinstance(artist, Line2D):
            apply(artist, "markerfacecolor", "markeredgecolor", "color")
        elif isinstance(artist, Text):
            if fill := record_of(figure).fills.get(artist):
                make_legible_on(change(to_rgba_array(fill))[0], artist)
            apply(artist, "color")
            if box := artist.get_bbox_patch():
                apply(box, "facecolor", "edgecolor")


def _spread_lightness(parents: list[Any]) -> None:
    """Give series whose colours are equally light, as the default ones are, different greys."""
    kinds = Line2D | Patch | PathCollection
    marks = [mark for parent in parents for mark in parent.findobj(lambda a: isinstance(a, kinds))]

    def colour(mark: Any) -> tuple[float, ...]:
        colours = to_rgba_array(hue_of(mark))
        return tuple(colours[0, :3].round(3)) if len(colours) == 1 else (0, 0, 0)

    series = sorted({rgb for rgb in map(colour, marks) if np.ptp(rgb) > _LEAST_TINT}, key=lightness)
    if len(series) > 1 and np.diff(lightness(series)).min() < _DISTINCT_GREYS:
        levels = np.linspace(_DARKEST, _PALEST, len(series))
        greys = dict(zip(series, levels.astype(str), strict=True))
        for mark in (mark for mark in marks if colour(mark) in greys):
            grey = greys[colour(mark)]
            if isinstance(mark, Line2D):
                mark.set(color=grey, markerfacecolor=grey)
            else:
                mark.set_facecolor(grey)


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
        record_of(figure).style = style
        head(figure, self.title)
        figure.set_size_inches(style.size(self.height))
        self.paint(figure)
        return _finished(figure, style)

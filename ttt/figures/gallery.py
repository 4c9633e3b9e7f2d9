"""A set of exported figures and tables, with a page that shows them."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

from ttt.figures.plotted import numbers
from ttt.figures.saving import companions, rendered
from ttt.output.markup import render

_ENDINGS = ("svg", "png", "pdf", "csv", "txt")


class Exhibit(NamedTuple):
    """What the page says of one figure or table."""

    title: str
    caption: str


def figure_files(
    figure: Figure, exhibit: Exhibit, stem: Path, formats: Iterable[str]
) -> dict[Path, bytes]:
    """The figure in each format, its numbers and its caption. Call it inside the figure's style."""
    figure.draw_without_rendering()
    figure.set_layout_engine("none")  # one layout, whichever formats follow
    words = ". ".join(dict.fromkeys(filter(None, exhibit)))
    return rendered(figure, stem, formats) | companions(stem, numbers(figure), words)


def index_page(
    title: str, exhibits: Mapping[str, Exhibit], paths: set[Path], intro: str = ""
) -> bytes:
    """Shows those of the exhibits that have files among `paths`."""
    present = {path.name for path in paths}
    endings = {
        name: [ending for ending in _ENDINGS if f"{name}.{ending}" in present] for name in exhibits
    }
    page = render("figures.html", title=title, exhibits=exhibits, endings=endings, intro=intro)
    return page.encode()

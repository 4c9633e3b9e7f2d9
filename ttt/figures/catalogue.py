"""The register of figures, and the export of a set of them with an index page."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from io import BytesIO
from math import ceil
from pathlib import Path
from textwrap import fill
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from ttt.errors import require_choice
from ttt.figures.plotted import numbers
from ttt.figures.restyling import turn_grey
from ttt.figures.saving import FORMATS, companions, rendered
from ttt.output.files import PathLike, write_outputs
from ttt.output.markup import render
from ttt.output.progress import progress
from ttt.plots import styles
from ttt.plots.canvas import plain

Painter = Callable[[Figure], Any]


class Entry(NamedTuple):
    title: str  # the finding
    caption: str  # what is plotted, and how it was worked out
    paint: Painter
    height: float = 24  # ems
    column_height: float | None = None

    def draw(self, style: styles.Style) -> Figure:
        width_ems = style.width * 72 / style.font
        height = self.column_height if self.column_height and width_ems < 40 else self.height
        figure = _ShownFigure(figsize=style.size(height))
        lines = ceil(len(self.title) * 0.7 / width_ems)
        title = plain(fill(self.title, min(len(self.title) // lines + 8, int(width_ems / 0.7))))
        figure.suptitle(title, x=0.5 / width_ems, ha="left")
        self.paint(figure)
        if style.grey:
            turn_grey(figure)
        return figure


CATALOGUE: dict[str, Entry] = {}


def figure(
    title: str, height: float = 24, column_height: float | None = None
) -> Callable[[Painter], Painter]:
    """Register a painter. Its name is the figure's, its docstring the caption."""

    def register(paint: Painter) -> Painter:
        caption = " ".join((paint.__doc__ or "").split())
        CATALOGUE[paint.__name__.replace("_", "-")] = Entry(
            title, caption, paint, height, column_height
        )
        return paint

    return register


def titles() -> dict[str, str]:
    """The title of each figure in the catalogue, by name.

    >>> ttt.figures.titles()["outcomes"]
    'X wins just over half of all games'
    """
    return {name: entry.title for name, entry in CATALOGUE.items()}


def draw(name: str, style: str = "report") -> Figure:
    """One figure of the catalogue.

    >>> ttt.figures.draw("first-move", style="slides").get_size_inches().tolist()
    [10.0, 5.625]
    """
    with styles.style(style) as chosen:
        return _entry(name).draw(chosen)


def export(
    names: Iterable[str] | None = None,
    out: PathLike = "figures",
    *,
    formats: Iterable[str] = FORMATS,
    style: str = "report",
    force: bool = False,
) -> Path:
    """Export the named figures, or all, each with a CSV and a caption. Returns the index page.

    >>> ttt.figures.export(["outcomes"], "figures", formats=["pdf"]).name
    'index.html'
    """
    names = [names] if isinstance(names, str) else names or CATALOGUE
    entries, folder = {name: _entry(name) for name in names}, Path(out).expanduser()
    formats = [formats] if isinstance(formats, str) else list(formats)
    files = files_of(entries, folder, formats, style)
    # The page also keeps the figures that earlier exports left in the folder.
    index = index_page("Tic-tac-toe figures", CATALOGUE, {*files, *folder.glob("*")})
    write_outputs(files | {folder / "index.html": index}, force)
    return folder / "index.html"


def files_of(
    entries: Mapping[str, Entry], folder: Path, formats: list[str], style: str
) -> dict[Path, bytes]:
    for name in formats:
        require_choice("format", name, FORMATS)
    files: dict[Path, bytes] = {}
    with styles.style(style) as chosen:
        for name, entry in progress("Drawing", "figures", entries.items()):
            drawn = entry.draw(chosen)
            drawn.draw_without_rendering()
            drawn.set_layout_engine("none")  # one layout, whichever formats follow
            files |= rendered(drawn, folder / name, formats)
            files |= companions(folder / name, numbers(drawn), f"{entry.title}. {entry.caption}")
    return files


def index_page(
    title: str, entries: Mapping[str, Entry], paths: set[Path], intro: str = ""
) -> bytes:
    present = {path.name for path in paths}
    endings = {
        name: [each for each in ("svg", "png", "pdf", "csv", "txt") if f"{name}.{each}" in present]
        for name in entries
    }
    return render(
        "figures.html", title=title, entries=entries, endings=endings, intro=intro
    ).encode()


def _entry(name: str) -> Entry:
    if name not in CATALOGUE:
        close = "".join(
            f" Did you mean {each!r}?" for each in get_close_matches(name, CATALOGUE, 1)
        )
        raise ValueError(
            f"there is no figure {name!r}.{close} `ttt figures --list` names them all."
        )
    return CATALOGUE[name]


class _ShownFigure(Figure):
    """Shows itself in Jupyter even before pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        buffer = BytesIO()
        self.savefig(buffer, format="png")
        return buffer.getvalue()

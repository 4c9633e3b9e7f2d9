"""A set of exported figures and tables, with a page that shows them."""

import csv
import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from io import StringIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from ttt.figures.plotted import numbers
from ttt.figures.saving import companions, rendered
from ttt.figures.tabular import rounded
from ttt.output.markup import render
from ttt.plots.titles import sentences

ENDINGS = ("svg", "png", "pdf", "tex", "md", "html", "csv", "txt")
_PREVIEWS = {"svg": "image/svg+xml", "png": "image/png"}
_MOST_ROWS_SHOWN = 30
_LONG_NUMBER = re.compile(r"-?\d+\.\d{5,}(e-\d+)?")


class Exhibit(NamedTuple):
    """What the page says of one figure or table."""

    title: str
    caption: str
    section: str = ""


def figure_files(
    figure: Figure, exhibit: Exhibit, stem: Path, formats: Iterable[str]
) -> dict[Path, bytes]:
    """The figure in each format, its numbers and its caption. Call it inside the figure's style."""
    words = sentences(exhibit.title, exhibit.caption)
    return rendered(figure, stem, formats) | companions(stem, numbers(figure), words)


def index_page(
    title: str, exhibits: Mapping[str, Exhibit], files: Mapping[str, bytes], intro: str = ""
) -> bytes:
    """Shows those of the exhibits that have some of these files, which are given by name.

    Inside JupyterLab a page cannot reach the files beside it, so it carries its own pictures
    and numbers.
    """
    sections: dict[str, list[dict[str, Any]]] = {}
    for name, exhibit in exhibits.items():
        own = {each: files[f"{name}.{each}"] for each in ENDINGS if f"{name}.{each}" in files}
        if own:
            shown: dict[str, Any] = {"name": name, "exhibit": exhibit, "endings": list(own)}
            shown |= {"preview": _preview(own), "rows": _first_rows(own.get("csv", b""))}
            sections.setdefault(exhibit.section, []).append(shown)
    return render("figures.html", title=title, sections=sections, intro=intro).encode()


def files_named(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """What earlier exports have left in the folder."""
    paths = (folder / f"{name}.{ending}" for name in names for ending in ENDINGS)
    return {path.name: path.read_bytes() for path in paths if path.is_file()}


def _preview(files: Mapping[str, bytes]) -> str | None:
    for ending, kind in _PREVIEWS.items():
        if ending in files:
            return f"data:{kind};base64,{b64encode(files[ending]).decode()}"
    return None


def _first_rows(content: bytes) -> list[list[str]]:
    rows = csv.reader(StringIO(content.decode("utf-8-sig", "replace"), newline=""))
    shown = [
        [rounded(float(each)) if _LONG_NUMBER.fullmatch(each) else each for each in row]
        for row in islice(rows, 1 + _MOST_ROWS_SHOWN)
    ]
    return [*shown, ["…"]] if next(rows, None) else shown

"""Figures as files: the exact size, embedded fonts, and the same bytes run after run."""

import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib import pyplot as plt
from matplotlib import rc_context
from matplotlib.figure import Figure

from ttt import plots
from ttt.errors import require_choice
from ttt.figures.contents import figure_of, title_of
from ttt.figures.plotted import numbers
from ttt.figures.restyling import restyled
from ttt.output import svg
from ttt.output.files import PathLike, write_outputs
from ttt.output.spreadsheet import csv_bytes
from ttt.plots import styles
from ttt.search.problems import is_textbook_tree

FORMATS = ("png", "svg", "pdf")
DPI = 300
_LANDSCAPE_PAGE = 11.7  # inches
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": "ttt"},
    "svg": {"Creator": "ttt", "Date": None},
    "pdf": {"Creator": "ttt", "CreationDate": None},
}
_SAVING: dict[Any, Any] = {"pdf.fonttype": 42, "svg.hashsalt": "ttt", "savefig.bbox": None}


def save(
    figure_or_axes: Any,
    path: PathLike,
    style: str = "report",
    *,
    caption: str | None = None,
    data: pd.DataFrame | None = None,
    force: bool = False,
) -> list[Path]:
    """Export any matplotlib or seaborn chart in a style, and leave the chart itself as it is.

    A path that ends in .png, .svg or .pdf gives that file, and a caption or CSV if one is passed.
    A path with no ending gives all three, a CSV and a caption. The CSV holds `data`, or else
    the bars, points, slices and shaded cells that the chart shows.

    >>> ax = ttt.plots.lengths(ttt.load_games())
    >>> [path.name for path in ttt.figures.save(ax, "lengths", style="column")]
    ['lengths.png', 'lengths.svg', 'lengths.pdf', 'lengths.csv', 'lengths.txt']
    """
    return write_outputs(
        _files_for(figure_of(figure_or_axes), Path(path), style, caption, data), force
    )


def worksheet(
    root: Any, path: PathLike, style: str = "report", *, force: bool = False, **options: Any
) -> list[Path]:
    """Export a tree as a blank worksheet, and as its answer key with "-key" in the name.

    `options` are those of `ttt.plots.tree`. A path with no ending gives PDFs.

    >>> [path.name for path in ttt.figures.worksheet("XXOO.XO..", "lesson.pdf")]
    ['lesson.pdf', 'lesson-key.pdf']
    """
    path = Path(path) if Path(path).suffix else Path(f"{path}.pdf")
    task = "Fill in each value and mark the best line."
    if options.get("algorithm") == "alphabeta":
        task = (
            "Left to right, fill in each [α, β] on entry and each value. Cross out what is pruned."
        )
    files: dict[Path, bytes] = {}
    for blank, title, name in ((True, task, path.stem), (False, "Answer key", f"{path.stem}-key")):
        with styles.style(style):
            figure = figure_of(plots.tree(root, blank=blank, whole=True, **options))
            figure.suptitle(title, x=0.01, ha="left", weight="normal", size="medium")
            figure.supxlabel(_legend(root, options, blank), x=0.01, ha="left", size="small")
            figure.set_figheight(figure.get_figheight() + 7 * styles.style_named(style).font / 72)
        plt.close(figure)
        files |= _files_for(figure, path.with_stem(name), style, None, None)
    return write_outputs(files, force)


def _legend(root: Any, options: dict[str, Any], blank: bool) -> str:
    lines = []
    if not is_textbook_tree(root):
        lines.append("X is MAX. A win for X is positive, a win for O negative, and a draw 0.")
    if options.get("depth") is not None:
        given = "an evaluation's estimate" if options.get("evaluate") else "its solved value"
        lines.append(f"Each unfinished leaf shows {given}.")
    if options.get("symmetry"):
        lines.append("Mirrored moves are drawn once.")
    if not blank:
        signs = (
            " ≤ and ≥ are bounds; ✂ is a cut." if options.get("algorithm") == "alphabeta" else ""
        )
        lines.append(f"The heavy line is best play.{signs}")
    return "\n".join(lines)


def rendered(figure: Figure, stem: Path, formats: Iterable[str]) -> dict[Path, bytes]:
    """The figure in each format. Call it inside the style that the figure was drawn in."""
    files = {}
    for name in formats:
        require_choice("format", name, FORMATS)
        buffer = BytesIO()
        with rc_context(_SAVING):
            figure.savefig(buffer, format=name, dpi=DPI, metadata=_METADATA[name])
        content = buffer.getvalue()
        if name == "svg":  # matplotlib copies each label into a comment
            content = svg.valid(content.decode()).encode()
        files[Path(f"{stem}.{name}")] = content
    return files


def companions(stem: Path, table: pd.DataFrame, caption: str) -> dict[Path, bytes]:
    files = {Path(f"{stem}.csv"): csv_bytes(table)} if len(table) else {}
    return files | {Path(f"{stem}.txt"): f"{caption}\n".encode()}


def _files_for(
    figure: Figure, path: Path, style: str, caption: str | None, data: pd.DataFrame | None
) -> dict[Path, bytes]:
    ending = path.suffix[1:].lower() if path.suffix[1:].isalpha() else ""
    stem = path.expanduser().with_suffix("") if ending else path.expanduser()
    with styles.style(style) as chosen:
        copy = restyled(figure, chosen)
        files = rendered(copy, stem, [ending] if ending else FORMATS)
    if (width := copy.get_figwidth()) > max(chosen.width, _LANDSCAPE_PAGE):
        message = f"{path.name} is {width:.0f} inches wide; a tree with fewer leaves fits a page"
        warnings.warn(message, stacklevel=3)
    if caption or data is not None or not ending:
        table = numbers(figure) if data is None else pd.DataFrame(data)
        if table.empty and data is None:
            message = f"{path.name} has no bars, points or cells to write as a CSV; pass data="
            warnings.warn(message, stacklevel=3)
        files |= companions(stem, table, caption or title_of(figure))
    return files

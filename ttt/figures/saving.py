"""Figures as files: the exact size, embedded fonts, and the same bytes run after run."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any

from matplotlib import pyplot as plt
from matplotlib import rc_context
from matplotlib.figure import Figure

from ttt import plots
from ttt.errors import require_choice
from ttt.figures.contents import figure_of, numbers, title_of
from ttt.figures.restyling import restyled
from ttt.files import PathLike, write_outputs
from ttt.markup import csv_bytes
from ttt.plots import styles

FORMATS = ("png", "svg", "pdf")
DPI = 300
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
    force: bool = False,
) -> list[Path]:
    """Export any matplotlib or seaborn chart in a style, and leave the chart itself as it is.

    A path that ends in .png, .svg or .pdf gives that file, and a caption if one is passed.
    A path with no ending gives all three, a CSV of the plotted numbers and a caption.

    >>> ax = ttt.plots.lengths(ttt.load_games())
    >>> [path.name for path in ttt.figures.save(ax, "lengths", style="column")]
    ['lengths.png', 'lengths.svg', 'lengths.pdf', 'lengths.csv', 'lengths.txt']
    """
    return write_outputs(_files_for(figure_of(figure_or_axes), Path(path), style, caption), force)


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
            figure.set_figheight(figure.get_figheight() + 3 * styles.style_named(style).font / 72)
        plt.close(figure)
        files |= _files_for(figure, path.with_stem(name), style, None)
    return write_outputs(files, force)


def rendered(figure: Figure, stem: Path, formats: Iterable[str]) -> dict[Path, bytes]:
    """The figure in each format. Call it inside the style that the figure was drawn in."""
    files = {}
    for name in formats:
        require_choice("format", name, FORMATS)
        buffer = BytesIO()
        with rc_context(_SAVING):
            figure.savefig(buffer, format=name, dpi=DPI, metadata=_METADATA[name])
        files[Path(f"{stem}.{name}")] = buffer.getvalue()
    return files


def companions(figure: Figure, stem: Path, caption: str) -> dict[Path, bytes]:
    return {
        Path(f"{stem}.csv"): csv_bytes(numbers(figure)),
        Path(f"{stem}.txt"): f"{caption}\n".encode(),
    }


def _files_for(figure: Figure, path: Path, style: str, caption: str | None) -> dict[Path, bytes]:
    stem, ending = path.expanduser().with_suffix(""), path.suffix[1:].lower()
    with styles.style(style) as chosen:
        files = rendered(restyled(figure, chosen), stem, [ending] if ending else FORMATS)
    if caption or not ending:
        files |= companions(figure, stem, caption or title_of(figure))
    return files

"""Figures as files: the exact size, embedded fonts, and the same bytes each time."""

import warnings
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any, Unpack
from zlib import Z_RLE

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from ttt.display import svg
from ttt.display.wording import left_out_words
from ttt.errors import TooLargeError, require_choice
from ttt.figures.gallery import Exhibit
from ttt.figures.plotted import figure_of, numbers
from ttt.figures.restyling import restyled
from ttt.figures.tabular import (
    MAX_TYPESET_ROWS,
    TABLE_FORMATS,
    Formats,
    as_table,
    can_be_typeset,
    is_table,
    table_files,
)
from ttt.plots import styles
from ttt.plots.canvas import record_of
from ttt.plots.styles import Look
from ttt.plots.styles import style as style  # the lazy loader takes only names of this package
from ttt.plots.titles import games_shown, sentences, title_of
from ttt.store.files import PathLike, write_outputs
from ttt.store.spreadsheet import csv_bytes

FORMATS = ("png", "svg", "pdf")
DPI = 300
_LANDSCAPE_PAGE = 11.7  # inches
METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": "ttt"},
    "svg": {"Creator": "ttt", "Date": None},
    "pdf": {"Creator": "ttt", "CreationDate": None},
}
# A chart is mostly runs of one colour, which are quicker to find than other repeats.
_OPTIONS: dict[str, Any] = {"png": {"pil_kwargs": {"compress_type": Z_RLE}}, "svg": {}, "pdf": {}}
SAVING: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "svg.hashsalt": "ttt",
    "savefig.bbox": None,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
}


def save(
    figure_or_axes: Any,
    path: PathLike,
    style: str | None = None,
    *,
    caption: str | None = None,
    data: pd.DataFrame | None = None,
    fmt: Formats = None,
    force: bool = False,
    **look: Unpack[Look],
) -> list[Path]:
    """Export any matplotlib or seaborn chart, or a table, and leave the original as it is.

    - `path`: for a chart, no ending gives a PNG, an SVG, a PDF, a CSV and a caption. An ending
      gives that one picture, with the CSV and the caption only if you pass `caption` or `data`.
      For a table, the ending is .tex, .md, .html or .csv; or none for all four.
    - `style`, `look`: as in `ttt.figures.style`. By default a chart keeps the style and the look
      that it was drawn in.
    - `caption`: by default a chart's title. What its foot says of the games is added.
    - `data`: the table for a chart's CSV, where its marks are not simply the data.
    - `fmt`: how a table's numbers are written, such as ".1%"; or that for each column, by name.
    - `force`: replace files that ttt did not write, or that you have edited.

    A chart is resized to the style's width; to keep its size, pass its own as `width`. The CSV of
    one from `ttt.plots` is the table that it was given, and that of any other holds its bars,
    points, slices and shaded cells. A box plot or the like gets a warning and no CSV, unless you
    pass `data`.

    A table has one header row. Whole numbers are in full, with separators from 10,000 but for years
    and a column named id, and others get about three figures. Rows that only count from 0 get no
    labels. A Styler gives what it shows, and nothing that it hides. pdflatex prints Latin
    alphabets, single Greek letters and common signs of mathematics; for any other script, the first
    line of the .tex file says to use lualatex or xelatex.

    >>> ax = ttt.plots.lengths(ttt.load_games())
    >>> [path.name for path in ttt.figures.save(ax, "lengths", style="column")]
    ['lengths.png', 'lengths.svg', 'lengths.pdf', 'lengths.csv', 'lengths.txt']
    """
    path = Path(path).expanduser()
    has_ending = path.suffix[1:].isalpha()  # as "figure.v2" has not
    ending = path.suffix[1:].lower() if has_ending else ""
    stem = path.with_suffix("") if has_ending else path
    if is_table(figure_or_axes):
        chosen = styles.style_named(style or styles.current().name, look)
        return write_outputs(
            _table_files(figure_or_axes, stem, ending, caption, chosen, fmt), force
        )

    figure = figure_of(figure_or_axes)
    drawn_in = record_of(figure).style
    chosen = styles.style_named(style or (drawn_in or styles.current()).name, look, drawn_in)
    copy, files = _restyled_files(figure, stem, [ending] if ending else FORMATS, chosen)
    is_just_the_picture = has_ending and not caption and data is None
    if is_just_the_picture:
        return write_outputs(files, force)
    caption = sentences(caption or title_of(copy), chosen.say_if_all_known(games_shown(figure)))
    files |= companions(stem, numbers(figure) if data is None else data, caption)
    # If this chart gives no numbers, those of an earlier one must not stay beside it.
    return write_outputs(files, force, outdated=[Path(f"{stem}.csv")])


def _table_files(
    given: Any, stem: Path, ending: str, caption: str | None, style: styles.Style, fmt: Formats
) -> dict[Path, bytes]:
    require_choice("a table's ending", ending, ("", *TABLE_FORMATS))
    if ending != "csv" and not can_be_typeset(given):
        raise TooLargeError(
            f"this table has too many rows to typeset; the limit is {MAX_TYPESET_ROWS:,}. "
            "Save it as .csv."
        )
    table = as_table(given)
    endings = (ending,) if ending else TABLE_FORMATS
    caption = caption or table.caption
    unfinished = table.values.attrs.get("unfinished")
    if not unfinished:
        return table_files(table, stem, endings, caption, style, fmt)

    left_out = left_out_words(unfinished)
    caption = sentences(caption, f"{style.say_if_all_known(left_out)}.")
    files = table_files(table, stem, endings, caption, style, fmt)
    if "csv" in endings:  # it has no caption, so the words head an empty last column
        files[Path(f"{stem}.csv")] = csv_bytes(table.values.assign(**{left_out: ""}))
    return files


def rendered(figure: Figure, stem: Path, formats: Iterable[str]) -> dict[Path, bytes]:
    """The figure in each format. Call it inside the style that the figure was drawn in."""
    _settle(figure)
    files = {}
    for name in formats:
        require_choice("format", name, FORMATS)
        buffer = BytesIO()
        with mpl.rc_context(SAVING):
            figure.savefig(buffer, format=name, dpi=DPI, metadata=METADATA[name], **_OPTIONS[name])
        content = buffer.getvalue()
        if name == "svg":  # matplotlib copies each label into a comment
            content = svg.valid(content.decode()).encode()
        files[Path(f"{stem}.{name}")] = content
    return files


def _settle(figure: Figure) -> None:
    """Lay a figure out for good. With any engine, even "none", each saving would draw it twice."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    with mpl.rc_context(SAVING):
        figure.set_layout_engine(None)


def companions(stem: Path, table: pd.DataFrame, caption: str) -> dict[Path, bytes]:
    files = {Path(f"{stem}.csv"): csv_bytes(pd.DataFrame(table))} if len(table) else {}
    return files | {Path(f"{stem}.txt"): f"{caption}\n".encode()}


def _restyled_files(
    figure: Figure, stem: Path, formats: Iterable[str], style: styles.Style
) -> tuple[Figure, dict[Path, bytes]]:
    with styles.using(style):
        copy = restyled(figure, style)
        files = rendered(copy, stem, formats)
    width = copy.get_figwidth()
    if width > max(style.width, _LANDSCAPE_PAGE):
        message = f"{stem.name} is {width:.0f} inches wide; a tree with fewer leaves fits a page"
        warnings.warn(message, stacklevel=3)
    return copy, files


def figure_files(
    figure: Figure, exhibit: Exhibit, stem: Path, formats: Iterable[str]
) -> dict[Path, bytes]:
    """The figure in each format, its numbers and its caption. Call it inside the figure's style."""
    words = sentences(exhibit.title, exhibit.caption)
    return rendered(figure, stem, formats) | companions(stem, numbers(figure), words)

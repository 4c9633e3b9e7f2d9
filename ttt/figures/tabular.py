"""Tables for a report: LaTeX, Markdown and HTML, each with one header row. Text stays text."""

import re
from collections.abc import Callable, Mapping
from math import floor, log10
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.io.formats.style import Styler
from tabulate import tabulate

from ttt.display.markup import render
from ttt.errors import require_choice
from ttt.figures import latex
from ttt.figures.stylers import caption_of, count_rows, shown_texts, shown_values
from ttt.plots.canvas import Format
from ttt.plots.language import localised
from ttt.plots.styles import Style
from ttt.store.spreadsheet import csv_bytes, one_heading, with_named_rows, with_row_labels

TABLE_FORMATS = ("tex", "md", "html", "csv")
MAX_TYPESET_ROWS = 10_000
Formats = Format | Mapping[Any, Format]

_MOST_DECIMALS = 6
_LEAST_GROUPED = 10_000  # a table with no larger number separates no thousands
_MINUS = re.compile(r"(?<!\d)-")  # and not the hyphen of a range
_ID = re.compile(r"(?i)(\b|_)id\b")
_YEARS = 1900, 2100
# With each dot or hyphen of a run, as in a board, which Pandoc would make an ellipsis or a dash.
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]|$~^@]|\.(?=\.)|(?<=\.)\.|-(?=-)|(?<=-)-")


class _Column(NamedTuple):
    heading: str
    texts: list[str]
    is_numeric: bool


class Table(NamedTuple):
    """As much of a table as is shown."""

    values: pd.DataFrame
    texts: pd.DataFrame | None = None  # how a Styler writes each value
    caption: str = ""


def as_table(given: Any) -> Table:
    """That of a DataFrame, a Series or a Styler."""
    if isinstance(given, Styler):
        texts = shown_texts(given)
        return Table(shown_values(given, texts), texts, caption_of(given))
    if isinstance(given, pd.Series):
        name = "value" if given.name is None else given.name
        return Table(with_named_rows(given.to_frame(name)))
    return Table(given)


def is_table(given: object) -> bool:
    return isinstance(given, pd.DataFrame | pd.Series | Styler)


def can_be_typeset(given: Any) -> bool:
    rows = count_rows(given) if isinstance(given, Styler) else len(given)
    return rows <= MAX_TYPESET_ROWS


def table_files(
    given: Table,
    stem: Path,
    endings: tuple[str, ...],
    caption: str,
    style: Style,
    fmt: Formats = None,
) -> dict[Path, bytes]:
    files = {}
    table = given.values
    texts = given.texts if fmt is None else None
    for ending in endings:
        if ending == "csv":
            files[Path(f"{stem}.csv")] = csv_bytes(table)
            continue
        write = {"tex": _latex, "md": _markdown, "html": _html}[ending]
        text = write(_columns(table, style, fmt, texts), _one_line(caption), stem.name)
        files[Path(f"{stem}.{ending}")] = text.encode()
    return files


def _columns(
    table: pd.DataFrame, style: Style, fmt: Formats, shown: pd.DataFrame | None
) -> list[_Column]:
    """`shown` has a Styler's texts, which take the place of any format of ours."""
    flat = with_row_labels(table).infer_objects()
    label_count = flat.shape[1] - table.shape[1]  # the first columns are the rows' labels
    if isinstance(fmt, Mapping):
        for name in fmt:
            require_choice("each column in fmt", name, flat.columns)
    is_large = any(abs(n) >= _LEAST_GROUPED for n in table.to_numpy(object).flat if _is_number(n))

    columns = []
    for place, (name, values) in enumerate(flat.items()):
        heading = one_heading(name)
        is_label = place < label_count
        if isinstance(fmt, Mapping):
            own_format = fmt.get(name)
        elif is_label:
            own_format = None
        else:
            own_format = fmt
        is_grouped = is_large and not is_label and not _ID.search(heading)
        write = _number_format(values, own_format, is_grouped)

        styled: list[Any] = [None] * len(values)
        if shown is not None and not is_label:
            styled = shown.iloc[:, place - label_count].tolist()
        pairs = zip(values.tolist(), styled, strict=True)
        texts = [_cell_text(value, as_styled, write, style) for value, as_styled in pairs]
        is_numeric = all(map(_is_number, values.dropna())) and values.notna().any()
        columns.append(_Column(_one_line(style.say(heading, False)), texts, bool(is_numeric)))
    return columns


def _cell_text(value: Any, styled: str | None, write: Callable[[Any], str], style: Style) -> str:
    if pd.isna(value) is True and styled in (None, str(value)):  # a Styler may have a word for it
        return ""
    if _is_number(value):
        text = write(value) if styled is None else _one_line(styled)
        return _MINUS.sub("−", localised(text, style.look.get("locale")))
    text = _text(value if styled is None else styled)
    style.hear(text, is_sentence=True)
    words = style.look.get("words") or {}
    return words.get(text, text)


def _is_number(value: Any) -> bool:
    return isinstance(value, Integral | float) and not isinstance(value, bool)


def _number_format(values: "pd.Series[Any]", fmt: Format, is_grouped: bool) -> Callable[[Any], str]:
    """Whole numbers in full. Others get three figures, with as many decimals all down a column."""
    if fmt is not None:
        return fmt if callable(fmt) else lambda value: format(value, fmt)
    sizes = np.abs(np.array([*filter(_is_number, values.tolist())], float))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    group = "," if is_grouped and not all(_YEARS[0] <= size <= _YEARS[1] for size in sizes) else ""
    decimals = 0
    if len(sizes):  # even the least keeps two figures
        decimals = max(2 - floor(log10(np.median(sizes))), 1 - floor(log10(sizes.min())), 0)
    is_mixed = sizes.max(initial=0) >= _LEAST_GROUPED and sizes.min() < 1  # counts among shares
    if decimals > _MOST_DECIMALS or is_mixed or values.dtype == object:
        return lambda n: f"{n:{group}}" if isinstance(n, Integral) else rounded(n, group)
    decimals = next((n for n in range(decimals) if (sizes.round(n) == sizes).all()), decimals)
    return lambda n: f"{n:{group}}" if isinstance(n, Integral) else f"{n:{group}.{decimals}f}"


def rounded(number: float, group: str = "") -> str:
    """To three figures, but with all of its whole part."""
    return f"{number:{group}.0f}" if abs(number) >= 100 else f"{number:.3g}"


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(_text, value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return rounded(value) if isinstance(value, float) else _one_line(str(value))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20]+", " ", text).strip()


def _rows(columns: list[_Column], escape: Callable[[str], str]) -> list[list[str]]:
    """The header, and then the rest."""
    whole = ([each.heading, *each.texts] for each in columns)
    return [[*map(escape, row)] for row in zip(*whole, strict=True)]


def _latex(columns: list[_Column], caption: str, name: str) -> str:
    header, *rows = (f"    {' & '.join(row)} \\\\" for row in _rows(columns, latex.escaped))
    alignments = "".join("r" if each.is_numeric else "l" for each in columns)
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    captioned = [f"  \\caption{{{latex.escaped(caption)}}}", f"  \\label{{tab:{label}}}"]
    captioned.append("  \\medskip")  # or the top rule would touch it
    lines = [
        "% Needs \\usepackage{booktabs}",
        "\\begin{table}[htbp]",
        "  \\centering",
        *(captioned if caption else []),
        f"  \\begin{{tabular}}{{{alignments}}}",
        *("    \\toprule", header, "    \\midrule", *rows, "    \\bottomrule"),
        "  \\end{tabular}",
        "\\end{table}",
    ]
    text = "\n".join(lines) + "\n"
    return latex.advice_on_scripts(text) + text


def _markdown(columns: list[_Column], caption: str, _: str) -> str:
    def escape(text: str) -> str:
        text = text.replace("&", "&amp;").replace("<", "&lt;")
        return _MARKDOWN_SIGN.sub(r"\\\g<0>", text)

    header, *rows = _rows(columns, escape)
    alignments = ["right" if each.is_numeric else "left" for each in columns] if rows else None
    table = tabulate(rows, header, "pipe", disable_numparse=True, colalign=alignments)
    return f"{table}\n\nTable: {escape(caption)}\n" if caption else f"{table}\n"


def _html(columns: list[_Column], caption: str, name: str) -> str:
    header, *rows = _rows(columns, str)
    sides = ["right" if each.is_numeric else "left" for each in columns]
    return render(
        "ttt.figures",
        "table.html",
        name=name,
        caption=caption,
        header=header,
        rows=rows,
        sides=sides,
    )

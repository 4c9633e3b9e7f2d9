"""Tables for a report: LaTeX, Markdown and HTML, each with one header row. Text stays text."""

import re
from collections.abc import Callable, Mapping
from math import floor, log10
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from tabulate import tabulate

from ttt.errors import TooLargeError, require_choice
from ttt.output.language import localised, translated
from ttt.output.markup import render
from ttt.output.spreadsheet import csv_bytes, with_row_labels
from ttt.plots.canvas import Format
from ttt.plots.styles import Style

TABLE_FORMATS = ("tex", "md", "html", "csv")
MAX_TYPESET_ROWS = 10_000
Formats = Format | Mapping[Any, Format]

_MOST_DECIMALS = 6
_LATEX = {letter: f"\\{letter}" for letter in "&%$#_{}"}
_LATEX |= {"[": "{[}", "*": "{*}", "\xa0": "\\,", "\u202f": "\\,", "`": "\\textasciigrave{}"}
_LATEX |= {"\\": "\\textbackslash{}", "~": "\\textasciitilde{}", "^": "\\textasciicircum{}"}
_LATEX |= {
    "<": "\\textless{}",
    ">": "\\textgreater{}",
    "|": "\\textbar{}",
    '"': "\\texttt{\\char34}",
}
_LATEX |= {
    "−": "$-$",
    "≤": "$\\le$",
    "≥": "$\\ge$",
    "∞": "$\\infty$",
    "α": "$\\alpha$",
    "β": "$\\beta$",
}


class _Column(NamedTuple):
    heading: str
    texts: list[str]
    is_numeric: bool


def as_table(given: Any) -> pd.DataFrame | None:
    """A DataFrame, a Series, or the table of a Styler. None for anything else."""
    table = given if isinstance(given, pd.DataFrame | pd.Series) else getattr(given, "data", None)
    if isinstance(table, pd.Series):
        return table.to_frame("value" if table.name is None else table.name)
    return table if isinstance(table, pd.DataFrame) else None


def table_files(
    table: pd.DataFrame,
    stem: Path,
    endings: tuple[str, ...],
    caption: str,
    style: Style,
    fmt: Formats = None,
) -> dict[Path, bytes]:
    files = {}
    for ending in endings:
        if ending == "csv":
            files[Path(f"{stem}.csv")] = csv_bytes(table)
            continue
        if len(table) > MAX_TYPESET_ROWS:
            raise TooLargeError(
                f"{len(table):,} rows are too many to typeset; the limit is "
                f"{MAX_TYPESET_ROWS:,}. Save the table as .csv."
            )
        write = {"tex": _latex, "md": _markdown, "html": _html}[ending]
        text = write(_columns(table, style, fmt), _one_line(caption), stem.name)
        files[Path(f"{stem}.{ending}")] = text.encode()
    return files


def _columns(table: pd.DataFrame, style: Style, fmt: Formats) -> list[_Column]:
    flat, words = with_row_labels(table), style.look.get("words") or {}
    labels = flat.shape[1] - table.shape[1]
    for name in fmt if isinstance(fmt, Mapping) else ():
        require_choice("each column in fmt", name, flat.columns)
    columns = []
    for place, (name, values) in enumerate(flat.items()):
        parts = name if isinstance(name, tuple) else (name,)
        heading = ", ".join(str(part) for part in parts if part != "")
        values = values.infer_objects()
        is_numeric = values.dtype.kind in "iuf"
        own = fmt.get(name) if isinstance(fmt, Mapping) else fmt if place >= labels else None
        write = _number_format(values, own, is_label=place < labels) if is_numeric else _text
        texts = ["" if pd.isna(value) is True else write(value) for value in values.tolist()]
        if is_numeric:
            texts = [localised(each, style.look.get("locale")).replace("-", "−") for each in texts]
        else:
            texts = [words.get(each, each) for each in texts]
        columns.append(_Column(_one_line(translated(heading, words)), texts, is_numeric))
    return columns


def _number_format(values: "pd.Series[Any]", fmt: Format, is_label: bool) -> Callable[[Any], str]:
    """Whole numbers in full. Others get three figures, with as many decimals all down a column."""
    if fmt is not None:
        return fmt if callable(fmt) else lambda value: format(value, fmt)
    sizes = np.abs(values.to_numpy(float, na_value=0))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    decimals = max(2 - floor(log10(np.median(sizes))), 0) if len(sizes) else 0
    if len(sizes):
        decimals = max(decimals, 1 - floor(log10(sizes.min())))  # even the least keeps two
    if decimals > _MOST_DECIMALS:
        return lambda value: f"{value:.3g}"
    decimals = next((n for n in range(decimals) if (sizes.round(n) == sizes).all()), decimals)
    group = "" if is_label or sizes.max(initial=0) < 10_000 else ","  # ids and years stay whole
    return lambda n: f"{n:{group}}" if isinstance(n, Integral) else f"{n:{group}.{decimals}f}"


def _text(value: Any) -> str:
    if isinstance(value, list | tuple | np.ndarray):
        return ", ".join(map(_text, value))
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    return f"{value:.4g}" if isinstance(value, float) else _one_line(str(value))


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x20]+", " ", text).strip()


def _rows(columns: list[_Column], escape: Callable[[str], str]) -> list[list[str]]:
    """The header, and then the rest."""
    whole = ([each.heading, *each.texts] for each in columns)
    return [[*map(escape, row)] for row in zip(*whole, strict=True)]


def _latex(columns: list[_Column], caption: str, name: str) -> str:
    def escape(text: str) -> str:
        return re.sub("-(?=-)", "-{}", "".join(_LATEX.get(letter, letter) for letter in text))

    header, *rows = (f"    {' & '.join(row)} \\\\" for row in _rows(columns, escape))
    alignments = "".join("r" if each.is_numeric else "l" for each in columns)
    label = re.sub(r"[^A-Za-z0-9]+", "-", name)
    captioned = [f"  \\caption{{{escape(caption)}}}", f"  \\label{{tab:{label}}}"]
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
    return "\n".join(lines) + "\n"


def _markdown(columns: list[_Column], caption: str, _: str) -> str:
    def escape(text: str) -> str:
        return (
            re.sub(r"[\\`*_\[\]|$~^@]", r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;")
        )

    header, *rows = _rows(columns, escape)
    alignments = ["right" if each.is_numeric else "left" for each in columns] if rows else None
    table = tabulate(rows, header, "pipe", disable_numparse=True, colalign=alignments)
    return f"{table}\n\nTable: {escape(caption)}\n" if caption else f"{table}\n"


def _html(columns: list[_Column], caption: str, name: str) -> str:
    header, *rows = _rows(columns, str)
    sides = ["right" if each.is_numeric else "left" for each in columns]
    return render("table.html", name=name, caption=caption, header=header, rows=rows, sides=sides)

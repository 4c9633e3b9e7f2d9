"""What a pandas Styler shows, which may be less than its table holds, and in other words."""

import re
import sys
from html import unescape
from numbers import Real
from typing import Any

import pandas as pd
from pandas.io.formats.style import Styler

_ROW = re.compile(r"(?s)\n    <tr>(.*?)\n    </tr>")
_CELL = re.compile(r'(?s)\n      <(t[hd]) [^>]*?class="([^"]*)"[^>]*>(.*?)</\1>(?=\n      <t|$)')
_NUMBER = re.compile(r"[-−+(]?[$£€¥]?\s?\d[\d.,'\s]*([eE][-+]\d+)?[%$£€¥)]?")
_MOST_DECIMALS = 18
_WHOLE_NUMBER = re.compile(r"0|-?[1-9]\d*")


def caption_of(styler: Styler) -> str:
    caption = vars(styler)["caption"] or ""
    return caption if isinstance(caption, str) else caption[0]  # LaTeX's long one, and its short


def count_rows(styler: Styler) -> int:
    """Without writing them, which takes a second for every few thousand."""
    own = len(vars(styler)["data"]) - len(vars(styler)["hidden_rows"])
    return own + sum(map(count_rows, vars(styler)["concatenated"]))


def shown_texts(styler: Styler) -> pd.DataFrame:
    """Its texts under its labels, read from the HTML that it writes itself."""
    unlimited: list[Any] = [
        *("styler.render.max_elements", sys.maxsize),
        *("styler.render.max_rows", None),
        *("styler.render.max_columns", None),
    ]
    with pd.option_context(*unlimited):
        page = styler.to_html(sparse_index=False, sparse_columns=False)
    head, _, body = page.partition("\n  <tbody>")

    levels = []  # a row of headings for each level of the columns
    label_names = []
    for row in _ROW.findall(head):
        cells = _CELL.findall(row)
        headings = [_label(text) for _, kind, text in cells if "col_heading" in kind]
        if headings:
            levels.append(headings)
        else:
            label_names = [_label(text) or None for _, _, text in cells]

    labels = []
    texts = []
    for row in _ROW.findall(body):
        cells = _CELL.findall(row)
        labels.append([_label(text) for tag, _, text in cells if tag == "th"])
        texts.append([unescape(text) for tag, _, text in cells if tag == "td"])

    table = pd.DataFrame(texts, columns=_index(levels, []) if levels else None, dtype=object)
    if not levels:
        table.columns = pd.Index([""] * table.shape[1])
    if any(labels):
        table.index = _index([*zip(*labels, strict=True)], label_names)
    return table


def shown_values(styler: Styler, texts: pd.DataFrame) -> pd.DataFrame:
    """The texts, but with the plain number wherever one is shown, and with blanks left blank."""
    rows = _rows_of(styler, vars(styler)["hidden_columns"])
    values = [[*map(_plain, row, shown)] for row, shown in zip(rows, texts.to_numpy(), strict=True)]
    table = pd.DataFrame(values, texts.index, texts.columns, dtype=object)
    table.attrs = vars(styler)["data"].attrs
    return table.infer_objects()


def _rows_of(styler: Styler, hidden_columns: list[int]) -> list[Any]:
    """The values of the rows that it shows, with those that `concat` has put under them."""
    data = vars(styler)["data"]
    rows = pd.RangeIndex(len(data)).difference(vars(styler)["hidden_rows"])
    columns = pd.RangeIndex(data.shape[1]).difference(hidden_columns)
    found = data.iloc[rows, columns].astype(object).to_numpy().tolist()
    for other in vars(styler)["concatenated"]:
        found += _rows_of(other, hidden_columns)
    return list(found)


def _plain(value: Any, text: str) -> Any:
    """A format may be there to mask a value, so only a number that it spells gets past its text."""
    return value if pd.isna(value) is True or _spells(text, value) else text


def _spells(text: str, value: Any) -> bool:
    """Whether the text is this number, perhaps rounded, grouped or as a percentage."""
    if not isinstance(value, Real) or not _NUMBER.fullmatch(text):
        return False
    size = abs(float(value)) * (100 if "%" in text else 1)
    kind = "e" if "e" in text.lower() else "f"
    spellings = (f"{size:.{decimals}{kind}}" for decimals in range(_MOST_DECIMALS))
    return text == str(value) or _digits(text) in map(_digits, spellings)


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text).lstrip("0")


def _label(html: str) -> str | int:
    text = unescape(html).strip()
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else text


def _index(levels: list[Any], names: list[Any]) -> "pd.Index[Any]":
    index = pd.MultiIndex.from_arrays(levels, names=names[: len(levels)] or None)
    return index if len(levels) > 1 else index.get_level_values(0)

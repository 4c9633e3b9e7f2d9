"""CSV in which users' text stays text."""

from typing import Any

import pandas as pd


def with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The index as the first columns, unless it only numbers the rows."""
    names = [
        name if name is not None or pd.api.types.is_integer_dtype(level) else "name"
        for name, level in zip(
            table.index.names, getattr(table.index, "levels", [table.index]), strict=True
        )
    ]
    levels = [place for place, name in enumerate(names) if name is not None]
    return table.rename_axis(names).reset_index(levels, allow_duplicates=True) if levels else table


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any cell."""
    table = with_row_labels(table)
    table = table.apply(
        lambda c: c if pd.api.types.is_numeric_dtype(c) else c.astype(object).map(_inert)
    )
    # The writer quotes only the characters of its own line ending, and a bare \r ends a row too.
    parts = table.rename(columns=_inert).to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [outside_quotes.replace("\r\n", "\n") for outside_quotes in parts[::2]]
    text = '"'.join(parts)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _inert(value: Any) -> Any:
    if hasattr(value, "__len__") and not isinstance(value, str):
        value = " ".join(map(str, value))
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value

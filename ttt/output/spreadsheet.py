"""CSV in which users' text stays text."""

from typing import Any

import pandas as pd


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any cell."""
    named = [level for level, name in enumerate(table.index.names) if name is not None]
    if isinstance(table.index, pd.RangeIndex | pd.MultiIndex) or named:
        table = table.reset_index(named, allow_duplicates=True) if named else table
    elif not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(names="name", allow_duplicates=True)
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

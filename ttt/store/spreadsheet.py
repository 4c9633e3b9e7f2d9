"""CSV in which users' text stays text."""

from typing import Any

import pandas as pd


def with_named_rows(table: pd.DataFrame) -> pd.DataFrame:
    """For a table whose row labels are data, even if they are 0, 1, 2 and have no name."""
    return table.rename_axis([name if name is not None else "name" for name in table.index.names])


def with_row_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The index as the first columns, unless it only numbers the rows from 0."""
    if table.index.names == [None] and table.index.equals(pd.RangeIndex(len(table))):
        return table
    return with_named_rows(table).reset_index(allow_duplicates=True)


def one_heading(name: object) -> str:
    """A column's name, with the parts of a nested one joined."""
    parts = name if isinstance(name, tuple) else (name,)
    return ", ".join(str(part) for part in parts if part != "")


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any cell."""
    table = with_row_labels(table)
    if table.columns.nlevels > 1:
        table = table.set_axis([*map(one_heading, table.columns)], axis="columns")
    table = table.apply(_inert_column).rename(columns=_inert)
    # The writer quotes only the characters of its own line ending, and a bare \r ends a row too.
    # So it writes \r\n, and the rows then get \n. Every other part lies outside the quotes.
    parts = table.to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [outside_quotes.replace("\r\n", "\n") for outside_quotes in parts[::2]]
    text = '"'.join(parts)
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def _inert_column(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return column if pd.api.types.is_numeric_dtype(column) else column.astype(object).map(_inert)


def _inert(value: Any) -> Any:
    """A list as its items, and a formula behind an apostrophe."""
    if hasattr(value, "__len__") and not isinstance(value, str):
        value = " ".join(map(str, value))
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value

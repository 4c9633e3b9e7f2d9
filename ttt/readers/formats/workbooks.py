"""Sheets from Excel workbooks."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd

from ttt.errors import DataError
from ttt.readers.formats.sheets import Sheet, columns_of, require_filled, require_shape
from ttt.readers.formats.unpacking import reading_as


def from_workbook(name: str, content: bytes, wanted: str | None) -> Iterator[Sheet]:
    """The worksheet that is `wanted`, or else each one, with the hidden ones last."""
    from openpyxl import load_workbook  # slow to import, and rarely needed

    with reading_as(name, "xlsx"):
        book = load_workbook(BytesIO(content), read_only=True, data_only=True)
        is_hidden = {page.title: page.sheet_state != "visible" for page in book.worksheets}
    if wanted is not None and wanted not in is_hidden:
        raise DataError(f"{name} has no sheet {wanted!r}; it has {', '.join(is_hidden)}")
    for title in [wanted] if wanted else sorted(is_hidden, key=is_hidden.__getitem__):
        with reading_as(name, "xlsx"):
            rows = _filled_rows(book[title])
        note = f"Excel, the {'hidden ' if is_hidden[title] else ''}sheet {title!r}"
        if len(is_hidden) > 1:
            note += f" of {', '.join(map(repr, is_hidden))}; sheet= picks another"
        values = pd.DataFrame(list(rows.values()), dtype=object)
        yield Sheet(columns_of(values), np.array(list(rows), int), f"{note}.")


def _filled_rows(page: Any) -> dict[int, tuple[Any, ...]]:
    """By line number. A cell that is only formatted, however far out, takes no room."""
    page.reset_dimensions()  # some programs write them wrongly
    rows, width, filled = {}, 0, 0
    for number, row in enumerate(page.iter_rows(values_only=True), 1):
        if values := len(row) - row.count(None):
            end = next(end for end in range(len(row), 0, -1) if row[end - 1] is not None)
            rows[number], width, filled = row[:end], max(width, end), filled + values
            require_shape(len(rows), width)
    require_filled(len(rows), width, filled)
    return rows

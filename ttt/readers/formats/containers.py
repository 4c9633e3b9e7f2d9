"""Recognises a file's container by its content, and opens it as sheets."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ttt.engine import parquet
from ttt.errors import DataError
from ttt.games import MAX_ROWS
from ttt.output.files import PathLike
from ttt.readers.formats.json_text import from_json
from ttt.readers.formats.plain_text import from_arff, from_text
from ttt.readers.formats.sheets import Sheet, columns_of, from_frame, require_shape
from ttt.readers.formats.unpacking import decode, reading_as, require_size, unpack


def attrs_of(source: PathLike | pd.DataFrame) -> dict[Any, Any]:
    """What a table, or its parquet file, says about itself, such as its rules."""
    if isinstance(source, pd.DataFrame):
        return source.attrs
    with suppress(Exception):  # if it cannot be read, `sheets` says why
        if (path := Path(source).expanduser()).is_file():
            return dict(pq.read_schema(path).empty_table().to_pandas().attrs)
    return {}


def sheets(
    source: PathLike | pd.DataFrame, max_bytes: int, worksheet: str | None
) -> Iterator[Sheet]:
    """The ways to see `source` as a table, the likeliest first."""
    if isinstance(source, pd.DataFrame):
        yield from_frame(source, "A DataFrame; lines count its rows from 1.")
        return
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"give a path or a DataFrame, not a {type(source).__name__}")
    path = Path(source).expanduser()
    content, compression = unpack(path, max_bytes)
    for sheet in _from_content(path, content, max_bytes, worksheet):
        yield _prefaced(sheet, f"Compressed with {compression}.") if compression else sheet


def _prefaced(sheet: Sheet, note: str) -> Sheet:
    return replace(sheet, note=f"{note} {sheet.note}")


def _from_content(
    path: Path, content: bytes, max_bytes: int, worksheet: str | None
) -> Iterator[Sheet]:
    is_workbook = content.startswith(b"PK\x03\x04")
    if worksheet is not None and not is_workbook:
        raise ValueError(f"{path.name} is no workbook, so it has no sheet {worksheet!r}")
    if content.startswith(b"PAR1"):
        yield _from_parquet(path, content, max_bytes)
    elif is_workbook:
        yield from _from_workbook(path.name, content, worksheet)
    else:
        text, encoding = decode(path.name, content)
        require_shape(text.count("\n") if len(text) > MAX_ROWS else 0, 1)
        if not text or text.isspace():
            raise DataError(f"{path.name} is empty")
        structured = from_json(path, text) or from_arff(path.name, text)
        for sheet in [structured] if structured else from_text(path.name, text):
            yield _prefaced(sheet, f"Text in {encoding}.")


def _from_parquet(path: Path, content: bytes, max_bytes: int) -> Sheet:
    if parquet.is_ours(path):
        parquet.verified(path)
    with reading_as(path.name, "parquet"):
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        require_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=4096):
            size += batch.nbytes
            require_size(path.name, size, max_bytes)
            batches.append(batch)
        frame = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
    return from_frame(frame, "Parquet; lines count its rows from 1.")


def _from_workbook(name: str, content: bytes, worksheet: str | None) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # slow to import, and rarely needed

    with reading_as(name, "xlsx"):
        book = load_workbook(BytesIO(content), read_only=True, data_only=True)
        titles = [page.title for page in book.worksheets]
    if worksheet is not None and worksheet not in titles:
        raise DataError(f"{name} has no sheet {worksheet!r}; it has {', '.join(titles)}")
    for title in [worksheet] if worksheet else titles:
        with reading_as(name, "xlsx"):
            page: Any = book[title]
            page.reset_dimensions()  # some programs write them wrongly
            rows, width = [], 0
            for row in page.iter_rows(values_only=True):
                rows.append(row)
                require_shape(len(rows), width := max(width, len(row)))
        others = f" of {', '.join(map(repr, titles))}; sheet= picks another" if titles[1:] else ""
        values = pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows], dtype=object)
        yield Sheet(
            columns_of(values), np.arange(1, len(rows) + 1), f"Excel, the sheet {title!r}{others}."
        )

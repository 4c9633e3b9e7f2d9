"""Opens a file within the size limit: unpacked, decoded, and known by its content as sheets."""

import bz2
import gzip
import lzma
import os
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from charset_normalizer import from_bytes

from ttt.engine import parquet
from ttt.engine.migration import migrated
from ttt.errors import DataError, TooLargeError, require_whole
from ttt.games import MAX_ROWS
from ttt.output.files import PathLike
from ttt.readers import sheets
from ttt.readers.plain_text import from_arff, from_json, from_text
from ttt.readers.sheets import Sheet, reading_as

MAX_BYTES = 256_000_000
_COMPRESSIONS: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
}
# With more to choose from, short files in these are mistaken for others.
_ENCODINGS = {"utf_8": "UTF-8", "cp1252": "Windows-1252", "utf_32": "UTF-32"}
_ENCODINGS |= dict.fromkeys(["utf_16", "utf_16_le", "utf_16_be"], "UTF-16")


class FileOptions(NamedTuple):
    """The user's options for opening a file."""

    max_bytes: int
    worksheet: str | None = None
    encoding: str | None = None


def attrs_of(source: PathLike | pd.DataFrame, max_bytes: int = MAX_BYTES) -> dict[Any, Any]:
    """What a table, or its parquet file, says about itself, such as its rules."""
    if isinstance(source, pd.DataFrame):
        return source.attrs
    with suppress(Exception):  # if it cannot be read, `open_sheets` says why
        if (path := Path(source).expanduser()).is_file():  # a pipe can be read only once
            with opened(path, max_bytes) as (stream, _):
                is_parquet = stream.read(4) == b"PAR1"
            if is_parquet:
                return parquet.attrs_in(pq.read_schema(pa.BufferReader(unpack(path, max_bytes)[0])))
    return {}


def open_sheets(source: PathLike | pd.DataFrame, how: FileOptions) -> Iterator[Sheet]:
    """The ways to see `source` as a table, the likeliest first."""
    require_whole("max_bytes", how.max_bytes, 1)
    if isinstance(source, pd.DataFrame):
        yield sheets.from_frame(source, "A DataFrame; lines count its rows from 1.")
        return
    if not isinstance(source, str | os.PathLike):
        raise ValueError(f"give a path or a DataFrame, not a {type(source).__name__}")
    path = Path(source).expanduser()
    content, compression = unpack(path, how.max_bytes)
    for sheet in _from_content(path, content, how):
        yield _prefaced(sheet, f"Compressed with {compression}.") if compression else sheet


def _prefaced(sheet: Sheet, note: str) -> Sheet:
    return replace(sheet, note=f"{note} {sheet.note}")


def _from_content(path: Path, content: bytes, how: FileOptions) -> Iterator[Sheet]:
    is_workbook = content.startswith(b"PK\x03\x04")
    if how.worksheet is not None and not is_workbook:
        raise ValueError(f"{path.name} is no workbook, so it has no sheet {how.worksheet!r}")
    if content.startswith(b"PAR1") and b"\0" in content:
        yield _from_parquet(path, content, how.max_bytes)
    elif is_workbook:
        yield from from_workbook(path.name, content, how.worksheet)
    else:
        text, encoding = decode(path.name, content, how.encoding)
        is_guess = how.encoding is None and encoding != "UTF-8"
        note = f"Text in {encoding}{' (encoding= changes that)' if is_guess else ''}."
        sheets.require_shape(text.count("\n") if len(text) > MAX_ROWS else 0, 1)
        if not text or text.isspace():
            raise DataError(f"{path.name} is empty")
        structured = from_json(path, text) or from_arff(path.name, text)
        for sheet in [structured] if structured else from_text(path.name, text):
            yield _prefaced(sheet, note)


def _from_parquet(path: Path, content: bytes, max_bytes: int) -> Sheet:
    if parquet.is_ours(path):
        parquet.verified(path)
    with reading_as(path.name, "parquet"):
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        sheets.require_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=4096):
            size += batch.nbytes
            require_size(path.name, size, max_bytes)
            batches.append(batch)
        frame = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
    if parquet.is_ours(path):
        frame.attrs = parquet.attrs_in(file.schema_arrow) | parquet.notes_in(file)
        frame = migrated(frame)
    return sheets.from_frame(frame, "Parquet; lines count its rows from 1.")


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
        yield Sheet(sheets.columns_of(values), np.array(list(rows), int), f"{note}.")


def _filled_rows(page: Any) -> dict[int, tuple[Any, ...]]:
    """By line number. A cell that is only formatted, however far out, takes no room."""
    page.reset_dimensions()  # some programs write them wrongly
    rows, width, filled = {}, 0, 0
    for number, row in enumerate(page.iter_rows(values_only=True), 1):
        if values := len(row) - row.count(None):
            end = next(end for end in range(len(row), 0, -1) if row[end - 1] is not None)
            rows[number], width, filled = row[:end], max(width, end), filled + values
            sheets.require_shape(len(rows), width)
    sheets.require_filled(len(rows), width, filled)
    return rows


def require_size(name: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooLargeError(
            f"{name} holds more than {max_bytes:,} bytes once unpacked. Split it, or raise "
            "the limit with max_bytes=.",
            options={"max_bytes": ()},
        )


@contextmanager
def opened(path: Path, max_bytes: int) -> Iterator[tuple[IO[bytes], str | None]]:
    """The file's content, and how it was compressed. A workbook, a zip too, is left whole."""
    require_size(path.name, path.stat().st_size, max_bytes)
    with path.open("rb") as file:
        start = file.peek(16)
        for magic, (kind, opener) in _COMPRESSIONS.items():
            if re.match(magic, start):
                with reading_as(path.name, kind), opener(file) as stream:
                    yield stream, kind
                return
        if not start.startswith(b"PK\x03\x04"):
            yield file, None
            return
        packed = BytesIO(_bounded(file, path.name, max_bytes))
    with reading_as(path.name, "zip or xlsx"), zipfile.ZipFile(packed) as archive:
        members = [m for m in archive.infolist() if not (m.is_dir() or "__MACOSX" in m.filename)]
        require_size(path.name, sum(member.file_size for member in members), max_bytes)
        if len(members) == 1:
            with archive.open(members[0]) as stream:
                yield stream, "zip"
        else:
            yield BytesIO(packed.getvalue()), None


def unpack(path: Path, max_bytes: int) -> tuple[bytes, str | None]:
    with opened(path, max_bytes) as (stream, compression):
        return _bounded(stream, path.name, max_bytes), compression


def _bounded(stream: IO[bytes], name: str, max_bytes: int) -> bytes:
    content = BytesIO()
    while content.write(stream.read(1 << 22)):
        require_size(name, content.tell(), max_bytes)
    return content.getvalue()


def decode(name: str, content: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, with plain newlines, and the name of its encoding."""
    if encoding is not None:
        try:
            text = content.decode(encoding).removeprefix("\ufeff")
        except (UnicodeError, LookupError) as error:
            raise DataError(f"{name} is not text in {encoding}: {error}") from None
    elif (found := from_bytes(content, cp_isolation=[*_ENCODINGS], threshold=1).best()) is not None:
        text, encoding = str(found), _ENCODINGS.get(found.encoding, "UTF-8")
    # Almost any bytes are some text in UTF-16, but then one with no mark or digit in it.
    is_noise = encoding == "UTF-16" and not re.search("[ -~]{3}", text)
    if encoding is None or "\0" in text or is_noise:
        raise DataError(
            f"{name} is a binary file, or text in an encoding that has to be named with "
            "encoding=. Save it as CSV, TSV, text, JSON, xlsx or parquet.",
            options={"encoding": ()},
        )
    text = text.removesuffix("\x1a")  # DOS ended files with Ctrl-Z
    return re.sub(r"\r\r\n|\r\n?", "\n", text) if "\r" in text else text, encoding

"""The file format: ordinary parquet, sealed with a SHA-256 of every byte.

Parquet's own checksums leave out page headers and the footer. The seal is a footer entry that
is hashed as zeros, and it is checked before any byte reaches the parquet decoder.
"""

import json
import os
import re
from collections.abc import Iterable
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any
from warnings import warn

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ttt.errors import DataError
from ttt.schema.columns import FORMAT_VERSION

_UNSEALED = "0" * 64
_SEAL = re.compile(rb"ttt-sha256:([0-9a-f]{64})")
_VERSION = re.compile(rb'\{"table": "[^"]*", "rules": "[^"]*", "format_version": (\d{1,9})')
_OUR_ATTRS = ("table", "rules", "format_version")  # the user's are in pandas' own footer entry
WRITER_OPTIONS: dict[str, Any] = {"compression": "zstd", "write_page_checksum": True}


def encode(tables: Iterable["pa.Table"], notes: dict[Any, Any]) -> bytes:
    """A sealed file that holds the tables, one after another, with `notes` in its footer."""
    sink = pa.BufferOutputStream()
    remaining = iter(tables)
    first = next(remaining)
    with pq.ParquetWriter(sink, first.schema, **WRITER_OPTIONS) as writer:
        writer.write_table(first)
        for table in remaining:
            writer.write_table(table)
        writer.add_key_value_metadata(
            {"ttt": json.dumps(notes), "ttt-seal": f"ttt-sha256:{_UNSEALED}"}
        )
    content: bytes = sink.getvalue().to_pybytes()
    at = content.rindex(f"ttt-sha256:{_UNSEALED}".encode()) + len("ttt-sha256:")
    return content[:at] + sha256(content).hexdigest().encode() + content[at + 64 :]


def encode_frame(frame: pd.DataFrame) -> bytes:
    # Parquet keeps a column's categories with its values, and so loses them if it has none.
    unused = {
        name: column.cat.categories.tolist()
        for name, column in frame.items()
        if isinstance(column.dtype, pd.CategoricalDtype) and column.isna().all()
    }
    try:
        table = pa.Table.from_pandas(frame)
    except pa.ArrowException as error:
        raise ValueError(f"parquet cannot hold this table. {error.args[-1]}") from None
    # Before version 22, pyarrow leaves the attrs out.
    entry = json.dumps(table.schema.pandas_metadata | {"attributes": frame.attrs})
    table = table.replace_schema_metadata({"pandas": entry})
    return encode(
        [table], {name: frame.attrs[name] for name in _OUR_ATTRS} | {"categories": unused}
    )


def storable(attrs: dict[Any, Any]) -> dict[Any, Any]:
    """The attrs as they will come back from a file, which holds them as JSON."""
    kept: dict[Any, Any] = {}
    for name, value in attrs.items():
        try:
            kept |= json.loads(json.dumps({name: value}, default=lambda array: array.tolist()))
        except (AttributeError, TypeError, ValueError):
            warn(f"attrs[{name!r}] is not saved: make it text, numbers or lists", stacklevel=4)
    return kept


def read_frame(path: Path) -> pd.DataFrame:
    """The table in a sealed file. Anything else raises DataError."""
    version_of(path)  # so that a huge foreign file is refused before it is read
    content = path.read_bytes()
    require_intact(path, content)
    file = pq.ParquetFile(pa.BufferReader(content))
    notes = notes_in(file)
    frame: pd.DataFrame = file.read().to_pandas()
    for name, categories in notes.pop("categories", {}).items():
        frame[name] = frame[name].astype(object).astype(pd.CategoricalDtype(categories))
    frame.attrs = attrs_in(file.schema_arrow) | notes
    return frame


def notes_in(file: "pq.ParquetFile") -> dict[str, Any]:
    """What `encode` put in the footer."""
    return dict(json.loads(file.metadata.metadata[b"ttt"]))


def attrs_in(schema: "pa.Schema") -> dict[Any, Any]:
    """A file's attrs, from where pandas puts them or else from where pyarrow does."""
    by_pandas = json.loads((schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return dict(by_pandas or (schema.pandas_metadata or {}).get("attributes", {}))


def require_intact(path: Path, content: bytes) -> None:
    """Refuse a file's bytes, unless they are exactly as ttt wrote them."""
    version_of(path, content)
    footer_start = max(len(content) - 8 - int.from_bytes(content[-8:-4], "little"), 0)
    for seal in _SEAL.finditer(content, footer_start):
        unsealed = content[: seal.start(1)] + _UNSEALED.encode() + content[seal.end(1) :]
        if sha256(unsealed).hexdigest().encode() == seal[1]:
            return
    raise DataError(f"{path} is damaged: its checksum does not match.")


def is_broken(path: Path) -> bool:
    """Whether it is parquet that can no longer be read, as opposed to a file of somebody's own."""
    content = path.read_bytes()
    try:
        pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True).read()
    except (pa.ArrowException, OSError, ValueError):
        return b"PAR1".startswith(content[:4]) or not content.strip(b"\0")
    return False


def is_ours(path: Path, content: bytes | None = None) -> bool:
    """Whether the footer shows that this version of ttt, or an earlier one, wrote the file."""
    try:
        version_of(path, content)
    except DataError:
        return False
    return True


def version_of(path: Path, content: bytes | None = None) -> int:
    """The format version in the footer. A file that we cannot read raises DataError.

    `content` is the file's bytes, if those have been read or unpacked already.
    """
    with path.open("rb") if content is None else BytesIO(content) as file:
        size = file.seek(0, os.SEEK_END)
        # Parquet ends with its footer, four bytes for the footer's size, and PAR1.
        file.seek(max(size - 8, 0))
        ending = file.read()
        footer_size = int.from_bytes(ending[:4], "little")
        if ending[4:] != b"PAR1" or footer_size + 12 > size:
            raise DataError(f"{path} is damaged or is not parquet.")
        file.seek(size - 8 - footer_size)
        footer = file.read(footer_size)
    version = max(map(int, _VERSION.findall(footer)), default=0)
    if version > FORMAT_VERSION:
        raise DataError(
            f"{path} has the newer format version {version}, and this ttt reads up to "
            f"{FORMAT_VERSION}: upgrade ttt to keep it."
        )
    if not _SEAL.search(footer):
        raise DataError(f"{path} was not written by ttt, or is damaged: it has no ttt checksum.")
    return version

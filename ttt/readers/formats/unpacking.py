"""From a file to its bytes and its text, within the size limit."""

import bz2
import codecs
import gzip
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from ttt.errors import DataError, TooLargeError

MAX_BYTES = 256_000_000
_COMPRESSIONS: dict[bytes, tuple[str, Any]] = {
    b"\x1f\x8b": ("gzip", gzip.open),
    b"BZh": ("bzip2", bz2.open),
    b"\xfd7zXZ": ("xz", lzma.open),
}


@contextmanager
def reading_as(name: str, kind: str) -> Iterator[None]:
    """Other libraries fail on a damaged file in many ways; to the user they are all one."""
    try:
        yield
    except (DataError, TooLargeError):
        raise
    except Exception as error:
        raise DataError(f"{name} is not readable as {kind}: {error}") from error


def require_size(name: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise TooLargeError(
            f"{name} holds more than {max_bytes:,} bytes once unpacked. Split it, or raise "
            "the limit with max_bytes=.",
            options={"max_bytes": ()},
        )


def unpack(path: Path, max_bytes: int) -> tuple[bytes, str | None]:
    """The file's content, and how it was compressed. A workbook, a zip too, is left whole."""

    def bounded(stream: IO[bytes]) -> bytes:
        pieces, size = [], 0
        while piece := stream.read(1 << 22):
            size += len(piece)
            require_size(path.name, size, max_bytes)
            pieces.append(piece)
        return b"".join(pieces)

    require_size(path.name, path.stat().st_size, max_bytes)
    with path.open("rb") as file:
        content = bounded(file)
    for magic, (kind, opener) in _COMPRESSIONS.items():
        if content.startswith(magic):
            with reading_as(path.name, kind), opener(BytesIO(content)) as stream:
                return bounded(stream), kind
    if content.startswith(b"PK\x03\x04"):
        with reading_as(path.name, "zip or xlsx"), zipfile.ZipFile(BytesIO(content)) as archive:
            members = [
                m for m in archive.infolist() if not (m.is_dir() or "__MACOSX" in m.filename)
            ]
            require_size(path.name, sum(member.file_size for member in members), max_bytes)
            if len(members) == 1:
                with archive.open(members[0]) as stream:
                    return bounded(stream), "zip"
    return content, None


def decode(name: str, content: bytes) -> tuple[str, str]:
    """The text, with plain newlines, and the name of its encoding."""
    start = content[:400]
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        encodings = {"utf-32": "UTF-32"}
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = {"utf-16": "UTF-16"}
    elif start.count(0) > len(start) / 3:
        encodings = {"utf-16-be" if start[0] == 0 else "utf-16-le": "UTF-16"}
    else:
        encodings = {"utf-8-sig": "UTF-8", "cp1252": "Windows-1252"}
    for codec, encoding in encodings.items():
        try:
            text = content.decode(codec).removesuffix("\x1a")  # DOS ended files with Ctrl-Z
        except UnicodeDecodeError:
            continue
        opening = text[:4000]
        if (
            "\0" not in text
            and len(re.findall(r"[\x01-\x08\x0e-\x1f]", opening)) <= len(opening) / 20
        ):
            for ending in ("\r\r\n", "\r\n", "\r") if "\r" in text else ():
                text = text.replace(ending, "\n")
            return text, encoding
    raise DataError(f"{name} is a binary file. Save it as CSV, TSV, text, JSON, xlsx or parquet.")

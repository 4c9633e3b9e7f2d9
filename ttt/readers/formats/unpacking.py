"""From a file to its bytes and its text, within the size limit."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from ttt.errors import DataError, TooLargeError

MAX_BYTES = 256_000_000
_COMPRESSIONS: dict[bytes, tuple[str, Any]] = {
    rb"\x1f\x8b": ("gzip", gzip.open),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": ("bzip2", bz2.open),
    rb"\xfd7zXZ": ("xz", lzma.open),
}
# With more to choose from, short files in these are mistaken for others.
_ENCODINGS = {"utf_8": "UTF-8", "cp1252": "Windows-1252", "utf_32": "UTF-32"}
_ENCODINGS |= dict.fromkeys(["utf_16", "utf_16_le", "utf_16_be"], "UTF-16")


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
    pieces, size = [], 0
    while piece := stream.read(1 << 22):
        size += len(piece)
        require_size(name, size, max_bytes)
        pieces.append(piece)
    return b"".join(pieces)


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
    if (
        encoding is None
        or "\0" in text
        or (encoding == "UTF-16" and not re.search("[ -~]{3}", text))
    ):
        raise DataError(
            f"{name} is a binary file, or text in an encoding that has to be named with "
            "encoding=. Save it as CSV, TSV, text, JSON, xlsx or parquet.",
            options={"encoding": ()},
        )
    text = text.removesuffix("\x1a")  # DOS ended files with Ctrl-Z
    return re.sub(r"\r\r\n|\r\n?", "\n", text) if "\r" in text else text, encoding

"""Any container as rows of text fields, each row with its line number."""

import csv
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ttt import parquet
from ttt.bitboards import Array, pick
from ttt.errors import DataError, TooLargeError
from ttt.files import PathLike
from ttt.games import MAX_ROWS
from ttt.readers.unpacking import blaming, decode, require_size, unpack

MAX_COLUMNS = 1000
MAX_FIELDS = 100_000_000
SAMPLE = 300
_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_ENCLOSED = re.compile(r'"[^"]*"|\[.*\]|\([^()]*\)')


@dataclass
class Column:
    """A column as its distinct texts, so that each is interpreted just once."""

    codes: Array
    distinct: "pa.Array"

    @classmethod
    def of(cls, values: Any) -> "Column":
        """From Arrow text, or from a Series of anything."""
        if isinstance(values, pd.Series) and values.dtype != "str":
            try:
                codes, distinct = pd.factorize(values)
                texts = [*map(_text, distinct.tolist()), ""]
                return cls(codes % len(texts), pa.array(texts, pa.large_string()))
            except (TypeError, pa.ArrowException):  # lists cannot be hashed
                values = [_text(each) for each in values]
        text = values if isinstance(values, pa.Array) else pa.array(values, pa.large_string())
        text = text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text
        encoded = text.fill_null("").dictionary_encode()
        code_type = np.min_scalar_type(-len(encoded.dictionary) - 1)
        return cls(encoded.indices.to_numpy().astype(code_type), encoded.dictionary)

    @cached_property
    def texts(self) -> list[str]:
        return list(self.distinct.to_pylist())

    def take(self, rows: Array) -> "Column":
        return Column(self.codes.take(rows), self.distinct)

    def map(self, function: Callable[[str], Any], dtype: Any = None) -> Array:
        return pick(np.array([function(text) for text in self.texts], dtype), self.codes)

    def filled(self) -> Array:
        lengths = pc.binary_length(pc.utf8_trim_whitespace(self.distinct)).to_numpy()
        return pick(lengths > 0, self.codes)

    def used(self) -> tuple[Array, "Column"]:
        """The texts that occur, once each, and the place of each row's among them."""
        occurs = np.bincount(self.codes, minlength=len(self.distinct)) > 0
        texts = self.distinct.filter(occurs)
        return pick(occurs.cumsum() - 1, self.codes), Column(np.arange(len(texts)), texts)

    def at(self, rows: Any) -> list[str]:
        return list(self.distinct.take(self.codes[rows]).to_pylist())

    def head(self) -> list[str]:
        return self.at(slice(SAMPLE))


@dataclass
class Sheet:
    """`names` is None unless the container itself says what the columns are called."""

    columns: list[Column]
    lines: Array
    note: str
    names: list[str] | None = None
    frame: pd.DataFrame | None = None  # the values with their own types, if they have any
    source: str | None = None  # the file's text
    broken: dict[int, str] = field(default_factory=dict)  # why a line is unreadable, by number

    def texts(self, rows: Array) -> list[str]:
        """Rows as the file has them."""
        if self.source is None or not len(rows):
            fields = [column.at(rows) for column in self.columns]
            return [",".join(row) for row in zip(*fields, strict=True)]
        source = self.source.split("\n")
        ends = np.append(self.lines[1:], len(source) + 1)
        spans = zip(self.lines[rows].tolist(), ends[rows].tolist(), strict=True)
        return ["\n".join(source[start - 1 : end - 1]).rstrip("\n") for start, end in spans]


def sheets(
    source: PathLike | pd.DataFrame, max_bytes: int, worksheet: str | None, notes: list[str]
) -> Iterator[Sheet]:
    """The ways to see `source` as a table, the likeliest first."""
    if isinstance(source, pd.DataFrame):
        yield _from_frame(source, "A DataFrame; lines count its rows from 1.")
        return
    path = Path(source).expanduser()
    content = unpack(path, max_bytes, notes)
    if content.startswith(b"PAR1"):
        yield _from_parquet(path, content, max_bytes)
    elif content.startswith(b"PK\x03\x04"):
        yield from _from_workbook(path.name, content, worksheet)
    else:
        text, encoding = decode(path.name, content)
        notes.append(f"Text in {encoding}.")
        _require_shape(text.count("\n") if len(text) > MAX_ROWS else 0, 1)
        if not text or text.isspace():
            raise DataError(f"{path.name} is empty")
        if sheet := _from_json(path, text) or _from_arff(path.name, text):
            yield sheet
        else:
            yield from _from_text(path.name, text)


def is_pair_list(text: str) -> bool:
    """Whether the numbers in `text` come in twos, as in "0,0 1,1" or "[(0, 0), (1, 1)]"."""
    gaps = [gap.strip() for gap in re.findall(r"(?<=\d)\D+(?=\d)", text)]
    inside, between = set(gaps[::2]), set(gaps[1::2])
    only_numbers = not re.search(r"[a-zA-Z]|\d{3}", text)
    regular = len(inside) == len(between) == 1 and inside != between and inside <= {*",-:", ""}
    return only_numbers and len(gaps) % 2 == 1 and regular


def _text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return str([each.tolist() if hasattr(each, "tolist") else each for each in value])
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)


def _require_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_FIELDS:
        raise TooLargeError(
            f"{rows:,} rows by {columns:,} columns is too large: the limits are {MAX_ROWS:,} rows, "
            f"{MAX_COLUMNS:,} columns and {MAX_FIELDS:,} fields"
        )


def _columns(frame: pd.DataFrame) -> list[Column]:
    return [Column.of(column) for _, column in frame.items()]


def _from_frame(frame: pd.DataFrame, note: str, lines: Any = None, **more: Any) -> Sheet:
    _require_shape(*frame.shape)
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    numbers = np.arange(1, len(frame) + 1) if lines is None else np.array(lines, int)
    return Sheet(
        _columns(frame), numbers, note, [str(name) for name in frame.columns], frame, **more
    )


def _from_parquet(path: Path, content: bytes, max_bytes: int) -> Sheet:
    if parquet.is_ours(path):
        parquet.verified(path)
    with blaming(path.name, "parquet"):
        file = pq.ParquetFile(pa.BufferReader(content), page_checksum_verification=True)
        _require_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches, size = [], 0
        for batch in file.iter_batches(batch_size=4096):
            size += batch.nbytes
            require_size(path.name, size, max_bytes)
            batches.append(batch)
        frame = pa.Table.from_batches(batches, file.schema_arrow).to_pandas()
    return _from_frame(frame, "Parquet; lines count its rows from 1.")


def _from_workbook(name: str, content: bytes, worksheet: str | None) -> Iterator[Sheet]:
    from openpyxl import load_workbook  # slow to import, and rarely needed

    with blaming(name, "xlsx"):
        book = load_workbook(BytesIO(content), read_only=True, data_only=True)
        titles = [page.title for page in book.worksheets]
    if worksheet is not None and worksheet not in titles:
        raise DataError(f"{name} has no sheet {worksheet!r}; it has {', '.join(titles)}")
    for title in [worksheet] if worksheet else titles:
        with blaming(name, "xlsx"):
            page: Any = book[title]
            page.reset_dimensions()  # some programs write them wrongly
            rows, width = [], 0
            for row in page.iter_rows(values_only=True):
                rows.append(row)
                _require_shape(len(rows), width := max(width, len(row)))
        others = f" of {', '.join(map(repr, titles))}; sheet= picks another" * (len(titles) > 1)
        values = pd.DataFrame([list(row) for row in rows], dtype=object)
        yield Sheet(
            _columns(values), np.arange(1, len(rows) + 1), f"Excel, the sheet {title!r}{others}."
        )


def _from_json(path: Path, text: str) -> Sheet | None:
    if not re.match(r"\s*[{[]", text):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = text.lstrip().split("\n", 1)[0].strip()
        if first.startswith("{") and first != "{" and "\n" in text.strip():
            return _from_json_lines(text)
        if first in ("{", "[") or first.startswith(("{", "[{")):
            raise DataError(f"{path.name} is not valid JSON: {error}") from None
        return None  # a list on each line
    if isinstance(document, list) and not any(
        isinstance(each, str | list | dict) for each in document
    ):
        return None  # one game
    with blaming(path.name, "a JSON table"):
        frame = _json_frame(document, path.suffix in (".jsonl", ".ndjson"))
    return _from_frame(frame, "JSON; lines count its records from 1.")


def _json_frame(document: Any, is_one_record: bool) -> pd.DataFrame:
    if is_one_record:
        document = [document]
    if isinstance(document, dict):
        values = list(document.values())
        lists = [each for each in values if isinstance(each, list)]
        if "data" in document:  # pandas' split and table forms
            if "columns" in document:
                return pd.DataFrame(document["data"], columns=document["columns"])
            document = document["data"]
        elif all(isinstance(each, dict) for each in values):
            by_column = all(key.isdecimal() for each in values for key in each)
            return pd.DataFrame.from_dict(
                document, "columns" if by_column else "index"
            ).reset_index(drop=by_column)
        elif len(lists) == 1 and any(isinstance(each, list | dict) for each in lists[0]):
            document = lists[0]
        elif len(lists) == len(values):
            return pd.DataFrame(document)
        else:
            document = [document]
    return pd.DataFrame([each if isinstance(each, dict) else {"": each} for each in document])


def _from_json_lines(text: str) -> Sheet:
    records, broken = {}, {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                records[number], broken[number] = {}, "the line is not a JSON object"
    frame = pd.DataFrame(list(records.values()))
    return _from_frame(frame, "JSON Lines.", list(records), source=text, broken=broken)


def _from_arff(name: str, text: str) -> Sheet | None:
    opening = re.search(r"(?im)^[ \t]*@data[ \t]*$", text) if "@" in text[:100_000] else None
    if not opening:
        return None
    attributes = re.findall(
        r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|\S+)""", text[: opening.start()]
    )
    blanked = "\n" * text.count("\n", 0, opening.end()) + re.sub(
        r"(?m)^%.*", "", text[opening.end() :]
    )
    sheet = _delimited(name, blanked, ",", quote='"' if '"' in blanked else "'")
    sheet.names, sheet.note = [each.strip("'\"") for each in attributes], "ARFF."
    return sheet


def _from_text(name: str, text: str) -> Iterator[Sheet]:
    sample = [line for line in text[:200_000].split("\n")[: 3 * SAMPLE] if line.strip()]
    bare = [_ENCLOSED.sub("", line) for line in sample]

    def merit(delimiter: str) -> tuple[int, int]:
        counts = Counter(line.count(delimiter) for line in bare if delimiter in line)
        return counts.total(), max(counts.values(), default=0)

    delimiter = max(_DELIMITERS, key=merit)
    is_split = 3 * merit(delimiter)[0] >= len(sample) and merit(delimiter)[0]
    if is_split and 2 * sum(map(is_pair_list, sample)) <= len(sample):
        if '"' not in "".join(sample) and "[" in "".join(sample):  # lists written without quotes
            yield _delimited(name, re.sub(r"(\[.*\])", r'"\1"', text), delimiter, shown=text)
        else:
            yield _delimited(name, text, delimiter)
    elif all(line.startswith('"') for line in sample[-2:]):  # one quoted column
        yield _delimited(name, text, ",")
    lines = split_at(text)
    numbers = np.arange(1, len(lines) + 1)
    yield Sheet([Column.of(lines)], numbers, "One field on each line.", source=text)
    spaced = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    yield _delimited(name, spaced, " ", shown=text)


def split_at(text: str, separator: str = "\n") -> "pa.Array":
    return pc.split_pattern(pa.array([text], pa.large_string()), separator).flatten()


def _delimited(name: str, text: str, delimiter: str, quote: str = '"', shown: str = "") -> Sheet:
    note, source = f"Fields separated by {_DELIMITERS.get(delimiter, 'spaces')}.", shown or text
    if quote in text:
        return _quoted(name, text, delimiter, quote, note, source)
    # With no quotes a row is a line, and lines that repeat need splitting only once.
    lines = Column.of(split_at(text))
    fields = pc.split_pattern(lines.distinct, delimiter)
    starts, words = fields.offsets.to_numpy(), fields.flatten()
    widths = np.diff(starts)
    _require_shape(len(lines.codes), widths.max())
    columns = []
    for index in range(widths.max()):
        column = Column.of(words.take(pa.array(starts[:-1] + index, mask=widths <= index)))
        columns.append(column.take(lines.codes))
    return Sheet(columns, np.arange(1, len(lines.codes) + 1), note, source=source)


def _quoted(name: str, text: str, delimiter: str, quote: str, note: str, source: str) -> Sheet:
    # People type a space after the comma, which would leave the quote inside the field.
    lines = re.sub(rf"(?<=[{delimiter}]) +(?={quote}[^{quote}{delimiter}\n])", "", text).split("\n")
    broken = _mend_quotes(lines, delimiter, quote)
    width = max(line.count(delimiter) for line in lines) + 1
    _require_shape(len(lines), width)
    options: dict[str, Any] = {"sep": delimiter, "quotechar": quote, "header": None}
    options |= {"dtype": "str", "na_filter": False, "skip_blank_lines": False, "index_col": False}
    with blaming(name, "delimited text"):
        columns = _columns(pd.read_csv(StringIO("\n".join(lines)), names=range(width), **options))
    spans = np.ones(len(columns[0].codes), int)
    if len(spans) < len(lines) - (not lines[-1]):  # some quoted field holds a line break
        spans += sum(column.map(lambda field: field.count("\n")) for column in columns)
    return Sheet(columns, spans.cumsum() - spans + 1, note, source=source, broken=broken)


def _mend_quotes(lines: list[str], delimiter: str, quote: str) -> dict[int, str]:
    """A quote that never closes would swallow the rest of the file; it costs just its own line."""
    broken, resume = {}, 0
    for index in [index for index, line in enumerate(lines) if line.count(quote) & 1]:
        if index >= resume:
            rest = (f"{line}\n" for line in lines[index : index + 100])
            reader = csv.reader(rest, delimiter=delimiter, quotechar=quote, strict=True)
            try:
                next(reader)
                resume = index + reader.line_num
            except csv.Error:
                lines[index] = lines[index].replace(quote, "")
                broken[index + 1] = "a quote is not closed"
    return broken

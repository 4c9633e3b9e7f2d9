"""Sheets from CSV, TSV, ARFF and plain lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import StringIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ttt.readers.formats.sheets import SAMPLE, Column, Sheet, columns_of, require_shape
from ttt.readers.formats.unpacking import reading_as

_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_ENCLOSED = re.compile(r'"[^"]*"|\[.*\]|\([^()]*\)')


def from_arff(name: str, text: str) -> Sheet | None:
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
    return replace(sheet, names=[each.strip("'\"") for each in attributes], note="ARFF.")


def from_text(name: str, text: str) -> Iterator[Sheet]:
    sample = [line for line in text[:200_000].split("\n")[: 3 * SAMPLE] if line.strip()]
    bare = [_ENCLOSED.sub("", line) for line in sample]

    def merit(delimiter: str) -> tuple[int, int]:
        counts = Counter(line.count(delimiter) for line in bare if delimiter in line)
        return counts.total(), max(counts.values(), default=0)

    delimiter = max(_DELIMITERS, key=merit)
    is_split = 3 * merit(delimiter)[0] >= len(sample) and merit(delimiter)[0]
    others = [line for line in sample if not is_pair_list(line)]
    # In "0,0 1,1" the commas are inside the moves, unless a header has them too.
    if is_split and (2 * len(others) >= len(sample) or "".join(others[:1]).count(delimiter) > 1):
        if '"' not in "".join(sample) and "[" in "".join(sample):  # lists written without quotes
            yield _delimited(
                name,
                re.sub(r"(\[(?:[^][\n]|\[[^][\n]*\])*\])", r'"\1"', text),
                delimiter,
                shown=text,
            )
        else:
            yield _delimited(name, text, delimiter)
    elif all(line.startswith('"') for line in sample[-2:]):  # one quoted column
        yield _delimited(name, text, ",")
    lines = split_at(text)
    numbers = np.arange(1, len(lines) + 1)
    yield Sheet([Column.of(lines)], numbers, "One field on each line.", source=text)
    spaced = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    yield _delimited(name, spaced, " ", shown=text)


def is_pair_list(text: str) -> bool:
    """Whether the numbers in `text` come in twos, as in "0,0 1,1" or "[(0, 0), (1, 1)]"."""
    gaps = [gap.strip() for gap in re.findall(r"(?<=\d)\D+(?=\d)", text)]
    inside, between = set(gaps[::2]), set(gaps[1::2])
    only_numbers = not re.search(r"[a-zA-Z]|\d{3}", text)
    regular = len(inside) == len(between) == 1 and inside != between and inside <= {*",-:", ""}
    return only_numbers and len(gaps) % 2 == 1 and regular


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
    require_shape(len(lines.codes), widths.max())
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
    require_shape(len(lines), width)
    options: dict[str, Any] = {"sep": delimiter, "quotechar": quote, "header": None}
    options |= {"dtype": "str", "na_filter": False, "skip_blank_lines": False, "index_col": False}
    with reading_as(name, "delimited text"):
        columns = columns_of(pd.read_csv(StringIO("\n".join(lines)), names=range(width), **options))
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

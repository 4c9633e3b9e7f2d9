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
_QUOTED_FIELD = re.compile(r'(?m)(?<![^\n\t;,|])"(?:[^"]|"")*+"(?=[\t;,|]|$)')
_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")
_ARFF_TEXT = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_SAMPLE_LETTERS = 200_000
_MOST_LETTERS_TO_JUDGE = 2000  # of one line; patterns get slow on far longer ones


def from_arff(name: str, text: str) -> Sheet | None:
    has_keywords = "@" in text[:_SAMPLE_LETTERS]
    opening = re.search(r"(?im)^[ \t]*@data[ \t]*(%.*)?$", text) if has_keywords else None
    if not opening:
        return None

    def unescaped(quoted: str) -> str:
        return re.sub(r"\\(.)", r"\1", quoted[1:-1]) if quoted[0] in "'\"" else quoted

    def as_csv(found: re.Match[str]) -> str:
        is_comment = found[0].lstrip().startswith("%")
        return "" if is_comment else '"' + unescaped(found[0].strip()).replace('"', '""') + '"'

    head, data = text[: opening.start()], text[opening.end() :]
    attributes = re.findall(rf"(?im)^[ \t]*@attribute\s+({_ARFF_TEXT}|\S+)", head)
    blanked = "\n" * head.count("\n") + re.sub(rf"(?<! ) *+(?:{_ARFF_TEXT}|%.*)", as_csv, data)
    comments = {*range(1, head.count("\n") + 2), *_lines_with(re.compile(r"(?m)^[ \t]*%"), text)}
    return replace(
        _delimited(name, blanked, ",", shown=text),
        names=[unescaped(each) for each in attributes],
        note="ARFF.",
        comments=frozenset(comments),
    )


def from_text(name: str, text: str) -> Iterator[Sheet]:
    """Markdown's fences are no data, though people paste them with it."""
    fences = _lines_with(_FENCE, text) if "```" in text else frozenset()
    for sheet in _ways_to_split(name, _FENCE.sub("", text) if fences else text):
        yield replace(sheet, comments=fences)


def _lines_with(pattern: re.Pattern[str], text: str) -> frozenset[int]:
    return frozenset(n for n, line in enumerate(text.split("\n"), 1) if pattern.match(line))


def _ways_to_split(name: str, text: str) -> Iterator[Sheet]:
    start = _QUOTED_FIELD.sub(lambda field: field[0].replace("\n", " "), text[:_SAMPLE_LETTERS])
    sample = [line for line in start.split("\n")[: 3 * SAMPLE] if line.strip()]
    sample = [_shortened(line) for line in sample]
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
                re.sub(r"(\[(?:[^][\n]|\[[^][\n]*+\])*+\])", r'"\1"', text),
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


def _shortened(line: str) -> str:
    if len(line) <= _MOST_LETTERS_TO_JUDGE:
        return line
    return re.sub(" +", " ", _QUOTED_FIELD.sub('"…"', line))[:_MOST_LETTERS_TO_JUDGE]


def is_pair_list(text: str) -> bool:
    """Whether the numbers in `text` come in twos, as in "0,0 1,1" or "[(0, 0), (1, 1)]"."""
    gaps = [gap.strip() for gap in re.findall(r"(?<=\d)\D+(?=\d)", text)]
    inside, between = set(gaps[::2]), set(gaps[1::2])
    only_numbers = not re.search(r"[a-zA-Z]|\d{3}", text)
    regular = len(inside) == len(between) == 1 and inside != between and inside <= {*",-:", ""}
    return only_numbers and len(gaps) % 2 == 1 and regular


def split_at(text: str, separator: str = "\n") -> "pa.Array":
    return pc.split_pattern(pa.array([text], pa.large_string()), separator).flatten()


def _delimited(name: str, text: str, delimiter: str, shown: str = "") -> Sheet:
    note, source = f"Fields separated by {_DELIMITERS.get(delimiter, 'spaces')}.", shown or text
    if '"' in text:
        return _quoted(name, text, delimiter, note, source)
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


def _quoted(name: str, text: str, delimiter: str, note: str, source: str) -> Sheet:
    # People type a space after the comma, which would leave the quote inside the field.
    lines = re.sub(rf'(?<=[{delimiter}]) +(?="[^"{delimiter}\n])', "", text).split("\n")
    broken = _mend_quotes(lines, delimiter)
    bare = re.sub(rf'(?<![^\n{delimiter}])"(?:[^"]|"")*+"', "", "\n".join(lines)).split("\n")
    width = max(line.count(delimiter) for line in bare) + 1
    require_shape(len(bare), width)
    options: dict[str, Any] = {"sep": delimiter, "header": None}
    options |= {"dtype": "str", "na_filter": False, "skip_blank_lines": False, "index_col": False}
    with reading_as(name, "delimited text"):
        columns = columns_of(pd.read_csv(StringIO("\n".join(lines)), names=range(width), **options))
    spans = np.ones(len(columns[0].codes), int)
    if len(spans) < len(lines) - (not lines[-1]):  # some quoted field holds a line break
        spans += sum(column.map(lambda field: field.count("\n")) for column in columns)
    return Sheet(columns, spans.cumsum() - spans + 1, note, source=source, broken=broken)


def _mend_quotes(lines: list[str], delimiter: str) -> dict[int, str]:
    """A quote that never closes would swallow the rest of the file; it costs just its own line."""
    broken, resume = {}, 0
    for index in [index for index, line in enumerate(lines) if line.count('"') % 2]:
        if index >= resume:
            rest = (f"{lines[later]}\n" for later in range(index, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, strict=True)
            try:
                next(reader)
                resume = index + reader.line_num
            except csv.Error:
                lines[index] = lines[index].replace('"', "")
                broken[index + 1] = "a quote is not closed"
    return broken

"""Sheets from text: CSV, TSV, ARFF, plain lines, JSON and JSON Lines."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ttt.errors import DataError
from ttt.readers import sheets
from ttt.readers.sheets import SAMPLE, Column, Sheet

_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_ENCLOSED = re.compile(r'"[^"]*"|\[.*\]|\([^()]*\)')
_QUOTED_FIELD = re.compile(r'(?m)(?<![^\n\t;,|])"(?:[^"]|"")*+"(?=[\t;,|]|$)')
_FENCE = re.compile(r"(?m)^[ \t]*```\w*[ \t]*$")
_ARFF_TEXT = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_SAMPLE_LETTERS = 200_000
_MOST_LETTERS_TO_JUDGE = 2000  # of one line; patterns get slow on far longer ones
_BOARD_IN_KEY = re.compile(
    r"(?i)[xo ._-]{9}|^[012]{9}$|^(?=.*[xo])[xo0-9]{9}$|([-xo012 .']{1,4}, ?){8}"
)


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
            quoted = re.sub(r"(\[(?:[^][\n]|\[[^][\n]*+\])*+\])", r'"\1"', text)
            yield _delimited(name, quoted, delimiter, shown=text)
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
    bare, broken = text, dict[int, str]()
    if '"' in text:
        # People type a space after the comma, which would leave the quote inside the field.
        lines = re.sub(rf'(?<=[{delimiter}]) +(?="[^"{delimiter}\n])', "", text).split("\n")
        broken = _mend_quotes(lines, delimiter)
        text = "\n".join(lines)
        bare = re.sub(rf'(?<![^\n{delimiter}])"(?:[^"]|"")*+"', "", text)
    rows = Column.of(split_at(bare))
    width = pc.max(pc.count_substring(rows.distinct, delimiter)).as_py() + 1
    sheets.require_shape(len(rows.codes), width)
    is_plain = '"' not in text  # then a row is a line, and one that repeats is split just once
    stream = BytesIO("\n".join([*rows.texts, ""] if is_plain else [text, ""]).encode())
    options: Any = {"sep": delimiter, "names": range(width), "index_col": False}
    options |= {"dtype": "str", "na_filter": False, "skip_blank_lines": False}
    with sheets.reading_as(name, "delimited text"):
        columns = sheets.columns_of(pd.read_csv(stream, **options))
    columns = [column.take(rows.codes) for column in columns] if is_plain else columns
    spans = np.ones(len(columns[0].codes), int)
    if len(spans) <= text.count("\n"):  # some quoted field holds a line break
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


def from_json(path: Path, text: str) -> Sheet | None:
    if not re.match(r"\s*[{[]", text):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = text.lstrip().split("\n", 1)[0].strip()
        if first.startswith("{") and first != "{" and "\n" in text.strip():
            with sheets.reading_as(path.name, "JSON Lines"):
                return _from_json_lines(text)
        if first in ("{", "[") or first.startswith(("{", "[{")):
            raise DataError(f"{path.name} is not valid JSON: {error}") from None
        return None  # a list on each line
    if isinstance(document, list) and not {str, list, dict} & set(map(type, document)):
        return None  # one game
    if isinstance(document, dict) and _is_keyed_by_board(document):
        raise DataError(
            f"{path.name} is keyed by board, which is not read. For its boards, read a DataFrame "
            "of its keys. If it is a table of scores, such as a Q-table, map each board to a score "
            "for every cell, and pass that to ttt.players.from_scores."
        )
    with sheets.reading_as(path.name, "a JSON table"):
        frame = _json_frame([document] if path.suffix in (".jsonl", ".ndjson") else document)
        return sheets.from_frame(frame, "JSON; lines count its records from 1.")


def _is_keyed_by_board(document: dict[str, Any]) -> bool:
    """At the top, or one level down. At the top, records with named fields do make a table."""
    inner = [each for each in islice(document.values(), SAMPLE) if isinstance(each, dict)]
    has_records = any(re.search("[a-zA-Z]{2}", name) for each in inner for name in each)
    samples = ([*islice(each, SAMPLE)] for each in (inner if has_records else [document, *inner]))
    return any(2 * len([*filter(_BOARD_IN_KEY.search, keys)]) > len(keys) for keys in samples)


def _records(records: list[dict[str, Any]]) -> pd.DataFrame:
    names = {name for record in records for name in record}
    sheets.require_filled(len(records), len(names), sum(map(len, records)))
    return pd.DataFrame(records)


def _json_frame(document: Any) -> pd.DataFrame:
    """A list is the records. An object may hold them, or be the columns, or be one record."""
    if isinstance(document, list):
        return _records([each if isinstance(each, dict) else {"": each} for each in document])
    if {"data", "columns"} <= document.keys():  # pandas' "split" form
        return pd.DataFrame(document["data"], columns=document["columns"])
    if "data" in document:  # its "table" form
        return _json_frame(document["data"])
    values = list(document.values())
    if all(isinstance(each, dict) for each in values):  # its "columns" and "index" forms
        names = {name for each in values for name in each}
        by_column = all(name.isdecimal() for name in names)
        shape = (len(names), len(values)) if by_column else (len(values), len(names))
        sheets.require_filled(*shape, sum(map(len, values)))
        frame = pd.DataFrame.from_dict(document, "columns" if by_column else "index")
        return frame.reset_index(drop=by_column)
    lists = [each for each in values if isinstance(each, list)]
    if _is_one_game(document.get("moves")):
        return _records([document])
    if len(lists) == 1 and {list, dict} & set(map(type, lists[0])):  # as in {"games": [...]}
        return _json_frame(lists[0])
    if lists == values and _are_columns(document):
        return pd.DataFrame(document)
    if lists == values and not document.keys() & {"moves", "board"}:  # each game under its name
        return pd.DataFrame({"name": list(document), "moves": lists})
    return _records([document])


def _is_one_game(moves: Any) -> bool:
    """Whether it is a list of objects that are each one move."""
    return isinstance(moves, list) and any(
        isinstance(each, dict) and {"row", "cell"} & set(map(sheets.role_of, each))
        for each in moves[:1]
    )


def _are_columns(lists: dict[str, list[Any]]) -> bool:
    """Whether equal lists are a table's columns, and not the parts of one game or board."""
    whole = lists.get("moves", lists.get("board"))
    is_one = whole is not None and all(len(str(each or "")) < 3 for each in whole)
    return len(set(map(len, lists.values()))) == 1 and not is_one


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
    frame = _records(list(records.values()))
    return sheets.from_frame(frame, "JSON Lines.", list(records), source=text, broken=broken)

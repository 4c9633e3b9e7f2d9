"""Sheets from JSON and JSON Lines, in the shapes that people give a table there."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ttt.errors import DataError
from ttt.readers import sheets
from ttt.readers.names import role_of
from ttt.readers.sheets import SAMPLE, Sheet

_BOARD_IN_KEY = re.compile(
    r"(?i)[xo ._-]{9}|^[012]{9}$|^(?=.*[xo])[xo0-9]{9}$|([-xo012 .']{1,4}, ?){8}"
)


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
    for mapping in inner if has_records else [document, *inner]:
        keys = list(islice(mapping, SAMPLE))
        boards = [key for key in keys if _BOARD_IN_KEY.search(key)]
        if 2 * len(boards) > len(keys):
            return True
    return False


def _records(records: list[dict[str, Any]]) -> pd.DataFrame:
    names = {name for record in records for name in record}
    sheets.require_filled(len(records), len(names), sum(map(len, records)))
    frame = pd.DataFrame(records, dtype=object)
    for name, column in frame.items():
        # With a gap among them, pandas would make ids such as 1023 into floats.
        has_gaps = pd.api.types.infer_dtype(column) == "integer" and column.hasnans
        frame[name] = column.astype("Int64") if has_gaps else column.infer_objects()
    return frame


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
    if isinstance(document.get("games"), list):
        return _json_frame(document["games"])
    lists = [each for each in values if isinstance(each, list)]
    if _is_one_game(document.get("moves")):
        return _records([document])
    if len(lists) == 1 and {list, dict} & set(map(type, lists[0])):  # as in {"rows": [...]}
        return _json_frame(lists[0])
    if lists == values and _are_columns(document):
        return pd.DataFrame(document)
    if lists == values and not document.keys() & {"moves", "board"}:  # each game under its name
        return pd.DataFrame({"name": list(document), "moves": lists})
    return _records([document])


def _is_one_game(moves: Any) -> bool:
    """Whether it is a list of objects that are each one move."""
    return isinstance(moves, list) and any(
        isinstance(each, dict) and {"row", "cell"} & set(map(role_of, each)) for each in moves[:1]
    )


def _are_columns(lists: dict[str, list[Any]]) -> bool:
    """Whether equal lists are a table's columns, and not the parts of one game or board."""
    whole = lists.get("moves", lists.get("board"))
    is_one = whole is not None and all(len(str(each or "")) < 3 for each in whole)
    return len(set(map(len, lists.values()))) == 1 and not is_one


def _from_json_lines(text: str) -> Sheet:
    records = {}
    broken = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                records[number] = json.loads(line)
            except (ValueError, RecursionError):
                records[number] = None
            if not isinstance(records[number], dict):
                records[number] = {}
                broken[number] = "the line is not a JSON object"
    frame = _records(list(records.values()))
    return sheets.from_frame(frame, "JSON Lines.", list(records), source=text, broken=broken)

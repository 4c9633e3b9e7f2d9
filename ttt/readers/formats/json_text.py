"""Sheets from JSON and JSON Lines."""

import json
import re
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from ttt.errors import DataError
from ttt.readers.formats.sheets import (
    SAMPLE,
    Sheet,
    UnreadLayout,
    from_frame,
    require_filled,
    role_of,
)
from ttt.readers.formats.unpacking import reading_as

_BOARD_IN_KEY = re.compile(r"(?i)[xo ._-]{9}|^[012]{9}$|([-xo012 .']{1,4}, ?){8}")


def from_json(path: Path, text: str) -> Sheet | None:
    if not re.match(r"\s*[{[]", text):
        return None
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        first = text.lstrip().split("\n", 1)[0].strip()
        if first.startswith("{") and first != "{" and "\n" in text.strip():
            with reading_as(path.name, "JSON Lines"):
                return _from_json_lines(text)
        if first in ("{", "[") or first.startswith(("{", "[{")):
            raise DataError(f"{path.name} is not valid JSON: {error}") from None
        return None  # a list on each line
    if isinstance(document, list) and not any(
        isinstance(each, str | list | dict) for each in document
    ):
        return None  # one game
    if isinstance(document, dict) and _holds_scores(document):
        raise UnreadLayout(
            f"{path.name} is a table of scores for each position, such as a Q-table, not games or "
            "boards. To make a player of it, map each board to a score for every cell, and pass "
            "that to ttt.players.from_scores."
        )
    with reading_as(path.name, "a JSON table"):
        frame = _json_frame(document, path.suffix in (".jsonl", ".ndjson"))
        return from_frame(frame, "JSON; lines count its records from 1.")


def _holds_scores(document: dict[str, Any]) -> bool:
    """Whether it maps boards, or boards with a move, to numbers."""

    def is_score(value: Any) -> bool:
        if isinstance(value, dict):
            return not any(re.search("[a-zA-Z]{2}", key) for key in value)
        scores = value if isinstance(value, list) else [value]
        return any(isinstance(each, float) for each in scores)

    sample = list(islice(document.items(), SAMPLE))
    has_boards = sample and all(_BOARD_IN_KEY.search(key) for key, _ in sample)
    return bool(has_boards) and any(is_score(value) for _, value in sample)


def _records(records: list[dict[str, Any]]) -> pd.DataFrame:
    names = {name for record in records for name in record}
    require_filled(len(records), len(names), sum(map(len, records)))
    return pd.DataFrame(records)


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
            names = {name for each in values for name in each}
            by_column = all(name.isdecimal() for name in names)
            shape = (len(names), len(values)) if by_column else (len(values), len(names))
            require_filled(*shape, sum(map(len, values)))
            return pd.DataFrame.from_dict(
                document, "columns" if by_column else "index"
            ).reset_index(drop=by_column)
        elif _is_one_game(document.get("moves")):
            document = [document]
        elif len(lists) == 1 and any(isinstance(each, list | dict) for each in lists[0]):
            document = lists[0]
        elif (
            len(lists) == len(values)
            and not document.keys() & {"moves", "board"}
            and len(set(map(len, lists))) > 1
        ):
            return pd.DataFrame({"name": list(document), "moves": lists})
        elif len(lists) == len(values) and _are_columns(document):
            return pd.DataFrame(document)
        else:
            document = [document]
    return _records([each if isinstance(each, dict) else {"": each} for each in document])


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
    return from_frame(frame, "JSON Lines.", list(records), source=text, broken=broken)

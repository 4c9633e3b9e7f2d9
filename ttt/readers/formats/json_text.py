"""Sheets from JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from ttt.errors import DataError
from ttt.readers.formats.sheets import Sheet, from_frame
from ttt.readers.formats.unpacking import reading_as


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
    with reading_as(path.name, "a JSON table"):
        frame = _json_frame(document, path.suffix in (".jsonl", ".ndjson"))
        return from_frame(frame, "JSON; lines count its records from 1.")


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
    return pd.DataFrame([each if isinstance(each, dict) else {"": each} for each in document])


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
    frame = pd.DataFrame(list(records.values()))
    return from_frame(frame, "JSON Lines.", list(records), source=text, broken=broken)

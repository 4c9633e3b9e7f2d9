"""Tells a sheet's rows of data from its empty rows, its titles and its header."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.errors import DataError, IllegalMoveError, NotationError
from ttt.readers import names
from ttt.readers.sheets import Sheet
from ttt.rules import Rules

Row = Sequence[str]


class Kind(NamedTuple):
    """How to recognise games, or boards."""

    name: str
    rules: Rules
    is_blank: Callable[[str], bool]
    is_part: Callable[[str], bool]  # one move, or one cell's mark
    is_whole: Callable[[str], bool]  # a board, or a game that is long enough to have ended
    could_be_whole: Callable[[str], bool]  # one of those, or an unfinished or faulty one
    whole_name: re.Pattern[str]
    part_name: re.Pattern[str]  # its group is the column's number


def blank_rows(sheet: Sheet, kind: Kind) -> Array:
    blank = np.arange(len(sheet.lines))
    for column in sheet.columns:
        blank = blank[~column.take(blank).filled()]
    if kind.name == "boards":
        empty_board = " " * kind.rules.cells
        for column in sheet.columns:
            blank = blank[np.array(column.at(blank), object) != empty_board]
    return blank[~np.isin(sheet.lines[blank], list(sheet.broken))]


def repeats_of(header: Row, sheet: Sheet, rows: Array) -> Array:
    """The rows that are the header again, as where files have been joined."""
    if not any(map(str.isalpha, "".join(header))):  # then they could be games
        return rows[:0]
    for column, name in zip(sheet.columns, header, strict=True):
        rows = rows[column.take(rows).equals(name)]
    return rows


def find_header(top: Sequence[Row], kind: Kind, is_required: bool | None) -> tuple[int, bool]:
    """How many title rows there are, and whether a header follows them."""
    filled = [[field.strip() for field in row if field.strip()] for row in top]
    start = next((n for n, fields in enumerate(filled) if _holds_data(fields, kind)), len(top))
    named = _row_with_usual_names(filled, kind)
    if named is not None:
        return named, True
    if start == len(top):
        return 0, True
    if (is_required and not start) or _numbers_columns(top[start], start + 1 < len(top), kind):
        return start, True
    # A game of one move does not look like data by itself, but does above other games.
    wholes = [index for index, field in enumerate(top[start]) if kind.could_be_whole(field)]
    while start and any(kind.is_part(top[start - 1][index].strip() or "!") for index in wholes):
        start -= 1
    # A header is about as wide as the data, and a title is not.
    wide = [n for n in range(start) if 2 * len(filled[n]) > len(filled[start]) or is_required]
    if not wide:
        return start, False
    if len(filled[start]) == 1:
        return wide[-1], True
    return max(wide, key=lambda index: min(len(filled[index]), len(filled[start]))), True


def _row_with_usual_names(rows: Sequence[Row], kind: Kind) -> int | None:
    """The first with a name such as "moves" or "cell 3", unless there is data above it."""
    for index, fields in enumerate(rows):
        is_named = any(kind.whole_name.fullmatch(f) or kind.part_name.fullmatch(f) for f in fields)
        if not is_named or _holds_data(fields, kind):
            continue
        above = rows[:index]
        if not any(_is_surely_data(each, len(fields), kind) for each in above):
            return index
        if len(fields) > 1 and not any(map(kind.is_whole, chain(*above))):
            raise DataError(
                f"the row {','.join(fields)[:60]} looks like the header, but rows above it "
                f"could be {kind.name}. Remove those rows, or put the header first."
            )
        return None
    return None


def _holds_data(fields: Row, kind: Kind) -> bool:
    parts = [field for field in fields if kind.is_part(field) or kind.is_blank(field)]
    is_row_of_parts = len(parts) >= min(3, len(fields)) and any(map(kind.is_part, parts))
    return is_row_of_parts or any(map(kind.could_be_whole, fields))


def _is_surely_data(fields: Row, width: int, kind: Kind) -> bool:
    """A lone number above a wider header, such as a year, is a title."""
    is_lone_number = len(fields) == 1 < width and fields[0].isdecimal()
    return _holds_data(fields, kind) and (not is_lone_number or kind.is_whole(fields[0]))


def _numbers_columns(row: Row, has_rows_below: bool, kind: Kind) -> bool:
    """Whether a row such as 1,2,...,9 or X1,O1,X2 only numbers the columns, and is no game."""
    fields = [field.strip() for field in row]
    fields = fields[0].split() if len(fields) == 1 else fields
    matches = (re.fullmatch(r"(?i)([a-z]?)([0-9]{1,3})(\.0)?", field) for field in fields)
    found = [match for match in matches if match]
    numbers = [int(match[2]) for match in found]
    if len(found) < 3 or numbers[0] > 1:
        return False
    if found[0][1]:  # they have letters, as X1,O1,X2 do
        letters = len({match[1] for match in found})
        counted = [n // letters + numbers[0] for n in range(len(found))]
        return len(found) > 3 and numbers == counted and "a1" not in map(str.lower, fields)
    if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    try:
        Board.from_moves(range(len(numbers)), kind.rules)
    except IllegalMoveError:  # it cannot be a game
        return True
    if kind.name == "boards" or (len(row) > 1 and not fields[0]):  # as pandas writes one
        return True
    if len(row) == 1 or not has_rows_below or any(map(kind.is_blank, fields)):
        return False
    if any(map(names.LABEL.fullmatch, fields)):
        return True
    if len(found) >= 2 * kind.rules.k - 1:
        raise NotationError(
            f"the row {','.join(fields)[:60]} could be a game or the header: "
            "say which with header=False or header=True",
            options={"header": (False, True)},
        )
    return False

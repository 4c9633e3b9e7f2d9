"""Tells title rows, the header and empty rows from the data."""

import re

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.errors import IllegalMoveError, NotationError
from ttt.readers.detect.layout import LABELS, Kind, Layout
from ttt.readers.formats.sheets import SAMPLE, Sheet
from ttt.rules import STANDARD

_MOST_TITLE_ROWS = 20


def split_header(sheet: Sheet, kind: Kind, header: bool | None) -> Layout:
    """The sheet's layout, with no columns chosen yet."""
    blank = _blank_rows(sheet, kind)
    rows = np.delete(np.arange(len(sheet.lines)), blank)
    names, has_header = sheet.names or [], sheet.names is not None
    notes = [sheet.note] if kind.rules == STANDARD else [f"The rules are {kind.rules}.", sheet.note]
    if sheet.names is None and len(rows):
        fields = [column.take(rows[:SAMPLE]).head() for column in sheet.columns]
        sample = [list(row) for row in zip(*fields, strict=True)]
        titles, has_header = (0, False) if header is False else _find_header(sample, kind, header)
        notes += [
            f"Line {sheet.lines[row]} is skipped as a title: {text[:60]!r}."
            for row, text in zip(rows[:titles], sheet.texts(rows[:titles]), strict=True)
        ]
        if has_header:
            names = sample[titles]
            notes.append(f"Line {sheet.lines[rows[titles]]} is the header (header=False if not).")
        else:
            notes.append("There is no header.")
        rows = rows[titles + has_header :]
    if gaps := _count_gaps(sheet, blank):
        notes.append(f"{gaps:,} empty {'row is' if gaps == 1 else 'rows are'} skipped.")
    names = [*names, *[""] * len(sheet.columns)][: len(sheet.columns)]
    names = [name.strip() or f"column_{index}" for index, name in enumerate(names, 1)]
    return Layout(sheet, rows, names, has_header, tuple(notes))


def _count_gaps(sheet: Sheet, blank: Array) -> int:
    if sheet.source is None:  # a workbook's sheet leaves its empty lines out
        return int(len(blank) + sheet.lines.max(initial=0) - len(sheet.lines))
    is_last = blank == len(sheet.lines) - 1  # that one is the final newline
    return int((~is_last & ~np.isin(sheet.lines[blank], list(sheet.comments))).sum())


def _blank_rows(sheet: Sheet, kind: Kind) -> Array:
    blank = np.arange(len(sheet.lines))
    for column in sheet.columns:
        blank = blank[~column.take(blank).filled()] if len(blank) else blank
    if kind.name == "boards":
        empty_board = " " * kind.rules.cells
        for column in sheet.columns:
            blank = blank[np.array(column.at(blank), object) != empty_board]
    return blank[~np.isin(sheet.lines[blank], list(sheet.broken))]


def _find_header(sample: list[list[str]], kind: Kind, required: bool | None) -> tuple[int, bool]:
    """How many title rows there are, and whether a header follows them."""
    filled = [[field.strip() for field in row if field.strip()] for row in sample]
    for index, fields in enumerate(filled[:_MOST_TITLE_ROWS]):
        is_known = any(kind.whole_name.fullmatch(f) or kind.part_name.fullmatch(f) for f in fields)
        if is_known and not any(map(kind.whole_score, fields)):
            return index, True
        if len(fields) > 1 and _holds_data(fields, kind):
            break
    start = next((index for index, fields in enumerate(filled) if _holds_data(fields, kind)), None)
    if start is None:
        return 0, True
    if (required and not start) or _numbers_columns(sample[start], sample[start + 1 :], kind):
        return start, True
    # A game of one move does not look like data by itself, but does above other games.
    wholes = [index for index, field in enumerate(sample[start]) if kind.whole_score(field)]
    while start and any(kind.is_part(sample[start - 1][index].strip() or "!") for index in wholes):
        start -= 1
    # A header is about as wide as the data, and a title is not.
    wide = [n for n in range(start) if 2 * len(filled[n]) > len(filled[start]) or required]
    if not wide:
        return start, False
    widest = max(wide, key=lambda index: min(len(filled[index]), len(filled[start])))
    return wide[-1] if len(filled[start]) == 1 else widest, True


def _holds_data(fields: list[str], kind: Kind) -> bool:
    parts = [field for field in fields if kind.is_part(field) or kind.is_blank(field)]
    is_row_of_parts = len(parts) >= min(3, len(fields)) and any(map(kind.is_part, parts))
    return is_row_of_parts or any(map(kind.whole_score, fields))


def _numbers_columns(row: list[str], below: list[list[str]], kind: Kind) -> bool:
    """Whether a row such as 1,2,...,9 or X1,O1,X2 only numbers the columns, and is no game."""
    fields = [field.strip() for field in row]
    fields = fields[0].split() if len(fields) == 1 else fields
    found = [match for f in fields if (match := re.fullmatch(r"(?i)([a-z]?)([0-9]{1,3})(\.0)?", f))]
    numbers = [int(match[2]) for match in found]
    if len(found) < 3 or numbers[0] > 1:
        return False
    if found[0][1]:
        counted = [n // len({match[1] for match in found}) + numbers[0] for n in range(len(found))]
        return len(found) > 3 and numbers == counted and "a1" not in map(str.lower, fields)
    if numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return False
    try:
        Board.from_moves(range(len(numbers)), kind.rules)
    except IllegalMoveError:
        return True
    if kind.name == "boards" or (len(row) > 1 and not fields[0]):
        return True
    if len(row) == 1 or not below or any(map(kind.is_blank, fields)):
        return False
    if any(LABELS.fullmatch(name) for name in fields):
        return True
    if len(found) >= 2 * kind.rules.k - 1:
        raise NotationError(
            f"the row {','.join(fields)[:60]} could be a game or the header: "
            "say which with header=False or header=True",
            options={"header": (False, True)},
        )
    return False

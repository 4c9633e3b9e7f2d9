"""A sheet's Layout: which rows are data, and which columns hold the games or the boards."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, takewhile
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.errors import DataError, IllegalMoveError, NotationError, Refusal, require_choice
from ttt.output.files import PathLike
from ttt.readers.containers import FileOptions, open_sheets
from ttt.readers.sheets import SAMPLE, Column, Sheet
from ttt.rules import STANDARD, Rules

Reading = TypeVar("Reading")

LABELS = re.compile(
    r"(?i)class|target|label|winner|result|outcome|score|value|length|best.*|(next.?)?(player|turn)"
    r"|(game|row)?.?(id|index|number|no)|game|round|unnamed.*"
)
Source = PathLike | pd.DataFrame
Columns = str | int | Sequence[str | int] | None

# Thresholds on a column's mean `whole_score`
_CLEARLY_WHOLE = 0.7  # enough to beat a run of columns that look like single cells
_PROBABLY_WHOLE = 0.3  # enough when there is no such run
_CLEAR_LEAD = 0.2  # over the next column, for one that is clearly whole
_HARDLY_WHOLE = 0.1  # the most that the next column may have otherwise
_MOST_TITLE_ROWS = 20
_BITS = {"0", "1", "0.0", "1.0", "0.", "1.", "True", "False"}
_FEWEST_BITS = 7  # the moves on a board of three cells could be as many 0s and 1s


class NothingFound(DataError):
    """No columns hold what was wanted."""


class NoSuchColumn(Refusal):
    """Another sheet, or another way to split the lines, may still have it."""


class Kind(NamedTuple):
    """How to recognise games, or boards."""

    name: str
    rules: Rules
    is_part: Callable[[str], bool]  # one move, or one cell's mark
    is_blank: Callable[[str], bool]
    whole_score: Callable[[str], float]  # 1 for a plausible game or board, 0.5 for a faulty one
    whole_name: re.Pattern[str]
    part_name: re.Pattern[str]  # its group is the column's number


@dataclass(frozen=True)
class Layout:
    """The `rows` of the sheet that are data, and the `chosen` columns with the moves or marks."""

    sheet: Sheet
    rows: Array
    names: list[str]
    has_header: bool
    notes: tuple[str, ...]  # what was assumed so far, in words
    chosen: tuple[int, ...] = ()
    certain: bool = True  # whether the user or the names chose them, rather than their content

    def column(self, index: int) -> Column:
        return self.sheet.columns[index].take(self.rows)

    def find(self, column: str | int) -> int:
        """A column that the user gives by its name, or by its position from 0."""
        lowered, wanted = [name.lower() for name in self.names], str(column).strip().lower()
        if wanted in lowered and not isinstance(column, int):
            return lowered.index(wanted)
        if wanted.isdecimal() and int(wanted) < len(lowered):
            return int(wanted)
        raise NoSuchColumn(f"it has no column {column!r}, only {', '.join(self.names[:30])}")

    def is_unnamed(self, index: int) -> bool:
        return self.names[index] == f"column_{index + 1}"

    def unreadable(self) -> dict[int, str]:
        """Why some rows could not even be split into fields, by their places among the `rows`."""
        lines, broken = self.sheet.lines[self.rows], self.sheet.broken
        places = np.flatnonzero(np.isin(lines, list(broken)))
        return {int(place): broken[lines[place]] for place in places}

    def chosen_words(self) -> str:
        first, last = (repr(self.names[self.chosen[end]]) for end in (0, -1))
        return f"the column {first}" if len(self.chosen) == 1 else f"the columns {first} to {last}"


def name_of(source: object) -> str:
    return "the DataFrame" if isinstance(source, pd.DataFrame) else Path(str(source)).name


def settle(bad_rows: Mapping[Reading, int], doubt: NotationError) -> Reading:
    """The reading that rejects less than half as many rows as any other; or else the doubt."""
    best, *others = sorted(bad_rows, key=bad_rows.__getitem__)
    if others and 2 * bad_rows[best] >= bad_rows[others[0]]:
        raise doubt
    return best


def find_layout(
    source: Source,
    how: FileOptions,
    kind: Kind,
    columns: Columns,
    header: bool | None,
    rearrange: Callable[[Layout], Layout] = lambda layout: layout,
) -> Layout:
    """The layout of the first way to see `source` in which some columns hold the `kind`.

    `rearrange` may turn a layout into another, and choose its columns too.
    """
    require_choice("header", header, (None, True, False))
    causes = []
    for candidate in open_sheets(source, how):
        layout = split_header(candidate, kind, header)
        if not len(layout.rows) or not candidate.columns:
            causes.append(Refusal("it has no rows of data"))
            continue
        try:
            if columns is not None:
                named = [columns] if isinstance(columns, str | int) else columns
                layout = replace(layout, chosen=tuple(map(layout.find, named)))
            layout = rearrange(layout)
        except NoSuchColumn as cause:
            causes.append(cause)
            continue
        if not layout.chosen and columns is None:
            _refuse_planes(layout, kind.rules.cells, name_of(source))
            layout = _guessed(layout, kind)
            if not layout.chosen or not layout.certain:
                _refuse_short_header(layout, kind, name_of(source))
        if layout.chosen:
            return layout
    advice = "no column looks like them; name the columns with columns=, or set rules="
    causes.append(Refusal(advice, options={"columns": (), "rules": ()}))
    lack = f"found no {kind.rules} {kind.name} in {name_of(source)}"
    raise NothingFound(f"{lack}: {causes[0]}", options=causes[0].options)


def _refuse_planes(layout: Layout, cells: int, file: str) -> None:
    """Planes may have a column for each cell, or be nested in one field."""
    bits = 0
    for column in layout.sheet.columns:
        fields = [re.findall(r"[-\w.]+", text) for text in column.at(layout.rows[:SAMPLE])]
        bits += min(map(len, fields)) if all(set(words) <= _BITS for words in fields) else 0
    if bits >= 2 * cells > _FEWEST_BITS:
        raise DataError(
            f"{file} has {bits} 0s and 1s a row: one plane of cells for each side (one-hot), "
            "which is not read. Subtract O's plane from X's, and read the DataFrame that gives."
        )


def _refuse_short_header(layout: Layout, kind: Kind, file: str) -> None:
    """As in "Board,Result" over ten fields, where the second name is not the second field's."""
    fields = len(layout.names)
    named = sum(not layout.is_unnamed(index) for index in range(fields))
    wholes = [index for index in range(named - 1) if kind.whole_name.fullmatch(layout.names[index])]
    is_short = wholes and fields > named + 2  # one or two more may be the file's own labels
    if is_short and kind.is_part(layout.column(wholes[0]).head()[0]):
        raise DataError(
            f"the header of {file} has {named} names, but its rows have up to {fields} fields: "
            f"{layout.names[wholes[0]]!r} seems to stand for several. Give each field a name."
        )


def _guessed(layout: Layout, kind: Kind) -> Layout:
    """By name where the names are the usual ones, otherwise by content."""
    sample = _Sample(layout, kind)
    if chosen := sample.usual_names():
        return replace(layout, chosen=(*chosen, *sample.overflow(chosen[-1])))
    words = layout.names[0].split() if len(layout.names) == 1 else []
    if sum(bool(kind.part_name.fullmatch(word)) for word in words) > 2:
        return layout  # the columns are separated by spaces

    run, scores = sample.fullest_run_of_cells(), sample.whole_scores
    used = sum(bool(sample.filled[index]) for index in run)
    best, *others = sorted(range(len(scores)), key=lambda index: -scores[index])
    if scores[best] > (_CLEARLY_WHOLE if used > 2 else _PROBABLY_WHOLE):
        close = scores[best] - _CLEAR_LEAD if scores[best] > _CLEARLY_WHOLE else _HARDLY_WHOLE
        if others and scores[others[0]] > close:
            raise NotationError(
                f"both {layout.names[best]!r} and {layout.names[others[0]]!r} could hold the "
                f"{kind.name}: choose with columns=",
                options={"columns": ()},
            )
        return replace(layout, chosen=(best,))
    if used > 2 or (used and len(run) >= kind.rules.cells):
        return replace(layout, chosen=(*run, *sample.overflow(run[-1])), certain=False)
    return layout


class _Sample:
    """What each column looks like, from rows spread over the whole sheet."""

    def __init__(self, layout: Layout, kind: Kind) -> None:
        self.layout, self.kind = layout, kind
        spread = layout.rows[:: len(layout.rows) // SAMPLE + 1]
        self.texts = [column.take(spread).head() for column in layout.sheet.columns]
        self.filled = [[text for text in each if not kind.is_blank(text)] for each in self.texts]
        self.whole_scores = [np.mean([*map(kind.whole_score, each)] or [0]) for each in self.filled]
        self.holds_parts = [2 * sum(map(kind.is_part, each)) >= len(each) for each in self.filled]

    def usual_names(self) -> list[int]:
        """Columns numbered like "move 1", or else the best of those called "moves" or so."""
        names, kind = self.layout.names, self.kind
        matches = {index: kind.part_name.fullmatch(name) for index, name in enumerate(names)}
        numbers = {index: int(match[1]) for index, match in matches.items() if match}
        if len(numbers) > 1 and len(set(numbers.values())) == len(numbers):
            return sorted(numbers, key=numbers.__getitem__)
        usable = [
            index
            for index, name in enumerate(names)
            if kind.whole_name.fullmatch(name) and self._could_be_whole(index)
        ]
        return [max(usable, key=self.whole_scores.__getitem__)] if usable else []

    def overflow(self, index: int) -> list[int]:
        """Moves that run on past the header, as in "moves" over "0,4,8", are still moves."""
        layout, after = self.layout, range(index + 1, len(self.texts))
        unnamed = takewhile(lambda n: layout.is_unnamed(n) and self.holds_parts[n], after)
        return [n for n in unnamed if layout.column(n).filled().any()]

    def fullest_run_of_cells(self) -> list[int]:
        columns = range(len(self.texts))
        runs = [list(run) for fits, run in groupby(columns, self._holds_cells) if fits]
        return max(runs, key=lambda run: sum(len(self.filled[index]) for index in run), default=[])

    def _could_be_whole(self, index: int) -> bool:
        # A lone number under "moves" is more likely their count than a game.
        is_alone = len(self.texts) == 1
        return bool(
            self.whole_scores[index]
            or (self.holds_parts[index] and (self.overflow(index) or is_alone))
        )

    def _holds_cells(self, index: int) -> bool:
        layout = self.layout
        if not self.holds_parts[index]:
            return False
        if layout.has_header:
            is_label = layout.is_unnamed(index) or LABELS.fullmatch(layout.names[index])
            return not is_label and bool(self.filled[index] or self.kind.name == "boards")
        return index > 0 or not self._starts_with_row_numbers()

    def _starts_with_row_numbers(self) -> bool:
        first = self.texts[0]
        counts_up = first in [[str(n + start) for n in range(len(first))] for start in (0, 1)]
        return counts_up and len(first) > 2 and sum(self.holds_parts) > self.kind.rules.cells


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

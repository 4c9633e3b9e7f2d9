"""Where a sheet keeps its data, and how one reading is chosen from several."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from ttt.engine.bitboards import Array
from ttt.errors import DataError, NotationError, Refusal
from ttt.readers.formats.sheets import Column, Sheet
from ttt.rules import Rules

Reading = TypeVar("Reading")

LABELS = re.compile(
    r"(?i)class|target|label|winner|result|outcome|score|value|length|best.*|(next.?)?(player|turn)"
    r"|(game|row)?.?(id|index|number|no)|game|round|unnamed.*"
)


class NothingFound(DataError):
    """No columns hold what was wanted."""


class NothingInFile(NothingFound):
    """Not even a column that might."""

    def __init__(self, wanted: str, file: str, cause: Refusal) -> None:
        super().__init__(f"found no {wanted} in {file}: {cause}", options=cause.options)
        self.wanted, self.file, self.cause = wanted, file, cause

    def __reduce__(self) -> tuple[object, ...]:
        return NothingInFile, (self.wanted, self.file, self.cause)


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

"""A file's rows of data, and how they are handed back: kept or rejected."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ttt.bitboards import Array
from ttt.errors import DataError, NotationError, require_choice
from ttt.readers.sheets import Column, Sheet
from ttt.rules import SIDES, Rules
from ttt.schema import label

Reading = TypeVar("Reading")

LABELS = re.compile(
    r"(?i)class|target|label|winner|result|outcome|score|value|length|best.*|(next.?)?(player|turn)"
    r"|(game|row)?.?(id|index|number|no)|game|round|unnamed.*"
)


class NothingFound(DataError):
    """No columns of the wanted kind."""


class Kind(NamedTuple):
    """How to recognise games, or boards."""

    name: str
    rules: Rules
    is_part: Callable[[str], bool]  # one move, or one cell's mark
    is_blank: Callable[[str], bool]
    whole_score: Callable[[str], float]  # 1 for a plausible game or board, 0.5 for a faulty one
    whole_name: re.Pattern[str]
    part_name: re.Pattern[str]  # its group is the column's number


@dataclass
class Body:
    """The rows that hold data. `chosen` are the columns with the moves or the marks."""

    sheet: Sheet
    rows: Array
    names: list[str]
    has_header: bool
    notes: list[str]
    chosen: list[int]
    certain: bool = True  # whether the user or the names chose them, rather than their content

    def column(self, index: int) -> Column:
        return self.sheet.columns[index].take(self.rows)

    def chosen_words(self) -> str:
        first, last = (repr(self.names[self.chosen[end]]) for end in (0, -1))
        return f"the column {first}" if len(self.chosen) == 1 else f"the columns {first} to {last}"

    def faults(self) -> dict[int, str]:
        """Rows that the container could not read, by their place in the body."""
        lines = self.sheet.lines[self.rows]
        places = np.flatnonzero(np.isin(lines, list(self.sheet.broken)))
        return {int(place): self.sheet.broken[lines[place]] for place in places}

    def kept(self, reasons: Mapping[int, str]) -> Array:
        return np.delete(np.arange(len(self.rows)), np.array(list(reasons), int))

    def finish(
        self, table: pd.DataFrame, kept: Array, reasons: Mapping[int, str], rules: Rules
    ) -> tuple[pd.DataFrame, pd.DataFrame, str, Array]:
        """The table with the user's other columns, the rejected rows, the format, and the lines."""
        rows, others = self.rows[kept], {}
        for index, name in enumerate(self.names):
            column = self.sheet.columns[index]
            is_unused = self.is_unnamed(index) and not column.take(self.rows).filled().any()
            if index in self.chosen or is_unused:
                continue
            if self.sheet.frame is None:
                values = _typed(column.take(rows))
            else:
                values = self.sheet.frame.iloc[rows, index].array
            if name in table and table[name].equals(pd.Series(values)):  # one of our own tables
                continue
            new_name = name
            while new_name in table or new_name in others:
                new_name = f"file_{new_name}"
            if new_name != name:
                self.notes.append(f"The file's column {name!r} is kept as {new_name!r}.")
            others[new_name] = values
        whole = pd.concat([table, pd.DataFrame(others, table.index)], axis="columns")
        bad = np.array(sorted(reasons), int)
        rejected = pd.DataFrame(
            {
                "line": self.sheet.lines[self.rows[bad]],
                "text": pd.array(self.sheet.texts(self.rows[bad]), "str"),
                "reason": pd.array([reasons[place] for place in bad], "str"),
            }
        )
        return (
            label(whole, table.attrs["table"], rules),
            rejected,
            " ".join(self.notes),
            self.sheet.lines[rows],
        )

    def is_unnamed(self, index: int) -> bool:
        return self.names[index] == f"column_{index + 1}"


def settle(bad_rows: Mapping[Reading, int], doubt: str) -> Reading:
    """Of several readings, the one that clearly fits best."""
    best, *others = sorted(bad_rows, key=bad_rows.__getitem__)
    if others and 2 * bad_rows[best] >= bad_rows[others[0]]:
        raise NotationError(doubt)
    return best


def first_player_notes(first: str) -> list[str]:
    require_choice("first", first, SIDES)
    return ["O starts in the file, so the marks are swapped: X is whoever moved first."] * (
        first == "O"
    )


def _typed(column: Column) -> Any:
    """Numbers where nothing is lost by it; otherwise the text, such as 007."""
    codes, used = column.used()
    texts = pd.Series(used.distinct, dtype="str").str.strip()
    texts = texts.where(texts != "")
    if texts.dropna().str.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.0|\.[0-9]*[1-9])?").all():
        texts = pd.to_numeric(texts)
    return texts.array.take(codes)

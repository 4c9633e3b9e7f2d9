"""Finds the header and the columns that matter, and hands back the rest untouched."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ttt.bitboards import Array
from ttt.board import Board
from ttt.errors import DataError, IllegalMoveError, NotationError, require_choice, require_whole
from ttt.files import PathLike
from ttt.readers.sheets import SAMPLE, Column, Sheet, sheets
from ttt.rules import SIDES, Rules
from ttt.schema import label

Source = PathLike | pd.DataFrame
Columns = str | int | Sequence[str | int] | None
Reading = TypeVar("Reading")

_LABELS = re.compile(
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
            new_name = name
            while new_name in table or new_name in others:
                new_name = f"file_{new_name}"
            if new_name != name:
                self.notes.append(f"The file's column {name!r} is kept as {new_name!r}.")
            if self.sheet.frame is None:
                others[new_name] = _typed(column.take(rows))
            else:
                others[new_name] = self.sheet.frame.iloc[rows, index].array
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


def find_body(
    source: Source,
    kind: Kind,
    columns: Columns,
    header: bool | None,
    sheet: str | None,
    max_bytes: int,
) -> Body:
    require_choice("header", header, (None, True, False))
    require_whole("max_bytes", max_bytes, 1)
    notes: list[str] = []
    problem = None
    for candidate in sheets(source, max_bytes, sheet, notes):
        body = _split_header(candidate, kind, header, [*notes, candidate.note])
        if not len(body.rows):
            problem = problem or "it has no rows of data"
        elif columns is None:
            _choose_columns(body, kind)
        else:
            missing = _name_columns(body, columns)
            problem = problem or missing
        if body.chosen:
            return body
    name = "the DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
    problem = problem or "no column looks like them; name the columns with columns=, or set rules="
    raise NothingFound(f"found no {kind.rules} {kind.name} in {name}: {problem}")


def settle(readings: Mapping[str, tuple[int, Reading]], doubt: str) -> tuple[str, Reading]:
    """Of readings with their numbers of bad rows, the one that fits clearly best."""
    (name, (bad, best)), *others = sorted(readings.items(), key=lambda each: each[1][0])
    if others and 2 * bad >= others[0][1][0]:
        raise NotationError(doubt)
    return name, best


def first_player_notes(first: str) -> list[str]:
    require_choice("first", first, SIDES)
    return ["O starts in the file, so the marks are swapped: X is whoever moved first."] * (
        first == "O"
    )


def _split_header(sheet: Sheet, kind: Kind, header: bool | None, notes: list[str]) -> Body:
    blank = np.arange(len(sheet.lines))
    for column in sheet.columns:
        blank = blank[~column.take(blank).filled()] if len(blank) else blank
    blank = blank[~np.isin(sheet.lines[blank], list(sheet.broken))]
    rows = np.delete(np.arange(len(sheet.lines)), blank)
    names, has_header = sheet.names or [], sheet.names is not None
    if sheet.names is None and len(rows):
        sample = [
            list(row)
            for row in zip(*(c.take(rows[:SAMPLE]).head() for c in sheet.columns), strict=True)
        ]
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
    if len(rows) and (gaps := int(((blank > rows[0]) & (blank < rows[-1])).sum())):
        notes.append(f"{gaps:,} empty {'row is' if gaps == 1 else 'rows are'} skipped.")
    names = [*names, *[""] * len(sheet.columns)][: len(sheet.columns)]
    names = [name.strip() or f"column_{index}" for index, name in enumerate(names, 1)]
    return Body(sheet, rows, names, has_header, notes, [])


def _find_header(sample: list[list[str]], kind: Kind, required: bool | None) -> tuple[int, bool]:
    """How many title rows there are, and whether a header follows them."""
    filled = [[field for field in row if field.strip()] for row in sample]

    def holds_data(fields: list[str]) -> bool:
        parts = [field for field in fields if kind.is_part(field) or kind.is_blank(field)]
        return len(parts) >= min(3, len(fields)) or any(map(kind.whole_score, fields))

    start = next((index for index, fields in enumerate(filled) if holds_data(fields)), None)
    if start is None:
        return 0, True
    if _numbers_columns(sample[start], sample[start + 1 :], kind) or (required and not start):
        return start, True

    # A header is about as wide as the data, or has the usual names. A title is neither.
    def merit(index: int) -> tuple[bool, int, int]:
        known = any(
            kind.whole_name.fullmatch(field.strip()) or kind.part_name.fullmatch(field.strip())
            for field in filled[index]
        )
        return known, min(len(filled[index]), len(filled[start])), index

    if start:
        known, width, index = max(map(merit, range(start)))
        if known or required or 2 * width > len(filled[start]):
            return index, True
    return start, False


def _numbers_columns(row: list[str], below: list[list[str]], kind: Kind) -> bool:
    """Whether a row such as 1,2,...,9 only numbers the columns, though it looks like data."""
    fields = [field.strip() for field in row]
    fields = fields[0].split() if len(fields) == 1 else fields
    numbers = [int(field) for field in fields if re.fullmatch(r"[0-9]{1,3}", field)]
    if len(numbers) < 3 or numbers[0] > 1 or numbers != list(range(numbers[0], numbers[-1] + 1)):
        return False
    try:
        Board.from_moves(range(len(numbers)), kind.rules)
    except IllegalMoveError:
        return True  # it cannot be a game
    if kind.name == "boards":
        return True
    return len(row) > 1 and any(
        _LABELS.fullmatch(name) and all(other[index].strip() != name for other in below)
        for index, name in enumerate(fields)
    )


def _name_columns(body: Body, columns: str | int | Sequence[str | int]) -> str | None:
    lowered = [name.lower() for name in body.names]
    chosen = []
    for column in [columns] if isinstance(columns, str | int) else columns:
        if str(column).strip().lower() in lowered and not isinstance(column, int):
            chosen.append(lowered.index(str(column).strip().lower()))
        elif isinstance(column, int) and 0 <= column < len(lowered):
            chosen.append(column)
        else:
            return f"it has no column {column!r}, only {', '.join(body.names[:30])}"
    body.chosen = chosen
    return None


def _choose_columns(body: Body, kind: Kind) -> None:
    """By name where the names are the usual ones, otherwise by content."""
    spread = body.rows[:: len(body.rows) // SAMPLE + 1]
    samples = [column.take(spread).head() for column in body.sheet.columns]
    filled = [[text for text in sample if not kind.is_blank(text)] for sample in samples]
    scores = [np.mean([kind.whole_score(text) for text in texts] or [0]) for texts in filled]
    is_parts = [2 * sum(map(kind.is_part, texts)) >= len(texts) for texts in filled]

    numbered = {
        index: int(match[1])
        for index, name in enumerate(body.names)
        if (match := kind.part_name.fullmatch(name))
    }
    named = [index for index, name in enumerate(body.names) if kind.whole_name.fullmatch(name)]
    if len(numbered) > 1 and len(set(numbered.values())) == len(numbered):
        body.chosen = sorted(numbered, key=numbered.__getitem__)
    elif usable := [
        index for index in named if scores[index] or (is_parts[index] and filled[index])
    ]:
        body.chosen = [max(usable, key=scores.__getitem__)]
    if body.chosen:
        # Moves that spill past the header, as in "moves" over "0,4,8", are still moves.
        for index in range(body.chosen[-1] + 1, len(samples)):
            if not (body.is_unnamed(index) and is_parts[index]):
                break
            body.chosen += [index] * bool(body.column(index).filled().any())
        return

    def may_be_part(index: int) -> bool:
        texts = [text.strip() for text in body.column(index).head()]
        counts_rows = any(texts == [str(n + start) for n in range(len(texts))] for start in (0, 1))
        is_index = (
            index == 0
            and counts_rows
            and (len(texts) > 3 or (body.has_header and body.is_unnamed(0)))
        )
        return is_parts[index] and not (is_index or _LABELS.fullmatch(body.names[index]))

    runs = [list(run) for fits, run in groupby(range(len(samples)), may_be_part) if fits]
    run = max(runs, key=lambda run: sum(len(filled[index]) for index in run), default=[])
    best, *others = sorted(range(len(samples)), key=lambda index: -scores[index])
    used = sum(bool(filled[index]) for index in run)
    if scores[best] > (0.7 if used > 2 else 0.3):
        if others and scores[others[0]] > scores[best] - 0.2:
            raise NotationError(
                f"both {body.names[best]!r} and {body.names[others[0]]!r} could hold the "
                f"{kind.name}: choose with columns="
            )
        body.chosen = [best]
    elif used > 2 or (used and len(run) >= kind.rules.cells):
        body.chosen, body.certain = run, False


def _typed(column: Column) -> Any:
    """Numbers where nothing is lost by it; otherwise the text, such as 007."""
    codes, used = column.used()
    texts = pd.Series(used.distinct, dtype="str").str.strip()
    texts = texts.where(texts != "")
    if texts.dropna().str.fullmatch(r"[-+]?(0|[1-9][0-9]{0,14})(\.[0-9]+)?").all():
        texts = pd.to_numeric(texts)
    return texts.array.take(codes)

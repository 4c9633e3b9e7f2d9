"""Reads boards: one cell per column, or a whole board in one field."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array, require_small
from ttt.errors import IllegalBoardError, NotationError, require_choice
from ttt.positions import positions_table
from ttt.readers.detect.board_columns import (
    boards_kind,
    in_order_of_squares,
    symbols_of,
    without_overflow,
)
from ttt.readers.detect.columns import Columns, Source, find_layout
from ttt.readers.detect.layout import Layout, NothingFound, settle
from ttt.readers.formats.containers import attrs_of
from ttt.readers.formats.sheets import SAMPLE, Column
from ttt.readers.formats.unpacking import MAX_BYTES
from ttt.readers.rows import SWAPPED, hand_back, kept_places, unreadable
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules

_MOST_LABEL_COLUMNS = 20  # before the board's own
_CODINGS = {
    "x and o": {"x": "X", "o": "O"},
    "+1 for X, -1 for O and 0 for empty": {"1": "X", "m": "O", "0": "."},
    "-1 for X, +1 for O and 0 for empty": {"m": "X", "1": "O", "0": "."},
    "1 for X, 2 for O and 0 for empty": {"1": "X", "2": "O", "0": "."},
    "2 for X, 1 for O and 0 for empty": {"2": "X", "1": "O", "0": "."},
}


@dataclass(frozen=True, eq=False)
class BoardsRead:
    """What `read_boards` returns. `lines` has the file's line number for each row of `boards`."""

    boards: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array
    first: str = "X"  # the side that the file calls the first player

    def __repr__(self) -> str:
        return f"{len(self.boards):,} boards kept, {len(self.rejected):,} rejected.\n{self.format}"


class _Reading(NamedTuple):
    """One coding applied to each distinct board: its key, or -1 and why it has none."""

    bad_rows: int
    keys: Array
    why_not: dict[int, str]


def read_boards(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    x: int | None = None,
    first: str = "X",
    header: bool | None = None,
    sheet: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> BoardsRead:
    """Read a file or DataFrame of boards, and give each its row of the positions table.

    `x` is the number that stands for X: 1, 2 or -1. The other options are as in `read_games`.

    >>> _ = Path("boards.csv").write_text("x,x,x,o,o,b,b,b,b,positive\\n")
    >>> ttt.read_boards("boards.csv").boards[["board", "outcome"]].values.tolist()
    [['XXXOO....', 'X']]
    """
    rules = as_rules(rules or attrs_of(path).get("rules", STANDARD))
    require_small(rules)
    require_choice("x", x, (None, 1, 2, -1))
    require_choice("first", first, SIDES)
    layout = find_layout(path, boards_kind(rules), columns, header, sheet, max_bytes)
    layout, too_long = without_overflow(layout, rules)
    if not layout.certain and len(layout.chosen) > rules.cells:
        layout = _without_labels(layout, rules, x, first)
    if len(layout.chosen) not in (1, rules.cells):
        raise NothingFound(
            f"{layout.chosen_words()} hold {len(layout.chosen)} cells, but a {rules} board has "
            f"{rules.cells}: choose with columns=, or set rules=",
            options={"columns": (), "rules": ()},
        )
    layout = in_order_of_squares(layout) if columns is None else layout

    symbols = symbols_of(layout, rules)
    readings = _readings(symbols, rules, x, first)
    doubt = NotationError(
        "the boards fit both 1 and 2 as X's mark: say which with x=1 or x=2", options={"x": (1, 2)}
    )
    coding = settle({name: reading.bad_rows for name, reading in readings.items()}, doubt)

    keys, why_not = readings[coding].keys.take(symbols.codes), readings[coding].why_not
    reasons = {row: why_not[symbols.codes[row]] for row in np.flatnonzero(keys < 0).tolist()}
    reasons |= dict.fromkeys(too_long, f"it has more than {rules.cells} cells") | unreadable(layout)
    kept = kept_places(layout, reasons)
    notes = [f"Boards are in {layout.chosen_words()}, row by row, marked {coding}."]
    if first == "O":
        notes.append(SWAPPED)
    table = positions_table(rules, keys[kept])
    return BoardsRead(*hand_back(layout, table, kept, reasons, notes), first)


def _readings(symbols: Column, rules: Rules, x: int | None, first: str) -> dict[str, _Reading]:
    """For each coding that the symbols allow: how many rows fail, each key, and why not."""
    counts = np.bincount(symbols.codes, minlength=len(symbols.texts))
    readable = [
        (text, count) for text, count in zip(symbols.texts, counts, strict=True) if text[0] != "!"
    ]
    seen = {
        symbol: sum(count * text.count(symbol) for text, count in readable) for symbol in "xo12m"
    }
    if seen["x"] + seen["o"] >= seen["1"] + seen["2"] + seen["m"]:
        wanted = ["xo"]
    elif x == -1 or (seen["m"] >= seen["2"] and x != 2):
        wanted = ["m1" if x == -1 else "1m"]
    else:
        wanted = [marks for marks in ("12", "21") if x is None or marks[0] == str(x)]
    readings = {}
    for name, coding in _CODINGS.items():
        if "".join(coding)[:2] in wanted:
            results = [_key(text, coding, rules, first) for text in symbols.texts]
            keys = np.array([-1 if isinstance(each, str) else each for each in results], np.int64)
            why_not = {code: each for code, each in enumerate(results) if isinstance(each, str)}
            readings[name] = _Reading(int(counts[keys < 0].sum()), keys, why_not)
    return readings


def _key(symbols: str, coding: Mapping[str, str], rules: Rules, first: str) -> int | str:
    """The board's key, or why it has none."""
    if symbols.startswith("!"):
        return symbols[1:]
    marks = "".join(coding.get(symbol, "." if symbol == "." else "?") for symbol in symbols)
    if "?" in marks:
        return f"cell {marks.index('?')} holds none of the file's marks for X, O or empty"
    swapped = marks.translate(str.maketrans("XO", "OX"))
    ours, theirs, other = (marks, swapped, "O") if first == "X" else (swapped, marks, "X")
    try:
        return Board(ours, rules).key
    except IllegalBoardError as error:
        reason = str(error)
    try:
        Board(theirs, rules)
    except IllegalBoardError:
        return reason
    return f'{reason}. If {other} starts in this file, pass first="{other}" (--first {other})'


def _without_labels(layout: Layout, rules: Rules, x: int | None, first: str) -> Layout:
    """Labels can look like marks. The board is the run of columns that makes most rows legal."""
    rows, bad_rows = layout.rows[:: len(layout.rows) // SAMPLE + 1], {}
    for start in range(min(len(layout.chosen) - rules.cells + 1, _MOST_LABEL_COLUMNS)):
        sample = replace(layout, rows=rows, chosen=layout.chosen[start : start + rules.cells])
        readings = _readings(symbols_of(sample, rules), rules, x, first)
        bad_rows[sample.chosen] = min(reading.bad_rows for reading in readings.values())
    doubt = NotationError(
        f"{len(layout.chosen)} columns look like cells, not {rules.cells}: choose with columns=",
        options={"columns": ()},
    )
    return replace(layout, chosen=settle(bad_rows, doubt))

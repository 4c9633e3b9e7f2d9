"""Reads boards: one cell per column, or a whole board in one field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ttt.engine.bitboards import Array, require_small
from ttt.engine.schema import SIDE_DTYPE
from ttt.errors import NotationError, require_choice
from ttt.output.wording import counted
from ttt.positions import positions_table
from ttt.readers.detect.board_columns import (
    Coding,
    Marks,
    Position,
    boards_kind,
    choose_coding,
    fewest_bad_rows,
    in_order_of_squares,
    position,
    stated_marks,
    symbol_of,
    symbols_of,
    without_overflow,
)
from ttt.readers.detect.columns import Columns, Layout, NothingFound, Source, find_layout, settle
from ttt.readers.formats.containers import FileOptions, attrs_of
from ttt.readers.formats.sheets import SAMPLE, Column
from ttt.readers.formats.unpacking import MAX_BYTES
from ttt.readers.rows import (
    EITHER,
    FIRSTS,
    SWAPPED,
    advice_on_first,
    hand_back,
    kept_places,
    require_assumed_rules,
    unreadable,
)
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules

_MOST_LABEL_COLUMNS = 20  # before the board's own
_TURN_NAME = re.compile(
    r"(?i)((side|player)[\W_]*)?to[\W_]*(move|play)|(whose[\W_]*)?turn|next[\W_]*player"
)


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


def read_boards(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    x: int | None = None,
    marks: Mapping[Any, str] | None = None,
    first: str = "X",
    turn: str | int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> BoardsRead:
    """Read a file or DataFrame of boards, and give each its row of the positions table.

    - `x`: the number that stands for X: 1, 2 or -1.
    - `marks`: any coding at all, such as {1: "X", 0: "O", -1: "."}.
    - `turn`: the column that says which side is to move, where either may have begun.

    The other options are as in `read_games`.

    >>> _ = Path("boards.csv").write_text("x,x,x,o,o,b,b,b,b,positive\\n")
    >>> ttt.read_boards("boards.csv").boards[["board", "outcome"]].values.tolist()
    [['XXXOO....', 'X']]
    """
    attrs = attrs_of(path, max_bytes)
    is_assumed = not (rules or "rules" in attrs)
    rules = as_rules(rules or attrs.get("rules", STANDARD))
    require_small(rules)
    require_choice("x", x, (None, 1, 2, -1))
    require_choice("first", first, FIRSTS)
    stated, how = stated_marks(marks), FileOptions(max_bytes, sheet, encoding)
    if stated and x is not None:
        raise ValueError("marks= already says which is X, so leave out x=")
    first = first if turn is None else "either"
    layout = find_layout(path, how, boards_kind(rules, stated), columns, header)
    layout, too_long = without_overflow(layout, rules)
    if not layout.certain and len(layout.chosen) > rules.cells:
        layout = _without_labels(layout, rules, x, stated, first)
    _require_whole_boards(layout, rules)
    layout = in_order_of_squares(layout) if columns is None else layout

    symbols = symbols_of(layout, rules, stated)
    coding = choose_coding(symbols, rules, x, first)
    places, found = _positions(symbols, np.full(len(layout.rows), first), coding, rules)
    marked = "as marks= says" if stated else coding
    notes = [f"Boards are in {layout.chosen_words()}, row by row, marked {marked}."]
    if (index := _turn_column(layout) if turn is None else layout.find(turn)) is not None:
        by_turn = _positions(symbols, _turns(layout.column(index), coding, stated), coding, rules)
        if turn is not None or _is_needed(*by_turn, places, found):
            (places, found), first = by_turn, "either"
            notes.append(f"The side to move is in {layout.names[index]!r}.")

    keys = np.array([each.key for each in found], np.int64).take(places)
    reasons = {row: _reason(found[places[row]], first) for row in np.flatnonzero(keys < 0).tolist()}
    reasons |= dict.fromkeys(too_long, f"it has more than {rules.cells} cells") | unreadable(layout)
    kept = kept_places(layout, reasons)
    table = positions_table(rules, keys[kept])
    if first == "O":
        notes.append(SWAPPED)
    if first == "either":
        table["began"] = pd.array([each.began for each in found], SIDE_DTYPE)[places[kept]]
        notes.append(EITHER)
        if assumed := int(np.take([each.is_assumed for each in found], places[kept]).sum()):
            notes.append(
                f"Either side could be to move on {counted(assumed, 'board')}, and X is assumed "
                "(turn= names a column that says)."
            )
    rows = hand_back(layout, table, kept, reasons, notes)
    if is_assumed:
        require_assumed_rules(rows.table, ["outcome", "value"], layout)
    return BoardsRead(*rows, first)


def _positions(
    symbols: Column, firsts: Array, coding: Coding, rules: Rules
) -> tuple[Array, list[Position]]:
    """Each different board's position, and each row's place among those."""
    first_codes, distinct_firsts = pd.factorize(firsts)
    places, pairs = pd.factorize(symbols.codes.astype(int) * len(distinct_firsts) + first_codes)
    found = [divmod(pair, len(distinct_firsts)) for pair in pairs.tolist()]
    return places, [position(symbols.texts[n], coding, rules, distinct_firsts[m]) for n, m in found]


def _reason(found: Position, first: str) -> str:
    if first in SIDES and (other := found.began):
        return f"{found.why_not}. If {other} starts in this file, {advice_on_first(other)}"
    return found.why_not


def _turn_column(layout: Layout) -> int | None:
    for index, name in enumerate(layout.names):
        if _TURN_NAME.fullmatch(name) and index not in layout.chosen:
            texts = {text.strip().upper() for text in layout.column(index).head()}
            if texts <= {*SIDES, ""}:
                return index
    return None


def _turns(column: Column, coding: Coding, marks: Marks) -> Array:
    """Each row's side to move, which may be written as X or O, or in the boards' own coding."""
    sides = {"x": "X", "o": "O", coding.x: "X", coding.o: "O"}

    def turn_of(text: str) -> str:
        if side := sides.get(symbol_of(text, marks)) or sides.get(symbol_of(text, {})):
            return f"to move: {side}"
        if symbol_of(text, {}) != ".":
            raise NotationError(f"cannot read {text[:40]!r} as the side to move: write X or O")
        return "either"

    codes, used = column.used()
    return used.map(turn_of, object).take(codes)


def _is_needed(
    places: Array, found: list[Position], usual_places: Array, usual: list[Position]
) -> bool:
    """Whether a column that looks like the side to move changes some board, and spoils none."""
    keys = np.take([each.key for each in found], places)
    usual_keys = np.take([each.key for each in usual], usual_places)
    return bool((keys != usual_keys).any() and not ((keys < 0) & (usual_keys >= 0)).any())


def _require_whole_boards(layout: Layout, rules: Rules) -> None:
    count = len(layout.chosen)
    if count in (1, rules.cells):
        return
    raise NothingFound(
        f"{layout.chosen_words()} hold {count} cells, but a {rules} board has "
        f"{rules.cells}: choose with columns=, or set rules=",
        options={"columns": (), "rules": ()},
    )


def _without_labels(
    layout: Layout, rules: Rules, x: int | None, marks: Marks, first: str
) -> Layout:
    """Labels can look like marks. The board is the run of columns that makes most rows legal."""
    rows, scores = layout.rows[:: len(layout.rows) // SAMPLE + 1], {}
    for start in range(min(len(layout.chosen) - rules.cells + 1, _MOST_LABEL_COLUMNS)):
        sample = replace(layout, rows=rows, chosen=layout.chosen[start : start + rules.cells])
        scores[sample.chosen] = fewest_bad_rows(symbols_of(sample, rules, marks), rules, x, first)
    doubt = NotationError(
        f"{len(layout.chosen)} columns look like cells, not {rules.cells}: choose with columns=",
        options={"columns": ()},
    )
    return replace(layout, chosen=settle(scores, doubt))

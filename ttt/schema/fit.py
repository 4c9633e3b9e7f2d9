"""A table's rules: those in its attrs, or else 3x3, and in either case only if the rows fit."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ttt.engine import bitboards
from ttt.engine.bitboards import GOES_ON, NO_MOVE, Array
from ttt.engine.graph import graph_of
from ttt.engine.replaying import as_segment, legality
from ttt.errors import Refusal
from ttt.rules import OUTCOMES, STANDARD, Rules, as_rules
from ttt.schema.columns import LINE_JOINT, move_columns, moves_of, outcomes_of


def rules_of(table: pd.DataFrame) -> Rules:
    """The Rules of a games or positions table. Raises ValueError if any row does not fit them.

    `merge` and `concat` can drop a table's attrs. It is then taken as 3x3, if all of it fits that.

    >>> ttt.rules_of(ttt.generate_games("2x2k2"))
    Rules(rows=2, cols=2, k=2, misere=False)
    """
    is_stated = "rules" in table.attrs
    rules = as_rules(table.attrs["rules"]) if is_stated else STANDARD
    misfit = next(_misfits(table, rules, is_stated), None)
    if misfit:
        problem = "does not fit its rules," if is_stated else "has lost its rules, and is not of"
        raise Refusal(
            f"this table {problem} {rules}: {misfit}. A table holds one game's rows; "
            "name the game with table.attrs['rules'] = '3x4k3', '3x3k3-misere' or the like."
        )
    return rules


def _misfits(table: pd.DataFrame, rules: Rules, is_stated: bool) -> Iterator[str]:
    """Only the first is wanted, so each check may rely on those before it."""
    extra = f"move_{rules.cells + 1}"
    if extra in table and table[extra].notna().any():
        yield f"it has a {extra}"
    if "winning_line" in table:
        lines = table["winning_line"]
        if "outcome" in table:  # a draw has no line, whatever `fillna` has put there
            lines = lines[(table["outcome"] != "draw").to_numpy(bool, na_value=True)]
        joined = np.asarray(pd.factorize(lines)[1])
        names = {name for each in joined for name in str(each).split(LINE_JOINT)}
        yield from (f"{name!r} is not a line" for name in sorted(names - set(rules.line_masks)))
    column = "final_board" if "move_1" in table or "final_board" in table else "board"
    if column in table:
        yield from _misfit_boards(table, table[column], rules, is_stated)
    if not is_stated:
        yield from _misfit_lengths(table, rules)
    if set(move_columns(rules)) <= set(table):
        if not is_stated or "length" not in table:  # which tells moves from what fills the rest
            yield from _misfit_moves(table, rules, is_stated)
    elif not is_stated and "move_1" in table and (table["move_1"].dropna() >= rules.cells).any():
        yield "some of its moves are off the board"


def _misfit_boards(
    table: pd.DataFrame, boards: "pd.Series[str]", rules: Rules, is_stated: bool
) -> Iterator[str]:
    codes, distinct = pd.factorize(boards)
    texts = [*map(str, np.asarray(distinct))]  # a Categorical is slow to go through
    rows = table
    yield from (f"{text} has {len(text)} cells" for text in texts if len(text) != rules.cells)
    if (codes < 0).any():
        rows = table[codes >= 0]
        codes = codes[codes >= 0]
    keys = bitboards.keys_of(rules, texts)
    yield from _misfit_outcomes(rows, outcomes_of(rules, keys).take(codes), is_stated)
    if not is_stated and boards.name == "board" and "value" in table:
        graph = graph_of(rules)
        if not np.isin(bitboards.canonical(rules, rules.symmetries, keys), graph.keys).all():
            yield "no game reaches some of its boards"
        yield from _differing(rows, "value", graph.values[graph.locate(keys)].take(codes))


def _misfit_outcomes(table: pd.DataFrame, right: Array, is_stated: bool) -> Iterator[str]:
    if "outcome" not in table:
        return
    outcomes = table["outcome"].astype("category").cat
    known = [OUTCOMES.index(name) if name in OUTCOMES else GOES_ON for name in outcomes.categories]
    given = np.array([*known, GOES_ON], np.int8).take(outcomes.codes.to_numpy())
    wrong = (given != right) & (given != GOES_ON)
    # The user may rescore games, but every win reversed is the other variant.
    if is_stated and wrong.any():
        has_line = np.isin(right, (0, 1)) & (given != GOES_ON)
        wrong = has_line & (given[has_line] == 1 - right[has_line]).all()
    for row in np.flatnonzero(wrong).tolist():
        due = "none" if right[row] == GOES_ON else OUTCOMES[right[row]]
        yield f"row {table.index[row]} has the outcome {OUTCOMES[given[row]]}, not {due}"


def _misfit_lengths(table: pd.DataFrame, rules: Rules) -> Iterator[str]:
    if not {"length", "outcome"} <= set(table):
        return
    for length, outcome in table[["length", "outcome"]].dropna().drop_duplicates().to_numpy():
        last_mover = OUTCOMES[int(length - 1) % 2]
        is_a_win = outcome == last_mover and 2 * rules.k - 1 <= length <= rules.cells
        is_a_draw = outcome == "draw" and length == rules.cells
        if outcome in OUTCOMES and not (is_a_win or is_a_draw):
            yield f"no game of {length} moves has the outcome {outcome}"


def _misfit_moves(table: pd.DataFrame, rules: Rules, is_stated: bool) -> Iterator[str]:
    rows = table[table["move_1"].notna()]
    moves = moves_of(rows, rules)
    if ((moves < NO_MOVE) | (moves >= rules.cells)).any():
        yield "some of its moves are off the board"
    for cells, (is_over, is_taken) in zip(moves, legality(rules, moves, len(rows)), strict=True):
        for row in np.flatnonzero((cells != NO_MOVE) & (is_over | is_taken)).tolist():
            yield f"row {rows.index[row]} has an illegal move"
    if is_stated:
        return
    games, keys = as_segment(rules, moves)
    yield from _misfit_outcomes(rows, outcomes_of(rules, keys), is_stated=False)
    if "first_mistake" in rows:
        yield from _differing(rows, "first_mistake", games.first_mistake)


def _differing(table: pd.DataFrame, column: str, right: Array) -> Iterator[str]:
    given = pd.to_numeric(table[column], errors="coerce").to_numpy(float, na_value=0)
    for row in np.flatnonzero(given != right).tolist():
        yield f"row {table.index[row]} has the {column} {given[row]:g}, not {right[row]}"

"""What the scripts look up about positions. They solve nothing themselves."""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from math import factorial
from typing import Any

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.ply import Ply
from ttt.players.built_in import chosen
from ttt.players.policy import as_player, weigh
from ttt.positions import GAME_COLUMNS, PROBABILITY_COLUMNS, generate_positions, positions_table
from ttt.rules import OUTCOMES, STANDARD, Rules
from ttt.schema.columns import MAX_ROWS
from ttt.summaries import by_length, by_winning_line
from ttt.widgets.view import compressed

Positions = dict[str, dict[str, Any]]  # by their marks
_WEIGHTS: Any = (None, "probability")


def why_too_large(rules: Rules) -> str:
    """Nothing, if every position fits in a page."""
    is_larger = rules.cells > STANDARD.cells
    return f"{rules} has more than {STANDARD.cells} cells" if is_larger else ""


def about(rules: Rules) -> dict[str, Any]:
    shape = {"rows": rules.rows, "cols": rules.cols, "misere": rules.misere}
    return shape | {"name": str(rules), "lines": dict(rules.lines), "max_rows": MAX_ROWS}


@lru_cache(maxsize=8)
def facts_of(rules: Rules, opponents: tuple[str, ...]) -> str:
    """The rules; and if they fit, all positions, each with its endings and the players' moves."""
    if why_too_large(rules):
        return compressed({"rules": about(rules), "positions": {}})
    table = generate_positions(rules)
    positions = _by_marks(table)

    @cache
    def endings(board: Board) -> Any:
        found = sum(map(endings, map(board.play, board.legal_moves))) + _own_ending(board)
        # As text, since so many small arrays would stall the browser's garbage collector.
        positions[str(board)] |= {"endings": json.dumps(found.tolist()), "choices": {}}
        return found

    endings(Board(rules=rules))
    for number, boards in table.loc[table["outcome"].isna()].groupby("ply")["board"]:
        ply = Ply(rules, bitboards.keys_of(rules, boards.tolist()), int(str(number)))
        for name in opponents:  # each picks evenly among the moves that it likes
            liked = weigh(as_player(chosen(name), rules), ply).numerators > 0
            for marks, cells, is_liked in zip(boards, ply.cells.T, liked.T, strict=True):
                positions[marks]["choices"][name] = cells[is_liked].tolist()
    return compressed({"rules": about(rules), "positions": positions})


def solved(rules: Rules, boards: Iterable[Board]) -> Positions:
    return _by_marks(positions_table(rules, np.array([board.key for board in boards], np.int64)))


def around(board: Board) -> Positions:
    """What the explorer needs in order to show one board."""
    positions = solved(board.rules, [board, *map(board.play, board.legal_moves)])
    positions[str(board)]["endings"] = _counted_endings(board)
    return positions


def _counted_endings(board: Board) -> str:
    """As `_own_ending`, for all the games from a board that is too large to add them up."""
    tables = [(by_length(board, each), by_winning_line(board, each)) for each in _WEIGHTS]
    lengths = range(board.rules.cells + 1)
    both = (pd.concat([one.reindex(lengths), other]).fillna(0) for one, other in tables)
    return json.dumps([each.to_numpy().tolist() for each in both])


def _own_ending(board: Board) -> Any:
    """By games and by chance: the outcomes for each length, and then for each line."""
    rules = board.rules
    found = np.zeros((2, rules.cells + 1 + len(rules.lines), len(OUTCOMES)), int)
    if board.outcome:
        lines = [rules.cells + 1 + [*rules.lines].index(name) for name in board.winning_lines]
        orders = factorial(rules.cells - board.ply)  # of the cells left, all as likely
        found[:, [board.ply, *lines], OUTCOMES.index(board.outcome)] = [[1], [orders]]
    return found


def _by_marks(table: pd.DataFrame) -> Positions:
    facts = table[["value", "plies_left"]].assign(
        best_moves=[cells.tolist() for cells in table["best_moves"]],
        games=table[list(GAME_COLUMNS)].to_numpy().tolist(),
        chances=table[list(PROBABILITY_COLUMNS)].to_numpy().tolist(),
    )
    return dict(zip(table["board"], facts.to_dict("records"), strict=True))

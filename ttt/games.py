"""The games table: one row for every game."""

from math import factorial

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import require_small
from ttt.engine.graph import graph_of
from ttt.engine.listing import list_games
from ttt.engine.schema import games_table
from ttt.errors import TooLargeError
from ttt.notation import Opening, read_opening
from ttt.rules import STANDARD, RulesLike

MAX_ROWS = 20_000_000


def generate_games(
    rules: RulesLike = STANDARD, start: Opening = None, *, max_rows: int = MAX_ROWS
) -> pd.DataFrame:
    """Every game, one a row, in order of their moves.

    - `rules`: the board and the length of a line, such as "3x4k3".
    - `start`: moves that every game begins with, as [4, 0] or "4 0".
    - `max_rows`: past this many games, raise TooLargeError before listing any.

    >>> len(ttt.generate_games())
    255168
    >>> ttt.generate_games(start=[0, 3, 1, 4, 2])["winning_line"].tolist()
    ['top row']
    """
    opening = read_opening(start)
    root = Board.from_moves(opening, rules)
    require_small(root.rules)
    at_most = factorial(root.rules.cells - root.ply)  # if that fits, there is no need to count
    if at_most > max_rows and (rows := count_games(root)) > max_rows:
        raise TooLargeError(
            f"{rows:,} games are more than max_rows={max_rows:,}. Count them without rows with "
            f"ttt.by_outcome('{root.rules}'), narrow them with start=, or stream them to disk "
            "with ttt.write_dataset."
        )
    return games_table(root.rules, list_games(root, opening))


def count_games(board: Board) -> int:
    """How many games go on from a position, without listing them."""
    graph = graph_of(board.rules)
    [node] = graph.locate(np.array([board.key]))
    return int(graph.games[node].sum())

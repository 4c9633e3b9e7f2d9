"""The games table: one row for every game.

The engine lists the games as arrays, all at once, and `games_table` gives them their columns.
"""

from math import factorial

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import require_small
from ttt.engine.graph import graph_of
from ttt.engine.replaying import list_games
from ttt.errors import TooLargeError, require_number
from ttt.notation import Opening, read_opening
from ttt.players.answers import PlayerLike
from ttt.players.matches import games_between
from ttt.rules import STANDARD, RulesLike
from ttt.schema.columns import MAX_ROWS, games_table
from ttt.schema.meaning import LISTED_AT_RANDOM


def generate_games(
    rules: RulesLike = STANDARD,
    start: Opening = None,
    *,
    x: PlayerLike | str | None = None,
    o: PlayerLike | str | None = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Every game, one a row, in order of their moves.

    The columns are `move_1`, `move_2` and so on, and then `length`, `outcome`, `winning_line`,
    `opening`, `final_board`, `probability`, `first_mistake`, `canonical` and `how_played`.

    - `rules`: such as "3x4k3", which is three rows, four columns and three in a line.
    - `start`: moves that every game begins with, as [4, 0] or "4 0".
    - `x`, `o`: players, as in `odds`; a side that is not given moves at random. Only the games
      that they can play from `start` are listed, and `probability` is their chance of each.
      The column `how_played` names them.
    - `max_rows`: past this many games, raise TooLargeError before listing any.

    With players, `probability` is the chance of a game once `start` has been played, so it adds up
    to 1. With none, it is the chance from the empty board, as in the whole table.

    >>> len(ttt.generate_games())
    255168
    >>> ttt.generate_games(start=[0, 3, 1, 4, 2])["winning_line"].tolist()
    ['top row']
    >>> len(ttt.generate_games(x="perfect", o="perfect"))
    3584
    """
    require_number("max_rows", max_rows)
    opening = read_opening(start, rules)
    board = Board.from_moves(opening, rules)
    require_small(board.rules)
    if x is not None or o is not None:
        return games_between(x, o, board, opening, max_rows)

    _require_room(board, max_rows)
    listed = list_games(board, opening)
    return games_table(board.rules, listed, how_played=LISTED_AT_RANDOM)


def count_games(board: Board) -> int:
    """How many games go on from a position, without listing them."""
    # The graph has every position once, with the games from it already added up by outcome.
    graph = graph_of(board.rules)
    node = graph.locate(np.array([board.key]))[0]
    return int(graph.games[node].sum())


def _require_room(board: Board, max_rows: int) -> None:
    # With n empty cells there are at most n! games. If those would fit, there is no need to count.
    empty_cells = len(board.legal_moves)
    if factorial(empty_cells) <= max_rows:
        return
    rows = count_games(board)
    if rows > max_rows:
        raise TooLargeError(
            f"{rows:,} games are more than max_rows={max_rows:,}. Count them without rows with "
            f"ttt.by_outcome('{board.rules}'), narrow them with start=, or stream them to disk "
            "with ttt.write_dataset."
        )

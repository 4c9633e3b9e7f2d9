"""The games table: one row for every game."""

from math import factorial

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import require_small
from ttt.engine.graph import graph_of
from ttt.engine.listing import list_games
from ttt.engine.resolver import rules_of
from ttt.engine.schema import games_table, is_sample, require_columns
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


def with_chances(games: pd.DataFrame) -> pd.DataFrame:
    """The finished games of a table, with a column `chance` that adds up to 1.

    Games that were listed get their probability, given that one of them is played. Games that
    were simulated or read have already been played by chance, so each counts the same.
    `attrs["play"]` says which in words, and `attrs["unfinished"]` how many games were left out.

    >>> games = ttt.with_chances(ttt.load_games())
    >>> games.groupby("outcome")["chance"].sum().round(3).to_dict(), games.attrs["play"]
    ({'X': 0.585, 'O': 0.288, 'draw': 0.127}, 'random play')
    """
    require_columns(games, "outcome", "probability")
    is_finished, is_played = games["outcome"].notna(), is_sample(games)
    finished = games[is_finished]
    weights = np.ones(len(finished)) if is_played else finished["probability"].to_numpy(float)
    finished = finished.assign(chance=weights / weights.sum())
    finished.attrs |= {
        "rules": str(rules_of(games)),
        "play": "observed play" if is_played else "random play",
        "unfinished": games.attrs.get("unfinished", 0) + int((~is_finished).sum()),
    }
    return finished


def is_every_game(games: pd.DataFrame) -> bool:
    """Whether a table is all the games of 3x3, in order and unedited. It may have more columns."""
    if len(games) != count_games(Board()) or games.attrs.get("origin"):
        return False
    every = generate_games()
    return all(name in games and games[name].equals(every[name]) for name in every)

"""The games table: one row for every game."""

from collections.abc import Sequence
from functools import cache
from math import factorial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import NO_MOVE, require_small
from ttt.engine.graph import graph_of
from ttt.engine.listing import list_games
from ttt.engine.replaying import replay
from ttt.engine.resolver import rules_of
from ttt.engine.schema import games_table, is_sample, random_chances, require_columns
from ttt.errors import TooLargeError
from ttt.notation import Opening, read_opening
from ttt.output.wording import cell_words
from ttt.rules import SIDES, STANDARD, RulesLike

if TYPE_CHECKING:
    from ttt.players.answers import PlayerLike

MAX_ROWS = 20_000_000
_ROUNDING = 1e-6  # relative; wide enough for a column that was stored as float32


def generate_games(
    rules: RulesLike = STANDARD,
    start: Opening = None,
    *,
    x: "PlayerLike | str | None" = None,
    o: "PlayerLike | str | None" = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Every game, one a row, in order of their moves.

    - `rules`: the board and the length of a line, such as "3x4k3".
    - `start`: moves that every game begins with, as [4, 0] or "4 0".
    - `x`, `o`: players, as in `odds`; a side that is not given moves at random. Only the games
      that they can play from `start` are listed, and `probability` is their chance of each.
    - `max_rows`: past this many games, raise TooLargeError before listing any.

    >>> len(ttt.generate_games())
    255168
    >>> ttt.generate_games(start=[0, 3, 1, 4, 2])["winning_line"].tolist()
    ['top row']
    >>> len(ttt.generate_games(x="perfect", o="perfect"))
    3584
    """
    opening = read_opening(start, rules)
    root = Board.from_moves(opening, rules)
    require_small(root.rules)
    if x is not None or o is not None:
        return _games_between([x, o], root, opening, max_rows)
    at_most = factorial(root.rules.cells - root.ply)  # if that fits, there is no need to count
    if at_most > max_rows and (rows := count_games(root)) > max_rows:
        raise TooLargeError(
            f"{rows:,} games are more than max_rows={max_rows:,}. Count them without rows with "
            f"ttt.by_outcome('{root.rules}'), narrow them with start=, or stream them to disk "
            "with ttt.write_dataset."
        )
    return games_table(root.rules, list_games(root, opening))


def _games_between(
    given: Sequence["PlayerLike | str | None"], root: Board, opening: Sequence[int], max_rows: int
) -> pd.DataFrame:
    from ttt.players import built_in, meeting, policy  # loading the games needs none of these

    named = [built_in.chosen("random" if each is None else each) for each in given]
    players = [policy.as_player(each, root.rules) for each in named]
    steps = meeting.within(max_rows, meeting.steps(players, root, fold=False))
    later, probability = meeting.games_along(steps)
    moves = np.full((root.rules.cells, len(probability)), NO_MOVE, np.int8)
    moves[: root.ply] = np.reshape(opening, (-1, 1))
    for ply, cells in enumerate(later, root.ply):
        moves[ply] = cells
    games = games_table(root.rules, replay(root.rules, moves))
    games["probability"] = probability
    games.attrs["players"] = dict(zip(SIDES, map(policy.name_of, players), strict=True))
    if opening:
        games.attrs["start"] = [int(cell) for cell in opening]
    return games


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
        "play": "observed play" if is_played else play_of(games),
        "unfinished": games.attrs.get("unfinished", 0) + int((~is_finished).sum()),
    }
    return finished


def play_of(games: pd.DataFrame) -> str:
    """Whose play a table's `probability` is for, in words that can follow "under"."""
    if names := games.attrs.get("players"):
        x, o = (str(names[side]) for side in SIDES)
        play, start = f"{x} play" if x == o else f"{x} X vs {o} O", games.attrs.get("start")
        return f"{play} after {cell_words(start)}" if start else play
    if {"length", "probability"} <= set(games):  # `merge` may have dropped the names
        chances = random_chances(rules_of(games)).take(games["length"].to_numpy(int, na_value=0))
        if (abs(games["probability"].to_numpy(float) / chances - 1) > _ROUNDING).any():
            return "these players' play"
    return "random play"


def is_every_game(games: pd.DataFrame) -> bool:
    """Whether a table is all the games of 3x3, in order and unedited. It may have more columns."""
    return len(games) == count_games(Board()) and are_the_same(games, _every_game())


@cache
def _every_game() -> pd.DataFrame:
    return generate_games()


def are_the_same(games: pd.DataFrame, listed: pd.DataFrame) -> bool:
    """Whether a table is the `listed` games, in order and unedited. It may have more columns."""
    if games.attrs.get("origin") != listed.attrs.get("origin"):
        return False
    return all(name in games and games[name].equals(listed[name]) for name in listed)

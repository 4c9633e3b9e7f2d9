"""The games table: one row for every game."""

from collections.abc import Sequence
from functools import cache
from math import factorial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine import meaning
from ttt.engine.bitboards import NO_MOVE, require_small
from ttt.engine.graph import graph_of
from ttt.engine.replaying import list_games, replay
from ttt.engine.resolver import rules_of
from ttt.engine.schema import games_table, require_columns
from ttt.errors import TooLargeError
from ttt.notation import Opening, read_opening
from ttt.rules import STANDARD, RulesLike

if TYPE_CHECKING:
    from ttt.players.answers import PlayerLike

MAX_ROWS = 20_000_000
_OBSERVED = "observed play"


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
      The column `how_played` names them.
    - `max_rows`: past this many games, raise TooLargeError before listing any.

    With players, the probabilities add up to 1 and take `start` as given. With none, `start` only
    filters the plain listing.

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
    return games_table(root.rules, list_games(root, opening), meaning.PLAIN)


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
    play = meaning.play_words(map(policy.name_of, players), opening)
    games = games_table(root.rules, replay(root.rules, moves), meaning.LISTED + play)
    games["probability"] = probability
    return games


def count_games(board: Board) -> int:
    """How many games go on from a position, without listing them."""
    graph = graph_of(board.rules)
    [node] = graph.locate(np.array([board.key]))
    return int(graph.games[node].sum())


def with_chances(games: pd.DataFrame) -> pd.DataFrame:
    """The finished games of a table, with a column `chance` that adds up to 1.

    The column `how_played` says how to weigh them. Games that were played count the same, since
    chance has already picked them. Listed games get their probability, given that one of them is
    played. They must be the whole listing, or some of its games in order and each once, as a
    filter leaves them. Any other table is refused. `attrs["unfinished"]` counts those left out.

    The whole listing may be in any order, and so may all the plain listing's games from one
    opening. A sample that has been put into the listing's order with no repeats cannot be told from
    a filter. Played games of different kinds may be mixed, but a listing mixes with nothing else.

    >>> games = ttt.with_chances(ttt.load_games())
    >>> games.groupby("outcome")["chance"].sum().round(3).to_dict()
    {'X': 0.585, 'O': 0.288, 'draw': 0.127}
    """
    require_columns(games, "outcome")
    is_listed = meaning.listed_under(games) is not None
    finished = games.dropna(subset="outcome")
    weights = finished["probability"].to_numpy(float) if is_listed else np.ones(len(finished))
    finished = finished.assign(chance=weights / weights.sum())
    finished.attrs["rules"] = str(rules_of(games))
    finished.attrs["unfinished"] = games.attrs.get("unfinished", 0) + len(games) - len(finished)
    return finished


def play_of(games: pd.DataFrame) -> str:
    """Whose play a table's chances are for, in words that can follow "under".

    A table that has no chances is refused, as in `with_chances`.

    >>> ttt.play_of(ttt.generate_games(x="perfect")), ttt.play_of(ttt.simulate("random", "random"))
    ('perfect X vs random O', 'observed play')
    """
    return meaning.listed_under(games) or _OBSERVED


def is_every_game(games: pd.DataFrame) -> bool:
    """Whether a table is all the games of 3x3, in order and unedited. It may have more columns."""
    return len(games) == count_games(Board()) and are_the_same(games, _every_game())


_every_game = cache(generate_games)


def are_the_same(games: pd.DataFrame, listed: pd.DataFrame) -> bool:
    """Whether a table is the `listed` games, in order and unedited. It may have more columns."""
    is_stated = not meaning.says_nothing(games)
    if is_stated and meaning.ways_played(games) != meaning.ways_played(listed):
        return False
    names = listed.columns.difference(["how_played"])
    return all(name in games and games[name].equals(listed[name]) for name in names)

"""The games table: one row for every game."""

from collections.abc import Sequence
from functools import cache
from math import factorial
from typing import TYPE_CHECKING
from warnings import warn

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
from ttt.rules import SIDES, STANDARD, RulesLike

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
    if opening or any(each is not built_in.random for each in players):
        play = meaning.play_words(games.attrs["players"].values(), opening)
        meaning.state(games, meaning.LISTED + play)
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
    The column `how_played` says which; a table that mixes the two has no chances, and is refused.
    `attrs["play"]` is `play_of` the games, and `attrs["unfinished"]` how many were left out.

    >>> games = ttt.with_chances(ttt.load_games())
    >>> games.groupby("outcome")["chance"].sum().round(3).to_dict(), games.attrs["play"]
    ({'X': 0.585, 'O': 0.288, 'draw': 0.127}, 'random play')
    """
    require_columns(games, "outcome", "probability")
    ways = meaning.ways_played(games)
    if meaning.ASSUMED in ways:
        message = "this table repeats a game, so its games are taken as played, not as listed"
        warn(f"{message}, and each row counts the same. {meaning.HOW_TO_STATE}", stacklevel=2)
    play, finished = meaning.listed_under(ways), games.dropna(subset="outcome")
    weights = meaning.probabilities(finished, ways) if play else np.ones(len(finished))
    finished = finished.assign(chance=weights / weights.sum())
    finished.attrs |= {"rules": str(rules_of(games)), "play": play or _OBSERVED}
    finished.attrs["unfinished"] = games.attrs.get("unfinished", 0) + len(games) - len(finished)
    return finished


def play_of(games: pd.DataFrame) -> str:
    """Whose play a table's chances are for, in words that can follow "under".

    >>> ttt.play_of(ttt.generate_games(x="perfect")), ttt.play_of(ttt.simulate("random", "random"))
    ('perfect X vs random O', 'observed play')
    """
    return meaning.listed_under(meaning.ways_played(games)) or _OBSERVED


def is_every_game(games: pd.DataFrame) -> bool:
    """Whether a table is all the games of 3x3, in order and unedited. It may have more columns."""
    return len(games) == count_games(Board()) and are_the_same(games, _every_game())


_every_game = cache(generate_games)


def are_the_same(games: pd.DataFrame, listed: pd.DataFrame) -> bool:
    """Whether a table is the `listed` games, in order and unedited. It may have more columns."""
    one, other = (meaning.ways_played(each.filter(["how_played"])) for each in (games, listed))
    names = listed.columns.difference(["how_played"])  # a stored table may lack it
    return one == other and all(n in games and games[n].equals(listed[n]) for n in names)

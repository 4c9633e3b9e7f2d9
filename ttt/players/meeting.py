"""Two players meet, a ply at a time: every move that they might make, or one drawn at random."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import NO_MOVE, Array, require_small
from ttt.engine.ply import Ply
from ttt.errors import TooLargeError
from ttt.players.answers import Player, ask, distribution
from ttt.players.policy import Chances, Policy, is_symmetric, weigh

_COUNTED_QUICKLY = 50_000  # positions at one ply
_LARGEST_EXACT_FLOAT = 2**53


class Step(NamedTuple):
    """The moves that have a chance at one ply, in order of position and then of cell."""

    parents: Array  # each move's position, as a place in the `reached` of the step before
    cells: Array
    chances: Chances
    children: Array  # where each leads, as a place in `reached`
    reached: Ply


def steps(players: Sequence[Player], root: Board, fold: bool) -> Iterator[Step]:
    """With `fold`, a position stands for its images too, if both players treat those alike."""
    require_small(root.rules)
    symmetries = root.rules.symmetries
    if not (fold and all(map(is_symmetric, players))):
        symmetries = symmetries[:1]
    ply = Ply.of(root)
    while ply.goes_on.any():
        places = np.flatnonzero(ply.goes_on)
        live = ply.with_keys(ply.keys[places])
        numerators, denominator = weigh(players[ply.side], live)
        columns, rows = (numerators > 0).T.nonzero()
        children, keys = pd.factorize(live.folded_after(symmetries)[rows, columns])
        chances = Chances(numerators[rows, columns], denominator)
        ply = ply.followed_by(keys)
        yield Step(places[columns], live.cells[rows, columns], chances, children, ply)


def within(max_rows: int, all_steps: Iterable[Step]) -> list[Step]:
    """The steps, if they make at most so many games."""
    kept = []
    paths = np.ones(1, np.int64)  # how many lead to each position that the last step reached
    ended = 0
    games = 1
    bound = ""
    for step in all_steps:
        kept.append(step)
        arriving = paths[step.parents]
        paths = np.zeros(len(step.reached), np.int64)
        np.add.at(paths, step.children, arriving)
        games = ended + int(paths.sum())
        ended += int(paths[~step.reached.goes_on].sum())
        if games > max_rows and len(paths) > _COUNTED_QUICKLY:
            bound = "at least "
            break
    if games > max_rows:
        raise TooLargeError(
            f"these players can play {bound}{games:,} games, more "
            f"than max_rows={max_rows:,}. Get their odds with ttt.odds, narrow them with start=, "
            "or sample them with ttt.simulate."
        )
    return kept


def games_along(all_steps: Iterable[Step]) -> tuple[list[Array], Array]:
    """Every game, in order: its moves as an array a ply, and its probability."""
    moves: list[Array] = []
    places = np.zeros(1, np.intp)  # where each game has got to
    # Numerators and denominators are multiplied apart, so that a fraction is rounded only once.
    fractions = np.ones((2, 1))
    for step in all_steps:
        # A game's moves lie from `first` up to `stop` among the step's. It branches for each.
        first = np.searchsorted(step.parents, places, "left")
        stop = np.searchsorted(step.parents, places, "right")
        branches = np.maximum(stop - first, 1)
        games = np.arange(len(places)).repeat(branches)
        nth_branch = np.arange(len(games)) - (branches.cumsum() - branches)[games]
        taken = first[games] + nth_branch

        # A finished game takes one more move, added last: NO_MOVE, for certain, to nowhere.
        taken[(first == stop)[games]] = -1
        cells = np.append(step.cells, np.int8(NO_MOVE))
        chances = np.column_stack([_lowest_terms(step.chances), [1, 1]])
        children = np.append(step.children, -1)

        moves = [earlier[games] for earlier in moves]
        moves.append(cells[taken])
        fractions = fractions[:, games] * chances[:, taken]
        places = children[taken]
    return moves, fractions[0] / fractions[1]


def _lowest_terms(chances: Chances) -> Array:
    """A row of numerators over a row of denominators."""
    if not chances.exact or chances.denominator > _LARGEST_EXACT_FLOAT:
        return np.stack([chances.as_floats(), np.ones(len(chances.numerators))])
    numerators = chances.numerators.astype(np.int64)
    common = np.gcd(numerators, chances.denominator)
    return np.stack([numerators // common, chances.denominator // common])


def draw_moves(player: Player, games: Ply, dice: Array) -> Array:
    """The cell that the player picks in each game, given a number from 0 to 1 for each."""
    positions, keys = pd.factorize(games.keys)
    distinct = games.with_keys(keys)
    if isinstance(player, Policy):
        chances = player.weigh(distinct).as_floats()
        columns = positions
    else:
        chances = _ask_for_each_game(player, distinct, positions)
        columns = np.arange(len(games))
    thresholds = chances.cumsum(axis=0)
    picks = np.zeros(len(games), np.int8)
    for threshold in thresholds[:-1] / thresholds[-1]:
        picks += dice >= threshold.take(columns)
    return distinct.cells.take(picks.astype(int) * len(distinct) + positions)  # type: ignore[no-any-return]


def _ask_for_each_game(player: Player, distinct: Ply, positions: Array) -> Array:
    """Probabilities hold for every game in a position. A bare cell may come from its own dice."""
    chances = np.zeros((distinct.empty_cells, len(positions)))
    games_in = pd.Series(positions).groupby(positions).indices
    for position, board in enumerate(distinct.boards()):
        games = games_in[position]
        first = player(board)
        groups: Any = [games] if isinstance(first, Mapping) else games
        for number, game in enumerate(groups):
            answer = ask(player, board) if number else distribution(first, board)
            for cell, chance in answer.items():
                chances[board.legal_moves.index(cell), game] = chance
    return chances

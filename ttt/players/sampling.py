"""Draws one move for each of many games."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.engine.bitboards import Array
from ttt.engine.ply import Ply
from ttt.players.answers import Player, ask, distribution
from ttt.players.policy import Policy


def draw_moves(player: Player, games: Ply, dice: Array) -> Array:
    """The cell that the player picks in each game, given a number from 0 to 1 for each."""
    positions, keys = pd.factorize(games.keys)
    distinct = games.with_keys(keys)
    if isinstance(player, Policy):
        chances, columns = player.weigh(distinct).as_floats(), positions
    else:
        chances, columns = _ask_for_each_game(player, distinct, positions), np.arange(len(games))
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
        games, first = games_in[position], player(board)
        groups: Any = [games] if isinstance(first, Mapping) else games
        for number, game in enumerate(groups):
            answer = ask(player, board) if number else distribution(first, board)
            for cell, chance in answer.items():
                chances[board.legal_moves.index(cell), game] = chance
    return chances

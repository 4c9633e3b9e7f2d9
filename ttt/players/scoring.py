"""Turns a score for each cell into chances."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.engine.ply import Ply
from ttt.errors import IllegalMoveError
from ttt.players.answers import Player, PlayerLike
from ttt.players.policy import Chances, as_player
from ttt.rules import Rules


class ByScores:
    def __init__(self, scores: PlayerLike, temperature: float) -> None:
        self.scores, self.temperature = scores, temperature
        self.by_rules: dict[Rules, Player] = {}  # a mapping's keys are read under the rules

    def __call__(self, ply: Ply) -> Chances:
        if ply.rules not in self.by_rules:
            self.by_rules[ply.rules] = as_player(self.scores, ply.rules)
        scores_on = self.by_rules[ply.rules]
        scores = np.array([_of_legal_moves(scores_on(board), board) for board in ply.boards()]).T
        best = scores.max(axis=0)
        if not self.temperature:
            return Chances.evenly(scores == best)
        with np.errstate(invalid="ignore"):  # the best may be infinite
            weights = np.where(scores == best, 1, np.exp((scores - best) / self.temperature))
        return Chances(weights / weights.sum(axis=0), 1)


def _of_legal_moves(given: Any, board: Board) -> Array:
    cells = list(board.legal_moves)
    try:
        if isinstance(given, Mapping):
            by_cell = {int(cell): score for cell, score in given.items()}  # JSON's keys are text
            scores = np.array([by_cell[cell] for cell in cells], float)
        else:
            scores = np.asarray(given, float).reshape(board.rules.cells)[cells]
        if not np.isnan(scores).any():
            return scores
    except (KeyError, TypeError, ValueError):
        pass
    raise IllegalMoveError(f"{reprlib.repr(given)} is not a score for every cell of {board}")

"""Turns a score for each cell into chances."""

import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.engine.ply import Ply
from ttt.errors import IllegalMoveError
from ttt.output.wording import cell_words
from ttt.players.answers import PlayerLike
from ttt.players.policy import Chances, Wrapped


class ByScores:
    def __init__(self, scores: PlayerLike, temperature: float) -> None:
        self.scores, self.temperature = Wrapped(scores), temperature

    def __call__(self, ply: Ply) -> Chances:
        scores_on, boards = self.scores.under(ply.rules), ply.boards()
        table = np.empty((len(ply), ply.rules.cells))
        for row, board in zip(table, boards, strict=True):
            _fill(row, scores_on(board), board)
        scores = table[np.arange(len(ply)), ply.cells]
        for place in np.flatnonzero(np.isnan(scores).any(axis=0))[:1]:
            raise _no_scores(table[place].tolist(), boards[place])
        best = scores.max(axis=0)
        if not self.temperature:
            return Chances.evenly(scores == best)
        with np.errstate(invalid="ignore"):  # the best may be infinite
            weights = np.where(scores == best, 1, np.exp((scores - best) / self.temperature))
        return Chances(weights / weights.sum(axis=0), 1)


def _fill(row: Array, given: Any, board: Board) -> None:
    """Copied at once, since a function may write its next answer into the same array."""
    try:
        if isinstance(given, np.ndarray) and given.shape == row.shape:  # the usual, and the fastest
            row[:] = given
        elif isinstance(given, Mapping) or _is_labelled_by_cell(given):
            for cell in board.legal_moves:  # JSON's keys are text
                row[cell] = given[str(cell) if str(cell) in given else cell]
        else:
            row[:] = np.asarray(given, float).reshape(row.shape)
    except (KeyError, TypeError, ValueError):
        raise _no_scores(given, board) from None


def _is_labelled_by_cell(given: Any) -> bool:
    """A Series with other labels, such as a1 to c3, can only be read in order."""
    return isinstance(given, pd.Series) and all(str(label).isdecimal() for label in given.index)


def _no_scores(given: Any, board: Board) -> IllegalMoveError:
    return IllegalMoveError(
        f"{reprlib.repr(given)} is not a score for every cell of {board}: give {board.rules.cells} "
        f"numbers, or {{cell: score}} for each of {cell_words(board.legal_moves)}"
    )

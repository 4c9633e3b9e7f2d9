"""How much a player likes each move of a Ply: by a built-in rating, or by the user's scores.

A built-in rating lends its docstring to the player that follows it.
"""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt import search
from ttt.board import Board
from ttt.display.wording import cell_words
from ttt.engine import bitboards
from ttt.engine.bitboards import Array
from ttt.engine.graph import VALUE_OF_OUTCOME, best_for_mover, graph_of
from ttt.engine.ply import Ply
from ttt.errors import IllegalMoveError
from ttt.players.answers import PlayerLike
from ttt.players.policy import Chances, Wrapped
from ttt.search.problems import line_weight

Rating = Callable[[Ply], Array]


def favourites(rate: Rating, ply: Ply) -> Chances:
    ratings = rate(ply)
    return Chances.evenly(ratings == ratings.max(axis=0))


def all_alike(ply: Ply) -> Array:
    """Any legal move.

    >>> ttt.players.random("XXOO.XO..")
    {4: Fraction(1, 3), 7: Fraction(1, 3), 8: Fraction(1, 3)}
    """
    return np.zeros((ply.empty_cells, len(ply)), bool)


def by_urgency(ply: Ply) -> Array:
    """Win at once, or else block a win, or else any move. In misère, avoid making a line.

    >>> list(ttt.players.win_or_block("XX..O...."))
    [2]
    """
    completes = bitboards.has_line(ply.rules, ply.marks(ply.side) | ply.bits)
    if ply.rules.misere:
        return ~completes
    blocks = bitboards.has_line(ply.rules, ply.marks(1 - ply.side) | ply.bits)
    return np.where(completes, 2, blocks)


def by_value(ply: Ply) -> Array:
    """Any move that keeps the value.

    >>> list(ttt.players.perfect("XO.X.O..."))
    [4, 6, 8]
    """
    graph = graph_of(ply.rules)
    return ply.sign * graph.values[graph.locate(ply.after)]


def by_value_and_pace(ply: Ply) -> Array:
    """Perfect play that takes the fastest win or the slowest loss.

    >>> list(ttt.players.fastest("XO.X.O..."))
    [6]
    """
    graph = graph_of(ply.rules)
    return ply.sign * graph.scores[graph.locate(ply.after)]


def by_share_of_wins(ply: Ply) -> Array:
    """The move after which it wins the highest share of games. That is not perfect play.

    >>> list(ttt.players.highest_share("......O.X"))
    [4]
    """
    graph = graph_of(ply.rules)
    games = graph.games[graph.locate(ply.after)]
    return games[..., ply.side] / games.sum(axis=-1)  # type: ignore[no-any-return]


def by_search(depth: int, evaluate: Callable[[Board], float] | None, ply: Ply) -> Array:
    if evaluate is None and bitboards.is_small(ply.rules):
        return ply.sign * _search_on_the_graph(depth, ply)
    scores = [
        [
            search.alphabeta(board.play(cell), depth=depth - 1, evaluate=evaluate).score
            for cell in board.legal_moves
        ]
        for board in ply.boards()
    ]
    return ply.sign * np.array(scores).T  # type: ignore[no-any-return]


def _search_on_the_graph(depth: int, ply: Ply) -> Array:
    """Depth-limited search after every move at once, as a sweep over the next few layers."""
    graph = graph_of(ply.rules)
    scores = VALUE_OF_OUTCOME.astype(int).take(graph.outcomes) * search.WIN
    *inner, horizon = graph.layers[ply.number + 1 : ply.number + depth + 1]
    leaves = Ply(ply.rules, graph.keys[horizon.live], horizon.ply)
    sign = -1 if ply.rules.misere else 1
    for line in ply.rules.line_masks.values():
        xs, os = (np.bitwise_count(leaves.marks(side) & line).astype(int) for side in (0, 1))
        scores[horizon.live] += sign * line_weight(xs, os)
    for layer in reversed(inner):
        scores[layer.live] = best_for_mover(layer, scores[layer.children])
    return scores[graph.locate(ply.after)]  # type: ignore[no-any-return]


class ByScores:
    def __init__(self, scores: PlayerLike, temperature: float) -> None:
        self.scores = Wrapped(scores)
        self.temperature = temperature

    def __call__(self, ply: Ply) -> Chances:
        scores_on = self.scores.under(ply.rules)
        boards = ply.boards()
        table = np.empty((len(ply), ply.rules.cells))
        for row, board in zip(table, boards, strict=True):
            _fill(row, scores_on(board), board)
        scores = table[np.arange(len(ply)), ply.cells]
        lacks_a_score = np.isnan(scores).any(axis=0)
        if lacks_a_score.any():
            place = lacks_a_score.argmax()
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
        elif isinstance(given, Mapping) or _is_labelled_by_cell(given, len(row)):
            for cell in board.legal_moves:  # JSON's keys are text
                row[cell] = given[str(cell) if str(cell) in given else cell]
        else:
            row[:] = np.asarray(given, float).reshape(row.shape)
    except (KeyError, TypeError, ValueError):
        raise _no_scores(given, board) from None


def _is_labelled_by_cell(given: Any, cells: int) -> bool:
    """A Series with other labels, such as a1 to c3, can only be read in order."""
    return isinstance(given, pd.Series) and {*map(str, given.index)} <= {*map(str, range(cells))}


def _no_scores(given: Any, board: Board) -> IllegalMoveError:
    return IllegalMoveError(
        f"{reprlib.repr(given)} is not a score for every cell of {board}: give {board.rules.cells} "
        f"numbers, or {{cell: score}} for each of {cell_words(board.legal_moves)}"
    )

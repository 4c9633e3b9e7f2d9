"""How much each built-in player likes each move of a Ply. It picks evenly among its favourites."""

from collections.abc import Callable

import numpy as np

from ttt import search
from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.bitboards import Array
from ttt.engine.graph import VALUE_OF_OUTCOME, best_for_mover, graph_of
from ttt.engine.ply import Ply
from ttt.players.policy import Chances
from ttt.search.problems import line_weight

Rating = Callable[[Ply], Array]


def favourites(rate: Rating, ply: Ply) -> Chances:
    ratings = rate(ply)
    return Chances.evenly(ratings == ratings.max(axis=0))


def all_alike(ply: Ply) -> Array:
    return np.zeros((ply.empty_cells, len(ply)), bool)


def by_urgency(ply: Ply) -> Array:
    completes = bitboards.has_line(ply.rules, ply.marks(ply.side) | ply.bits)
    if ply.rules.misere:
        return ~completes
    blocks = bitboards.has_line(ply.rules, ply.marks(1 - ply.side) | ply.bits)
    return np.where(completes, 2, blocks)


def by_value(ply: Ply) -> Array:
    graph = graph_of(ply.rules)
    return ply.sign * graph.values[graph.locate(ply.after)]


def by_value_and_pace(ply: Ply) -> Array:
    graph = graph_of(ply.rules)
    return ply.sign * graph.scores[graph.locate(ply.after)]


def by_share_of_wins(ply: Ply) -> Array:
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
    leaves = graph.live_positions(horizon)
    for line in ply.rules.line_masks.values():
        xs, os = (np.bitwise_count(leaves.marks(side) & line).astype(int) for side in (0, 1))
        scores[horizon.live] += -line_weight(xs, os) if ply.rules.misere else line_weight(xs, os)
    for layer in reversed(inner):
        scores[layer.live] = best_for_mover(layer, scores[layer.children])
    return scores[graph.locate(ply.after)]  # type: ignore[no-any-return]

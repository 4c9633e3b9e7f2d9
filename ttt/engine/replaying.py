"""Given games, played through. Their moves are a matrix: a row a ply, a column a game."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array, is_small, key_dtype
from ttt.engine.graph import graph_of
from ttt.engine.ply import Ply
from ttt.engine.segments import Played, Segment
from ttt.rules import Rules


def positions_after(rules: Rules, moves: Array) -> Iterator[Ply]:
    """Every game's position after each ply. A game that has stopped keeps its last one."""
    ply = Ply.of(Board(rules=rules), copies=moves.shape[1])
    for cells in moves:
        ply = ply.play(cells)
        yield ply


def replay(rules: Rules, moves: Array, wanted: Array | None = None) -> Played:
    """Legal games, finished or not. `wanted` picks from them, so a repeat is replayed once."""
    games, keys = as_segment(rules, moves)
    endings, final_keys = pd.factorize(keys)
    if wanted is not None:
        games, endings = games.take(wanted), endings.take(wanted)
    return games.ending_on(endings, final_keys)


def as_segment(rules: Rules, moves: Array) -> tuple[Segment, Array]:
    """Legal moves from the empty board, and the keys that they reach."""
    games, keys = Segment.empty(moves.shape[1]), np.zeros(moves.shape[1], np.int64)
    for cells, ply in zip(moves, positions_after(rules, moves), strict=True):
        mistakes = _has_left_the_value(ply) * np.int8(ply.number)
        games, keys = games.then(Segment.of_one_ply(rules, cells, mistakes)), ply.keys
    return games, keys


def _has_left_the_value(ply: Ply) -> Array:
    """Up to the first mistake, the value is that of the empty board, if that can be solved."""
    if not is_small(ply.rules):
        return np.zeros(len(ply), bool)
    graph = graph_of(ply.rules)
    return graph.look_up(graph.values, ply.keys) != graph.values[0]  # type: ignore[no-any-return]


def legality(rules: Rules, moves: Iterable[Array], games: int) -> Iterator[tuple[Array, Array]]:
    """For each ply: in which games the end had already come, and in which the cell is taken.

    Past a game's first illegal move or NO_MOVE, the answers mean nothing.
    """
    narrowest = np.uint32 if is_small(rules) else key_dtype(rules)  # and so the fastest
    ply = Ply(rules, np.zeros(games, narrowest), 0)
    for cells in moves:
        yield ~ply.goes_on, ply.is_taken(cells)
        ply = ply.play(cells)

"""Given games, played through. Their moves are a matrix: a row a ply, a column a game."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array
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
        graph, keys = graph_of(rules), ply.keys
        # Up to the first mistake, the value is that of the empty board.
        changed = graph.look_up(graph.values, keys) != graph.values[0]
        games = games.then(Segment.of_one_ply(rules, cells, changed * np.int8(ply.number)))
    return games, keys


def legality(rules: Rules, moves: Iterable[Array], games: int) -> Iterator[tuple[Array, Array]]:
    """For each ply: in which games the end had already come, and in which the cell is taken.

    Past a game's first illegal move or NO_MOVE, the answers mean nothing.
    """
    ply = Ply(rules, np.zeros(games, np.uint32), 0)  # the narrowest keys are the fastest
    for cells in moves:
        yield ~ply.goes_on, ply.is_taken(cells)
        ply = ply.play(cells)

"""Given games, played through. Their moves are a matrix: a row a ply, a column a game."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import NO_MOVE, Array, is_small, key_dtype
from ttt.engine.graph import graph_of
from ttt.engine.ply import Ply
from ttt.rules import Rules

_ALL_SYMMETRIES = -1  # every bit set


class Played(NamedTuple):
    """Whole games. `endings` gives each one's place in `final_keys`, which may repeat."""

    moves: list[Array]
    first_mistake: Array
    canonical: Array
    endings: Array
    final_keys: Array


class Segment(NamedTuple):
    """Some consecutive plies of many games. Each array has an item a game.

    A game is canonical when no symmetry maps its moves to a sequence that sorts earlier. To
    settle that a piece at a time, `earlier` and `same` have a bit for each symmetry: set if it
    maps these moves to an earlier sequence, or to the very same one.
    """

    moves: list[Array]  # the cells played, an array a ply
    first_mistake: Array  # the number of that move, or 0
    earlier: Array
    same: Array

    @classmethod
    def empty(cls, games: int) -> "Segment":
        zeros = np.zeros(games, np.int8)
        return cls([], zeros, zeros, np.full(games, _ALL_SYMMETRIES, np.int8))

    @classmethod
    def of_one_ply(cls, rules: Rules, cells: Array, first_mistake: Array) -> "Segment":
        earlier, same = _symmetry_bits(rules)
        index = (cells - NO_MOVE).astype(np.intp)  # `take` is slow on negative or narrow indices
        return cls([cells], first_mistake, earlier.take(index), same.take(index))

    def take(self, games: Array) -> "Segment":
        return Segment(
            [cells.take(games) for cells in self.moves],
            self.first_mistake.take(games),
            self.earlier.take(games),
            self.same.take(games),
        )

    def repeat(self, counts: Array) -> "Segment":
        return Segment(
            [cells.repeat(counts) for cells in self.moves],
            self.first_mistake.repeat(counts),
            self.earlier.repeat(counts),
            self.same.repeat(counts),
        )

    def then(self, more: "Segment") -> "Segment":
        return Segment(
            self.moves + more.moves,
            self.first_mistake + more.first_mistake * (self.first_mistake == 0),
            self.earlier | (self.same & more.earlier),
            self.same & more.same,
        )

    def ending_on(self, endings: Array, final_keys: Array) -> Played:
        return Played(self.moves, self.first_mistake, self.earlier == 0, endings, final_keys)


@lru_cache(maxsize=16)
def _symmetry_bits(rules: Rules) -> tuple[Array, Array]:
    """`earlier` and `same` for NO_MOVE, and then for a move in each cell."""
    images, cells = np.array(rules.symmetries), np.arange(rules.cells)
    earlier = np.packbits(images < cells, axis=0, bitorder="little")
    same = np.packbits(images == cells, axis=0, bitorder="little")
    return np.append(0, earlier).astype(np.int8), np.append(_ALL_SYMMETRIES, same).astype(np.int8)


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

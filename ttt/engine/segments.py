"""Runs of moves from many games, which can be joined end to end."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ttt.engine.bitboards import NO_MOVE, Array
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

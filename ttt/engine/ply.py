"""The positions of one ply and their moves. Every sweep makes its moves through this."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.bitboards import DRAW, GOES_ON, Array, Symmetry
from ttt.rules import Rules


@dataclass(frozen=True)
class Ply:
    """Positions after `number` moves. A matrix here has a column a position and a row a move."""

    rules: Rules
    keys: Array
    number: int

    @classmethod
    def of(cls, board: Board, copies: int = 1) -> "Ply":
        keys: Array = np.full(copies, board.key, bitboards.key_dtype(board.rules))
        return cls(board.rules, keys, board.ply)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def side(self) -> int:
        """The side to move."""
        return self.number % 2

    @property
    def sign(self) -> int:
        """Turns a value from X's side into one from the mover's."""
        return -1 if self.side else 1

    @property
    def empty_cells(self) -> int:
        return self.rules.cells - self.number

    def marks(self, side: int) -> Array:
        return bitboards.marks(self.rules, self.keys, side)

    def boards(self) -> list[Board]:
        keys = zip(self.keys.tolist(), self.goes_on.tolist(), strict=True)
        return [Board.from_key(key, self.rules, goes_on) for key, goes_on in keys]

    @cached_property
    def outcomes(self) -> Array:
        """The outcome code of each position."""
        with_line = self.side if self.rules.misere else 1 - self.side
        without = GOES_ON if self.empty_cells else DRAW
        return without + self._has_line.view(np.int8) * np.int8(with_line - without)

    @cached_property
    def goes_on(self) -> Array:
        return ~self._has_line if self.empty_cells else np.zeros(len(self), bool)

    @cached_property
    def _has_line(self) -> Array:
        """Only the side that has just moved can have one."""
        return bitboards.has_line(self.rules, self.marks(1 - self.side))

    def with_keys(self, keys: Array) -> "Ply":
        """Other positions of this same ply."""
        return Ply(self.rules, keys, self.number)

    def followed_by(self, keys: Array) -> "Ply":
        """Positions of the next ply."""
        return Ply(self.rules, keys, self.number + 1)

    # Every move from every position

    @cached_property
    def bits(self) -> Array:
        """Row j holds each position's j-th empty cell, as a mask."""
        taken = self.keys | self.marks(1)
        free = bitboards.marks(self.rules, ~taken, 0)
        bits = np.empty((self.empty_cells, len(self)), self.keys.dtype)
        for row in bits:
            np.bitwise_and(free, -free, out=row)  # the lowest bit that is set
            free ^= row
        return bits

    @cached_property
    def cells(self) -> Array:
        """The same as cell numbers."""
        if self.keys.dtype != object:
            return np.bitwise_count(self.bits - 1).astype(np.int8)  # type: ignore[no-any-return]
        taken = bitboards.unpacked(self.marks(0) | self.marks(1), self.rules.cells)
        empty = np.nonzero(taken == 0)[1].reshape(len(self), self.empty_cells)
        return empty.T.astype(np.min_scalar_type(-self.rules.cells))

    @cached_property
    def after(self) -> Array:
        """The key that each move leads to."""
        return self._marked(self.bits)

    def folded_after(self, symmetries: Sequence[Symmetry]) -> Array:
        """The lowest image of each of `after`."""
        if len(symmetries) == 1:
            return self.after
        # The waiting side's marks stay one row, so their images are found once a position.
        masks = [self.marks(0), self.marks(1)]
        masks[self.side] = masks[self.side] | self.bits
        return bitboards.lowest_image(symmetries, *masks)

    # One given cell (int8) for each position. A negative one, such as NO_MOVE, changes nothing.

    def is_taken(self, cells: Array) -> Array:
        return (self.keys | self.marks(1)) & self._bits_of(cells) != 0  # type: ignore[no-any-return]

    def play(self, cells: Array) -> "Ply":
        return self.followed_by(self._marked(self._bits_of(cells)))

    def _bits_of(self, cells: Array) -> Array:
        if self.keys.dtype == object:
            return (cells >= 0).astype(object) << cells.clip(0)  # type: ignore[no-any-return]
        # As a byte, a negative number is a shift past the key's width, which NumPy makes 0.
        return np.left_shift(1, cells.view(np.uint8), dtype=self.keys.dtype)

    def _marked(self, bits: Array) -> Array:
        return self.keys | (bits << self.rules.cells if self.side else bits)

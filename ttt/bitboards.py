"""Many positions at once, as arrays of keys.

A key is a board as one integer: bit n is an X in cell n, and bit `cells + n` is an O.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ttt.errors import TooLargeError
from ttt.rules import Rules

Array = NDArray[Any]
Symmetry = tuple[int, ...]

MAX_EXHAUSTIVE_CELLS = 16
GOES_ON, DRAW = -1, 2  # outcome codes; 0, 1 and 2 index OUTCOMES


def require_small(rules: Rules) -> None:
    if rules.cells > MAX_EXHAUSTIVE_CELLS:
        raise TooLargeError(
            f"{rules} has {rules.cells} cells, and exhaustive answers stop at "
            f"{MAX_EXHAUSTIVE_CELLS}. Use ttt.search.alphabeta(board, depth=...) instead."
        )


def pick(values: Array, rows: Array, out: Array | None = None) -> Array:
    """`values[rows]` for rows known to be in range: about twice as fast, as it checks none."""
    return values.take(rows, out=out, mode="clip")


def look_up(table: Array, codes: Array) -> Array:
    """`table[codes]` for one-byte items and codes, where code -1 is the table's last item.

    bytes.translate is several times faster than `take`, which first widens every code.
    """
    items = table.tobytes()
    translated = bytearray(np.ascontiguousarray(codes).data).translate(items.ljust(256, items[-1:]))
    return np.frombuffer(translated, table.dtype)


def marks(rules: Rules, keys: Array, side: int) -> Array:
    """The cells of X (side 0) or O (side 1), as bit masks."""
    return keys >> rules.cells if side else keys & (1 << rules.cells) - 1


def empty_bits(rules: Rules, keys: Array, ply: int) -> Array:
    """Row j holds each position's j-th empty cell as a bit. All of one ply have as many."""
    free = marks(rules, ~(keys | keys >> rules.cells), 0)
    bits = np.empty((rules.cells - ply, len(keys)), keys.dtype)
    for row in bits:
        np.bitwise_and(free, -free, out=row)
        free ^= row
    return bits


def cells_of(bits: Array) -> Array:
    cells: Array = np.bitwise_count(bits - 1)
    return cells.astype(np.int8 if cells.dtype == np.uint8 else int)


def has_line(rules: Rules, masks: Array) -> Array:
    if rules.cells > MAX_EXHAUSTIVE_CELLS:
        return _scan_for_line(rules, masks)
    return _line_table(rules).take(masks)


def outcomes(rules: Rules, keys: Array, ply: int) -> Array:
    """The outcome code of each position at `ply`."""
    last = (ply - 1) & 1
    codes = np.array([DRAW if ply == rules.cells else GOES_ON, last ^ rules.misere], np.int8)
    return codes.take(has_line(rules, marks(rules, keys, last)))


def lines_completed(rules: Rules, keys: Array) -> Array:
    """For each position, a mask with bit i set if the i-th line is complete."""
    both = marks(rules, keys, 0), marks(rules, keys, 1)
    table = _lines_table(rules)
    return table.take(both[0]) | table.take(both[1])


def canonical(
    rules: Rules,
    symmetries: Sequence[Symmetry],
    keys: Array,
    bits: Array | None = None,
    ply: int = 0,
) -> Array:
    """The lowest key among each position's images; with `bits`, after those moves at `ply`."""
    mover, waiting = ply & 1, ~ply & 1
    moved, still = marks(rules, keys, mover), marks(rules, keys, waiting)
    if bits is not None:
        moved = moved | bits
    lowest = np.full(moved.shape, 0xFFFFFFFF, np.uint32)
    for symmetry in symmetries:
        table = _image_table(symmetry)
        image = table[mover].take(moved)
        image |= table[waiting].take(still)
        np.minimum(lowest, image, out=lowest)
    return lowest.astype(np.int64)


def texts(rules: Rules, keys: Array) -> "pd.Index[str]":
    """The text form of each position."""
    bits = np.unpackbits(keys.astype("<u4").view(np.uint8), bitorder="little").reshape(-1, 32)
    xs, os = bits[:, : rules.cells], bits[:, rules.cells : 2 * rules.cells]
    letters = ord(".") + xs * (ord("X") - ord(".")) + os * (ord("O") - ord("."))
    offsets = np.arange(len(keys) + 1) * rules.cells
    buffers = pa.py_buffer(offsets), pa.py_buffer(letters.ravel())
    return pd.Index(pa.LargeStringArray.from_buffers(len(keys), *buffers), dtype="str")  # type: ignore[no-any-return]


def cell_lists(masks: Array) -> Array:
    """Each mask as an array of its cells. Equal masks share one read-only array."""
    codes, distinct = pd.factorize(masks)
    lists = np.empty(len(distinct), object)
    for index, mask in enumerate(distinct):
        lists[index] = np.flatnonzero(mask >> np.arange(MAX_EXHAUSTIVE_CELLS) & 1).astype(np.int8)
        lists[index].flags.writeable = False
    return lists.take(codes)


def _scan_for_line(rules: Rules, masks: Array) -> Array:
    found = np.zeros(masks.shape, bool)
    for line in rules._masks.values():
        found |= masks & line == line
    return found


@lru_cache(maxsize=16)
def _line_table(rules: Rules) -> Array:
    return _lines_table(rules) != 0  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _lines_table(rules: Rules) -> Array:
    every = np.arange(1 << rules.cells, dtype=np.uint16)
    table = np.zeros(len(every), np.int64)
    for index, line in enumerate(rules._masks.values()):
        table[every & line == line] |= 1 << index
    return table


@lru_cache(maxsize=64)
def _image_table(symmetry: Symmetry) -> Array:
    """What every set of X's marks (row 0) or O's (row 1) adds to the key of the image."""
    table = np.zeros(1 << len(symmetry), np.uint32)
    for cell, image in enumerate(symmetry):
        table[1 << cell : 2 << cell] = table[: 1 << cell] | 1 << image
    return np.stack([table, table << len(symmetry)])

"""Questions about masks and keys, each answered for a whole array by a look-up table."""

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
Symmetry = tuple[int, ...]  # where it sends each cell

MAX_EXHAUSTIVE_CELLS = 16
GOES_ON, DRAW = -1, 2  # outcome codes; 0, 1 and 2 index OUTCOMES
NO_MOVE = -1  # in place of a cell, once a game has stopped


def require_small(rules: Rules) -> None:
    if rules.cells > MAX_EXHAUSTIVE_CELLS:
        raise TooLargeError(
            f"{rules} has {rules.cells} cells, and exhaustive answers stop at "
            f"{MAX_EXHAUSTIVE_CELLS}. Use ttt.search.alphabeta(board, depth=...) instead."
        )


def marks(rules: Rules, keys: Array, side: int) -> Array:
    """The mask of one side's cells."""
    return keys >> rules.cells if side else keys & (1 << rules.cells) - 1


def has_line(rules: Rules, masks: Array) -> Array:
    if rules.cells > MAX_EXHAUSTIVE_CELLS:  # too many masks for a table
        return _scan_for_line(rules, masks)
    return _line_table(rules).take(masks)


def lines_completed(rules: Rules, keys: Array) -> Array:
    """For each position, an integer with bit i set if the i-th line is complete."""
    table = _lines_table(rules)
    return table.take(marks(rules, keys, 0)) | table.take(marks(rules, keys, 1))


def images(rules: Rules, symmetry: Symmetry, keys: Array) -> Array:
    """What one rotation or reflection makes of each position."""
    return canonical(rules, [symmetry], keys)


def canonical(rules: Rules, symmetries: Sequence[Symmetry], keys: Array) -> Array:
    """The lowest key among each position's images."""
    return lowest_image(symmetries, marks(rules, keys, 0), marks(rules, keys, 1))


def lowest_image(symmetries: Sequence[Symmetry], xs: Array, os: Array) -> Array:
    """`canonical` from the two sides' masks, of which one may have a row for each move."""
    lowest = np.full(np.broadcast_shapes(xs.shape, os.shape), 0xFFFFFFFF, np.uint32)
    for symmetry in symmetries:
        x_images, o_images = _image_table(symmetry)
        smaller, image = sorted([x_images.take(xs), o_images.take(os)], key=np.ndim)
        image |= smaller
        np.minimum(lowest, image, out=lowest)
    return lowest.astype(np.int64)


def texts(rules: Rules, keys: Array) -> "pd.Index[str]":
    """The text form of each position."""
    bits = np.unpackbits(keys.astype("<u4").view(np.uint8), bitorder="little").reshape(-1, 32)
    xs, os = bits[:, : rules.cells], bits[:, rules.cells : 2 * rules.cells]
    letters = ord(".") + xs * (ord("X") - ord(".")) + os * (ord("O") - ord("."))
    # Arrow takes the letters as they lie, so no Python string is made for each board.
    offsets = np.arange(len(keys) + 1) * rules.cells
    buffers = pa.py_buffer(offsets), pa.py_buffer(letters.ravel())
    return pd.Index(pa.LargeStringArray.from_buffers(len(keys), *buffers), dtype="str")  # type: ignore[no-any-return]


def keys_of(rules: Rules, texts: Sequence[str]) -> Array:
    """The reverse of `texts`, for texts of the right length."""
    letters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    bits = 1 << np.arange(rules.cells)
    xs, os = ((letters.reshape(-1, rules.cells) == ord(mark)) @ bits for mark in "XO")
    return xs | os << rules.cells  # type: ignore[no-any-return]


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
    for line in rules.line_masks.values():
        found |= masks & line == line
    return found


@lru_cache(maxsize=16)
def _line_table(rules: Rules) -> Array:
    return _lines_table(rules) != 0  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _lines_table(rules: Rules) -> Array:
    """For every possible mask, the lines that it holds."""
    every = np.arange(1 << rules.cells, dtype=np.uint16)
    table = np.zeros(len(every), np.int64)
    for index, line in enumerate(rules.line_masks.values()):
        table[every & line == line] |= 1 << index
    return table


@lru_cache(maxsize=64)
def _image_table(symmetry: Symmetry) -> Array:
    """What every set of X's marks (row 0) or O's (row 1) adds to the key of the image."""
    table = np.zeros(1 << len(symmetry), np.uint32)
    for cell, image in enumerate(symmetry):  # the masks whose highest cell is this one
        table[1 << cell : 2 << cell] = table[: 1 << cell] | 1 << image
    return np.stack([table, table << len(symmetry)])

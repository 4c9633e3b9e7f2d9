"""Questions about masks and keys, each answered for a whole array at once."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import and_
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
MAX_TABLE_CELLS = 127  # a games table holds a cell or a length in int8
_MAX_INT64_CELLS = 28  # beside a key there is then room for a cell's number
GOES_ON, DRAW = -1, 2  # outcome codes; 0, 1 and 2 index OUTCOMES
NO_MOVE = -1  # in place of a cell, once a game has stopped
WHOLE = np.int32  # for the numbers in users' tables, where 8 bits would wrap round in arithmetic


def require_small(rules: Rules) -> None:
    if not is_small(rules):
        raise TooLargeError(
            f"{rules} has {rules.cells} cells, and answers that need every position stop at "
            f"{MAX_EXHAUSTIVE_CELLS}. ttt.by_outcome and ttt.solve reach 20 empty cells; past "
            "that, use ttt.simulate, ttt.search.alphabeta(board, depth=...), or the formula in "
            "the notebook 16_counting_by_formula."
        )


def require_table_fits(rules: Rules) -> None:
    if rules.cells > MAX_TABLE_CELLS:
        limit = f"tables of games stop at {MAX_TABLE_CELLS}"
        raise TooLargeError(f"{rules} has {rules.cells} cells, and {limit}")


def is_small(rules: Rules) -> bool:
    """Whether the whole game can be solved, and a table can have an item for every mask."""
    return rules.cells <= MAX_EXHAUSTIVE_CELLS


def key_dtype(rules: Rules) -> type:
    """A large board's key needs Python's own unbounded integers."""
    return np.int64 if rules.cells <= _MAX_INT64_CELLS else object


def unpacked(masks: Array, width: int) -> Array:
    """A row for each mask or key, with its lowest `width` bits."""
    if masks.dtype == object:
        size = (width + 7) // 8
        packed = np.frombuffer(b"".join(each.to_bytes(size, "little") for each in masks), np.uint8)
    else:
        size = 4 if width <= 32 else 8
        packed = masks.astype(f"<u{size}").view(np.uint8)
    return np.unpackbits(packed, bitorder="little").reshape(-1, 8 * size)[:, :width]


def marks(rules: Rules, keys: Array, side: int) -> Array:
    """The mask of one side's cells."""
    return keys >> rules.cells if side else keys & ((1 << rules.cells) - 1)


def has_line(rules: Rules, masks: Array) -> Array:
    return _line_table(rules).take(masks) if is_small(rules) else _scan_for_line(rules, masks)


def winning_cells(rules: Rules, own: Array, theirs: Array) -> Array:
    """The mask of the empty cells that would complete a line of `own` marks."""
    cells = np.zeros_like(own)
    for offsets, firsts in _directions(rules).items():
        shifted = {offset: own >> offset for offset in offsets}
        for gap in offsets:
            others = (marks for offset, marks in shifted.items() if offset != gap)
            cells |= reduce(and_, others, firsts) << gap
    return cells & ~(own | theirs)


def lines_completed(rules: Rules, keys: Array) -> Array:
    """For each position, an integer with bit i set if the i-th line is complete."""
    xs, os = marks(rules, keys, 0), marks(rules, keys, 1)
    if is_small(rules):
        return _lines_table(rules).take(xs) | _lines_table(rules).take(os)
    return _lines_in(rules, np.where(has_line(rules, xs), xs, os), object)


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
    xs, os = np.hsplit(unpacked(keys, 2 * rules.cells), 2)
    letters = ord(".") + xs * (ord("X") - ord(".")) + os * (ord("O") - ord("."))
    # Arrow takes the letters as they lie, so no Python string is made for each board.
    offsets = np.arange(len(keys) + 1) * rules.cells
    buffers = pa.py_buffer(offsets), pa.py_buffer(letters.ravel())
    return pd.Index(pa.LargeStringArray.from_buffers(len(keys), *buffers), dtype="str")  # type: ignore[no-any-return]


def keys_of(rules: Rules, texts: Sequence[str]) -> Array:
    """The reverse of `texts`, for texts of the right length."""
    letters = np.frombuffer("".join(texts).encode("ascii", "replace"), np.uint8)
    bits = 1 << np.arange(rules.cells).astype(key_dtype(rules))
    xs, os = ((letters.reshape(-1, rules.cells) == ord(mark)) @ bits for mark in "XO")
    return xs | os << rules.cells  # type: ignore[no-any-return]


def cell_lists(masks: Array) -> Array:
    """Each mask as an array of its cells. Equal masks share one read-only array."""
    codes, distinct = pd.factorize(masks)
    lists = np.empty(len(distinct), object)
    for index, mask in enumerate(distinct):
        lists[index] = np.flatnonzero(mask >> np.arange(MAX_EXHAUSTIVE_CELLS) & 1).astype(WHOLE)
        lists[index].flags.writeable = False
    return lists.take(codes)


def _scan_for_line(rules: Rules, masks: Array) -> Array:
    """All the lines of one direction at once: shifting brings each one's cells onto its first."""
    found = np.zeros(masks.shape, bool)
    for offsets, firsts in _directions(rules).items():
        found |= reduce(and_, (masks >> offset for offset in offsets), firsts) != 0
    return found


@lru_cache(maxsize=16)
def _directions(rules: Rules) -> dict[tuple[int, ...], int]:
    """By how far a line's cells lie from its first, the mask of such first cells."""
    firsts: dict[tuple[int, ...], int] = defaultdict(int)
    for line in rules.lines.values():
        firsts[tuple(cell - line[0] for cell in line)] |= 1 << line[0]
    return firsts


def _lines_in(rules: Rules, masks: Array, dtype: type) -> Array:
    found: Array = np.zeros(len(masks), dtype)
    for index, line in enumerate(rules.line_masks.values()):
        found[masks & line == line] |= 1 << index
    return found


@lru_cache(maxsize=16)
def _line_table(rules: Rules) -> Array:
    return _lines_table(rules) != 0  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _lines_table(rules: Rules) -> Array:
    """For every possible mask, the lines that it holds."""
    return _lines_in(rules, np.arange(1 << rules.cells, dtype=np.uint16), np.int64)


def mask_images(symmetry: Symmetry) -> Array:
    """For every possible mask, what one rotation or reflection makes of it."""
    table = np.zeros(1 << len(symmetry), np.uint32)
    for cell, image in enumerate(symmetry):  # the masks whose highest cell is this one
        table[1 << cell : 2 << cell] = table[: 1 << cell] | 1 << image
    return table


@lru_cache(maxsize=64)
def _image_table(symmetry: Symmetry) -> Array:
    """What every set of X's marks (row 0) or O's (row 1) adds to the key of the image."""
    return mask_images(symmetry) << np.array([[0], [len(symmetry)]], np.uint32)

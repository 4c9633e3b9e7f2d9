"""Counts and solves from one position, on a board of any size, with no graph and no sort.

Only the root's empty cells matter, so here bit n of a mask is the n-th of them, and a table has
an item for every mask. Mover 0 is the side to move at the root, and mover 1 the other.

Counting visits no position. A position is two masks that share no cell, and any order of their
cells reaches it, so long as the last move is the first to complete a line. Sums over subsets
pair the masks off.

Solving sweeps backwards. A ply is a matrix, with a row for each mask of taken cells and a column
for each way to share them out, so that a move is a look-up of rows and a look-up of columns.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from math import comb, factorial
from typing import NamedTuple

import numpy as np

from ttt.board import Board
from ttt.display.progress import progress
from ttt.engine.bitboards import DRAW, Array, mask_images
from ttt.errors import TooLargeError
from ttt.rules import OUTCOMES, VALUES

MAX_EMPTY_CELLS = 20  # int64 holds 20! games, but not 21!
_NO_LINE = -1  # every bit set
_BLOCK = 2_000_000  # positions that are solved at a time
_BYTES_PER_MASK = 200  # the tables, and the work on them
_LITTLE_MEMORY = 100_000_000  # bytes; less than the libraries took to load


class Tally(NamedTuple):
    """Games by [moves after the root, group, outcome]. A group is a cell, a line, or all games."""

    by_move: Array
    by_line: Array
    in_all: Array


class _Level(NamedTuple):
    """The positions after some moves. `own` masks are those of the side that made the last."""

    moves: int
    mover: int
    own: Array
    lasts: Array  # the cells of each that can have come last
    theirs: Array  # a table: whether the other side can have that mask
    partners: Array  # how many of those share no cell with each own mask

    def orders(self, first_known: bool = False) -> int:
        """The ways to one position, given its last move and perhaps its first."""
        left = self.moves - 1 - first_known
        return factorial(max(left, 0) // 2) * factorial((left + 1) // 2)


class _Tables:
    def __init__(self, root: Board) -> None:
        self.root = root
        self.cells = root.legal_moves
        self.size = len(self.cells)
        self.masks = np.arange(1 << self.size)
        self.counts = np.bitwise_count(self.masks)
        self.lines = [self._open_lines(mover) for mover in (0, 1)]

    def winner(self, mover: int) -> int:
        """The outcome code when this mover completes a line."""
        return (self.root.ply + mover + self.root.rules.misere) % 2

    def with_count(self, count: int) -> Array:
        return np.flatnonzero(self.counts == count)

    def bits(self, masks: Array) -> Array:
        """A row for each mask, with 0 or 1 for each cell."""
        return masks[:, None] >> np.arange(self.size) & 1

    @cached_property
    def shared(self) -> Array:
        """For each mover and mask, the cells that all its completed lines share."""
        shared = np.full((2, len(self.masks)), _NO_LINE, np.int32)
        for table, lines in zip(shared, self.lines, strict=True):
            table[[*lines.values()]] = [*lines.values()]
            _over_subsets(np.bitwise_and, table)
        return shared

    def levels(self, allowed: Array | bool = True) -> Iterator[_Level]:
        """Each ply after the root, made of the `allowed` masks."""
        for moves in range(1, self.size + 1):
            mover = (moves - 1) % 2
            own = np.flatnonzero((self.counts == (moves + 1) // 2) & allowed)
            theirs = (self.counts == moves // 2) & (self.shared[1 - mover] == _NO_LINE) & allowed
            lasts = own & self.shared[mover, own]
            yield _Level(moves, mover, own, lasts, theirs, _over_disjoint(theirs).take(own))

    def _open_lines(self, mover: int) -> dict[int, int]:
        """What the mover still lacks of each line that is not blocked, by the line's number."""
        rules = self.root.rules
        side = (self.root.ply + mover) % 2
        blocked = self.root.key >> (1 - side) * rules.cells
        return {
            number: sum(1 << bit for bit, cell in enumerate(self.cells) if line >> cell & 1)
            for number, line in enumerate(rules.line_masks.values())
            if not line & blocked
        }


@lru_cache(maxsize=256)
def tally(root: Board) -> Tally:
    """Count all the games from `root`. One that completes two lines counts under both."""
    _require_room(root)
    groups = root.rules.cells, len(root.rules.line_masks), 1
    shapes = [(len(root.legal_moves) + 1, each, len(OUTCOMES)) for each in groups]
    found = Tally(*(np.zeros(shape, np.int64) for shape in shapes))
    if root.outcome:
        lines = [name in root.winning_lines for name in root.rules.line_masks]
        found.by_line[0, lines, OUTCOMES.index(root.outcome)] = 1
        found.in_all[0, 0, OUTCOMES.index(root.outcome)] = 1
        return found
    tables = _Tables(root)
    for level in progress("Counting", "plies", tables.levels(), tables.size):
        has_line = tables.shared[level.mover, level.own] != _NO_LINE
        _add_endings(found, tables, level, has_line, tables.winner(level.mover))
        if level.moves == tables.size:
            _add_endings(found, tables, level, ~has_line, DRAW)
    return found


def _add_endings(found: Tally, tables: _Tables, level: _Level, ends: Array, outcome: int) -> None:
    own = level.own[ends]
    lasts = level.lasts[ends]
    partners = level.partners[ends]
    choices = np.bitwise_count(lasts)
    ways = choices * partners
    found.in_all[level.moves, 0, outcome] = ways.sum() * level.orders()
    for number, line in tables.lines[level.mover].items():
        found.by_line[level.moves, number, outcome] = ways @ (own & line == line) * level.orders()

    if level.mover:  # the first move is one of the other side's
        weights = np.zeros(len(tables.masks), np.int32)
        weights[own] = choices
        theirs = np.flatnonzero(level.theirs)
        firsts = _over_disjoint(weights).take(theirs) @ tables.bits(theirs)
    else:  # it is one of the own cells, and in a game of several moves it is not the last
        firsts = ways @ tables.bits(own) - (level.moves > 1) * (partners @ tables.bits(lasts))
    found.by_move[level.moves, tables.cells, outcome] = firsts * level.orders(first_known=True)


@lru_cache(maxsize=256)
def level_sizes(root: Board) -> Array:
    """A row for each ply of an empty board's game: nodes, positions, and those up to symmetry."""
    _require_room(root)
    tables = _Tables(root)
    symmetries = root.rules.symmetries
    nodes = [np.bitwise_count(ply.lasts) @ ply.partners * ply.orders() for ply in tables.levels()]
    unmoved = [
        [each.partners @ (each.lasts != 0) for each in tables.levels(images == tables.masks)]
        for images in map(mask_images, progress("Counting", "symmetries", symmetries))
    ]
    # Burnside's lemma: there are as many classes as a symmetry leaves alone, on average.
    sizes = np.transpose([nodes, unmoved[0], np.sum(unmoved, axis=0) // len(symmetries)])
    return np.vstack([[1, 1, 1], sizes[sizes[:, 0] > 0]])


@lru_cache(maxsize=256)
def move_scores(root: Board) -> Array:
    """For each legal move: the value of perfect play, times one more than the cells it leaves."""
    size = len(root.legal_moves)
    positions = [comb(size, moves) * comb(moves, moves // 2) for moves in range(size + 1)]
    _require_room(root, sweep_bytes=2 * max(positions))
    tables = _Tables(root)
    later = np.empty((0, 0), np.int8)
    places = np.empty(len(tables.masks), np.intp)  # each mask's place among those of its count
    for count in range(size + 1):
        places[tables.counts == count] = np.arange(comb(size, count))
    with progress("Solving", "positions", total=sum(positions[1:])) as bar:
        for moves in range(size, 0, -1):
            taken = tables.with_count(moves)
            # Bit j of a column is set if mover 0 has the j-th of the taken cells.
            columns = tables.with_count((moves + 1) // 2)[: comb(moves, moves // 2)]
            scores = np.zeros((len(taken), len(columns)), np.int8)
            step = _BLOCK // len(columns) + 1
            for start in range(0, len(taken), step):
                rows = taken[start : start + step]
                block = scores[start : start + step]
                if moves < size:
                    _back_up(block, rows, columns, later, places, tables)
                _score_lines(block, rows, columns, tables)
                bar.update(block.size)
            later = scores
    return later.ravel()


def _back_up(
    block: Array, rows: Array, columns: Array, later: Array, places: Array, tables: _Tables
) -> None:
    """Give each position the best score that a move reaches in the `later` ply."""
    moves = int(tables.counts[rows[0]])
    is_x = (tables.root.ply + moves) % 2 == 0
    best_of = np.maximum if is_x else np.minimum
    block[:] = -127 if is_x else 127  # worse for the mover than any score
    empty = np.nonzero(1 - tables.bits(rows))[1].reshape(len(rows), -1)
    for rank in range(moves + 1):  # how many taken cells come before the one that is played
        below = columns & ((1 << rank) - 1)
        # The new mark's bit goes in at that rank, and the bits above it move up.
        above = (columns - below) << 1
        new_mark = (1 - moves % 2) << rank
        new_columns = places.take(above | new_mark | below)
        for nth, cells in enumerate(empty.T):
            movers = np.flatnonzero(cells == rank + nth)
            reached = later.take(places.take(rows[movers] | (1 << (rank + nth))), axis=0)
            block[movers] = best_of(block[movers], reached.take(new_columns, axis=1))


def _score_lines(block: Array, rows: Array, columns: Array, tables: _Tables) -> None:
    """Where the last move has completed a line, the game stops with that result."""
    moves = int(tables.counts[rows[0]])
    mover = (moves - 1) % 2
    taken = 1 << np.nonzero(tables.bits(rows))[1].reshape(len(rows), moves)
    is_own = np.not_equal(tables.bits(columns)[:, :moves].T, mover)
    own = taken.astype(np.float32) @ is_own.astype(np.float32)  # exact, and faster than integers
    score = VALUES[OUTCOMES[tables.winner(mover)]] * (tables.size - moves + 1)
    has_line = (tables.shared[mover] != _NO_LINE).take(own.astype(np.intp))
    block += has_line * (score - block)


def _over_subsets(combine: np.ufunc, table: Array) -> Array:
    """In place, combine into each mask's item those of all its subsets, one cell at a time."""
    for bit in range(len(table).bit_length() - 1):
        without, with_cell = table.reshape(-1, 2, 1 << bit).swapaxes(0, 1)
        # NumPy is slow along short rows, so for the first cells it goes down the columns.
        combine(with_cell, without, out=with_cell, order="F" if bit < 4 else "C")
    return table


def _over_disjoint(table: Array) -> Array:
    """For each mask, the sum over the masks that share no cell with it."""
    return _over_subsets(np.add, table.astype(np.int32))[::-1].astype(np.int64)


def _require_room(root: Board, sweep_bytes: int = 0) -> None:
    empty = len(root.legal_moves)
    if empty > MAX_EMPTY_CELLS:
        raise TooLargeError(
            f"this {root.rules} board has {empty} empty cells, and exact answers stop at "
            f"{MAX_EMPTY_CELLS}. Start later in the game, sample games with ttt.simulate, "
            "or use ttt.search.alphabeta(board, depth=...). For the counts and the random odds "
            "of a larger empty board, see the notebook 16_counting_by_formula."
        )
    needed = sweep_bytes + (_BYTES_PER_MASK << empty)
    if needed < _LITTLE_MEMORY:
        return
    from psutil import virtual_memory  # some hosts lack it, and only the largest boards need it

    free = virtual_memory().available
    if needed > free:
        raise TooLargeError(
            f"{empty} empty cells need {needed / 1e6:,.0f} MB of memory, "
            f"and only {free / 1e6:,.0f} MB are free"
        )


def totals(root: Board, column: str | None, as_orders: bool) -> Array:
    """The games from a position: a column an outcome, and a row for each value of `column`.

    Its next move stands for "move_1". With `as_orders`, a game counts once for every order of the
    cells that it leaves empty, which is in proportion to its chance in random play.
    """
    found = tally(root)
    empty = len(root.legal_moves)
    games = {"move_1": found.by_move, "winning_line": found.by_line}.get(str(column), found.in_all)
    if as_orders:
        orders_left = np.array([factorial(left) for left in range(empty, -1, -1)])
        games = games * orders_left[:, None, None]
    if column != "length":
        return games.sum(axis=0)  # type: ignore[no-any-return]
    too_short = root.ply
    too_long = root.rules.cells - root.ply - empty  # only if the game is already over
    return np.pad(games[:, 0], [(too_short, too_long), (0, 0)])

"""Games as rows: every game from an opening, or given games replayed."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array, look_up, pick
from ttt.board import Board, BoardLike
from ttt.errors import TooLargeError, is_whole
from ttt.graph import Graph, graph_from, graph_of
from ttt.notation import read_moves
from ttt.rules import STANDARD, Rules, RulesLike, as_rules
from ttt.schema import NO_MOVE, Played, games_table

MAX_ROWS = 20_000_000
Opening = Iterable[int] | str | None


def generate_games(
    rules: RulesLike = STANDARD, start: Opening = None, *, max_rows: int = MAX_ROWS
) -> pd.DataFrame:
    """Every game that begins with the moves `start`, one a row, in order of their moves.

    >>> len(ttt.generate_games())
    255168
    >>> ttt.generate_games(start=[0, 3, 1, 4, 2])["winning_line"].tolist()
    ['top row']
    """
    rules, opening = as_rules(rules), read_opening(start)
    root = Board.from_moves(opening, rules)
    bitboards.require_small(rules)
    if factorial(rules.cells - root.ply) > max_rows and (rows := count_games(root)) > max_rows:
        raise TooLargeError(
            f"{rows:,} games are more than max_rows={max_rows:,}. Count them without rows with "
            f"ttt.by_outcome('{rules}'), narrow them with start=, or stream them to disk with "
            "ttt.write_dataset."
        )
    return _table(rules, _list_games(root, opening))


def replay_games(rules: Rules, moves: Array, rows: Array | None = None) -> pd.DataFrame:
    """The games table of legal, possibly unfinished games, given as one row of cells a ply.

    `rows` picks from those games, so that one that repeats is replayed only once.
    """
    stretch, keys = _replay(rules, moves)
    endings, final_keys = pd.factorize(keys)
    if rows is not None:
        stretch, endings = stretch.take(rows), endings.take(rows)
    return _table(
        rules, Played(stretch.moves, endings, final_keys, stretch.mistake, stretch.lower == 0)
    )


def keys_after_each_move(rules: Rules, moves: Array) -> Iterator[Array]:
    """Every game's position after each ply, in one array that is updated in place."""
    keys = np.zeros(moves.shape[1], np.int64)
    bit_of = np.append(1 << np.arange(rules.cells), 0)
    for ply, cells in enumerate(moves):
        keys |= (bit_of << rules.cells * (ply & 1)).take(cells)
        yield keys


def count_games(board: Board) -> int:
    graph = graph_of(board.rules)
    return int(graph.games[graph.locate(np.array([board._key]))].sum())


def read_opening(start: Opening) -> list[int]:
    if start is None:
        return []
    if not isinstance(start, Iterable):
        raise ValueError(f"start is a list of opening moves, such as [4, 0], not {start!r}")
    return read_moves(start) if isinstance(start, str) else list(start)


def starting_board(start: BoardLike, rules: RulesLike | None = None) -> Board:
    """The position that `start` gives, as a board or as opening moves."""
    given = start.tolist() if isinstance(start, np.ndarray) else start
    if isinstance(given, str):
        is_moves = any(map(str.isdigit, given))
    else:
        is_moves = isinstance(given, list | tuple) and all(map(is_whole, given))
        # Three or more numbers from -1 to 1 are no game, but may be a board's marks.
        is_moves = is_moves and not (len(given) > 2 and set(given) <= {-1, 0, 1})
    return Board.from_moves(given, rules or STANDARD) if is_moves else Board(given, rules)


class _Stretch(NamedTuple):
    """A run of plies from many games, with what later plies need to know about it.

    `lower` and `fixed` have a bit for each symmetry: set if it maps the moves to an earlier
    sequence, or to the same one. A game is canonical when none maps it to an earlier one.
    """

    moves: list[Array]
    mistake: Array
    lower: Array
    fixed: Array

    @classmethod
    def empty(cls, games: int) -> "_Stretch":
        return cls([], *(np.full(games, fill, np.int8) for fill in (0, 0, -1)))

    def take(self, rows: Array) -> "_Stretch":
        moves = [pick(cells, rows) for cells in self.moves]
        return _Stretch(
            moves, pick(self.mistake, rows), pick(self.lower, rows), pick(self.fixed, rows)
        )

    def then(self, more: "_Stretch") -> "_Stretch":
        return _Stretch(
            self.moves + more.moves,
            self.mistake + more.mistake * (self.mistake == 0),
            self.lower | self.fixed & more.lower,
            self.fixed & more.fixed,
        )


def _single_moves(rules: Rules, cells: Array, mistake: Array) -> _Stretch:
    lower, fixed = _symmetry_bits(rules)
    return _Stretch([cells], mistake, look_up(lower, cells), look_up(fixed, cells))


@lru_cache(maxsize=16)
def _symmetry_bits(rules: Rules) -> tuple[Array, Array]:
    """`lower` and `fixed` for a move in each cell, and lastly for NO_MOVE."""
    images, own = np.array(rules.symmetries), np.arange(rules.cells)
    lower, fixed = (np.packbits(test, 0, "little") for test in (images < own, images == own))
    return np.append(lower, 0).astype(np.int8), np.append(fixed, -1).astype(np.int8)


def _replay(rules: Rules, moves: Array) -> tuple[_Stretch, Array]:
    """The games as a stretch, and their last positions."""
    stretch, keys = _Stretch.empty(moves.shape[1]), np.zeros(moves.shape[1], np.int64)
    for ply, keys in enumerate(keys_after_each_move(rules, moves)):
        graph = graph_of(rules)
        # Up to the first mistake, the value is that of the empty board.
        changed = pick(graph.values, graph.locate(keys)) != graph.values[0]
        stretch = stretch.then(_single_moves(rules, moves[ply], changed * np.int8(ply + 1)))
    return stretch, keys


def _list_games(root: Board, opening: Sequence[int]) -> Played:
    """List the first and the second half of the games apart, then join them.

    Many first halves reach the same position, so each half is a small fraction of the
    table, and each full-length array is written just once.
    """
    rules, graph = root.rules, graph_from(root, False)
    moves, children, degrees = _edges(graph)
    first_edge = degrees.cumsum() - degrees

    def extend(stretch: _Stretch, nodes: Array, plies: int) -> tuple[_Stretch, Array, Array]:
        """Every way to play on: the moves, the node reached, and the row it grew from."""
        origins = np.arange(len(nodes))
        for _ in range(plies):
            counts = pick(degrees, nodes)
            edges = _ranges(pick(first_edge, nodes), counts)
            parents = np.arange(len(counts)).repeat(counts)
            stretch = stretch.take(parents).then(moves.take(edges))
            nodes, origins = pick(children, edges), pick(origins, parents)
        return stretch, nodes, origins

    remaining = rules.cells - root.ply
    opened, _ = _replay(rules, np.array(opening, np.int8).reshape(-1, 1))
    heads, nodes, _ = extend(opened, np.array([0]), (remaining + 1) // 2)
    middles = np.flatnonzero(np.bincount(nodes))
    tails, ends, origins = extend(_Stretch.empty(len(middles)), middles, remaining // 2)
    tails_from = np.bincount(middles.take(origins))
    counts = tails_from.take(nodes)
    rows = _ranges((tails_from.cumsum() - tails_from).take(nodes), counts)
    return _join(heads, counts, tails, rows, graph.keys.take(ends))


def _join(heads: _Stretch, counts: Array, tails: _Stretch, rows: Array, keys: Array) -> Played:
    """`then` at full length, where every array saved counts: head i meets `counts[i]` tails."""
    moves = [cells.repeat(counts) for cells in heads.moves]
    moves += [pick(cells, rows) for cells in tails.moves]
    mistake = heads.mistake.repeat(counts)
    mistake += pick(tails.mistake, rows) * (mistake == 0)
    # The identity is never lower, so its bit is free to say that the head already is.
    lower = (heads.fixed & ~1 | (heads.lower != 0)).repeat(counts)
    lower &= pick(tails.lower | 1, rows)
    return Played(moves, rows, keys, mistake, lower == 0)


def _edges(graph: Graph) -> tuple[_Stretch, Array, Array]:
    """All moves in order of node and cell, where each leads, and how many each node has.

    A finished position gets one empty move back to itself, so it keeps its place in the order.
    """
    degrees = np.where(graph.outcomes == GOES_ON, graph.rules.cells - graph.plies.astype(int), 1)
    parents = np.arange(len(graph)).repeat(degrees)
    is_move = graph.outcomes.take(parents) == GOES_ON
    children, cells = parents.copy(), np.full(len(parents), NO_MOVE, np.int8)
    children[is_move] = np.concatenate([layer.children.T.ravel() for layer in graph.layers])
    cells[is_move] = np.concatenate([layer.moves.T.ravel() for layer in graph.layers])
    changed = graph.values.take(parents) != graph.values.take(children)
    mistake = changed * graph.plies.take(children)
    return _single_moves(graph.rules, cells, mistake), children, degrees


def _ranges(starts: Array, counts: Array) -> Array:
    """range(start, start + count) for each pair, end to end. No count may be 0."""
    firsts = counts.cumsum() - counts
    steps = np.ones(counts.sum(), np.intp)
    steps[firsts] = starts - np.append(0, (starts + counts - 1)[:-1])
    return steps.cumsum(out=steps)


def _table(rules: Rules, played: Played) -> pd.DataFrame:
    """On small boards every finished board is a category, so that all tables share dtypes."""
    if rules.cells <= STANDARD.cells:
        graph = graph_from(Board(rules=rules), False)
        keys = np.concatenate([played.final_keys, graph.keys[graph.outcomes != GOES_ON]])
        played = played._replace(final_keys=keys)
    return games_table(rules, played)

"""Games as rows: every game from an opening, or given games replayed."""

from collections.abc import Iterable, Iterator, Sequence
from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array
from ttt.board import Board
from ttt.errors import TooLargeError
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
    >>> ttt.generate_games(start=[4, 0]).loc[0, ["length", "outcome", "winning_line"]].tolist()
    [np.int8(7), 'X', 'middle row']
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
    return games_table(rules, _with_all_endings(rules, _list_games(root, opening)))


def replay_games(rules: Rules, moves: Array) -> pd.DataFrame:
    """The games table of legal, possibly unfinished games, given as one row of cells a ply."""
    stretch = _replay(rules, moves)
    endings, final_keys = pd.factorize(stretch.ends)
    played = Played(list(moves), endings, final_keys, stretch.mistake, stretch.lower == 0)
    return games_table(rules, _with_all_endings(rules, played))


def keys_after_each_move(rules: Rules, moves: Array) -> Iterator[Array]:
    """Every game's position after each ply. A game that has stopped keeps its last one."""
    keys = np.zeros(moves.shape[1], np.int64)
    bit_of = np.append(1 << np.arange(rules.cells), 0)
    for ply, cells in enumerate(moves):
        keys = keys | (bit_of << rules.cells * (ply & 1)).take(cells)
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


class _Stretch(NamedTuple):
    """A run of plies from many games, with what later plies need to know about it.

    `lower` and `fixed` have a bit for each symmetry: set if it maps the moves to an earlier
    sequence, or to the same one. A game is canonical when none maps it to an earlier one.
    """

    moves: list[Array]
    ends: Array
    mistake: Array
    lower: Array
    fixed: Array

    @classmethod
    def empty(cls, ends: Array) -> "_Stretch":
        zeros = np.zeros(len(ends), np.int8)
        return cls([], ends, zeros, zeros, ~zeros)

    def take(self, rows: Array) -> "_Stretch":
        return _Stretch([m.take(rows) for m in self.moves], *(a.take(rows) for a in self[1:]))

    def repeat(self, counts: Array) -> "_Stretch":
        """Each game `counts` times over, to be continued by `then`, which brings new ends."""
        moves = [cells.repeat(counts) for cells in self.moves]
        return _Stretch(moves, self.ends[:0], *(each.repeat(counts) for each in self[2:]))

    def then(self, more: "_Stretch") -> "_Stretch":
        return _Stretch(
            self.moves + more.moves,
            more.ends,
            self.mistake + more.mistake * (self.mistake == 0),
            self.lower | self.fixed & more.lower,
            self.fixed & more.fixed,
        )


def _single_moves(rules: Rules, cells: Array, ends: Array, mistake: Array) -> _Stretch:
    images, own = np.array(rules.symmetries), np.arange(rules.cells)
    lower, fixed = (
        np.append(np.packbits(test, axis=0, bitorder="little"), after_the_end).astype(np.int8)
        for test, after_the_end in ((images < own, 0), (images == own, -1))
    )
    return _Stretch([cells], ends, mistake.astype(np.int8), lower.take(cells), fixed.take(cells))


def _replay(rules: Rules, moves: Array) -> _Stretch:
    stretch = _Stretch.empty(np.zeros(moves.shape[1], np.int64))
    for ply, keys in enumerate(keys_after_each_move(rules, moves)):
        graph = graph_of(rules)
        # Up to the first mistake, the value is that of the empty board.
        changed = graph.values.take(graph.locate(keys)) != graph.values[0]
        stretch = stretch.then(_single_moves(rules, moves[ply], keys, changed * np.int8(ply + 1)))
    return stretch


def _list_games(root: Board, opening: Sequence[int]) -> Played:
    """List the first and the second half of the games apart, then join them.

    Many first halves reach the same position, so each half is a small fraction of the
    table, and each full-length array is written just once.
    """
    rules, graph = root.rules, graph_from(root, False)
    moves, degrees = _edges(graph)
    first_edge = degrees.cumsum() - degrees

    def extend(stretch: _Stretch, plies: int) -> tuple[_Stretch, Array]:
        origins = np.arange(len(stretch.ends))
        for _ in range(plies):
            counts = degrees.take(stretch.ends)
            edges = _ranges(first_edge.take(stretch.ends), counts)
            parents = np.arange(len(counts)).repeat(counts)
            stretch, origins = stretch.take(parents).then(moves.take(edges)), origins.take(parents)
        return stretch, origins

    remaining = rules.cells - root.ply
    opened = _replay(rules, np.array(opening, np.int8).reshape(-1, 1))
    heads, _ = extend(opened._replace(ends=np.array([0])), (remaining + 1) // 2)
    meeting, middles = pd.factorize(heads.ends)
    tails, origins = extend(_Stretch.empty(middles), remaining // 2)
    sizes = np.bincount(origins)
    counts = sizes.take(meeting)
    is_final = graph.outcomes != GOES_ON
    tails = tails._replace(ends=(is_final.cumsum() - 1).take(tails.ends))
    whole = heads.repeat(counts).then(
        tails.take(_ranges((sizes.cumsum() - sizes).take(meeting), counts))
    )
    return Played(whole.moves, whole.ends, graph.keys[is_final], whole.mistake, whole.lower == 0)


def _edges(graph: Graph) -> tuple[_Stretch, Array]:
    """All moves in order of node and cell, and how many each node has.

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
    return _single_moves(graph.rules, cells, children, mistake), degrees


def _ranges(starts: Array, counts: Array) -> Array:
    """range(start, start + count) for each pair, end to end."""
    joined = (starts - counts.cumsum() + counts).repeat(counts)
    joined += np.arange(len(joined), dtype=np.int32)
    return joined  # type: ignore[no-any-return]


def _with_all_endings(rules: Rules, played: Played) -> Played:
    """On small boards, make every finished board a category, so all tables share their dtypes."""
    if rules.cells > STANDARD.cells:
        return played
    graph = graph_from(Board(rules=rules), False)
    keys = np.concatenate([played.final_keys, graph.keys[graph.outcomes != GOES_ON]])
    return played._replace(final_keys=pd.unique(keys))

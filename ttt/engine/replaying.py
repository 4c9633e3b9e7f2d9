"""Games as sequences of moves: replayed from given ones, or all listed as paths through the graph.

The moves of many games are a matrix: a row a ply, a column a game.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import GOES_ON, NO_MOVE, Array, is_small, key_dtype
from ttt.engine.graph import UNFOLDED, Graph, graph_from, graph_of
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
        return self._each(lambda array: array.take(games))

    def repeat(self, counts: Array) -> "Segment":
        return self._each(lambda array: array.repeat(counts))

    def _each(self, change: Callable[[Array], Array]) -> "Segment":
        moves, *others = self
        return Segment([*map(change, moves)], *map(change, others))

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
    images = np.array(rules.symmetries)
    cells = np.arange(rules.cells)
    earlier = np.packbits(images < cells, axis=0, bitorder="little").view(np.int8)
    same = np.packbits(images == cells, axis=0, bitorder="little").view(np.int8)
    return np.insert(earlier, 0, 0), np.insert(same, 0, _ALL_SYMMETRIES)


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
        games = games.take(wanted)
        endings = endings.take(wanted)
    return games.ending_on(endings, final_keys)


def as_segment(rules: Rules, moves: Array) -> tuple[Segment, Array]:
    """Legal moves from the empty board, and the keys that they reach."""
    games = Segment.empty(moves.shape[1])
    keys = np.zeros(moves.shape[1], np.int64)
    for cells, ply in zip(moves, positions_after(rules, moves), strict=True):
        mistakes = _has_left_the_value(ply) * np.int8(ply.number)
        games = games.then(Segment.of_one_ply(rules, cells, mistakes))
        keys = ply.keys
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


class Edges(NamedTuple):
    """All the moves of a graph, in order of node and then of cell."""

    moves: Segment
    children: Array  # the node that each leads to
    counts: Array  # how many each node has


class Paths(NamedTuple):
    """Games in the making."""

    games: Segment
    nodes: Array  # where each has got to
    origins: Array  # the path that each grew from


def list_games(root: Board, opening: Sequence[int]) -> Played:
    """Every game that goes on from `root`, which the moves `opening` reach.

    The first and the second halves are listed apart, and then joined. Many first halves reach
    the same position, so both lists are short, and each full-length array is written just once.
    """
    graph = graph_from(root, UNFOLDED)
    edges = _edges(graph)
    remaining = root.rules.cells - root.ply
    opened, _ = as_segment(root.rules, np.array(opening, np.int8).reshape(-1, 1))
    heads = _extend(edges, opened, np.array([0]), (remaining + 1) // 2)
    middles = np.flatnonzero(np.bincount(heads.nodes))
    tails = _extend(edges, Segment.empty(len(middles)), middles, remaining // 2)

    tails_from = np.bincount(middles.take(tails.origins))
    counts, tail_of_game = _members(tails_from, heads.nodes)
    games = heads.games.repeat(counts).then(tails.games.take(tail_of_game))
    return games.ending_on(tail_of_game, graph.keys.take(tails.nodes))


def _extend(edges: Edges, games: Segment, nodes: Array, plies: int) -> Paths:
    """Every way to play on for so many plies, from games that stand at `nodes`."""
    origins = np.arange(len(nodes))
    for _ in range(plies):
        counts, taken = _members(edges.counts, nodes)
        parents = np.arange(len(nodes)).repeat(counts)
        games = games.take(parents).then(edges.moves.take(taken))
        nodes = edges.children.take(taken)
        origins = origins.take(parents)
    return Paths(games, nodes, origins)


def _edges(graph: Graph) -> Edges:
    """A finished position gets one NO_MOVE back to itself, so it keeps its place in the order."""
    goes_on = graph.outcomes == GOES_ON
    counts = np.where(goes_on, graph.rules.cells - graph.plies.astype(int), 1)
    parents = np.arange(len(graph)).repeat(counts)
    is_move = goes_on.take(parents)
    children = parents.copy()
    cells = np.full(len(parents), NO_MOVE, np.int8)
    children[is_move] = np.concatenate([layer.children.T.ravel() for layer in graph.layers])
    cells[is_move] = np.concatenate([layer.moves.T.ravel() for layer in graph.layers])
    is_mistake = graph.values.take(parents) != graph.values.take(children)
    moves = Segment.of_one_ply(graph.rules, cells, is_mistake * graph.plies.take(children))
    return Edges(moves, children, counts)


def _members(sizes: Array, groups: Array) -> tuple[Array, Array]:
    """Items lie in groups of `sizes`, end to end. Gives the chosen groups' sizes and their items.

    With sizes [2, 3], the groups [1, 0] have the sizes [3, 2] and the items [2, 3, 4, 0, 1].
    No chosen group may be empty.
    """
    counts = sizes.take(groups)
    firsts = (sizes.cumsum() - sizes).take(groups)
    lasts = firsts + counts - 1
    # The items count up by one, except for a jump from each group's last to the next one's first.
    steps = np.ones(counts.sum(), np.intp)
    steps[counts.cumsum() - counts] = firsts - np.append(0, lasts[:-1])
    return counts, steps.cumsum(out=steps)

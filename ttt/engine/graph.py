"""The position graph, built a ply at a time, and the sweeps that solve and count on it."""

from collections.abc import Callable
from functools import cached_property
from math import factorial
from threading import Condition
from typing import NamedTuple

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.bitboards import GOES_ON, Array, Symmetry
from ttt.engine.ply import Ply
from ttt.rules import Rules

FOLDED, UNFOLDED = True, False
VALUE_OF_OUTCOME = np.array([1, -1, 0, 0], np.int8)  # for X, O, DRAW and lastly GOES_ON
MAX_CACHED_POSITIONS = 12_000_000
_LEAST_CHARGE = 20_000  # what a tiny graph counts for, so that their number is bounded too
_QUICK_CELLS = 12
_CHUNK = 250_000  # positions whose children are in memory at once
_WORTH_A_TABLE = 0.25  # keys to find, as a share of all the integers that could be a key


class Layer(NamedTuple):
    """The nodes of one ply. `live` are those where the game goes on.

    Column i of `moves` holds the cells that `live[i]` can play, and of `children` their nodes.
    """

    ply: int
    nodes: slice
    live: Array
    moves: Array
    children: Array


class Graph:
    """Every position that can follow `root`. `keys`, `outcomes` and so on have an item a node.

    With `fold`, positions that a symmetry of the root maps onto each other are one node.
    """

    def __init__(self, root: Board, fold: bool) -> None:
        bitboards.require_small(root.rules)
        self.rules = root.rules
        self.symmetries = _symmetries_of(root) if fold else [root.rules.symmetries[0]]
        self.layers: list[Layer] = []
        keys = []
        outcomes = []
        ply = Ply.of(root)
        start = 0
        while len(ply):
            stop = start + len(ply)
            live = np.flatnonzero(ply.goes_on)
            parents = ply.with_keys(ply.keys.take(live))
            following, children = _number(parents.folded_after(self.symmetries), first=stop)
            nodes = slice(start, stop)
            self.layers.append(Layer(ply.number, nodes, start + live, parents.cells, children))
            keys.append(ply.keys)
            outcomes.append(ply.outcomes)
            ply = ply.followed_by(following)
            start = stop
        self.keys: Array = np.concatenate(keys)
        self.outcomes: Array = np.concatenate(outcomes)

    def __len__(self) -> int:
        return len(self.keys)

    def locate(self, keys: Array) -> Array:
        """The node of each key, which must be a position that can follow the root."""
        if keys.size > _WORTH_A_TABLE * 4**self.rules.cells:
            return self._node_of_key.take(keys)
        codes, distinct = pd.factorize(keys.ravel())
        folded = bitboards.canonical(self.rules, self.symmetries, distinct)
        return np.searchsorted(self._ranks, _rank(folded)).take(codes).reshape(keys.shape)

    def look_up(self, per_node: Array, keys: Array) -> Array:
        """The item of `per_node` for each key."""
        if keys.size > _WORTH_A_TABLE * 4**self.rules.cells:
            return per_node.take(self._node_of_key).take(keys)
        return per_node.take(self.locate(keys))

    def back_up(self, values: Array, combine: Callable[[Layer, Array], Array]) -> Array:
        """Fill in `values` from the last ply back: `combine` makes parents' from children's."""
        for layer in reversed(self.layers[:-1]):
            values[layer.live] = combine(layer, values.take(layer.children, axis=0))
        return values

    @cached_property
    def plies(self) -> Array:
        return np.bitwise_count(self.keys).astype(np.int8)

    @cached_property
    def scores(self) -> Array:
        """The value of perfect play, times one more than the cells it leaves empty.

        One number thus ranks a win over a draw, a fast win over a slow one, and a slow loss
        over a fast one.
        """
        signs = VALUE_OF_OUTCOME.take(self.outcomes)
        return self.back_up(signs * (self.rules.cells + 1 - self.plies), best_for_mover)

    @cached_property
    def values(self) -> Array:
        return np.sign(self.scores)

    def plies_left(self, nodes: Array) -> Array:
        """How long perfect play lasts from these nodes."""
        left_empty = np.maximum(abs(self.scores.take(nodes)) - 1, 0)
        return self.rules.cells - self.plies.take(nodes) - left_empty  # type: ignore[no-any-return]

    @cached_property
    def games(self) -> Array:
        """How many games from each node end in each outcome: one row a node."""
        return self._total(np.ones(self.rules.cells + 1, np.int64))

    @cached_property
    def orders_by_ply(self) -> Array:
        """In how many orders the cells that are empty at each ply can be filled."""
        return np.array([factorial(empty) for empty in range(self.rules.cells, -1, -1)])

    @cached_property
    def orders(self) -> Array:
        """How many orders from each node end in each outcome: one row a node."""
        return self._total(self.orders_by_ply)

    def probabilities(self, nodes: Array) -> Array:
        """The random-play chance of each outcome from these nodes."""
        all_orders = self.orders_by_ply.take(self.plies.take(nodes))
        return self.orders.take(nodes, axis=0) / all_orders[:, None]

    def _total(self, weight_by_ply: Array) -> Array:
        """For each node and outcome, the sum over its games of the weight of their length."""
        # A 1 under each node's own outcome. GOES_ON is -1, and takes the last row: all zeros.
        totals = np.eye(4, 3, dtype=np.int64).take(self.outcomes, axis=0)
        for layer in self.layers:
            totals[layer.nodes] *= weight_by_ply[layer.ply]
        return self.back_up(totals, lambda _, children: children.sum(axis=0))

    @cached_property
    def _node_of_key(self) -> Array:
        """A table with a place for every key, which pays when there are about as many to find."""
        table = np.zeros(4**self.rules.cells, np.intp)
        for image in self.symmetries:
            table[bitboards.images(self.rules, image, self.keys)] = np.arange(len(self))
        return table

    @cached_property
    def _ranks(self) -> Array:
        return _rank(self.keys)


def best_for_mover(layer: Layer, children: Array) -> Array:
    """Minimax: X takes the highest of each column, O the lowest."""
    return children.min(axis=0) if layer.ply % 2 else children.max(axis=0)  # type: ignore[no-any-return]


def graph_of(rules: Rules) -> Graph:
    """The whole game with symmetry folded."""
    return graph_from(Board(rules=rules), FOLDED)


@cached(
    LRUCache(MAX_CACHED_POSITIONS, getsizeof=lambda graph: max(len(graph), _LEAST_CHARGE)),
    condition=Condition(),
)
def graph_from(root: Board, fold: bool, /) -> Graph:
    """A graph, built once and kept while it is among the most recently used."""
    return Graph(root, fold)


def is_at_hand(rules: Rules) -> bool:
    """Whether the whole game's graph is already built, or takes no time to build."""
    key = graph_from.cache_key(Board(rules=rules), FOLDED)
    return rules.cells <= _QUICK_CELLS or key in graph_from.cache  # type: ignore[operator]


def moves_that_keep(graph: Graph, measure: Array, keys: Array) -> Array:
    """For each position, a mask of the moves after which `measure` (values or scores) is equal."""
    masks = np.zeros(len(keys), np.int64)
    for start in range(0, len(keys), _CHUNK):
        chunk = keys[start : start + _CHUNK]
        nodes = graph.locate(chunk)
        plies = graph.plies.take(nodes)
        goes_on = graph.outcomes.take(nodes) == GOES_ON
        for number in pd.unique(plies[goes_on]).tolist():
            rows = np.flatnonzero(goes_on & (plies == number))
            ply = Ply(graph.rules, chunk[rows], number)
            keeps = measure.take(graph.locate(ply.after)) == measure.take(nodes[rows])
            masks[start + rows] = (ply.bits * keeps).sum(axis=0)
    return masks


def _symmetries_of(board: Board) -> list[Symmetry]:
    """The symmetries that leave the board as it is."""
    marks = list(str(board))
    return [image for image in board.rules.symmetries if [marks[n] for n in image] == marks]


def _rank(keys: Array) -> Array:
    """A number that sorts keys as the nodes are sorted: by ply, and then by key."""
    return np.bitwise_count(keys).astype(np.int64) << 32 | keys  # type: ignore[no-any-return]


def _number(keys: Array, first: int) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's place among them counted from `first`.

    This is np.unique with return_inverse, but one plain sort beats its argsort severalfold.
    """
    packed = keys.ravel() << 31  # each key carries its own index in the bits below it
    packed |= np.arange(len(packed))
    packed.sort()
    ordered = packed >> 31
    is_new = np.ones(len(packed), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    packed &= (1 << 31) - 1
    places = np.empty(len(packed), np.int32)
    places[packed] = is_new.cumsum(dtype=np.int32) + (first - 1)
    return ordered.compress(is_new), places.reshape(keys.shape)

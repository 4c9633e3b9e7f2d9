"""The position graph, built a ply at a time, and the sweeps that solve and count on it."""

from collections.abc import Callable, Iterator
from functools import cached_property
from math import factorial
from threading import Condition
from typing import NamedTuple

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array
from ttt.board import Board
from ttt.rules import Rules

MAX_CACHED_POSITIONS = 12_000_000


class Layer(NamedTuple):
    """The positions of one ply. Column i of `moves` and `children` belongs to `live[i]`."""

    ply: int
    nodes: slice
    live: Array
    moves: Array
    children: Array


class Graph:
    """Every position that can follow `root`, numbered by ply and then by key.

    With `fold`, positions that a symmetry of the root maps onto each other are one node.
    """

    def __init__(self, root: Board, fold: bool) -> None:
        self.rules = rules = root.rules
        bitboards.require_small(rules)
        marks = list(str(root))
        fixing = [image for image in rules.symmetries if [marks[n] for n in image] == marks]
        self.symmetries = fixing if fold else fixing[:1]
        self.layers: list[Layer] = []
        keys, start = np.array([root._key]), 0
        all_keys, all_outcomes = [], []
        while len(keys):
            ply, stop = root.ply + len(self.layers), start + len(keys)
            all_keys.append(keys)
            all_outcomes.append(bitboards.outcomes(rules, keys, ply))
            live = np.flatnonzero(all_outcomes[-1] == GOES_ON)
            parents = keys.take(live)
            bits = bitboards.empty_bits(rules, parents, ply)
            if len(self.symmetries) > 1:
                after = bitboards.canonical(rules, self.symmetries, parents, bits, ply)
            else:
                after = parents | bits << rules.cells * (ply & 1)
            keys, children = _number(after, first=stop)
            moves = bitboards.cells_of(bits)
            self.layers.append(Layer(ply, slice(start, stop), live + start, moves, children))
            start = stop
        self.keys: Array = np.concatenate(all_keys)
        self.outcomes: Array = np.concatenate(all_outcomes)

    def __len__(self) -> int:
        return len(self.keys)

    def locate(self, keys: Array) -> Array:
        """The node of each key, which must be a position that can follow the root."""
        if 4 * keys.size > 4**self.rules.cells:
            return bitboards.pick(self._node_of_key, keys)
        codes, distinct = pd.factorize(keys.ravel())
        folded = bitboards.canonical(self.rules, self.symmetries, distinct)
        return np.searchsorted(self._ranks, _rank(folded)).take(codes).reshape(keys.shape)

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
        signs = np.array([1, -1, 0, 0], np.int8).take(self.outcomes)
        return self.back_up(signs * (self.rules.cells + 1 - self.plies), best_for_mover)

    @cached_property
    def values(self) -> Array:
        return np.sign(self.scores)

    @cached_property
    def games(self) -> Array:
        """How many games from each node end in each outcome: one row a node."""
        return self._total(np.ones(self.rules.cells + 1, np.int64))

    @cached_property
    def probabilities(self) -> Array:
        """The random-play chance of each outcome from each node."""
        # Counting orders of all the empty cells keeps to integers until one last division.
        orders = np.array([factorial(n) for n in range(self.rules.cells, -1, -1)])
        return self._total(orders) / orders.take(self.plies)[:, None]  # type: ignore[no-any-return]

    @cached_property
    def paths(self) -> Array:
        """How many move sequences lead from the root to each node."""
        paths = np.ones(len(self), np.int64)
        for layer, following in self.steps():
            arriving = np.tile(paths.take(layer.live), len(layer.children))
            # bincount adds in floats, which is exact: 16! is far below 2**53.
            totals = np.bincount(layer.children.ravel(), arriving)
            paths[following.nodes] = totals[following.nodes]
        return paths

    def steps(self) -> Iterator[tuple[Layer, Layer]]:
        return zip(self.layers, self.layers[1:], strict=False)

    def _total(self, weight_by_ply: Array) -> Array:
        """For each node and outcome, the sum over its games of the weight of their length."""
        totals = np.eye(4, 3, dtype=np.int64).take(self.outcomes, axis=0)
        for layer in self.layers:
            totals[layer.nodes] *= weight_by_ply[layer.ply]
        return self.back_up(totals, lambda _, children: children.sum(axis=0))

    @cached_property
    def _node_of_key(self) -> Array:
        """A table with a place for every key, which pays when there are about as many to find."""
        table = np.zeros(4**self.rules.cells, np.intp)
        for image in self.symmetries:
            table[bitboards.canonical(self.rules, [image], self.keys)] = np.arange(len(self))
        return table

    @cached_property
    def _ranks(self) -> Array:
        return _rank(self.keys)


def best_for_mover(layer: Layer, children: Array) -> Array:
    """Minimax: X takes the highest of each column, O the lowest."""
    return children.min(axis=0) if layer.ply & 1 else children.max(axis=0)  # type: ignore[no-any-return]


def graph_of(rules: Rules) -> Graph:
    """The whole game with symmetry folded."""
    return graph_from(Board(rules=rules), True)


@cached(
    # Tiny graphs are charged a minimum, so that their number is bounded too.
    LRUCache(MAX_CACHED_POSITIONS, getsizeof=lambda graph: max(len(graph), 20_000)),
    condition=Condition(),
)
def graph_from(root: Board, fold: bool, /) -> Graph:
    """A graph, built once and kept while it is among the most recently used."""
    return Graph(root, fold)


def _rank(keys: Array) -> Array:
    return np.bitwise_count(keys).astype(np.int64) << 32 | keys  # type: ignore[no-any-return]


def _number(keys: Array, first: int) -> tuple[Array, Array]:
    """The distinct keys in order, and each key's place among them counted from `first`.

    This is np.unique with return_inverse, but one plain sort beats its argsort severalfold.
    """
    packed = keys.ravel() << 31
    packed |= np.arange(len(packed))
    packed.sort()
    ordered = packed >> 31
    is_new = np.ones(len(packed), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    packed &= (1 << 31) - 1
    places = np.empty(len(packed), np.int32)
    places[packed] = is_new.cumsum(dtype=np.int32) + (first - 1)
    return ordered.compress(is_new), places.reshape(keys.shape)

"""The transposition table: what is known of nodes that another order of moves has reached."""

from collections.abc import Callable, Hashable
from math import inf
from typing import Any

from ttt.search.tracing import bound_of


class Table:
    """Keeps a lower and an upper bound on each node's score. They are equal once it is exact."""

    def __init__(self, key: Callable[[Any], Hashable]) -> None:
        self.key, self.hits = key, 0
        self.bounds: dict[Hashable, tuple[float, float]] = {}

    def recall(self, node: Any, depth: int, alpha: float, beta: float) -> tuple[float, str] | None:
        """A score and its kind of bound, if that settles this window."""
        low, high = self.bounds.get((self.key(node), depth), (-inf, inf))
        if low < high and low < beta and high > alpha:
            return None
        self.hits += 1
        score = low if low >= beta else high
        return score, "exact" if low == high else bound_of(score, alpha, beta)

    def remember(self, node: Any, depth: int, score: float, bound: str) -> None:
        key = self.key(node), depth
        low, high = self.bounds.get(key, (-inf, inf))
        self.bounds[key] = low if bound == "upper" else score, high if bound == "lower" else score

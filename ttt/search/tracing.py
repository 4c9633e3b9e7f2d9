"""What can be laid over the bare search: the steps of a trace, and a transposition table."""

from collections.abc import Callable, Hashable
from math import inf
from typing import Any, NamedTuple


class Step(NamedTuple):
    """One event of a search, at the node that `path` leads to from the root.

    `kind` is "enter" (the node is opened), "leaf" (it is scored), "hit" (the table answers),
    "update" (a child has returned), "cut" (the moves in `skipped` are pruned) or "exit".

    >>> [step.kind for step in ttt.search.minimax([3, 5], trace=True).trace]
    ['enter', 'leaf', 'update', 'leaf', 'update', 'exit']
    """

    kind: str
    path: tuple[int, ...]
    node: Any
    alpha: float
    beta: float
    score: float | None = None
    bound: str = "exact"
    move: int | None = None
    skipped: tuple[int, ...] = ()


def bound_of(score: float, alpha: float, beta: float) -> str:
    """Whether a score found with this window is "exact", or an "upper" or a "lower" bound."""
    if -inf < score <= alpha:
        return "upper"
    return "lower" if beta <= score < inf else "exact"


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

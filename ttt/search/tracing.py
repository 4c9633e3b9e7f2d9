"""The search with its extras: a trace of every step, a transposition table, and other windows."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple

from ttt.errors import TooLargeError
from ttt.search.problems import Problem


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
        self.key = key
        self.hits = 0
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
        if bound != "upper":
            low = score
        if bound != "lower":
            high = score
        self.bounds[key] = low, high


@dataclass
class SearchWithExtras:
    """The algorithm of `algorithm.Search`. `path` is the moves from the root to a node."""

    problem: Problem
    max_nodes: int
    prune: bool
    cache: bool
    trace: bool = False
    fail_soft: bool = True
    fresh_window: bool = False

    def __post_init__(self) -> None:
        self.table = Table(self.problem.key)
        self.steps: list[Step] = []
        self.nodes = self.leaves = self.cutoffs = 0
        self.move: int | None = None

    def visit(self, node: Any, depth: int, alpha: float, beta: float, path: Any = ()) -> float:
        """The node's score: its own if it is a leaf, the table's if that will do, or its moves'."""
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise too_many_nodes(self.max_nodes)

        score = self.problem.score(node, depth)
        if score is not None:
            self.leaves += 1
            self._note("leaf", path, node, alpha, beta, score)
            return score

        known = self.table.recall(node, depth, alpha, beta) if self.cache else None
        if known:
            score, bound = known
            self._note("hit", path, node, alpha, beta, score, bound)
            return score

        return self._try_moves(node, depth, alpha, beta, path)

    def _try_moves(self, node: Any, depth: int, alpha: float, beta: float, path: Any) -> float:
        self._note("enter", path, node, alpha, beta)
        maximising = depth % 2 == self.problem.max_parity
        narrows = self.prune and not (self.fresh_window and depth == 0)
        moves = self.problem.moves(node, depth)
        best = -inf if maximising else inf
        best_move = moves[0]
        low, high = alpha, beta  # the window as it narrows; the first one says what is a bound

        for tried, move in enumerate(moves, 1):
            child = self.problem.child(node, move)
            score = self.visit(child, depth + 1, low, high, (*path, move))
            is_better = score > best if maximising else score < best
            if is_better:
                best, best_move = score, move
            if narrows and maximising:
                low = max(low, best)
            elif narrows:
                high = min(high, best)
            self._note("update", path, node, low, high, best, move=best_move)
            if low >= high and tried < len(moves):
                self.cutoffs += 1
                self._note("cut", path, node, low, high, best, skipped=tuple(moves[tried:]))
                break

        if not self.fail_soft:
            best = max(alpha, min(best, beta))
        bound = bound_of(best, alpha, beta)
        if self.cache:
            self.table.remember(node, depth, best, bound)
        self._note("exit", path, node, low, high, best, bound, best_move)
        self.move = best_move
        return best

    def _note(self, *fields: Any, **named: Any) -> None:
        if self.trace:
            self.steps.append(Step(*fields, **named))


def too_many_nodes(max_nodes: int) -> TooLargeError:
    advice = "Give a depth, use cache=True or ttt.solve, or raise max_nodes."
    message = f"the search passed max_nodes={max_nodes:,}. {advice}"
    return TooLargeError(message, options={"max_nodes": ()})

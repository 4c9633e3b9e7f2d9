"""What can be laid over the bare search: a trace of its steps, and a transposition table."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import Any, NamedTuple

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


@dataclass
class _OpenNode:
    node: Any
    alpha: float
    beta: float
    narrows: bool  # whether its children's scores narrow its window
    maximising: bool
    best: float
    moves: Sequence[int] = ()
    tried: int = 0
    best_place: int = 0  # in `moves`


class Tracer:
    """Is told when a node is entered and what it scores. The other steps follow from those."""

    def __init__(self, problem: Problem, alpha: float, beta: float) -> None:
        self.problem, self.first_window = problem, (alpha, beta)
        self.steps: list[Step] = []
        self.open: list[_OpenNode] = []  # from the root down

    def watched(self) -> Problem:
        """The same problem, which tells the tracer of each leaf and each list of moves."""

        def score(node: Any, depth: int) -> float | None:
            if (found := self.problem.score(node, depth)) is not None:
                self.settle("leaf", node, found, "exact")
            return found

        def moves(node: Any, depth: int) -> Sequence[int]:
            self.open[-1].moves = self.problem.moves(node, depth)
            return self.open[-1].moves

        return replace(self.problem, score=score, moves=moves)

    def enter(self, node: Any, narrows: bool) -> None:
        self.steps.append(Step("enter", self._path(), node, *self._window()))
        maximising = len(self.open) % 2 == self.problem.max_parity
        best = -inf if maximising else inf
        self.open.append(_OpenNode(node, *self._window(), narrows, maximising, best))

    def leave(self, score: float, bound: str) -> None:
        done = self.open.pop()
        state = self._path(), done.node, done.alpha, done.beta
        if skipped := tuple(done.moves[done.tried :]):
            self.steps.append(Step("cut", *state, done.best, skipped=skipped))
        self.steps.append(Step("exit", *state, score, bound, done.moves[done.best_place]))
        self._update_parent(score)

    def settle(self, kind: str, node: Any, score: float, bound: str) -> None:
        """A node that is scored without trying its moves."""
        self.steps.append(Step(kind, self._path(), node, *self._window(), score, bound))
        self._update_parent(score)

    def _update_parent(self, score: float) -> None:
        if not self.open:
            return
        parent = self.open[-1]
        if score > parent.best if parent.maximising else score < parent.best:
            parent.best, parent.best_place = score, parent.tried
        if parent.narrows and parent.maximising:
            parent.alpha = max(parent.alpha, parent.best)
        elif parent.narrows:
            parent.beta = min(parent.beta, parent.best)
        state = self._path()[:-1], parent.node, parent.alpha, parent.beta
        self.steps.append(Step("update", *state, parent.best, move=parent.moves[parent.best_place]))
        parent.tried += 1

    def _path(self) -> tuple[int, ...]:
        return tuple(each.moves[each.tried] for each in self.open)

    def _window(self) -> tuple[float, float]:
        return (self.open[-1].alpha, self.open[-1].beta) if self.open else self.first_window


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

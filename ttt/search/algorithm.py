"""The recursion. Minimax is alpha-beta that never narrows its window."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import Any, NamedTuple

from ttt.errors import TooLargeError, require_whole
from ttt.search.ordering import Order, Orderer, orderer
from ttt.search.problems import Evaluation, Problem, pose

MAX_NODES = 5_000_000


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


@dataclass(frozen=True)
class Result:
    """What a search found and what it cost.

    `score` is the number backed up to the root, and `bound` says whether it is "exact" or only
    a "lower" or "upper" bound. `value` is the same, except that for a board searched to the
    end it is always +1, 0 or -1. `nodes` includes the root, the leaves and the table's `hits`.
    `cutoffs` counts the cuts that skipped at least one move.

    >>> ttt.search.alphabeta([[3, 12, 8], [2, 4, 6], [14, 5, 2]])
    Result(value=3, move=0, nodes=11, leaves=7, cutoffs=1, hits=0, score=3, bound='exact')
    """

    value: float
    move: int | None
    nodes: int
    leaves: int
    cutoffs: int
    hits: int
    score: float
    bound: str
    trace: list[Step] | None = field(repr=False)


def minimax(
    root: Any = None,
    *,
    order: Order = "natural",
    seed: int = 0,
    prefer_faster: bool = False,
    cache: bool = False,
    symmetry: bool = False,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    trace: bool = False,
    max_nodes: int = MAX_NODES,
) -> Result:
    """Search every move from a board, or from a textbook tree given as nested lists.

    X is MAX, and so is a textbook tree's root. Of equally good moves, the first tried is chosen.

    - `order`: "natural", "centre", "best", "worst", "random" (with `seed`), a list of cells to
      try first, or a function from a node to its moves.
    - `prefer_faster`: a win scores one more for each cell left empty.
    - `cache`: keep a transposition table.
    - `symmetry`: skip moves that mirror an earlier one; with `cache`, share table entries instead.
    - `depth`, `evaluate`: stop that many plies down and score by `evaluate`, or by `line_score`.
    - `trace`: keep every Step. `max_nodes`: past this many, raise TooLargeError.

    >>> result = ttt.search.minimax("XXOO.XO..")
    >>> result.value, result.move, result.leaves
    (1, 4, 6)
    """
    problem = pose(root, depth, evaluate, prefer_faster, symmetry)
    search = _Search(problem, max_nodes, cache=cache, symmetry=symmetry, prune=False)
    return search.run(order, seed, (-inf, inf), trace)


def alphabeta(
    root: Any = None,
    *,
    order: Order = "natural",
    seed: int = 0,
    fail_soft: bool = True,
    window: tuple[float, float] = (-inf, inf),
    fresh_window: bool = False,
    prefer_faster: bool = False,
    cache: bool = False,
    symmetry: bool = False,
    depth: int | None = None,
    evaluate: Evaluation | None = None,
    trace: bool = False,
    max_nodes: int = MAX_NODES,
) -> Result:
    """Minimax that skips the rest of a node's moves once alpha >= beta.

    Besides the options of `minimax`:

    - `fail_soft`: return the best score seen even outside the window; False clamps it.
    - `window`: the first (alpha, beta).
    - `fresh_window`: search each root move with the first window, not a narrowed one.

    >>> ttt.search.alphabeta().nodes, ttt.search.alphabeta(order="centre").nodes
    (18297, 7275)
    """
    if len(window) != 2 or not window[0] < window[1]:
        raise ValueError(f"window must be (alpha, beta) with alpha < beta, not {window!r}")
    problem = pose(root, depth, evaluate, prefer_faster, symmetry)
    search = _Search(problem, max_nodes, cache, symmetry, True, fail_soft, fresh_window)
    return search.run(order, seed, window, trace)


@dataclass
class _Search:
    problem: Problem
    max_nodes: int
    cache: bool
    symmetry: bool
    prune: bool
    fail_soft: bool = True
    fresh_window: bool = False

    def __post_init__(self) -> None:
        require_whole("max_nodes", self.max_nodes, 1)
        _, self.max_first, self.moves, self.child, self.score, self.key, _ = self.problem
        self.nodes = self.leaves = self.cutoffs = self.hits = 0
        self.table: dict[Hashable, tuple[float, float]] = {}  # a lower and an upper bound
        self.order: Orderer | None = None
        self.trace: list[Step] | None = None
        self.path: list[int] = []
        self.root_move: int | None = None

    def visit(self, node: Any, depth: int, alpha: float, beta: float) -> float:
        """The node's score: exact strictly inside (alpha, beta), otherwise only a bound."""
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise TooLargeError(
                f"the search passed max_nodes={self.max_nodes:,}. "
                "Give a depth, use cache=True or ttt.solve, or raise max_nodes."
            )
        tracing = self.trace is not None
        score = self.score(node, depth)
        if score is not None:
            self.leaves += 1
            if tracing:
                self.record("leaf", node, alpha, beta, score)
            return score
        if self.cache and (score := self.recall(node, depth, alpha, beta)) is not None:
            return score
        if tracing:
            self.record("enter", node, alpha, beta)

        first_alpha, first_beta = alpha, beta
        maximising = self.max_first != depth % 2
        narrowing = self.prune and (depth > 0 or not self.fresh_window)
        moves = self.order(node, depth) if self.order else self.moves(node)
        if self.symmetry and not self.cache:
            moves = self.without_mirrors(node, moves)
        best, best_move = -inf if maximising else inf, moves[0]
        for move in moves:
            if tracing:
                self.path[depth:] = [move]
            score = self.visit(self.child(node, move), depth + 1, alpha, beta)
            if maximising and score > best:
                best, best_move = score, move
                if narrowing and best > alpha:
                    alpha = best
            elif not maximising and score < best:
                best, best_move = score, move
                if narrowing and best < beta:
                    beta = best
            if tracing:
                self.path.pop()
                self.record("update", node, alpha, beta, best, move=best_move)
            if alpha >= beta and move != moves[-1]:
                self.cutoffs += 1
                if tracing:
                    skipped = tuple(moves[moves.index(move) + 1 :])
                    self.record("cut", node, alpha, beta, best, skipped=skipped)
                break

        if not self.fail_soft:
            best = max(first_alpha, min(best, first_beta))
        if self.cache:
            self.remember(node, depth, best, _bound(best, first_alpha, first_beta))
        if tracing:
            bound = _bound(best, first_alpha, first_beta)
            self.record("exit", node, alpha, beta, best, bound, best_move)
        self.root_move = best_move  # the root is the last node to return
        return best

    def recall(self, node: Any, depth: int, alpha: float, beta: float) -> float | None:
        """A stored score, if it settles this window. A bound settles only some windows."""
        low, high = self.table.get((self.key(node), depth), (-inf, inf))
        if low < high and low < beta and high > alpha:
            return None
        self.hits += 1
        score = low if low >= beta else high
        if self.trace is not None:
            bound = "exact" if low == high else _bound(score, alpha, beta)
            self.record("hit", node, alpha, beta, score, bound)
        return score

    def remember(self, node: Any, depth: int, score: float, bound: str) -> None:
        key = self.key(node), depth
        low, high = self.table.get(key, (-inf, inf))
        self.table[key] = low if bound == "upper" else score, high if bound == "lower" else score

    def without_mirrors(self, node: Any, moves: Any) -> list[int]:
        first_move_to: dict[Hashable, int] = {}
        for move in moves:
            first_move_to.setdefault(self.key(self.child(node, move)), move)
        return list(first_move_to.values())

    def record(self, kind: str, *details: Any, **more: Any) -> None:
        assert self.trace is not None
        self.trace.append(Step(kind, tuple(self.path), *details, **more))

    def run(self, order: Order, seed: int, window: tuple[float, float], trace: bool) -> Result:
        # Best and worst order need the answer in advance; that search's nodes are not counted.
        oracle = _Search(self.problem, self.max_nodes, cache=True, symmetry=False, prune=False)
        self.order = orderer(self.problem, order, seed, partial(oracle.visit, alpha=-inf, beta=inf))
        self.trace = [] if trace else None
        score = self.visit(self.problem.root, 0, *window)
        value = (score > 0) - (score < 0) if self.problem.decisive else score
        bound = "exact" if self.root_move is None else _bound(score, *window)
        counts = self.nodes, self.leaves, self.cutoffs, self.hits
        return Result(value, self.root_move, *counts, score, bound, self.trace)


def _bound(score: float, alpha: float, beta: float) -> str:
    if -inf < score <= alpha:
        return "upper"
    return "lower" if beta <= score < inf else "exact"

"""Minimax and alpha-beta. `Search` is the bare algorithm; all below it is optional."""

from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any

from ttt.errors import TooLargeError, require_whole
from ttt.search.problems import Evaluation, Order, Problem, orderer, pose, without_mirrors
from ttt.search.tracing import Step, Table, bound_of

MAX_NODES = 5_000_000


class Search:
    """MAX wants the score high and MIN wants it low. They take turns, one level each.

    Alpha is the score that MAX is already sure of, and beta the score that MIN is sure of.
    """

    def __init__(self, problem: Problem, prune: bool, max_nodes: int) -> None:
        self.moves, self.child, self.score = problem.moves, problem.child, problem.score
        self.max_parity = problem.max_parity  # MAX moves where depth % 2 equals this
        self.max_nodes = max_nodes
        self.try_moves = self.alphabeta if prune else self.minimax
        self.nodes = self.leaves = self.cutoffs = 0
        self.move: int | None = None  # of the last node to return, which in the end is the root

    def visit(self, node: Any, depth: int, alpha: float, beta: float) -> float:
        """The node's score: exact strictly between alpha and beta, otherwise only a bound."""
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise _too_many(self.max_nodes)
        score = self.score(node, depth)
        if score is None:
            score, self.move = self.try_moves(node, depth, alpha, beta)
        else:
            self.leaves += 1
        return score

    def minimax(self, node: Any, depth: int, alpha: float, beta: float) -> tuple[float, int]:
        """The best score among all the node's moves, and the first move that gets it."""
        maximising, moves = depth % 2 == self.max_parity, self.moves(node, depth)
        best, best_move = -inf if maximising else inf, moves[0]
        for move in moves:
            score = self.visit(self.child(node, move), depth + 1, alpha, beta)
            if score > best if maximising else score < best:
                best, best_move = score, move
        return best, best_move

    def alphabeta(self, node: Any, depth: int, alpha: float, beta: float) -> tuple[float, int]:
        """The same, but it stops once one side is sure to avoid this node."""
        maximising, moves = depth % 2 == self.max_parity, self.moves(node, depth)
        best, best_move = -inf if maximising else inf, moves[0]
        for move in moves:
            score = self.visit(self.child(node, move), depth + 1, alpha, beta)
            if maximising and score > best:
                best, best_move = score, move
                alpha = best if best > alpha else alpha
            elif not maximising and score < best:
                best, best_move = score, move
                beta = best if best < beta else beta
            if alpha >= beta:
                if move != moves[-1]:  # some move is really skipped
                    self.cutoffs += 1
                break
        return best, best_move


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
    first: str | None = None,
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

    X is MAX. Of equally good moves, the first tried is chosen.

    - `first`: "MIN" if that moves at a textbook tree's root; by default MAX does.
    - `order`: "natural", "centre", "best", "worst", "random" (with `seed`), a list of cells to
      try first, or a function from a node to its moves.
    - `prefer_faster`: a win scores one more for each cell left empty.
    - `cache`: keep a transposition table.
    - `symmetry`: skip moves that mirror an earlier one; with `cache`, share table entries instead.
    - `depth`, `evaluate`: stop that many plies down and score by `evaluate`, or by `line_score`.
    - `trace`: keep every Step. `max_nodes`: past this many, raise TooLargeError.

    The root counts as a node. Scores are +1, 0 and -1, but under a depth limit a win scores `WIN`.
    With `symmetry`, an evaluation must score mirror images alike.

    >>> result = ttt.search.minimax("XXOO.XO..")
    >>> result.value, result.move, result.leaves
    (1, 4, 6)
    """
    problem = pose(root, first, depth, evaluate, prefer_faster, symmetry)
    problem = _ordered(problem, order, seed, symmetry and not cache, max_nodes)
    return _run(_SearchWithExtras(problem, max_nodes, prune=False, cache=cache, trace=trace))


def alphabeta(
    root: Any = None,
    *,
    first: str | None = None,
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
    problem = pose(root, first, depth, evaluate, prefer_faster, symmetry)
    problem = _ordered(problem, order, seed, symmetry and not cache, max_nodes)
    search = _SearchWithExtras(problem, max_nodes, True, cache, trace, fail_soft, fresh_window)
    return _run(search, window)


SEARCHES: dict[str, Any] = {"minimax": minimax, "alphabeta": alphabeta}


@dataclass
class _SearchWithExtras:
    """The same search as one loop, which can also keep a table and a trace, and vary the window."""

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

    def note(self, *step: Any) -> None:
        if self.trace:
            self.steps.append(Step(*step))

    def visit(self, node: Any, depth: int, alpha: float, beta: float, path: Any = ()) -> float:
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise _too_many(self.max_nodes)
        if (score := self.problem.score(node, depth)) is not None:
            self.leaves += 1
            self.note("leaf", path, node, alpha, beta, score)
            return score
        if self.cache and (known := self.table.recall(node, depth, alpha, beta)):
            self.note("hit", path, node, alpha, beta, *known)
            return known[0]

        self.note("enter", path, node, alpha, beta)
        maximising, moves = depth % 2 == self.problem.max_parity, self.problem.moves(node, depth)
        narrows = self.prune and not (self.fresh_window and depth == 0)
        best, best_move, low, high = -inf if maximising else inf, moves[0], alpha, beta
        for tried, move in enumerate(moves, 1):
            score = self.visit(self.problem.child(node, move), depth + 1, low, high, (*path, move))
            if score > best if maximising else score < best:
                best, best_move = score, move
            if narrows:
                low, high = (max(low, best), high) if maximising else (low, min(high, best))
            self.note("update", path, node, low, high, best, "exact", best_move)
            if low >= high and (skipped := tuple(moves[tried:])):
                self.cutoffs += 1
                self.note("cut", path, node, low, high, best, "exact", None, skipped)
                break

        score, self.move = best if self.fail_soft else max(alpha, min(best, beta)), best_move
        if self.cache:
            self.table.remember(node, depth, score, bound_of(score, alpha, beta))
        self.note("exit", path, node, low, high, score, bound_of(score, alpha, beta), best_move)
        return score


def _ordered(
    problem: Problem, order: Order, seed: int, skip_mirrors: bool, max_nodes: int
) -> Problem:
    # Best and worst order need the answer in advance; that search's nodes are not counted.
    oracle = _SearchWithExtras(problem, max_nodes, prune=False, cache=True)
    moves = orderer(problem, order, seed, partial(oracle.visit, alpha=-inf, beta=inf))
    return replace(problem, moves=without_mirrors(problem, moves) if skip_mirrors else moves)


def _run(extras: _SearchWithExtras, window: tuple[float, float] = (-inf, inf)) -> Result:
    require_whole("max_nodes", extras.max_nodes, 1)
    needed = extras.cache or extras.trace or extras.fresh_window or not extras.fail_soft
    search = extras if needed else Search(extras.problem, extras.prune, extras.max_nodes)
    score = search.visit(extras.problem.root, 0, *window)
    return Result(
        value=(score > 0) - (score < 0) if extras.problem.decisive else score,
        move=search.move,
        nodes=search.nodes,
        leaves=search.leaves,
        cutoffs=search.cutoffs,
        hits=extras.table.hits,
        score=score,
        bound="exact" if search.move is None else bound_of(score, *window),
        trace=extras.steps if extras.trace else None,
    )


def _too_many(max_nodes: int) -> TooLargeError:
    advice = "Give a depth, use cache=True or ttt.solve, or raise max_nodes."
    message = f"the search passed max_nodes={max_nodes:,}. {advice}"
    return TooLargeError(message, options={"max_nodes": ()})

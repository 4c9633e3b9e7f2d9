"""Minimax and alpha-beta. `Search` is the bare algorithm, and `tracing` has it with extras."""

from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Any

from ttt.errors import require_whole
from ttt.search.problems import Evaluation, Order, Problem, orderer, pose, without_mirrors
from ttt.search.tracing import SearchWithExtras, Step, bound_of, too_many_nodes

MAX_NODES = 5_000_000


class Search:
    """MAX wants the score high and MIN wants it low. They take turns, one level each.

    Alpha is the score that MAX is already sure of, and beta the score that MIN is sure of.
    """

    def __init__(self, problem: Problem, prune: bool, max_nodes: int) -> None:
        self.moves = problem.moves
        self.child = problem.child
        self.score = problem.score
        self.max_parity = problem.max_parity  # MAX moves where depth % 2 equals this
        self.max_nodes = max_nodes
        self.try_moves = self.alphabeta if prune else self.minimax
        self.nodes = self.leaves = self.cutoffs = 0
        self.move: int | None = None  # of the last node to return, which in the end is the root

    def visit(self, node: Any, depth: int, alpha: float, beta: float) -> float:
        """The node's score: exact strictly between alpha and beta, otherwise only a bound."""
        self.nodes += 1
        if self.nodes > self.max_nodes:
            raise too_many_nodes(self.max_nodes)
        score = self.score(node, depth)
        if score is None:
            score, self.move = self.try_moves(node, depth, alpha, beta)
        else:
            self.leaves += 1
        return score

    def minimax(self, node: Any, depth: int, alpha: float, beta: float) -> tuple[float, int]:
        """The best score among all the node's moves, and the first move that gets it."""
        maximising = depth % 2 == self.max_parity
        moves = self.moves(node, depth)
        best = -inf if maximising else inf
        best_move = moves[0]
        for move in moves:
            score = self.visit(self.child(node, move), depth + 1, alpha, beta)
            is_better = score > best if maximising else score < best
            if is_better:
                best, best_move = score, move
        return best, best_move

    def alphabeta(self, node: Any, depth: int, alpha: float, beta: float) -> tuple[float, int]:
        """The same, but it stops once one side is sure to avoid this node."""
        maximising = depth % 2 == self.max_parity
        moves = self.moves(node, depth)
        best = -inf if maximising else inf
        best_move = moves[0]
        for move in moves:
            score = self.visit(self.child(node, move), depth + 1, alpha, beta)
            if maximising and score > best:
                best, best_move = score, move
                if best > alpha:
                    alpha = best
            elif not maximising and score < best:
                best, best_move = score, move
                if best < beta:
                    beta = best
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
    return _run(SearchWithExtras(problem, max_nodes, prune=False, cache=cache, trace=trace))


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

    `cutoffs` counts only the cuts that skip a move. Besides the options of `minimax`:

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
    search = SearchWithExtras(
        problem,
        max_nodes,
        prune=True,
        cache=cache,
        trace=trace,
        fail_soft=fail_soft,
        fresh_window=fresh_window,
    )
    return _run(search, window)


SEARCHES: dict[str, Any] = {"minimax": minimax, "alphabeta": alphabeta}


def _ordered(
    problem: Problem, order: Order, seed: int, skip_mirrors: bool, max_nodes: int
) -> Problem:
    # Best and worst order need the answer in advance; that search's nodes are not counted.
    oracle = SearchWithExtras(problem, max_nodes, prune=False, cache=True)
    moves = orderer(problem, order, seed, partial(oracle.visit, alpha=-inf, beta=inf))
    return replace(problem, moves=without_mirrors(problem, moves) if skip_mirrors else moves)


def _run(extras: SearchWithExtras, window: tuple[float, float] = (-inf, inf)) -> Result:
    require_whole("max_nodes", extras.max_nodes, 1)
    # The bare search is the faster, so it runs whenever no extra is wanted.
    needed = extras.cache or extras.trace or extras.fresh_window or not extras.fail_soft
    search = extras if needed else Search(extras.problem, extras.prune, extras.max_nodes)
    score = search.visit(extras.problem.root, 0, *window)
    return Result(
        value=_sign(score) if extras.problem.decisive else score,
        move=search.move,
        nodes=search.nodes,
        leaves=search.leaves,
        cutoffs=search.cutoffs,
        hits=extras.table.hits,
        score=score,
        bound="exact" if search.move is None else bound_of(score, *window),
        trace=extras.steps if extras.trace else None,
    )


def _sign(score: float) -> int:
    return (score > 0) - (score < 0)

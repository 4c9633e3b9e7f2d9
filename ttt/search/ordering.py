"""The order in which a search tries the moves."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from random import Random
from typing import Any

from ttt.board import Board
from ttt.errors import require_choice
from ttt.search.problems import Problem

Order = str | Iterable[int] | Callable[[Any], Iterable[int]]
Orderer = Callable[[Any, int], Sequence[int]]
ORDERS = ("natural", "centre", "best", "worst", "random")
_ORDERS_KEPT = 8192


def orderer(
    problem: Problem, order: Order, seed: int, true_score: Callable[[Any, int], float]
) -> Orderer:
    """A function from a node and its depth to its moves in order."""
    moves = problem.moves
    if callable(order):
        arrange = order
        return lambda node, depth: _checked(list(arrange(node)), moves(node, depth), node)
    if isinstance(order, str):
        order = {"center": "centre"}.get(order, order)
        require_choice("order", order, ORDERS)
    if not isinstance(order, str) or order == "centre":
        ranks = {move: rank for rank, move in enumerate(_preferred(problem, order))}
        return lambda node, depth: sorted(
            moves(node, depth), key=lambda n: ranks.get(n, len(ranks))
        )
    if order == "random":
        random = Random(seed)
        return lambda node, depth: random.sample(legal := moves(node, depth), len(legal))

    def by_score(node: Any, depth: int) -> list[int]:
        maximising = depth % 2 == problem.max_parity
        return sorted(
            moves(node, depth),
            key=lambda move: true_score(problem.child(node, move), depth + 1),
            reverse=maximising == (order == "best"),
        )

    if order == "natural":
        return moves
    # A search meets the same board many times over. A textbook tree's lists cannot be keys.
    return lru_cache(_ORDERS_KEPT)(by_score) if isinstance(problem.root, Board) else by_score


def without_mirrors(problem: Problem, moves: Orderer) -> Orderer:
    """The same order, less each move that leads to a mirror image of an earlier one's board."""

    def distinct(node: Any, depth: int) -> list[int]:
        first_move_to: dict[Hashable, int] = {}
        for move in moves(node, depth):
            first_move_to.setdefault(problem.key(problem.child(node, move)), move)
        return list(first_move_to.values())

    return distinct


def _preferred(problem: Problem, order: Iterable[Any]) -> list[int]:
    """The user's list, or the cells by how many lines pass through them."""
    if not isinstance(problem.root, Board):
        if isinstance(order, str):
            raise ValueError("order='centre' needs a board, not a textbook tree")
        return list(order)
    rules = problem.root.rules
    if isinstance(order, str):
        return sorted(range(rules.cells), key=lambda cell: -len(rules.masks_through[cell]))
    cells = list(order)
    if len(set(cells)) < len(cells) or not set(cells) <= set(range(rules.cells)):
        raise ValueError(f"order must list different cells from 0 to {rules.cells - 1}: {cells}")
    return cells


def _checked(ordered: list[int], legal: Sequence[int], node: Any) -> list[int]:
    if len(ordered) != len(legal) or set(ordered) != set(legal):
        raise ValueError(f"order gave {ordered} for {node}, whose moves are {list(legal)}")
    return [int(move) for move in ordered]

"""What is searched, a board or a textbook tree, and the order in which its moves are tried."""

import reprlib
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from operator import attrgetter, getitem
from random import Random
from typing import Any

from ttt.board import Board, BoardLike
from ttt.errors import NotationError, TooLargeError, require_choice, require_whole
from ttt.rules import STANDARD, VALUES

WIN = 1_000_000
"""What a win scores under a depth limit, so that it outranks any evaluation."""

MAX_TREE_DEPTH = 200
ROLES = ("MAX", "MIN")

Evaluation = Callable[[Any], float]
Order = str | Iterable[int] | Callable[[Any], Iterable[int]]
Orderer = Callable[[Any, int], Sequence[int]]
ORDERS = ("natural", "centre", "best", "worst", "random")
_ORDERS_KEPT = 8192


@dataclass(frozen=True, slots=True)
class Problem:
    root: Any
    max_parity: int  # 0 if MAX moves at the root and at every even depth, 1 if MIN does
    moves: Callable[[Any, int], Sequence[int]]  # of a node at a depth
    child: Callable[[Any, int], Any]
    score: Callable[[Any, int], float | None]  # of a node at a depth; None unless it is a leaf
    key: Callable[[Any], Hashable]  # equal for nodes that count as the same
    decisive: bool  # whether scores are results of the game, whose sign is the value


def line_score(board: BoardLike) -> int:
    """The built-in evaluation: 3*X2 + X1 - (3*O2 + O1), where Xn lines hold n X and no O.

    Longer lines continue 1, 3, 6, 10 and so on. In misère the sign is reversed.

    >>> ttt.search.line_score("O...X....")
    1
    """
    board = board if isinstance(board, Board) else Board(board)
    os, xs = divmod(board.key, 1 << board.rules.cells)
    total: int = sum(
        line_weight((xs & line).bit_count(), (os & line).bit_count())
        for line in board.rules.line_masks.values()
    )
    return -total if board.rules.misere else total


def line_weight(xs: Any, os: Any) -> Any:
    """One line's part in `line_score`. It takes numbers or arrays."""
    return (xs * (xs + 1) * (os == 0) - os * (os + 1) * (xs == 0)) // 2


def pose(
    root: Any,
    first: str | None,
    depth: int | None,
    evaluate: Evaluation | None,
    prefer_faster: bool,
    symmetry: bool,
) -> Problem:
    if depth is not None:
        require_whole("depth", depth, 0)
    elif evaluate is not None:
        raise ValueError("evaluate is used at a depth limit, so give depth too")
    if is_textbook_tree(root):
        if prefer_faster or symmetry:
            raise ValueError("prefer_faster and symmetry need a board, not a textbook tree")
        return _tree_problem(_as_lists(root), first or "MAX", depth, evaluate)
    if first is not None:
        raise ValueError("first is for a textbook tree: on a board, the marks say who moves")
    return _board_problem(Board(root), depth, evaluate or line_score, prefer_faster, symmetry)


def _board_problem(
    root: Board, limit: int | None, evaluate: Evaluation, prefer_faster: bool, symmetry: bool
) -> Problem:
    empty = root.rules.cells - root.ply
    if limit is not None and limit >= empty:
        limit = None
    win = 1 if limit is None else WIN

    def score(board: Board, depth: int) -> float | None:
        if outcome := board.outcome:
            return VALUES[outcome] * (win + empty - depth if prefer_faster else win)
        return _checked(evaluate(board), board) if depth == limit else None

    def moves(board: Board, _: int) -> Sequence[int]:
        return board.legal_moves

    key = Board.canonical if symmetry else attrgetter("key")
    return Problem(root, root.ply % 2, moves, Board.play_unchecked, score, key, limit is None)


def _tree_problem(root: Any, first: str, limit: int | None, evaluate: Evaluation | None) -> Problem:
    def score(node: Any, depth: int) -> float | None:
        if not isinstance(node, list | tuple):
            return node  # type: ignore[no-any-return]
        if depth != limit:
            return None
        if evaluate is None:
            raise ValueError("a depth limit on a textbook tree needs evaluate=")
        return _checked(evaluate(node), node)

    require_choice("first", str(first).upper(), ROLES)
    _check_tree(root, 0, set())
    return Problem(
        root,
        ROLES.index(first.upper()),
        lambda node, _: range(len(node)),
        getitem,
        score,
        id,
        False,
    )


def is_textbook_tree(root: Any) -> bool:
    """Nested lists may also be a board's marks, but lists of numbers always make a tree."""
    is_array_of_numbers = getattr(root, "ndim", 0) and root.dtype.kind in "iuf"
    if is_array_of_numbers:
        is_nine_signs = root.size == STANDARD.cells and set(root.flat) <= {-1, 0, 1}
        return not is_nine_signs
    if not isinstance(root, list | tuple):
        return isinstance(root, Real)
    cells: list[Any] = []
    for row in root:
        cells.extend(row if isinstance(row, list | tuple) else [row])
    are_marks = all(cell is None or isinstance(cell, str) for cell in cells)
    return not (cells and are_marks)


def _as_lists(root: Any) -> Any:
    """An array, or a list of arrays, as plain lists."""
    if isinstance(root, list | tuple) and any(hasattr(each, "tolist") for each in root):
        return [_as_lists(each) for each in root]
    return root.tolist() if hasattr(root, "tolist") else root


def _check_tree(node: Any, depth: int, checked: set[tuple[int, int]]) -> None:
    if depth > MAX_TREE_DEPTH:
        raise TooLargeError(f"a textbook tree may be at most {MAX_TREE_DEPTH} levels deep")
    if isinstance(node, list | tuple) and node:
        if (id(node), depth) not in checked:  # [branch] * 3 repeats one list
            checked.add((id(node), depth))
            for child in node:
                _check_tree(child, depth + 1, checked)
    elif not isinstance(node, Real) or node != node:
        raise NotationError(
            f"cannot read {reprlib.repr(node)} in a textbook tree: "
            "each node is a number or a list of at least one node"
        )


def _checked(score: Any, node: Any) -> float:
    if not isinstance(score, Real) or score != score:
        raise ValueError(f"evaluate returned {score!r} for {node}, which is not a number")
    return score  # type: ignore[return-value]


def orderer(
    problem: Problem, order: Order, seed: int, true_score: Callable[[Any, int], float]
) -> Orderer:
    """A function from a node and its depth to its moves in order."""
    moves = problem.moves
    if callable(order):
        arrange = order
        return lambda node, depth: _checked_order(list(arrange(node)), moves(node, depth), node)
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
        return lambda node, depth: _shuffled(moves(node, depth), random)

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


def _shuffled(moves: Sequence[int], random: Random) -> list[int]:
    return random.sample(moves, len(moves))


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


def _checked_order(ordered: list[int], legal: Sequence[int], node: Any) -> list[int]:
    if len(ordered) != len(legal) or set(ordered) != set(legal):
        raise ValueError(f"order gave {ordered} for {node}, whose moves are {list(legal)}")
    return [int(move) for move in ordered]

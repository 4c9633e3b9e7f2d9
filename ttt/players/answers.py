"""What a player may answer, and the check of one answer."""

import reprlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf, prod
from numbers import Rational, Real
from typing import Any

from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at

Chance = Fraction | float
Player = Callable[[Board], Any]
PlayerLike = Player | Mapping[Any, Any]
_SCORES_ADVICE = (
    "To play by a number for each cell, use ttt.players.from_scores(player); for probabilities "
    "or counts, give it their logarithms and temperature=1."
)


def ask(player: Player, board: Board) -> dict[int, Chance]:
    """The player's answer on one board, checked, as a chance for each move."""
    return distribution(player(board), board)


def distribution(answer: Any, board: Board) -> dict[int, Chance]:
    if not isinstance(answer, Mapping):
        return {_legal(answer, board): Fraction(1)}
    weights = list(answer.values())
    numbers = all(isinstance(each, Real) and 0 <= float(each) < inf for each in weights)
    exact = all(isinstance(each, Rational) for each in weights)
    if not numbers or abs(sum(weights) - 1) > (0 if exact else 1e-6):
        raise IllegalMoveError(
            f"the weights {reprlib.repr(answer)} on {board} are not a distribution: "
            "they must be numbers of at least 0 that add up to 1. " + _SCORES_ADVICE
        )
    chances: dict[int, Chance] = {}
    total = sum(weights) if exact else sum(map(float, weights))
    for move, weight in answer.items():
        if weight:
            cell = _legal(move, board)
            chance = _fraction(weight) if exact else float(weight) / total
            chances[cell] = chances.get(cell, 0) + chance
    return chances


def _legal(move: Any, board: Board) -> int:
    cell = cell_at(move, board.rules)
    if cell is None and _has_a_number_a_cell(move, board):
        raise IllegalMoveError(f"{reprlib.repr(move)} is not a move on {board}. {_SCORES_ADVICE}")
    cell = move if cell is None else cell
    board.play(cell)
    return int(cell)


def _has_a_number_a_cell(answer: Any, board: Board) -> bool:
    if isinstance(answer, list | tuple):
        return len(answer) in (board.rules.cells, board.rules.rows, len(board.legal_moves))
    return prod(getattr(answer, "shape", ())) > 1


def _fraction(weight: Any) -> Fraction:
    return Fraction(int(weight.numerator), int(weight.denominator))

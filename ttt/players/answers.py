"""What a player may answer, and the check of one answer."""

import reprlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import inf
from numbers import Rational, Real
from typing import Any

from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at

Chance = Fraction | float
Player = Callable[[Board], Any]
PlayerLike = Player | Mapping[Any, Any]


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
            "they must be numbers of at least 0 that add up to 1"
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
    cell = move if cell is None else cell
    board.play(cell)
    return int(cell)


def _fraction(weight: Any) -> Fraction:
    return Fraction(int(weight.numerator), int(weight.denominator))

"""The positions on which a program shows whether it has understood the board that it was given."""

from collections import defaultdict
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from ttt import players
from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.notation import swap_marks
from ttt.rules import SIDES, Rules

_KINDS = 6  # for each side: it can win, it must block, or both
_OF_EACH_KIND = 3
_ORDINARY = 24
_LOOKED_AT = 6000  # positions, in search of the telling ones
_FEW_CELLS = range(3, 6)  # enough empty cells to leave a choice, and too few to search for long


class Probes(NamedTuple):
    """A program that understands the board takes a win, blocks one, and knows which is which."""

    telling: dict[Board, int | None]  # each with the one move that keeps the value, if there is one
    races: list[Board]  # those where both sides can win at once
    ordinary: list[Board]  # the quickest to search come first


def every_board(rules: Rules) -> list[Board]:
    keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
    return [Board.from_key(key, rules) for key in keys]


@cache
def probes_of(rules: Rules) -> Probes:
    going = [board for board in every_board(rules) if not board.outcome]
    boards = Random(0).sample(going, min(len(going), _LOOKED_AT))
    telling = _telling(boards)
    races = [board for board in telling if all(winning_cells(board, side) for side in SIDES)]
    for side in SIDES:
        if not any(board.turn == side for board in telling):  # as in a tiny game
            own = [board for board in boards if board.turn == side]
            telling |= dict.fromkeys(own[:_OF_EACH_KIND])

    # A list of nine is told from one of ten where only the first cell is left, or the last.
    ends = {b.legal_moves: b for b in going if b.legal_moves in [(0,), (rules.cells - 1,)]}
    openings = [board for board in going if board.ply <= 1]
    ordinary = sorted([*ends.values(), *boards[:_ORDINARY], *openings], key=lambda b: -b.ply)
    return Probes(telling, [] if rules.misere else races, ordinary)


def winning_cells(board: Board, side: str, after: int | None = None) -> set[int]:
    """Those that would complete a line for it, if need be `after` it has taken one more cell."""
    key = np.array(board.key)
    own = bitboards.marks(board.rules, key, SIDES.index(side))
    theirs = bitboards.marks(board.rules, key, SIDES.index(swap_marks(side)))
    if after is not None:
        own |= 1 << after
    mask = int(bitboards.winning_cells(board.rules, own, theirs))
    return {cell for cell in board.legal_moves if mask & (1 << cell)}


def _telling(boards: list[Board]) -> dict[Board, int | None]:
    """A few of each kind, each with another right move."""
    telling: dict[Board, int | None] = {}
    moves_of_kind = defaultdict[tuple[int, int, str], set[int]](set)
    for board in (board for board in boards if len(board.legal_moves) in _FEW_CELLS):
        waiting = swap_marks(board.turn)
        wins = winning_cells(board, board.turn)
        threats = winning_cells(board, waiting)
        moves = moves_of_kind[len(wins), len(threats), board.turn]
        if len(moves) == _OF_EACH_KIND or max(len(wins), len(threats)) != 1 or wins == threats:
            continue
        best, *as_good = players.perfect(board)
        # If blocking gave the waiting side a fork, it could win that way and not show its hand.
        could_fork = wins and threats and len(winning_cells(board, waiting, after=best)) > 1
        if not as_good and not could_fork and best not in moves:
            moves.add(best)
            telling[board] = best
        if len(telling) == _KINDS * _OF_EACH_KIND:
            break
    return telling

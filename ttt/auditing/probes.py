"""The positions on which a program shows whether it has understood the board that it was given."""

from collections import defaultdict
from functools import cache
from itertools import zip_longest
from random import Random
from typing import NamedTuple

import numpy as np

from ttt import players
from ttt.board import Board
from ttt.engine.bitboards import marks, winning_cells
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.rules import SIDES, Rules

KINDS = 6  # for each side: it can win, it must block, or both sides can win
_OF_EACH_KIND = 3
_ORDINARY = 24
_LOOKED_AT = 4000  # positions, in search of the telling ones
_FEW_CELLS = range(3, 6)  # enough empty cells to leave a choice, and too few to search for long


class Probes(NamedTuple):
    """A program that understands the board takes a win, blocks one, and knows which is which."""

    telling: dict[Board, int | None]  # each with the one move that keeps the value, if there is one
    races: dict[Board, int]  # those where both sides can win at once, with the waiting side's cell
    ordinary: list[Board]


@cache
def probes_of(rules: Rules) -> Probes:
    keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
    drawn = Random(0).sample(keys, len(keys) if len(keys) < 2 * _LOOKED_AT else _LOOKED_AT)
    boards = [Board.from_key(key, rules) for key in drawn]
    boards = [board for board in boards if not board.outcome]

    telling: dict[Board, int | None] = dict(_telling(boards))
    races = {}
    for board in telling:
        wins, threats = _wins_and_threats(board)
        if wins and threats and not rules.misere:
            races[board] = threats.bit_length() - 1
    for side in SIDES:
        if not any(board.turn == side for board in telling):  # as in a tiny game
            own = [board for board in boards if board.turn == side]
            telling |= dict.fromkeys(own[:_OF_EACH_KIND])
    return Probes(telling, races, _ordinary(boards, rules))


def _telling(boards: list[Board]) -> list[tuple[Board, int]]:
    """A few of each kind, each with another right move. The kinds take turns in the list."""
    kinds: dict[tuple[bool, bool, str], dict[int, Board]] = defaultdict(dict)
    for board in boards:
        if len(board.legal_moves) not in _FEW_CELLS:
            continue
        wins, threats = _wins_and_threats(board)
        alike = kinds[bool(wins), bool(threats), board.turn]
        is_clear = max(wins.bit_count(), threats.bit_count()) == 1 and wins != threats
        if len(alike) == _OF_EACH_KIND or not is_clear:
            continue
        best, *as_good = players.perfect(board)
        # If blocking gave the waiting side a fork, it could win that way and not show its hand.
        if not as_good and not (wins and threats and _blocking_forks(board, best)):
            alike.setdefault(best, board)
        if sum(map(len, kinds.values())) == KINDS * _OF_EACH_KIND:
            break
    turns = zip_longest(*(kinds[kind].items() for kind in sorted(kinds)))
    return [(board, cell) for turn in turns for cell, board in filter(None, turn)]


def _ordinary(boards: list[Board], rules: Rules) -> list[Board]:
    """The quickest to search come first."""
    # A list of nine is told from one of ten where only the first cell is left, or the last.
    ends = []
    for cell in (0, rules.cells - 1):
        ends += [board for board in boards if board.legal_moves == (cell,)][:1]
    middles = sorted(boards[:_ORDINARY], key=lambda board: -board.ply)
    empty = Board(rules=rules)
    openings = [empty.play(cell) for cell in empty.legal_moves]
    return [board for board in [*ends, *middles, *openings, empty] if not board.outcome]


def _own_and_theirs(board: Board) -> list[np.ndarray]:
    masks = [marks(board.rules, np.array(board.key), side) for side in (0, 1)]
    return masks if board.turn == "X" else masks[::-1]


def _wins_and_threats(board: Board) -> tuple[int, int]:
    """The cells that would complete a line, as masks: the mover's, and the waiting side's."""
    own, theirs = _own_and_theirs(board)
    wins = winning_cells(board.rules, own, theirs)
    threats = winning_cells(board.rules, theirs, own)
    return int(wins), int(threats)


def _blocking_forks(board: Board, cell: int) -> bool:
    own, theirs = _own_and_theirs(board)
    return int(winning_cells(board.rules, theirs | 1 << cell, own)).bit_count() > 1

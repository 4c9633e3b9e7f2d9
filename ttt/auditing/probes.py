"""The few positions on which a convention is tried."""

from functools import cache
from itertools import islice
from random import Random
from typing import NamedTuple

from ttt import players
from ttt.board import Board
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.rules import SIDES, Rules

_KINDS = 6  # for each side: it can win, it must block, or both sides can win
_OF_EACH_KIND = 3
_ORDINARY = 24
_LOOKED_AT = 4000  # positions, in search of the telling ones
_FEW_CELLS = range(3, 6)  # enough empty cells to leave a choice, and too few to search for long


class Probes(NamedTuple):
    telling: dict[Board, int | None]  # each with the one move that keeps the value, if there is one
    races: dict[Board, int]  # those where both sides can win at once, with the waiting side's cell
    ordinary: list[Board]  # the quick ones first


@cache
def probes_of(rules: Rules) -> Probes:
    """A program that understands the board takes a win, blocks one, and knows which is which."""
    keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
    drawn = Random(0).sample(keys, len(keys) if len(keys) < 2 * _LOOKED_AT else _LOOKED_AT)
    going = [board for key in drawn if not (board := Board.from_key(key, rules)).outcome]
    kinds: dict[tuple[str, bool, bool], dict[int, Board]] = {}
    for board in (board for board in going if len(board.legal_moves) in _FEW_CELLS):
        if sum(map(len, kinds.values())) == _KINDS * _OF_EACH_KIND:
            break
        own, theirs = _winning_cells(board, board.turn), _winning_cells(board, _waiting(board))
        kind = kinds.setdefault((board.turn, bool(own), bool(theirs)), {})
        if len(kind) < _OF_EACH_KIND and max(len(own), len(theirs)) == 1 and own != theirs:
            best = list(players.perfect(board))
            if len(best) == 1 and not (own and theirs and _would_fork(board, best[0])):
                kind.setdefault(best[0], board)
    # The two sides and the kinds take turns, so that any few of them are a fair test.
    turns = sorted(
        (place, kind[1:], kind[0], cell, board)
        for kind, boards in kinds.items()
        for place, (cell, board) in enumerate(boards.items())
    )
    telling: dict[Board, int | None] = {board: cell for *_, cell, board in turns}
    races = {
        board: _winning_cells(board, _waiting(board))[0]
        for _, kind, _, _, board in turns
        if all(kind) and not rules.misere
    }
    for side in set(SIDES) - {board.turn for board in telling}:  # a tiny game has none
        telling |= dict.fromkeys(islice((b for b in going if b.turn == side), _OF_EACH_KIND))
    # A list of nine is told from one of ten where only the first cell is left, or the last.
    ends = [next((b for b in going if b.legal_moves == (n,)), None) for n in (0, rules.cells - 1)]
    empty = Board(rules=rules)
    ordinary = [*filter(None, ends), *sorted(going[:_ORDINARY], key=lambda board: -board.ply)]
    ordinary += [empty.play(cell) for cell in empty.legal_moves] + [empty]
    return Probes(telling, races, [board for board in ordinary if not board.outcome])


def _waiting(board: Board) -> str:
    return SIDES[1 - SIDES.index(board.turn)]


def _winning_cells(board: Board, side: str, marks: str = "") -> list[int]:
    marks = marks or str(board)
    rests = ([cell for cell in line if marks[cell] != side] for line in board.rules.lines.values())
    return sorted({rest[0] for rest in rests if len(rest) == 1 and marks[rest[0]] == "."})


def _would_fork(board: Board, cell: int) -> bool:
    """Whether the waiting side would. It could then win by blocking, and so not show its hand."""
    side, marks = _waiting(board), str(board)
    return len(_winning_cells(board, side, marks[:cell] + side + marks[cell + 1 :])) > 1

"""The interface of the CS50 AI exercise: boards are three lists of "X", "O" or None.

>>> from ttt import cs50
>>> board = cs50.result(cs50.initial_state(), (0, 0))
>>> cs50.player(board), cs50.minimax(board), cs50.terminal(board)
('O', (1, 1), False)
"""

from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at
from ttt.rules import SIDES, STANDARD, VALUES
from ttt.search import alphabeta

__all__ = ["EMPTY", "O", "X", "initial_state"]  # the start, and then what is asked of any board
__all__ += ["actions", "minimax", "player", "result", "terminal", "utility", "winner"]

X = "X"
O = "O"  # noqa: E741 - the exercise fixes the name
EMPTY = None

Grid = list[list[str | None]]
Action = tuple[int, int]


def initial_state() -> Grid:
    """The empty board.

    >>> ttt.cs50.initial_state()[0]
    [None, None, None]
    """
    return Board().to_lists()


def player(board: Grid) -> str:
    """Whose turn it is.

    >>> ttt.cs50.player(ttt.cs50.initial_state())
    'X'
    """
    return Board(board).turn


def actions(board: Grid) -> set[Action]:
    """The (row, col) of every legal move.

    >>> sorted(ttt.cs50.actions(ttt.Board("XXOO.XO..").to_lists()))
    [(1, 1), (2, 1), (2, 2)]
    """
    return {divmod(cell, STANDARD.cols) for cell in Board(board).legal_moves}


def result(board: Grid, action: Action) -> Grid:
    """A new board with the move made. A taken or off-board cell raises IllegalMoveError.

    >>> ttt.cs50.result(ttt.cs50.initial_state(), (0, 2))[0]
    [None, None, 'X']
    """
    cell = cell_at(action, STANDARD)
    if cell is None:
        raise IllegalMoveError(f"{action!r} is not a (row, col) with both from 0 to 2")
    return Board(board).play(cell).to_lists()


def winner(board: Grid) -> str | None:
    """Who has a line, if anyone.

    >>> ttt.cs50.winner(ttt.Board("....OOXXX").to_lists())
    'X'
    """
    outcome = Board(board).outcome
    return outcome if outcome in SIDES else None


def terminal(board: Grid) -> bool:
    """Whether the game is over.

    >>> ttt.cs50.terminal(ttt.cs50.initial_state())
    False
    """
    return Board(board).outcome is not None


def utility(board: Grid) -> int:
    """1 if X has won, -1 if O has, otherwise 0.

    >>> ttt.cs50.utility(ttt.Board("....OOXXX").to_lists())
    1
    """
    return VALUES[winner(board) or "draw"]


def minimax(board: Grid) -> Action | None:
    """The fastest win, or else a draw, or else the slowest loss. None on a finished board.

    >>> ttt.cs50.minimax(ttt.Board("XO.X.O...").to_lists())
    (2, 0)
    """
    move = alphabeta(Board(board), prefer_faster=True, order="centre").move
    return None if move is None else divmod(move, STANDARD.cols)

"""Shows a pupil why a move loses, by playing the game out."""

from ttt.board import Board
from ttt.players import win_or_block
from ttt.positions import solve


def best_play(board: Board) -> list[int]:
    """The rest of the game. The loser still blocks, as a person would, when nothing helps."""
    line = []
    while not board.outcome:
        fastest = solve(board).fastest_moves
        line.append(next((cell for cell in win_or_block(board) if cell in fastest), fastest[0]))
        board = board.play(line[-1])
    return line


def line_words(board: Board, line: list[int]) -> str:
    """Such as "O plays 2, X plays 5, O plays 6 and wins"."""
    plays = []
    for cell in line:
        plays.append(f"{board.turn} plays {cell}")
        mover, board = board.turn, board.play(cell)
    if not plays:
        return f"{board.outcome} has won"
    return ", ".join(plays) + (" and wins" if board.outcome == mover else " and loses")

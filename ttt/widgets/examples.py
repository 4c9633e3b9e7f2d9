"""The teaching examples that the widgets start from."""

from ttt.rules import STANDARD
from ttt.tables import by_outcome

TEACHING_BOARD = "XXOO.XO.."
TEXTBOOK_TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
# The usual estimates of game-tree size: about (moves per turn) ** (turns per game).
ESTIMATED_EXPONENTS = {"Connect Four": 21, "chess": 123, "Go": 360}


def tree_sizes() -> dict[str, int]:
    estimates = {game: 10**exponent for game, exponent in ESTIMATED_EXPONENTS.items()}
    return {"tic-tac-toe": int(by_outcome(STANDARD).sum())} | estimates

"""A person against a player: the game behind both the widget and the terminal."""

from itertools import pairwise
from random import Random

from ttt import players
from ttt.answers import PlayerLike, ask
from ttt.bitboards import MAX_EXHAUSTIVE_CELLS
from ttt.board import Board
from ttt.errors import IllegalMoveError, require_choice
from ttt.policy import as_player
from ttt.positions import solve
from ttt.rules import OUTCOME_OF_VALUE, SIDES, RulesLike, as_rules
from ttt.wording import cell_words


class Duel:
    def __init__(
        self, opponent: PlayerLike | str, side: str, rules: RulesLike, seed: int | None
    ) -> None:
        self.rules, self.side = as_rules(rules), str(side).upper()
        require_choice("side", self.side, SIDES)
        self.opponent = as_player(players.chosen(opponent), self.rules)
        self.random = Random(seed)
        self.moves: list[int] = []

    @property
    def board(self) -> Board:
        return Board.from_moves(self.moves, self.rules)

    @property
    def is_solved(self) -> bool:
        return self.rules.cells <= MAX_EXHAUSTIVE_CELLS

    def play(self, cell: int) -> None:
        """Make the person's move."""
        self.board.play(cell)
        if self.board.turn != self.side:
            raise IllegalMoveError("it is the opponent's turn")
        self.moves.append(cell)

    def reply(self) -> None:
        """Let the opponent move, if it is their turn."""
        board = self.board
        if not board.outcome and board.turn != self.side:
            chances = ask(self.opponent, board)
            self.moves += self.random.choices(list(chances), [*map(float, chances.values())])

    def hint(self) -> list[int]:
        adviser = players.fastest if self.is_solved else players.depth_limited(2)
        return [] if self.board.outcome else list(adviser(self.board))

    def status(self) -> str:
        board = self.board
        if not board.outcome:
            last = f"{SIDES[~board.ply & 1]} played {self.moves[-1]}. " if self.moves else ""
            return last + (f"Your move, as {self.side}." if board.turn == self.side else "")
        if board.outcome == "draw":
            return "A draw."
        lines = " + ".join(board.winning_lines)
        return f"You {'win' if board.outcome == self.side else 'lose'}: {lines}."

    def review(self) -> list[str]:
        """Every move that changed the result of perfect play, and what would have held it."""
        if not self.is_solved:
            return [f"Boards of more than {MAX_EXHAUSTIVE_CELLS} cells are too large to review."]
        solved = [
            solve(Board.from_moves(self.moves[:n], self.rules)) for n in range(len(self.moves) + 1)
        ]
        slips = [
            (before, after) for before, after in pairwise(solved) if before.value != after.value
        ]
        lines = []
        for before, after in slips:
            board = before.board
            who = "you" if board.turn == self.side else "the opponent"
            verdict = "lost the game" if after.value and after is slips[-1][1] else "was a mistake"
            lines.append(
                f"Move {board.ply + 1} {verdict}: {who} played {self.moves[board.ply]}, which "
                f"turned {_prospect(before.value)} into {_prospect(after.value)}. "
                f"What would have held: {cell_words(before.best_moves)}."
            )
        return lines or ["Neither side made a mistake."]


def _prospect(value: int) -> str:
    return f"a win for {OUTCOME_OF_VALUE[value]}" if value else "a draw"

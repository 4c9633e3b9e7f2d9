"""A person against a player: the game behind both the widget and the terminal."""

from itertools import accumulate
from random import Random

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import MAX_EXHAUSTIVE_CELLS, is_small
from ttt.errors import IllegalMoveError, require_choice
from ttt.moves import judge_moves
from ttt.output.wording import cell_words
from ttt.players import built_in
from ttt.players.answers import PlayerLike, ask
from ttt.players.policy import as_player
from ttt.rules import OUTCOME_OF_VALUE, SIDES, RulesLike, as_rules


class Duel:
    def __init__(
        self, opponent: PlayerLike | str, side: str, rules: RulesLike, seed: int | None
    ) -> None:
        self.rules, self.side = as_rules(rules), str(side).upper()
        require_choice("side", self.side, SIDES)
        self.opponent = as_player(built_in.chosen(opponent), self.rules)
        self.random = Random(seed)
        self.moves: list[int] = []

    @property
    def board(self) -> Board:
        return Board.from_moves(self.moves, self.rules)

    @property
    def is_solved(self) -> bool:
        return is_small(self.rules)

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
            try:
                chances = ask(self.opponent, board)
            except IllegalMoveError as error:
                raise IllegalMoveError(f"the opponent made an illegal move: {error}") from None
            self.moves += self.random.choices(list(chances), [*map(float, chances.values())])

    def hint(self) -> list[int]:
        adviser = built_in.fastest if self.is_solved else built_in.depth_limited(2)
        return [] if self.board.outcome else list(adviser(self.board))

    def status(self) -> str:
        board = self.board
        if not board.outcome:
            last = f"{SIDES[(board.ply - 1) % 2]} played {self.moves[-1]}. " if self.moves else ""
            return last + (f"Your move, as {self.side}." if board.turn == self.side else "")
        if board.outcome == "draw":
            return "A draw."
        lines = " + ".join(board.winning_lines)
        return f"You {'win' if board.outcome == self.side else 'lose'}: {lines}."

    def review(self) -> list[str]:
        """Every move that changed the result of perfect play, with what would have held."""
        if not self.is_solved:
            return [f"Boards of more than {MAX_EXHAUSTIVE_CELLS} cells are too large to review."]
        boards = list(accumulate(self.moves, Board.play, initial=Board(rules=self.rules)))
        keys = np.array([board.key for board in boards])
        judged = judge_moves(self.rules, keys[:-1], keys[1:])
        found = judged[judged["cost"] > 0]
        slips = []
        for ply, slip in zip(found.index, found.to_dict("records"), strict=True):
            who = "you" if boards[ply].turn == self.side else "the opponent"
            is_decisive = bool(slip["value_after"] and ply == found.index[-1])
            slips.append(
                f"Move {ply + 1} {'lost the game' if is_decisive else 'was a mistake'}: "
                f"{who} played {self.moves[ply]}, which turned {_prospect(slip['value'])} into "
                f"{_prospect(slip['value_after'])}. "
                f"What would have held: {cell_words(slip['better_moves'])}."
            )
        return slips or ["Neither side made a mistake."]


def _prospect(value: int) -> str:
    return f"a win for {OUTCOME_OF_VALUE[value]}" if value else "a draw"

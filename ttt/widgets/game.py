"""Play against any player."""

from itertools import accumulate
from random import Random
from typing import Any

from ttt.board import Board
from ttt.display import svg
from ttt.engine.bitboards import is_small
from ttt.errors import require_choice
from ttt.players import BUILT_IN, duel
from ttt.players.answers import PlayerLike
from ttt.players.built_in import chosen
from ttt.players.policy import as_player, name_of
from ttt.positions import solve
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.widgets import facts
from ttt.widgets.view import View

_DICE = 200  # replies that a seed fixes in the browser


def play(
    opponent: PlayerLike | str = "perfect",
    side: str = "X",
    rules: RulesLike = STANDARD,
    *,
    hint: bool = False,
    seed: int | None = None,
) -> "Game":
    """Play as `side` against a player, or a built-in player's name. The end is reviewed.

    - `rules`: the board to play on.
    - `hint`: start with the best moves shown.
    - `seed`: makes the opponent's choices repeatable.

    >>> ttt.play("perfect", side="X").board
    Board('.........')
    """
    side = str(side).upper()
    require_choice("side", side, SIDES)
    return Game(opponent, side, as_rules(rules), hint, seed)


class Game(View):
    heading = "Play a game"

    def __init__(
        self, opponent: PlayerLike | str, side: str, rules: Rules, hint: bool, seed: int | None
    ) -> None:
        name = _name(opponent)
        self.rules = rules
        self.opponents = BUILT_IN | {name: as_player(chosen(opponent), rules)}
        is_own = name not in BUILT_IN and not isinstance(opponent, str)
        random = Random(seed)
        super().__init__(
            "game",
            facts.facts_of(rules, (*BUILT_IN,) if is_own else (*self.opponents,)),
            "the opponent is your own" if is_own else facts.why_too_large(rules),
            moves=[],
            side=side,
            opponent=name,
            opponents=list(self.opponents),
            hinting=bool(hint),
            dice=[] if seed is None else [random.random() for _ in range(_DICE)],
            unreviewable="" if is_small(rules) else duel.TOO_LARGE_TO_REVIEW,
        )

    @property
    def board(self) -> Board:
        """The position on show."""
        return Board.from_moves(self.state["moves"], self.rules)

    def still(self) -> tuple[str, str]:
        words = f"Against {self.state['opponent']}. You are {self.state['side']}."
        return svg.picture(self.board, cell_size=70), words

    def answer_reply(self, moves: list[int], opponent: str) -> tuple[list[int], list[float]]:
        """The cells that the opponent picks among, and the weight of each."""
        player = as_player(self.opponents[opponent], self.rules)
        weights = duel.replies(player, Board.from_moves(moves, self.rules))
        return list(weights), list(weights.values())

    def answer_hint(self, moves: list[int]) -> dict[str, Any]:
        board = Board.from_moves(moves, self.rules)
        value = solve(board).value if is_small(self.rules) else None
        return {"value": value, "hint": duel.hint(board)}

    def answer_review(self, moves: list[int]) -> facts.Positions:
        boards = accumulate(moves, Board.play, initial=Board(rules=self.rules))
        return facts.solved(self.rules, boards)


def _name(opponent: PlayerLike | str) -> str:
    """As the list of opponents shows it."""
    for name, player in BUILT_IN.items():
        if player is chosen(opponent):
            return name
    return opponent if isinstance(opponent, str) else f"yours: {name_of(opponent)}"

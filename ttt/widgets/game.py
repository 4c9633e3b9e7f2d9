"""Play against any player."""

from copy import copy
from itertools import accumulate
from typing import Any

from ttt import players
from ttt.board import Board
from ttt.errors import require_choice
from ttt.output import svg
from ttt.players.answers import PlayerLike
from ttt.players.duel import Duel
from ttt.players.policy import as_player, name_of
from ttt.rules import SIDES, STANDARD, RulesLike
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

    >>> game = ttt.play("perfect", side="X")
    >>> game.act("play", 0)
    >>> game.board
    Board('X...O....')
    """
    return Game(opponent, side, rules, hint, seed)


class Game(Duel, View):
    heading = "Play a game"
    kept = ("moves", "side", "opponent_name", "hinting", "dice")

    def __init__(
        self, opponent: PlayerLike | str, side: str, rules: RulesLike, hint: bool, seed: int | None
    ) -> None:
        Duel.__init__(self, opponent, side, rules, seed)
        names = [name for name, each in players.BUILT_IN.items() if each is self.opponent]
        own_name = opponent if isinstance(opponent, str) else f"yours: {name_of(opponent)}"
        self.opponent_name, self.hinting = names[0] if names else own_name, hint
        self.opponents = players.BUILT_IN | {self.opponent_name: self.opponent}
        is_own = not names and not isinstance(opponent, str)
        too_large = facts.why_too_large(self.rules)
        self.needs_python = "the opponent is your own" if is_own else too_large
        self._do("restart", "")
        twin = copy(self.random)  # so that a seed gives the same game by clicks as by `act`
        self.dice = [] if seed is None else [twin.random() for _ in range(_DICE)]
        known = players.BUILT_IN if is_own else self.opponents
        View.__init__(self, "game", facts.facts_of(self.rules, (*known,)))

    def on_play(self, cell: str) -> None:
        if int(cell) not in self.moves[-2:]:  # a hasty click, made before the reply showed
            self.play(int(cell))
            self._reply()

    def on_restart(self, side: str) -> None:
        require_choice("side", side or self.side, SIDES)
        self.side, self.moves = side or self.side, []
        self._reply()

    def on_opponent(self, name: str) -> None:
        require_choice("opponent", name, self.opponents)
        self.opponent_name = name
        self.on_restart("")

    def on_hint(self, _: str) -> None:
        self.hinting = not self.hinting

    def for_the_script(self) -> dict[str, Any]:
        given: dict[str, Any] = {"opponent_names": [*self.opponents], "positions": {}}
        if self.needs_python and self.hinting:
            given["hinted"] = self.hint()
        if not self.is_solved:
            given["unreviewable"] = self.review()[0]
        elif self.needs_python and (self.hinting or self.board.outcome):
            boards = accumulate(self.moves, Board.play, initial=Board(rules=self.rules))
            given["positions"] = facts.solved(self.rules, boards)
        return given

    def still(self) -> tuple[str, str]:
        words = f"Against {self.opponent_name}. {self.status()}"
        return svg.picture(self.board, cell_size=70), words

    def _reply(self) -> None:
        self.opponent = as_player(self.opponents[self.opponent_name], self.rules)
        self.reply()

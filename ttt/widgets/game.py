"""Play against any player."""

from ttt import players
from ttt.board import Board
from ttt.errors import require_choice
from ttt.output import svg
from ttt.players.answers import PlayerLike
from ttt.players.duel import Duel
from ttt.players.policy import as_player, name_of
from ttt.rules import SIDES, STANDARD, RulesLike
from ttt.widgets.view import View

_HABITS = {
    "random": "plays anywhere",
    "win-or-block": "takes a win or blocks yours, but sees no further",
    "highest-share": "plays where it wins the highest share of all games",
    "depth-2": "looks two moves ahead",
    "perfect": "never makes a mistake",
    "fastest": "never makes a mistake, and wins as soon as it can",
}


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
    return Game(opponent, Duel(opponent, side, rules, seed), hint)


class Game(View):
    template, habits = "game.html", _HABITS

    def __init__(self, opponent: PlayerLike | str, duel: Duel, hint: bool) -> None:
        self.duel, self.hinting = duel, hint
        names = [name for name, each in players.BUILT_IN.items() if each is duel.opponent]
        own_name = opponent if isinstance(opponent, str) else f"yours: {name_of(opponent)}"
        self.opponent_name = names[0] if names else own_name
        self.opponents = players.BUILT_IN | {self.opponent_name: duel.opponent}
        super().__init__()
        self.act("restart")

    @property
    def board(self) -> Board:
        """The position on show."""
        return self.duel.board

    def on_play(self, cell: str) -> None:
        if int(cell) not in self.duel.moves[-2:]:  # a hasty click, made before the reply showed
            self.duel.play(int(cell))
            self.duel.reply()

    def on_restart(self, side: str) -> None:
        require_choice("side", side or self.duel.side, SIDES)
        self.duel.side, self.duel.moves = side or self.duel.side, []
        self.duel.reply()

    def on_opponent(self, name: str) -> None:
        self.duel.opponent = as_player(self.opponents[name], self.duel.rules)
        self.opponent_name = name
        self.on_restart("")

    def on_hint(self, _: str) -> None:
        self.hinting = not self.hinting

    def status(self) -> str:
        if self.board.outcome or self.board.turn == self.duel.side:
            return self.duel.status()
        return "The opponent failed to move. Start a new game, or choose another opponent."

    def slip_labels(self) -> dict[int, str]:
        """Once the game is over, what to write on the cells that the review names."""
        return {
            slip.cell: f"move {slip.number}{' lost' if slip.is_decisive else ''}"
            for slip in (self.duel.slips() if self.board.outcome else [])
        }

    def still(self) -> tuple[str, str]:
        duel = self.duel
        words = f"Against {self.opponent_name}. {self.status()}"
        return svg.picture(duel.rules, str(duel.board), cell_size=70), words

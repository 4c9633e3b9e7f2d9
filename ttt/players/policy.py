"""How a player is asked for its moves: on one board, or on a whole ply of positions at once."""

import re
import reprlib
from collections.abc import Callable, Mapping
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple
from warnings import warn

import numpy as np

from ttt.board import Board, BoardLike
from ttt.engine.bitboards import Array
from ttt.engine.ply import Ply
from ttt.errors import IllegalBoardError, IllegalMoveError, NotationError, TooLargeError
from ttt.players.answers import Chance, Player, PlayerLike, ask
from ttt.players.dice import Patience, ask_again, generators_among, near, states_of
from ttt.rules import Rules

MAX_ASKED_POSITIONS = 200_000
# How many answers to collect at one ply, and for how many seconds at most
_USUAL_PATIENCE = Patience(300, 0.05)
_PATIENCE_WITH_DICE = Patience(10_000, 1)
_WRAP_IT = "Pass a function that looks a board up your way: lambda board: table[...]."


class Chances(NamedTuple):
    """The chance of each move of a Ply. Whole numerators are exact; floats are over 1."""

    numerators: Array
    denominator: int

    @classmethod
    def evenly(cls, chosen: Array) -> "Chances":
        """Equal chances for the chosen moves."""
        counts = chosen.sum(axis=0)
        denominator = lcm(*np.flatnonzero(np.bincount(counts)).tolist())
        counts = counts.astype(object) if denominator >= 2**63 else counts
        return cls(chosen * (denominator // counts), denominator)

    @property
    def exact(self) -> bool:
        return self.numerators.dtype != float

    def as_floats(self) -> Array:
        return (self.numerators / self.denominator).astype(float)


class Policy:
    """A player that can also answer for a whole ply at once, which makes `odds` fast.

    - `weigh`: gives the chances of a Ply's moves. If it can be pickled, so can the player.
    - `symmetric`: whether it treats rotated and reflected boards alike.
    """

    def __init__(
        self, name: str, weigh: Callable[[Ply], Chances], symmetric: bool, doc: str | None = None
    ) -> None:
        self.__name__ = self.__qualname__ = name
        self.__doc__ = doc
        self.weigh = weigh
        self.symmetric = symmetric

    def __call__(self, board: BoardLike) -> dict[int, Chance]:
        """The chance of each move that it might play on `board`."""
        board = Board(board)
        if board.outcome:
            raise IllegalMoveError(f"there is no move: the game is over on {board}")
        chances = self.weigh(Ply.of(board))
        numerators = zip(board.legal_moves, chances.numerators[:, 0].tolist(), strict=True)
        return {
            cell: Fraction(numerator, chances.denominator) if chances.exact else numerator
            for cell, numerator in numerators
            if numerator
        }

    def __deepcopy__(self, _: object) -> "Policy":
        return self  # like a function, it never changes

    def __repr__(self) -> str:
        return f"<player {self.__name__}>"


class Lookup:
    """The player that a mapping from boards, or their text, to moves describes.

    The mapping may be edited between calls. A defaultdict gives its default, and is not changed.
    """

    __name__ = "mapping"

    def __init__(self, moves: Mapping[Any, Any], rules: Rules) -> None:
        self.moves = moves
        self.rules = rules
        self.spellings: dict[str, Any] = {}
        self.keys_read = 0

    def __call__(self, board: Board) -> Any:
        text = str(board)
        for key in (text, board, self.spellings.get(text, text)):
            if key in self.moves:
                return self.moves[key]
        default = getattr(self.moves, "default_factory", None)
        if not default or self.keys_read != len(self.moves):
            self._read_keys()
            if text in self.spellings:
                return self.moves[self.spellings[text]]
        if not default:
            raise IllegalMoveError(
                f"the mapping has no move for {board}, where {board.turn} is to play. Is it the "
                f"other side's, or does it fold symmetries or swap marks? {_WRAP_IT}"
            )
        return default()

    def _read_keys(self) -> None:
        """Only the keys that are neither a Board nor its very text need reading."""
        is_plain = re.compile(f"[XO.]{{{self.rules.cells}}}").fullmatch
        self.keys_read = len(self.moves)
        self.spellings = {
            self._text_of(key): key
            for key in self.moves
            if not (isinstance(key, str) and is_plain(key))
            and not (isinstance(key, Board) and key.rules == self.rules)
        }

    def _text_of(self, key: Any) -> str:
        try:
            return str(Board(key, self.rules))
        except (NotationError, IllegalBoardError) as error:
            raise type(error)(
                f"the mapping's key {reprlib.repr(key)} is no position of {self.rules}. {_WRAP_IT}"
            ) from error


class Wrapped:
    """A player inside another, which learns the rules only from the boards that it is given."""

    def __init__(self, player: PlayerLike) -> None:
        self.player = player
        self.by_rules: dict[Rules, Player] = {}

    def under(self, rules: Rules) -> Player:
        if rules not in self.by_rules:
            self.by_rules[rules] = as_player(self.player, rules)
        return self.by_rules[rules]


def is_symmetric(player: PlayerLike) -> bool:
    return isinstance(player, Policy) and player.symmetric


def name_of(player: PlayerLike) -> str:
    return str(getattr(player, "__name__", type(player).__name__))


def require_player(player: object) -> None:
    if not (callable(player) or isinstance(player, Mapping)):
        is_table = hasattr(player, "shape")
        given = f"a {type(player).__name__}. {_WRAP_IT}" if is_table else repr(player)
        raise ValueError(f"a player is a function of a Board, or a mapping, not {given}")


def as_player(player: PlayerLike, rules: Rules) -> Player:
    """Take a player function, or a mapping from boards (or their text) to moves."""
    require_player(player)
    return Lookup(player, rules) if isinstance(player, Mapping) else player


def weigh(player: Player, ply: Ply) -> Chances:
    """Any player's chances. One that is no Policy is called for each position."""
    if isinstance(player, Policy):
        return player.weigh(ply)
    if len(ply) > MAX_ASKED_POSITIONS:
        raise TooLargeError(
            f"{name_of(player)} would be asked on {len(ply):,} positions at one ply, "
            f"and the limit is {MAX_ASKED_POSITIONS:,}. Start later, or use ttt.simulate."
        )
    boards = ply.boards()
    answers = _fixed_answers(player, boards)
    rows = [
        [chances.get(cell, Fraction(0)) for cell in board.legal_moves]
        for board, chances in zip(boards, answers, strict=True)
    ]
    fractions = [chance for row in rows for chance in row if isinstance(chance, Fraction)]
    if len(fractions) < ply.bits.size:
        return Chances(np.array(rows, float).T, 1)
    denominator = lcm(*{chance.denominator for chance in fractions})
    numerators = [chance.numerator * denominator // chance.denominator for chance in fractions]
    return Chances(np.array(numerators, object).reshape(len(rows), -1).T, denominator)


def _fixed_answers(player: Player, boards: list[Board]) -> list[dict[int, Chance]]:
    """The answer on each board, after asking often enough to see that it does not change."""
    answers = [ask(player, board) for board in boards]
    if isinstance(player, Lookup):
        return answers

    def compare() -> None:
        for board, answer in zip(boards, answers, strict=True):
            if ask(player, board) != answer:
                raise ValueError(
                    f"{name_of(player)} gave two different answers on {board}. For exact "
                    "results return {cell: probability}; or sample its games with ttt.simulate."
                )

    def in_rounds(patience: Patience) -> Patience:
        return patience._replace(times=patience.times // max(len(boards), 1))

    usual = in_rounds(_USUAL_PATIENCE)
    with_dice = in_rounds(_PATIENCE_WITH_DICE)
    generators = generators_among(near(player))
    if ask_again(compare, lambda: states_of(generators), usual, with_dice):
        warn(
            f"{name_of(player)} draws random numbers. No answer changed when it was asked again, "
            "but the result is exact only if none can; return {cell: probability} to be sure.",
            stacklevel=4,
        )
    return answers

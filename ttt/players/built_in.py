"""The built-in players. Each takes a board and returns exact probabilities."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from math import inf
from numbers import Rational, Real
from typing import Any

from ttt.board import Board
from ttt.engine.ply import Ply
from ttt.errors import require_choice, require_whole
from ttt.players import policy, ratings
from ttt.players.answers import Chance, Player, PlayerLike
from ttt.players.policy import Chances, Policy, Wrapped, weigh
from ttt.players.ratings import ByScores


def _preferring(name: str, rate: ratings.Rating) -> Policy:
    """The player that picks evenly among the moves rated highest."""
    return Policy(name, partial(ratings.favourites, rate), True, rate.__doc__)


random = _preferring("random", ratings.all_alike)
win_or_block = _preferring("win_or_block", ratings.by_urgency)
perfect = _preferring("perfect", ratings.by_value)
fastest = _preferring("fastest", ratings.by_value_and_pace)
highest_share = _preferring("highest_share", ratings.by_share_of_wins)


def depth_limited(depth: int, evaluate: Callable[[Board], float] | None = None) -> Player:
    """The player that searches only so far ahead.

    - `depth`: how many plies, its own move included.
    - `evaluate`: scores an unfinished board from X's side; by default `ttt.search.line_score`.

    >>> list(ttt.players.depth_limited(2)(ttt.Board()))
    [4]
    """
    require_whole("depth", depth, 1)
    chances = partial(ratings.favourites, partial(ratings.by_search, depth, evaluate))
    return Policy(f"depth_limited({depth})", chances, evaluate is None)


def noisy(player: PlayerLike | str, epsilon: Chance) -> Player:
    """A player that sometimes slips.

    - `player`: how it plays the rest of the time.
    - `epsilon`: the chance of a random move. A Fraction keeps the odds exact.

    >>> ttt.players.noisy(ttt.players.perfect, 0.75)("XXOO.XO..")
    {4: 0.5, 7: 0.25, 8: 0.25}
    """
    if not isinstance(epsilon, Real) or not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon is a chance from 0 to 1, not {epsilon!r}")
    player = chosen(player)
    policy.require_player(player)
    name = f"noisy({policy.name_of(player)}, {epsilon})"
    return Policy(name, _Noise(player, epsilon), policy.is_symmetric(player))


def from_scores(
    scores: Callable[[Board], Any] | Mapping[Any, Any],
    temperature: float = 0,
    *,
    symmetric: bool = False,
) -> Player:
    """The player that goes by a score for each cell, such as a Q-table's. Taken cells are ignored.

    - `scores`: a function from a Board to a score for every cell, or a mapping from boards (or
      their text) to that. The scores are a list, an array, {cell: score} or a Series by cell.
      A defaultdict supplies the boards that it lacks.
    - `temperature`: at 0 it picks evenly among the best. Above 0, by softmax. To play in
      proportion to probabilities or counts, give their logarithms and a temperature of 1.
    - `symmetric`: your promise that the scores turn and mirror with the board. `odds` and
      `best_response` may then ask on one board of each kind, which is several times as fast.
      It is not checked, and a false promise gives wrong odds.

    >>> ttt.players.from_scores(lambda board: [0, 0, 0, 0, 9, 0, 0, 5, 5])("....X....")
    {7: Fraction(1, 2), 8: Fraction(1, 2)}
    """
    policy.require_player(scores)
    if not isinstance(temperature, Real) or not 0 <= temperature < inf:
        raise ValueError(f"temperature is a number of at least 0, not {temperature!r}")
    name = f"from_scores({policy.name_of(scores)})"
    return Policy(name, ByScores(scores, temperature), symmetric)


BUILT_IN: dict[str, Player] = {
    "random": random,
    "win-or-block": win_or_block,
    "highest-share": highest_share,
    "depth-2": depth_limited(2),
    "perfect": perfect,
    "fastest": fastest,
}
"""The built-in players, by the names that commands and widgets take."""


def chosen(player: PlayerLike | str) -> PlayerLike:
    """Take a player or a built-in player's name."""
    if not isinstance(player, str):
        return player
    name = player.replace("_", "-")
    depth = name.removeprefix("depth-")
    if name.startswith("depth-") and depth.isdecimal():
        return depth_limited(int(depth))
    require_choice("player", name, BUILT_IN)
    return BUILT_IN[name]


class _Noise:
    def __init__(self, player: PlayerLike, epsilon: Chance) -> None:
        self.player = Wrapped(player)
        self.epsilon = epsilon

    def __call__(self, ply: Ply) -> Chances:
        own = weigh(self.player.under(ply.rules), ply)
        moves = ply.empty_cells
        epsilon = self.epsilon
        if not (own.exact and isinstance(epsilon, Rational)):
            return Chances(own.as_floats() * float(1 - epsilon) + float(epsilon) / moves, 1)
        slips, tries = map(int, Fraction(epsilon).as_integer_ratio())
        kept = own.numerators.astype(object) * ((tries - slips) * moves)
        return Chances(kept + slips * own.denominator, tries * moves * own.denominator)

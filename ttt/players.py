"""Built-in players.

A player is any function from a Board to a cell, or to {cell: probability}. These return exact
probabilities, spread evenly over the moves they like best, and answer for a whole layer of
positions at once when `odds` or `simulate` asks.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from numbers import Rational, Real

import numpy as np

from ttt import bitboards, search
from ttt.answers import Chance, Player, PlayerLike
from ttt.bitboards import MAX_EXHAUSTIVE_CELLS, Array
from ttt.board import Board
from ttt.errors import require_choice, require_whole
from ttt.graph import best_for_mover
from ttt.policy import (
    Chances,
    Options,
    Policy,
    as_player,
    evenly,
    is_symmetric,
    name_of,
    policy_player,
    require_player,
    weigh,
)
from ttt.search.problems import line_weight

__all__ = [
    "BUILT_IN",
    "depth_limited",
    "fastest",
    "highest_share",
    "noisy",
    "perfect",
    "random",
    "win_or_block",
]


def _prefers(score: Callable[[Options], Array], name: str = "", symmetric: bool = True) -> Player:
    """The player that chooses evenly among the moves that `score` ranks highest."""

    def best(options: Options) -> Chances:
        scores = score(options)
        return evenly(scores == scores.max(axis=0))

    return policy_player(Policy(best, symmetric), name or score.__name__, score.__doc__)


@_prefers
def random(options: Options) -> Array:
    """Any legal move.

    >>> ttt.players.random("XXOO.XO..")
    {4: Fraction(1, 3), 7: Fraction(1, 3), 8: Fraction(1, 3)}
    """
    return np.zeros(options.bits.shape, bool)


@_prefers
def win_or_block(options: Options) -> Array:
    """Win at once, or else block a win, or else any move. In misère, avoid making a line.

    >>> list(ttt.players.win_or_block("XX..O...."))
    [2]
    """
    rules = options.rules
    own, theirs = (
        bitboards.has_line(rules, bitboards.marks(rules, options.keys, side) | options.bits)
        for side in (options.side, 1 - options.side)
    )
    return ~own if rules.misere else np.where(own, 2, theirs)


@_prefers
def perfect(options: Options) -> Array:
    """Any move that keeps the value.

    >>> list(ttt.players.perfect("XO.X.O..."))
    [4, 6, 8]
    """
    return options.sign * options.graph.values[options.children]


@_prefers
def fastest(options: Options) -> Array:
    """Perfect play that takes the fastest win or the slowest loss.

    >>> list(ttt.players.fastest("XO.X.O..."))
    [6]
    """
    return options.sign * options.graph.scores[options.children]


@_prefers
def highest_share(options: Options) -> Array:
    """The move after which it wins the highest share of games. That is not perfect play.

    >>> list(ttt.players.highest_share("......O.X"))
    [4]
    """
    games = options.graph.games
    return (games[:, options.side] / games.sum(axis=1))[options.children]  # type: ignore[no-any-return]


def depth_limited(depth: int, evaluate: Callable[[Board], float] | None = None) -> Player:
    """Search `depth` plies ahead and score by `evaluate`, or by `ttt.search.line_score`.

    >>> list(ttt.players.depth_limited(2)(ttt.Board()))
    [4]
    """
    require_whole("depth", depth, 1)

    def score(options: Options) -> Array:
        if evaluate is None and options.rules.cells <= MAX_EXHAUSTIVE_CELLS:
            return options.sign * _look_ahead(options, depth)[options.children]
        scores = [
            [
                search.alphabeta(board.play(cell), depth=depth - 1, evaluate=evaluate).score
                for cell in board.legal_moves
            ]
            for board in options.boards()
        ]
        return options.sign * np.array(scores).T  # type: ignore[no-any-return]

    return _prefers(score, f"depth_limited({depth})", symmetric=evaluate is None)


def noisy(player: PlayerLike | str, epsilon: Chance) -> Player:
    """`player`, but with chance `epsilon` a random move. A Fraction keeps the odds exact.

    >>> ttt.players.noisy(ttt.players.perfect, 0.75)("XXOO.XO..")
    {4: 0.5, 7: 0.25, 8: 0.25}
    """
    if not isinstance(epsilon, Real) or not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon is a chance from 0 to 1, not {epsilon!r}")
    player = chosen(player)
    require_player(player)
    function_for = cache(partial(as_player, player))  # a mapping's keys depend on the rules

    def mixed(options: Options) -> Chances:
        weights, moves = weigh(function_for(options.rules), options), len(options.bits)
        if not (weights.exact and isinstance(epsilon, Rational)):
            return Chances(weights.as_floats() * float(1 - epsilon) + float(epsilon) / moves, 1)
        slips, tries = map(int, Fraction(epsilon).as_integer_ratio())
        kept = weights.numerators.astype(object) * ((tries - slips) * moves)
        return Chances(kept + slips * weights.denominator, tries * moves * weights.denominator)

    name = f"noisy({name_of(player)}, {epsilon})"
    return policy_player(Policy(mixed, is_symmetric(player)), name)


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
    if name.startswith("depth-") and name[6:].isdecimal():
        return depth_limited(int(name[6:]))
    require_choice("player", name, BUILT_IN)
    return BUILT_IN[name]


def _look_ahead(options: Options, depth: int) -> Array:
    """Depth-limited search from every node of the next ply at once, as a sweep of the graph."""
    graph, rules = options.graph, options.rules
    scores = np.array([search.WIN, -search.WIN, 0, 0]).take(graph.outcomes)
    *inner, horizon = graph.layers[options.ply + 1 : options.ply + depth + 1]
    live = graph.keys[horizon.live]
    for line in rules._masks.values():
        counts = (np.bitwise_count(bitboards.marks(rules, live, side) & line) for side in (0, 1))
        weight = line_weight(*(count.astype(int) for count in counts))
        scores[horizon.live] += -weight if rules.misere else weight
    for layer in reversed(inner):
        scores[layer.live] = best_for_mover(layer, scores[layer.children])
    return scores

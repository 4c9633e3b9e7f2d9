"""Two players meet: exact odds, the best reply to an opponent, and simulated games."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.answers import Chance, Player, PlayerLike, ask, distribution
from ttt.bitboards import GOES_ON, Array
from ttt.board import Board, BoardLike
from ttt.errors import IllegalMoveError, TooLargeError, require_choice, require_whole
from ttt.games import MAX_ROWS, Opening, read_opening, replay_games, starting_board
from ttt.graph import Graph, graph_from
from ttt.players import chosen
from ttt.policy import (
    Chances,
    Options,
    Policy,
    as_player,
    evenly,
    is_symmetric,
    name_of,
    policy_of,
    policy_player,
    weigh,
)
from ttt.rules import OUTCOMES, SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.schema import NO_MOVE


def odds(
    x: PlayerLike | str,
    o: PlayerLike | str,
    start: BoardLike = None,
    rules: RulesLike | None = None,
) -> dict[str, Chance]:
    """The exact chance of each outcome from `start`: a board, or a list of opening moves.

    The chances are Fractions unless a player gives float weights. A player is asked only on
    the positions that the two can reach.

    >>> ttt.odds(ttt.players.random, ttt.players.random)
    {'X': Fraction(737, 1260), 'O': Fraction(121, 420), 'draw': Fraction(8, 63)}
    """
    board = starting_board(start, rules)
    rules, players = board.rules, [as_player(chosen(each), board.rules) for each in (x, o)]
    bitboards.require_small(rules)
    symmetries = rules.symmetries[: None if all(map(is_symmetric, players)) else 1]
    # A position's chance is its mass over `scale`. Whole numbers stay exact, and are much
    # faster than Fractions.
    keys, mass, scale = np.array([board._key]), np.array([1], object), 1
    chances: list[Chance] = [Fraction(0)] * len(OUTCOMES)
    for ply in range(board.ply, rules.cells + 1):
        ends = bitboards.outcomes(rules, keys, ply)
        for code in range(len(OUTCOMES)):
            total = mass[ends == code].sum()
            chances[code] += Fraction(total, scale) if mass.dtype == object else float(total)
        keys, mass = keys[ends == GOES_ON], mass[ends == GOES_ON]
        if not len(keys):
            break
        options = Options(rules, keys, ply)
        weights = weigh(players[ply & 1], options)
        played = weights.numerators > 0
        mass, scale = _scaled(mass[played.nonzero()[1]], scale, weights, played)
        codes, keys = pd.factorize(bitboards.canonical(rules, symmetries, options.after[played]))
        arriving, mass = mass, np.zeros(len(keys), mass.dtype)
        np.add.at(mass, codes, arriving)
    return dict(zip(OUTCOMES, chances, strict=True))


def best_response(
    opponent: PlayerLike | str, side: str, safe: bool = False, rules: RulesLike = STANDARD
) -> Player:
    """The player that wins most often against `opponent` as `side`, and then loses least.

    With `safe` it plays only moves that keep the value, so it never risks a loss for a win.

    >>> hunter = ttt.best_response(ttt.players.random, "X")
    >>> ttt.odds(hunter, ttt.players.random)["X"]
    Fraction(191, 192)
    """
    require_choice("side", side, SIDES)
    rival, own = as_player(chosen(opponent), as_rules(rules)), SIDES.index(side)

    @cache
    def prospects(rules: Rules) -> tuple[Graph, Array]:
        graph = graph_from(Board(rules=rules), is_symmetric(rival))
        return graph, _prospects(graph, rival, own, safe)

    def best(options: Options) -> Chances:
        if options.side != own:
            raise IllegalMoveError(f"this player plays {side}, not on {options.boards()[0]}")
        graph, table = prospects(options.rules)
        return evenly(_most_promising(graph, table, graph.locate(options.after), own, safe))

    prospects(as_rules(rules))
    return policy_player(Policy(best, is_symmetric(rival)), f"best_response({name_of(rival)})")


def simulate(
    x: PlayerLike | str,
    o: PlayerLike | str,
    games: int = 1000,
    seed: int = 0,
    rules: RulesLike = STANDARD,
    *,
    start: Opening = None,
    max_rows: int = MAX_ROWS,
) -> pd.DataFrame:
    """Play `games` games after the moves `start`, and return them as a games table.

    A player that returns probabilities is asked once per position. One that returns a cell may
    be rolling its own dice, so it is asked in every game; seeding those dice is up to you.

    >>> played = ttt.simulate(ttt.players.perfect, ttt.players.perfect, games=500, seed=1)
    >>> ttt.by_outcome(played).to_dict()
    {'X': 0, 'O': 0, 'draw': 500}
    """
    require_whole("games", games, 0)
    require_whole("seed", seed, 0)
    if games > max_rows:
        raise TooLargeError(f"{games:,} games are more than max_rows={max_rows:,}. Use ttt.odds.")
    opening = read_opening(start)
    board = Board.from_moves(opening, rules)
    rules, players = board.rules, [as_player(chosen(each), board.rules) for each in (x, o)]
    bitboards.require_small(rules)
    random = np.random.default_rng(seed)
    moves = np.full((rules.cells, games), NO_MOVE, np.int8)
    moves[: board.ply] = np.reshape(opening, (-1, 1))
    playing, keys = np.arange(games), np.full(games, board._key)
    for ply in range(board.ply, rules.cells):
        going = bitboards.outcomes(rules, keys, ply) == GOES_ON
        playing, keys = playing[going], keys[going]
        if not len(keys):
            break
        columns, distinct = pd.factorize(keys)
        options = Options(rules, distinct, ply)
        picks = _draw(players[ply & 1], options, columns, random.random(len(keys)))
        moves[ply, playing] = options.cells.take(picks)
        keys = options.after.take(picks)
    return replay_games(rules, moves)


def _scaled(mass: Array, scale: int, weights: Chances, played: Array) -> tuple[Array, int]:
    if weights.exact and mass.dtype == object:
        return mass * weights.numerators[played].astype(object), scale * weights.denominator
    return (mass / scale).astype(float) * weights.as_floats()[played], 1


def _prospects(graph: Graph, rival: Player, own: int, safe: bool) -> Array:
    """Each node's chance of a win and of a loss under the best response, on one scale per ply."""
    table = np.eye(4, 2, dtype=int)[:, [own, 1 - own]].take(graph.outcomes, axis=0).astype(object)
    scale = 1
    for layer in reversed(graph.layers[:-1]):
        if layer.ply & 1 == own:
            choice = _most_promising(graph, table, layer.children, own, safe).argmax(axis=0)
            backed_up = table[layer.children[choice, np.arange(len(choice))]]
        else:
            weights = weigh(rival, Options(graph.rules, graph.keys[layer.live], layer.ply))
            backed_up = (table[layer.children] * weights.numerators[..., None]).sum(axis=0)
            scale *= weights.denominator
        table[layer.nodes] *= scale
        table[layer.live] = backed_up
    return table


def _most_promising(graph: Graph, table: Array, children: Array, own: int, safe: bool) -> Array:
    """Which moves win most and, among those, lose least."""
    criteria = [table[children, 0], -table[children, 1]]
    if safe:
        criteria.insert(0, (1 - 2 * own) * graph.values[children])
    kept = np.ones(children.shape, bool)
    for criterion in criteria:
        top = np.where(kept, criterion, criterion.min(axis=0)).max(axis=0)
        # Float weights leave rounding noise, which must not break a true tie.
        is_float = any(isinstance(each, float) for each in top)
        kept &= criterion >= (top - abs(top) * 1e-12 if is_float else top)
    return kept


def _draw(player: Player, options: Options, columns: Array, dice: Array) -> Array:
    """Each game's move, as a flat index into the options. `columns` gives its position."""
    if policy := policy_of(player):
        chances, lookup = policy.weigh(options).as_floats(), columns
    else:
        chances, lookup = _ask_for_each_game(player, options, columns), np.arange(len(columns))
    thresholds = chances.cumsum(axis=0)
    rows = np.zeros(len(columns), np.int8)
    for threshold in thresholds[:-1] / thresholds[-1]:
        rows += dice >= threshold.take(lookup)
    return rows.astype(int) * len(options.keys) + columns  # type: ignore[no-any-return]


def _ask_for_each_game(player: Player, options: Options, columns: Array) -> Array:
    chances = np.zeros((len(options.bits), len(columns)))
    by_position = pd.Series(columns).groupby(columns).indices
    for column, board in enumerate(options.boards()):
        games, answer = by_position[column], player(board)
        shared = isinstance(answer, Mapping)
        for number, game in enumerate([games] if shared else games):
            for cell, chance in (
                ask(player, board) if number else distribution(answer, board)
            ).items():
                chances[board.legal_moves.index(cell), game] = chance
    return chances

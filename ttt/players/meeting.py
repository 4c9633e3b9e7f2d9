"""Two players meet, a ply at a time: every move that they might make, one drawn at random, or
the best reply to a known opponent.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import NO_MOVE, Array, require_small
from ttt.engine.graph import Graph, graph_from
from ttt.engine.ply import Ply
from ttt.errors import IllegalMoveError, TooLargeError
from ttt.players.answers import Player, ask, distribution
from ttt.players.policy import Chances, Policy, is_symmetric, weigh
from ttt.rules import SIDES, Rules

_COUNTED_QUICKLY = 50_000  # positions at one ply
_LARGEST_EXACT_FLOAT = 2**53
_ROUNDING_NOISE = 1e-12  # float chances closer than this, relatively, are a true tie


class Step(NamedTuple):
    """The moves that have a chance at one ply, in order of position and then of cell."""

    parents: Array  # each move's position, as a place in the `reached` of the step before
    cells: Array
    chances: Chances
    children: Array  # where each leads, as a place in `reached`
    reached: Ply


def steps(players: Sequence[Player], root: Board, fold: bool) -> Iterator[Step]:
    """With `fold`, a position stands for its images too, if both players treat those alike."""
    require_small(root.rules)
    symmetries = root.rules.symmetries
    if not (fold and all(map(is_symmetric, players))):
        symmetries = symmetries[:1]
    ply = Ply.of(root)
    while len(places := np.flatnonzero(ply.goes_on)):
        live = ply.with_keys(ply.keys[places])
        numerators, denominator = weigh(players[ply.side], live)
        columns, rows = (numerators > 0).T.nonzero()
        children, keys = pd.factorize(live.folded_after(symmetries)[rows, columns])
        chances, ply = Chances(numerators[rows, columns], denominator), ply.followed_by(keys)
        yield Step(places[columns], live.cells[rows, columns], chances, children, ply)


def within(max_rows: int, all_steps: Iterable[Step]) -> list[Step]:
    """The steps, if they make at most so many games."""
    kept, paths, ended, games, bound = [], np.ones(1, np.int64), 0, 1, ""
    for step in all_steps:
        kept.append(step)
        arriving, paths = paths[step.parents], np.zeros(len(step.reached), np.int64)
        np.add.at(paths, step.children, arriving)
        games = ended + int(paths.sum())
        ended += int(paths[~step.reached.goes_on].sum())
        if games > max_rows and len(paths) > _COUNTED_QUICKLY:
            bound = "at least "
            break
    if games > max_rows:
        raise TooLargeError(
            f"these players can play {bound}{games:,} games, more "
            f"than max_rows={max_rows:,}. Get their odds with ttt.odds, narrow them with start=, "
            "or sample them with ttt.simulate."
        )
    return kept


def games_along(all_steps: Iterable[Step]) -> tuple[list[Array], Array]:
    """Every game, in order: its moves as an array a ply, and its probability."""
    moves: list[Array] = []
    # Numerators and denominators are multiplied apart, so that a fraction is rounded only once.
    places, fractions = np.zeros(1, np.intp), np.ones((2, 1))
    for step in all_steps:
        first, stop = (np.searchsorted(step.parents, places, side) for side in ("left", "right"))
        branches = np.maximum(stop - first, 1)
        games = np.arange(len(places)).repeat(branches)
        taken = (first - branches.cumsum() + branches)[games] + np.arange(len(games))
        # A finished game takes one more move, added last: NO_MOVE, for certain, to nowhere.
        taken[(first == stop)[games]] = -1
        moves = [cells[games] for cells in moves]
        moves.append(np.append(step.cells, np.int8(NO_MOVE))[taken])
        fractions = fractions[:, games] * np.c_[_lowest_terms(step.chances), [1, 1]][:, taken]
        places = np.append(step.children, -1)[taken]
    return moves, fractions[0] / fractions[1]


def _lowest_terms(chances: Chances) -> Array:
    """A row of numerators over a row of denominators."""
    if not chances.exact or chances.denominator > _LARGEST_EXACT_FLOAT:
        return np.stack([chances.as_floats(), np.ones(len(chances.numerators))])
    numerators = chances.numerators.astype(np.int64)
    common = np.gcd(numerators, chances.denominator)
    return np.stack([numerators // common, chances.denominator // common])


def draw_moves(player: Player, games: Ply, dice: Array) -> Array:
    """The cell that the player picks in each game, given a number from 0 to 1 for each."""
    positions, keys = pd.factorize(games.keys)
    distinct = games.with_keys(keys)
    if isinstance(player, Policy):
        chances, columns = player.weigh(distinct).as_floats(), positions
    else:
        chances, columns = _ask_for_each_game(player, distinct, positions), np.arange(len(games))
    thresholds = chances.cumsum(axis=0)
    picks = np.zeros(len(games), np.int8)
    for threshold in thresholds[:-1] / thresholds[-1]:
        picks += dice >= threshold.take(columns)
    return distinct.cells.take(picks.astype(int) * len(distinct) + positions)  # type: ignore[no-any-return]


def _ask_for_each_game(player: Player, distinct: Ply, positions: Array) -> Array:
    """Probabilities hold for every game in a position. A bare cell may come from its own dice."""
    chances = np.zeros((distinct.empty_cells, len(positions)))
    games_in = pd.Series(positions).groupby(positions).indices
    for position, board in enumerate(distinct.boards()):
        games, first = games_in[position], player(board)
        groups: Any = [games] if isinstance(first, Mapping) else games
        for number, game in enumerate(groups):
            answer = ask(player, board) if number else distribution(first, board)
            for cell, chance in answer.items():
                chances[board.legal_moves.index(cell), game] = chance
    return chances


class Plan(NamedTuple):
    """What a Response knows. Each array has an item a node."""

    is_known: Array
    prospects: Array  # the chance of a win and of a loss, as numerators on one scale for each ply


class Response:
    """Weighs the moves of `side` by how often they win against `rival`, and then lose.

    The rival is asked only where it can get to, until the response itself is asked elsewhere.
    """

    def __init__(self, rival: Player, side: int, safe: bool, rules: Rules) -> None:
        self.rival, self.side, self.safe = rival, side, safe
        self.plans = {rules: self._plan(self._graph(rules), everywhere=False)}

    def __call__(self, ply: Ply) -> Chances:
        if ply.side != self.side:
            board = ply.boards()[0]
            raise IllegalMoveError(f"this player plays {SIDES[self.side]}, not on {board}")
        graph = self._graph(ply.rules)
        if ply.rules not in self.plans:
            self.plans[ply.rules] = self._plan(graph, everywhere=False)
        if not self.plans[ply.rules].is_known[graph.locate(ply.keys)].all():
            self.plans[ply.rules] = self._plan(graph, everywhere=True)
        prospects = self.plans[ply.rules].prospects
        return Chances.evenly(self._most_promising(graph, prospects, graph.locate(ply.after)))

    def _graph(self, rules: Rules) -> Graph:
        return graph_from(Board(rules=rules), is_symmetric(self.rival))

    def _plan(self, graph: Graph, everywhere: bool) -> Plan:
        """Forwards to ask the rival where it can get to, and then backwards to choose."""
        is_known, visits = np.full(len(graph), everywhere), []
        is_known[0] = True
        for layer in graph.layers[:-1]:
            wanted = is_known[layer.live]
            live, children = layer.live[wanted], layer.children[:, wanted]
            ply, chances = Ply(graph.rules, graph.keys[live], layer.ply), None
            if ply.side == self.side:
                keeps_value = graph.values[children] == graph.values[live]
                is_known[children[keeps_value] if self.safe else children] = True
            elif len(ply):
                chances = self._guess(ply) if everywhere else weigh(self.rival, ply)
                is_known[children[chances.numerators > 0]] = True
            visits.append((layer.nodes, live, children, chances))

        won, lost = graph.outcomes == self.side, graph.outcomes == 1 - self.side
        prospects, scale = np.column_stack([won, lost]).astype(int).astype(object), 1
        for nodes, live, children, chances in reversed(visits):
            if chances is None:
                choice = self._most_promising(graph, prospects, children).argmax(axis=0)
                backed_up = prospects[children[choice, np.arange(len(live))]]
            else:
                backed_up = (prospects[children] * chances.numerators[..., None]).sum(axis=0)
                scale *= chances.denominator
            prospects[nodes] *= scale
            prospects[live] = backed_up
        return Plan(is_known, prospects)

    def _guess(self, ply: Ply) -> Chances:
        """Where the rival never gets to, it may have no move. It is then taken to play any."""

        def rival_or_any(board: Board) -> Any:
            try:
                return self.rival(board)
            except (IllegalMoveError, LookupError):
                return dict.fromkeys(board.legal_moves, Fraction(1, len(board.legal_moves)))

        try:
            return weigh(self.rival, ply)
        except (IllegalMoveError, LookupError):
            return weigh(rival_or_any, ply)

    def _most_promising(self, graph: Graph, prospects: Array, children: Array) -> Array:
        """Which moves win most and, among those, lose least."""
        criteria = [prospects[children, 0], -prospects[children, 1]]
        if self.safe:
            values = graph.values[children]
            criteria.insert(0, -values if self.side else values)
        kept = np.ones(children.shape, bool)
        for criterion in criteria:
            top = np.where(kept, criterion, criterion.min(axis=0)).max(axis=0)
            if any(isinstance(each, float) for each in top):
                top = top - abs(top) * _ROUNDING_NOISE
            kept &= criterion >= top
        return kept

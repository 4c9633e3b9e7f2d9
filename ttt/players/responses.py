"""The best reply to a known opponent."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.engine.graph import Graph, graph_from
from ttt.engine.ply import Ply
from ttt.errors import IllegalMoveError
from ttt.players.answers import Player
from ttt.players.policy import Chances, is_symmetric, weigh
from ttt.rules import SIDES, Rules

_ROUNDING_NOISE = 1e-12  # float chances closer than this, relatively, are a true tie


class Plan(NamedTuple):
    """What a Response knows. Each array has an item a node."""

    is_known: Array
    prospects: Array  # the chance of a win and of a loss, as numerators on one scale for each ply


class _Visit(NamedTuple):
    """As much of one layer as the two players can reach."""

    nodes: slice
    live: Array
    children: Array
    chances: Chances | None  # the rival's; None where the response moves


class Response:
    """Weighs the moves of `side` by how often they win against `rival`, and then lose.

    The rival is asked only where it can get to, until the response itself is asked elsewhere.
    """

    def __init__(self, rival: Player, side: int, safe: bool, rules: Rules) -> None:
        self.rival = rival
        self.side = side
        self.safe = safe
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
        is_known = np.full(len(graph), everywhere)
        is_known[0] = True
        visits = []
        for layer in graph.layers[:-1]:
            wanted = is_known[layer.live]
            live = layer.live[wanted]
            children = layer.children[:, wanted]
            ply = Ply(graph.rules, graph.keys[live], layer.ply)
            chances = None
            if ply.side == self.side:
                keeps_value = graph.values[children] == graph.values[live]
                is_known[children[keeps_value] if self.safe else children] = True
            elif len(ply):
                chances = self._guess(ply) if everywhere else weigh(self.rival, ply)
                is_known[children[chances.numerators > 0]] = True
            visits.append(_Visit(layer.nodes, live, children, chances))
        return Plan(is_known, self._prospects(graph, visits))

    def _prospects(self, graph: Graph, visits: list[_Visit]) -> Array:
        is_won = graph.outcomes == self.side
        is_lost = graph.outcomes == 1 - self.side
        prospects = np.column_stack([is_won, is_lost]).astype(int).astype(object)
        scale = 1
        for nodes, live, children, chances in reversed(visits):
            if chances is None:
                choice = self._most_promising(graph, prospects, children).argmax(axis=0)
                backed_up = prospects[children[choice, np.arange(len(live))]]
            else:
                backed_up = (prospects[children] * chances.numerators[..., None]).sum(axis=0)
                scale *= chances.denominator
            prospects[nodes] *= scale  # the games that end here join the others' scale
            prospects[live] = backed_up
        return prospects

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

"""The best reply to a known opponent, found by a backward sweep of the graph."""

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


class Response:
    """Weighs the moves of `side` by how often they win against `rival`, and then lose."""

    def __init__(self, rival: Player, side: int, safe: bool, rules: Rules) -> None:
        self.rival, self.side, self.safe = rival, side, safe
        self.prospects = {rules: self._sweep(self._graph(rules))}

    def __call__(self, ply: Ply) -> Chances:
        if ply.side != self.side:
            board = ply.boards()[0]
            raise IllegalMoveError(f"this player plays {SIDES[self.side]}, not on {board}")
        graph = self._graph(ply.rules)
        if ply.rules not in self.prospects:
            self.prospects[ply.rules] = self._sweep(graph)
        children = graph.locate(ply.after)
        return Chances.evenly(self._most_promising(graph, self.prospects[ply.rules], children))

    def _graph(self, rules: Rules) -> Graph:
        return graph_from(Board(rules=rules), is_symmetric(self.rival))

    def _sweep(self, graph: Graph) -> Array:
        """Each node's chance of a win and of a loss, as numerators on one scale for each ply."""
        won, lost = graph.outcomes == self.side, graph.outcomes == 1 - self.side
        prospects = np.column_stack([won, lost]).astype(int).astype(object)
        scale = 1
        for layer in reversed(graph.layers[:-1]):
            ply = graph.live_positions(layer)
            if ply.side == self.side:
                choice = self._most_promising(graph, prospects, layer.children).argmax(axis=0)
                backed_up = prospects[layer.children[choice, np.arange(len(ply))]]
            else:
                chances = weigh(self.rival, ply)
                backed_up = (prospects[layer.children] * chances.numerators[..., None]).sum(axis=0)
                scale *= chances.denominator
            prospects[layer.nodes] *= scale
            prospects[layer.live] = backed_up
        return prospects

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

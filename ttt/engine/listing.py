"""Lists every game from a position, as paths through the graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ttt.board import Board
from ttt.engine.bitboards import GOES_ON, NO_MOVE, Array
from ttt.engine.graph import UNFOLDED, Graph, graph_from
from ttt.engine.replaying import Played, Segment, as_segment


class Edges(NamedTuple):
    """All the moves of a graph, in order of node and then of cell."""

    moves: Segment
    children: Array  # the node that each leads to
    counts: Array  # how many each node has


class Paths(NamedTuple):
    """Games in the making."""

    games: Segment
    nodes: Array  # where each has got to
    origins: Array  # the path that each grew from


def list_games(root: Board, opening: Sequence[int]) -> Played:
    """Every game that goes on from `root`, which the moves `opening` reach.

    The first and the second halves are listed apart, and then joined. Many first halves reach
    the same position, so both lists are short, and each full-length array is written just once.
    """
    graph = graph_from(root, UNFOLDED)
    edges, remaining = _edges(graph), root.rules.cells - root.ply
    opened, _ = as_segment(root.rules, np.array(opening, np.int8).reshape(-1, 1))
    heads = _extend(edges, opened, np.array([0]), (remaining + 1) // 2)
    middles = np.flatnonzero(np.bincount(heads.nodes))
    tails = _extend(edges, Segment.empty(len(middles)), middles, remaining // 2)

    tails_from = np.bincount(middles.take(tails.origins))
    counts, tail_of_game = _members(tails_from, heads.nodes)
    games = heads.games.repeat(counts).then(tails.games.take(tail_of_game))
    return games.ending_on(tail_of_game, graph.keys.take(tails.nodes))


def _extend(edges: Edges, games: Segment, nodes: Array, plies: int) -> Paths:
    """Every way to play on for so many plies, from games that stand at `nodes`."""
    origins = np.arange(len(nodes))
    for _ in range(plies):
        counts, taken = _members(edges.counts, nodes)
        parents = np.arange(len(nodes)).repeat(counts)
        games = games.take(parents).then(edges.moves.take(taken))
        nodes, origins = edges.children.take(taken), origins.take(parents)
    return Paths(games, nodes, origins)


def _edges(graph: Graph) -> Edges:
    """A finished position gets one NO_MOVE back to itself, so it keeps its place in the order."""
    goes_on = graph.outcomes == GOES_ON
    counts = np.where(goes_on, graph.rules.cells - graph.plies.astype(int), 1)
    parents = np.arange(len(graph)).repeat(counts)
    is_move = goes_on.take(parents)
    children, cells = parents.copy(), np.full(len(parents), NO_MOVE, np.int8)
    children[is_move] = np.concatenate([layer.children.T.ravel() for layer in graph.layers])
    cells[is_move] = np.concatenate([layer.moves.T.ravel() for layer in graph.layers])
    is_mistake = graph.values.take(parents) != graph.values.take(children)
    moves = Segment.of_one_ply(graph.rules, cells, is_mistake * graph.plies.take(children))
    return Edges(moves, children, counts)


def _members(sizes: Array, groups: Array) -> tuple[Array, Array]:
    """Items lie in groups of `sizes`, end to end. Gives the chosen groups' sizes and their items.

    With sizes [2, 3], the groups [1, 0] have the sizes [3, 2] and the items [2, 3, 4, 0, 1].
    No chosen group may be empty.
    """
    counts = sizes.take(groups)
    firsts = (sizes.cumsum() - sizes).take(groups)
    lasts = firsts + counts - 1
    # The items count up by one, except for a jump from each group's last to the next one's first.
    steps = np.ones(counts.sum(), np.intp)
    steps[counts.cumsum() - counts] = firsts - np.append(0, lasts[:-1])
    return counts, steps.cumsum(out=steps)

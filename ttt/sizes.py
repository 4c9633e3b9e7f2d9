"""The sizes of the game: the many numbers that are all called "the number of games"."""

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine import bitboards, dense
from ttt.engine.bitboards import GOES_ON, Array
from ttt.engine.graph import Graph, graph_of
from ttt.engine.ply import Ply
from ttt.rules import STANDARD, RulesLike, as_rules


def census(rules: RulesLike = STANDARD) -> pd.DataFrame:
    """The counts that people confuse, each with its definition, for any `rules`.

    >>> ttt.census()["count"].tolist()
    [549946, 255168, 31896, 26830, 23129, 5478, 765, 958, 138]
    """
    graph = graph_of(as_rules(rules))
    is_finished = graph.outcomes != GOES_ON
    is_decided = np.count_nonzero(graph.games, axis=1) == 1  # only one outcome is left
    images = _images_per_node(graph)
    rows = {
        "tree nodes": (
            by_ply(rules)["nodes"].sum(),
            "move sequences, finished or not, the empty one too",
        ),
        "games": (graph.games[0].sum(), "move sequences that end in a line or a full board"),
        "games up to symmetry": (
            _games_up_to_symmetry(graph),
            "games, counting those that one rotation or reflection relates as one",
        ),
        "merged games": (
            _merged_games(graph, is_finished),
            "games, merging symmetric positions after every move",
        ),
        "merged games, cut short": (
            _merged_games(graph, is_decided),
            "merged games, stopping once every continuation ends alike",
        ),
        "positions": (images.sum(), "boards that some game passes through"),
        "positions up to symmetry": (len(graph), "positions, rotations and reflections as one"),
        "final positions": (images[is_finished].sum(), "boards on which some game ends"),
        "final positions up to symmetry": (
            is_finished.sum(),
            "final positions, rotations and reflections as one",
        ),
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["count", "definition"])
    return table.astype({"count": np.int64}).rename_axis("what")


def by_ply(rules: RulesLike = STANDARD) -> pd.DataFrame:
    """The size of each level of the tree of `rules`: nodes, positions, and those up to symmetry.

    >>> ttt.by_ply().loc[2].to_dict()
    {'nodes': 72, 'positions': 72, 'canonical': 12}
    """
    sizes = dense.level_sizes(Board(rules=rules))
    plies = pd.Index(np.arange(len(sizes)), name="ply")
    return pd.DataFrame(sizes, plies, ["nodes", "positions", "canonical"])


def _images_per_node(graph: Graph) -> Array:
    """How many positions each folded node stands for."""
    unmoved_by = np.zeros(len(graph), int)  # so many symmetries leave each one as it is
    for symmetry in graph.symmetries:
        unmoved_by += bitboards.images(graph.rules, symmetry, graph.keys) == graph.keys
    return len(graph.symmetries) // unmoved_by


def _games_up_to_symmetry(graph: Graph) -> int:
    """Burnside's lemma: the mean, over the symmetries, of the games that each leaves alone."""
    unmoved = int(graph.games[0].sum())
    for image in graph.symmetries[1:]:
        # Such a game keeps to the few cells that the symmetry fixes, so they can be listed.
        axis = sum(1 << cell for cell, target in enumerate(image) if target == cell)
        ply = Ply.of(Board(rules=graph.rules))
        while len(ply):
            reached = ply.followed_by(ply.after[(ply.bits & axis) != 0])
            ply = reached.with_keys(reached.keys[reached.goes_on])
            unmoved += len(reached) - len(ply)
    return unmoved // len(graph.symmetries)


def _merged_games(graph: Graph, stops: Array) -> int:
    """Paths to the nodes in `stops`, where moves that lead to the same node count as one."""
    counts = np.ones(len(graph), np.int64)
    for layer in reversed(graph.layers[:-1]):
        children = np.sort(layer.children, axis=0)
        distinct = np.diff(children, axis=0, prepend=-1) != 0
        counts[layer.live] = np.where(stops[layer.live], 1, (counts[children] * distinct).sum(0))
    return int(counts[0])

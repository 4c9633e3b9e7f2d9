"""The sizes of the game: the many numbers that are all called "the number of games"."""

from typing import Any

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array
from ttt.graph import Graph, graph_of
from ttt.rules import STANDARD, RulesLike, as_rules


def census(rules: RulesLike = STANDARD) -> pd.DataFrame:
    """The counts that people confuse, each with its definition.

    >>> ttt.census()["count"].tolist()
    [549946, 255168, 31896, 26830, 23129, 5478, 765, 958, 138]
    """
    graph = graph_of(as_rules(rules))
    finished, sizes = graph.outcomes != GOES_ON, _images_per_node(graph)
    decided = np.count_nonzero(graph.games, axis=1) == 1
    rows = {
        "tree nodes": (graph.paths.sum(), "move sequences, finished or not, the empty one too"),
        "games": (graph.games[0].sum(), "move sequences that end in a line or a full board"),
        "games up to symmetry": (
            _games_up_to_symmetry(graph),
            "games, counting those that one rotation or reflection relates as one",
        ),
        "merged games": (
            _merged_games(graph, finished),
            "games, merging symmetric positions after every move",
        ),
        "merged games, cut short": (
            _merged_games(graph, decided),
            "merged games, stopping once every continuation ends alike",
        ),
        "positions": (sizes.sum(), "boards that some game passes through"),
        "positions up to symmetry": (len(graph), "positions, rotations and reflections as one"),
        "final positions": (sizes[finished].sum(), "boards on which some game ends"),
        "final positions up to symmetry": (
            finished.sum(),
            "final positions, rotations and reflections as one",
        ),
    }
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["count", "definition"])
    return table.astype({"count": np.int64}).rename_axis("what")


def by_ply(rules: RulesLike = STANDARD) -> pd.DataFrame:
    """The size of each level of the game tree, in nodes, positions and positions up to symmetry.

    >>> ttt.by_ply().loc[2].to_dict()
    {'nodes': 72, 'positions': 72, 'canonical': 12}
    """
    graph = graph_of(as_rules(rules))
    columns = {"nodes": graph.paths, "positions": _images_per_node(graph), "canonical": 1}
    return pd.DataFrame(columns).groupby(graph.plies.astype(int)).sum().rename_axis("ply")


def _images_per_node(graph: Graph) -> Array:
    unmoved: Any = sum(
        bitboards.canonical(graph.rules, [image], graph.keys) == graph.keys
        for image in graph.symmetries
    )
    return len(graph.symmetries) // unmoved  # type: ignore[no-any-return]


def _games_up_to_symmetry(graph: Graph) -> int:
    """Burnside's lemma: the mean, over the symmetries, of the games that each leaves alone."""
    rules, unmoved = graph.rules, int(graph.games[0].sum())
    for image in graph.symmetries[1:]:
        axis = sum(1 << cell for cell in range(rules.cells) if image[cell] == cell)
        keys, ply = np.array([0]), 0
        while len(keys):  # such a game keeps to the few cells that the symmetry fixes
            bits = bitboards.empty_bits(rules, keys, ply)
            keys = (keys | bits << rules.cells * (ply & 1))[bits & axis != 0]
            ply += 1
            keys, paths = np.unique(keys, return_counts=True)
            ended = bitboards.outcomes(rules, keys, ply) != GOES_ON
            unmoved += int(paths[ended].sum())
            keys = keys[~ended].repeat(paths[~ended])
    return unmoved // len(graph.symmetries)


def _merged_games(graph: Graph, stops: Array) -> int:
    counts = np.ones(len(graph), np.int64)
    for layer in reversed(graph.layers[:-1]):
        children = np.sort(layer.children, axis=0)
        distinct = np.diff(children, axis=0, prepend=-1) != 0
        counts[layer.live] = np.where(stops[layer.live], 1, (counts[children] * distinct).sum(0))
    return int(counts[0])

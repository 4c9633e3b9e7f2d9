"""Outcomes by first move, length and winning line, from listed games or from the graph."""

from math import perm
from typing import Any, Literal

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array
from ttt.board import Board
from ttt.errors import require_choice
from ttt.graph import Graph, graph_from
from ttt.rules import OUTCOMES, SIDES, Rules
from ttt.schema import require_columns, rules_of
from ttt.wording import left_out_words

Source = pd.DataFrame | Rules | Board | str
Weights = Literal["probability"] | None
Normalize = bool | Literal["all", "index", "columns", 0, 1]


def by_outcome(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> "pd.Series[Any]":
    """How many games X wins, O wins and are drawn.

    `source` is a games table, or Rules or a Board to count on the graph with no rows.
    `weights="probability"` adds up random-play probabilities instead of games, and
    `normalize` divides as `pandas.crosstab` does. The other tables take the same.

    >>> ttt.by_outcome(ttt.load_games()).to_dict()
    {'X': 131184, 'O': 77904, 'draw': 46080}
    >>> ttt.by_outcome("3x3k3", weights="probability").round(3).to_dict()
    {'X': 0.585, 'O': 0.288, 'draw': 0.127}
    """
    games = _open(source, weights, normalize)
    if isinstance(games, Graph):
        totals = (games.probabilities if weights else games.games)[:1]
    else:
        totals = _tally(games, np.zeros(len(games), int), 1, weights)
    table = _finish(totals, pd.RangeIndex(1), games, divides(normalize))
    name = "probability" if weights else "share" if divides(normalize) else "games"
    return table.iloc[0].rename(name)


def by_first_move(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Outcomes for each first move; from a Board, for each next move.

    >>> ttt.by_first_move("3x3k3").loc[4].to_dict()
    {'X': 15648, 'O': 5616, 'draw': 4608}
    """
    games = _open(source, weights, normalize)
    cells = rules_of_source(games).cells
    if isinstance(games, Graph):
        moves, children = games.layers[0].moves.ravel(), games.layers[0].children.ravel()
        each = games.probabilities[children] / len(moves) if weights else games.games[children]
        totals = np.zeros((cells, len(OUTCOMES)), each.dtype)
        totals[moves] = each
    else:
        require_columns(games, "move_1")
        totals = _tally(games, games["move_1"].to_numpy(int, na_value=-1), cells, weights)
    return _finish(totals, pd.RangeIndex(cells, name="cell"), games, normalize)


def by_length(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Outcomes for each game length that the rules allow.

    >>> ttt.by_length("3x3k3").sum(axis="columns").to_dict()
    {5: 1440, 6: 5328, 7: 47952, 8: 72576, 9: 127872}
    """
    games = _open(source, weights, normalize)
    rules = rules_of_source(games)
    if isinstance(games, Graph):
        ends, amounts = _endings(games, weights)
        totals = _add_up(games.plies[ends], games.outcomes[ends], amounts, rules.cells + 1)
    else:
        require_columns(games, "length")
        totals = _tally(games, games["length"].to_numpy(int), rules.cells + 1, weights)
    lengths = pd.RangeIndex(min(2 * rules.k - 1, rules.cells), rules.cells + 1, name="length")
    return _finish(totals[lengths], lengths, games, normalize)


def by_winning_line(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Games that end on each line, by winner. A game that completes two counts under both.

    >>> ttt.by_winning_line("3x3k3").loc["top row"].to_dict()
    {'X': 15804, 'O': 8424}
    """
    games = _open(source, weights, normalize)
    lines = rules_of_source(games).lines
    if isinstance(games, Graph):
        ends, amounts = _endings(games, weights)
        codes, masks = pd.factorize(bitboards.lines_completed(games.rules, games.keys[ends]))
        by_set = _add_up(codes, games.outcomes[ends], amounts, len(masks))
        folded = (masks >> np.arange(len(lines))[:, None] & 1) @ by_set
        # A folded node stands for all its images, so its games spread evenly over theirs.
        place = {frozenset(cells): index for index, cells in enumerate(lines.values())}
        totals = sum(
            folded[[place[frozenset(image[n] for n in cells)] for cells in lines.values()]]
            for image in games.symmetries
        )
        totals = totals / len(games.symmetries) if weights else totals // len(games.symmetries)
    else:
        require_columns(games, "winning_line")
        codes, names = pd.factorize(games["winning_line"])
        sets = [str(name).split(" + ") for name in names]
        if unknown := {name for each in sets for name in each} - set(lines):
            raise ValueError(f"{min(unknown)!r} is not a line: check games.attrs['rules']")
        member = np.array([[line in each for each in sets] for line in lines], int)
        totals = member @ _tally(games, codes, len(sets), weights)
    index = pd.Index(list(lines), name="line")
    return _finish(np.asarray(totals)[:, : len(SIDES)], index, games, normalize)


def rules_of_source(source: Source | Graph) -> Rules:
    if isinstance(source, pd.DataFrame):
        return rules_of(source)
    return (source if isinstance(source, Graph) else root_of(source)).rules


def root_of(source: Rules | Board | str) -> Board:
    if isinstance(source, Rules) or (isinstance(source, str) and source.strip()[:1].isdigit()):
        return Board(rules=source)
    if isinstance(source, Board | str):
        return Board(source)
    raise ValueError(f"source is a games table, Rules or a Board, not a {type(source).__name__}")


def _open(source: Source, weights: Weights, normalize: Normalize) -> pd.DataFrame | Graph:
    require_choice("weights", weights, (None, "probability"))
    require_choice("normalize", normalize, (False, True, "all", "index", "columns"))
    if isinstance(source, pd.DataFrame):
        require_columns(source, "outcome", *([weights] if weights else []))
        return source
    return graph_from(root_of(source), True)


def _endings(graph: Graph, weights: Weights) -> tuple[Array, Array]:
    """The finished nodes, and the games or the probability that each one gathers."""
    ends = np.flatnonzero(graph.outcomes != GOES_ON)
    if not weights:
        return ends, graph.paths[ends]
    empty = graph.rules.cells - graph.layers[0].ply
    sequences = np.array([perm(empty, moves) for moves in range(empty + 1)])
    return ends, graph.paths[ends] / sequences[graph.plies[ends] - graph.layers[0].ply]


def _tally(games: pd.DataFrame, rows: Array, size: int, weights: Weights) -> Array:
    codes, names = pd.factorize(games["outcome"])
    for name in names:
        require_choice("outcome", name, OUTCOMES)
    outcomes = np.array([*map(OUTCOMES.index, names), GOES_ON]).take(codes)
    amounts = games[weights].to_numpy(float) if weights else np.ones(len(games), np.int64)
    counted = (outcomes != GOES_ON) & (rows >= 0)
    return _add_up(rows[counted], outcomes[counted], amounts[counted], size)


def _add_up(rows: Array, outcomes: Array, amounts: Array, size: int) -> Array:
    # pandas sums floats with compensation, where bincount would lose the last digits.
    sums = pd.Series(amounts).groupby(rows.astype(int) * len(OUTCOMES) + outcomes).sum()
    totals = np.zeros(size * len(OUTCOMES), amounts.dtype)
    totals[sums.index] = sums
    return totals.reshape(size, len(OUTCOMES))


def divides(normalize: Normalize) -> bool:
    return str(normalize) != "False"  # as in crosstab, 0 is an axis though it equals False


def _finish(
    totals: Array, index: "pd.Index[Any]", games: pd.DataFrame | Graph, normalize: Normalize
) -> pd.DataFrame:
    if divides(normalize):
        axis = {"index": 1, "0": 1, "columns": 0, "1": 0}.get(str(normalize))
        sums = totals.sum(axis=axis, keepdims=True)
        totals = totals / np.where(sums, sums, 1)
    unfinished = 0 if isinstance(games, Graph) else int(games["outcome"].isna().sum())
    heading = f"outcome ({left_out_words(unfinished)})" if unfinished else "outcome"
    columns = pd.Index(OUTCOMES[: totals.shape[1]], name=heading)
    table = pd.DataFrame(totals, index=index, columns=columns, copy=True)
    table.attrs = {"rules": str(rules_of_source(games)), "unfinished": unfinished}
    return table

"""How games end, as one weighted table, whether they are listed in rows or only counted."""

from collections.abc import Sequence
from math import factorial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine import dense
from ttt.engine.bitboards import GOES_ON, NO_MOVE, Array
from ttt.engine.meaning import probabilities, ways_played
from ttt.engine.schema import LINE_JOINT, require_columns
from ttt.errors import require_choice
from ttt.rules import OUTCOMES, Rules

Column = Literal["move_1", "length", "winning_line"] | None


class Endings(NamedTuple):
    """Row i stands for `weights[i] / scale` games, or that much probability.

    Those games end in `outcomes[i]`, and have `groups[i]` in the column that was asked for:
    a cell, a length, or the number of a line. Games that complete two lines have a row for each.
    """

    groups: Array
    outcomes: Array
    weights: Array
    scale: int = 1  # whole weights add up exactly, and are divided only at the end

    def totals(self, size: int) -> Array:
        """The group-by: the sum of the weights, with a row a group and a column an outcome."""
        places = self.groups.astype(int) * len(OUTCOMES) + self.outcomes
        # pandas sums floats with compensation, where bincount would lose the last digits.
        sums = pd.Series(self.weights).groupby(places).sum()
        totals = np.zeros(size * len(OUTCOMES), self.weights.dtype)
        totals[sums.index] = sums
        return totals.reshape(size, len(OUTCOMES))


def listed_endings(games: pd.DataFrame, rules: Rules, column: Column, as_chances: bool) -> Endings:
    """The endings of a games table. Unfinished games have none."""
    require_columns(games, "outcome")
    if column:
        require_columns(games, column)
    codes, names = pd.factorize(games["outcome"])
    for name in names.tolist():
        require_choice("outcome", name, OUTCOMES)
    outcomes = np.array([*map(OUTCOMES.index, names.tolist()), GOES_ON]).take(codes)
    weights = probabilities(games, ways_played(games)) if as_chances else np.ones(len(games), int)
    if column is None:
        groups = np.zeros(len(games), int)
    elif column == "winning_line":
        groups, names = pd.factorize(games[column])
    else:
        groups = games[column].to_numpy(int, na_value=NO_MOVE)
        if groups.max(initial=0) > rules.cells - (column == "move_1"):
            raise ValueError(f"no game of {rules} has {groups.max()} as its {column}")
    counted = (outcomes != GOES_ON) & (groups >= 0)
    endings = Endings(groups[counted], outcomes[counted], weights[counted])
    if column == "winning_line":
        return _for_each_line(endings, [_lines_named(rules, name) for name in names])
    return endings


def counted_endings(root: Board, column: Column, as_chances: bool) -> Endings:
    """The endings of all the games from a position. Its next move stands for "move_1"."""
    found, empty = dense.tally(root), len(root.legal_moves)
    games = {"move_1": found.by_move, "winning_line": found.by_line}.get(str(column), found.in_all)
    if as_chances:  # a game stands for every order of the cells that it leaves empty
        games = games * np.array([factorial(left) for left in range(empty, -1, -1)])[:, None, None]
    totals, first = (games[:, 0], root.ply) if column == "length" else (games.sum(axis=0), 0)
    scale = factorial(empty) if as_chances else 1
    return _from_totals(first + np.arange(len(totals)), totals, scale)


def _from_totals(groups: Array, totals: Array, scale: int) -> Endings:
    outcomes = np.tile(np.arange(len(OUTCOMES)), len(groups))
    return Endings(groups.repeat(len(OUTCOMES)), outcomes, totals.ravel(), scale)


def _for_each_line(endings: Endings, lines: Sequence[Array]) -> Endings:
    """Group n completed `lines[n]`. Gives each of those lines the group's whole weight."""
    totals = endings.totals(len(lines)).repeat([len(each) for each in lines], axis=0)
    return _from_totals(np.concatenate([np.empty(0, int), *lines]), totals, endings.scale)


def _lines_named(rules: Rules, joined: object) -> Array:
    known = list(rules.line_masks)
    return np.array([known.index(name) for name in str(joined).split(LINE_JOINT)])

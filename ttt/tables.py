"""The summaries: outcomes in all, and by first move, length and winning line.

Each is a group-by over the rows of a games table or, with no rows, a count.
"""

from math import factorial
from typing import Any, Literal

import numpy as np
import pandas as pd

from ttt.board import Board, starting_board
from ttt.engine import dense
from ttt.engine.bitboards import GOES_ON, NO_MOVE, Array
from ttt.engine.meaning import require_a_row_a_game, weights_in
from ttt.engine.resolver import rules_of
from ttt.engine.schema import lines_named, require_columns
from ttt.errors import require_choice
from ttt.output.wording import left_out_words
from ttt.rules import OUTCOMES, SIDES, Rules

Source = pd.DataFrame | Rules | Board | str
Column = Literal["move_1", "length", "winning_line"] | None
Weights = str | None
Normalize = bool | Literal["all", "index", "columns", 0, 1]


def by_outcome(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> "pd.Series[Any]":
    """How many games X wins, O wins and are drawn.

    - `source`: a games table; or Rules, a Board or opening moves as text, to count every game
      from there with no rows. That takes up to 20 empty cells, on a board of any size.
    - `weights`: the name of a column of numbers to add up instead of games, such as "chance".
      "probability" is that of random play, or of the players that the table was listed for; it is
      refused for games that have no chances, as in `with_chances`, and for those that were played.
      A source with no rows takes only "probability".
    - `normalize`: divide by the total, or by each row's or column's, as `pandas.crosstab` does.
      A row or a column with no games then has no shares, so they are missing.

    Unfinished games are left out. The summary's heading says how many, as does
    `attrs["unfinished"]`. A table of lines or moves is refused, since a game could count twice in
    it.

    >>> ttt.by_outcome(ttt.load_games()).to_dict()
    {'X': 131184, 'O': 77904, 'draw': 46080}
    >>> ttt.by_outcome("3x3k3", weights="probability").round(3).to_dict()
    {'X': 0.585, 'O': 0.288, 'draw': 0.127}
    """
    as_shares = wants_shares(normalize)
    table = _summary(source, rules_of_source(source), None, pd.RangeIndex(1), weights, as_shares)
    return table.iloc[0].rename(weights or ("share" if as_shares else "games"))


def by_first_move(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Outcomes for each first move; from a Board, for each next move. See `by_outcome`.

    >>> ttt.by_first_move("3x3k3").loc[4].to_dict()
    {'X': 15648, 'O': 5616, 'draw': 4608}
    """
    rules = rules_of_source(source)
    cells = pd.RangeIndex(rules.cells, name="cell")
    return _summary(source, rules, "move_1", cells, weights, normalize)


def by_length(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Outcomes for each game length that the rules allow. See `by_outcome`.

    >>> ttt.by_length("3x3k3").sum(axis="columns").to_dict()
    {5: 1440, 6: 5328, 7: 47952, 8: 72576, 9: 127872}
    """
    rules = rules_of_source(source)
    lengths = pd.RangeIndex(rules.cells + 1, name="length")
    table = _summary(source, rules, "length", lengths, weights, normalize)
    shortest = min([2 * rules.k - 1, rules.cells, *np.flatnonzero(table.sum(axis=1))])
    return table.iloc[shortest:]


def by_winning_line(
    source: Source, weights: Weights = None, normalize: Normalize = False
) -> pd.DataFrame:
    """Games that end on each line, by winner. See `by_outcome`.

    A game that completes two lines counts under both.

    >>> ttt.by_winning_line("3x3k3").loc["top row"].to_dict()
    {'X': 15804, 'O': 8424}
    """
    rules = rules_of_source(source)
    lines = pd.Index(list(rules.line_masks), name="line")
    return _summary(source, rules, "winning_line", lines, weights, normalize).iloc[:, : len(SIDES)]


def rules_of_source(source: Source) -> Rules:
    return rules_of(source) if isinstance(source, pd.DataFrame) else root_of(source).rules


def root_of(source: Rules | Board | str) -> Board:
    """The position that a source without rows counts from."""
    if not isinstance(source, Rules | Board | str):  # a list could as well be a list of games
        kind = type(source).__name__
        raise ValueError(f"source is a games table, Rules or a Board, not a {kind}")
    return starting_board(source)


def wants_shares(normalize: Normalize) -> bool:
    require_choice("normalize", normalize, (False, True, "all", "index", "columns"))
    return str(normalize) != "False"  # as in crosstab, 0 is an axis though it equals False


def _summary(
    source: Source,
    rules: Rules,
    column: Column,
    groups: "pd.Index[Any]",
    weights: Weights,
    normalize: Normalize,
) -> pd.DataFrame:
    """A row for each of the `groups` that `column` can hold, and a column for each outcome."""
    as_shares = wants_shares(normalize)
    unfinished = 0
    if isinstance(source, pd.DataFrame):
        totals = _listed_totals(source, rules, column, len(groups), weights)
        unfinished = int(source["outcome"].isna().sum())
    else:
        require_choice("weights", weights, (None, "probability"))
        root = root_of(source)
        totals = dense.totals(root, column, as_orders=bool(weights))
        if weights:  # whole numbers add up exactly, so they are divided only at the end
            totals = totals / factorial(len(root.legal_moves))
    if as_shares:
        axis = {"index": 1, "0": 1, "columns": 0, "1": 0}.get(str(normalize))
        sums = totals.sum(axis=axis, keepdims=True)
        totals = totals / np.where(sums, sums, 1 if axis is None else np.nan)

    heading = f"outcome ({left_out_words(unfinished)})" if unfinished else "outcome"
    table = pd.DataFrame(totals, index=groups, columns=pd.Index(OUTCOMES, name=heading))
    table.attrs = {"rules": str(rules), "unfinished": unfinished}
    return table


def _listed_totals(
    games: pd.DataFrame, rules: Rules, column: Column, size: int, weights: Weights
) -> Array:
    """The group-by. Unfinished games are left out."""
    require_a_row_a_game(games)
    require_columns(games, "outcome", column or "outcome")
    codes, names = pd.factorize(games["outcome"])
    for name in names.tolist():
        require_choice("outcome", name, OUTCOMES)
    outcomes = np.array([*map(OUTCOMES.index, names.tolist()), GOES_ON]).take(codes)
    each = np.ones(len(games), int) if weights is None else weights_in(games, weights)

    def add_up(groups: Array, size: int) -> Array:
        counted, width = (outcomes != GOES_ON) & (groups >= 0), len(OUTCOMES)
        places = groups * width + outcomes
        # pandas sums floats with compensation, where bincount would lose the last digits.
        sums = pd.Series(each[counted]).groupby(places[counted]).sum()
        return sums.reindex(range(size * width), fill_value=0).to_numpy().reshape(size, width)

    if column == "winning_line":  # a game that completes two lines counts under both
        groups, names = pd.factorize(games[column])
        return lines_named(rules, names).T @ add_up(groups, len(names))
    groups = games[column].to_numpy(int, na_value=NO_MOVE) if column else np.zeros(len(games), int)
    if groups.max(initial=0) >= size:
        raise ValueError(f"no game of {rules} has {groups.max()} as its {column}")
    return add_up(groups, size)

"""What a review makes of its games and their moves."""

from typing import Any

import numpy as np
import pandas as pd

from ttt import players
from ttt.board import Board
from ttt.engine.bitboards import is_small
from ttt.engine.dense import MAX_EMPTY_CELLS
from ttt.engine.resolver import rules_of
from ttt.engine.schema import require_columns
from ttt.matches import odds
from ttt.rules import OUTCOMES, SIDES, Rules
from ttt.tables import by_outcome


def common_mistakes(moves: pd.DataFrame) -> pd.DataFrame:
    errors = moves[moves["cost"] > 0].astype({"board": "str"})
    table = errors.groupby(["board", "move"], as_index=False).agg(
        side=("side", "first"),
        cost=("cost", "first"),
        better_moves=("better_moves", "first"),
        times=("cost", "size"),
    )
    return table.sort_values("times", ascending=False, kind="stable", ignore_index=True)


def accuracy(games: pd.DataFrame, moves: pd.DataFrame, by: str | None) -> pd.DataFrame:
    """The share of moves that kept the value: of both sides, then of each."""
    if by is not None:
        require_columns(games, by)
    keys = pd.Series("all", games.index) if by is None else games[by]
    keys = keys.map(str) if keys.dtype == object else keys  # JSON fields may be lists
    codes, groups = pd.factorize(keys, use_na_sentinel=False)
    group = codes.repeat(games["length"].to_numpy())
    sound = (moves["cost"] == 0).astype(float)
    table = pd.DataFrame(
        {
            "games": pd.Series(np.bincount(codes, minlength=len(groups))),
            "moves": sound.groupby(group).size(),
            "mistakes": (1 - sound).groupby(group).sum().astype(int),
            "accuracy": sound.groupby(group).mean(),
            **{
                f"{s.lower()}_accuracy": sound.where(moves["side"] == s).groupby(group).mean()
                for s in SIDES
            },
        }
    )
    table.index = pd.Index(groups, name="group" if by in (None, *table) else by)
    return table.sort_index(
        key=None if pd.api.types.is_numeric_dtype(table.index) else lambda names: names.astype(str)
    )


def outcomes_compared(games: pd.DataFrame) -> pd.DataFrame:
    rules, own = rules_of(games), by_outcome(games, normalize=True)
    rows: dict[str, Any] = {"these games": own.to_numpy()}
    if rules.cells <= MAX_EMPTY_CELLS:
        rows["random play"] = by_outcome(rules, "probability").to_numpy()
    if is_small(rules):
        perfect = odds(players.perfect, players.perfect, rules=rules)
        rows["perfect play"] = [float(chance) for chance in perfect.values()]
    table = pd.DataFrame.from_dict(rows, "index", columns=list(OUTCOMES)).rename_axis("play")
    table.attrs = own.attrs
    return table


def openings_compared(games: pd.DataFrame) -> pd.DataFrame:
    rules = rules_of(games)
    columns = {
        "these games": games["opening"].astype(str).value_counts(normalize=True),
        "random play": _opening_chances(players.random, rules),
    }
    if is_small(rules):
        columns["perfect play"] = _opening_chances(players.perfect, rules)
    return (
        pd.DataFrame(columns)
        .reindex(list(dict.fromkeys(rules.openings)))
        .fillna(0)
        .rename_axis("opening")
    )


def _opening_chances(player: Any, rules: Rules) -> "pd.Series[float]":
    chances = pd.Series(player(Board(rules=rules)))
    return chances.groupby(lambda cell: rules.openings[cell]).sum().astype(float)

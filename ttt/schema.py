"""What marks a DataFrame as one of the package's tables, and the games table's columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import DRAW, GOES_ON, Array
from ttt.rules import OUTCOMES, STANDARD, Rules, as_rules

FORMAT_VERSION = 1
OUTCOME_DTYPE = pd.CategoricalDtype(list(OUTCOMES))
NO_MOVE = -1


class Played(NamedTuple):
    """Games as bare arrays, one element a game. `endings` index `final_keys`."""

    moves: Sequence[Array]
    endings: Array
    final_keys: Array
    first_mistake: Array
    canonical: Array


def label(table: pd.DataFrame, kind: str, rules: Rules) -> pd.DataFrame:
    table.attrs = {"table": kind, "rules": str(rules), "format_version": FORMAT_VERSION}
    return table


def rules_of(table: pd.DataFrame) -> Rules:
    """The table's rules. Merging drops attrs, so a table without them is taken as 3x3."""
    if "rules" in table.attrs:
        return as_rules(table.attrs["rules"])
    if "move_10" in table or ("move_2" in table and "move_3" in table and "move_5" not in table):
        raise ValueError("this table has lost its rules: set games.attrs['rules'], as in '3x4k3'")
    return STANDARD


def require_columns(table: pd.DataFrame, *columns: str) -> None:
    if missing := [column for column in columns if column not in table]:
        present = ", ".join(map(str, table.columns))
        raise ValueError(f"the table has no column {missing[0]!r}; it has {present}")


def move_columns(rules: Rules) -> list[str]:
    return [f"move_{number}" for number in range(1, rules.cells + 1)]


def moves_of(games: pd.DataFrame) -> Array:
    """A games table's moves: one row a ply, NO_MOVE after the end."""
    columns = move_columns(rules_of(games))
    require_columns(games, *columns)
    return np.array([games[name].to_numpy(np.int8, na_value=NO_MOVE) for name in columns])


def games_table(rules: Rules, played: Played) -> pd.DataFrame:
    """The games table. Whatever the last position decides is worked out once per position."""
    keys, endings = played.final_keys, played.endings
    lengths = np.bitwise_count(keys).astype(np.int8)
    lines = bitboards.lines_completed(rules, keys)
    no_line = np.where(lengths == rules.cells, DRAW, GOES_ON)
    outcomes = np.where(lines, (lengths - 1 + rules.misere) & 1, no_line).astype(np.int8)
    chances = 1 / np.cumprod([1, *range(rules.cells, 0, -1)])
    boards = bitboards.texts(rules, keys)
    order = boards.argsort()
    openings = list(dict.fromkeys(rules.openings))
    opening_codes = bytes(map(openings.index, rules.openings)).ljust(256, b"\xff")
    # bytes.translate maps one-byte codes several times faster than take, which widens them.
    opening = np.frombuffer(bytearray(played.moves[0].data).translate(opening_codes), np.int8)

    columns: dict[str, Any] = {
        name: pd.arrays.IntegerArray(moves, moves == NO_MOVE)
        for name, moves in zip(move_columns(rules), played.moves, strict=True)
    }
    columns["length"] = lengths.take(endings)
    columns["outcome"] = categorical(outcomes, OUTCOME_DTYPE).take(endings)
    columns["winning_line"] = _line_names(rules, lines).take(endings)
    columns["opening"] = categorical(opening, pd.CategoricalDtype(openings))
    columns["final_board"] = categorical(order.argsort(), pd.CategoricalDtype(boards[order])).take(
        endings
    )
    columns["probability"] = chances.take(lengths).take(endings)
    mistakes = played.first_mistake
    columns["first_mistake"] = pd.arrays.IntegerArray(mistakes, mistakes == 0)
    columns["canonical"] = played.canonical
    return label(pd.DataFrame(columns, copy=False), "games", rules)


def categorical(codes: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)  # type: ignore[arg-type]


def _line_names(rules: Rules, lines: Array) -> pd.Categorical:
    """Every single line is a category, in order; then the combinations that occur."""
    names = list(rules._masks)
    codes, distinct = pd.factorize(lines)
    found = [tuple(i for i in range(len(names)) if mask >> i & 1) for mask in distinct.tolist()]
    sets = [(i,) for i in range(len(names))] + sorted(each for each in found if len(each) > 1)
    place = {each: index for index, each in enumerate(sets)}
    dtype = pd.CategoricalDtype([" + ".join(names[i] for i in each) for each in sets])
    return categorical(np.array([place.get(each, -1) for each in found], int).take(codes), dtype)

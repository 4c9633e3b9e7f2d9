"""What marks a DataFrame as one of the package's tables, and the games table's columns."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ttt import bitboards
from ttt.bitboards import DRAW, GOES_ON, Array, look_up, pick
from ttt.rules import OUTCOMES, STANDARD, Rules, as_rules

FORMAT_VERSION = 1
OUTCOME_DTYPE = pd.CategoricalDtype(list(OUTCOMES))
NO_MOVE = -1


class Played(NamedTuple):
    """Games as bare arrays, one element a game. `endings` index `final_keys`, which may repeat."""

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
    if _is_another_game(table):
        raise ValueError("this table has lost its rules: set games.attrs['rules'], as in '3x4k3'")
    return STANDARD


def _is_another_game(table: pd.DataFrame) -> bool:
    if not {"final_board", "length", "outcome"} <= set(table):
        return "move_10" in table
    sample = table.head(1000)
    is_resized = sample["final_board"].dropna().astype(str).str.len() != STANDARD.cells
    last_mover_lost = sample["outcome"] == np.where(sample["length"].fillna(0) % 2, "O", "X")
    return bool(is_resized.any() or last_mover_lost.any())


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
    distinct, keys = pd.factorize(played.final_keys)
    lengths = np.bitwise_count(keys).astype(np.int8)
    lines = bitboards.lines_completed(rules, keys)
    no_line = np.where(lengths == rules.cells, DRAW, GOES_ON)
    outcomes = np.where(lines, (lengths - 1 + rules.misere) & 1, no_line).astype(np.int8)
    chances = 1 / np.cumprod([1, *range(rules.cells, 0, -1)])
    boards = bitboards.texts(rules, keys)
    order = boards.argsort()
    openings = list(dict.fromkeys(rules.openings))
    opening_codes = np.array([*map(openings.index, rules.openings), NO_MOVE], np.int8)

    # Touching fresh memory costs more than filling it, and one large block is the cheapest kind.
    new_column = _block(len(played.endings), bytes_per_row=rules.cells + 20)

    def per_game(values: Array) -> Array:
        return pick(values.take(distinct), played.endings, new_column(values.dtype))

    def nullable(values: Array, missing: int) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(values, np.equal(values, missing, out=new_column(bool)))

    def categories(codes: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
        narrowest = np.min_scalar_type(-len(dtype.categories) - 2)  # what pandas would choose
        return categorical(per_game(codes.astype(narrowest)), dtype)

    moves = zip(move_columns(rules), played.moves, strict=True)
    columns = {
        **{name: nullable(cells, NO_MOVE) for name, cells in moves},
        "length": per_game(lengths),
        "outcome": categories(outcomes, OUTCOME_DTYPE),
        "winning_line": categories(*_line_names(rules, lines)),
        "opening": categorical(look_up(opening_codes, played.moves[0]), _dtype(openings)),
        "final_board": categories(order.argsort(), pd.CategoricalDtype(boards[order])),
        "probability": per_game(chances.take(lengths)),
        "first_mistake": nullable(played.first_mistake, 0),
        "canonical": played.canonical,
    }
    return label(pd.DataFrame(columns, copy=False), "games", rules)


def categorical(codes: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def _dtype(names: list[str]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(pa.array(names, pa.large_string()), dtype="str"))


def _block(rows: int, bytes_per_row: int) -> Callable[[Any], Array]:
    """A function that cuts columns of a given dtype from one allocation."""
    aligned = (rows + 7) // 8 * 8
    free = np.empty(aligned * bytes_per_row, np.uint8)

    def cut(dtype: Any) -> Array:
        nonlocal free
        column, free = np.split(free, [aligned * np.dtype(dtype).itemsize])
        return column.view(dtype)[:rows]  # type: ignore[no-any-return]

    return cut


def _line_names(rules: Rules, lines: Array) -> tuple[Array, pd.CategoricalDtype]:
    """Every single line is a category, in order; then the combinations that occur."""
    names = list(rules._masks)
    codes, distinct = pd.factorize(lines)
    found = [tuple(i for i in range(len(names)) if mask >> i & 1) for mask in distinct.tolist()]
    sets = [(i,) for i in range(len(names))] + sorted(each for each in found if len(each) > 1)
    place = {each: index for index, each in enumerate(sets)}
    dtype = _dtype([" + ".join(names[i] for i in each) for each in sets])
    return np.array([place.get(each, -1) for each in found], int).take(codes), dtype

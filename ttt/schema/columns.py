"""What marks a DataFrame as one of the package's tables, and the games table's columns."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ttt.board import Board
from ttt.engine import bitboards
from ttt.engine.bitboards import GOES_ON, NO_MOVE, WHOLE, Array
from ttt.engine.graph import UNFOLDED, graph_from
from ttt.engine.ply import Ply
from ttt.engine.replaying import Played
from ttt.rules import OUTCOMES, SIDES, STANDARD, Rules

FORMAT_VERSION = 2
MAX_ROWS = 20_000_000
OUTCOME_DTYPE = pd.CategoricalDtype(list(OUTCOMES))
SIDE_DTYPE = pd.CategoricalDtype(list(SIDES))
LINE_JOINT = " + "  # between the names of lines that one move completes


def label(table: pd.DataFrame, kind: str, rules: Rules) -> pd.DataFrame:
    table.attrs |= {"table": kind, "rules": str(rules), "format_version": FORMAT_VERSION}
    return table


def require_columns(table: pd.DataFrame, *columns: str) -> None:
    if not isinstance(table, pd.DataFrame):
        advice = "; pass its .games" if hasattr(table, "games") else ""
        raise ValueError(f"this takes a table, not a {type(table).__name__}{advice}")
    missing = [column for column in columns if column not in table]
    if missing:
        present = ", ".join(map(str, table.columns))
        raise ValueError(f"the table has no column {missing[0]!r}; it has {present}")


def move_columns(rules: Rules) -> list[str]:
    return [f"move_{number}" for number in range(1, rules.cells + 1)]


def moves_of(games: pd.DataFrame, rules: Rules) -> Array:
    """A games table's moves: one row a ply, NO_MOVE after the end, even after `fillna`."""
    columns = move_columns(rules)
    require_columns(games, *columns)
    moves = np.array([games[name].to_numpy(np.int8, na_value=NO_MOVE) for name in columns])
    if "length" not in games:
        return moves
    lengths = games["length"].to_numpy(float, na_value=rules.cells)
    is_past_the_end = np.arange(rules.cells)[:, None] >= lengths
    fillers = moves[is_past_the_end & (moves != NO_MOVE)]
    if len(fillers):
        if (fillers != fillers[0]).any():
            raise ValueError("some games have moves past their length: restore the column length")
        moves[is_past_the_end] = NO_MOVE
    return moves


def widened(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Whole numbers of at least 32 bits. Any other column stays as it is."""
    dtype: Any = column.dtype
    if dtype.kind not in "iu" or dtype.itemsize >= 4:
        return column
    return column.astype(WHOLE if isinstance(dtype, np.dtype) else "Int32")


def random_chances(rules: Rules) -> Array:
    """The chance of any one game under random play, by its length."""
    sequences: Array = np.cumprod([1.0, *range(rules.cells, 0, -1)])
    return 1 / sequences


def games_table(rules: Rules, played: Played, how_played: str) -> pd.DataFrame:
    """The games table. Whatever the last position decides is worked out once per position."""
    distinct, keys = pd.factorize(np.concatenate([played.final_keys, _shared_endings(rules)]))
    lengths = np.bitwise_count(keys).astype(WHOLE)
    boards = bitboards.texts(rules, keys)
    order = boards.argsort()

    def per_game(per_position: Array) -> Array:
        return per_position.take(distinct).take(played.endings)

    def nullable(values: Array, missing: int) -> pd.arrays.IntegerArray:
        return pd.arrays.IntegerArray(values, values == missing)

    def categories(codes: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
        narrowest = np.min_scalar_type(-len(dtype.categories) - 2)  # what pandas would choose
        return categorical(per_game(codes.astype(narrowest)), dtype)

    wide_moves = np.array(played.moves, WHOLE)  # one large block is quicker to get than several
    moves = zip(move_columns(rules), wide_moves, strict=True)
    columns = {
        **{name: nullable(cells, missing=NO_MOVE) for name, cells in moves},
        "length": per_game(lengths),
        "outcome": categories(outcomes_of(rules, keys), OUTCOME_DTYPE),
        "winning_line": categories(*_line_names(rules, bitboards.lines_completed(rules, keys))),
        "opening": _openings(rules, played.moves[0]),
        "final_board": categories(order.argsort(), pd.CategoricalDtype(boards[order])),
        "probability": per_game(random_chances(rules).take(lengths)),
        "first_mistake": nullable(played.first_mistake.astype(WHOLE), missing=0),
        "canonical": played.canonical,
        "how_played": same_for_all(how_played, len(played.endings)),
    }
    if not bitboards.is_small(rules):
        del columns["first_mistake"]  # it needs the solved game
    return label(pd.DataFrame(columns, copy=False), "games", rules)


def categorical(codes: Array, dtype: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=dtype, validate=False)


def same_for_all(text: str | None, rows: int) -> pd.Categorical:
    """A column with one text in every row, or with none."""
    if text is None:
        return categorical(np.full(rows, -1, np.int8), pd.CategoricalDtype([]))
    return categorical(np.zeros(rows, np.int8), _dtype([text]))


def _dtype(names: list[str]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(pa.array(names, pa.large_string()), dtype="str"))


def _shared_endings(rules: Rules) -> Array:
    """On small boards every finished board is a category, so that all tables share dtypes."""
    if rules.cells > STANDARD.cells:
        return np.empty(0, np.int64)
    graph = graph_from(Board(rules=rules), UNFOLDED)
    return graph.keys[graph.outcomes != GOES_ON]  # type: ignore[no-any-return]


def outcomes_of(rules: Rules, keys: Array) -> Array:
    """The outcome code of positions of any ply."""
    codes = np.empty(len(keys), np.int8)
    lengths = np.bitwise_count(keys).astype(int)
    for length in pd.unique(lengths).tolist():
        codes[lengths == length] = Ply(rules, keys[lengths == length], length).outcomes
    return codes


def _openings(rules: Rules, first_moves: Array) -> pd.Categorical:
    names = list(dict.fromkeys(rules.openings))
    codes = np.array([*map(names.index, rules.openings), -1], np.int8)  # the last is for NO_MOVE
    return categorical(codes.take(first_moves), _dtype(names))


def _line_names(rules: Rules, lines: Array) -> tuple[Array, pd.CategoricalDtype]:
    """Every single line is a category, in order; then the combinations that occur."""
    names = list(rules.line_masks)
    codes, distinct = pd.factorize(lines)
    found = [tuple(i for i in range(len(names)) if mask >> i & 1) for mask in distinct.tolist()]
    sets = [(i,) for i in range(len(names))] + sorted(each for each in found if len(each) > 1)
    place = {each: index for index, each in enumerate(sets)}
    dtype = _dtype([LINE_JOINT.join(names[i] for i in each) for each in sets])
    return np.array([place.get(each, -1) for each in found], int).take(codes), dtype


def lines_named(rules: Rules, names: Iterable[str]) -> Array:
    """For each value of `winning_line`, a row that says which of the rules' lines it names.

    `rules_of` has already refused any other name.
    """
    named = [str(name).split(LINE_JOINT) for name in names]
    rows = [[line in lines for line in rules.line_masks] for lines in named]
    return np.array(rows, bool).reshape(len(named), len(rules.line_masks))

"""What a games table's rows mean, which the column `how_played` says in words.

Games that were played count once each. Games that were listed are weighted by `probability`, and
must be the whole listing, or some of its games in the listing's order, each once. Any other table
has counts but no chances.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ttt.display.wording import cell_words
from ttt.engine.bitboards import NO_MOVE, Array
from ttt.schema.columns import move_columns, moves_of, random_chances, require_columns
from ttt.schema.fit import rules_of

LISTED = "listed under "
LISTED_AT_RANDOM = f"{LISTED}random play"
READ = "read from a record of play"
UNSTATED = ""  # stands for a row with no `how_played`, or with one that is no statement
ROUNDING = 1e-7  # relative; wide enough for a column that was stored as float32

_STATEMENT = re.compile(rf"{LISTED}.+|(simulated|sampled?|read)\b.*")
_COLUMNS_OF_PARTS = {"line": ["line", "last_move"], "move": ["number", "side", "move"]}
_SIX_FIGURES = 1e-5  # as many as a spreadsheet keeps of a small number
_MOST_IN_ALL = 1.01  # a spreadsheet may have rounded each probability to three figures
_IF_A_SAMPLE = (
    'If the rows are a sample, or games that were played, say so: games["how_played"] = "sampled"'
)


def play_words(names: Iterable[str], start: Sequence[int] | None) -> str:
    """Two players' play, in words that can follow "under"."""
    x, o = names
    play = f"{x} play" if x == o else f"{x} X vs {o} O"
    return f"{play} after {cell_words(start)}" if start else play


def is_statement(value: object) -> bool:
    return bool(_STATEMENT.fullmatch(str(value)))


def ways_played(games: pd.DataFrame) -> list[str]:
    """Each different `how_played`, in order of the rows."""
    if "how_played" not in games:
        return [UNSTATED]
    ways = [each if is_statement(each) else UNSTATED for each in games["how_played"].unique()]
    return list(dict.fromkeys(ways))


def says_nothing(games: pd.DataFrame) -> bool:
    return not any(ways_played(games))


def listed_under(games: pd.DataFrame) -> str | None:
    """The play that the games were listed under, or None if they were played.

    A table that has no chances is refused.
    """
    require_a_row_a_game(games)
    ways = ways_played(games)
    if UNSTATED in ways:
        raise _no_chances(
            "does not say, in a column how_played, whether its games were listed or played",
            "If each stands once, as in ttt.load_games(): "
            f'games["how_played"] = "{LISTED_AT_RANDOM}"',
        )
    if not any(each.startswith(LISTED) for each in ways):
        return None
    if len(ways) > 1:
        raise ValueError(
            f"this table mixes games {' with games '.join(ways)}, so it has no chances. "
            "Count its rows, or take one kind at a time by the column how_played."
        )
    _require_listing(games, is_plain=ways == [LISTED_AT_RANDOM])
    return ways[0].removeprefix(LISTED)


def weights_in(games: pd.DataFrame, name: str) -> Array:
    """The column that the caller has named, unless the table shows that its sums would mislead."""
    if not isinstance(name, str):
        raise ValueError(f"weights takes the name of a column, not a {type(name).__name__}")
    require_columns(games, name)
    weights = _numbers_in(games, name)
    is_probability = name == "probability" or (name == "chance" and _is_of_a_listing(games))
    if is_probability and not says_nothing(games) and listed_under(games) is None:
        raise ValueError(
            f"these games were {' or '.join(ways_played(games))}, so likely games already come up "
            f"more often, and weights={name!r} would count their chance twice. For their "
            "shares leave out weights= and pass normalize=True; for exact chances call "
            "ttt.odds(x, o)."
        )
    return weights


def _is_of_a_listing(games: pd.DataFrame) -> bool:
    """Whether `chance` is still the scaled probability that `with_chances` gives listed games."""
    if "probability" not in games or games["chance"].nunique() < 2:
        return False
    scales = (games["chance"] / games["probability"]).dropna().to_numpy(float)
    return bool(np.allclose(scales, scales[:1], atol=0))


def require_a_row_a_game(table: pd.DataFrame) -> None:
    """A table of lines or moves may have all the columns of its games, but repeats them."""
    for kind, columns in _COLUMNS_OF_PARTS.items():
        if set(columns) <= set(table):
            raise ValueError(
                f"this table has a row for each {kind}, as its columns {', '.join(columns)} show, "
                f"so a game could count more than once. Pass the games that gave those {kind}s."
            )


def _require_listing(games: pd.DataFrame, is_plain: bool) -> None:
    """A filter or a merge leaves the games in order, each once. A sample does not."""
    rules = rules_of(games)
    probabilities = _numbers_in(games, "probability")
    total = probabilities.sum()
    if not set(move_columns(rules)) <= set(games):
        if abs(total - 1) > ROUNDING:
            raise _no_chances(
                "is not the whole listing, and lacks the moves that tell a filter from a sample",
                f"Otherwise keep the columns move_1 to move_{rules.cells}",
            )
        return

    moves = moves_of(games, rules)
    are_in_order = _are_in_order(moves)
    names = f'[f"move_{{n}}" for n in range(1, {rules.cells + 1})]'
    if not are_in_order and pd.DataFrame(moves.T).duplicated().any():
        raise _no_chances(
            "has a listed game more than once",
            f"Otherwise drop the repeats: games = games.drop_duplicates({names})",
        )
    if is_plain:
        _require_random_chances(
            probabilities, random_chances(rules)[(moves != NO_MOVE).sum(axis=0)]
        )
    if len(games) and not 0 < total < _MOST_IN_ALL:  # two functions may well have one name
        raise ValueError(
            f"the column probability adds up to {total:.3g}, so it has been changed, or this "
            "table mixes listings of different players. Take one listing at a time."
        )
    if are_in_order:
        return
    whole = random_chances(rules)[_shared_opening(moves)] if is_plain else 1
    if abs(total / whole - 1) > ROUNDING:
        raise _no_chances(
            "has only some of the listed games, and not in their order, as a sample would",
            f"Otherwise restore the order: games = games.sort_values({names})",
        )


def _require_random_chances(found: Array, right: Array) -> None:
    if not np.allclose(found, right, rtol=_SIX_FIGURES, atol=0):
        raise ValueError(
            "the column probability has been rounded or changed, so this table has no chances. "
            "Work it out again: games = ttt.read_games(games).games"
        )


def _are_in_order(moves: Array) -> bool:
    """Whether each game's moves sort after those of the game above it."""
    steps = np.sign(np.diff(moves.astype(np.int16), axis=1))
    first_difference = np.zeros(steps.shape[1], steps.dtype)
    for step in steps[::-1]:
        first_difference = np.where(step, step, first_difference)
    return bool((first_difference > 0).all())


def _shared_opening(moves: Array) -> int:
    """How many moves all the games begin with. They must not all be one game."""
    is_shared = (moves == moves[:, :1]).all(axis=1)
    return int(is_shared.argmin())


def _numbers_in(games: pd.DataFrame, name: str) -> Array:
    """Whole numbers stay whole. Only an unfinished game may lack one, since it is left out."""
    require_columns(games, name)
    column = games[name]
    if len(column) and not pd.api.types.is_numeric_dtype(column):
        raise ValueError(f"weights must be numbers, and the column {name!r} holds {column.dtype}")
    is_missing = column.isna()
    if "outcome" in games:
        is_missing &= games["outcome"].notna()
    if is_missing.any():
        raise ValueError(f"row {is_missing.idxmax()} has no number in the column {name!r}")
    return column.to_numpy(int if column.dtype.kind in "iub" else float, na_value=0)


def _no_chances(fault: str, otherwise: str) -> ValueError:
    return ValueError(
        f"this table {fault}, so it has counts but no chances.\n{_IF_A_SAMPLE}\n{otherwise}"
    )

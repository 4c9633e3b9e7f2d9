"""What a games table's rows mean: whether they were listed or played, and by whom.

The column `how_played` says so in words, which survive whatever carries the rows. Their first word
is the kind: "listed" games each have a `probability`; "simulated" and "read" ones were played.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ttt.engine.bitboards import Array
from ttt.engine.resolver import rules_of
from ttt.engine.schema import categorical, random_chances, require_columns
from ttt.output.wording import cell_words

LISTED = "listed under "
PLAIN = f"{LISTED}random play"  # the one kind of table that needs no column
READ = "read from a record of play"
ASSUMED = "taken as played, since some repeat"
HOW_TO_STATE = f"Set games['how_played'] to 'simulated', 'read' or {PLAIN!r} to say which."
ROUNDING = 1e-6  # relative; wide enough for a column that was stored as float32
_MOST_IN_ALL = 1.01  # a spreadsheet may have rounded each probability to three figures
_STATEMENT = re.compile(rf"{LISTED}.+|(simulated|read)\b.*")


def play_words(names: Iterable[str], start: Sequence[int] | None) -> str:
    """Two players' play, in words that can follow "under"."""
    x, o = names
    play = f"{x} play" if x == o else f"{x} X vs {o} O"
    return f"{play} after {cell_words(start)}" if start else play


def state(games: pd.DataFrame, how: str) -> None:
    games["how_played"] = categorical(np.zeros(len(games), np.int8), pd.CategoricalDtype([how]))


def is_statement(value: object) -> bool:
    return bool(_STATEMENT.fullmatch(str(value)))


def ways_played(games: pd.DataFrame) -> list[str]:
    """Each different `how_played`, in order of the rows. There is at least one."""
    if "how_played" not in games or games.empty:
        return [_unstated(games)]
    stated = [each for each in games["how_played"].unique() if is_statement(each)]
    others = games[~games["how_played"].isin(stated)]
    return list(dict.fromkeys([*stated, _unstated(others)])) if len(others) else stated


def _unstated(games: pd.DataFrame) -> str:
    """Rows with no statement are the plain listing, or were stored before there was the column."""
    if origin := {"simulated": "simulated", "read": READ}.get(games.attrs.get("origin", "")):
        return origin
    if repeats_a_game(games):
        return ASSUMED
    if names := games.attrs.get("players"):
        return LISTED + play_words(names.values(), games.attrs.get("start"))
    if {"length", "probability"} <= set(games):
        chances = random_chances(rules_of(games)).take(games["length"].to_numpy(int, na_value=0))
        if (abs(games["probability"].to_numpy(float) / chances - 1) > ROUNDING).any():
            return f"{LISTED}these players' play"
    return PLAIN


def listed_under(ways: list[str]) -> str | None:
    """The play that the rows were listed under; None if they were played. Refuses a mixture."""
    if not any(each.startswith(LISTED) for each in ways):
        return None
    if len(ways) > 1:
        raise ValueError(
            f"this table mixes games {' with games '.join(ways)}, so it has no chances. "
            "Count its rows, or take one kind at a time by the column how_played."
        )
    return ways[0].removeprefix(LISTED)


def probabilities(games: pd.DataFrame, ways: list[str]) -> Array:
    """Each row's own. The copies of a listed game share its probability."""
    require_columns(games, "probability")
    chances = games["probability"].to_numpy(float)
    if listed_under(ways) is None:
        if ways != [READ] or repeats_a_game(games):
            raise ValueError(
                f"these games were {' or '.join(ways)}, so likely games already come up more "
                "often, and weights='probability' would count their chance twice. For their shares "
                "leave out weights= and pass normalize=True; for exact chances call ttt.odds(x, o)."
            )
    elif "how_played" in games:
        if repeats_a_game(games):
            copies = games.groupby([*_move_names(games), "probability"], dropna=False)
            chances = chances / copies["probability"].transform("size").to_numpy()
        if not chances.sum() < _MOST_IN_ALL:  # two functions may well have one name
            raise ValueError(
                f"the column probability adds up to {chances.sum():.3g}: some of it is no number, "
                "or this table mixes listings of different players."
            )
    return chances


def repeats_a_game(games: pd.DataFrame) -> bool:
    moves = _move_names(games)
    longest = games["length"].max() if "length" in games and len(games) else len(moves)
    if not moves or len(moves) < longest:
        return False
    digests = np.zeros(len(games), np.int64)  # games with different digests differ
    for name in moves:
        digests *= 131
        digests += games[name].to_numpy(np.int8, na_value=127)
    return not pd.Index(digests).is_unique and bool(games.duplicated(moves).any())


def _move_names(games: pd.DataFrame) -> list[str]:
    return [name for name in games.columns if re.fullmatch(r"move_\d+", str(name))]

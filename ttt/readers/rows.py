"""Hands every row of data back: kept, with the user's other columns, or rejected, with why."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from warnings import warn

import numpy as np
import pandas as pd

from ttt.engine import meaning
from ttt.engine.bitboards import Array
from ttt.engine.resolver import rules_of
from ttt.engine.schema import OUTCOME_DTYPE
from ttt.errors import Refusal
from ttt.readers.detect.columns import Layout
from ttt.readers.formats.sheets import Column
from ttt.rules import SIDES

Reasons = Mapping[int, str]  # why each bad row is rejected, by its place among the rows of data
FIRSTS = (*SIDES, "either")
SWAPPED = "O starts in the file, so the marks are swapped: X is whoever moved first."
EITHER = "In the table X is whoever moved first, and 'began' is that side's mark in the file."


class Rows(NamedTuple):
    table: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array


def unreadable(layout: Layout) -> dict[int, str]:
    """The rows that could not even be split into fields."""
    lines, broken = layout.sheet.lines[layout.rows], layout.sheet.broken
    places = np.flatnonzero(np.isin(lines, list(broken)))
    return {int(place): broken[lines[place]] for place in places}


def advice_on_first(other: str) -> str:
    return f'pass first="{other}" (--first {other}), or first="either" if either side may start'


def require_assumed_rules(table: pd.DataFrame, checked: list[str], layout: Layout) -> None:
    """Refuse one of our own tables, read as 3x3 for want of rules, whose columns say otherwise."""
    frame = layout.sheet.frame
    is_ours = {"final_board", "plies_left"} & set(layout.names) or (
        frame is not None and "outcome" in frame and frame["outcome"].dtype == OUTCOME_DTYPE
    )
    theirs = {name: table[f"file_{name}"] for name in checked if f"file_{name}" in table}
    if is_ours and theirs:
        claimed = table.drop(columns=[*checked, "winning_line"], errors="ignore").assign(**theirs)
        claimed.attrs = {}
        try:
            rules_of(claimed)
        except Refusal as error:
            raise Refusal(f"{error} In a reader, pass rules=.", options={"rules": ()}) from None


def keep_meaning(
    games: pd.DataFrame, layout: Layout, rows: Array, attrs: dict[Any, Any], is_ours: bool
) -> tuple[tuple[int, ...], "pd.Series[float]"]:
    """Give `games` the file's `how_played`. A file that says nothing of the kind is a record.

    Returns the column that this has used up, if any, and each game's probability.
    """
    places = {name: place for place, name in enumerate(layout.names)}
    how, chances = (
        pd.Series(_values(layout, places[name], rows) if name in places else None, games.index)
        for name in ("how_played", "probability")
    )
    chances = pd.to_numeric(chances, errors="coerce").astype(float)
    is_stated = how.notna().any() and all(map(meaning.is_statement, how.dropna().unique()))
    has_attrs, is_whole = attrs.get("table") == "games", abs(chances.sum() - 1) < meaning.ROUNDING
    if is_stated:
        games["how_played"] = how.astype("category")
    elif has_attrs or (is_ours and is_whole):  # only a whole listing adds up to 1
        claimed = games.assign(probability=chances)
        claimed.attrs = attrs | games.attrs
        if (way := meaning.ways_played(claimed)[0]) not in (meaning.PLAIN, meaning.ASSUMED):
            meaning.state(games, way)
    else:
        meaning.state(games, meaning.READ)
        if is_ours and chances.notna().any():
            message = "this table does not say how its games were played, so they are taken as read"
            warn(f"{message}, and each counts the same. {meaning.HOW_TO_STATE}", stacklevel=3)
    listings = {each for each in meaning.ways_played(games) if each.startswith(meaning.LISTED)}
    if not listings and (origin := attrs.get("origin") if has_attrs else "read"):
        games.attrs["origin"] = origin
    is_named = games.get("how_played", how).isin(listings - {meaning.PLAIN})
    taken = (places["how_played"],) if is_stated else ()
    return taken, chances.where(is_named, games["probability"])


def kept_places(layout: Layout, reasons: Reasons) -> Array:
    return np.delete(np.arange(len(layout.rows)), np.array(list(reasons), int))


def hand_back(
    layout: Layout, table: pd.DataFrame, kept: Array, reasons: Reasons, notes: list[str]
) -> Rows:
    """`table` has a row for each of the places in `kept`."""
    sheet, bad = layout.sheet, np.array(sorted(reasons), int)
    others, renamings = _other_columns(layout, table, layout.rows[kept])
    whole = pd.concat([table, pd.DataFrame(others, table.index)], axis="columns")
    whole.attrs = table.attrs
    rejected = {
        "line": sheet.lines[layout.rows[bad]],
        "text": pd.array(sheet.texts(layout.rows[bad]), "str"),
        "reason": pd.array([reasons[place] for place in bad], "str"),
    }
    return Rows(
        whole,
        pd.DataFrame(rejected),
        " ".join([*layout.notes, *notes, *renamings]),
        sheet.lines[layout.rows[kept]],
    )


def _other_columns(
    layout: Layout, table: pd.DataFrame, rows: Array
) -> tuple[dict[str, Any], list[str]]:
    """The user's own columns, and a note on each that needed another name."""
    others: dict[str, Any] = {}
    renamings = []
    for index, name in enumerate(layout.names):
        if index in layout.chosen:
            continue
        if layout.is_unnamed(index) and not layout.column(index).filled().any():
            continue
        values = _values(layout, index, rows)
        if name in table and table[name].equals(pd.Series(values)):  # one of our own tables
            continue
        new_name = name
        while new_name in table or new_name in others:
            new_name = f"file_{new_name}"
        if new_name != name:
            renamings.append(f"The file's column {name!r} is kept as {new_name!r}.")
        others[new_name] = values
    return others, renamings


def _values(layout: Layout, index: int, rows: Array) -> Any:
    if layout.sheet.frame is None:
        return _typed(layout.sheet.columns[index].take(rows))
    return layout.sheet.frame.iloc[rows, index].array


def _typed(column: Column) -> Any:
    """Numbers where nothing is lost by it; otherwise the text, such as 007."""
    codes, used = column.used()
    texts = pd.Series(used.distinct, dtype="str").str.strip()
    texts = texts.where(texts != "")
    if texts.dropna().str.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.0|\.[0-9]*[1-9])?").all():
        texts = pd.to_numeric(texts)
    return texts.array.take(codes)

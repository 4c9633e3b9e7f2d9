"""Hands every row of data back: kept, with the user's other columns, or rejected, with why."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.engine.bitboards import Array
from ttt.errors import NotationError, Refusal
from ttt.readers.headers import Kind
from ttt.readers.layout import Layout
from ttt.schema.columns import OUTCOME_DTYPE, widened
from ttt.schema.fit import rules_of

Reasons = Mapping[int, str]  # why each bad row is rejected, by its place among the rows of data
_CHECKED = {"games": ["outcome", "final_board", "first_mistake"], "positions": ["outcome", "value"]}
# The choices for `first`, each with its note on what was assumed
FIRSTS = {
    "X": "",
    "O": "O starts in the file, so the marks are swapped: X is whoever moved first.",
    "either": "In the table X is whoever moved first, and 'began' is that side's mark in the file.",
}


def only(layouts: list[Layout], kind: Kind) -> Layout:
    first, *others = layouts
    if others:
        shown = []
        for layout in layouts[:2]:
            example = layout.column(layout.chosen[0]).head()[0]
            shown.append(f"{layout.chosen_names[0]!r}, as in {example[:40]!r}")
        raise NotationError(
            f"the {kind.name} could be in {', or in '.join(shown)}: choose with columns=",
            options={"columns": ()},
        )
    return first


def advice_on_first(other: str) -> str:
    return f'pass first="{other}" (--first {other}), or first="either" if either side may start'


def kept_places(layout: Layout, reasons: Reasons) -> Array:
    return np.delete(np.arange(len(layout.rows)), np.array([*reasons, *layout.unreadable()], int))


def hand_back(
    layout: Layout, table: pd.DataFrame, reasons: Reasons, notes: list[str], is_assumed: bool
) -> tuple[pd.DataFrame, pd.DataFrame, str, Array]:
    """The rows kept, those rejected, what was assumed, and the line of each row kept.

    `table` has a row for each of the `kept_places`. Its rules may be only assumed.
    """
    kept = kept_places(layout, reasons)
    reasons = {**reasons, **layout.unreadable()}
    sheet = layout.sheet
    bad = np.array(sorted(reasons), int)
    others, renamings = _other_columns(layout, table, layout.rows[kept])
    whole = pd.concat([table, pd.DataFrame(others, table.index)], axis="columns")
    whole.attrs = table.attrs
    if is_assumed:
        _require_assumed_rules(whole, layout)
    rejected = {
        "line": sheet.lines[layout.rows[bad]],
        "text": pd.array(sheet.texts(layout.rows[bad]), "str"),
        "reason": pd.array([reasons[place] for place in bad], "str"),
    }
    assumed = " ".join(filter(None, [*layout.notes, *notes, *renamings]))
    return whole, pd.DataFrame(rejected), assumed, sheet.lines[layout.rows[kept]]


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
        values = widened(pd.Series(layout.sheet.values(index, rows)))
        if name in table and table[name].equals(values):  # one of our own tables
            continue
        new_name = name
        while new_name in table or new_name in others:
            new_name = f"file_{new_name}"
        if new_name != name:
            renamings.append(f"The file's column {name!r} is kept as {new_name!r}.")
        others[new_name] = values.array
    return others, renamings


def _require_assumed_rules(table: pd.DataFrame, layout: Layout) -> None:
    """Refuse one of our own tables, read as 3x3 for want of rules, whose columns say otherwise."""
    frame = layout.sheet.frame
    is_ours = {"final_board", "plies_left"} & set(layout.names) or (
        frame is not None and "outcome" in frame and frame["outcome"].dtype == OUTCOME_DTYPE
    )
    checked = _CHECKED[table.attrs["table"]]
    theirs = {name: table[f"file_{name}"] for name in checked if f"file_{name}" in table}
    if is_ours and theirs:
        claimed = table.drop(columns=[*checked, "winning_line"], errors="ignore").assign(**theirs)
        claimed.attrs = {}
        try:
            rules_of(claimed)
        except Refusal as error:
            raise Refusal(f"{error} In a reader, pass rules=.", options={"rules": ()}) from None

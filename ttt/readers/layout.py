"""Finds the columns that hold the games or the boards."""

from collections.abc import Sequence
from itertools import groupby, takewhile
from pathlib import Path

import numpy as np
import pandas as pd

from ttt.errors import NotationError, require_choice, require_whole
from ttt.files import PathLike
from ttt.readers.body import LABELS, Body, Kind, NothingFound
from ttt.readers.containers import sheets
from ttt.readers.header import split_header
from ttt.readers.sheets import SAMPLE
from ttt.rules import STANDARD

Source = PathLike | pd.DataFrame
Columns = str | int | Sequence[str | int] | None


def find_body(
    source: Source,
    kind: Kind,
    columns: Columns,
    header: bool | None,
    sheet: str | None,
    max_bytes: int,
) -> Body:
    require_choice("header", header, (None, True, False))
    require_whole("max_bytes", max_bytes, 1)
    notes = [f"The rules are {kind.rules}."] * (kind.rules != STANDARD)
    problem = None
    for candidate in sheets(source, max_bytes, sheet, notes):
        body = split_header(candidate, kind, header, [*notes, candidate.note])
        if not len(body.rows) or not candidate.columns:
            problem = problem or "it has no rows of data"
        elif columns is None:
            _choose_columns(body, kind)
        else:
            missing = _name_columns(body, columns)
            problem = problem or missing
        if body.chosen:
            return body
    name = "the DataFrame" if isinstance(source, pd.DataFrame) else Path(source).name
    problem = problem or "no column looks like them; name the columns with columns=, or set rules="
    raise NothingFound(f"found no {kind.rules} {kind.name} in {name}: {problem}")


def _name_columns(body: Body, columns: str | int | Sequence[str | int]) -> str | None:
    lowered = [name.lower() for name in body.names]
    chosen = []
    for column in [columns] if isinstance(columns, str | int) else columns:
        if str(column).strip().lower() in lowered and not isinstance(column, int):
            chosen.append(lowered.index(str(column).strip().lower()))
        elif str(column).isdecimal() and int(column) < len(lowered):
            chosen.append(int(column))
        else:
            return f"it has no column {column!r}, only {', '.join(body.names[:30])}"
    body.chosen = chosen
    return None


def _choose_columns(body: Body, kind: Kind) -> None:
    """By name where the names are the usual ones, otherwise by content."""
    spread = body.rows[:: len(body.rows) // SAMPLE + 1]
    samples = [column.take(spread).head() for column in body.sheet.columns]
    filled = [[text for text in sample if not kind.is_blank(text)] for sample in samples]
    scores = [np.mean([kind.whole_score(text) for text in texts] or [0]) for texts in filled]
    is_parts = [2 * sum(map(kind.is_part, texts)) >= len(texts) for texts in filled]

    numbered = {
        index: int(match[1])
        for index, name in enumerate(body.names)
        if (match := kind.part_name.fullmatch(name))
    }
    named = [index for index, name in enumerate(body.names) if kind.whole_name.fullmatch(name)]

    def spill(index: int) -> list[int]:
        """Moves that run on past the header, as in "moves" over "0,4,8", are still moves."""
        after = range(index + 1, len(samples))
        unnamed = takewhile(lambda n: body.is_unnamed(n) and is_parts[n], after)
        return [n for n in unnamed if body.column(n).filled().any()]

    def is_cell(index: int) -> bool:
        if body.has_header:
            is_label = body.is_unnamed(index) or LABELS.fullmatch(body.names[index])
            return is_parts[index] and not is_label and bool(filled[index] or kind.name == "boards")
        counts = [[str(n + start) for n in range(len(samples[0]))] for start in (0, 1)]
        is_index = index == 0 and samples[0] in counts and sum(is_parts) > kind.rules.cells
        return is_parts[index] and not (is_index and len(samples[0]) > 2)

    # A lone number under "moves" is more likely their count than a game.
    usable = [n for n in named if scores[n] or (is_parts[n] and (spill(n) or len(samples) == 1))]
    if len(numbered) > 1 and len(set(numbered.values())) == len(numbered):
        body.chosen = sorted(numbered, key=numbered.__getitem__)
    elif usable:
        body.chosen = [max(usable, key=scores.__getitem__)]
    if body.chosen:
        body.chosen += spill(body.chosen[-1])
        return
    if (
        len(samples) == 1
        and sum(bool(kind.part_name.fullmatch(w)) for w in body.names[0].split()) > 2
    ):
        return  # the columns are separated by spaces

    runs = [list(run) for fits, run in groupby(range(len(samples)), is_cell) if fits]
    run = max(runs, key=lambda run: sum(len(filled[index]) for index in run), default=[])
    best, *others = sorted(range(len(samples)), key=lambda index: -scores[index])
    used = sum(bool(filled[index]) for index in run)
    if scores[best] > (0.7 if used > 2 else 0.3):
        if others and scores[others[0]] > (scores[best] - 0.2 if scores[best] > 0.7 else 0.1):
            raise NotationError(
                f"both {body.names[best]!r} and {body.names[others[0]]!r} could hold the "
                f"{kind.name}: choose with columns="
            )
        body.chosen = [best]
    elif used > 2 or (used and len(run) >= kind.rules.cells):
        body.chosen, body.certain = run + spill(run[-1]), False

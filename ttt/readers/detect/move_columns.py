"""Recognises columns of moves, and splits them into one token for each ply."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ttt.engine.bitboards import Array
from ttt.errors import NotationError
from ttt.readers.detect import cells
from ttt.readers.detect.layout import Kind, Layout
from ttt.readers.formats.plain_text import split_at
from ttt.readers.formats.sheets import Column
from ttt.rules import Rules

_WHOLE_NAME = re.compile(r"(?i)(game|move)?.?(moves?|game|sequence|history|list|actions|plays)")
_PART_NAME = re.compile(
    r"(?i)(?:move|mv|m|turn|ply|step)[\W_]*(\d{1,3})(?:[\W_]+[xo]\b)?(?:\s*\(.*(?:row|col|cell).*\))?"
)
_DATE = re.compile(r"\d{4}\W\d+\W\d|\d\W\d+\W\d{4}")
_MOST_LETTERS_PER_MOVE = 40
_LEAST_SHARE_ON_BOARD = 0.6  # of a field's tokens, for it to be a list of moves at all


def games_kind(rules: Rules, blanks: frozenset[str]) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > _MOST_LETTERS_PER_MOVE * rules.cells or cells.form_of(text, rules):
            return 0
        moves = [each for each in cells.split_moves(text, rules) if each not in blanks]
        on_board = [each for each in moves if cells.form_of(each, rules)]
        fewest = max(_LEAST_SHARE_ON_BOARD * len(moves), 1 if text.lstrip()[:1] == "[" else 2)
        is_number = text.strip().isdecimal() and len(set(moves)) < len(moves) - 1
        if len(on_board) < fewest or is_number or _DATE.search(text):
            return 0
        if not all(map(cells.is_move, moves)):
            return 0.25
        return 1 if len(set(on_board)) == len(moves) >= min(2 * rules.k - 1, rules.cells) else 0.5

    def is_part(text: str) -> bool:
        return bool(cells.form_of(text, rules))

    def is_blank(text: str) -> bool:
        return cells.clean(text) in blanks

    return Kind("games", rules, is_part, is_blank, whole_score, _WHOLE_NAME, _PART_NAME)


def without_labels(layout: Layout, kind: Kind) -> Layout:
    """Among unnamed columns, one that is filled where the one before it is not holds no move."""
    filled = [~layout.column(index).map(kind.is_blank) for index in layout.chosen]
    first = next(place for place, rows in enumerate(filled) if rows.any())
    chosen, filled, most = layout.chosen[first:], filled[first:], kind.rules.cells
    for place in range(1, len(filled)):
        short = ~filled[place - 1]
        if (short & filled[place]).sum() > max(short.sum() / 2, len(short) / 10):
            return replace(layout, chosen=chosen[:place])
    if len(filled) > most and filled[most].mean() > 0.5:
        raise NotationError(
            f"{len(filled)} columns look like moves, and a game has at most {most}: "
            "choose with columns=, or set rules=",
            options={"columns": (), "rules": ()},
        )
    return replace(layout, chosen=chosen)


def tokens_of(layout: Layout, rules: Rules) -> tuple[list[Column], Array]:
    """A column of tokens for each ply, and each row's place in them: equal lists share one."""
    if len(layout.chosen) > 1:
        return [layout.column(index) for index in layout.chosen], np.arange(len(layout.rows))
    places, lists = layout.column(layout.chosen[0]).used()
    whole = pa.LargeListArray.from_arrays(
        [0, len(lists.distinct)], pc.replace_substring(lists.distinct, "\0", "?")
    )
    joined = pc.binary_join(whole, pa.scalar("\0", pa.large_string()))[0].as_py()
    spaced = split_at(cells.spaced(joined, lists.head(), rules), "\0")
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))
    words, starts = (
        Column.of(pa.concat_arrays([split.flatten(), pa.array([""], pa.large_string())])),
        split.offsets.to_numpy(),
    )
    # A row longer than this has a fault well before its end.
    lengths = np.diff(starts)
    plies = range(min(lengths.max(), 4 * rules.cells))
    return [words.take(np.where(ply < lengths, starts[:-1] + ply, -1)) for ply in plies], places

"""Checks a file's own result and best-move columns against the truth."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array
from ttt.engine.graph import graph_of, moves_that_keep
from ttt.errors import require_choice
from ttt.output.wording import cell_words
from ttt.readers.detect import cells
from ttt.readers.detect.layout import settle
from ttt.readers.formats.sheets import Column
from ttt.rules import OUTCOMES, Rules

_X, _O, _DRAW, _NOT_X, _NONE = {"X"}, {"O"}, {"draw"}, {"O", "draw", "unfinished"}, {"unfinished"}


def _words(words: str, meaning: set[str]) -> dict[str, set[str]]:
    return dict.fromkeys(words.split(","), meaning)


# The outcomes that each label allows, in each way of labelling that people use.
_CONVENTIONS = {
    "words, from X's side": (
        _words("x,x wins,x won,x win,x_wins,xwins,win,won,w,1-0", _X)
        | _words("o,o wins,o won,o win,o_wins,owins,loss,lose,lost,l,0-1", _O)
        | _words("draw,drawn,tie,tied,d,t,cat,=,1/2-1/2", _DRAW)
        | dict.fromkeys(cells.PADDING, _DRAW | _NONE)
        | _words("unfinished,incomplete,ongoing,*", _NONE)
    ),
    "1 for X, -1 for O and 0 for a draw": _words("1,+1", _X)
    | _words("-1", _O)
    | _words("0", _DRAW | _NONE),
    "1 for X, 2 for O and 0 for a draw": _words("1", _X)
    | _words("2", _O)
    | _words("0", _DRAW | _NONE),
    "whether X won": _words("true,positive,yes", _X) | _words("false,negative,no", _NOT_X),
    "1 if X won and 0 if not": _words("1,+1", _X) | _words("0", _NOT_X),
    "1 if X won and -1 if not": _words("1,+1", _X) | _words("-1", _NOT_X),
}


def wrong_results(
    claims: "pd.Series[Any]",
    outcomes: "pd.Series[Any]",
    labels: Mapping[Any, str] | None,
    swapped: bool,
) -> tuple[Array, list[str], str]:
    """Which rows are wrong, the right result for each of those, and how the labels were read."""
    truth = outcomes.astype(object).fillna("unfinished")
    truth = truth.replace({"X": "O", "O": "X"}) if swapped else truth  # the file's own X and O
    column, conventions = Column.of(claims), _CONVENTIONS
    if labels is not None:
        for outcome in labels.values():
            require_choice("each label", outcome, OUTCOMES)
        conventions = {"given in labels=": {_clean(str(k)): {v} for k, v in labels.items()}}

    def mismatches(convention: Mapping[str, set[str]]) -> Array:
        meanings = {"": _NONE} | dict(convention)
        agree = np.zeros(len(truth), bool)
        for name in (*OUTCOMES, "unfinished"):
            allowed = column.map(lambda text, name=name: name in meanings.get(_clean(text), ()))  # type: ignore[misc]
            agree |= allowed & (truth == name).to_numpy()
        return ~agree

    wrong = {name: mismatches(convention) for name, convention in conventions.items()}
    best = min(wrong, key=lambda name: wrong[name].sum())
    reading = f"The results in {claims.name!r} are read as {best}"
    if labels is None:
        reading += ", which fits most rows (labels= changes that)"
    return wrong[best], truth[wrong[best]].tolist(), f"{reading}."


def wrong_best_moves(
    claims: "pd.Series[Any]", boards: "pd.Series[Any]", rules: Rules, base: int | None, letters: str
) -> tuple[Array, list[str], str]:
    """As `wrong_results`. A claim may list several moves, and each must keep the value."""
    codes, texts = pd.factorize(boards)
    graph, keys = graph_of(rules), np.array([Board(text, rules).key for text in texts], np.int64)
    right = moves_that_keep(graph, graph.values, keys).take(codes)
    column = Column.of(claims)

    def tokens(text: str) -> list[str]:
        is_one = cells.form_of(text, rules) and not text.lstrip().startswith("[")
        words = [text] if is_one else cells.split_moves(text, rules)
        return [word for word in words if cells.clean(word) not in cells.PADDING]

    def mismatches(notation: cells.Notation) -> Array:
        def mask(text: str) -> int:
            named = {notation.cell(token) for token in tokens(text)}
            return sum(1 << (rules.cells if cell is None else cell) for cell in named)

        claimed = column.map(mask, np.int64)
        return (claimed & ~right != 0) | ((claimed == 0) & (right != 0))  # type: ignore[no-any-return]

    counts = {token: 1 for text in column.used()[1].texts for token in tokens(text)}
    options = cells.notations(counts, rules, base, letters)
    readings = {each: mismatches(each) for each in options}
    notation = settle(
        {each: int(rows.sum()) for each, rows in readings.items()},
        cells.doubt(options),
    )
    wrong = readings[notation]
    due = [
        cell_words(n for n in range(rules.cells) if mask >> n & 1) or "none"
        for mask in right[wrong].tolist()
    ]
    return wrong, due, f"The moves in {claims.name!r} are {notation}; right moves count from 0."


def _clean(text: str) -> str:
    return cells.clean(text).removesuffix(".0")

"""Checks a file's own result and best-move columns against the truth."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.board import Board
from ttt.engine.bitboards import Array, cell_lists
from ttt.engine.graph import graph_of, moves_that_keep
from ttt.errors import require_choice
from ttt.output.wording import cell_words
from ttt.readers import cells
from ttt.readers.sheets import Column
from ttt.rules import OUTCOMES, Rules

_X, _O, _DRAW, _NOT_X, _NONE = {"X"}, {"O"}, {"draw"}, {"O", "draw", "unfinished"}, {"unfinished"}


def _words(words: str, meaning: set[str]) -> dict[str, set[str]]:
    return dict.fromkeys(words.split(","), meaning)


_IN_ANY = (
    _words("draw,drawn,tie,tied,d,t,cat,=,1/2-1/2,0.5", _DRAW)
    | _words("unfinished,incomplete,ongoing,*,playing,in progress,in_progress,continue,open", _NONE)
    | {"": _NONE}
)
# The outcomes that each label allows, in each way of labelling that people use.
_CONVENTIONS = {
    "words, from X's side": (
        _words("x,x wins,x won,x win,x_wins,xwins,win,won,w,1-0", _X)
        | _words("o,o wins,o won,o win,o_wins,owins,loss,lose,lost,l,0-1", _O)
        | dict.fromkeys([*cells.PADDING, "false", "0", "nobody", "no winner"], _DRAW | _NONE)
    ),
    "1 for X, -1 for O and 0 for a draw": {"1": _X, "-1": _O, "0": _DRAW | _NONE},
    "1 for X, 2 for O and 0 for a draw": {"1": _X, "2": _O, "0": _DRAW | _NONE, "-1": _NONE},
    "whether X won": _words("true,positive,yes", _X) | _words("false,negative,no", _NOT_X),
    "1 if X won and 0 if not": {"1": _X, "0": _NOT_X},
    "1 if X won and -1 if not": {"1": _X, "-1": _NOT_X},
}
_STATES = (*OUTCOMES, "unfinished")
_BITS = {state: 1 << place for place, state in enumerate(_STATES)}
_MOST_LABELS_SHOWN = 12


def wrong_results(
    claims: "pd.Series[Any]",
    outcomes: "pd.Series[Any]",
    labels: Mapping[Any, str] | None,
    began: "pd.Series[Any]",
) -> tuple[Array, list[str], str]:
    """Which rows are wrong, the right result for each of those, and how the labels were read.

    Results are in the file's own marks. Where nobody knows who `began`, either mark may be right.
    """
    ours = outcomes.astype(object).fillna("unfinished")
    swapped = ours.replace({"X": "O", "O": "X"})
    truth = ours.where(began != "O", swapped)
    also = swapped.where(began.isna(), truth)
    possible: Array = truth.map(_BITS).to_numpy(int) | also.map(_BITS).to_numpy(int)
    column = Column.of(claims)
    conventions = {name: _IN_ANY | meanings for name, meanings in _CONVENTIONS.items()}
    if labels is not None:
        for outcome in labels.values():
            require_choice("each label", outcome, _STATES)
        given = {_clean(str(label)): {outcome} for label, outcome in labels.items()}
        conventions = {"given in labels=": {"": _NONE} | given}

    def mismatches(meanings: Mapping[str, set[str]]) -> Array:
        allowed = {label: sum(_BITS[each] for each in states) for label, states in meanings.items()}
        return ~(column.map(lambda text: allowed.get(_clean(text), 0), int) & possible).astype(bool)

    wrong = {name: mismatches(meanings) for name, meanings in conventions.items()}
    best = min(wrong, key=lambda name: wrong[name].sum())
    fit = "" if labels is not None else ", the closest usual way (labels= changes that)"
    reading = (
        f"The results in {claims.name!r} are read as {best}{fit}, and checked against each row's "
        f"own board: {_meanings_in_words(column, conventions[best])}."
    )
    return wrong[best], truth[wrong[best]].tolist(), reading


def _meanings_in_words(column: Column, meanings: Mapping[str, set[str]]) -> str:
    texts = list(dict.fromkeys(text.strip() for text in column.used()[1].texts))
    texts.sort(key=lambda text: _clean(text) in meanings)  # those not understood matter most
    words = []
    for text in texts[:_MOST_LABELS_SHOWN]:
        states = [state for state in _STATES if state in meanings.get(_clean(text), ())]
        words.append(f"{text[:30]!r} is {' or '.join(states) or 'not understood'}")
    return ", ".join([*words, "and so on"] if texts[_MOST_LABELS_SHOWN:] else words)


def wrong_best_moves(
    claims: "pd.Series[Any]", boards: "pd.Series[Any]", rules: Rules, options: Mapping[str, Any]
) -> tuple[Array, list[str], str]:
    """As `wrong_results`. A claim may list several moves, and each must keep the value."""
    blanks = cells.blanks_of(options["padding"])
    codes, texts = pd.factorize(boards)
    graph, keys = graph_of(rules), np.array([Board(text, rules).key for text in texts], np.int64)
    right = moves_that_keep(graph, graph.values, keys).take(codes)
    column = Column.of(claims)

    def tokens(text: str, in_pairs: bool) -> list[str]:
        is_one = in_pairs and cells.form_of(text, rules) and not text.lstrip().startswith("[")
        words = [text] if is_one else cells.split_moves(text, rules)
        return [word for word in words if cells.clean(word) not in blanks]

    def mismatches(notation: cells.Notation, in_pairs: bool) -> Array:
        def mask(text: str) -> int:
            named = {notation.cell(token) for token in tokens(text, in_pairs)}
            return sum(1 << (rules.cells if cell is None else cell) for cell in named)

        claimed = column.map(mask, np.int64)
        return (claimed & ~right != 0) | ((claimed == 0) & (right != 0))  # type: ignore[no-any-return]

    # "0;2" may be one row and column, or two cells. The way that fits more rows is meant.
    ways = []
    for in_pairs in (True, False):
        counts = Counter(t for text in column.used()[1].texts for t in tokens(text, in_pairs))
        possible = cells.notations(counts, rules, options["base"], options["letters"])
        ways.append(({each: mismatches(each, in_pairs) for each in possible}, counts))
    readings, counts = min(ways, key=lambda way: min(rows.sum() for rows in way[0].values()))
    bad_rows = {each: int(rows.sum()) for each, rows in readings.items()}
    notation = cells.settle_base(bad_rows, counts)
    wrong = readings[notation]
    due = [cell_words(moves) or "none" for moves in cell_lists(right[wrong])]
    reading = (
        f"The moves in {claims.name!r} are {notation}, and each must keep the value for the side "
        "to move (turn= says which that is, and padding= what stands for no move). Right moves "
        "count from 0."
    )
    return wrong, due, reading


def _clean(text: str) -> str:
    return cells.clean(text).removesuffix(".0").removeprefix("+")

"""Recognises columns of boards, and turns each row into a symbol for each cell."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ttt.errors import NotationError
from ttt.notation import read_marks
from ttt.readers.detect.cells import PADDING, clean
from ttt.readers.detect.layout import Kind, Layout
from ttt.readers.formats.sheets import Column
from ttt.rules import SIDES, Rules

_WHOLE_NAME = re.compile(r"(?i)(final|game)?.?(board|position|state|grid)(.?state)?")
_PART_NAME = re.compile(r"(?i)(?:cell|square|pos|position)[\W_]*(\d{1,3})")
_SQUARE_NAME = re.compile(r"(t|top|m|middle|b|bottom).?(l|left|m|middle|r|right)(.?square)?")
_EMPTY = (PADDING - {"?"}) | {".", "b", "blank", "e", "empty"}
# Each cell becomes one of these symbols first; a coding then says what the numbers mean.
# "m" stands for -1. In place of a board's symbols, a leading "!" gives the reason it has none.
_SYMBOLS = {"x": "x", "o": "o", "0": "0", "1": "1", "2": "2", "-1": "m"}
_FAULTY_BOARD = re.compile(r"(?i)(?=.*[xo])([xob._/| -]{4,}|(?=.{7})[xo._/| -]*.[xo._/| -]*)")
_MOST_LETTERS_PER_CELL = 40

Marks = Mapping[str, str]


def boards_kind(rules: Rules, marks: Marks) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > _MOST_LETTERS_PER_CELL * rules.cells:
            return 0
        if not _field_symbols(text, rules, marks).startswith("!"):
            return 1
        return 0.5 if _FAULTY_BOARD.fullmatch(text) else 0

    def is_part(text: str) -> bool:
        return symbol_of(text, marks) != "?"

    def is_blank(text: str) -> bool:
        return not text.strip()

    return Kind("boards", rules, is_part, is_blank, whole_score, _WHOLE_NAME, _PART_NAME)


def without_overflow(layout: Layout, rules: Rules) -> tuple[Layout, list[int]]:
    """Drops extra columns that most rows leave empty, and gives the rows that fill them."""
    chosen, too_long = layout.chosen, np.zeros(len(layout.rows), bool)
    while len(chosen) > rules.cells and layout.is_unnamed(chosen[-1]):
        filled = layout.column(chosen[-1]).filled()
        if filled.mean() > 0.5:
            break
        chosen, too_long = chosen[:-1], too_long | filled
    return replace(layout, chosen=chosen), np.flatnonzero(too_long).tolist()


def in_order_of_squares(layout: Layout) -> Layout:
    """Columns called top-left to bottom-right, or TL to BR, may have been sorted by name."""
    found = [_SQUARE_NAME.fullmatch(layout.names[index].lower()) for index in layout.chosen]
    places = [("tmb".index(each[1][0]), "lmr".index(each[2][0])) for each in found if each]
    if not len(set(places)) == len(layout.chosen) == 9:
        return layout
    ordered = sorted(zip(places, layout.chosen, strict=True))
    return replace(layout, chosen=tuple(index for _, index in ordered))


def symbols_of(layout: Layout, rules: Rules, marks: Marks) -> Column:
    """Each row's board as a string of symbols."""
    columns = [layout.column(index) for index in layout.chosen]
    if len(columns) == 1:
        codes, used = columns[0].used()
        return Column.of([_field_symbols(text, rules, marks) for text in used.texts]).take(codes)
    alphabet, packed = "xo012m.?", np.zeros(len(layout.rows), np.int64)
    # Where empty cells are spelled out, a blank field means that the row is cut short.
    seen = {symbol_of(t, marks) for each in columns for t in each.used()[1].texts if t.strip()}
    spelled = "." in seen or ("0" in seen and not seen <= {"0", "1"})
    for column in columns:
        packed = packed << 3 | column.map(
            lambda text: alphabet.index(
                "?" if spelled and not text.strip() else symbol_of(text, marks)
            )
        )
    codes, distinct = pd.factorize(packed)
    texts = ["".join(alphabet[int(digit)] for digit in f"{n:0{len(columns)}o}") for n in distinct]
    return Column.of(texts).take(codes)


def symbol_of(text: str, marks: Marks) -> str:
    """One of _SYMBOLS' values, "." for an empty cell, or "?"."""
    word = _word(text)
    if marks:
        return marks.get(word, "." if word in _EMPTY else "?")
    return "." if word in _EMPTY else _SYMBOLS.get(word, "?")


def stated_marks(marks: Mapping[Any, str] | None) -> Marks:
    """The user's own coding, as a symbol for each word."""
    if marks is None:
        return {}
    meanings = [str(each).upper() for each in marks.values()] if isinstance(marks, Mapping) else []
    if not set(SIDES) <= set(meanings) <= {*SIDES, "."}:
        raise ValueError(
            'marks says which of the file\'s marks are "X", "O" and "." (empty), as in '
            f'{{1: "X", 0: "O", -1: "."}}, not {marks!r}'
        )
    return {_word(str(mark)): each.lower() for mark, each in zip(marks, meanings, strict=True)}


def _word(text: str) -> str:
    # scipy leaves ARFF values as bytes, and NumPy writes whole numbers with decimals.
    word = clean(re.sub(r"^b'|(?<=\d)\.0+(e\+0+)?$", "", text.strip().lower()))
    return "1" if word == "+1" else word


def _field_symbols(text: str, rules: Rules, marks: Marks) -> str:
    """A whole board's symbols; or "!" and why there are none."""
    words = re.findall(r"""'[^']*'|"[^"]*"|[^\s,;/|\[\]()]+""", text)
    for cells in (text, words, text.strip(), "".join(words)):
        symbols = "".join(symbol_of(cell, marks) for cell in cells)
        is_signed = isinstance(cells, str) and "-1" in text
        if len(symbols) == rules.cells and "?" not in symbols and not is_signed:
            return symbols
    if marks:
        return f"!{text[:80]!r} is not {rules.cells} of the marks that were stated"
    try:
        return read_marks(text, rules).lower()
    except NotationError as error:
        return f"!{error}"

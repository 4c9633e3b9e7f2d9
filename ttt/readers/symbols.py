"""Turns a board as it is written into a string with one symbol for each cell.

A symbol is "x", "o", "0", "1", "2", "m" for -1, "." for an empty cell, or "?" for anything else.
`codings` then says what the numbers mean. In place of a board's symbols, a leading "!" gives the
reason that it has none.
"""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ttt.errors import NotationError
from ttt.notation import read_marks
from ttt.readers.cells import PADDING, clean
from ttt.readers.layout import Layout
from ttt.readers.sheets import Column
from ttt.rules import SIDES, Rules

Marks = Mapping[str, str]  # the symbol for each word

_SYMBOLS = {"x": "x", "o": "o", "0": "0", "1": "1", "2": "2", "-1": "m"}
_EMPTY = (PADDING - {"?"}) | {".", "b", "blank", "e", "empty"}
_ALPHABET = "xo012m.?"  # eight symbols, so that each is an octal digit


def symbols_of(layout: Layout, rules: Rules, marks: Marks) -> Column:
    """Each row's board as a string of symbols."""
    columns = [layout.column(index) for index in layout.chosen]
    if len(columns) == 1:
        codes, used = columns[0].used()
        return Column.of([field_symbols(text, rules, marks) for text in used.texts]).take(codes)

    # Each symbol becomes one octal digit of its row's number, so that equal rows are found at once.
    numbers = np.zeros(len(layout.rows), np.int64)
    is_blank_a_fault = _spells_out_empty_cells(columns, marks)
    for column in columns:
        digits = column.map(lambda text: _ALPHABET.index(symbol_of(text, marks)))
        if is_blank_a_fault:
            digits = np.where(column.filled(), digits, _ALPHABET.index("?"))
        numbers = 8 * numbers + digits
    codes, distinct = pd.factorize(numbers)
    to_symbols = str.maketrans("01234567", _ALPHABET)
    texts = [f"{number:0{len(columns)}o}".translate(to_symbols) for number in distinct]
    return Column.of(texts).take(codes)


def _spells_out_empty_cells(columns: list[Column], marks: Marks) -> bool:
    """If so, a blank field means that its row is cut short."""
    texts = {text for column in columns for text in column.used()[1].texts if text.strip()}
    seen = {symbol_of(text, marks) for text in texts}
    return "." in seen or ("0" in seen and not seen <= {"0", "1"})


def symbol_of(text: str, marks: Marks) -> str:
    word = _word(text)
    return (marks or _SYMBOLS).get(word, "." if word in _EMPTY else "?")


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


def field_symbols(text: str, rules: Rules, marks: Marks) -> str:
    """A whole board's symbols; or "!" and why there are none."""
    words = re.findall(r"""'[^']*'|"[^"]*"|[^\s,;/|\[\]()]+""", text)
    # A cell may be one letter, spaces included; or a word; or a letter once the spacing is gone.
    for cells in (text, words, text.strip(), "".join(words)):
        symbols = "".join(symbol_of(cell, marks) for cell in cells)
        is_signed = isinstance(cells, str) and "-1" in text
        has_letters = "x" in symbols or "o" in symbols
        is_numbered = not marks and has_letters and any(map(str.isdigit, symbols))  # as 01XOX...
        if len(symbols) == rules.cells and not ("?" in symbols or is_signed or is_numbered):
            return symbols
    if marks:
        return f"!{text[:80]!r} is not {rules.cells} of the marks that were stated"
    try:
        return read_marks(text, rules).lower()
    except NotationError as error:
        return f"!{error}"

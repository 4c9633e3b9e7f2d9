"""Which symbols stand for X, for O and for an empty cell, and the positions that they then give."""

from collections.abc import Mapping
from itertools import permutations
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ttt.board import Board, why_impossible
from ttt.engine.bitboards import Array
from ttt.errors import NotationError
from ttt.notation import swap_marks
from ttt.readers import checking
from ttt.readers.sheets import SAMPLE, Column
from ttt.rules import SIDES, Rules

Way = TypeVar("Way")
_NUMBERS = {"0": "0", "1": "1", "2": "2", "m": "-1"}


class Coding(NamedTuple):
    """The symbols for X, for O and for an empty cell. A blank is empty in any coding."""

    x: str
    o: str
    empty: str

    def __str__(self) -> str:
        if self.x == "x":
            return "x and o"
        x, o, empty = (_NUMBERS.get(symbol, "a blank") for symbol in self)
        if "-1" in (x, o):
            x, o = ("+1" if each == "1" else each for each in (x, o))
        return f"{x} for X, {o} for O and {empty} for empty"

    def as_marks(self) -> dict[int, str]:
        meanings = zip(self, "XO.", strict=True)
        return {int(_NUMBERS[symbol]): mark for symbol, mark in meanings if symbol != "."}

    def as_option(self) -> str:
        return checking.as_keywords({"marks": self.as_marks()})


X_AND_O = Coding("x", "o", ".")
_Fits = dict[Coding, int]  # how many bad rows each leaves


class Position(NamedTuple):
    """A board as the table holds it, with X as whoever began; or why there is none."""

    key: int = -1
    began: str | None = None  # for a board that is refused, the side that could have begun it
    is_assumed: bool = False  # whether either side could have begun
    why_not: str = ""


class Positions(NamedTuple):
    keys: Array  # each row's
    places: Array  # each row's place in `found`
    found: list[Position]  # the different ones


def settle(bad_rows: Mapping[Way, int], doubt: NotationError) -> Way:
    """The way that rejects less than half as many rows as any other; or else the doubt."""
    best, *others = sorted(bad_rows, key=bad_rows.__getitem__)
    if others and 2 * bad_rows[best] >= bad_rows[others[0]]:
        raise doubt
    return best


def positions_of(symbols: Column, firsts: Array | str, coding: Coding, rules: Rules) -> Positions:
    """`firsts` is as in `_position`: one for each row, or one for all."""
    first_codes, distinct_firsts = pd.factorize(np.atleast_1d(firsts))
    # Rows repeat each other, so each different pair of symbols and `first` is read once.
    places, pairs = pd.factorize(symbols.codes.astype(int) * len(distinct_firsts) + first_codes)
    found = []
    for pair in pairs.tolist():
        text_code, first_code = divmod(pair, len(distinct_firsts))
        first = distinct_firsts[first_code]
        found.append(_position(symbols.texts[text_code], coding, rules, first))
    keys = np.array([each.key for each in found], np.int64)
    return Positions(keys[places], places, found)


def _position(symbols: str, coding: Coding, rules: Rules, first: str) -> Position:
    """`first` is "X", "O" or "either"; or "to move: X" or "to move: O"."""
    if symbols.startswith("!"):
        return Position(why_not=symbols[1:])
    meanings = dict(zip(coding, "XO.", strict=True)) | {".": "."}
    marks = "".join(meanings.get(symbol, "?") for symbol in symbols)
    if "?" in marks:
        cell = marks.index("?")
        return Position(why_not=f"cell {cell} holds none of the file's marks for X, O or empty")
    texts = {"X": marks, "O": swap_marks(marks)}  # by the side that began
    causes = {side: why_impossible(text, rules) for side, text in texts.items()}
    boards = {side: Board(texts[side], rules) for side in SIDES if not causes[side]}
    if not boards or (first in SIDES and first not in boards):
        likelier = "O" if marks.count("O") > marks.count("X") else "X"
        side = first if first in SIDES else likelier
        cause = causes["X"] if side == "X" else swap_marks(causes["O"] or "")
        return Position(began=next(iter(boards), None), why_not=f"{marks} is impossible: {cause}")
    if first in SIDES:
        return Position(boards[first].key, first)
    if first == "either":
        began = "X" if "X" in boards else "O"
        return Position(boards[began].key, began, is_assumed=len(boards) > 1)
    for began, board in boards.items():
        turn = board.turn if began == "X" else swap_marks(board.turn)
        if board.outcome or first.endswith(turn):  # on a finished board nobody is to move
            return Position(board.key, began)
    return Position(why_not=f"{first[-1]} cannot be the side to move on {marks}")


def choose_coding(symbols: Column, rules: Rules, x: int | None, first: str) -> Coding:
    """A usual coding, unless another leaves far fewer boards impossible."""
    usual, better = _rival_codings(symbols, rules, x, first)
    if better:
        bad_rows = better | usual
        best, rival, *_ = sorted(bad_rows, key=bad_rows.__getitem__)
        doubt = NotationError(
            f"the boards could be marked {best}, or {rival}: say which with "
            f"{best.as_option()} or {rival.as_option()}",
            options={"marks": ()},
        )
        if 2 * min(usual.values()) < len(_sample(symbols)):  # the usual one fits most rows too
            raise doubt
        return settle(better, doubt)
    doubt = NotationError(
        "the boards fit both 1 and 2 as X's mark: say which with x=1 or x=2", options={"x": (1, 2)}
    )
    return settle(usual, doubt)


def fewest_bad_rows(symbols: Column, rules: Rules, x: int | None, first: str) -> int:
    usual, better = _rival_codings(symbols, rules, x, first)
    return min((better or usual).values())


def _rival_codings(symbols: Column, rules: Rules, x: int | None, first: str) -> tuple[_Fits, _Fits]:
    """The usual codings; and any far better ones, in which 0 is not empty.

    Exchanging just X and O is a matter of who began.
    """
    sampled = [symbols.texts[code] for code in _sample(symbols)]
    texts = "".join(text for text in sampled if not text.startswith("!"))
    seen = {symbol: texts.count(symbol) for symbol in "xo012m"}
    usual = {each: _bad_rows(symbols, each, rules, first) for each in _usual(seen, x)}
    to_beat = min(usual.values())
    if not to_beat or X_AND_O in usual:
        return usual, {}
    numbers = [symbol for symbol in _NUMBERS if seen[symbol]]
    fitting = {}
    for order in permutations([*numbers, "."], 3):
        coding = Coding(*order)
        sides = coding.x, coding.o
        if "0" not in sides or "." in sides:
            continue
        agrees_with_x = x in (None, int(_NUMBERS[coding.x]))
        uses_every_number = (coding.empty == ".") == (len(numbers) < 3)
        if agrees_with_x and uses_every_number:
            fitting[coding] = _bad_rows(symbols, coding, rules, first)
    return usual, {each: bad for each, bad in fitting.items() if 2 * bad < to_beat}


def _usual(seen: Mapping[str, int], x: int | None) -> list[Coding]:
    if seen["x"] + seen["o"] >= seen["1"] + seen["2"] + seen["m"]:
        return [X_AND_O]
    if x == -1:
        return [Coding("m", "1", "0")]
    if x != 2 and seen["m"] >= seen["2"]:
        return [Coding("1", "m", "0")]
    both = [Coding("1", "2", "0"), Coding("2", "1", "0")]
    return [coding for coding in both if x is None or coding.x == str(x)]


def _bad_rows(symbols: Column, coding: Coding, rules: Rules, first: str) -> int:
    """How many of a sample of the rows are no position."""
    codes, counts = np.unique(_sample(symbols), return_counts=True)
    keys = [_position(symbols.texts[code], coding, rules, first).key for code in codes]
    return int(counts[np.array(keys) < 0].sum())


def _sample(symbols: Column) -> Array:
    return symbols.codes[:: len(symbols.codes) // (20 * SAMPLE) + 1]

"""Which of a file's symbols stand for X, O and empty, and who began each board."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from ttt.board import Board, why_impossible
from ttt.engine.bitboards import Array
from ttt.errors import NotationError
from ttt.notation import swap_marks
from ttt.readers.detect.layout import settle
from ttt.readers.formats.sheets import SAMPLE, Column
from ttt.rules import SIDES, Rules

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
        x, o = ("+1" if each == "1" and "m" in self[:2] else each for each in (x, o))
        return f"{x} for X, {o} for O and {empty} for empty"

    def as_option(self) -> str:
        meanings = zip(self, "XO.", strict=True)
        pairs = [f'{_NUMBERS[symbol]}: "{mark}"' for symbol, mark in meanings if symbol != "."]
        return f"marks={{{', '.join(pairs)}}}"


class Position(NamedTuple):
    """A board as the table holds it, with X as whoever began; or why there is none."""

    key: int = -1
    began: str | None = None  # for a board that is refused, the side that could have begun it
    is_assumed: bool = False  # whether either side could have begun
    why_not: str = ""


def position(symbols: str, coding: Coding, rules: Rules, first: str) -> Position:
    """`first` is "X", "O" or "either"; or "to move: X" or "to move: O"."""
    if symbols.startswith("!"):
        return Position(why_not=symbols[1:])
    meanings = dict(zip(coding, "XO.", strict=True)) | {".": "."}
    marks = "".join(meanings.get(symbol, "?") for symbol in symbols)
    if "?" in marks:
        cell = marks.index("?")
        return Position(why_not=f"cell {cell} holds none of the file's marks for X, O or empty")
    causes = {"X": why_impossible(marks, rules), "O": why_impossible(swap_marks(marks), rules)}
    boards = {
        side: Board(marks if side == "X" else swap_marks(marks), rules)
        for side in SIDES
        if not causes[side]
    }
    if not boards or (first in SIDES and first not in boards):
        side = first if first in SIDES else SIDES[marks.count("O") > marks.count("X")]
        cause = causes["X"] if side == "X" else swap_marks(causes["O"] or "")
        return Position(began=next(iter(boards), None), why_not=f"{marks} is impossible: {cause}")
    if first in SIDES or first == "either":
        began = first if first in SIDES else next(iter(boards))
        return Position(boards[began].key, began, first == "either" and len(boards) > 1)
    for began, board in boards.items():
        turn = board.turn if began == "X" else swap_marks(board.turn)
        if board.outcome or first.endswith(turn):  # on a finished board nobody is to move
            return Position(board.key, began)
    return Position(why_not=f"{first[-1]} cannot be the side to move on {marks}")


def choose_coding(symbols: Column, rules: Rules, x: int | None, first: str) -> Coding:
    """A usual coding, unless another leaves far fewer boards impossible."""
    usual = {each: _bad_rows(symbols, each, rules, first) for each in _usual(symbols, x)}
    if better := _far_better(symbols, rules, x, first, min(usual.values())):
        best, rival = sorted([*better, *usual], key=(better | usual).__getitem__)[:2]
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
    fewest = min(_bad_rows(symbols, each, rules, first) for each in _usual(symbols, x))
    return min(_far_better(symbols, rules, x, first, fewest).values(), default=fewest)


def _far_better(
    symbols: Column, rules: Rules, x: int | None, first: str, to_beat: int
) -> dict[Coding, int]:
    """Codings in which 0 is not empty. Exchanging just X and O is a matter of who began."""
    seen = _symbol_counts(symbols)
    if not to_beat or _usual(symbols, x)[0].x == "x":
        return {}
    numbers = [symbol for symbol in _NUMBERS if seen[symbol]]
    codings = [Coding(*each) for each in permutations([*numbers, "."], 3)]
    fitting = {
        each: _bad_rows(symbols, each, rules, first)
        for each in codings
        if "0" in each[:2] and "." not in each[:2] and x in (None, int(_NUMBERS[each.x]))
        if (each.empty == ".") == (len(numbers) < 3)
    }
    return {each: bad for each, bad in fitting.items() if 2 * bad < to_beat}


def _usual(symbols: Column, x: int | None) -> list[Coding]:
    seen = _symbol_counts(symbols)
    if seen["x"] + seen["o"] >= seen["1"] + seen["2"] + seen["m"]:
        return [Coding("x", "o", ".")]
    if x == -1 or (seen["m"] >= seen["2"] and x != 2):
        return [Coding("m", "1", "0") if x == -1 else Coding("1", "m", "0")]
    return [Coding(*each) for each in ("120", "210") if x is None or each[0] == str(x)]


def _bad_rows(symbols: Column, coding: Coding, rules: Rules, first: str) -> int:
    """How many of a sample of the rows are no position."""
    codes, counts = np.unique(_sample(symbols), return_counts=True)
    keys = [position(symbols.texts[code], coding, rules, first).key for code in codes]
    return int(counts[np.array(keys) < 0].sum())


def _sample(symbols: Column) -> Array:
    return symbols.codes[:: len(symbols.codes) // (20 * SAMPLE) + 1]


def _symbol_counts(symbols: Column) -> dict[str, int]:
    texts = "".join(text for code in _sample(symbols) if (text := symbols.texts[code])[0] != "!")
    return {symbol: texts.count(symbol) for symbol in "xo012m"}

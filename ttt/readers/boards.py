"""Reads boards: one cell per column, or a whole board in one field."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ttt import bitboards
from ttt.bitboards import Array
from ttt.board import Board
from ttt.errors import IllegalBoardError, NotationError, require_choice
from ttt.notation import read_marks
from ttt.positions import positions_table
from ttt.readers.body import Body, Kind, NothingFound, first_player_notes, settle
from ttt.readers.cells import PADDING, clean
from ttt.readers.containers import attrs_of
from ttt.readers.layout import Columns, Source, find_body
from ttt.readers.sheets import SAMPLE, Column
from ttt.readers.unpacking import MAX_BYTES
from ttt.rules import STANDARD, Rules, RulesLike, as_rules

_WHOLE_NAME = re.compile(r"(?i)(final|game)?.?(board|position|state|grid)(.?state)?")
_PART_NAME = re.compile(r"(?i)(?:cell|square|pos|position)[\W_]*(\d{1,3})")
_SQUARE_NAME = re.compile(r"(t|top|m|middle|b|bottom).?(l|left|m|middle|r|right)(.?square)?")
_EMPTY = (PADDING - {"?"}) | {".", "b", "blank", "e", "empty"}
# Each cell becomes one of these symbols first; a coding then says what the numbers mean.
_SYMBOLS = {"x": "x", "o": "o", "0": "0", "1": "1", "+1": "1", "2": "2", "-1": "m"}
_CODINGS = {
    "x and o": {"x": "X", "o": "O"},
    "+1 for X, -1 for O and 0 for empty": {"1": "X", "m": "O", "0": "."},
    "-1 for X, +1 for O and 0 for empty": {"m": "X", "1": "O", "0": "."},
    "1 for X, 2 for O and 0 for empty": {"1": "X", "2": "O", "0": "."},
    "2 for X, 1 for O and 0 for empty": {"2": "X", "1": "O", "0": "."},
}


@dataclass(frozen=True, eq=False)
class BoardsRead:
    """What `read_boards` returns. `lines` has the file's line number for each row of `boards`."""

    boards: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array
    first: str = "X"  # the side that the file calls the first player

    def __repr__(self) -> str:
        return f"{len(self.boards):,} boards kept, {len(self.rejected):,} rejected.\n{self.format}"


class _Reading(NamedTuple):
    """One coding applied to each distinct board: its key, or -1 and why it has none."""

    bad_rows: int
    keys: Array
    why_not: dict[int, str]


def read_boards(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    x: int | None = None,
    first: str = "X",
    header: bool | None = None,
    sheet: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> BoardsRead:
    """Read a file or DataFrame of boards, and give each its row of the positions table.

    `x` is the number that stands for X: 1, 2 or -1. The other options are as in `read_games`.

    >>> _ = Path("boards.csv").write_text("x,x,x,o,o,b,b,b,b,positive\\n")
    >>> ttt.read_boards("boards.csv").boards[["board", "outcome"]].values.tolist()
    [['XXXOO....', 'X']]
    """
    rules = as_rules(rules or attrs_of(path).get("rules", STANDARD))
    bitboards.require_small(rules)
    require_choice("x", x, (None, 1, 2, -1))
    swapped = first_player_notes(first)
    body = find_body(path, _kind(rules), columns, header, sheet, max_bytes)
    spill = _spill(body, rules)
    if not body.certain and len(body.chosen) > rules.cells:
        _narrow(body, rules, x, first)
    if len(body.chosen) not in (1, rules.cells):
        raise NothingFound(
            f"{body.chosen_words()} hold {len(body.chosen)} cells, but a {rules} board has "
            f"{rules.cells}: choose with columns=, or set rules="
        )
    if columns is None:
        _order_by_square(body)
    symbols = _symbols(body, body.chosen, body.rows, rules)
    readings = _readings(symbols, rules, x, first)
    coding = settle(
        {name: reading.bad_rows for name, reading in readings.items()},
        "the boards fit both 1 and 2 as X's mark: say which with x=1 or x=2",
    )
    keys, why_not = readings[coding].keys.take(symbols.codes), readings[coding].why_not
    reasons = {row: why_not[symbols.codes[row]] for row in np.flatnonzero(keys < 0).tolist()}
    reasons |= dict.fromkeys(spill, f"it has more than {rules.cells} cells") | body.faults()
    kept = body.kept(reasons)
    body.notes += [f"Boards are in {body.chosen_words()}, row by row, marked {coding}.", *swapped]
    return BoardsRead(*body.finish(positions_table(rules, keys[kept]), kept, reasons, rules), first)


def _spill(body: Body, rules: Rules) -> list[int]:
    """Unchoose extra columns that most rows leave empty, and give the rows that fill them."""
    rows: set[int] = set()
    while len(body.chosen) > rules.cells and body.is_unnamed(body.chosen[-1]):
        filled = body.column(body.chosen[-1]).filled()
        if filled.mean() > 0.5:
            break
        rows.update(np.flatnonzero(filled).tolist())
        body.chosen.pop()
    return sorted(rows)


def _order_by_square(body: Body) -> None:
    """Columns called top-left to bottom-right, or TL to BR, may have been sorted by name."""
    found = [_SQUARE_NAME.fullmatch(body.names[index].lower()) for index in body.chosen]
    places = [("tmb".index(each[1][0]), "lmr".index(each[2][0])) for each in found if each]
    if len(set(places)) == len(body.chosen) == 9:
        body.chosen = [index for _, index in sorted(zip(places, body.chosen, strict=True))]


def _symbol(text: str) -> str:
    """One of _SYMBOLS' values, "." for an empty cell, or "?"."""
    word = re.sub(
        r"^b'|\.0+(e\+0+)?$", "", text.strip().lower()
    )  # scipy leaves ARFF values as bytes
    return "." if clean(word) in _EMPTY else _SYMBOLS.get(clean(word), "?")


def _field_symbols(text: str, rules: Rules) -> str:
    """A whole board's symbols; or "!" and why there are none."""
    words = re.findall(r"""'[^']*'|"[^"]*"|[^\s,;/|\[\]()]+""", text)
    for cells in (text, words, text.strip(), "".join(words)):
        symbols = "".join(map(_symbol, cells))
        is_signed = isinstance(cells, str) and "-1" in text
        if len(symbols) == rules.cells and "?" not in symbols and not is_signed:
            return symbols
    try:
        return read_marks(text, rules).lower()
    except NotationError as error:
        return f"!{error}"


def _kind(rules: Rules) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > 40 * rules.cells:
            return 0
        if not _field_symbols(text, rules).startswith("!"):
            return 1
        return 0.5 * bool(
            re.fullmatch(r"(?i)(?=.*[xo])([xob._/| -]{4,}|(?=.{7})[xo._/| -]*.[xo._/| -]*)", text)
        )

    def is_part(text: str) -> bool:
        return _symbol(text) != "?"

    return Kind(
        "boards",
        rules,
        is_part,
        lambda text: not text.strip(),
        whole_score,
        _WHOLE_NAME,
        _PART_NAME,
    )


def _symbols(body: Body, chosen: list[int], rows: Array, rules: Rules) -> Column:
    """Each row's board as a string of symbols."""
    columns = [body.sheet.columns[index].take(rows) for index in chosen]
    if len(columns) == 1:
        codes, used = columns[0].used()
        return Column.of([_field_symbols(text, rules) for text in used.texts]).take(codes)
    alphabet, packed = "xo012m.?", np.zeros(len(rows), np.int64)
    # Where empty cells are spelled out, a blank field means that the row is cut short.
    spelled = any(
        text.strip() and _symbol(text) in ".0" for c in columns for text in c.used()[1].texts
    )
    for column in columns:
        packed = packed << 3 | column.map(
            lambda text: alphabet.index("?" if spelled and not text.strip() else _symbol(text))
        )
    codes, distinct = pd.factorize(packed)
    texts = ["".join(alphabet[int(digit)] for digit in f"{n:0{len(columns)}o}") for n in distinct]
    return Column.of(texts).take(codes)


def _readings(symbols: Column, rules: Rules, x: int | None, first: str) -> dict[str, _Reading]:
    """For each coding that the symbols allow: how many rows fail, each key, and why not."""
    counts = np.bincount(symbols.codes, minlength=len(symbols.texts))
    readable = [
        (text, count) for text, count in zip(symbols.texts, counts, strict=True) if text[0] != "!"
    ]
    seen = {
        symbol: sum(count * text.count(symbol) for text, count in readable) for symbol in "xo12m"
    }
    if seen["x"] + seen["o"] >= seen["1"] + seen["2"] + seen["m"]:
        wanted = ["xo"]
    elif x == -1 or (seen["m"] >= seen["2"] and x != 2):
        wanted = ["m1" if x == -1 else "1m"]
    else:
        wanted = [marks for marks in ("12", "21") if x is None or marks[0] == str(x)]
    readings = {}
    for name, coding in _CODINGS.items():
        if "".join(coding)[:2] in wanted:
            results = [_key(text, coding, rules, first) for text in symbols.texts]
            keys = np.array([-1 if isinstance(each, str) else each for each in results], np.int64)
            why_not = {code: each for code, each in enumerate(results) if isinstance(each, str)}
            readings[name] = _Reading(int(counts[keys < 0].sum()), keys, why_not)
    return readings


def _key(symbols: str, coding: Mapping[str, str], rules: Rules, first: str) -> int | str:
    """The board's key, or why it has none."""
    if symbols.startswith("!"):
        return symbols[1:]
    marks = "".join(coding.get(symbol, "." if symbol == "." else "?") for symbol in symbols)
    if "?" in marks:
        return f"cell {marks.index('?')} holds none of the file's marks for X, O or empty"
    swapped = marks.translate(str.maketrans("XO", "OX"))
    ours, theirs, other = (marks, swapped, "O") if first == "X" else (swapped, marks, "X")
    try:
        return Board(ours, rules)._key
    except IllegalBoardError as error:
        reason = str(error)
    try:
        Board(theirs, rules)
    except IllegalBoardError:
        return reason
    return f'{reason}. If {other} starts in this file, pass first="{other}" (--first {other})'


def _narrow(body: Body, rules: Rules, x: int | None, first: str) -> None:
    """Labels can look like marks. The board is the run of columns that makes most rows legal."""
    rows, windows = body.rows[:: len(body.rows) // SAMPLE + 1], {}
    for start in range(min(len(body.chosen) - rules.cells + 1, 20)):
        window = body.chosen[start : start + rules.cells]
        readings = _readings(_symbols(body, window, rows, rules), rules, x, first)
        windows[tuple(window)] = min(reading.bad_rows for reading in readings.values())
    doubt = f"{len(body.chosen)} columns look like cells, not {rules.cells}: choose with columns="
    body.chosen = list(settle(windows, doubt))

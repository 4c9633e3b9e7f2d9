"""Reads boards: one cell per column, or a whole board in one field."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, permutations
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from ttt.board import Board, why_impossible
from ttt.display.wording import counted
from ttt.engine.bitboards import Array, require_small
from ttt.errors import NotationError, Refusal, require_choice
from ttt.notation import read_marks, swap_marks
from ttt.positions import positions_table
from ttt.readers import checking, names, rows
from ttt.readers.cells import LETTERS, PADDING, Notation, clean
from ttt.readers.containers import MAX_BYTES, Source, name_of, open_sheets
from ttt.readers.headers import Kind
from ttt.readers.layout import Columns, Layout, NothingFound, find_layouts
from ttt.readers.sheets import SAMPLE, Column
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.schema.columns import SIDE_DTYPE

_MOST_LABEL_COLUMNS = 20  # before the board's own
_EMPTY = (PADDING - {"?"}) | {".", "b", "blank", "e", "empty"}
# Each cell becomes one of these symbols first; a coding then says what the numbers mean.
# "m" stands for -1. In place of a board's symbols, a leading "!" gives the reason it has none.
_SYMBOLS = {"x": "x", "o": "o", "0": "0", "1": "1", "2": "2", "-1": "m"}
_FAULTY_BOARD = re.compile(r"(?i)(?=.*[xo])([xob._/| -]{4,}|(?=.{7})[xo._/| -]*.[xo._/| -]*)")
_MOST_LETTERS_PER_CELL = 40

Marks = Mapping[str, str]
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
        x, o = ("+1" if each == "1" and "m" in self[:2] else each for each in (x, o))
        return f"{x} for X, {o} for O and {empty} for empty"

    def as_marks(self) -> dict[int, str]:
        meanings = zip(self, "XO.", strict=True)
        return {int(_NUMBERS[symbol]): mark for symbol, mark in meanings if symbol != "."}

    def as_option(self) -> str:
        return checking.as_keywords({"marks": self.as_marks()})


_LETTERS = Coding("x", "o", ".")
_Fits = dict[Coding, int]  # how many bad rows each leaves


class Position(NamedTuple):
    """A board as the table holds it, with X as whoever began; or why there is none."""

    key: int = -1
    began: str | None = None  # for a board that is refused, the side that could have begun it
    is_assumed: bool = False  # whether either side could have begun
    why_not: str = ""


class _Asked(NamedTuple):
    """The options that say how to read a row."""

    rules: Rules
    x: int | None
    marks: Marks
    first: str
    turn: str | int | None


class _Positions(NamedTuple):
    keys: Array  # each row's
    places: Array  # each row's place in `found`
    found: list[Position]  # the different ones


class _Reading(NamedTuple):
    coding: Coding
    first: str
    keys: Array  # each row's, or -1
    places: Array  # each row's place in `found`
    found: list[Position]
    reasons: dict[int, str]
    notes: list[str]


@dataclass(frozen=True, eq=False)
class BoardsRead:
    """What `read_boards` returns. `lines` has the file's line number for each row of `boards`."""

    boards: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array
    first: str = "X"  # the side that the file calls the first player
    unstated: checking.Options | None = None  # the options that would state its layout in full

    def __repr__(self) -> str:
        counts = f"{len(self.boards):,} boards kept, {len(self.rejected):,} rejected."
        return f"{counts}\n{self.format}"


def read_boards(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    x: int | None = None,
    marks: Mapping[Any, str] | None = None,
    letters: str | None = None,
    first: str = "X",
    turn: str | int | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> BoardsRead:
    """Read a file or DataFrame of boards, and give each its row of the positions table.

    - `x`: the number that stands for X: 1, 2 or -1.
    - `marks`: any coding at all, such as {1: "X", 0: "O", -1: "."}.
    - `turn`: the column that says which side is to move, where either may have begun; or "X"
      or "O", if that side moves in every row.
    - `letters`: what the letter names, if the columns are called a1 to c3.

    The other options are as in `read_games`. A reading that rejects most rows is refused, unless
    you have stated the layout in full: `columns`, and `marks` or `x`. Whole boards of X and O, in
    one column, are refused only if none is possible, or if another `first` would read them.

    A board has a cell in each column or all in one field, as x/o/b, X/O/blank or numbers. Columns
    with names such as top_left or r0c1 go by those names. A column called turn or to_move is used
    by itself; with none, a board with as many X as O is taken as X's turn. Planes of 0s and 1s are
    refused, and so is JSON that is keyed by board.

    >>> _ = Path("boards.csv").write_text("x,x,x,o,o,b,b,b,b,positive\\n")
    >>> ttt.read_boards("boards.csv").boards[["board", "outcome"]].values.tolist()
    [['XXXOO....', 'X']]
    """
    require_choice("x", x, (None, 1, 2, -1))
    require_choice("letters", letters, (None, *LETTERS))
    require_choice("first", first, rows.FIRSTS)
    require_choice("header", header, (None, True, False))
    stated = _stated_marks(marks)
    if stated and x is not None:
        raise ValueError("marks= already says which is X, so leave out x=")
    sheets = open_sheets(path, sheet, encoding, max_bytes)
    likeliest = next(sheets)
    are_rules_assumed = not (rules or "rules" in likeliest.attrs)
    rules = as_rules(rules or likeliest.attrs.get("rules", STANDARD))
    require_small(rules)
    asked = _Asked(rules, x, stated, first if turn is None else "either", turn)

    kind = _boards_kind(rules, stated)
    layouts = find_layouts(name_of(path), chain([likeliest], sheets), kind, columns, header)
    layout, too_long = _without_overflow(rows.only(layouts, kind), rules)
    if not layout.is_certain and len(layout.chosen) > rules.cells:
        layout = _without_labels(layout, asked)
    _require_whole_boards(layout, rules)
    if columns is None:
        layout = _in_order_of_names(layout, rules, letters)

    reading = _read_rows(layout, asked)
    reasons = reading.reasons | dict.fromkeys(too_long, f"it has more than {rules.cells} cells")
    reading = reading._replace(reasons=reasons)
    is_stated = columns is not None and bool(stated or x)
    if not is_stated:
        _refuse_if_misread(layout, reading, asked)

    kept = rows.kept_places(layout, reasons)
    table = positions_table(rules, reading.keys[kept])
    notes = [*reading.notes, rows.FIRSTS[reading.first]]
    if reading.first == "either":
        notes += _add_who_began(table, reading.found, reading.places[kept])
    return BoardsRead(
        *rows.hand_back(layout, table, reasons, notes, are_rules_assumed),
        first=reading.first,
        unstated=None if is_stated else _in_full(layout, reading, asked),
    )


def _has_plain_letters(reading: _Reading, asked: _Asked) -> bool:
    return reading.coding == _LETTERS and not asked.marks


def _in_full(layout: Layout, reading: _Reading, asked: _Asked) -> checking.Options:
    """The options that would state this very reading."""
    options: dict[str, Any] = {"columns": layout.chosen_names}
    if _has_plain_letters(reading, asked):
        options["marks"] = {"x": "X", "o": "O"}
    elif not asked.marks:
        options["marks"] = reading.coding.as_marks()
    return options


def _refuse_if_misread(layout: Layout, reading: _Reading, asked: _Asked) -> None:
    fault = checking.rejects_most(len(reading.reasons), len(layout.rows))
    if not fault:
        return
    cures = _cures(layout.sample(), asked)
    # Whole boards of X and O can hardly be misread, so they may simply be impossible.
    are_whole = _has_plain_letters(reading, asked) and len(layout.chosen) == 1
    are_some_possible = len(reading.reasons) < len(layout.rows)
    if cures or not (are_whole and are_some_possible):
        raise _refusal(layout, reading, fault, asked, cures, _in_full(layout, reading, asked))


def _add_who_began(table: pd.DataFrame, found: list[Position], places: Array) -> list[str]:
    """Give the table its column `began`. Returns a note, if that had to be assumed anywhere."""
    table["began"] = pd.array([each.began for each in found], SIDE_DTYPE)[places]
    assumed = int(np.take([each.is_assumed for each in found], places).sum())
    if not assumed:
        return []
    return [
        f"Either side could be to move on {counted(assumed, 'board')}, and X is assumed "
        "(turn= names a column that says)."
    ]


def _read_rows(layout: Layout, asked: _Asked) -> _Reading:
    rules, x, stated, first, turn = asked
    symbols = _symbols_of(layout, rules, stated)
    coding = _choose_coding(symbols, rules, x, first)
    keys, places, found = _positions(symbols, first, coding, rules)
    marked = "as marks= says" if stated else coding
    notes = [f"Boards are in {layout.chosen_words()}, row by row, marked {marked}."]
    side = str(turn).upper()
    if side in SIDES and side not in map(str.upper, layout.names):
        keys, places, found = _positions(symbols, f"to move: {side}", coding, rules)
        notes.append(f"{side} is to move on every board.")
    else:
        index = _turn_column(layout) if turn is None else layout.find(turn)
        if index is not None:
            turns = _turns(layout.column(index), coding, stated)
            by_turn = _positions(symbols, turns, coding, rules)
            if turn is not None or _is_needed(by_turn.keys, keys):
                keys, places, found = by_turn
                first = "either"
                notes.append(f"The side to move is in {layout.names[index]!r}.")
    reasons = {row: _reason(found[places[row]], first) for row in np.flatnonzero(keys < 0).tolist()}
    return _Reading(coding, first, keys, places, found, reasons, notes)


def _cures(sample: Layout, asked: _Asked) -> list[checking.Options]:
    """Another `first`, if that keeps most rows, and most of those that are now rejected."""
    rejected = {}
    for first in rows.FIRSTS:
        with suppress(NotationError):
            rejected[first] = len(_read_rows(sample, asked._replace(first=first)).reasons)
    best = min(rejected, key=rejected.__getitem__)
    return [{"first": best}] if 2 * rejected[best] < rejected.get(asked.first, 0) else []


def _refusal(
    layout: Layout,
    reading: _Reading,
    fault: str,
    asked: _Asked,
    cures: list[checking.Options],
    in_full: checking.Options,
) -> Refusal:
    def row_words(place: int) -> str:
        if place in reading.reasons:
            return f"is rejected: {reading.reasons[place]}"
        return f"is the board {Board.from_key(int(reading.keys[place]), asked.rules)}"

    shown = reading.notes[0] + checking.first_rows(layout, row_words)
    if cures or layout.is_certain:
        return checking.misread(layout.file, fault, shown, cures, in_full)
    return NothingFound(f"found no {asked.rules} boards in {layout.file}: {fault}. {shown}")


def settle(bad_rows: Mapping[Way, int], doubt: NotationError) -> Way:
    """The way that rejects less than half as many rows as any other; or else the doubt."""
    best, *others = sorted(bad_rows, key=bad_rows.__getitem__)
    if others and 2 * bad_rows[best] >= bad_rows[others[0]]:
        raise doubt
    return best


def _positions(symbols: Column, firsts: Array | str, coding: Coding, rules: Rules) -> _Positions:
    """`firsts` is as in `_position`: one for each row, or one for all."""
    first_codes, distinct_firsts = pd.factorize(np.atleast_1d(firsts))
    # Rows repeat each other, so each different pair of symbols and `first` is read once.
    places, pairs = pd.factorize(symbols.codes.astype(int) * len(distinct_firsts) + first_codes)
    found = []
    for pair in pairs.tolist():
        text_code, first_code = divmod(pair, len(distinct_firsts))
        found.append(
            _position(symbols.texts[text_code], coding, rules, distinct_firsts[first_code])
        )
    keys = np.array([each.key for each in found], np.int64)
    return _Positions(keys[places], places, found)


def _reason(found: Position, first: str) -> str:
    other = found.began
    if first in SIDES and other:
        return f"{found.why_not}. If {other} starts in this file, {rows.advice_on_first(other)}"
    return found.why_not


def _turn_column(layout: Layout) -> int | None:
    for index, name in enumerate(layout.names):
        if names.TURN.fullmatch(name) and index not in layout.chosen:
            texts = {text.strip().upper() for text in layout.column(index).head()}
            if texts <= {*SIDES, ""}:
                return index
    return None


def _turns(column: Column, coding: Coding, marks: Marks) -> Array:
    """Each row's side to move, which may be written as X or O, or in the boards' own coding."""
    sides = {"x": "X", "o": "O", coding.x: "X", coding.o: "O"}

    def turn_of(text: str) -> str:
        side = sides.get(_symbol_of(text, marks)) or sides.get(_symbol_of(text, {}))
        if side:
            return f"to move: {side}"
        if _symbol_of(text, {}) != ".":
            raise NotationError(f"cannot read {text[:40]!r} as the side to move: write X or O")
        return "either"

    codes, used = column.used()
    return used.map(turn_of, object).take(codes)


def _is_needed(keys: Array, usual_keys: Array) -> bool:
    """Whether a column that looks like the side to move changes some board, and spoils none."""
    return bool((keys != usual_keys).any() and not ((keys < 0) & (usual_keys >= 0)).any())


def _require_whole_boards(layout: Layout, rules: Rules) -> None:
    count = len(layout.chosen)
    if count not in (1, rules.cells):
        raise NothingFound(
            f"{layout.chosen_words()} hold {count} cells, but a {rules} board has "
            f"{rules.cells}: choose with columns=, or set rules=",
            options={"columns": (), "rules": ()},
        )


def _without_labels(layout: Layout, asked: _Asked) -> Layout:
    """Labels can look like marks. The board is the run of columns that makes most rows legal."""
    rules = asked.rules
    scores = {}
    for start in range(min(len(layout.chosen) - rules.cells + 1, _MOST_LABEL_COLUMNS)):
        sample = replace(layout.sample(SAMPLE), chosen=layout.chosen[start : start + rules.cells])
        symbols = _symbols_of(sample, rules, asked.marks)
        usual, better = _codings(symbols, rules, asked.x, asked.first)
        scores[sample.chosen] = min((better or usual).values())
    doubt = NotationError(
        f"{len(layout.chosen)} columns look like cells, not {rules.cells}: choose with columns=",
        options={"columns": ()},
    )
    return replace(layout, chosen=settle(scores, doubt))


def _boards_kind(rules: Rules, marks: Marks) -> Kind:
    def is_whole(text: str) -> bool:
        is_short = len(text) <= _MOST_LETTERS_PER_CELL * rules.cells
        return is_short and not _field_symbols(text, rules, marks).startswith("!")

    def could_be_whole(text: str) -> bool:
        is_short = len(text) <= _MOST_LETTERS_PER_CELL * rules.cells
        return is_whole(text) or (is_short and bool(_FAULTY_BOARD.fullmatch(text)))

    def is_part(text: str) -> bool:
        return _symbol_of(text, marks) != "?"

    def is_blank(text: str) -> bool:
        return not text.strip()

    return Kind(
        "boards", rules, is_blank, is_part, is_whole, could_be_whole, names.BOARDS, names.CELL
    )


def _without_overflow(layout: Layout, rules: Rules) -> tuple[Layout, list[int]]:
    """Drops extra columns that most rows leave empty, and gives the rows that fill them."""
    chosen = layout.chosen
    too_long = np.zeros(len(layout.rows), bool)
    while len(chosen) > rules.cells and layout.is_unnamed(chosen[-1]):
        filled = layout.column(chosen[-1]).filled()
        if filled.mean() > 0.5:
            break
        chosen = chosen[:-1]
        too_long = too_long | filled
    return replace(layout, chosen=chosen), np.flatnonzero(too_long).tolist()


def _in_order_of_names(layout: Layout, rules: Rules, letters: str | None) -> Layout:
    """Columns that are named after their cells may have been sorted, or shuffled."""
    order = names.order_of_cells(layout.chosen_names)
    cells = [
        Notation(rules, "letters", 0, letters or "columns").cell(n) for n in layout.chosen_names
    ]
    if set(cells) == set(range(rules.cells)):
        order = [cells.index(cell) for cell in range(rules.cells)]
        if letters is None and order != sorted(order):
            raise NotationError(
                f"in the names of {layout.chosen_words()}, the letter could be the row or the "
                'column: say which with letters="rows", "columns" or "chess"',
                options={"letters": tuple(LETTERS)},
            )
    return replace(layout, chosen=tuple(layout.chosen[n] for n in order))


def _symbols_of(layout: Layout, rules: Rules, marks: Marks) -> Column:
    """Each row's board as a string of symbols."""
    columns = [layout.column(index) for index in layout.chosen]
    if len(columns) == 1:
        codes, used = columns[0].used()
        return Column.of([_field_symbols(text, rules, marks) for text in used.texts]).take(codes)
    alphabet = "xo012m.?"
    packed = np.zeros(len(layout.rows), np.int64)
    # Where empty cells are spelled out, a blank field means that the row is cut short.
    seen = {_symbol_of(t, marks) for each in columns for t in each.used()[1].texts if t.strip()}
    spelled = "." in seen or ("0" in seen and not seen <= {"0", "1"})
    for column in columns:  # each symbol becomes one octal digit of its row's number
        symbols = column.map(lambda text: alphabet.index(_symbol_of(text, marks)))
        packed = packed << 3 | np.where(spelled & ~column.filled(), alphabet.index("?"), symbols)
    codes, distinct = pd.factorize(packed)
    texts = ["".join(alphabet[int(digit)] for digit in f"{n:0{len(columns)}o}") for n in distinct]
    return Column.of(texts).take(codes)


def _symbol_of(text: str, marks: Marks) -> str:
    """One of _SYMBOLS' values, "." for an empty cell, or "?"."""
    word = _word(text)
    return (marks or _SYMBOLS).get(word, "." if word in _EMPTY else "?")


def _stated_marks(marks: Mapping[Any, str] | None) -> Marks:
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
        symbols = "".join(_symbol_of(cell, marks) for cell in cells)
        is_signed = isinstance(cells, str) and "-1" in text
        is_numbered = not marks and {*symbols} & {*"xo"} and {*symbols} & {*"012"}  # as in 01XOX...
        if len(symbols) == rules.cells and not ("?" in symbols or is_signed or is_numbered):
            return symbols
    if marks:
        return f"!{text[:80]!r} is not {rules.cells} of the marks that were stated"
    try:
        return read_marks(text, rules).lower()
    except NotationError as error:
        return f"!{error}"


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


def _choose_coding(symbols: Column, rules: Rules, x: int | None, first: str) -> Coding:
    """A usual coding, unless another leaves far fewer boards impossible."""
    usual, better = _codings(symbols, rules, x, first)
    if better:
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


def _codings(symbols: Column, rules: Rules, x: int | None, first: str) -> tuple[_Fits, _Fits]:
    """The usual codings; and any far better ones, in which 0 is not empty.

    Exchanging just X and O is a matter of who began.
    """
    sampled = [symbols.texts[code] for code in _sample(symbols)]
    texts = "".join(text for text in sampled if not text.startswith("!"))
    seen = {symbol: texts.count(symbol) for symbol in "xo012m"}
    usual = {each: _bad_rows(symbols, each, rules, first) for each in _usual(seen, x)}
    to_beat = min(usual.values())
    if not to_beat or _LETTERS in usual:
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
        return [_LETTERS]
    if x == -1 or (seen["m"] >= seen["2"] and x != 2):
        return [Coding("m", "1", "0") if x == -1 else Coding("1", "m", "0")]
    return [Coding(*each) for each in ("120", "210") if x is None or each[0] == str(x)]


def _bad_rows(symbols: Column, coding: Coding, rules: Rules, first: str) -> int:
    """How many of a sample of the rows are no position."""
    codes, counts = np.unique(_sample(symbols), return_counts=True)
    keys = [_position(symbols.texts[code], coding, rules, first).key for code in codes]
    return int(counts[np.array(keys) < 0].sum())


def _sample(symbols: Column) -> Array:
    return symbols.codes[:: len(symbols.codes) // (20 * SAMPLE) + 1]

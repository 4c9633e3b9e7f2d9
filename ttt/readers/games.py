"""Reads games: one move per column, or a list of moves in one field."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from ttt.engine import meaning
from ttt.engine.bitboards import NO_MOVE, Array, require_table_fits
from ttt.engine.replaying import legality, replay
from ttt.engine.schema import SIDE_DTYPE, categorical, games_table, same_for_all
from ttt.errors import require_choice
from ttt.output.wording import counted, left_out_words
from ttt.readers import cells, rows
from ttt.readers.cells import LETTERS, RESULT_WORDS, Notation
from ttt.readers.columns import Columns, Layout, NothingFound, Source, find_layout, name_of
from ttt.readers.containers import MAX_BYTES, FileOptions, attrs_of
from ttt.readers.move_columns import by_game, games_kind, tokens_of, without_labels
from ttt.readers.sheets import Column
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules

_STARTER_NAME = re.compile(r"(?i)(began|first|start(s|er|ing)?)[\W_]*(player|mover|mark)?")
_NOT_READ = "a row with two moves, X's and O's, is not read"
_UNKNOWN = -1  # in place of a side
_OFF_BOARD, _UNREADABLE = -2, -3  # in place of a cell, beside NO_MOVE
_IS_OFF_BOARD = "is off the board"


@dataclass(frozen=True, eq=False)
class GamesRead:
    """What `read_games` returns. `lines` has the file's line number for each row of `games`."""

    games: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array
    first: str = "X"  # the side that the file calls the first player
    base: int | None = None  # the number that the file gives the first cell
    doubt: str = ""  # why it has probably been misread, if it has

    def __repr__(self) -> str:
        unfinished = int(self.games["outcome"].isna().sum())
        counts = f"{len(self.games):,} games kept ({unfinished:,} unfinished)"
        return f"{self.doubt}\n{counts}, {len(self.rejected):,} rejected.\n{self.format}".lstrip()


class _Reading(NamedTuple):
    """One notation applied to each list of tokens."""

    moves: Array
    bad_moves: Array  # the number of the first that is wrong or lacking, from 1; or 0 if none is
    faults: Array  # what is wrong with that move, in words; None if there are no moves
    began: Array  # the side that the moves' marks say began


def read_games(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    base: int | None = None,
    letters: str = "columns",
    game: str | int | None = None,
    first: str = "X",
    padding: Collection[object] = (),
    header: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> GamesRead:
    """Read a file or DataFrame of games into a games table, keeping your other columns.

    The options settle what the file leaves open; an error names the one that is needed.

    - `rules`: the board, if it is not 3x3.
    - `columns`: those that hold the moves, by name or by position from 0.
    - `base`: the first cell's number, 0 or 1.
    - `letters`: what the letter in a1 names: "columns", with row 1 at the top; "chess", the same
      with row 1 at the bottom; or "rows".
    - `game`: in a log with one move a row, the column that says which game it belongs to.
    - `first`: "O" reads games that O starts, and "either" those that either side may.
    - `padding`: more marks for "no move".
    - `header`, `sheet`: whether there is a header; which sheet of a workbook.
    - `encoding`: that of a text file, such as "shift_jis".
    - `max_bytes`: the most that the file may hold, once decompressed.

    >>> _ = Path("log.csv").write_text("who,moves\\nA,0 3 1 4 2\\nB,4 4\\n")
    >>> read = ttt.read_games("log.csv")
    >>> read.games[["who", "outcome"]].values.tolist(), read.rejected["line"].tolist()
    ([['A', 'X']], [3])
    """
    attrs = attrs_of(path, max_bytes)
    is_assumed = not (rules or "rules" in attrs)
    rules = as_rules(rules or attrs.get("rules", STANDARD))
    require_table_fits(rules)
    require_choice("base", base, (None, 0, 1))
    require_choice("letters", letters, LETTERS)
    require_choice("first", first, rows.FIRSTS)
    blanks = cells.blanks_of(padding)
    kind, how = games_kind(rules, blanks | RESULT_WORDS), FileOptions(max_bytes, sheet, encoding)
    layout = find_layout(path, how, kind, columns, header, partial(by_game, rules=rules, game=game))
    layout = layout if layout.certain else without_labels(layout, kind)
    is_ours = attrs.get("table") == "games" or {"move_1", "final_board"} <= set(layout.names)

    tokens, places = tokens_of(layout, rules)
    results = _trailing_results(tokens, places)
    blanks = blanks if results is None else blanks | RESULT_WORDS
    counts = _count(tokens, blanks)
    column_first = bool(re.search(r"(?i)col(umn)?\W*row", layout.names[layout.chosen[0]]))
    possible = cells.notations(counts, rules, base, letters, column_first)
    readings = {each: _read_as(each, tokens, blanks) for each in possible}
    _require_some_ending(layout, readings.values(), rules, name_of(path))
    bad_rows = {each: int((readings[each].bad_moves.take(places) > 0).sum()) for each in possible}
    if is_ours:  # ours count from 0, even where they never use that cell
        bad_rows = {each: 0 for each in possible if not (each.base or bad_rows[each])} or bad_rows
    notation = cells.settle_base(bad_rows, counts)

    began = _starters(layout, readings[notation].began.take(places))
    reasons = _reasons(tokens, readings[notation], places)
    reasons |= _wrong_starters(began, first)
    kept = rows.kept_places(layout, reasons)
    games = _table(rules, readings[notation].moves, places[kept])
    taken = _keep_meaning(games, layout, layout.rows[kept], is_ours)
    if first == "either":
        games["began"] = categorical(began[kept], SIDE_DTYPE)
    if results is not None:
        games["result"] = pd.Series(results[kept], dtype="str")
    notes = _notes(layout, notation, games, first)
    layout = replace(layout, chosen=layout.chosen + taken)
    handed_back = rows.hand_back(layout, games, reasons, notes, is_assumed)
    read = GamesRead(*handed_back, first, notation.base)
    is_cut_short = games["outcome"].isna() & (games["length"] == len(layout.chosen) - len(taken))
    # Under columns that were only guessed, an unfinished game is no sign of a right guess.
    if len(read.rejected) > (len(games) if layout.certain else games["outcome"].count()):
        sign = f"it rejects {len(read.rejected):,} of {counted(len(layout.rows), 'row')}"
    elif columns is not None and game is None and is_cut_short.all():
        sign = "every game stops at the last column named, like a log with a move in each row"
    else:
        return read
    options = "columns", "game", "base", "padding", "first", "rules"
    return replace(read, doubt=rows.doubt(f"{sign} ({_NOT_READ})", *options))


def _table(rules: Rules, moves: Array, wanted: Array) -> pd.DataFrame:
    """A row for each of the `wanted` columns of `moves`. One that repeats is replayed once."""
    is_used = np.bincount(wanted, minlength=moves.shape[1]) > 0
    places = is_used.cumsum() - 1
    played = replay(rules, moves.compress(is_used, axis=1), places[wanted])
    return games_table(rules, played, meaning.READ)


def _keep_meaning(
    games: pd.DataFrame, layout: Layout, kept: Array, is_ours: bool
) -> tuple[int, ...]:
    """Give `games` the file's `how_played`, and return the columns that this has used up.

    Somebody's own file is a record of play. One of our tables that has lost the column could as
    well be a listing, so it says nothing.
    """
    places = {"_".join(name.lower().split()): place for place, name in enumerate(layout.names)}

    def column(name: str) -> "pd.Series[Any]":
        values = layout.sheet.values(places[name], kept) if name in places else None
        return pd.Series(values, games.index)

    how = column("how_played")
    ways = how.dropna().unique()
    is_stated = "how_played" in places and all(map(meaning.is_statement, ways))
    if is_stated and (len(ways) or is_ours):
        games["how_played"] = how.astype("category")
    elif is_ours or {"move_1", "probability"} <= set(places):
        games["how_played"] = same_for_all(None, len(games))

    # The moves give the probability under random play. Any other is known only from the file.
    of_others = [each for each in ways if is_stated and each.startswith(meaning.LISTED)]
    is_theirs = how.isin(set(of_others) - {meaning.PLAIN})
    if "probability" in places:
        is_theirs |= games["how_played"].isna()
    theirs = pd.to_numeric(column("probability").replace(",", ".", regex=True), errors="coerce")
    games["probability"] = games["probability"].mask(is_theirs, theirs.astype(float))
    return (places["how_played"],) if is_stated else ()


def _require_some_ending(
    layout: Layout, readings: Iterable[_Reading], rules: Rules, file: str
) -> None:
    """Small numbers under unrelated names, such as marks in subjects, also read as openings."""
    patterns = {re.sub(r"(?i)[\dxo]+", "#", layout.names[index]) for index in layout.chosen}
    are_numbered = len(patterns) == 1  # as in c1, c2, c3 or X1, O1, X2
    if layout.certain or not layout.has_header or are_numbered:
        return
    for reading in readings:
        legal = np.flatnonzero(reading.bad_moves == 0)
        if _table(rules, reading.moves, legal)["outcome"].notna().any():
            return
    raise NothingFound(
        f"found no {rules} games in {file}: {layout.chosen_words()} hold small numbers, but no "
        f"finished game ({_NOT_READ}). If each holds a move, name them with columns=",
        options={"columns": ()},
    )


def _notes(layout: Layout, notation: Notation, games: pd.DataFrame, first: str) -> list[str]:
    notes = [f"Moves are in {layout.chosen_words()}. Cells are {notation}.", rows.FIRSTS[first]]
    if first == "either":
        unknown = int(games["began"].isna().sum())
        notes += [f"It is missing for {counted(unknown, 'game')} with no marks."] if unknown else []
    if "result" in games:
        notes.append("The word after each game's moves is kept as 'result'.")
    if len(layout.chosen) == 1 and _held_as_numbers(layout):
        notes.append("Games stored as numbers lose a leading 0: check cell 0 openings.")
    if unfinished := int(games["outcome"].isna().sum()):
        notes.append(f"Games with no end are kept, so summaries say: {left_out_words(unfinished)}.")
    return notes


def _trailing_results(tokens: list[Column], places: Array) -> Array | None:
    """The word that follows each row's moves, as in "0 3 1 4 2 X", if most rows have one."""
    if not any(cells.clean(text) in RESULT_WORDS for column in tokens for text in column.texts):
        return None
    words = np.full(len(tokens[0].codes), None)
    for column in tokens:
        is_word = column.map(lambda text: cells.clean(text) in RESULT_WORDS)
        words[is_word] = column.map(str.strip, object)[is_word]
    return words.take(places) if 2 * pd.notna(words.take(places)).sum() > len(places) else None


def _read_as(notation: Notation, tokens: list[Column], blanks: frozenset[str]) -> _Reading:
    def cell_of(text: str) -> int:
        if cells.clean(text) in blanks:
            return NO_MOVE
        if (cell := notation.cell(text)) is not None:
            return cell
        return _OFF_BOARD if cells.is_move(text) else _UNREADABLE

    rules, count = notation.rules, len(tokens[0].codes)
    read = np.full((max(len(tokens), rules.cells), count), NO_MOVE, np.int8)
    read[: len(tokens)] = [column.map(cell_of, np.int8) for column in tokens]
    bad_moves, faults = np.zeros(count, np.int16), np.full(count, None)
    has_stopped, began = np.zeros(count, bool), np.full(count, _UNKNOWN, np.int8)
    verdicts = legality(rules, read[: len(tokens)], count)
    for ply, (column, (is_over, is_taken)) in enumerate(zip(tokens, verdicts, strict=True)):
        is_played = read[ply] != NO_MOVE
        checks = {
            _IS_OFF_BOARD: read[ply] == _OFF_BOARD,
            "cannot be read as a cell": read[ply] == _UNREADABLE,
            "follows a gap": is_played & has_stopped,
            "comes after the game had ended: play went on": is_played & is_over,
            "repeats a cell that is taken": is_taken,
        }
        if any(map(cells.mark_of, column.texts)):
            implied = _starter_by_mark(column, ply)
            began = np.where(began == _UNKNOWN, implied, began)
            checks["is out of turn"] = (implied != _UNKNOWN) & (implied != began)
        for fault, failed in checks.items():
            if failed.any():
                is_first = failed & (bad_moves == 0)
                bad_moves[is_first], faults[is_first] = ply + 1, fault
        has_stopped |= ~is_played
    bad_moves[(read[0] == NO_MOVE) & (bad_moves == 0)] = 1
    return _Reading(read[: rules.cells], bad_moves, faults, began)


def _count(tokens: list[Column], blanks: frozenset[str]) -> Counter[str]:
    counts = Counter[str]()
    for column in tokens:
        used = np.bincount(column.codes, minlength=len(column.texts)).tolist()
        for text, times in zip(column.texts, used, strict=True):
            if times and cells.clean(text) not in blanks:
                counts[text] += times
    return counts


def _reasons(tokens: list[Column], reading: _Reading, places: Array) -> dict[int, str]:
    reasons = {}
    for row in np.flatnonzero(reading.bad_moves.take(places)).tolist():
        place = places[row]
        fault, ply = reading.faults[place], reading.bad_moves[place] - 1
        token = tokens[ply].texts[tokens[ply].codes[place]].strip()[:30]
        reasons[row] = f"move {ply + 1} ({token!r}) {fault}" if fault else "there are no moves"
        if token in ("-1", "0") and fault == _IS_OFF_BOARD:
            reasons[row] += f"; if {token} means no move, pass padding={token}"
    return reasons


def _starter_by_mark(column: Column, ply: int) -> Array:
    """Who must have begun, going by the mark on each of these moves."""
    starters = {"": _UNKNOWN, "X": ply % 2, "O": 1 - ply % 2}
    return column.map(lambda text: starters[cells.mark_of(text)], np.int8)


def _starters(layout: Layout, by_marks: Array) -> Array:
    """The side that began each game, as its moves say, or else a column, or else their header."""
    began = by_marks
    for index, name in enumerate(layout.names):
        if _STARTER_NAME.fullmatch(name):
            marks = layout.column(index).map(lambda text: text.strip().upper())
            stated = np.select([marks == side for side in SIDES], [0, 1], _UNKNOWN)
            began = np.where(began == _UNKNOWN, stated, began)
    heading = re.search(r"(?i)(?:\b|_)([xo])(?:\b|_|\d)", layout.names[layout.chosen[0]])
    if heading and len(layout.chosen) > 1:
        began = np.where(began == _UNKNOWN, SIDES.index(heading[1].upper()), began)
    return began.astype(np.int8)


def _wrong_starters(began: Array, first: str) -> dict[int, str]:
    if first not in SIDES:
        return {}
    other = SIDES[first == "X"]
    reason = f"{other} moved first; to read such games {rows.advice_on_first(other)}"
    return dict.fromkeys(np.flatnonzero(began == SIDES.index(other)).tolist(), reason)


def _held_as_numbers(layout: Layout) -> bool:
    """Whether the container may have stored some games as numbers."""
    frame, column = layout.sheet.frame, layout.chosen[0]
    is_text = layout.sheet.source if frame is None else is_string_dtype(frame.iloc[:, column])
    return not is_text and any(text.isdecimal() for text in layout.column(column).head())

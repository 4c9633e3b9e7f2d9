"""Reads games: one move per column, or a list of moves in one field."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ttt import bitboards
from ttt.bitboards import Array
from ttt.errors import NotationError, require_choice
from ttt.games import replay_games
from ttt.readers import cells
from ttt.readers.body import Body, Kind, NothingFound, first_player_notes, settle
from ttt.readers.cells import LETTERS, PADDING, RESULT_WORDS, Notation
from ttt.readers.containers import attrs_of
from ttt.readers.layout import Columns, Source, find_body
from ttt.readers.plain_text import split_at
from ttt.readers.sheets import Column
from ttt.readers.unpacking import MAX_BYTES
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.schema import NO_MOVE
from ttt.wording import left_out_words

_WHOLE_NAME = re.compile(r"(?i)(game|move)?.?(moves?|game|sequence|history|list|actions|plays)")
_PART_NAME = re.compile(
    r"(?i)(?:move|mv|m|turn|ply|step)[\W_]*(\d{1,3})(?:[\W_]+[xo]\b)?(?:\s*\(.*(?:row|col|cell).*\))?"
)
_STARTER_NAME = re.compile(r"(?i)(first|start(s|er|ing)?)[\W_]*(player|mover|mark)?")
_NOT_A_CELL = -2
_REASONS = (
    "",
    "move {number} ({token!r}) is off the board",
    "move {number} ({token!r}) cannot be read as a cell",
    "move {number} ({token!r}) follows a gap",
    "move {number} ({token!r}) comes after the game had ended: play went on",
    "move {number} ({token!r}) repeats a cell that is taken",
    "move {number} ({token!r}) is out of turn",
    "there are no moves",
)


@dataclass(frozen=True, eq=False)
class GamesRead:
    """What `read_games` returns. `lines` has the file's line number for each row of `games`."""

    games: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array
    first: str = "X"  # the side that the file calls the first player
    base: int | None = None  # the number that the file gives the first cell

    def __repr__(self) -> str:
        unfinished = int(self.games["outcome"].isna().sum())
        counts = f"{len(self.games):,} games kept ({unfinished:,} unfinished)"
        return f"{counts}, {len(self.rejected):,} rejected.\n{self.format}"


class _Replay(NamedTuple):
    """For each row, its moves, the index of its first fault in _REASONS, and that fault's ply."""

    moves: Array
    faults: Array
    plies: Array


def read_games(
    path: Source,
    rules: RulesLike | None = None,
    *,
    columns: Columns = None,
    base: int | None = None,
    letters: str = "columns",
    first: str = "X",
    padding: Collection[object] = (),
    header: bool | None = None,
    sheet: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> GamesRead:
    """Read a file or DataFrame of games into a games table, keeping your other columns.

    The options settle what the file leaves open; an error names the one that is needed.
    `columns` hold the moves (names, or positions from 0). `base` is the first cell's number.
    `letters` is how a1 is meant: "columns", "chess" or "rows". `first="O"` reads games that O
    starts. `padding` adds marks for "no move". `header` says whether there is one.

    >>> _ = Path("log.csv").write_text("who,moves\\nA,0 3 1 4 2\\nB,4 4\\n")
    >>> read = ttt.read_games("log.csv")
    >>> read.games[["who", "outcome"]].values.tolist(), read.rejected["line"].tolist()
    ([['A', 'X']], [3])
    """
    attrs = attrs_of(path)
    rules = as_rules(rules or attrs.get("rules", STANDARD))
    bitboards.require_small(rules)
    require_choice("base", base, (None, 0, 1))
    require_choice("letters", letters, LETTERS)
    swapped = first_player_notes(first)
    marks = [padding] if isinstance(padding, str | int) else padding
    blanks = PADDING | {cells.clean(str(each)) + end for each in marks for end in ("", ".0")}
    kind = _kind(rules, blanks | RESULT_WORDS)
    body = find_body(path, kind, columns, header, sheet, max_bytes)
    if not body.certain:
        _drop_trailing_labels(body, rules, blanks | RESULT_WORDS)
    tokens, places = _tokens(body, rules)
    results = _trailing_results(tokens, places)
    blanks |= frozenset() if results is None else RESULT_WORDS
    column_first = bool(re.search(r"(?i)col(umn)?\W*row", body.names[body.chosen[0]]))
    options = cells.notations(_count(tokens, blanks), rules, base, letters, column_first)
    replays = {each: _replay(tokens, each, blanks, first) for each in options}
    bad_rows = {each: int(np.count_nonzero(replays[each].faults.take(places))) for each in options}
    if attrs.get("table") == "games":  # ours count from 0, even where they never use that cell
        bad_rows = {each: 0 for each in options if not (each.base or bad_rows[each])} or bad_rows
    notation = settle(bad_rows, cells.doubt(options, "use both the lowest and the highest number"))
    replay = replays[notation]

    starters = _wrong_starters(body, tokens[0].take(places), first)
    reasons = _reasons(tokens, replay, places) | starters | body.faults()
    kept = body.kept(reasons)
    is_used = np.bincount(places[kept], minlength=len(replay.faults)) > 0
    rows = (is_used.cumsum() - 1)[places[kept]]
    games = replay_games(rules, replay.moves.compress(is_used, axis=1), rows)
    unfinished = int(games["outcome"].isna().sum())
    if not body.certain and body.has_header and unfinished == len(games) and _names_differ(body):
        raise NothingFound(
            f"{body.chosen_words()} hold small numbers, but no finished game of {rules}: "
            "if they are moves, name them with columns="
        )

    body.notes += [f"Moves are in {body.chosen_words()}. Cells are {notation}.", *swapped]
    if results is not None:
        games["result"] = pd.array(results[kept], "str")
        body.notes.append("The word after each game's moves is kept as 'result'.")
    if len(body.chosen) == 1 and _held_as_numbers(body):
        body.notes.append("Games stored as numbers lose a leading 0: check cell 0 openings.")
    if unfinished:
        body.notes.append(
            f"Games with no end are kept, so summaries say: {left_out_words(unfinished)}."
        )
    return GamesRead(*body.finish(games, kept, reasons, rules), first, notation.base)


def _names_differ(body: Body) -> bool:
    """Whether the chosen columns' names are unrelated words, and not one name numbered."""
    return not all(re.search(r"\d", body.names[index]) for index in body.chosen)


def _kind(rules: Rules, blanks: frozenset[str]) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > 40 * rules.cells or cells.form_of(text, rules):
            return 0
        moves = [each for each in cells.split_moves(text, rules) if each not in blanks]
        on_board = [each for each in moves if cells.form_of(each, rules)]
        is_number = text.strip().isdecimal() and len(set(moves)) < len(moves) - 1
        is_date = re.search(r"\d{4}\W\d+\W\d|\d\W\d+\W\d{4}", text)
        if (
            len(on_board) < max(0.6 * len(moves), 1 if text.lstrip()[:1] == "[" else 2)
            or is_number
            or is_date
        ):
            return 0
        if not all(map(cells.is_move, moves)):
            return 0.25
        return 1 if len(set(on_board)) == len(moves) >= min(2 * rules.k - 1, rules.cells) else 0.5

    def is_part(text: str) -> bool:
        return bool(cells.form_of(text, rules))

    def is_blank(text: str) -> bool:
        return cells.clean(text) in blanks

    return Kind("games", rules, is_part, is_blank, whole_score, _WHOLE_NAME, _PART_NAME)


def _trailing_results(tokens: list[Column], places: Array) -> Array | None:
    """The word that follows each row's moves, as in "0 3 1 4 2 X", if most rows have one."""
    if not any(cells.clean(text) in RESULT_WORDS for column in tokens for text in column.texts):
        return None
    words = np.full(len(tokens[0].codes), None)
    for column in tokens:
        is_word = column.map(lambda text: cells.clean(text) in RESULT_WORDS)
        words[is_word] = column.map(str.strip, object)[is_word]
    return words.take(places) if 2 * pd.notna(words.take(places)).sum() > len(places) else None


def _drop_trailing_labels(body: Body, rules: Rules, blanks: frozenset[str]) -> None:
    """Among unnamed columns, one that is filled where the one before it is not holds no move."""
    filled = [
        body.column(index).map(lambda text: cells.clean(text) not in blanks)
        for index in body.chosen
    ]
    while not filled[0].any():
        del filled[0], body.chosen[0]
    for place in range(1, len(filled)):
        short = ~filled[place - 1]
        if (short & filled[place]).sum() > max(short.sum() / 2, len(short) / 10):
            del body.chosen[place:]
            return
    if len(filled) > rules.cells and filled[rules.cells].mean() > 0.5:
        raise NotationError(
            f"{len(filled)} columns look like moves, and a game has at most {rules.cells}: "
            "choose with columns=, or set rules="
        )


def _tokens(body: Body, rules: Rules) -> tuple[list[Column], Array]:
    """A column of tokens for each ply, and each row's place in them: equal lists share one."""
    if len(body.chosen) > 1:
        return [body.column(index) for index in body.chosen], np.arange(len(body.rows))
    places, lists = body.column(body.chosen[0]).used()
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


def _replay(
    tokens: list[Column], notation: Notation, blanks: frozenset[str], first: str
) -> _Replay:
    rules, count = notation.rules, len(tokens[0].codes)
    moves = np.full((rules.cells, count), NO_MOVE, np.int8)
    faults, plies = np.zeros(count, np.int8), np.zeros(count, np.int16)
    marks, (stopped, ended) = np.zeros((2, count), np.uint16), np.zeros((2, count), bool)

    def read(text: str) -> int:
        if cells.clean(text) in blanks:
            return NO_MOVE
        cell = notation.cell(text)
        return _NOT_A_CELL - (not cells.is_move(text)) if cell is None else cell

    for ply, column in enumerate(tokens):
        cell = column.map(read, np.int8)
        played, waiting = cell != NO_MOVE, SIDES[(SIDES.index(first) + ply + 1) & 1]
        bit = np.append(1 << np.arange(rules.cells), [0, 0, 0]).astype(np.uint16).take(cell)
        checks = [cell == _NOT_A_CELL, cell < _NOT_A_CELL, played & stopped, played & ended]
        checks.append((marks[0] | marks[1]) & bit != 0)
        if any(map(cells.mark_of, column.texts)):
            checks.append(column.map(cells.mark_of) == waiting)
        for code, failed in enumerate(checks, 1):
            if failed.any():
                rows = np.flatnonzero(failed & (faults == 0))
                faults[rows], plies[rows] = code, ply
        stopped |= ~played
        if ply < rules.cells:
            moves[ply] = cell
            marks[ply & 1] |= bit
            ended |= bitboards.has_line(rules, marks[ply & 1]) | (ply + 1 == rules.cells)
    faults[(moves[0] == NO_MOVE) & (faults == 0)] = len(_REASONS) - 1
    return _Replay(moves, faults, plies)


def _count(tokens: list[Column], blanks: frozenset[str]) -> Counter[str]:
    counts = Counter[str]()
    for column in tokens:
        used = np.bincount(column.codes, minlength=len(column.texts)).tolist()
        counts.update(
            {
                text: n
                for text, n in zip(column.texts, used, strict=True)
                if n and cells.clean(text) not in blanks
            }
        )
    return counts


def _reasons(tokens: list[Column], replay: _Replay, places: Array) -> dict[int, str]:
    reasons = {}
    for row in np.flatnonzero(replay.faults.take(places)).tolist():
        place = places[row]
        ply = replay.plies[place]
        token = tokens[ply].texts[tokens[ply].codes[place]].strip()[:30]
        reasons[row] = _REASONS[replay.faults[place]].format(number=ply + 1, token=token)
        if token in ("-1", "0") and replay.faults[place] == 1:
            reasons[row] += f"; if {token} means no move, pass padding={token}"
    return reasons


def _wrong_starters(body: Body, opening: Column, first: str) -> dict[int, str]:
    """Rows in which the moves, their header or a column says that the other side starts."""
    other = SIDES[first == "X"]
    wrong = opening.map(lambda text: cells.mark_of(text) == other)
    wrong |= (
        bool(re.search(rf"(?i)(\b|_){other}(\b|_|\d)", body.names[body.chosen[0]]))
        and len(body.chosen) > 1
    )
    for index, name in enumerate(body.names):
        if _STARTER_NAME.fullmatch(name):
            wrong |= body.column(index).map(lambda text: text.strip().upper() == other)
    reason = f'{other} moved first; read such games with first="{other}" (--first {other})'
    return dict.fromkeys(np.flatnonzero(wrong).tolist(), reason)


def _held_as_numbers(body: Body) -> bool:
    """Whether the container may have stored some games as numbers."""
    frame, column = body.sheet.frame, body.chosen[0]
    is_text = body.sheet.source is not None if frame is None else frame.dtypes.iloc[column] == "str"
    return not is_text and any(text.isdecimal() for text in body.column(column).head())

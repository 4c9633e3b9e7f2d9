"""Reads games: one move per column, or a list of moves in one field."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ttt import bitboards
from ttt.bitboards import GOES_ON, Array
from ttt.errors import NotationError, require_choice
from ttt.games import replay_games
from ttt.readers import cells
from ttt.readers.cells import LETTERS, PADDING, Notation
from ttt.readers.layout import Body, Columns, Kind, Source, find_body, first_player_notes, settle
from ttt.readers.sheets import Column
from ttt.readers.unpacking import MAX_BYTES
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.schema import NO_MOVE
from ttt.wording import left_out_words

_WHOLE_NAME = re.compile(r"(?i)(game|move)?.?(moves?|sequence|history|list|actions|plays)")
_PART_NAME = re.compile(
    r"(?i)(?:move|mv|m|turn|ply|step)[\W_]*(\d{1,3})(?:[\W_]+[xo]\b)?(?:\s*\(.*\))?"
)
_STARTER_NAME = re.compile(r"(?i)(first|start(s|er|ing)?)[\W_]*(player|mover|mark)?")
_NOT_A_CELL = -2
_REASONS = (
    "",
    "move {number} ({token!r}) is off the board",
    "move {number} ({token!r}) cannot be read as a cell",
    "move {number} ({token!r}) follows a gap",
    "move {number} ({token!r}) comes after the game had ended: play went on after a win or a full board",
    "move {number} ({token!r}) repeats a cell that is taken",
    "move {number} ({token!r}) is out of turn",
)


@dataclass(frozen=True, eq=False)
class GamesRead:
    """What `read_games` returns. `lines` has the file's line number for each row of `games`."""

    games: pd.DataFrame
    rejected: pd.DataFrame
    format: str
    lines: Array = field(repr=False)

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
    rules = as_rules(rules or getattr(path, "attrs", {}).get("rules", STANDARD))
    bitboards.require_small(rules)
    require_choice("base", base, (None, 0, 1))
    require_choice("letters", letters, LETTERS)
    swapped = first_player_notes(first)
    marks = [padding] if isinstance(padding, str | int) else padding
    blanks = PADDING | {cells.clean(str(each)) + end for each in marks for end in ("", ".0")}
    body = find_body(path, _kind(rules, blanks), columns, header, sheet, max_bytes)
    if not body.certain:
        _drop_trailing_labels(body, rules, blanks)
    tokens = _tokens(body, rules)

    counts = Counter[str]()
    for column in tokens:
        used = np.bincount(column.codes % len(column.texts), minlength=len(column.texts))
        for text, count in zip(column.texts, used.tolist(), strict=True):
            if count and cells.clean(text) not in blanks:
                counts[text] += count
    options = cells.notations(counts, rules, base, letters)
    replays = {str(each): _replay(tokens, each, blanks, first) for each in options}
    notation, replay = settle(
        {name: (np.count_nonzero(each.faults), each) for name, each in replays.items()},
        cells.doubt(options, "use both the lowest and the highest number"),
    )

    reasons = _reasons(tokens, replay) | _wrong_starters(body, tokens[0], first) | body.faults()
    for place in np.flatnonzero((replay.moves[0] == NO_MOVE) & (replay.faults == 0)).tolist():
        reasons.setdefault(place, "there are no moves")
    kept = np.delete(np.arange(len(body.rows)), np.array(list(reasons), int))
    games = replay_games(rules, replay.moves.take(kept, axis=1))
    body.notes += [f"Moves are in {body.chosen_words()}. Cells are {notation}.", *swapped]
    if len(body.chosen) == 1 and _held_as_numbers(body):
        body.notes.append(
            "The games are stored as numbers, which lose a leading 0; check any that open in cell 0."
        )
    if unfinished := int(games["outcome"].isna().sum()):
        body.notes.append(
            f"Unfinished games are kept; summaries have {left_out_words(unfinished)}."
        )
    return GamesRead(*body.finish(games, kept, reasons, rules))


def _kind(rules: Rules, blanks: frozenset[str]) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > 40 * rules.cells or cells.form_of(text, rules):
            return 0
        moves = [
            each for each in cells.spaced([text], [text], rules)[0].split() if each not in blanks
        ]
        on_board = [each for each in moves if cells.form_of(each, rules)]
        if len(on_board) < 0.6 * len(moves) or len(on_board) < 2:
            return 0
        if len(set(moves)) < len(moves) / 2 or (len(moves) > 1 and re.search(r"\d{4}\W\d", text)):
            return 0  # a long number, or a date
        return 1 if len(set(on_board)) == len(moves) >= min(2 * rules.k - 1, rules.cells) else 0.5

    def is_part(text: str) -> bool:
        return bool(cells.form_of(text, rules))

    return Kind(
        "games",
        rules,
        is_part,
        lambda text: cells.clean(text) in blanks,
        whole_score,
        _WHOLE_NAME,
        _PART_NAME,
    )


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


def _tokens(body: Body, rules: Rules) -> list[Column]:
    """A column for each ply."""
    if len(body.chosen) > 1:
        return [body.column(index) for index in body.chosen]
    column = body.column(body.chosen[0])
    texts = [text.replace("\0", "?") for text in column.texts]
    lists = pc.utf8_split_whitespace(
        pc.utf8_trim_whitespace(
            pa.array(cells.spaced(texts, column.head(), rules), pa.large_string())
        )
    )
    words = lists.flatten().dictionary_encode()
    codes, starts = np.append(words.indices.to_numpy(), -1), lists.offsets.to_numpy()
    vocabulary = [*words.dictionary.to_pylist(), ""]
    lengths, plies = np.diff(starts), []
    for ply in range(min(lengths.max(), 4 * rules.cells)):
        token = codes.take(np.where(ply < lengths, starts[:-1] + ply, -1))
        if ply <= rules.cells or (token.take(column.codes) >= 0).any():
            plies.append(Column(token.take(column.codes), vocabulary))
    return plies


def _replay(
    tokens: list[Column], notation: Notation, blanks: frozenset[str], first: str
) -> _Replay:
    rules, count = notation.rules, len(tokens[0].codes)
    moves = np.full((rules.cells, count), NO_MOVE, np.int8)
    faults, plies = np.zeros(count, np.int8), np.zeros(count, np.int16)
    keys, stopped, ended = np.zeros(count, np.int64), np.zeros(count, bool), np.zeros(count, bool)

    def read(text: str) -> int:
        if cells.clean(text) in blanks:
            return NO_MOVE
        cell = notation.cell(text)
        return _NOT_A_CELL - (not cells.is_move(text)) if cell is None else cell

    for ply, column in enumerate(tokens):
        cell = column.map(read, np.int8)
        played, waiting = cell != NO_MOVE, SIDES[(SIDES.index(first) + ply + 1) & 1]
        bit = np.append(1 << np.arange(rules.cells), [0, 0, 0]).take(cell)
        checks = [cell == _NOT_A_CELL, cell < _NOT_A_CELL, played & stopped, played & ended]
        checks.append((keys | keys >> rules.cells) & bit != 0)
        if any(map(cells.mark_of, column.texts)):
            checks.append(column.map(cells.mark_of) == waiting)
        for code, failed in enumerate(checks, 1):
            rows = np.flatnonzero(failed & (faults == 0))
            faults[rows], plies[rows] = code, ply
        stopped |= ~played
        if ply < rules.cells:
            moves[ply] = cell
            keys |= bit << rules.cells * (ply & 1)
            ended |= played & (bitboards.outcomes(rules, keys, ply + 1) != GOES_ON)
    return _Replay(moves, faults, plies)


def _reasons(tokens: list[Column], replay: _Replay) -> dict[int, str]:
    reasons = {}
    for row in np.flatnonzero(replay.faults).tolist():
        ply = replay.plies[row]
        token = tokens[ply].texts[tokens[ply].codes[row]].strip()[:30]
        reasons[row] = _REASONS[replay.faults[row]].format(number=ply + 1, token=token)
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
    value = body.sheet.values.iloc[body.rows[0], body.chosen[0]]
    return isinstance(value, int | float | np.number)

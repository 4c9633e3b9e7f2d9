"""Finds the moves: in columns, or in a log with one in each row. Gives a token for each ply."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ttt.engine.bitboards import Array
from ttt.errors import NotationError
from ttt.readers import cells
from ttt.readers.columns import Kind, Layout
from ttt.readers.plain_text import split_at
from ttt.readers.sheets import Column, Sheet, role_of
from ttt.rules import SIDES, Rules

_WHOLE_NAME = re.compile(r"(?i)(game|move)?.?(moves?|game|sequence|history|list|actions|plays)")
_PART_NAME = re.compile(
    r"(?i)(?:move|mv|m|turn|ply|step)[\W_]*(\d{1,3})(?:[\W_]+[xo]\b)?(?:\s*\(.*(?:row|col|cell).*\))?"
)
_DATE = re.compile(r"\d{4}\W\d+\W\d|\d\W\d+\W\d{4}")
_MOST_LETTERS_PER_MOVE = 40
_LEAST_SHARE_ON_BOARD = 0.6  # of a field's tokens, for it to be a list of moves at all


def games_kind(rules: Rules, blanks: frozenset[str]) -> Kind:
    def whole_score(text: str) -> float:
        if len(text) > _MOST_LETTERS_PER_MOVE * rules.cells or cells.form_of(text, rules):
            return 0
        moves = [each for each in cells.split_moves(text, rules) if each not in blanks]
        on_board = [each for each in moves if cells.form_of(each, rules)]
        fewest = max(_LEAST_SHARE_ON_BOARD * len(moves), 1 if text.lstrip()[:1] == "[" else 2)
        is_number = text.strip().isdecimal() and len(set(moves)) < len(moves) - 1
        if len(on_board) < fewest or is_number or _DATE.search(text):
            return 0
        if not all(map(cells.is_move, moves)):
            return 0.25
        return 1 if len(set(on_board)) == len(moves) >= min(2 * rules.k - 1, rules.cells) else 0.5

    def is_part(text: str) -> bool:
        return bool(cells.form_of(text, rules))

    def is_blank(text: str) -> bool:
        return cells.clean(text) in blanks

    return Kind("games", rules, is_part, is_blank, whole_score, _WHOLE_NAME, _PART_NAME)


def without_labels(layout: Layout, kind: Kind) -> Layout:
    """Among unnamed columns, one that is filled where the one before it is not holds no move."""
    filled = [~layout.column(index).map(kind.is_blank) for index in layout.chosen]
    first = next(place for place, rows in enumerate(filled) if rows.any())
    chosen, filled, most = layout.chosen[first:], filled[first:], kind.rules.cells
    for place in range(1, len(filled)):
        short = ~filled[place - 1]
        if (short & filled[place]).sum() > max(short.sum() / 2, len(short) / 10):
            return replace(layout, chosen=chosen[:place])
    if len(filled) > most and filled[most].mean() > 0.5:
        raise NotationError(
            f"{len(filled)} columns look like moves, and a game has at most {most}: "
            "choose with columns=, or set rules=",
            options={"columns": (), "rules": ()},
        )
    return replace(layout, chosen=chosen)


def tokens_of(layout: Layout, rules: Rules) -> tuple[list[Column], Array]:
    """A column of tokens for each ply, and each row's place in them: equal lists share one."""
    if len(layout.chosen) > 1:
        return [layout.column(index) for index in layout.chosen], np.arange(len(layout.rows))
    places, lists = layout.column(layout.chosen[0]).used()
    joined = "\0".join(text.replace("\0", "?") for text in lists.texts)
    spaced = split_at(cells.spaced(joined, lists.head(), rules), "\0")
    split = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(spaced))
    words = Column.of(pa.concat_arrays([split.flatten(), pa.array([""], pa.large_string())]))
    starts = split.offsets.to_numpy()
    # A row longer than this has a fault well before its end.
    lengths = np.diff(starts)
    plies = range(min(lengths.max(), 4 * rules.cells))
    return [words.take(np.where(ply < lengths, starts[:-1] + ply, -1)) for ply in plies], places


def by_game(layout: Layout, rules: Rules, game: str | int | None) -> Layout:
    """If the layout has one move a row, a new one whose rows are games. Otherwise the same."""
    roles = {role: n for n, name in reversed([*enumerate(layout.names)]) if (role := role_of(name))}
    if game is not None:
        roles["game"] = layout.find(game)
    holders = list(layout.chosen) or _move_holders(layout, roles, rules)
    lacks_only_moves = {"game", "number"} <= set(roles) and all(map(role_of, layout.names))
    is_log = game is not None or lacks_only_moves
    if not (is_log or _has_one_move_a_row(layout, roles, holders, rules)):
        return layout
    if len(holders) not in (1, 2):
        raise NotationError(
            "each row is one move, but no column looks like its cell: name that column, or those "
            "of its row and its column, with columns=",
            options={"columns": ()},
        )
    games = _games(layout, roles, rules)
    numbers = _numbers(layout, roles.get("number"))
    order = np.argsort(games, kind="stable") if numbers is None else np.lexsort([numbers, games])
    counts = np.bincount(games)
    starts = counts.cumsum() - counts

    moves, has_marks = _moves(layout, holders, roles.get("side"))
    plies = range(min(max(counts.max(), 2), rules.cells + 1))  # one more shows a game too long
    rows = (np.where(ply < counts, order[(starts + ply) % len(order)], -1) for ply in plies)
    columns = [*map(moves.take, rows)]
    used = {*holders, roles["side"] if has_marks else None}
    used.add(None if numbers is None else roles["number"])
    others = [index for index in range(len(layout.names)) if index not in used]
    columns += [_per_game(layout.column(index), order, games) for index in others]
    names = [f"move {ply + 1}" for ply in plies] + [layout.names[index] for index in others]

    lines = layout.sheet.lines[layout.rows]
    first_lines = pd.Series(lines).groupby(games).min().to_numpy()
    unreadable = layout.unreadable().items()
    broken = {first_lines[games[row]]: f"on line {lines[row]}, {why}" for row, why in unreadable}
    broken |= _doubtful(games, order, numbers, first_lines, is_named=game is not None)
    where = [repr(layout.names[index]) for index in holders]
    place = f"with its row in {where[0]} and its column in {where[-1]}"
    note = "Each row is one move, " + (f"in {where[0]}" if len(where) == 1 else place)
    if "game" in roles:
        note += f", of the game in {layout.names[roles['game']]!r}"
    if numbers is not None:
        note += f", in the order of {layout.names[roles['number']]!r}"
    sheet = Sheet(columns, first_lines, "", names, broken=broken)
    notes = (*layout.notes, f"{note}; a game's line is its first row's.")
    return Layout(sheet, np.arange(len(counts)), names, True, notes, chosen=tuple(plies))


def _doubtful(
    games: Array, order: Array, numbers: Array | None, first_lines: Array, is_named: bool
) -> dict[int, str]:
    """Games whose rows may be those of several, or not all of one; by their first line."""
    in_order = pd.Series(games[order])
    if numbers is None:
        is_apart = (pd.Series(order).groupby(in_order).diff() > 1) & (not is_named)
        reason = "its rows are not together and not numbered; if they are one game, pass game="
        return dict.fromkeys(first_lines[in_order[is_apart]].tolist(), reason)
    # Each move has its own number, or each pair of moves has one.
    firsts = pd.Series(numbers[order]).groupby(in_order).transform("first")
    steps, places = numbers[order] - firsts.mode()[0], in_order.groupby(in_order).cumcount()
    misnumbered = min((set(in_order[steps != due]) for due in (places, places // 2)), key=len)
    reason = "the numbers of its moves skip or repeat"
    return {first_lines[game]: reason for game in misnumbered}


def _move_holders(layout: Layout, roles: dict[str, int], rules: Rules) -> list[int]:
    if "row" in roles and "col" in roles:
        return [roles["row"], roles["col"]]
    named = [n for n, name in enumerate(layout.names) if role_of(name) == "cell"]
    if len(named) > 1 and "number" not in roles and layout.names[named[0]].lower() == "move":
        roles["number"] = named.pop(0)  # as in "move,square"
    return [n for n in named if _holds_single_moves(layout.column(n), rules)][:1]


def _holds_single_moves(column: Column, rules: Rules) -> bool:
    texts = [text for text in column.head() if text.strip()]
    return 2 * sum(bool(cells.form_of(text, rules)) for text in texts) > len(texts)


def _has_one_move_a_row(
    layout: Layout, roles: dict[str, int], holders: list[int], rules: Rules
) -> bool:
    """A board with its best move also has one move a row, but nothing that makes them games."""
    is_pair = holders == [roles.get("row"), roles.get("col")]
    if not (is_pair or len(holders) == 1):
        return False
    if not all(_holds_single_moves(layout.column(index), rules) for index in holders):
        return False
    if "game" in roles:
        return bool(pd.Series(layout.column(roles["game"]).codes).duplicated().any())
    is_numbered = _numbers(layout, roles.get("number")) is not None
    others = set(range(len(layout.names))) - {*holders, roles.get("side")}
    return is_numbered or (not others and len(layout.names) > 1)


def _games(layout: Layout, roles: dict[str, int], rules: Rules) -> Array:
    """Each row's game, numbered in order of appearance."""
    if "game" in roles:
        column = layout.column(roles["game"])
        # A spreadsheet often names a game on its first row only.
        names = pd.Series(column.map(str.strip, object)).where(column.filled()).ffill()
        return pd.factorize(names, use_na_sentinel=False)[0]
    numbers = _numbers(layout, roles.get("number"))
    if len(layout.rows) > rules.cells or (numbers is not None and (np.diff(numbers) <= 0).any()):
        raise NotationError(
            "each row is one move: name the column that says which game it belongs to with game=",
            options={"game": ()},
        )
    return np.zeros(len(layout.rows), int)


def _numbers(layout: Layout, index: int | None) -> Array | None:
    """The moves' numbers, if that column has one in every row."""
    if index is None:
        return None
    codes, used = layout.column(index).used()
    numbers = pd.to_numeric(pd.Series(used.texts), errors="coerce").to_numpy(float)
    return None if np.isnan(numbers).any() else numbers.take(codes)


def _moves(layout: Layout, holders: list[int], side: int | None) -> tuple[Column, bool]:
    """Each row's move as one token, and lastly a blank; and whether they carry their marks."""
    parts = [pd.Series(layout.column(n).map(cells.clean, object), dtype="str") for n in holders]
    tokens = parts[0]
    if len(parts) == 2:
        tokens = parts[0].str.removesuffix(".0") + ":" + parts[1].str.removesuffix(".0")
        tokens = tokens.where(tokens != ":", "")
    marks = None if side is None else layout.column(side).map(lambda t: t.strip().upper(), object)
    if has_marks := marks is not None and set(marks) <= set(SIDES):
        tokens = (pd.Series(marks, dtype="str") + tokens).where(~tokens.isin(cells.PADDING), "")
    return Column.of([*tokens, ""]), has_marks


def _per_game(column: Column, order: Array, games: Array) -> Column:
    """A game's one value, such as its winner; or, where its rows differ, all of them."""
    texts = pd.Series(column.map(str.strip, object)[order])
    grouped = texts.where(texts != "").groupby(games[order])
    values, varies = grouped.last().fillna(""), grouped.nunique() > 1
    if varies.any():
        values = values.where(~varies, texts.groupby(games[order]).agg(", ".join))
    return Column.of(values.tolist())

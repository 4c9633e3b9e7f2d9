"""Games taken apart: a row for every move, with its tactics and its cost, or for every line."""

from warnings import warn

import numpy as np
import pandas as pd

from ttt.engine import bitboards
from ttt.engine.bitboards import NO_MOVE, WHOLE, Array
from ttt.engine.graph import graph_of, moves_that_keep
from ttt.engine.replaying import positions_after
from ttt.rules import Rules
from ttt.schema.columns import SIDE_DTYPE, categorical, lines_named, moves_of, require_columns
from ttt.schema.fit import rules_of
from ttt.schema.meaning import require_a_row_a_game


def list_moves(games: pd.DataFrame) -> pd.DataFrame:
    """Every move of a games table, one a row, in order. `game` is the game's index label.

    `cost` is the value that the move gave up, and `better_moves` those that would have kept it;
    they are left out past 16 cells, where the game is not solved.
    `wins`, `blocks`, `forks`, `missed_win` and `missed_block` say what it did; they are left out
    in misère, where a line loses.

    >>> moves = ttt.list_moves(ttt.generate_games(start=[0, 1, 4, 8, 3, 5, 6]))
    >>> moves.query("forks")[["number", "side", "board", "move"]].to_numpy().tolist()
    [[5, 'X', 'XO..X...O', 3]]
    """
    rules, moves = _taken_apart(games)
    is_played = (moves != NO_MOVE).T.copy()  # a row a game, and a column a ply
    lengths = (moves != NO_MOVE).sum(axis=0, dtype=np.int8)
    numbers = np.tile(np.arange(1, rules.cells + 1, dtype=WHOLE), (len(games), 1))[is_played]
    sides = ~numbers.astype(np.int8) & 1  # 0 for the odd moves, which are X's

    # Games repeat each other's moves, so each different one is judged just once.
    # The hint keeps the hash table small enough for the processor's cache; it grows as needed.
    move_codes, distinct = pd.factorize(_as_numbers(rules, moves)[is_played], size_hint=2**15)
    before = (distinct // rules.cells).astype(bitboards.key_dtype(rules))
    cells = (distinct % rules.cells).astype(int)
    board_codes, boards = pd.factorize(before)
    board_dtype = pd.CategoricalDtype(bitboards.texts(rules, boards))

    columns = {
        "game": games.index.repeat(lengths),
        "number": numbers,
        "side": categorical(sides, SIDE_DTYPE),
        "board": categorical(board_codes, board_dtype).take(move_codes),
        "move": cells.astype(WHOLE).take(move_codes),
    }
    for name, values in _what_they_do(rules, before, cells).items():
        columns[name] = values.take(move_codes)
    return pd.DataFrame(columns, copy=False)


def rows_of_moves(games: pd.DataFrame) -> Array:
    """For each move, in the order of `list_moves`, the place of its game in the table."""
    return np.arange(len(games)).repeat(games["length"])


def plies_of_moves(games: pd.DataFrame) -> Array:
    """For each move, in the same order, how many came before it in its game."""
    lengths = games["length"].to_numpy()
    firsts = (lengths.cumsum() - lengths).repeat(lengths)
    plies: Array = np.arange(len(firsts)) - firsts
    return plies


def list_lines(games: pd.DataFrame) -> pd.DataFrame:
    """Every completed line of a games table, one a row. A double win has two, and a draw none.

    After the game's own columns come `game`, its index label; `line`; and `last_move`, the cell
    that completed the line. A column of yours with one of those names is kept as `file_NAME`.

    >>> lines = ttt.list_lines(ttt.generate_games(start=[0, 1, 2, 3, 6, 5, 8, 7, 4]))
    >>> lines[["game", "line", "last_move"]].to_numpy().tolist()
    [[0, 'main diagonal', 4], [0, 'anti-diagonal', 4]]
    """
    rules, moves = _taken_apart(games)
    lengths = (moves != NO_MOVE).sum(axis=0)
    last_moves = moves[lengths - 1, np.arange(len(games))]

    require_columns(games, "winning_line")
    codes, names = pd.factorize(games["winning_line"])
    # A game with no line has the code -1, which is the empty row added here.
    lines_of_code = np.pad(lines_named(rules, names), ((0, 1), (0, 0)))
    rows, lines = lines_of_code[codes].nonzero()

    new = {
        "game": games.index[rows],
        "line": categorical(lines, pd.CategoricalDtype(list(rules.line_masks))),
        "last_move": last_moves[rows].astype(WHOLE),
    }
    own = games.iloc[rows].rename(columns={name: f"file_{name}" for name in new})
    return own.reset_index(drop=True).assign(**new)


def _taken_apart(games: pd.DataFrame) -> tuple[Rules, Array]:
    if not isinstance(games, pd.DataFrame):
        raise ValueError(f"games must be a games table, not a {type(games).__name__}")
    require_a_row_a_game(games)
    if not games.index.is_unique:
        advice = "Number the games afresh with games.reset_index(drop=True)"
        warn(f"row labels repeat, so `game` does not tell the games apart. {advice}.", stacklevel=3)
    rules = rules_of(games)
    return rules, moves_of(games, rules)


def _as_numbers(rules: Rules, moves: Array) -> Array:
    """Each move and the key before it as one number: a row a game, and a column a ply."""
    largest = rules.cells * 4**rules.cells
    numbers = np.empty(moves.shape[::-1], np.min_scalar_type(-largest))  # signed, for NO_MOVE
    numbers[:, 0] = moves[0]
    for ply in positions_after(rules, moves[:-1]):
        numbers[:, ply.number] = ply.keys * rules.cells + moves[ply.number]
    return numbers


def _what_they_do(rules: Rules, before: Array, cells: Array) -> dict[str, Array]:
    """The columns that judge each move, as far as the rules allow them."""
    played = 1 << cells.astype(before.dtype)
    is_by_o = np.bitwise_count(before).astype(int) % 2
    columns = {}
    if bitboards.is_small(rules):
        after = before | (played << (is_by_o * rules.cells))
        judged = judge_moves(rules, before, after)
        columns["cost"] = judged["cost"].to_numpy()
        columns["better_moves"] = judged["better_moves"].to_numpy()
    if not rules.misere:
        columns |= _tactics(rules, before, is_by_o, played)
    return columns


def _tactics(rules: Rules, before: Array, is_by_o: Array, played: Array) -> dict[str, Array]:
    """`played` is each move's cell as a mask, as are the chances and the threats."""
    xs = bitboards.marks(rules, before, 0)
    os = bitboards.marks(rules, before, 1)
    own = np.where(is_by_o, os, xs)
    theirs = np.where(is_by_o, xs, os)
    chances = bitboards.winning_cells(rules, own, theirs)
    threats = bitboards.winning_cells(rules, theirs, own)
    next_chances = bitboards.winning_cells(rules, own | played, theirs)
    wins = (chances & played) != 0
    blocks = (threats & played) != 0
    return {
        "wins": wins,
        "blocks": blocks,
        "forks": ~wins & (np.bitwise_count(next_chances) > 1),
        "missed_win": (chances != 0) & ~wins,
        "missed_block": (chances == 0) & (threats != 0) & ~blocks,
    }


def judge_moves(rules: Rules, before: Array, after: Array) -> pd.DataFrame:
    """Compare moves with perfect play. Each is given as the keys before and after it.

    - `cost`: the value given up. 0 for a sound move, 2 from a win to a loss, and otherwise 1.
    - `better_moves`: if there is a cost, the moves that have none.
    - `plies`, `fewest_plies`: how long perfect play lasts with this move, and with the best.
    - `faster_moves`: if it keeps a win but delays it, the moves that do not.
    """
    graph = graph_of(rules)
    parents = graph.locate(before)
    children = graph.locate(after)
    value = graph.values.take(parents)
    value_after = graph.values.take(children)
    cost = abs(value - value_after)
    plies = graph.plies_left(children) + 1
    fewest_plies = graph.plies_left(parents)
    is_winning = value == np.where(graph.plies.take(parents) % 2, -1, 1)
    is_slow = is_winning & (cost == 0) & (plies > fewest_plies)

    def alternatives(measure: Array, wanted: Array) -> Array:
        masks = np.zeros(len(before), np.int64)
        masks[wanted] = moves_that_keep(graph, measure, before[wanted])
        return bitboards.cell_lists(masks)

    columns = {
        "value": value,
        "value_after": value_after,
        "cost": cost.astype(WHOLE),
        "better_moves": alternatives(graph.values, cost > 0),
        "plies": plies,
        "fewest_plies": fewest_plies,
        "faster_moves": alternatives(graph.scores, is_slow),
    }
    return pd.DataFrame(columns)

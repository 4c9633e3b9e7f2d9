"""The moves table: one row for every move of some games, with what it cost."""

import numpy as np
import pandas as pd

from ttt.engine import bitboards
from ttt.engine.bitboards import NO_MOVE, Array
from ttt.engine.graph import graph_of, moves_that_keep
from ttt.engine.replaying import positions_after
from ttt.engine.resolver import rules_of
from ttt.engine.schema import SIDE_DTYPE, categorical, moves_of
from ttt.rules import Rules


def list_moves(games: pd.DataFrame) -> pd.DataFrame:
    """Every move of a games table, in order, with its `cost` and any `better_moves`."""
    rules = rules_of(games)
    moves = moves_of(games, rules)
    empty = np.zeros(len(games), np.int64)
    keys = np.array([empty, *(ply.keys for ply in positions_after(rules, moves))]).T
    is_played = moves.T != NO_MOVE
    game, ply = is_played.nonzero()
    cells, after = moves.T[is_played], keys[:, 1:][is_played]

    # Games repeat each other's moves, so each different one is judged just once.
    board_codes, boards = pd.factorize(keys[:, :-1][is_played])
    move_codes, distinct = pd.factorize(board_codes * rules.cells + cells)
    results = np.empty(len(distinct), np.int64)
    results[move_codes] = after
    judged = judge_moves(rules, boards[distinct // rules.cells], results)
    columns = {
        "game": games.index.take(game),
        "number": (ply + 1).astype(np.int8),
        "side": categorical(ply % 2, SIDE_DTYPE),
        "board": categorical(board_codes, pd.CategoricalDtype(bitboards.texts(rules, boards))),
        "move": cells,
        **{name: judged[name].to_numpy().take(move_codes) for name in ("cost", "better_moves")},
    }
    return pd.DataFrame(columns, copy=False)


def judge_moves(rules: Rules, before: Array, after: Array) -> pd.DataFrame:
    """Compare moves with perfect play. Each is given as the keys before and after it.

    - `cost`: the value given up. 0 for a sound move, 2 from a win to a loss, and otherwise 1.
    - `better_moves`: if there is a cost, the moves that have none.
    - `plies`, `fewest_plies`: how long perfect play lasts with this move, and with the best.
    - `faster_moves`: if it keeps a win but delays it, the moves that do not.
    """
    graph = graph_of(rules)
    parents, children = graph.locate(before), graph.locate(after)
    value, value_after = graph.values.take(parents), graph.values.take(children)
    cost = abs(value - value_after)
    plies, fewest_plies = graph.plies_left(children) + 1, graph.plies_left(parents)
    is_winning = value == np.where(graph.plies.take(parents) % 2, -1, 1)
    is_slow = is_winning & (cost == 0) & (plies > fewest_plies)

    def alternatives(measure: Array, wanted: Array) -> Array:
        masks = np.zeros(len(before), np.int64)
        masks[wanted] = moves_that_keep(graph, measure, before[wanted])
        return bitboards.cell_lists(masks)

    columns = {
        "value": value,
        "value_after": value_after,
        "cost": cost,
        "better_moves": alternatives(graph.values, cost > 0),
        "plies": plies,
        "fewest_plies": fewest_plies,
        "faster_moves": alternatives(graph.scores, is_slow),
    }
    return pd.DataFrame(columns)

"""The cost of search: a searcher plays itself, and every turn is counted and timed."""

from random import Random
from time import perf_counter
from typing import Any

import pandas as pd

from ttt import machine
from ttt.board import BoardLike, starting_board
from ttt.display.progress import progress
from ttt.errors import require_choice, require_whole
from ttt.search.algorithm import SEARCHES


def self_play(
    algorithm: str = "minimax",
    games: int = 1,
    *,
    random_first_move: bool = False,
    seed: int = 0,
    start: BoardLike = None,
    **options: Any,
) -> pd.DataFrame:
    """Let a searcher play itself: one row for each search, none reused.

    - `algorithm`: "minimax" or "alphabeta". `options` go to it.
    - `games`: how many to play.
    - `random_first_move`, `seed`: vary the opening, repeatably.
    - `start`: a board or opening moves.

    The column `turn` counts a game's moves from 1, and `attrs["machine"]` names what the
    seconds were measured on.

    >>> ttt.self_play("alphabeta")["nodes"].tolist()
    [18297, 2338, 844, 75, 64, 17, 10, 5, 2]
    """
    require_choice("algorithm", algorithm, SEARCHES)
    require_whole("games", games, 0)
    random = Random(seed)
    orders = Random(seed)
    rows = []
    for game in progress(algorithm, "games", range(1, games + 1)):
        board = starting_board(start)
        if random_first_move and not board.outcome:
            board = board.play(random.choice(board.legal_moves))
        while not board.outcome:
            order_seed = orders.getrandbits(32)
            started = perf_counter()
            found = SEARCHES[algorithm](board, seed=order_seed, **options)
            seconds = perf_counter() - started
            turn = board.ply + 1
            rows.append((algorithm, game, turn, str(board), found.move, found.nodes, seconds))
            board = board.play(found.move)
    columns = ["algorithm", "game", "turn", "board", "move", "nodes", "seconds"]
    table = pd.DataFrame(rows, columns=columns)
    table.attrs["machine"] = machine.description()
    return table

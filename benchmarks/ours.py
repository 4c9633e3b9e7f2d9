"""The contenders that use ttt, in this version or another. Each returns its work."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from itertools import accumulate, cycle, takewhile
from os import cpu_count
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

import ttt

Work = Callable[[], Any]


def games() -> Work:
    return ttt.generate_games


def moves() -> Work:
    return partial(ttt.list_moves, ttt.generate_games())


def audit_player() -> Work:
    return partial(ttt.audit, lambda cells: cells.index(" "))


def audit_exercise() -> Work:
    return partial(ttt.audit, ttt.cs50)


def _table() -> dict[str, Any]:
    boards = ttt.generate_positions()["board"].tolist()
    return dict(zip(boards, np.random.default_rng(0).random((len(boards), 9)), strict=True))


def _scoring(make_player: Callable[[], Any]) -> Work:
    """Against random play and the best response, on both sides, as a point of a long curve."""

    def score(make: Callable[[], Any]) -> list[Any]:
        player, random = make(), ttt.players.random
        as_x = [ttt.odds(player, o) for o in (random, ttt.best_response(player, "O"))]
        return as_x + [ttt.odds(x, player) for x in (random, ttt.best_response(player, "X"))]

    score(lambda: lambda board: board.legal_moves[0])  # only a curve's first point builds the graph
    return partial(score, make_player)


def score_table(temperature: str) -> Work:
    return _scoring(partial(ttt.players.from_scores, _table(), float(temperature)))


def score_function(temperature: str) -> Work:
    table = _table()

    def greedy(board: ttt.Board) -> int:
        return max(board.legal_moves, key=table[str(board)].__getitem__)

    def softmax(board: ttt.Board) -> dict[int, float]:
        weights = np.exp(table[str(board)][list(board.legal_moves)] / float(temperature))
        return dict(zip(board.legal_moves, (weights / weights.sum()).tolist(), strict=True))

    return _scoring(lambda: softmax if float(temperature) else greedy)


def solve_and_count(rules: str) -> Work:
    solve, by_outcome = ttt.solve, ttt.by_outcome
    return lambda: (by_outcome(rules), solve(rules=rules).value)


def late(rules: str, empty_cells: str) -> Work:
    """From a position of random play in which nobody has completed a line."""
    board = ttt.Board(rules=rules)
    moves, dice = board.rules.cells - int(empty_cells), Random(0)
    while board.ply < moves:
        going_on = [each for each in map(board.play, board.legal_moves) if not each.outcome]
        board = dice.choice(going_on) if going_on else ttt.Board(rules=rules)
    solve, by_outcome = ttt.solve, ttt.by_outcome
    return lambda: (by_outcome(board), solve(board).value)


def figures(*names: str) -> Work:
    """The whole command, with its start-up."""
    shutil.rmtree("figures", ignore_errors=True)
    command = [sys.executable, "-m", "ttt", "figures", *names]
    return partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)


def execute(number: str = "") -> Work:
    """Jupyter's own command, on the notebook with this number or else on all."""
    paths = sorted((Path(ttt.__file__).parents[1] / "notebooks").glob(f"{number}*.ipynb"))
    command = [Path(sys.executable).with_name("jupyter-execute"), *paths]
    return partial(subprocess.run, command, check=True, stderr=subprocess.DEVNULL)


def _new_folder() -> Path:
    shutil.rmtree("dataset", ignore_errors=True)
    return Path("dataset")


def stream() -> Work:
    return partial(ttt.write_dataset, "3x4k3", _new_folder())


def pyarrow_alone() -> Work:
    """Writes ready-made row groups again and again, on every core, with the same settings."""
    from ttt.store import dataset
    from ttt.store.parquet import WRITER_OPTIONS

    rules, folder = ttt.Rules(3, 4, 3), _new_folder()
    folder.mkdir()
    # Real row groups of the size that ttt writes, one for each first move.
    length = rules.cells - dataset.GROUP_CELLS
    openings = [[(first + 5 * n) % 12 for n in range(length)] for first in range(12)]
    groups = [dataset.row_group(rules, opening) for opening in openings]
    rows = int(ttt.by_outcome(rules).sum())
    starts = takewhile(lambda start: start < rows, accumulate(map(len, cycle(groups)), initial=0))

    def write(start: int, group: Any) -> None:
        pq.write_table(group.slice(0, rows - start), folder / f"{start}.parquet", **WRITER_OPTIONS)

    return lambda: list(ThreadPoolExecutor(cpu_count()).map(write, starts, cycle(groups)))


def alphabeta() -> Work:
    return ttt.search.alphabeta


def simulate() -> Work:
    return partial(ttt.simulate, "random", "random", 10**6)


def read_games(form: str) -> Work:
    return partial(ttt.read_games, _file_of_games(form))


def read_csv(form: str) -> Work:
    return partial(pd.read_csv, _file_of_games(form))


def _file_of_games(form: str) -> Path:
    if not (path := Path(f"{form}.csv")).exists():
        with ProcessPoolExecutor(1) as apart:  # so that this process stays cold and small
            apart.submit(_write_games, form, path).result()
    return path


def _write_games(form: str, path: Path) -> None:
    table = ttt.simulate("random", "random", 10**6).filter(like="move_")
    if form == "lists":
        text = table.astype("string").fillna("")
        table = text["move_1"].str.cat(text.iloc[:, 1:], sep=" ").str.strip().to_frame("moves")
    table.to_csv(path, index=False)

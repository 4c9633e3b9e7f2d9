"""Prints the table of speed ratios: `make benchmark`, or `python benchmarks/run.py [NAME...]`.

Each benchmark has a process of its own, in which the contenders take turns and the median
time counts. Every cache in ttt is emptied before every turn. The first call and the peak
memory are those of another fresh process, which does ttt's part once. It needs Linux or macOS.
"""

import gc
import resource
import shutil
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp
from time import perf_counter
from typing import Any, NamedTuple

import baselines
import pandas as pd

import ttt
from ttt import dataset, matches, positions, readers, tables  # noqa: F401 - importing is not timed
from ttt.engine import parquet
from ttt.selfplay import machine

Work = Callable[[], Any]


class Race(NamedTuple):
    title: str
    ours: Work
    rivals: Callable[[], dict[str, Work]]
    rounds: int = 5
    scale: float = 1  # multiplies the rivals' times, to compare per unit of work


def games(_: Path) -> Race:
    def rivals() -> dict[str, Work]:
        return {
            "walking OpenSpiel": baselines.open_spiel_games,
            "a list recursion": baselines.list_recursion_games,
            "`DataFrame.copy()`": ttt.generate_games().copy,
        }

    return Race("all 3x3 games, every column", ttt.generate_games, rivals, rounds=15)


def solve_and_count(rules: str) -> tuple[int, ...]:
    return ttt.solve(rules=rules).value, *ttt.by_outcome(rules)


def count_3x4(_: Path) -> Race:
    def rivals() -> dict[str, Work]:
        assert solve_and_count("3x4k3") == baselines.open_spiel_solve_and_count(3, 4, 3)
        return {"memoised OpenSpiel": lambda: baselines.open_spiel_solve_and_count(3, 4, 3)}

    return Race("solve and count 3x4k3", lambda: solve_and_count("3x4k3"), rivals, rounds=9)


def count_4x4(_: Path) -> Race:
    large, small = (ttt.by_ply(rules)["positions"].sum() for rules in ("4x4k4", "3x4k3"))
    rivals = {"as many positions at 3x4k3's pace": lambda: solve_and_count("3x4k3")}
    title = "solve and count 4x4k4"
    return Race(title, lambda: solve_and_count("4x4k4"), lambda: rivals, 9, large / small)


def stream(scratch: Path) -> Race:
    rules = ttt.Rules(3, 4, 3)

    def in_new_folder(write: Callable[[Path], Any]) -> None:
        write(folder := Path(mkdtemp(dir=scratch)))
        shutil.rmtree(folder)

    def rivals() -> dict[str, Work]:
        # Real row groups of the size that ttt writes, one for each first move.
        length = rules.cells - dataset.GROUP_CELLS
        openings = [[(first + 5 * n) % 12 for n in range(length)] for first in range(12)]
        groups = [dataset.row_group(rules, opening) for opening in openings]
        rows, options = int(ttt.by_outcome(rules).sum()), parquet.WRITER_OPTIONS
        return {
            "pyarrow alone": lambda: in_new_folder(
                lambda folder: baselines.pyarrow_write(groups, rows, folder, **options)
            )
        }

    def ours() -> None:
        in_new_folder(lambda folder: ttt.write_dataset(rules, folder))

    return Race("stream 3x4k3", ours, rivals, rounds=1)


def alphabeta(_: Path) -> Race:
    rivals = {"OpenSpiel's `alpha_beta_search`": baselines.open_spiel_alphabeta}
    return Race("alpha-beta from the empty board", ttt.search.alphabeta, lambda: rivals, rounds=21)


def simulate(_: Path) -> Race:
    rivals = {"100,000 in OpenSpiel": lambda: baselines.open_spiel_random_games(100_000)}
    return Race(
        "simulate 1,000,000 games", lambda: ttt.simulate("random", "random", 10**6), lambda: rivals
    )


def read_columns(scratch: Path) -> Race:
    return _reading(scratch / "columns.csv", "a move in each column", lambda moves: moves)


def read_lists(scratch: Path) -> Race:
    def as_lists(moves: pd.DataFrame) -> pd.DataFrame:
        text = moves.astype("string").fillna("")
        return text["move_1"].str.cat(text.iloc[:, 1:], sep=" ").str.strip().to_frame("moves")

    return _reading(scratch / "lists.csv", "moves in one field", as_lists)


def _reading(path: Path, form: str, shape: Callable[[pd.DataFrame], pd.DataFrame]) -> Race:
    if not path.exists():
        moves = ttt.simulate("random", "random", 10**6).filter(like="move_")
        shape(moves).to_csv(path, index=False)
    rivals = {"`pd.read_csv`": lambda: pd.read_csv(path)}
    return Race(f"read 1,000,000 games, {form}", lambda: ttt.read_games(path), lambda: rivals)


RACES = [games, count_3x4, count_4x4, stream, alphabeta, simulate, read_columns, read_lists]


def cold_seconds(work: Work) -> float:
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("ttt.") else ():
            getattr(value, "cache_clear", lambda: None)()
    with redirect_stderr(StringIO()):
        started = perf_counter()
        result = work()  # kept, so that freeing it is not timed
        seconds = perf_counter() - started
    del result
    return seconds


def times(make: Callable[[Path], Race], scratch: Path) -> tuple[str, float, dict[str, float]]:
    race = make(scratch)
    contenders = {"": race.ours} | race.rivals()
    rounds = [
        {name: cold_seconds(work) for name, work in contenders.items()} for _ in range(race.rounds)
    ]
    medians = {name: median(each[name] for each in rounds) for name in contenders}
    return race.title, medians.pop(""), {name: race.scale * s for name, s in medians.items()}


def first_call(make: Callable[[Path], Race], scratch: Path) -> str:
    seconds = cold_seconds(make(scratch).ours)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{duration(seconds)} | {peak / (1e6 if sys.platform == 'darwin' else 1e3):.0f} MB"


def clicks() -> Iterator[str]:
    """The slowest click in each widget, from the message's arrival to the finished HTML."""
    moves = [("play", cell) for cell in (4, 0, 8, 2, 1, 7, 3, 5, 6)]
    modes = [("mode", "share"), *moves, ("reset", ""), ("mode", "random"), *moves, ("step", -1)]
    scripts = {
        "explorer": (ttt.explore(), [*moves, ("reset", ""), *modes, ("reset", ""), ("games", "")]),
        "game": (ttt.play(hint=True, seed=0), [("play", cell) for cell in range(9)]),
        "lesson": (
            ttt.widgets.tree_lesson(),
            [("play", 4), *[("grow", n // 3) for n in range(42)]],
        ),
        "stepper": (ttt.widgets.stepper("XXOO.XO.."), [("step", 1)] * 30),
    }
    for name, (widget, script) in scripts.items():
        seconds = []
        for click in script:
            gc.collect()  # or a full collection, due anyway, is charged to whichever click meets it
            seconds.append(cold_seconds(partial(widget.act, *click)))
        yield f"| {name} | {1e3 * median(seconds):.1f} ms | {1e3 * max(seconds):.1f} ms |"


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1e3 * seconds:.3g} ms"


def main(names: list[str]) -> None:
    print(f"{machine()}, pandas {pd.__version__}\n")
    print(
        "| Work | ttt | First call | Peak memory | Against | Its time | Ratio |\n"
        "|---|---|---|---|---|---|---|"
    )
    for make in (each for each in RACES if not names or each.__name__ in names):
        with TemporaryDirectory() as scratch:
            title, ours, rivals = apart(times, make, Path(scratch))
            row = f"{title} | {duration(ours)} | {apart(first_call, make, Path(scratch))}"
        for rival, theirs in rivals.items():
            ratio = (
                f"{theirs / ours:.3g}× as fast"
                if theirs > ours
                else f"{ours / theirs:.3g}× its time"
            )
            print(f"| {row} | {rival} | {duration(theirs)} | {ratio} |", flush=True)
            row = " | | | "
    if not names or "clicks" in names:
        print("\n| Widget | Median click | Slowest click |\n|---|---|---|", *clicks(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])

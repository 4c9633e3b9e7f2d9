"""Prints the table of speed ratios: `make benchmark`, or `python benchmarks/run.py [NAME...]`.

With `--against COMMIT`, the only rival in each row is the same work in that commit.

Every timing is the first call in a fresh process of its own, after its imports and inputs.
The contenders take turns. It needs Linux or macOS.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from compileall import compile_dir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

HERE = Path(__file__).parent
# This process imports nothing large, since a child starts with its parent's peak memory.
_DESCRIBE_THE_MACHINE = """
import pandas, ttt.machine
print(f"{ttt.machine.description()}, pandas {pandas.__version__}\\n", flush=True)
"""


class Contender(NamedTuple):
    title: str
    call: str  # a module here, one of its functions, and any arguments
    release: str = ""  # a commit to run in place of this checkout


class Race(NamedTuple):
    rounds: int
    ours: Contender
    rivals: list[Contender]


def race(rounds: int, ours: Contender, *rivals: Contender) -> Race:
    return Race(rounds, ours, list(rivals))


RACES = {
    "games": race(
        15,
        Contender("all 3x3 games, every column", "ours games"),
        Contender("walking OpenSpiel", "baselines open_spiel_games"),
        Contender("a list recursion", "baselines list_recursion_games"),
    ),
    "moves": race(9, Contender("the moves of all 3x3 games", "ours moves")),
    "softmax": race(
        9,
        Contender("score a table, by softmax", "ours score_table 1"),
        Contender("the same as a plain function", "ours score_function 1"),
    ),
    "greedy": race(
        9,
        Contender("score a table, by its best cell", "ours score_table 0"),
        Contender("the same as a plain function", "ours score_function 0"),
    ),
    "count_3x4": race(
        5,
        Contender("solve and count 3x4k3", "ours solve_and_count 3x4k3"),
        Contender("memoised OpenSpiel", "baselines open_spiel_solve_and_count"),
    ),
    "twenty": race(3, Contender("solve and count 4x5k4", "ours solve_and_count 4x5k4")),
    "late_16": race(
        9,
        Contender("solve and count 10x10k5, 16 cells from the end", "ours late 10x10k5 16"),
        Contender("all of 4x4k4", "ours late 4x4k4 16"),
    ),
    "late_9": race(
        15,
        Contender("solve and count 5x5k4, 9 cells from the end", "ours late 5x5k4 9"),
        Contender("all of 3x3k3", "ours late 3x3k3 9"),
    ),
    "figures": race(
        3,
        Contender("`ttt figures`", "ours figures"),
        Contender("`jupyter execute` on each notebook in turn", "ours execute"),
    ),
    "first_figure": race(
        5,
        Contender("`ttt figures first-move`", "ours figures first-move"),
        Contender("`jupyter execute` on its notebook, 02", "ours execute 02"),
    ),
    "last_figure": race(
        5,
        Contender("`ttt figures late-cells`, near the end of 04", "ours figures late-cells"),
        Contender("`jupyter execute` on that notebook", "ours execute 04"),
    ),
    "stream": race(
        3,
        Contender("stream 3x4k3", "ours stream"),
        Contender("pyarrow alone", "ours pyarrow_alone"),
    ),
    "alphabeta": race(
        9,
        Contender("alpha-beta from the empty board", "ours alphabeta"),
        Contender("OpenSpiel's `alpha_beta_search`", "baselines open_spiel_alphabeta"),
    ),
    "simulate": race(
        5,
        Contender("simulate 1,000,000 games", "ours simulate"),
        Contender("100,000 in OpenSpiel", "baselines open_spiel_random_games"),
    ),
    "audit_player": race(5, Contender("audit a function that takes a list", "ours audit_player")),
    "audit_exercise": race(3, Contender("audit `ttt.cs50` as the exercise", "ours audit_exercise")),
    "read_columns": race(
        5,
        Contender("read 1,000,000 games, a move in each column", "ours read_games columns"),
        Contender("`pd.read_csv`", "ours read_csv columns"),
    ),
    "read_lists": race(
        5,
        Contender("read 1,000,000 games, moves in one field", "ours read_games lists"),
        Contender("`pd.read_csv`", "ours read_csv lists"),
    ),
}


def measure(contender: Contender, scratch: Path) -> tuple[float, float]:
    """Seconds, and the peak memory in MB."""
    environment = os.environ | {"TQDM_DISABLE": "1"}
    if contender.release:
        environment["PYTHONPATH"] = str(scratch / contender.release)
    command = [sys.executable, HERE / "once.py", *contender.call.split()]
    seconds, peak = json.loads(subprocess.check_output(command, cwd=scratch, env=environment))
    return seconds, peak


def unpack_release(folder: Path) -> None:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", folder.name], cwd=HERE.parent)
    subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
    compile_dir(folder / "ttt", quiet=1)  # as `make` does for this version


def spread(values: list[float], unit: str) -> str:
    """The median, and the range if there is one."""
    low, middle, high = (f"{each:.3g}" for each in (min(values), median(values), max(values)))
    return f"{middle}{unit}" + (f" ({low}–{high})" if len(values) > 1 else "")


def durations(seconds: list[float]) -> str:
    return spread(seconds, " s") if max(seconds) >= 1 else spread([1e3 * s for s in seconds], " ms")


def print_rows(race: Race, scratch: Path) -> None:
    contenders = [race.ours, *race.rivals]
    rounds = [[measure(each, scratch) for each in contenders] for _ in range(race.rounds)]
    ours, *others = ([seconds for seconds, _ in runs] for runs in zip(*rounds, strict=True))
    peak = median(each[0][1] for each in rounds)
    row = f"{race.ours.title} | {durations(ours)} | {peak:,.0f} MB"
    if not race.rivals:
        print(f"| {row} | | | |", flush=True)
    for rival, theirs in zip(race.rivals, others, strict=True):
        ratios = [their / our for our, their in zip(ours, theirs, strict=True)]
        print(
            f"| {row} | {rival.title} | {durations(theirs)} | {spread(ratios, '×')} |", flush=True
        )
        row = " | | "


def main(names: list[str], against: str | None) -> None:
    subprocess.run([sys.executable, "-c", _DESCRIBE_THE_MACHINE], check=True)
    print("| Work | ttt | Peak memory | Against | Its time | ttt's speed |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        if against:
            unpack_release(Path(scratch, against))
        for name in (name for name in names or RACES if name != "clicks"):
            rounds, ours, rivals = RACES[name]
            rivals = [Contender(against, ours.call, against)] if against else rivals
            print_rows(Race(rounds, ours, rivals), Path(scratch))
    if not names or "clicks" in names:
        subprocess.run([sys.executable, HERE / "clicks.py"], check=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    known = [*RACES, "clicks"]
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(known))
    parser.add_argument("--against", metavar="COMMIT")
    main(**vars(parser.parse_args()))

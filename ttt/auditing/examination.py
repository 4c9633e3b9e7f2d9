"""What an audit asks, and in what order."""

import os
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from numbers import Real
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType, SimpleNamespace
from typing import Any

import pandas as pd

from ttt.auditing.runners import CRASHED, TIMED_OUT, ChildRunner, Runner, ThreadRunner
from ttt.auditing.subject import HELPERS, UNASKED, Answer, Question
from ttt.auditing.verdict import Audit, Findings, conclude
from ttt.board import Board
from ttt.engine.graph import UNFOLDED, graph_from, graph_of
from ttt.errors import TooLargeError, require_choice
from ttt.output.files import PathLike
from ttt.output.progress import progress
from ttt.players.policy import MAX_ASKED_POSITIONS, as_player, name_of
from ttt.rules import STANDARD, Rules, RulesLike, as_rules

TIME_LIMIT = 60
HELPER_TIME_LIMIT = 5  # nothing but the player has any thinking to do
MAX_WORKERS = 8
BOARD_FORMS = {
    "board": "a ttt.Board",
    "grid": 'rows of "X", "O" or None',
    "list": 'one list of "X", "O" or None',
}
# Hangs and crashes are slow to find, so a function is dropped after this many.
_GIVE_UP_AFTER = {TIMED_OUT: 2, CRASHED: 10}


class _NoPlayer(ValueError):
    """In a folder, this costs the file its row's verdict, and does not stop the rest."""


def audit(
    player_or_path: Any,
    *,
    function: str | None = None,
    takes: str | None = None,
    time_limit: float = TIME_LIMIT,
    rules: RulesLike = STANDARD,
) -> Audit:
    """Check a player on every position. This runs its code, and is no sandbox.

    - `player_or_path`: a player function, a mapping from board to move, or a CS50-style
      tictactoe.py as a path or a module.
    - `function`: the player's name, in any other file.
    - `takes`: a "board", a "grid" of rows or a flat "list". By default each is tried.
    - `time_limit`: seconds for one answer.
    - `rules`: the game that it plays.

    >>> report = ttt.audit(lambda board: board.legal_moves[0])
    >>> report.unbeatable, report.losing_game["O"]
    ({'X': False, 'O': False}, (0, 1, 3, 2, 6))
    """
    rules = as_rules(rules)
    require_choice("takes", takes, (None, *BOARD_FORMS))
    if not isinstance(time_limit, Real) or not 0 < time_limit < inf:
        raise ValueError(f"time_limit is a number of seconds above 0, not {time_limit!r}")
    if len(graph_of(rules)) > MAX_ASKED_POSITIONS:
        raise TooLargeError(f"{rules} has too many positions to ask on each; use ttt.simulate")
    is_file = isinstance(player_or_path, str | os.PathLike | ModuleType)
    is_exercise = is_file and function is None
    if is_exercise and rules != STANDARD:
        raise ValueError(
            "the CS50 exercise is 3x3; for other rules, name the player with function="
        )
    if function is not None and not is_file:
        raise ValueError("function= names a function in a file or module")
    function = function or ("minimax" if is_file else "player")

    with ExitStack() as stack:
        name, runners = _prepare(player_or_path, function, time_limit, rules)
        for runner in runners:
            stack.callback(runner.close)
        loaded = runners[0].start()
        findings = Findings(name, function, rules)
        if isinstance(loaded, Answer):
            findings.record("import", Board(rules=rules), loaded)
            findings.notes.append("The file could not be imported, so nothing else was checked.")
            if not next(iter(loaded.problems)).startswith("raises"):
                findings.notes.append('Start a game only under `if __name__ == "__main__":`.')
        elif function not in loaded and not (is_exercise and set(HELPERS) & set(loaded)):
            raise _NoPlayer(
                f"{name} has no function {function!r}. Name the player with --function "
                f"(function= in Python); it has: {', '.join(loaded) or 'none'}"
            )
        else:
            form = "exercise" if is_exercise else takes
            _Examination(findings, runners, time_limit).run(loaded, form)
    return conclude(findings)


def audit_folder(folder: PathLike, **options: Any) -> pd.DataFrame:
    """One row for each .py file in a folder, and for each tictactoe.py below it.

    `options` are those of `audit`.

    >>> Path("class").mkdir()
    >>> _ = Path("class/first.py").write_text("def move(board): return board.legal_moves[0]")
    >>> ttt.audit_folder("class", function="move")["unbeatable_as_x"].to_dict()
    {'first.py': False}
    """
    folder = Path(folder).expanduser()
    below = [path for path in folder.rglob("*.py") if path.name.lower() == "tictactoe.py"]
    nested = [p for p in below if not any(part[0] == "." for part in p.relative_to(folder).parts)]
    paths = sorted({*folder.glob("[!.]*.py"), *nested})
    if not paths:
        raise FileNotFoundError(f"there are no Python files in {folder}")
    rows = {}
    for path in progress("Auditing", "files", paths):
        try:
            report = audit(path, **options)
        except (_NoPlayer, OSError) as error:
            findings = Findings(path.name, "", as_rules(options.get("rules", STANDARD)))
            findings.record("import", Board(), Answer({"has no player": str(error)}))
            report = conclude(findings)
        rows[path.relative_to(folder).as_posix()] = report._row()
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("file")


def _prepare(
    given: Any, function: str, time_limit: float, rules: Rules
) -> tuple[str, Sequence[Runner]]:
    """The subject's name, and what will run it."""
    if isinstance(given, ModuleType) and not getattr(given, "__file__", None):
        return given.__name__, [ThreadRunner(given, function)]
    if not isinstance(given, str | os.PathLike | ModuleType):
        holder = SimpleNamespace(**{function: as_player(given, rules)})
        return name_of(given), [ThreadRunner(holder, function)]
    path = Path(str(given.__file__) if isinstance(given, ModuleType) else given).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; ttt.audit_folder audits each file in it")
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    if path.suffix.lower() not in (".py", ".pyw", ""):
        raise ValueError(f"{path.name} is not a Python file; `ttt review` checks files of games")
    workers = min(os.cpu_count() or 1, MAX_WORKERS)
    return path.name, [ChildRunner(path.resolve(), function, time_limit) for _ in range(workers)]


@dataclass
class _Examination:
    findings: Findings
    runners: Sequence[Runner]
    time_limit: float
    takes: str = "board"
    stalls: Counter[tuple[str, str]] = field(default_factory=Counter)

    def run(self, functions: list[str], takes: str | None) -> None:
        rules, findings, is_exercise = self.findings.rules, self.findings, takes == "exercise"
        keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
        boards = [Board.from_key(key, rules) for key in keys]
        going = [board for board in boards if not board.outcome]
        over = [board for board in boards if board.outcome]
        # Where the exercise defines each function.
        domains = {
            "initial_state": boards[:1],
            "utility": over,
            "winner": boards,
            "terminal": boards,
        }
        helpers = {name: domains.get(name, going) for name in HELPERS} if is_exercise else {}
        total = sum(map(len, helpers.values())) + len(boards if is_exercise else going)
        with progress(f"Auditing {findings.name}", "answers", total=total) as self.bar:
            for name in [*helpers, findings.function]:
                if name not in functions:
                    findings.record(name, boards[0], Answer({"is missing": "the file lacks it"}))
                elif name in helpers:
                    self.ask(name, helpers[name])
                else:
                    self.takes = takes or self.find_form(going)
                    self.ask_player(going)
                    self.ask("move", over if is_exercise else [])
        if findings.random:
            with progress("Sampling", "positions", total=len(going)) as self.bar:
                self.ask("move", list(findings.moves), sampling=True)

    def ask_player(self, going: list[Board]) -> None:
        """Its own games come first, so that a hang elsewhere cannot hide the verdict."""
        empty, asked = going[0], set[Board]()
        reached = [empty, *(empty.play(cell) for cell in empty.legal_moves)]
        while fresh := [b for b in dict.fromkeys(reached) if not b.outcome and b not in asked]:
            asked.update(fresh)
            self.ask("move", fresh)
            replied = [b.play(cell) for b in fresh for cell in self.findings.chances(b)]
            reached = [b.play(cell) for b in replied for cell in b.legal_moves]
        self.ask("move", [board for board in reversed(going) if board not in asked])

    def find_form(self, going: list[Board]) -> str:
        """The form of board on which the player most often gives a legal move."""
        probes, scores = (
            going[len(going) // 2 :: len(going) // 12 + 1],
            dict.fromkeys(BOARD_FORMS, 0),
        )
        for form in scores:
            for board in probes:
                [answer] = self.runners[0].ask(
                    [Question("move", board, form)], min(self.time_limit, HELPER_TIME_LIMIT)
                )
                scores[form] += bool(answer.moves)
                if TIMED_OUT in answer.problems:
                    break
            if scores["board"] == len(probes):
                return "board"
        best = max(scores, key=scores.__getitem__)
        found = "" if scores[best] else " It gave no legal move on any form that was tried."
        self.findings.notes.append(
            f"It was given each board as {BOARD_FORMS[best]}; --takes (takes=) changes that.{found}"
        )
        return best

    def ask(self, function: str, boards: list[Board], sampling: bool = False) -> None:
        name = self.findings.function if function == "move" else function
        seconds = self.time_limit if function == "move" else min(self.time_limit, HELPER_TIME_LIMIT)
        idle: SimpleQueue[Runner] = SimpleQueue()
        for runner in self.runners:
            idle.put(runner)

        def put(chunk: list[Board]) -> list[Answer]:
            questions = [Question(function, board, self.takes, sampling) for board in chunk]
            runner, answers = idle.get(), list[Answer]()
            try:
                while len(answers) < len(chunk) and not self.has_given_up(name):
                    more = runner.ask(questions[len(answers) :], seconds)
                    self.stalls.update((name, problem) for problem in more[-1].problems)
                    answers += more
            finally:
                idle.put(runner)
            unasked = Answer({UNASKED: "it had hung or crashed too often"})
            return answers + [unasked] * (len(chunk) - len(answers))

        # Questions travel in chunks, which are small enough to keep every core busy.
        size = min(len(boards) // (8 * len(self.runners)) + 1, 100)
        chunks = [boards[start : start + size] for start in range(0, len(boards), size)]
        pool = ThreadPoolExecutor(len(self.runners))
        try:
            for board, answer in zip(
                boards, chain.from_iterable(pool.map(put, chunks)), strict=True
            ):
                self.findings.record(name, board, answer)
                self.bar.update()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait

    def has_given_up(self, function: str) -> bool:
        return any(self.stalls[function, kind] >= most for kind, most in _GIVE_UP_AFTER.items())

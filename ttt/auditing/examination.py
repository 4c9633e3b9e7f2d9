"""What an audit asks, and in what order."""

import os
import pickle
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from math import inf
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

import pandas as pd

from ttt.auditing.contents import INSTANCE, Contents
from ttt.auditing.conventions import SHAPES, Convention, conventions
from ttt.auditing.failures import CRASHED, TIMED_OUT, UNASKED, Obstacle, stall_on_import
from ttt.auditing.findings import Findings
from ttt.auditing.fitting import CannotCall, Fitting
from ttt.auditing.programs import Program, packed
from ttt.auditing.report import Audit
from ttt.auditing.runner import START_UP_SECONDS, Runner
from ttt.auditing.subject import HELPERS, Answer, Question
from ttt.auditing.verdict import conclude
from ttt.board import Board
from ttt.display.progress import progress
from ttt.engine.graph import UNFOLDED, graph_from, graph_of
from ttt.errors import TooLargeError, require_choice
from ttt.machine import CORES
from ttt.players.dice import Patience
from ttt.players.policy import MAX_ASKED_POSITIONS, Policy, as_player, name_of
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.store.files import PathLike

TIME_LIMIT = 60
HELPER_TIME_LIMIT = 5  # nothing but the player has any thinking to do
MAX_WORKERS = 8
_POSITIONS_WORTH_A_PROCESS = 100
# Hangs and crashes are slow to find, so a function is dropped after this many.
_GIVE_UP_AFTER = {TIMED_OUT: 2, CRASHED: 10}
# How often to ask on a position: as a rule, and once dice are seen to roll there
_FIRST_TIME = Patience(), Patience(3, 0.005)
_AGAIN = Patience(2, 0.002), Patience(20, 0.02)
_AGAIN_IN_THE_OPENING = Patience(30, 0.3), Patience(200, 0.6)  # where many players roll theirs
_SAMPLING = Patience(50, 0.2), Patience(50, 0.2)
_NO_ARGUMENTS = "It takes no arguments. If it keeps its board in a global, name that with --board."
_ODD_ARGUMENTS = "It needs arguments that are none of the usual ones."
_NAME_IT = " Name the player with --function (function= in Python)."


class _NoPlayer(ValueError):
    """In a folder, this costs the file its row's verdict, and does not stop the rest."""


def audit(
    player_or_path: Any,
    *,
    function: str | None = None,
    takes: str | None = None,
    time_limit: float = TIME_LIMIT,
    rules: RulesLike = STANDARD,
    side: str | None = None,
    board: str | None = None,
) -> Audit:
    """Check a player on every position. This runs its code, and is no sandbox.

    It runs in other processes. A function is sent there with a copy of all that it uses.

    - `player_or_path`: a player function, a mapping from board to move, or a CS50-style
      tictactoe.py as a path or a module.
    - `function`: the player's name in any other file or notebook, such as "move" or "bot.move".
    - `takes`: its shape of board, such as "board", "grid" or "list". By default each is tried.
    - `time_limit`: seconds for one answer.
    - `rules`: the game that it plays.
    - `side`: "X" or "O", to audit that side alone.
    - `board`: the global in which the program keeps its position. Each position is put there, and
      the move is the one cell that the function fills, or else what it returns.

    The audit finds how to call a player by trying these forms where there is a win to take or
    block:

    - the board as a `ttt.Board` ("board"), rows ("grid"), a flat "list", a list of "ten", a "dict"
      from 1, a "string", or a NumPy "array" or "vector";
    - the marks as X and O in either case, as 1 and -1, or as 1 and 2;
    - an empty cell as None, a space, "_", "-", ".", "", 0 or its own number;
    - as more arguments, its own mark; that and its opponent's; or the cells left and its own mark;
    - the answer as a cell or (row, col), from 0 or from 1, with or without a score; or as {cell:
      probability}.

    If none fits, or two fit and it plays differently in them, there is no verdict. A program that
    goes for the same mark's win whoever is to move is audited as that side alone. If you ask for
    the other side, or it calls itself 1, the marks are exchanged to suit it. A program that is
    built on its own classes needs an adapter: a function from a Board to a cell.

    A CS50-style file must have the constants `X`, `O` and `EMPTY`, and these functions, none of
    which may change its input:

    - `initial_state` returns the empty board, and `winner` and `terminal` are right on every board.
    - `player` names the side to move. On a finished board it may return anything, but not raise.
    - `actions` returns a set of every empty (row, col) of an unfinished board.
    - `result` returns a new board, and raises on a cell that is taken, negative or off the board.
    - `utility` returns 1, -1 or 0 for a finished board.
    - `minimax` returns a legal (row, col) as a tuple, or None on a finished board.

    A file runs in its own folder, with its neighbours importable, and a notebook runs without its
    magics. Each function but the player has 5 seconds. Once one has hung twice or crashed ten
    times, it is asked no more. A player may use a pool of processes, which are ended with it. An
    object that cannot be copied, such as an open file or a lock, gives an error.

    >>> report = ttt.audit(lambda board: board.legal_moves[0])
    >>> report.unbeatable, report.losing_game["O"]
    ({'X': False, 'O': False}, (0, 1, 3, 2, 6))
    """
    rules = as_rules(rules)
    require_choice("takes", takes, (None, *SHAPES))
    require_choice("side", side, (None, *SIDES))
    if not isinstance(time_limit, Real) or not 0 < time_limit < inf:
        raise ValueError(f"time_limit is a number of seconds above 0, not {time_limit!r}")
    if len(graph_of(rules)) > MAX_ASKED_POSITIONS:
        raise TooLargeError(f"{rules} has too many positions to ask on each; use ttt.simulate")
    is_file = isinstance(player_or_path, str | os.PathLike | ModuleType)
    is_exercise = is_file and function is None
    if is_exercise and (rules != STANDARD or board):
        raise ValueError("with rules= or board=, name the player with function= (--function)")
    if function is not None and not is_file:
        raise ValueError("function= names a function in a file or module")
    function = function or ("minimax" if is_file else "player")
    takes = "board" if isinstance(player_or_path, Policy | Mapping) else takes

    name, source = _name_and_source(player_or_path, rules)
    program = Program(source, function, is_exercise, str(rules), board)
    findings = Findings(name, function, rules, (side,) if side else SIDES)
    with _runners(program, rules, time_limit) as runners:
        examination = _Examination(findings, runners, time_limit)
        loaded = runners[0].start()
        if isinstance(loaded, Answer):
            _note_failure_to_load(findings, loaded, is_exercise)
            return conclude(findings)
        findings.unprovable = loaded.unprovable
        if is_exercise and _is_like_the_exercise(loaded):
            examination.run_the_exercise(loaded.names)
        elif is_exercise or loaded.arities is None:
            lack = "is not the CS50 exercise" if is_exercise else f"has no function {function!r}"
            words = f"{name} {lack}.{_NAME_IT} It has: {', '.join(loaded.own) or 'none'}"
            if any("." in each for each in loaded.own):
                words += f". The audit cannot make an instance that needs arguments: {INSTANCE}"
            raise _NoPlayer(words)
        elif board and board.partition(".")[0] not in loaded.names:
            raise _NoPlayer(f"{name} has no global {board!r}")
        else:
            examination.run_a_player(loaded, takes, board)
    return conclude(findings)


def _note_failure_to_load(findings: Findings, failure: Answer, is_exercise: bool) -> None:
    findings.record("import", Board(rules=findings.rules), failure)
    [problem] = failure.problems.items()
    findings.obstacle = Obstacle(*failure.obstacle or stall_on_import(*problem))
    if is_exercise and findings.obstacle.reason == "starts on import":
        findings.notes.append(f"If it is not the CS50 exercise, that may not be needed.{_NAME_IT}")


def _is_like_the_exercise(contents: Contents) -> bool:
    """Other programs have a `minimax` or a `winner` too."""
    helpers = [name for name in HELPERS if contents.names.get(name)]
    has_its_minimax = 1 in (contents.arities or ())  # one that takes just a board
    return "initial_state" in helpers or len(helpers) > len(HELPERS) / 2 or has_its_minimax


def audit_folder(folder: PathLike, **options: Any) -> pd.DataFrame:
    """One row for each .py file in a folder, but runner.py, and for each tictactoe.py below it.

    `options` are those of `audit`.

    >>> Path("class").mkdir()
    >>> _ = Path("class/first.py").write_text("def move(board): return board.legal_moves[0]")
    >>> ttt.audit_folder("class", function="move")["unbeatable_as_x"].to_dict()
    {'first.py': False}
    """
    folder = Path(folder).expanduser()
    below = [path for path in folder.rglob("*.py") if path.name.lower() == "tictactoe.py"]
    nested = [p for p in below if not any(part[0] == "." for part in p.relative_to(folder).parts)]
    own = [path for path in folder.glob("[!.]*.py") if path.name.lower() != "runner.py"]
    paths = sorted({*own, *nested})
    if not paths:
        raise FileNotFoundError(f"there are no Python files in {folder}")
    rows = {}
    for path in progress("Auditing", "files", paths):
        try:
            report = audit(path, **options)
        except (_NoPlayer, OSError) as error:
            findings = Findings(path.name, "", as_rules(options.get("rules", STANDARD)))
            findings.record("import", Board(), Answer({"has no player": str(error)}))
            findings.obstacle = Obstacle("no player", str(error))
            report = conclude(findings)
        rows[path.relative_to(folder).as_posix()] = report._row()
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("file")


def _name_and_source(given: Any, rules: Rules) -> tuple[str, Path | bytes]:
    if isinstance(given, ModuleType) and not getattr(given, "__file__", None):
        return given.__name__, packed(given, given.__name__)
    if not isinstance(given, str | os.PathLike | ModuleType):
        return name_of(given), packed(as_player(given, rules), name_of(given))
    path = Path(str(given.__file__) if isinstance(given, ModuleType) else given).expanduser()
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder; ttt.audit_folder audits each file in it")
    if not path.is_file():
        raise FileNotFoundError(f"there is no file {path}")
    if path.suffix.lower() not in (".py", ".pyw", ".ipynb", ""):
        raise ValueError(f"{path.name} is not a Python file; `ttt review` checks files of games")
    return path.name, path.resolve()


@contextmanager
def _runners(program: Program, rules: Rules, time_limit: float) -> Iterator[list[Runner]]:
    worthwhile = 1 + len(graph_of(rules)) // _POSITIONS_WORTH_A_PROCESS
    if isinstance(program.source, Path):
        folder = program.source.parent
        seconds_to_load = time_limit
    else:
        folder = Path.cwd()
        seconds_to_load = START_UP_SECONDS
    with TemporaryDirectory() as scratch:
        orders = Path(scratch, "program.pickle")
        orders.write_bytes(pickle.dumps(program))
        count = min(CORES, MAX_WORKERS, worthwhile)
        runners = [Runner(orders, folder, seconds_to_load) for _ in range(count)]
        try:
            yield runners
        finally:
            for runner in runners:
                runner.close()


@dataclass
class _Examination:
    findings: Findings
    runners: Sequence[Runner]
    time_limit: float
    convention: Convention | None = None
    stalls: Counter[tuple[str, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        rules = self.findings.rules
        keys = graph_from(Board(rules=rules), UNFOLDED).keys.tolist()
        self.boards = [Board.from_key(key, rules) for key in keys]
        self.going = [board for board in self.boards if not board.outcome]
        self.over = [board for board in self.boards if board.outcome]

    def run_the_exercise(self, is_function: dict[str, bool]) -> None:
        boards = self.boards
        findings = self.findings
        # Where the exercise defines each function, or its runner calls it.
        domains = dict.fromkeys(HELPERS, boards) | {"initial_state": boards[:1]}
        domains |= {"utility": self.over, "actions": self.going, "result": self.going}
        total = sum(map(len, domains.values())) + len(boards)
        with progress(f"Auditing {findings.name}", "answers", total=total) as self.bar:
            for name in [*HELPERS, findings.function]:
                if not is_function.get(name):
                    findings.record(name, boards[0], Answer({"is missing": "the file lacks it"}))
                elif name in HELPERS:
                    self.ask(name, domains[name])
                else:
                    self.ask_player()
                    self.ask("move", self.over)

    def run_a_player(self, contents: Contents, takes: str | None, shared: str | None) -> None:
        findings = self.findings
        findings.changes = contents.changes
        self.convention = Convention()
        if takes != "board" or 1 not in (contents.arities or ()):
            try:
                self.fit(contents, takes, shared)
            except CannotCall as error:
                findings.obstacle = error.obstacle
                findings.notes += error.examples
                findings.call = contents.call if error.obstacle.reason == "no form fits" else ""
                return
        with progress(f"Auditing {findings.name}", "answers", total=len(self.going)) as self.bar:
            self.ask_player()

    def fit(self, contents: Contents, takes: str | None, shared: str | None) -> None:
        findings = self.findings
        ways = list(conventions(takes, contents.arities or [], shared, contents.blanks))
        if not ways:
            raise CannotCall(_NO_ARGUMENTS if contents.arities == [0] else _ODD_ARGUMENTS)
        side = findings.sides[0] if len(findings.sides) == 1 else None
        seconds = min(self.time_limit, HELPER_TIME_LIMIT)
        fitting = Fitting(self.runners[0], findings.rules, side, seconds)
        self.convention, sides = fitting.find(ways, contents.blanks)
        findings.note_the_fit(self.convention, sides)
        self.runners[0].begin_afresh()  # wrong forms may have left wrong things in its caches

    def ask_player(self) -> None:
        """Its own games come first, so that a hang elsewhere cannot hide the verdict."""
        findings = self.findings
        asked = self.ask_in_own_play(_FIRST_TIME, _FIRST_TIME)
        rest = [b for b in reversed(self.going) if b not in asked and b.turn in findings.sides]
        self.ask("move", rest, _FIRST_TIME)
        for runner in self.runners:
            runner.begin_afresh()
        self.bar.reset(len(asked))
        self.ask_in_own_play(_AGAIN_IN_THE_OPENING, _AGAIN)
        if varied := findings.varied():
            # If it changes an answer with no dice in sight, any position may hide the same.
            unsure = findings.rolled if varied <= findings.rolled else findings.moves
            self.bar.reset(len(unsure))
            self.ask("move", [board for board in self.going if board in unsure], _SAMPLING)

    def ask_in_own_play(self, opening: Sequence[Patience], later: Sequence[Patience]) -> set[Board]:
        """Ask wherever an opponent can lead it, and give those positions."""
        empty = self.going[0]
        starts = [empty, *map(empty.play, empty.legal_moves)]
        fresh = [board for board in starts if board.turn in self.findings.sides]
        asked = set[Board]()
        patience = opening
        while True:
            fresh = [
                board for board in dict.fromkeys(fresh) if not board.outcome and board not in asked
            ]
            if not fresh:
                return asked
            asked.update(fresh)
            self.ask(
                "move", [board for board in fresh if board not in self.findings.failed], patience
            )
            after_its_move = [
                board.play(cell) for board in fresh for cell in self.findings.chances(board)
            ]
            fresh = [board.play(cell) for board in after_its_move for cell in board.legal_moves]
            patience = later

    def ask(self, function: str, boards: list[Board], patience: Sequence[Patience] = ()) -> None:
        name = self.findings.function if function == "move" else function
        seconds = self.time_limit if function == "move" else min(self.time_limit, HELPER_TIME_LIMIT)
        idle = [*self.runners]  # as many as there are threads, so one is always free

        def put(chunk: list[Board]) -> list[Answer]:
            questions = [Question(function, board, self.convention, *patience) for board in chunk]
            runner = idle.pop()
            answers = list[Answer]()
            while len(answers) < len(chunk) and not self.has_given_up(name):
                answers += runner.ask(questions[len(answers) :], seconds)
                self.stalls.update((name, problem) for problem in answers[-1].problems)
            idle.append(runner)
            unasked = Answer({UNASKED: "it had hung or crashed too often"})
            return answers + [unasked] * (len(chunk) - len(answers))

        # Questions travel in chunks, which are small enough to keep every core busy.
        size = min(len(boards) // (8 * len(self.runners)) + 1, 100)
        chunks = [boards[start : start + size] for start in range(0, len(boards), size)]
        pool = ThreadPoolExecutor(len(self.runners))
        try:
            answers = chain.from_iterable(pool.map(put, chunks))
            for board, answer in zip(boards, answers, strict=True):
                self.findings.record(name, board, answer)
                self.bar.update()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # an interrupt must not wait

    def has_given_up(self, function: str) -> bool:
        return any(self.stalls[function, kind] >= most for kind, most in _GIVE_UP_AFTER.items())

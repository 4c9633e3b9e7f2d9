"""The code under audit. This is the only module that calls it, and it catches all it does."""

import random
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from io import BytesIO, TextIOWrapper
from itertools import chain
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at
from ttt.players.answers import distribution
from ttt.rules import VALUES

HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
SAMPLES = 50
# (times to ask, seconds to spend) on a position, before and after randomness has been seen
_PATIENCE = {False: (3, 0.005), True: (SAMPLES, 0.2)}
UNASKED = "was not asked"
_CHANGES_INPUT = "changes its input"
_NOT_A_PAIR = "does not return (row, col)"
_OFF_BOARD = ((-1, 2), (0, -1), (3, 0), (0, 3))


class Question(NamedTuple):
    """`function` is one of HELPERS, or "move". `takes` is the player's form of board.

    It is one of BOARD_FORMS, or "exercise": a grid, with (row, col) due in return.
    """

    function: str
    board: Board
    takes: str = "grid"
    sampling: bool = False


class Answer(NamedTuple):
    """`moves` holds a {cell: chance} for each time the player answered."""

    problems: dict[str, str]
    moves: tuple[dict[int, Any], ...] = ()
    random: bool = False
    printed: bool = False

    @property
    def gave_up(self) -> bool:
        """Whether some problem kept it from answering, not just from answering by the book."""
        return bool(self.problems.keys() - {_CHANGES_INPUT, _NOT_A_PAIR, UNASKED})


class Subject:
    def __init__(self, module: Any, function: str) -> None:
        self.module, self.player = module, getattr(module, function, None)
        usual = {"X": "X", "O": "O", "EMPTY": None}
        self.marks = {mark: getattr(module, name, mark) for name, mark in usual.items()}

    def answer(self, question: Question) -> Answer:
        """Ask one question. Whatever goes wrong becomes a problem in the answer."""
        self.problems: dict[str, str] = {}
        self.moves: list[dict[int, Any]] = []
        self.random = False
        try:
            (self.move if question.function == "move" else self.helper)(question)
        except BaseException as error:  # sys.exit() and KeyboardInterrupt too
            self.problems.update([describe_failure(error)])
        return Answer(self.problems, tuple(self.moves), self.random)

    def move(self, question: Question) -> None:
        board, (times, seconds) = question.board, _PATIENCE[question.sampling]
        times = max(times, 12 * (board.ply < 2))  # many players are random only at the start
        deadline, dice = perf_counter() + seconds, _dice()
        assert self.player is not None
        while True:
            is_board = question.takes == "board"
            answer = (
                self.player(board) if is_board else self.call(self.player, board, question.takes)
            )
            if board.outcome:
                self.expect(answer, None, "returns a move on a finished board")
                return
            try:
                self.moves.append(distribution(answer, board))
            except IllegalMoveError as error:
                self.problems["plays an illegal move"] = f"returned {_shown(answer)}: {error}"
                return
            if question.takes == "exercise" and cell_at(answer, board.rules) is None:
                self.problems[_NOT_A_PAIR] = f"returned {_shown(answer)}"
            self.random |= self.moves[-1] != self.moves[0] or (
                len(self.moves) == 1 and _dice() != dice
            )
            stated = isinstance(answer, Mapping) and len(self.moves) > 1 and not self.random
            if stated or len(self.moves) >= times or perf_counter() > deadline:
                return

    def helper(self, question: Question) -> None:
        board, name = question.board, question.function
        function = getattr(self.module, name)
        if name == "initial_state":
            self.expect(function(), self.grid(board))
        elif name == "result":
            self.result(function, board)
        elif name == "actions":
            actions = self.call(function, board)
            if not isinstance(actions, set | frozenset):
                self.problems["does not return a set"] = f"returned a {type(actions).__name__}"
            legal = {divmod(cell, board.rules.cols) for cell in board.legal_moves}
            self.expect({tuple(a) if isinstance(a, list) else a for a in actions or ()}, legal)
        else:
            right = {
                "player": self.marks[board.turn],
                "winner": self.marks[board.outcome] if board.outcome in ("X", "O") else None,
                "terminal": board.outcome is not None,
                "utility": VALUES.get(board.outcome or ""),
            }
            self.expect(self.call(function, board), right[name])

    def result(self, function: Callable[..., Any], board: Board) -> None:
        for action, problem in _actions_to_try(board):
            if problem is None:
                after = self.grid(board.play(cell_at(action, board.rules)))  # type: ignore[arg-type]
                self.expect(
                    self.call(function, board, "grid", action), after, given=f"for {action}, "
                )
                continue
            try:
                function(self.grid(board), action)
            except Exception:  # the exercise asks for an exception, of any kind
                continue
            self.problems.setdefault(problem, f"{action} raised no exception")

    def call(
        self, function: Callable[..., Any], board: Board, takes: str = "grid", *more: Any
    ) -> Any:
        given, before = (
            list(chain(*self.grid(board))) if takes == "list" else self.grid(board)
            for _ in range(2)
        )
        answer = function(given, *more)
        if given != before:
            self.problems.setdefault(_CHANGES_INPUT, f"left the board as {_shown(given)}")
        return answer

    def grid(self, board: Board) -> list[list[Any]]:
        return [[self.marks[mark] for mark in row] for row in board.to_lists()]

    def expect(
        self, got: Any, right: Any, problem: str = "gives a wrong answer", given: str = ""
    ) -> None:
        if got != right:
            self.problems.setdefault(problem, f"{given}returned {_shown(got)}, not {_shown(right)}")


class PrintSink(TextIOWrapper):
    """Swallows printing, however much of it there is, and remembers that there was some."""

    heard = False

    def __init__(self) -> None:
        super().__init__(BytesIO(), encoding="utf-8")

    def write(self, text: str) -> int:
        self.heard = True
        return len(text)

    def marked(self, answer: Answer) -> Answer:
        """The answer, marked if anything was printed since the last one."""
        heard, self.heard = self.heard, False
        return answer._replace(printed=heard)


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around input() cannot swallow it."""


def load(path: Path) -> ModuleType:
    """Import a file under a name of its own, with its neighbours importable."""
    module = sys.modules["audited"] = ModuleType("audited")
    module.__file__ = str(path)
    sys.path.insert(0, str(path.parent))
    exec(compile(path.read_bytes(), path.name, "exec"), vars(module))
    return module


def functions_in(module: Any) -> list[str]:
    return [name for name, value in vars(module).items() if callable(value)]


def describe_failure(error: BaseException) -> tuple[str, str]:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [
        frame for frame in frames if Path(__file__).parents[1] not in Path(frame.filename).parents
    ]
    where = f"line {theirs[-1].lineno}, in {theirs[-1].name}" if theirs else ""
    if isinstance(error, AskedForInput):
        return "calls input()", where
    if isinstance(error, SystemExit):
        return "calls sys.exit()", where
    message = traceback.format_exception_only(error)[-1].strip()[:200]
    if isinstance(error, SyntaxError):
        where = f"line {error.lineno}"
    return f"raises {type(error).__name__}", f"{message} ({where})" if where else message


def _actions_to_try(board: Board) -> Iterator[tuple[tuple[int, int], str | None]]:
    for cell in range(board.rules.cells):
        problem = None if cell in board.legal_moves else "accepts a taken cell"
        yield divmod(cell, board.rules.cols), problem
    for action in _OFF_BOARD:
        yield (
            action,
            "accepts a negative cell" if min(action) < 0 else "accepts a cell off the board",
        )


def _dice() -> object:
    """The state of the global generators: if it moves, the player has rolled them."""
    return random.getstate(), np.random.get_state()[2]  # type: ignore[index]  # noqa: NPY002


def _shown(value: Any) -> str:
    return reprlib.repr(sorted(value, key=repr) if isinstance(value, set) else value)

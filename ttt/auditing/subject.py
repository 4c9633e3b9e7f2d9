"""The code under audit. This is the only module that calls it, and it catches all it does."""

import os
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ttt.auditing.conventions import Convention, Parts, parts_of, spying
from ttt.auditing.loading import AskedForInput
from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at
from ttt.players.answers import distribution
from ttt.players.dice import Dice, fresh_dice
from ttt.rules import VALUES

HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
UNASKED = "was not asked"
_CHANGES_INPUT = "changes its input"
_NOT_A_PAIR = "does not return (row, col)"
_OFF_BOARD = ((-1, 2), (0, -1), (3, 0), (0, 3))
_USUAL_MARKS = {"X": "X", "O": "O", "EMPTY": None}
_OUR_CODE = f"{Path(__file__).parents[1]}{os.sep}"
_SEARCHES_FOR_DICE = {4**power for power in range(10)}  # after so many calls; some come late


class Patience(NamedTuple):
    """How many times to ask on a position, unless that takes more than so many seconds."""

    times: int = 1
    seconds: float = 0


class Question(NamedTuple):
    """`function` is one of HELPERS, or "move"; or "probe" or "spy", to try a convention.

    `convention` is None for the exercise's. `if_rolled` takes over once dice are seen to roll.
    """

    function: str
    board: Board
    convention: Convention | None = None
    patience: Patience = Patience()
    if_rolled: Patience = Patience()


class Answer(NamedTuple):
    """`moves` holds a {cell: chance} for each time the player answered.

    A probe gives the answer's `parts` too, and a spy what the cells were `compared` with.
    """

    problems: dict[str, str]
    moves: tuple[dict[int, Any], ...] = ()
    rolled: bool = False
    printed: bool = False
    parts: Parts = ()
    compared: frozenset[Any] = frozenset()

    @property
    def gave_up(self) -> bool:
        """Whether some problem kept it from answering, not just from answering by the book."""
        return bool(self.problems.keys() - {_CHANGES_INPUT, _NOT_A_PAIR, UNASKED})


class Subject:
    def __init__(self, module: Any, player: Any) -> None:
        self.module, self.player = module, player
        self.marks = {mark: getattr(module, name, mark) for name, mark in _USUAL_MARKS.items()}
        self.dice, self.calls = Dice(()), 0

    def answer(self, question: Question) -> Answer:
        """Ask one question. Whatever goes wrong becomes a problem in the answer."""
        self.problems: dict[str, str] = {}
        self.moves: list[dict[int, Any]] = []
        self.more: dict[str, Any] = {}
        ways = {"move": self.move, "probe": self.probe, "spy": self.spy}
        try:
            ways.get(question.function, self.helper)(question)
        except BaseException as error:  # sys.exit() and KeyboardInterrupt too
            self.problems.update([describe_failure(error)])
        return Answer(self.problems, tuple(self.moves), **self.more)

    def probe(self, question: Question) -> None:
        answer = self.call(self.player, question.board, question.convention)
        self.more["parts"] = parts_of(answer)
        self.read(answer, question)

    def spy(self, question: Question) -> None:
        assert question.convention is not None
        compared: set[Any] = set()
        with suppress(Exception), spying(compared) as disguise:
            self.player(*question.convention.arguments(question.board, disguise))
        self.more["compared"] = frozenset(compared)

    def move(self, question: Question) -> None:
        board, started, patience = question.board, perf_counter(), question.patience
        if board.outcome:
            self.expect(self.call(self.player, board), None, "returns a move on a finished board")
            return
        self.dice.were_rolled()
        while True:
            answer, was_watched = self.watch(question)
            if not self.read(answer, question):
                return
            is_stated = isinstance(answer, Mapping) and len(self.moves) > 1
            if self.more.get("rolled") or self.moves[-1] != self.moves[0]:
                patience, is_stated = question.if_rolled, False
            is_late = perf_counter() - started > patience.seconds
            if was_watched and (is_stated or is_late or len(self.moves) >= patience.times):
                return

    def watch(self, question: Question) -> tuple[Any, bool]:
        """The player's answer, and whether any dice that it rolled for it were sure to be seen."""
        if self.more.get("rolled"):
            return self.call(self.player, question.board, question.convention), True
        modules, known = len(sys.modules), len(self.dice.generators)
        with fresh_dice() as fresh:
            answer = self.call(self.player, question.board, question.convention)
        has_imported = len(sys.modules) != modules  # libraries take randomness as they load
        if self.dice.were_rolled() or (fresh and not has_imported):
            self.more["rolled"] = True
        self.calls += 1
        if has_imported or self.calls in _SEARCHES_FOR_DICE:
            self.dice = Dice.everywhere()
        return answer, not has_imported and len(self.dice.generators) <= known

    def read(self, answer: Any, question: Question) -> bool:
        """Note the move in an answer, and say whether it is a legal one."""
        board, convention, move = question.board, question.convention, answer
        try:
            if convention and convention.reading:
                move = convention.reading.cell(parts_of(answer), board.rules)
                if move is None:
                    raise IllegalMoveError(f"that is not {convention.reading}")
            self.moves.append(distribution(move, board))
        except IllegalMoveError as error:
            self.problems["plays an illegal move"] = f"returned {_shown(answer)}: {error}"
            return False
        is_pair = isinstance(answer, tuple) and cell_at(answer, board.rules) is not None
        if convention is None and not is_pair:
            self.problems[_NOT_A_PAIR] = f"returned {_shown(answer)}, which is not a tuple of two"
        return True

    def helper(self, question: Question) -> None:
        board, name = question.board, question.function
        function = getattr(self.module, name)
        if name == "initial_state":
            self.constants()
            self.expect(function(), self.grid(board))
        elif name == "player" and board.outcome:
            self.call(function, board)  # the runner does, and takes any value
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

    def constants(self) -> None:
        """The exercise's runner reads all three, and writes X and O on the screen."""
        if missing := [name for name in _USUAL_MARKS if not hasattr(self.module, name)]:
            self.problems["lacks a constant"] = f"the runner needs {', '.join(missing)}"
        elif not all(isinstance(self.marks[side], str) for side in "XO"):
            self.problems["has marks that are not text"] = "the runner cannot draw them"

    def result(self, function: Callable[..., Any], board: Board) -> None:
        for action, problem in _actions_to_try(board):
            if problem is None:
                after = self.grid(board.play(cell_at(action, board.rules)))  # type: ignore[arg-type]
                self.expect(
                    self.call(function, board, None, action), after, given=f"for {action}, "
                )
                continue
            try:
                function(self.grid(board), action)
            except Exception:  # the exercise asks for an exception, of any kind
                continue
            self.problems.setdefault(problem, f"{action} raised no exception")

    def call(self, function: Any, board: Board, way: Convention | None = None, *more: Any) -> Any:
        given, before = (way.arguments(board) if way else [self.grid(board)] for _ in range(2))
        answer = function(*given, *more)
        is_array = isinstance(given[0], np.ndarray)
        if not (np.array_equal(given[0], before[0]) if is_array else given[0] == before[0]):
            self.problems.setdefault(_CHANGES_INPUT, f"left the board as {_shown(given[0])}")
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


def describe_failure(error: BaseException) -> tuple[str, str]:
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_OUR_CODE)]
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


def _shown(value: Any) -> str:
    return reprlib.repr(sorted(value, key=repr) if isinstance(value, set) else value)

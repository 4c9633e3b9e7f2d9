"""The code under audit: what it holds, and a way to call it so that all it does is caught."""

import dis
import gc
import inspect
import os
import reprlib
import sys
import traceback
from collections.abc import Callable, Set
from contextlib import ExitStack, suppress
from copy import copy
from functools import reduce
from io import BytesIO, TextIOWrapper
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import numpy as np

from ttt.auditing.conventions import Convention, Parts, cells_in, parts_of, spying
from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at, read_marks
from ttt.players.answers import distribution
from ttt.players.dice import Patience, ask_again, generators_among, near
from ttt.rules import VALUES, Rules

MOST_ARGUMENTS = 3
HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
INSTANCE = "make and prepare one at the top level of the file, and name it: --function bot.move"
UNASKED = "was not asked"
_CHANGES_INPUT = "changes its input"
_NOT_A_PAIR, _WRONG = "does not return (row, col)", "gives a wrong answer"
_OFF_BOARD = dict.fromkeys([(-1, 2), (0, -1)], "accepts a negative cell")
_OFF_BOARD |= dict.fromkeys([(3, 0), (0, 3)], "accepts a cell off the board")
_USUAL_MARKS = {"X": "X", "O": "O", "EMPTY": None}
_OUR_CODE = f"{Path(__file__).parents[1]}{os.sep}", "<frozen "  # the second is Python's own
_SEARCHES_FOR_DICE = {4**power for power in range(10)}  # after so many questions; some come late


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around input() cannot swallow it."""


class _Problem(Exception):
    """Its arguments are a fault's name and its detail."""


class Contents(NamedTuple):
    """What a program holds, and how the audit's way of running it differs from its own."""

    names: dict[str, bool]  # the globals that it has or reads, and whether each can be called
    own: list[str]  # the functions and methods that it defines itself
    arities: list[int] | None  # how many arguments the player can take; None if there is no player
    boards: list[str]  # globals that hold a board, and that the player reads
    changes: list[str]  # each with the way to avoid it
    call: str  # as an adapter would write it; "" if one would not help


def find(module: Any, name: str) -> Any:
    """A function by its dotted name, or None. For a class's method, an instance is made."""
    owner, last = owner_of(module, name)
    if inspect.isclass(owner) and type(inspect.getattr_static(owner, last, None)) is FunctionType:
        owner = owner() if _takes(owner, 0) else None
    return function if callable(function := getattr(owner, last, None)) else None


def owner_of(module: Any, name: str) -> tuple[Any, str]:
    *owners, last = name.split(".")
    return reduce(lambda owner, part: getattr(owner, part, None), owners, module), last


def contents_of(module: Any, name: str, player: Any, rules: Rules, changes: list[str]) -> Contents:
    names, own = vars(module), list[str]()
    for key, value in names.items():
        if getattr(value, "__module__", None) == names.get("__name__", ""):
            kind = value if inspect.isclass(value) else type(value)
            methods = [f"{key}.{each}" for each, _ in inspect.getmembers(kind, inspect.isfunction)]
            own += [key] if inspect.isroutine(value) else [m for m in methods if "._" not in m]
    if type(getattr(player, "__self__", None)) is owner_of(module, name)[0]:
        made, _, method = name.rpartition(".")
        changes = [f"The audit made a new {made}: instead, {INSTANCE}.", *changes]
        name = f"{made}().{method}"
    arities = [count for count in range(MOST_ARGUMENTS + 1) if _takes(player, count)]
    read = _globals_read(player, names)
    boards = [key for key in read if _is_board(names.get(key), rules)]
    known = {key: callable(names.get(key)) for key in (*names, *read)}
    fewest = next((count for count in range(1, 10) if _takes(player, count)), 0)
    is_adaptable = fewest and not boards and name != "adapter"
    call = f"{name}(cells{', marks[board.turn]' * (fewest - 1)})" if is_adaptable else ""
    return Contents(known, own, None if player is None else arities, boards, changes, call)


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # compiled code need not say
    return True


def _globals_read(player: Any, names: dict[str, Any]) -> list[str]:
    """By the player, by its class's other methods, and by the functions that those call."""
    read, waiting = set[str](), [player, *vars(type(getattr(player, "__self__", None))).values()]
    for each in waiting:
        code = getattr(getattr(each, "__wrapped__", each), "__code__", each)
        if isinstance(code, CodeType):
            used = {op.argval for op in dis.get_instructions(code) if op.opname == "LOAD_GLOBAL"}
            waiting += [*code.co_consts, *map(names.get, used - read)]
            read |= used
    return sorted(read)


def _is_board(value: Any, rules: Rules) -> bool:
    with suppress(ValueError):
        if isinstance(value, list | dict | np.ndarray) and len(cells_in(value)) <= rules.cells + 1:
            return bool(read_marks(cells_in(value)[-rules.cells :], rules))
    return False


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
    compared: Set[Any] = frozenset()

    @property
    def gave_up(self) -> bool:
        """Whether some problem kept it from answering, not just from answering by the book."""
        return bool(self.problems.keys() - {_CHANGES_INPUT, _NOT_A_PAIR, UNASKED})


class Subject:
    def __init__(self, module: Any, player: Any) -> None:
        self.module, self.player = module, player
        self.marks = {mark: getattr(module, name, mark) for name, mark in _USUAL_MARKS.items()}
        self.generators, self.questions = generators_among([]), 0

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
        way = question.convention or Convention()
        with spying(self.more.setdefault("compared", set())) as disguise:
            self.invoke(self.player, way.arguments(question.board, disguise), way)

    def move(self, question: Question) -> None:
        _, board, way, *patience = question
        if board.outcome:
            self.expect(self.call(self.player, board), None, "returns a move on a finished board")
            return

        def ask() -> object:
            return self.read(self.call(self.player, board, way), question)

        modules, known = len(sys.modules), self.generators
        self.more["rolled"] = ask_again(ask, known, *patience)
        self.questions += 1
        has_imported = len(sys.modules) != modules
        if has_imported or self.questions in _SEARCHES_FOR_DICE:
            self.generators = generators_among(gc.get_objects() + near(self.player))
        if not self.more["rolled"] and (has_imported or self.generators - known):
            self.move(question)  # it may have rolled dice that were not yet watched

    def read(self, answer: Any, question: Question) -> object:
        """Note the move in an answer, which must be a legal one."""
        board, convention, move = question.board, question.convention, answer
        reading = convention.reading if convention else None
        try:
            if reading and (move := reading.cell(parts_of(answer), board.rules)) is None:
                raise IllegalMoveError(f"that is not {reading}")
            self.moves.append(distribution(move, board))
        except IllegalMoveError as error:
            raise _Problem("plays an illegal move", f"returned {_shown(answer)}: {error}") from None
        is_pair = isinstance(answer, tuple) and cell_at(answer, board.rules) is not None
        if convention is None and not is_pair:
            self.problems[_NOT_A_PAIR] = f"returned {_shown(answer)}, which is not a tuple of two"
        return self.moves[-1]

    def helper(self, question: Question) -> None:
        name, board, *_ = question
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
        wrong = dict[tuple[int, int], str]()
        for cell in range(board.rules.cells):
            action = divmod(cell, board.rules.cols)
            if cell in board.legal_moves:
                after = self.call(function, board, None, action)
                self.expect(after, self.grid(board.play(cell)), given=f"for {action}, ")
            else:
                wrong[action] = "accepts a taken cell"
        for action, problem in (wrong | _OFF_BOARD).items():
            with suppress(Exception):  # the exercise asks for an exception, of any kind
                function(self.grid(board), action)
                self.problems.setdefault(problem, f"{action} raised no exception")

    def call(self, function: Any, board: Board, way: Convention | None = None, *more: Any) -> Any:
        given, before = (way.arguments(board) if way else [self.grid(board)] for _ in range(2))
        answer, left = self.invoke(function, [*given, *more], way)
        if way and way.shared:
            is_filled = (cells_in(left) != cells_in(before[0]))[-board.rules.cells :]
            if is_filled.sum() == 1:
                return is_filled.argmax()
            if isinstance(answer, SystemExit | AskedForInput):
                raise answer
        if not np.all(left == before[0]):
            self.problems.setdefault(_CHANGES_INPUT, f"left the board as {_shown(left)}")
        return answer

    def invoke(self, function: Any, given: list[Any], way: Convention | None) -> tuple[Any, Any]:
        """Its answer, and the board as it left it. A global that held the board is put back."""
        if not (way and way.shared):
            return function(*given), given[0]
        with ExitStack() as undoing:
            place = owner_of(self.module, way.shared)
            undoing.callback(setattr, *place, own := getattr(*place, None))
            if type(own) is type(given[0]) is list:  # the program may have other names for its list
                undoing.callback(own.__setitem__, slice(None), own[:])
                own[:], given[0] = given[0], own
            setattr(*place, given[0])
            try:
                return function(*(given if way.passed else given[1:])), copy(getattr(*place))
            except (SystemExit, AskedForInput) as stop:  # it may have moved, and then played on
                return stop, copy(getattr(*place))

    def grid(self, board: Board) -> list[list[Any]]:
        return [[self.marks[mark] for mark in row] for row in board.to_lists()]

    def expect(self, got: Any, right: Any, problem: str = _WRONG, given: str = "") -> None:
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
    if isinstance(error, _Problem):
        return error.args
    if isinstance(error, AskedForInput | SystemExit):
        return "calls sys.exit()" if isinstance(error, SystemExit) else "calls input()", where
    message = traceback.format_exception_only(error)[-1].strip()[:200]
    where = f"line {error.lineno}" if isinstance(error, SyntaxError) else where
    return f"raises {type(error).__name__}", f"{message} ({where})" if where else message


def _shown(value: Any) -> str:
    return reprlib.repr(sorted(value, key=repr) if isinstance(value, set) else value)

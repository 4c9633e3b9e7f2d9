"""Calls the code under audit, in the child process, so that all it does is caught."""

import gc
import reprlib
import sys
from collections.abc import Callable, Set
from contextlib import suppress
from copy import copy
from typing import Any, NamedTuple

import numpy as np

from ttt.auditing.contents import owner_of
from ttt.auditing.conventions import Convention, Parts, cells_in, parts_of, spying
from ttt.auditing.draws import draws_so_far
from ttt.auditing.failures import UNASKED, AskedForInput, obstacle_in, problem_of
from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at
from ttt.players.answers import distribution
from ttt.players.dice import Patience, ask_again, generators_among, near, states_of
from ttt.rules import VALUES

HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
_CHANGES_INPUT = "changes its input"
_NOT_A_PAIR = "does not return (row, col)"
_WRONG = "gives a wrong answer"
_OFF_BOARD = dict.fromkeys([(-1, 2), (0, -1)], "accepts a negative cell")
_OFF_BOARD |= dict.fromkeys([(3, 0), (0, 3)], "accepts a cell off the board")
_USUAL_MARKS = {"X": "X", "O": "O", "EMPTY": None}
_SEARCHES_FOR_DICE = {4**power for power in range(10)}  # after so many questions; some come late


class _Problem(Exception):
    """Its arguments are a fault's name and its detail."""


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
    obstacle: tuple[str, ...] = ()  # the fields of an Obstacle, if its problem is one

    @property
    def gave_up(self) -> bool:
        """Whether some problem kept it from answering, not just from answering by the book."""
        return bool(self.problems.keys() - {_CHANGES_INPUT, _NOT_A_PAIR, UNASKED})


class Subject:
    def __init__(self, module: Any, player: Any) -> None:
        self.module = module
        self.player = player
        self.marks = {mark: getattr(module, name, mark) for name, mark in _USUAL_MARKS.items()}
        self.old_generators = self.generators = generators_among(near(player))
        self.modules = 0  # how many had been imported at the last search for generators
        self.questions = 0

    def answer(self, question: Question) -> Answer:
        """Ask one question. Whatever goes wrong becomes a problem in the answer."""
        self.problems: dict[str, str] = {}
        self.moves: list[dict[int, Any]] = []
        self.seen: dict[str, Any] = {}  # the Answer's other fields
        ways = {"move": self.move, "probe": self.probe, "spy": self.spy}
        try:
            ways.get(question.function, self.helper)(question)
        except _Problem as problem:
            self.problems.update([problem.args])
        except BaseException as error:  # sys.exit() and KeyboardInterrupt too
            self.problems.update([problem_of(error)])
            self.seen["obstacle"] = tuple(obstacle_in(error) or ())
        return Answer(self.problems, tuple(self.moves), **self.seen)

    def probe(self, question: Question) -> None:
        answer = self.call(self.player, question.board, question.convention)
        self.seen["parts"] = parts_of(answer)
        self.read(answer, question)

    def spy(self, question: Question) -> None:
        way = question.convention or Convention()
        with spying(self.seen.setdefault("compared", set())) as disguise:
            self.invoke(self.player, way.arguments(question.board, disguise), way)

    def move(self, question: Question) -> None:
        board = question.board
        way = question.convention
        patience = question.patience, question.if_rolled
        if board.outcome:
            self.expect(self.call(self.player, board), None, "returns a move on a finished board")
            return

        def ask() -> object:
            return self.read(self.call(self.player, board, way), question)

        self.questions += 1
        if len(sys.modules) != self.modules:
            self.find_generators()
        self.seen["rolled"] = self.ask_watching(ask, *patience)

        # That very answer may have made a generator. A search is slow, so it is not made each time.
        watched = self.generators
        is_own_play = question.patience.times > 1
        if is_own_play or self.questions in _SEARCHES_FOR_DICE or len(sys.modules) != self.modules:
            has_imported = self.find_generators()
            if not self.seen["rolled"] and (has_imported or self.generators - watched):
                self.seen["rolled"] = self.ask_watching(ask, *patience)  # they may be its dice

    def ask_watching(self, ask: Callable[[], object], *patience: Patience) -> bool:
        draws = draws_so_far()

        def state() -> object:
            # Libraries take randomness as they load, and that is none of the player's doing.
            has_imported = len(sys.modules) != self.modules
            return states_of(self.generators), draws if has_imported else draws_so_far()

        return ask_again(ask, state, *patience)

    def find_generators(self) -> bool:
        """Wherever they are kept. Says whether anything has been imported since the last search."""
        self.generators = self.old_generators | generators_among(gc.get_objects())
        has_imported = len(sys.modules) != self.modules
        if has_imported:
            gc.freeze()  # so that later searches need not go through the libraries again
            self.old_generators = self.generators
            self.modules = len(sys.modules)
        return has_imported

    def read(self, answer: Any, question: Question) -> object:
        """Note the move in an answer, which must be a legal one."""
        board = question.board
        convention = question.convention
        move = answer
        reading = convention.reading if convention else None
        try:
            if reading:
                move = reading.cell(parts_of(answer), board.rules)
                if move is None:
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
        missing = [name for name in _USUAL_MARKS if not hasattr(self.module, name)]
        if missing:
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
        """The function's answer, or with a global board, the one cell that it has filled."""
        given = way.arguments(board) if way else [self.grid(board)]
        before = way.arguments(board) if way else [self.grid(board)]  # a copy that it cannot change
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
        """Its answer, and the board as it left it."""
        if not (way and way.shared):
            return function(*given), given[0]
        place = owner_of(self.module, way.shared)
        own = getattr(*place, None)
        if type(own) is type(given[0]) is list:  # the program may have other names for its list
            own[:] = given[0]
            given[0] = own
        setattr(*place, given[0])
        try:
            return function(*(given if way.passed else given[1:])), copy(getattr(*place))
        except (SystemExit, AskedForInput) as stop:  # it may have moved, and then played on
            return stop, copy(getattr(*place))
        finally:
            setattr(*place, own)  # or trying one shape of board would spoil the next

    def grid(self, board: Board) -> list[list[Any]]:
        return [[self.marks[mark] for mark in row] for row in board.to_lists()]

    def expect(self, got: Any, right: Any, problem: str = _WRONG, given: str = "") -> None:
        if got != right:
            self.problems.setdefault(problem, f"{given}returned {_shown(got)}, not {_shown(right)}")


def _shown(value: Any) -> str:
    return reprlib.repr(sorted(value, key=repr) if isinstance(value, set) else value)

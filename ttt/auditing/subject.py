"""The code under audit: imported as people write it, and called so that all it does is caught."""

import __future__

import ast
import inspect
import os
import re
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from pathlib import Path
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from ttt.auditing.conventions import Convention, Parts, parts_of, spying
from ttt.board import Board
from ttt.errors import IllegalMoveError
from ttt.notation import cell_at
from ttt.output.notebooks import read_notebook
from ttt.players.answers import distribution
from ttt.players.dice import Dice, fresh_dice
from ttt.rules import VALUES

MOST_ARGUMENTS = 3
HIDDEN = "hidden "  # before our modules' names, when the file has a `ttt` of its own
_WINDOW_LOOP = re.compile(r"\bmainloop\(|\bpygame\.event\.")
_SCREEN_LIBRARIES = ("_tkinter", "turtle", "pygame", "_curses")
_DEFINITIONS = (
    ast.FunctionDef,
    ast.ClassDef,
    ast.Import,
    ast.ImportFrom,
    ast.Assign,
    ast.AnnAssign,
)
HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
UNASKED = "was not asked"
_CHANGES_INPUT = "changes its input"
_NOT_A_PAIR = "does not return (row, col)"
_OFF_BOARD = ((-1, 2), (0, -1), (3, 0), (0, 3))
_USUAL_MARKS = {"X": "X", "O": "O", "EMPTY": None}
_OUR_CODE = f"{Path(__file__).parents[1]}{os.sep}"
_SEARCHES_FOR_DICE = {4**power for power in range(10)}  # after so many calls; some come late


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around input() cannot swallow it."""


class Contents(NamedTuple):
    """What a file holds."""

    functions: list[str]
    arities: list[int] | None  # how many arguments the player can take; None if there is no player
    game_line: int | None = None  # where the file starts a game, which was left out


def load(path: Path, may_start_a_game: bool) -> tuple[ModuleType, int | None]:
    """The module, and the line at which it starts a game. From there only definitions are run."""
    is_notebook = path.suffix.lower() == ".ipynb"
    tree = ast.parse(_notebook_code(path) if is_notebook else path.read_bytes(), path.name)
    flags = compile(tree, path.name, "exec").co_flags & __future__.annotations.compiler_flag
    module, game_line = _new_module(path, tree), None
    if is_notebook:
        vars(module)["display"] = print
    for statement in tree.body:
        code = compile(ast.Module([statement], []), path.name, "exec", flags)
        if game_line is not None:
            if isinstance(statement, _DEFINITIONS):
                with suppress(BaseException):  # it may rest on what the game would have set
                    exec(code, vars(module))
        elif may_start_a_game and _never_returns(statement):
            game_line = statement.lineno
        else:
            try:
                exec(code, vars(module))
            except BaseException as error:
                if not (may_start_a_game and _comes_from_a_game(error)):
                    raise
                game_line = statement.lineno
    return module, game_line


def find(module: Any, name: str) -> Any:
    """A function by its dotted name, or None. For a class's method, an instance is made."""
    *owners, last = name.split(".")
    for owner in owners:
        module = getattr(module, owner, None)
    if inspect.isclass(module) and type(inspect.getattr_static(module, last, None)) is FunctionType:
        module = module()
    function = getattr(module, last, None)
    return function if callable(function) else None


def contents_of(module: Any, player: Any, game_line: int | None = None) -> Contents:
    names = [name for name, value in vars(module).items() if callable(value)]
    if player is None:
        return Contents(names, None, game_line)
    counts = range(1, MOST_ARGUMENTS + 1)
    return Contents(names, [count for count in counts if _takes(player, count)], game_line)


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled code need not say
        return True
    return True


def _new_module(path: Path, tree: ast.Module) -> ModuleType:
    """Its neighbours can be imported, and so can the package that it lies in."""
    levels = [node.level for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    root, packages = path.parent, list[str]()
    while root.name and ((root / "__init__.py").exists() or len(packages) < max(levels, default=0)):
        root, packages = root.parent, [root.name, *packages]
    sys.path[:0] = dict.fromkeys([str(path.parent), str(root)])
    ours = Path(__file__).parents[1]
    found = [folder / name for folder in (path.parent, root) for name in ("ttt.py", "ttt")]
    if any(each.is_file() or (each / "__init__.py").exists() for each in found if each != ours):
        for name in [name for name in sys.modules if name.partition(".")[0] == "ttt"]:
            sys.modules[HIDDEN + name] = sys.modules.pop(name)
    name = ".".join([*packages, "audited"])
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), ".".join(packages)
    return module


def _notebook_code(path: Path) -> str:
    """Its code cells end to end, with each magic or shell command made to do nothing."""
    cells = read_notebook(path)["cells"]
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    in_python = [each for each in sources if not re.match(r"\s*%%(?!time\b|capture\b)", each)]
    return re.sub(r"(?m)^([ \t]*)(%%?[a-z]\w+|!\w).*", r"\1pass", "\n".join(in_python))


def _never_returns(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.ClassDef() | ast.If():
            return False
        case ast.While(test=ast.Constant(value=True | 1)):
            if not any(isinstance(node, ast.Break) for node in ast.walk(statement)):
                return True
    return bool(_WINDOW_LOOP.search(ast.unparse(statement)))


def _comes_from_a_game(error: BaseException) -> bool:
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, AskedForInput | SystemExit | EOFError) or library in _SCREEN_LIBRARIES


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

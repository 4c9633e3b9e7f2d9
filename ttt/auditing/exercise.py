"""What each function of the CS50 exercise must do, checked on one board in the child process."""

from contextlib import suppress
from typing import Any

from ttt.auditing.conventions import Convention
from ttt.auditing.loading import Loaded
from ttt.auditing.subject import Question, Subject, shown
from ttt.board import Board
from ttt.notation import cell_at
from ttt.rules import VALUES

HELPERS = ("initial_state", "player", "actions", "result", "winner", "terminal", "utility")
_WRONG = "gives a wrong answer"
_OFF_BOARD = dict.fromkeys([(-1, 2), (0, -1)], "accepts a negative cell")
_OFF_BOARD |= dict.fromkeys([(3, 0), (0, 3)], "accepts a cell off the board")


class Exercise(Subject):
    def __init__(self, loaded: Loaded) -> None:
        super().__init__(loaded)
        self.marks = {side: getattr(self.module, side, side) for side in "XO"}
        empty = getattr(self.module, "EMPTY", None)
        self.way = Convention("grid", (self.marks["X"], self.marks["O"]), empty)

    def examine(self, question: Question) -> None:
        board = question.board

        def returned() -> Any:
            return self.call(getattr(self.module, question.kind), board, self.way)

        match question.kind:
            case "initial_state":
                self.check_the_constants()
                self.expect(self.module.initial_state(), self.grid(board))
            case "player" if board.outcome:
                returned()  # the exercise's runner calls it, and takes any value
            case "player":
                self.expect(returned(), self.marks[board.turn])
            case "actions":
                self.check_actions(returned(), board)
            case "result":
                self.check_result(board)
            case "winner":
                self.expect(returned(), self.marks.get(board.outcome or ""))
            case "terminal":
                self.expect(returned(), board.outcome is not None)
            case "utility":
                self.expect(returned(), VALUES[board.outcome or ""])
            case "minimax":
                self.expect(returned(), None, "returns a move on a finished board")
            case "move":
                super().examine(question._replace(convention=self.way))

    def read(self, returned: Any, board: Board, way: Convention) -> object:
        move = super().read(returned, board, way)
        if not isinstance(returned, tuple) or cell_at(returned, board.rules) is None:
            detail = f"returned {shown(returned)}, which is not a tuple of two"
            self.note("does not return (row, col)", detail)
        return move

    def check_the_constants(self) -> None:
        """The exercise's runner reads all three, and writes X and O on the screen."""
        missing = [name for name in ("X", "O", "EMPTY") if not hasattr(self.module, name)]
        if missing:
            self.note("lacks a constant", f"the runner needs {', '.join(missing)}")
        elif not all(isinstance(mark, str) for mark in self.marks.values()):
            self.note("has marks that are not text", "the runner cannot draw them")

    def check_actions(self, actions: Any, board: Board) -> None:
        if not isinstance(actions, set | frozenset):
            self.note("does not return a set", f"returned a {type(actions).__name__}")
        legal = {divmod(cell, board.rules.cols) for cell in board.legal_moves}
        self.expect({tuple(a) if isinstance(a, list) else a for a in actions or ()}, legal)

    def check_result(self, board: Board) -> None:
        taken = {}
        for cell in range(board.rules.cells):
            action = divmod(cell, board.rules.cols)
            if cell in board.legal_moves:
                after = self.call(self.module.result, board, self.way, action)
                self.expect(after, self.grid(board.play(cell)), given=f"for {action}, ")
            else:
                taken[action] = "accepts a taken cell"
        for action, problem in (taken | _OFF_BOARD).items():
            with suppress(Exception):  # the exercise asks for an exception, of any kind
                self.module.result(self.grid(board), action)
                self.note(problem, f"{action} raised no exception")

    def grid(self, board: Board) -> Any:
        return self.way.arguments(board)[0]

    def expect(self, got: Any, right: Any, problem: str = _WRONG, given: str = "") -> None:
        if got != right:
            self.note(problem, f"{given}returned {shown(got)}, not {shown(right)}")

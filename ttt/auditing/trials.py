"""A program's answers on the probes in one convention, and what they show."""

from dataclasses import dataclass, field, replace

from ttt.auditing.conventions import Convention, readings
from ttt.auditing.probes import Probes
from ttt.auditing.subject import Answer
from ttt.board import Board
from ttt.rules import SIDES

MOSTLY = 0.8  # of the probes; a real program may have a real fault on the rest


@dataclass
class Trial:
    convention: Convention
    probes: Probes
    answers: dict[Board, Answer] = field(default_factory=dict)

    def moves(self, board: Board) -> set[int]:
        """None of them if it gave no legal move."""
        answer = self.answers.get(board, Answer({}))
        if self.convention.reading is None:
            return set(answer.moves[0]) if answer.moves else set()
        cell = self.convention.reading.cell(answer.parts, board.rules)
        return {each for each in board.legal_moves if each == cell}

    def asked(self, side: str | None = None) -> list[Board]:
        return [board for board in self.answers if side in (None, board.turn)]

    def failures(self, side: str | None = None) -> list[Board]:
        return [board for board in self.asked(side) if not self.moves(board)]

    def in_each_reading(self) -> list["Trial"]:
        """The same answers, in every way that a move could be read from them."""
        sizes = sorted({len(answer.parts) for answer in self.answers.values()})
        ways = [None, *(reading for size in sizes for reading in readings(size))]
        return [replace(self, convention=self.convention._replace(reading=way)) for way in ways]

    def legal_sides(self) -> list[str]:
        """Those as which it has not yet failed too often."""
        allowed = {side: int((1 - MOSTLY) * len(self._telling(side))) for side in SIDES}
        sides = [side for side in SIDES if self._telling(side)]
        return [side for side in sides if len(self.failures(side)) <= allowed[side]]

    def score(self, side: str | None = None) -> int:
        """On how many telling positions it finds the right move."""
        return sum(
            self.moves(board) == {self.probes.telling[board]} for board in self._telling(side)
        )

    def plays_well(self) -> bool:
        """On one side at least."""
        return any(self.score(side) >= MOSTLY * len(self._telling(side)) > 0 for side in SIDES)

    def own_side(self) -> str | None:
        """The side whose win it takes when both have one, whoever is to move."""
        telling, races, _ = self.probes
        if {board.turn for board in races} != set(SIDES):
            return None
        for side in SIDES:
            wins = {
                board: telling[board] if board.turn == side else races[board] for board in races
            }
            if all(self.moves(board) == {cell} for board, cell in wins.items()):
                return side
        return None

    def example(self, board: Board) -> str:
        given = ", ".join(map(repr, self.convention.arguments(board))).replace("\n", " ")
        if moves := self.moves(board):
            reading = f", read as {self.convention.reading}" if self.convention.reading else ""
            return f"  Given {given}, it plays cell {min(moves)}{reading}."
        problem, detail = next(iter(self.answers[board].problems.items()), ("gives no move", ""))
        return f"  Given {given}, it {problem}: {detail}"

    def _telling(self, side: str | None) -> list[Board]:
        return [board for board in self.probes.telling if side in (None, board.turn)]

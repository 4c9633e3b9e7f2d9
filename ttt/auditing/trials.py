"""A program's answers on the probes in one convention, and what they show."""

from dataclasses import dataclass, field, replace

from ttt.auditing.conventions import Convention, readings
from ttt.auditing.probes import Probes, winning_cells
from ttt.auditing.subject import Answer
from ttt.board import Board
from ttt.rules import SIDES

# Shares of the probes. A real program may have a real fault on a few.
_GOOD_SCORE = 0.8
_ILLEGAL_AT_MOST = 0.2


@dataclass
class Trial:
    way: Convention
    probes: Probes
    answers: dict[Board, Answer] = field(default_factory=dict)

    def moves(self, board: Board) -> set[int]:
        """Empty if it gave no legal move."""
        answer = self.answers.get(board, Answer())
        if self.way.reading is None:
            return set(answer.moves[0]) if answer.moves else set()
        return set(board.legal_moves) & {self.way.reading.cell(answer.parts, board.rules)}

    def in_each_reading(self) -> list["Trial"]:
        """The same answers, in every way that a move could be read from them."""
        sizes = sorted({len(answer.parts) for answer in self.answers.values()})
        ways = [None, *(reading for size in sizes for reading in readings(size))]
        return [replace(self, way=self.way._replace(reading=reading)) for reading in ways]

    def failures(self, *sides: str) -> list[Board]:
        return [board for board in self.answers if board.turn in sides and not self.moves(board)]

    def has_stalled(self) -> bool:
        return any(answer.has_stalled for answer in self.answers.values())

    def is_legal_as(self, side: str) -> bool:
        """Whether few of its moves are illegal. Telling positions still to come count as legal."""
        boards = [board for board in {*self.probes.telling, *self.answers} if board.turn == side]
        return len(self.failures(side)) <= _ILLEGAL_AT_MOST * len(boards)

    def score(self, side: str | None = None) -> float:
        """The share of the telling positions on which it finds the right move."""
        telling = self.probes.telling
        boards = [board for board in telling if side in (None, board.turn)]
        return sum(self.moves(board) == {telling[board]} for board in boards) / max(len(boards), 1)

    def plays_well(self) -> bool:
        return any(self.score(side) >= _GOOD_SCORE for side in SIDES)

    def own_side(self) -> str | None:
        """The side whose win it takes when both have one, whoever is to move."""
        races = self.probes.races
        if {board.turn for board in races} == set(SIDES):
            for side in SIDES:
                if all(self.moves(board) == winning_cells(board, side) for board in races):
                    return side
        return None

    def example(self, board: Board) -> str:
        given = ", ".join(map(repr, self.way.arguments(board))).replace("\n", " ")
        if moves := self.moves(board):
            reading = f", read as {self.way.reading}" if self.way.reading else ""
            return f"  Given {given}, it plays cell {min(moves)}{reading}."
        problem, detail = next(iter(self.answers[board].problems.items()), ("gives no move", ""))
        return f"  Given {given}, it {problem}: {detail}"

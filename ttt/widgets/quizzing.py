"""The quiz: positions in which exactly one move does not lose."""

from functools import cache
from itertools import accumulate, zip_longest
from random import Random

from ttt.board import Board
from ttt.output import svg
from ttt.output.wording import cell_words
from ttt.players import win_or_block
from ttt.positions import generate_positions, solve
from ttt.widgets.refuting import best_play, line_words
from ttt.widgets.view import View

LIVES = 3
WARM_UPS = 2


class Quiz(View):
    template = "quiz.html"

    def __init__(self, seed: int, questions: int) -> None:
        self.pool = _one_way_boards()
        self.random, self.questions = Random(seed), min(questions, len(self.pool))
        self.on_restart("")
        super().__init__()

    @property
    def board(self) -> Board:
        """The position being asked."""
        return self.boards[self.place]

    @property
    def is_over(self) -> bool:
        return bool(self.feedback) and (not self.lives or self.place + 1 == self.questions)

    def on_restart(self, _: str) -> None:
        shuffled = [Board(text) for text in self.random.sample(self.pool, len(self.pool))]
        blocks = [board for board in shuffled if _is_a_block(board)]
        deep = _varied([board for board in shuffled if not _is_a_block(board)])
        deep = deep[: self.questions - min(WARM_UPS, self.questions // 2)]
        warm_ups = blocks[: self.questions - len(deep)]
        self.boards = sorted(warm_ups + deep, key=lambda board: (board in deep, -board.ply))
        self.place, self.score, self.lives, self.feedback = 0, 0, LIVES, ""
        self.losing_line: list[int] = []

    def on_play(self, cell: str) -> None:
        after = self.board.play(int(cell))
        if self.feedback:
            return
        if int(cell) in self.answer():
            self.score += 1
            self.feedback = f"✓ Right: only cell {cell} holds the draw."
        else:
            self.lives -= 1
            self.losing_line = [int(cell), *best_play(after)]
            self.feedback = (
                f"✗ After cell {cell}, {line_words(after, self.losing_line[1:])}. "
                f"The safe move was cell {cell_words(self.answer())}."
            )

    def on_next(self, _: str) -> None:
        if self.feedback and not self.is_over:
            self.place, self.feedback, self.losing_line = self.place + 1, "", []

    def answer(self) -> tuple[int, ...]:
        return solve(self.board).best_moves

    def instruction(self) -> str:
        if self.is_over:
            ending = "Finished" if self.lives else "Out of lives"
            return f"{ending}: {self.score} of {self.place + 1} right."
        number = f"Question {self.place + 1} of {self.questions}"
        advice = "" if _is_a_block(self.board) else " Nothing needs blocking yet, so look ahead."
        return f"{number}. Click the only safe move for {self.board.turn}.{advice}"

    def refutation(self) -> list[tuple[str, str]]:
        """After a wrong answer, a picture and a caption for each move of the line that loses."""
        boards = accumulate(self.losing_line, Board.play, initial=self.board)
        return [
            (
                svg.picture(board.rules, str(board.play(cell)), cell_size=24, highlight=[cell]),
                f"{board.turn} plays {cell}",
            )
            for board, cell in zip(boards, self.losing_line, strict=False)
        ]

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board.rules, str(self.board), cell_size=60), self.instruction()


@cache
def _one_way_boards() -> list[str]:
    positions = generate_positions()
    one_way = (positions["best_moves"].str.len() == 1) & (positions["value"] == 0)
    return positions.loc[one_way & (positions["ply"] <= 6), "board"].tolist()


def _is_a_block(board: Board) -> bool:
    return len(win_or_block(board)) == 1


def _varied(boards: list[Board]) -> list[Board]:
    """Reordered, so that a position comes again turned or mirrored only after all the others."""
    alike: dict[Board, list[Board]] = {}
    for board in boards:
        alike.setdefault(board.canonical(), []).append(board)
    return [board for each in zip_longest(*alike.values()) for board in each if board is not None]

"""The game-tree lesson: grow a tree by hand, then a quiz on finding the safe move."""

from functools import cache
from itertools import accumulate, zip_longest
from random import Random

from ttt.board import Board, BoardLike
from ttt.errors import require_choice, require_whole
from ttt.output import svg
from ttt.output.wording import cell_words, result_words
from ttt.players import win_or_block
from ttt.positions import generate_positions, solve
from ttt.rules import OUTCOMES, SIDES, VALUES
from ttt.search.traced import Node, grow
from ttt.widgets.view import TEACHING_BOARD, TreeDrawing, View

LIVES = 3
WARM_UPS = 2


def tree_lesson(board: BoardLike = TEACHING_BOARD) -> "TreeLesson":
    """Bet on a move, grow the tree node by node, mark its endings, and pick the safe move.

    >>> lesson = ttt.widgets.tree_lesson()
    >>> lesson.act("play", 7)
    >>> lesson.stage
    'grow'
    """
    return TreeLesson(Board(board))


def quiz(seed: int = 0, questions: int = 8) -> "Quiz":
    """Find the one move that does not lose, first by blocking and then by looking ahead.

    There are three lives. `questions` is how many to ask, and the same `seed` gives the same ones.

    >>> ttt.widgets.quiz(seed=1).lives
    3
    """
    require_whole("questions", questions, 1)
    return Quiz(seed, questions)


class TreeLesson(View):
    template = "lesson.html"
    outcomes = OUTCOMES

    def __init__(self, board: Board) -> None:
        self.board, self.tree = board, grow(board, "minimax", solve)
        self.rival = SIDES[board.turn == "X"]
        self.nodes = list(self.tree.root.walk())
        if not any(self._losses(child) == 0 for child in self.tree.root.children):
            raise ValueError(
                f"the lesson needs a move after which {self.rival} can never win; {board} has none"
            )
        self.drawing = TreeDrawing(self.tree, 76, 26, 56)
        self.on_restart("")
        super().__init__()

    @property
    def stage(self) -> str:
        """One of "bet", "grow", "mark", "pick" and "done"."""
        due = {
            "bet": self.bet is None,
            "grow": len(self.shown) < len(self.nodes),
            "mark": len(self.marked) < len(self.tree.leaves),
            "pick": not self.solved,
        }
        return next((stage for stage, is_due in due.items() if is_due), "done")

    def instruction(self) -> str:
        grown = f"{len(self.shown)} of {len(self.nodes)} nodes."
        return {
            "bet": f"Step 1 of 4. You are {self.board.turn}. Bet on the best move: click a cell.",
            "grow": f"Step 2 of 4. Grow the tree: click each + to add a move. {grown}",
            "mark": "Step 3 of 4. Who won? Mark each ending: X, O or draw.",
            "pick": f"Step 4 of 4. Which move never lets {self.rival} win? Click it.",
            "done": "You have solved the position.",
        }[self.stage]

    def on_restart(self, _: str) -> None:
        self.bet: int | None = None
        self.shown, self.marked = [self.tree.root], set[Node]()
        self.picked: Node | None = None
        self.mismarked: Node | None = None
        self.solved, self.feedback = False, ""

    def on_play(self, cell: str) -> None:
        self.board.play(int(cell))
        if self.stage == "bet":
            self.bet, self.feedback = int(cell), f"You bet on cell {cell}. The tree will tell."
        elif self.stage == "pick":
            self.picked = self._branch(int(cell))
            self.solved = not self._losses(self.picked)
            self.feedback = f"✗ Not that one: cell {cell} {self._fate(self.picked)}."
            if self.solved:
                self.feedback = f"✓ Right: below cell {cell}, {self.rival} never wins. "
                is_same = self.bet == int(cell)
                fate = "was right" if is_same else self._fate(self._branch(self.bet))
                self.feedback += f"Your bet on cell {self.bet} {fate}."

    def on_grow(self, index: str) -> None:
        self.shown += self.hidden_below(self.nodes[int(index)])[:1]
        self.feedback = ""

    def on_mark(self, choice: str) -> None:
        index, outcome = choice.split()
        require_choice("outcome", outcome, OUTCOMES)
        leaf = self.nodes[int(index)]
        if outcome == leaf.state.outcome:
            self.marked.add(leaf)
            lines = "".join(f", {line}" for line in leaf.state.winning_lines)
            self.feedback = f"✓ Right: {result_words(VALUES[outcome])}{lines}."
            if self.stage == "pick":  # or this "Right" would seem to judge the next click
                self.feedback = ""
        else:
            self.feedback = f"✗ Not {outcome}. Look for a completed line, and whose it is."
            self.mismarked = leaf

    def hidden_below(self, node: Node) -> list[Node]:
        return [child for child in node.children if child not in self.shown]

    def picture(self) -> str:
        labels = {leaf: [f"✓ {result_words(VALUES[leaf.state.outcome])}"] for leaf in self.marked}
        bold = [self.mismarked] if self.mismarked and self.mismarked not in self.marked else []
        if self.picked and self.solved:
            bold, labels[self.picked] = [self.picked], ["✓ safe"]
        elif self.picked:
            path = (*self.picked.path, *self._losing_line(self.picked))
            bold = [node for node in self.nodes[1:] if node.path == path[: node.depth]]
            labels[self.picked] = ["✗ not safe"]
        depths = range(min(max(node.depth for node in self.shown) + 1, self.tree.levels - 1))
        rows = [f"{SIDES[(self.board.ply + depth) % 2]}'s turn" for depth in depths]
        return self.drawing.svg(self.shown, rows, labels=labels, bold=bold)

    def cell_notes(self) -> dict[int, str]:
        notes = {} if self.bet is None else {self.bet: "bet"}
        return notes | {self.picked.path[0]: "safe"} if self.picked and self.solved else notes

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board.rules, str(self.board), cell_size=60), self.instruction()

    def _branch(self, cell: int | None) -> Node:
        return next(child for child in self.tree.root.children if child.path == (cell,))

    def _fate(self, branch: Node) -> str:
        if not self._losses(branch):
            return "was safe too"
        line = line_words(branch.state, self._losing_line(branch))
        if self._is_lost(branch):
            return f"loses by force: {line}"
        return f"need not lose, but it can: {line}"

    def _losing_line(self, branch: Node) -> list[int]:
        if self._is_lost(branch):
            return best_play(branch.state)
        return next(list(n.path[1:]) for n in branch.walk() if n.state.outcome == self.rival)

    def _is_lost(self, branch: Node) -> bool:
        return solve(branch.state).value == VALUES[self.rival]

    def _losses(self, branch: Node) -> int:
        return sum(node.state.outcome == self.rival for node in branch.walk())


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


def best_play(board: Board) -> list[int]:
    """The rest of the game. The loser still blocks, as a person would, when nothing helps."""
    line = []
    while not board.outcome:
        fastest = solve(board).fastest_moves
        line.append(next((cell for cell in win_or_block(board) if cell in fastest), fastest[0]))
        board = board.play(line[-1])
    return line


def line_words(board: Board, line: list[int]) -> str:
    """Such as "O plays 2, X plays 5, O plays 6 and wins"."""
    plays = []
    for cell in line:
        plays.append(f"{board.turn} plays {cell}")
        mover, board = board.turn, board.play(cell)
    if not plays:
        return f"{board.outcome} has won"
    return ", ".join(plays) + (" and wins" if board.outcome == mover else " and loses")

"""The game-tree lesson: grow a tree by hand, then a quiz on finding the safe move."""

from random import Random

from ttt.board import Board, BoardLike
from ttt.errors import require_choice, require_whole
from ttt.output import svg
from ttt.output.wording import cell_words, result_words
from ttt.positions import generate_positions, solve
from ttt.rules import OUTCOMES, SIDES, VALUES
from ttt.search.traced import Node, grow
from ttt.widgets.drawing import TreeDrawing
from ttt.widgets.examples import TEACHING_BOARD
from ttt.widgets.view import View

LIVES = 3


def tree_lesson(board: BoardLike = TEACHING_BOARD) -> "TreeLesson":
    """Bet on a move, grow the tree node by node, mark its endings, and pick the safe move.

    >>> lesson = ttt.widgets.tree_lesson()
    >>> lesson.act("play", 7)
    >>> lesson.stage
    'grow'
    """
    return TreeLesson(Board(board))


def quiz(seed: int = 0, questions: int = 8) -> "Quiz":
    """Find the one move that does not lose, in positions that get harder. Three lives.

    `questions` is how many to ask, and the same `seed` gives the same ones.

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
        self.drawing = TreeDrawing(self.tree, 118, 26)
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
            "grow": f"Step 2 of 4. Grow the tree: each + adds one move. {grown}",
            "mark": "Step 3 of 4. Mark each ending: X, O or draw.",
            "pick": f"Step 4 of 4. Click the move after which {self.rival} can never win.",
            "done": "You have solved the position.",
        }[self.stage]

    def on_restart(self, _: str) -> None:
        self.bet: int | None = None
        self.shown, self.marked = [self.tree.root], set[Node]()
        self.solved, self.feedback = False, ""

    def on_play(self, cell: str) -> None:
        self.board.play(int(cell))
        if self.stage == "bet":
            self.bet, self.feedback = int(cell), f"You bet on cell {cell}. The tree will tell."
        elif self.stage == "pick":
            branch = next(child for child in self.tree.root.children if child.path == (int(cell),))
            self.solved = not self._losses(branch)
            bet_is_safe = not self._losses(
                next(c for c in self.tree.root.children if c.path == (self.bet,))
            )
            self.feedback = (
                f"✓ Right: below cell {cell}, {self.rival} never wins. "
                f"Your bet on cell {self.bet} was {'safe too' if bet_is_safe else 'a risk'}."
                if self.solved
                else f"✗ Not that one: below cell {cell} there is an ending that {self.rival} wins."
            )

    def on_grow(self, index: str) -> None:
        self.shown += self.hidden_below(self.nodes[int(index)])[:1]

    def on_mark(self, choice: str) -> None:
        index, outcome = choice.split()
        require_choice("outcome", outcome, OUTCOMES)
        leaf = self.nodes[int(index)]
        if outcome == leaf.state.outcome:
            self.marked.add(leaf)
            lines = "".join(f", {line}" for line in leaf.state.winning_lines)
            self.feedback = f"✓ Right: {result_words(VALUES[outcome])}{lines}."
        else:
            self.feedback = f"✗ Not {outcome}. Look for a completed line, and whose it is."

    def hidden_below(self, node: Node) -> list[Node]:
        return [child for child in node.children if child not in self.shown]

    def picture(self) -> str:
        labels = {leaf: [f"✓ {result_words(VALUES[leaf.state.outcome])}"] for leaf in self.marked}
        labels |= {
            node: [f"cell {node.path[0]}"]
            for node in self.tree.root.children
            if self.stage in ("pick", "done")
        }
        return self.drawing.svg(self.shown, labels=labels)

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board.rules, str(self.board), cell_size=60), self.instruction()

    def _losses(self, branch: Node) -> int:
        return sum(node.state.outcome == self.rival for node in branch.walk())


class Quiz(View):
    template = "quiz.html"

    def __init__(self, seed: int, questions: int) -> None:
        positions = generate_positions()
        one_way = (positions["best_moves"].str.len() == 1) & (positions["value"] == 0)
        self.pool = positions.loc[one_way & positions["ply"].between(2, 6), "board"].tolist()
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
        drawn = map(Board, self.random.sample(self.pool, self.questions))
        self.boards = sorted(drawn, key=lambda board: -board.ply)
        self.place, self.score, self.lives, self.feedback = 0, 0, LIVES, ""

    def on_play(self, cell: str) -> None:
        after = self.board.play(int(cell))
        if self.feedback:
            return
        if int(cell) in self.answer():
            self.score += 1
            self.feedback = f"✓ Right: only cell {cell} holds the draw."
        else:
            self.lives -= 1
            punishment = solve(after).fastest_moves[0]
            self.feedback = (
                f"✗ After cell {cell}, {after.turn} plays {punishment} and wins. "
                f"The safe move was {cell_words(self.answer())}."
            )

    def on_next(self, _: str) -> None:
        if self.feedback and not self.is_over:
            self.place, self.feedback = self.place + 1, ""

    def answer(self) -> tuple[int, ...]:
        return solve(self.board).best_moves

    def instruction(self) -> str:
        if self.is_over:
            ending = "Finished" if self.lives else "Out of lives"
            return f"{ending}: {self.score} of {self.questions} right."
        number = f"Question {self.place + 1} of {self.questions}"
        return f"{number}. Find the safe move for {self.board.turn}."

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board.rules, str(self.board), cell_size=60), self.instruction()

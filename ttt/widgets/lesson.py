"""The game-tree lesson: grow a tree by hand, then a quiz on finding the safe move."""

from ttt.board import Board, BoardLike
from ttt.errors import require_choice, require_whole
from ttt.output import svg
from ttt.output.wording import result_words
from ttt.positions import solve
from ttt.rules import OUTCOMES, SIDES, VALUES
from ttt.search.traced import Node, grow
from ttt.widgets.drawing import TreeDrawing
from ttt.widgets.examples import TEACHING_BOARD
from ttt.widgets.quizzing import Quiz
from ttt.widgets.refuting import best_play, line_words
from ttt.widgets.view import View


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

"""The game-tree lesson: grow a tree by hand, then a quiz on finding the safe move."""

from collections import Counter
from functools import cache
from random import Random
from typing import Any

from ttt.board import Board, BoardLike
from ttt.errors import require_choice, require_whole
from ttt.output import svg
from ttt.output.wording import result_words
from ttt.players import fastest, win_or_block
from ttt.positions import generate_positions, solve
from ttt.rules import OUTCOMES, SIDES, STANDARD, VALUES
from ttt.search.traced import Node, grow
from ttt.widgets.facts import about
from ttt.widgets.tree_picture import TreePicture
from ttt.widgets.view import TEACHING_BOARD, View, packed

LIVES = 3
WARM_UPS = 2
_QUESTIONS_AHEAD = 40  # in all the rounds; after the last, "New quiz" starts again at the first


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
    """`shown` and `marked` hold places in `nodes`; `bet` and `picked` are cells."""

    heading, kept = "Grow a game tree", ("bet", "shown", "marked", "picked")

    def __init__(self, board: Board) -> None:
        self.board, self.tree = board, grow(board, "minimax", solve)
        self.rival, self.nodes = SIDES[board.turn == "X"], list(self.tree.root.walk())
        self.branches = {each.path[0]: self._branch(each) for each in self.tree.root.children}
        self.safe = [cell for cell, branch in self.branches.items() if branch["is_safe"]]
        if not self.safe:
            needed = f"a move after which {self.rival} can never win"
            raise ValueError(f"the lesson needs {needed}; {board} has none")
        self.instructions = {
            "bet": f"Step 1 of 4. You are {board.turn}. Bet on the best move: click a cell.",
            "grow": "Step 2 of 4. Click each + to add a move. Each board in a tree is a “node”:",
            "mark": "Step 3 of 4. Who won? Mark each ending: X, O or draw.",
            "pick": f"Step 4 of 4. Which move never lets {self.rival} win? Click it.",
            "done": "You have solved the position.",
        }
        picture = TreePicture(self.tree, 64, 18, 72)
        rows = [f"{SIDES[(board.ply + n) % 2]}'s turn" for n in range(self.tree.levels - 1)]
        facts = {name: getattr(self, name) for name in ("rival", "branches", "instructions")}
        facts |= {"rules": about(board.rules), "picture": picture.svg(rows), "width": picture.width}
        facts["nodes"] = [self._node(each) | picture.places(each) for each in self.nodes]
        self.on_restart("")
        super().__init__("lesson", packed(facts))

    @property
    def stage(self) -> str:
        """One of "bet", "grow", "mark", "pick" and "done"."""
        due = {
            "bet": self.bet is None,
            "grow": len(self.shown) < len(self.nodes),
            "mark": len(self.marked) < len(self.tree.leaves),
            "pick": self.picked not in self.safe,
        }
        return next((stage for stage, is_due in due.items() if is_due), "done")

    def on_restart(self, _: str) -> None:
        self.bet: int | None = None
        self.picked: int | None = None
        self.shown, self.marked = [0], list[int]()

    def on_play(self, cell: str) -> None:
        self.board.play(int(cell))
        if self.stage in ("bet", "pick"):
            setattr(self, "bet" if self.bet is None else "picked", int(cell))

    def on_grow(self, place: str) -> None:
        children = map(self.nodes.index, self.nodes[int(place)].children)
        self.shown += [child for child in children if child not in self.shown][:1]

    def on_mark(self, choice: str) -> None:
        place, outcome = choice.split()
        require_choice("outcome", outcome, OUTCOMES)
        if outcome == self.nodes[int(place)].state.outcome:
            self.marked = sorted({*self.marked, int(place)})

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board, cell_size=60), self.instructions[self.stage]

    def _node(self, node: Node) -> dict[str, Any]:
        outcome, children = node.state.outcome, [*map(self.nodes.index, node.children)]
        ending = {"outcome": outcome, "result": outcome and result_words(VALUES[outcome])}
        return ending | {"marks": str(node.state), "path": node.path, "children": children}

    def _branch(self, top: Node) -> dict[str, Any]:
        """How a first move turns out, and the nodes of a line that shows it."""
        losses = [list(each.path[1:]) for each in top.walk() if each.state.outcome == self.rival]
        line, fate = [], "was safe too"
        if solve(top.state).value == VALUES[self.rival]:
            line = best_play(top.state)
            fate = f"loses by force: {line_words(top.state, line)}"
        elif losses:
            line, fate = losses[0], f"need not lose, but it can: {line_words(top.state, losses[0])}"
        nodes = [each for each in top.walk() if each.path[1:] == (*line[: each.depth - 1],)]
        return {"is_safe": not losses, "fate": fate, "line": [*map(self.nodes.index, nodes)]}


class Quiz(View):
    """`answers` has a cell for each question that has been answered."""

    heading, kept = "Find the safe move", ("round", "place", "answers")

    def __init__(self, seed: int, questions: int) -> None:
        random, self.questions = Random(seed), min(questions, len(_safe_moves()))
        rounds = range(max(_QUESTIONS_AHEAD // self.questions, 1))
        self.rounds = [_drawn(random, self.questions) for _ in rounds]
        self.round, self.place, self.answers = 0, 0, list[int]()
        asked = [[self._question(*each) for each in enumerate(boards)] for boards in self.rounds]
        facts = {"rules": about(STANDARD), "rounds": asked, "all_lives": LIVES}
        super().__init__("quiz", packed(facts))

    @property
    def boards(self) -> list[Board]:
        return self.rounds[self.round]

    @property
    def board(self) -> Board:
        """The position being asked."""
        return self.boards[self.place]

    @property
    def score(self) -> int:
        return sum(_safe_moves()[self.boards[n]] == cell for n, cell in enumerate(self.answers))

    @property
    def lives(self) -> int:
        return LIVES - len(self.answers) + self.score

    @property
    def is_over(self) -> bool:
        return not self.lives or len(self.answers) == self.questions

    def on_restart(self, _: str) -> None:
        self.round, self.place, self.answers = (self.round + 1) % len(self.rounds), 0, []

    def on_play(self, cell: str) -> None:
        self.board.play(int(cell))
        self.answers += [int(cell)] if len(self.answers) == self.place else []

    def on_next(self, _: str) -> None:
        self.place = self.place if self.is_over else len(self.answers)

    def still(self) -> tuple[str, str]:
        task = self._question(self.place, self.board)["task"]
        return svg.picture(self.board, cell_size=60), task

    def _question(self, place: int, board: Board) -> dict[str, Any]:
        safe, replies = _safe_moves()[board], {}
        for cell in (cell for cell in board.legal_moves if cell != safe):
            line = [cell, *best_play(board.play(cell))]
            loss = f"After cell {cell}, {line_words(board.play(cell), line[1:])}."
            replies[cell] = {"line": line, "words": f"✗ {loss} The safe move was cell {safe}."}
        why, advice = "Any other move loses by force", " Nothing needs blocking yet, so look ahead."
        if _is_a_block(board):
            [threat, *_] = board.play(line[0]).play(safe).winning_lines
            why, advice = f"It blocks the {threat}", ""
        praise = f"✓ Right: only cell {safe} holds the draw."
        replies[safe] = {"line": line, "words": f"{praise} {why}. {loss}"}
        number = f"Question {place + 1} of {self.questions}."
        task = f"{number} Click the only safe move for {board.turn}.{advice}"
        return {"marks": str(board), "safe": safe, "task": task, "replies": replies}


@cache
def _safe_moves() -> dict[Board, int]:
    """The positions where one move alone holds the draw."""
    positions = generate_positions().query("value == 0 and ply <= 6")
    pairs = zip(positions["board"], positions["best_moves"], strict=True)
    return {Board(marks): int(best[0]) for marks, best in pairs if len(best) == 1}


@cache
def _is_a_block(board: Board) -> bool:
    return len(win_or_block(board)) == 1


def _drawn(random: Random, count: int) -> list[Board]:
    """Blocks first. No answer comes again before it must, nor then a position, however turned."""
    safe, boards, used = _safe_moves(), list[Board](), Counter[Board | int]()
    left = random.sample(list(safe), len(safe))
    while len(boards) < count:
        wants_a_block = len(boards) < min(WARM_UPS, count // 2)
        fitting = [each for each in left if _is_a_block(each) == wants_a_block] or left
        boards.append(min(fitting, key=lambda each: (used[safe[each]], used[each.canonical()])))
        used.update([boards[-1].canonical(), safe[boards[-1]]])
        left.remove(boards[-1])
    return sorted(boards, key=lambda board: (not _is_a_block(board), -board.ply))


@cache
def best_play(board: Board) -> list[int]:
    """The rest of the game. The loser still blocks, as a person would, when nothing helps."""
    if board.outcome:
        return []
    best = [*fastest(board)]
    cell = next((cell for cell in win_or_block(board) if cell in best), best[0])
    return [cell, *best_play(board.play(cell))]


def line_words(board: Board, line: list[int]) -> str:
    """Such as "O plays 2, X plays 5, O plays 6 and wins"."""
    plays = []
    for cell in line:
        plays.append(f"{board.turn} plays {cell}")
        mover, board = board.turn, board.play(cell)
    if not plays:
        return f"{board.outcome} has won"
    return ", ".join(plays) + (" and wins" if board.outcome == mover else " and loses")

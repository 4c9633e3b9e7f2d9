"""The game-tree lesson: grow a tree by hand, then a quiz on finding the safe move."""

from collections import Counter
from functools import cache
from random import Random
from typing import Any

from ttt.board import Board, BoardLike
from ttt.display import svg
from ttt.display.wording import result_words
from ttt.errors import require_whole
from ttt.notation import swap_marks
from ttt.players import fastest, win_or_block
from ttt.positions import generate_positions, solve
from ttt.rules import SIDES, STANDARD, VALUES
from ttt.search.traced import Node, grow
from ttt.widgets.facts import about
from ttt.widgets.tree_picture import TreePicture
from ttt.widgets.view import TEACHING_BOARD, View, compressed

LIVES = 3
WARM_UPS = 2
_QUESTIONS_AHEAD = 40  # in all the rounds; after the last, "New quiz" starts again at the first


def tree_lesson(board: BoardLike = TEACHING_BOARD) -> "TreeLesson":
    """Bet on a move, grow the tree node by node, mark its endings, and pick the safe move.

    >>> ttt.widgets.tree_lesson("XXOO.XO..").board
    Board('XXOO.XO..')
    """
    return TreeLesson(Board(board))


def quiz(seed: int = 0, questions: int = 8) -> "Quiz":
    """Find the one move that does not lose, first by blocking and then by looking ahead.

    There are three lives. `questions` is how many to ask, and the same `seed` gives the same ones.

    After 40 questions, *New quiz* starts on the same ones again.

    >>> len(ttt.widgets.quiz(seed=1, questions=5).boards)
    5
    """
    require_whole("questions", questions, 1)
    return Quiz(seed, questions)


class TreeLesson(View):
    heading = "Grow a game tree"

    def __init__(self, board: Board) -> None:
        tree = grow(board, "minimax", solve)
        self.board = board
        self.rival = swap_marks(board.turn)
        self.nodes = list(tree.root.walk())
        branches = {child.path[0]: self._branch(child) for child in tree.root.children}
        if not any(branch["is_safe"] for branch in branches.values()):
            needed = f"a move after which {self.rival} can never win"
            raise ValueError(f"the lesson needs {needed}; {board} has none")
        self.instructions = {
            "bet": f"Step 1 of 4. You are {board.turn}. Bet on the best move: click a cell.",
            "grow": "Step 2 of 4. Click each + to add a move. Each board in a tree is a “node”:",
            "mark": "Step 3 of 4. Who won? Mark each ending: X, O or draw.",
            "pick": f"Step 4 of 4. Which move never lets {self.rival} win? Click it.",
            "done": "You have solved the position.",
        }
        picture = TreePicture(tree, column=64, room_under=34, names_moves=True)
        turns = [f"{SIDES[(board.ply + depth) % 2]}'s turn" for depth in range(tree.levels - 1)]
        facts = {
            "rules": about(board.rules),
            "rival": self.rival,
            "branches": branches,
            "instructions": self.instructions,
            "nodes": [self._node(node) | picture.places(node) for node in self.nodes],
            **picture.facts(turns),
        }
        super().__init__("lesson", compressed(facts))

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board, cell_size=60), self.instructions["bet"]

    def _node(self, node: Node) -> dict[str, Any]:
        outcome = node.state.outcome
        return {
            "marks": str(node.state),
            "path": node.path,
            "children": [self.nodes.index(child) for child in node.children],
            "outcome": outcome,
            "result": outcome and result_words(VALUES[outcome]),
        }

    def _branch(self, top: Node) -> dict[str, Any]:
        """How a first move turns out, and the nodes of a line that shows it."""
        losses = [list(node.path[1:]) for node in top.walk() if node.state.outcome == self.rival]
        if solve(top.state).value == VALUES[self.rival]:
            line = best_play(top.state)
            fate = f"loses by force: {line_words(top.state, line)}"
        elif losses:
            line = losses[0]
            fate = f"need not lose, but it can: {line_words(top.state, line)}"
        else:
            line = []
            fate = "was safe too"
        path = (*top.path, *line)
        places = [self.nodes.index(node) for node in top.walk() if node.path == path[: node.depth]]
        return {"is_safe": not losses, "fate": fate, "line": places}


class Quiz(View):
    """`boards` are the positions of its first round."""

    heading = "Find the safe move"

    def __init__(self, seed: int, questions: int) -> None:
        random = Random(seed)
        count = min(questions, len(_safe_moves()))
        rounds = [_drawn(random, count) for _ in range(max(_QUESTIONS_AHEAD // count, 1))]
        self.boards = rounds[0]
        asked = [[self._question(*each) for each in enumerate(boards, 1)] for boards in rounds]
        facts = {"rules": about(STANDARD), "rounds": asked, "all_lives": LIVES}
        super().__init__("quiz", compressed(facts))

    def still(self) -> tuple[str, str]:
        first = self.boards[0]
        return svg.picture(first, cell_size=60), self._question(1, first)["task"]

    def _question(self, number: int, board: Board) -> dict[str, Any]:
        safe = _safe_moves()[board]
        task = (
            f"Question {number} of {len(self.boards)}. Click the only safe move for {board.turn}."
        )
        if not _is_a_block(board):
            task += " Nothing needs blocking yet, so look ahead."
        replies = {cell: _reply(board, cell) for cell in board.legal_moves}
        return {"marks": str(board), "safe": safe, "task": task, "replies": replies}


def _reply(board: Board, cell: int) -> dict[str, Any]:
    """The verdict on an answer, and a lost game: that answer's, or for the right one, another's."""
    safe = _safe_moves()[board]
    slip = cell if cell != safe else max(set(board.legal_moves) - {safe})
    rest = best_play(board.play(slip))
    loss = line_words(board.play(slip), rest)
    if cell != safe:
        verdict = f"✗ Wrong: cell {cell} loses. The safe move was cell {safe}."
        story = f"After your move, {loss}:"
    else:
        why = "Any other move loses by force"
        if _is_a_block(board):
            why = f"It blocks the {board.play(slip).play(safe).winning_lines[0]}"
        verdict = f"✓ Right: only cell {safe} holds the draw. {why}."
        story = f"If you had played cell {slip} instead, you would have lost. Then {loss}:"
    return {"verdict": verdict, "story": story, "line": [slip, *rest]}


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
    safe = _safe_moves()
    boards = list[Board]()
    used = Counter[Board | int]()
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
        mover = board.turn
        board = board.play(cell)
    if not plays:
        return f"{board.outcome} has won"
    return ", ".join(plays) + (" and wins" if board.outcome == mover else " and loses")

"""A whole strategy on one page: boards nested in the cells of boards."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from ttt.board import Board
from ttt.display.palette import COLOURS, HIGHLIGHT, INK, MUTED
from ttt.display.wording import counted
from ttt.engine.graph import graph_of
from ttt.errors import TooLargeError, require_choice
from ttt.players.answers import Player, PlayerLike, ask
from ttt.players.built_in import chosen, fastest, perfect
from ttt.players.policy import as_player
from ttt.plots.canvas import drawing, page_ems, shading
from ttt.plots.on_board import CROSS, blank_axes
from ttt.plots.titles import note
from ttt.rules import SIDES, STANDARD, RulesLike

_DEEPEST = 4  # boards within boards; a fifth would be too small to print, so it is a number
_FILLS = (1, 0.965, 0.955, 0.96)  # how much of its cell a board takes, at each depth
_LINE_WIDTHS = (0.004, 0.002, 0.0011, 0.0006)  # of the page, at each depth
_DIGIT_HEIGHT = 0.86  # of its cell: like 6 pt type, when the page is 6.5 in wide
_KEY = 0.08  # the side of the board that numbers the cells, as a share of the map's
_SQUARE = Path.unit_rectangle().transformed(Affine2D().translate(-0.5, -0.5))
_HOLE = Path.circle(radius=0.19).transformed(Affine2D().scale(1, -1))  # it runs backwards
_RING = Path.make_compound_path(Path.circle(radius=0.32), _HOLE)
_MARKS = {"X": Path([*CROSS, CROSS[0]], closed=True), "O": _RING}
_LAYERS = {  # from the bottom up
    "won": HIGHLIGHT,
    "lost": MUTED,
    "fine grid": COLOURS["draw"],
    "grid": MUTED,
    "earlier X": shading("X")(0.36),
    "earlier O": shading("O")(0.55),
    "line": INK,
    "move": INK,
    "number": INK,
    "key": INK,
    "defeat": "white",
}


class Box(NamedTuple):
    """A square of the page, by its centre."""

    x: float
    y: float
    size: float


def strategy(
    player: PlayerLike | str = "perfect",
    side: str = "O",
    *,
    rules: RulesLike = STANDARD,
    ax: Axes | None = None,
) -> Axes:
    """A map of one side's whole strategy. Each reply to it holds a smaller board with the answer.

    - `player`: any player, as in `ttt.odds`. The map has its likeliest move: of several, the
      first, or one that wins sooner.
    - `side`: "X" or "O".
    - `rules`: a game of at most nine cells.

    It needs the width of a page. The note at the foot says how to read it, and how its games end.

    At 6.5 inches its smallest numbers are like 6 pt type, and a width of 19 cm fills A4.

    >>> ax = ttt.plots.strategy("perfect", "X")
    >>> ttt.figures.numbers(ax).head(2).to_numpy().tolist()
    [['.........', 0], ['XO.......', 3]]
    """
    require_choice("side", side, SIDES)
    empty = Board(rules=rules)
    if max(empty.rules.rows, empty.rules.cols) > STANDARD.rows:
        raise TooLargeError(f"a map of {empty.rules} would be too fine to print; the limit is 3x3")
    sketch = _Sketch(as_player(chosen(player), empty.rules), side)
    sketch.visit(empty, Box(0.5, 0.5, 1), depth=0)
    table = pd.DataFrame({"board": map(str, sketch.moves), "move": sketch.moves.values()})
    is_own_page = ax is None
    height = sketch.add_key(empty)
    with drawing(ax, table, height=page_ems() * height) as ax:
        for order, (name, colour) in enumerate(_LAYERS.items()):
            joined = Path.make_compound_path(*sketch.layers[name])  # far quicker to save
            shapes = PathCollection([joined], facecolors=[colour], linewidths=0)
            shapes.set(gid=name, zorder=order + 1, snap=False)
            ax.add_collection(shapes, autolim=False)
        blank_axes(ax, 0, 1, 0, height)
    if is_own_page:
        note(sketch.legend(), ax=ax)
    return ax


class _Sketch:
    """Plays the strategy against every reply, and collects the shapes that show it."""

    def __init__(self, player: Player, side: str) -> None:
        self.player = player
        self.side = side
        self.moves: dict[Board, int] = {}
        self.layers: dict[str, list[Path]] = defaultdict(list)
        self.outcomes: list[str] = []
        self.has_chosen = False

    def visit(self, board: Board, box: Box, depth: int) -> None:
        """Fill a box with the answer to `board`, and each empty cell with what may follow."""
        move = self._move(board) if board.turn == self.side and not board.outcome else None
        board = board if move is None else board.play(move)
        if board.outcome not in (None, "draw"):
            self._add("won" if board.outcome == self.side else "lost", _SQUARE, box)
        if depth < _DEEPEST:
            self._draw_board(board, move, box._replace(size=box.size * _FILLS[depth]), depth)
            return
        if move is not None:
            self._add("number", _digit(move), box)
        # At most one cell is left, so the rest of the game is forced.
        last = board.play(*board.legal_moves) if board.legal_moves else board
        if move is not None and last.outcome not in (self.side, "draw"):
            self._add("lost", _SQUARE, box)
            self.layers["defeat"].append(self.layers["number"].pop())
        self.outcomes.append(str(last.outcome))

    def add_key(self, empty: Board) -> float:
        """A board of the cells' numbers, under the map. Returns how far down it reaches."""
        cells = self._draw_grid(empty, Box(_KEY / 2, 1 + 0.7 * _KEY, _KEY), depth=2)
        for number, cell in enumerate(cells):
            self._add("key", _digit(number), cell._replace(size=cell.size * 0.55))
        return 1 + 1.2 * _KEY

    def legend(self) -> str:
        start = "Play" if self.side == "X" else "Start inside the cell that X took, and play"
        won = self.outcomes.count(self.side)
        drawn = self.outcomes.count("draw")
        lost = len(self.outcomes) - won - drawn
        words = (
            f"You are {self.side}. {start} the black mark. Then look inside the cell that your "
            "opponent takes next, and repeat. A number is the cell to play, as on the small "
            f"board above. Pale shading is a win{', and dark a loss' if lost else ''}. "
            f"Of the map's {counted(len(self.outcomes), 'game')}, it wins {won}, draws {drawn} "
            f"and loses {lost}."
        )
        if self.has_chosen and self.player not in (perfect, fastest):
            words += " The player itself has other moves too, which may do worse."
        return words

    def _move(self, board: Board) -> int:
        if board not in self.moves:
            chances = ask(self.player, board)
            likeliest = sorted(cell for cell in chances if chances[cell] == max(chances.values()))
            self.moves[board] = _soonest(board, likeliest)
            self.has_chosen |= len(chances) > 1
        return self.moves[board]

    def _draw_grid(self, board: Board, box: Box, depth: int) -> list[Box]:
        rows, cols = board.rules.rows, board.rules.cols
        size = box.size / max(rows, cols)
        xs = box.x + (np.arange(cols) - (cols - 1) / 2) * size
        ys = box.y + (np.arange(rows) - (rows - 1) / 2) * size
        grid = "grid" if depth < _DEEPEST - 1 else "fine grid"
        width = _LINE_WIDTHS[depth]
        for x in xs[1:] - size / 2:
            self._stroke(grid, (x, ys[0] - size / 2), (x, ys[-1] + size / 2), width)
        for y in ys[1:] - size / 2:
            self._stroke(grid, (xs[0] - size / 2, y), (xs[-1] + size / 2, y), width)
        return [Box(x, y, size) for y in ys for x in xs]

    def _draw_board(self, board: Board, move: int | None, box: Box, depth: int) -> None:
        cells = self._draw_grid(board, box, depth)
        for cell, mark in enumerate(str(board)):
            if mark != ".":
                self._add("move" if cell == move else f"earlier {mark}", _MARKS[mark], cells[cell])
        for name in board.winning_lines:
            ends = [cells[cell][:2] for cell in board.rules.lines[name]]
            self._stroke("line", ends[0], ends[-1], cells[0].size / 16)
        if board.outcome:
            self.outcomes.append(board.outcome)
        for cell in board.legal_moves:
            self.visit(board.play(cell), cells[cell], depth + 1)

    def _add(self, layer: str, shape: Path, box: Box) -> None:
        vertices = np.asarray(shape.vertices) * box.size + box[:2]
        self.layers[layer].append(Path(vertices, shape.codes))

    def _stroke(self, layer: str, start: ArrayLike, end: ArrayLike, width: float) -> None:
        """A filled shape, which unlike a line keeps its proportions at any size."""
        ends = np.array([start, end])
        along = ends[1] - ends[0]
        aside = along[::-1] * (1, -1) / (np.hypot(*along) or 1) * width / 2
        corners = [*(ends + aside), *(ends[::-1] - aside), ends[0] + aside]
        self.layers[layer].append(Path(corners, closed=True))


def _soonest(board: Board, cells: list[int]) -> int:
    """The first of the cells; or if that wins, the one that wins soonest."""
    graph = graph_of(board.rules)
    scores = graph.look_up(graph.scores, np.array([board.play(cell).key for cell in cells]))
    own = scores if board.turn == "X" else -scores
    return cells[own.argmax()] if own[0] > 0 else cells[0]


@cache
def _digit(number: int) -> Path:
    """Centred, and upright on Axes whose y runs downwards."""
    font = FontProperties(family="DejaVu Sans Mono")  # its 0 does not look like an O
    path = TextPath((0, 0), str(number), prop=font)
    box = path.get_extents()
    centred = Affine2D().translate(*-box.get_points().mean(axis=0))
    scale = _DIGIT_HEIGHT / box.height
    return path.transformed(centred.scale(scale, -scale))

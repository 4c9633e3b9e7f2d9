"""Game trees. Distances are in ems, so the labels always have their room."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text

from ttt.display.palette import COLOURS, HIGHLIGHT, INK, MUTED
from ttt.plots.canvas import drawing, ems, make_legible_on, record_of, small_size
from ttt.plots.on_board import blank_axes, draw_board
from ttt.positions import solve
from ttt.search.narration import Moment
from ttt.search.traced import MAX_LEAVES, Node, Tree, grow

_MARGIN = 3  # for MAX and MIN
_ROOM_FOR_A_TITLE = 34
_LABEL = 1.5  # the height of a node's value
_VALUE = 3  # its width
_WINDOW = 1.2  # the height of its window
_BRANCH = 1.6  # the least height of a branch
_LETTER = 0.55  # the width of a label's letter
# A box is as wide as its text, so an empty one holds spaces.
_WIDE_BLANK = " " * 7
_NARROW_BLANK = " " * 3
_BOARD_SHARE = 0.84  # of its column, at most
_SMALLEST_CELL, _LARGEST_CELL = 0.9, 1.6


def tree(
    root: Any = None,
    *,
    algorithm: str = "minimax",
    values: bool = True,
    blank: bool = False,
    whole: bool = False,
    max_leaves: int = MAX_LEAVES,
    ax: Axes | None = None,
    **options: Any,
) -> Axes:
    """The tree that "minimax" or "alphabeta" searches from a board or a textbook tree.

    The heavy line is best play, and the outlined cell is the move just made. For alpha-beta,
    [α, β] above a node is its window on entry, ≤ and ≥ mark bounds, and dotted branches are pruned.

    - `options`: go to the search: `depth`, `symmetry`, `order`, `first` and so on. At a depth limit
      the leaves show their solved values, unless `evaluate` is given.
    - `values`: False draws only the endings.
    - `blank`: leaves the values to be filled in.
    - `whole`: also draws what lies below a pruned board.
    - `max_leaves`: a tree with more is refused.

    A tree that is too wide for a style keeps its type size and comes out wider. About 16 leaves fit
    a landscape page.

    >>> ax = ttt.plots.tree([[3, 12, 8], [2, 4, 6], [14, 5, 2]], algorithm="alphabeta")
    >>> "≤2" in [text.get_text() for text in ax.texts]
    True
    """
    grown = grow(root, algorithm, solve, whole=whole or blank, max_leaves=max_leaves, **options)
    width, height = _comfortable_size(grown)
    is_new = ax is None
    with drawing(ax, _numbers(grown, blank), height, width) as ax:
        if is_new:
            record_of(ax).least_width = width
        TreeDrawing(ax, grown, values=values, blank=blank).draw()
    return ax


def _comfortable_size(grown: Tree) -> tuple[float, float]:
    column = 3.0  # the width for each leaf
    level = 4.5  # the height for each level
    if grown.on_boards:
        column = 4.6 if grown.has_windows else 3.8
        level += 3.5
    if grown.has_windows:
        level += 1
    width = _MARGIN + 2 + column * len(grown.leaves)
    return max(width, _ROOM_FOR_A_TITLE), 1 + level * grown.levels


def least_size(grown: Tree, beside: bool = False) -> tuple[float, float]:
    """The width and the height below which a tree's labels meet, or its boards are too small."""
    column = _LETTER * grown.letters_per_column()
    level = _LABEL * (not beside) + _WINDOW * grown.has_windows + _BRANCH
    if grown.on_boards:
        rules = grown.root.state.rules
        column = max(column, _SMALLEST_CELL * rules.cols / _BOARD_SHARE + _VALUE * beside)
        level += _SMALLEST_CELL * rules.rows
    return _MARGIN + column * len(grown.leaves), level * grown.levels - _BRANCH


def _numbers(grown: Tree, blank: bool) -> pd.DataFrame:
    rows = []
    for node in grown.root.walk():
        moves = " ".join(map(str, node.path))
        board = str(node.state) if grown.on_boards else None
        value = grown.value(node.result) if node.result else "pruned"
        rows.append((moves, board, grown.role(node.depth), "" if blank else value))
    return pd.DataFrame(rows, columns=["moves", "board", "level", "value"]).dropna(axis="columns")


class TreeDrawing:
    """A tree as the search leaves it, or with `so_far`, as it stands after those moments.

    `beside` puts each value to the right of its board, which suits a page that is short and wide.
    """

    def __init__(
        self,
        ax: Axes,
        grown: Tree,
        *,
        values: bool = True,
        blank: bool = False,
        beside: bool = False,
        so_far: Sequence[Moment] = (),
    ) -> None:
        self.ax = ax
        self.tree = grown
        self.shows_values = values
        self.is_blank = blank
        self.now = so_far[-1] if so_far else None
        self.best = grown.best_line() if values and not blank and not so_far else []

        # A node that is in neither of these has not been reached yet.
        nodes = list(grown.root.walk())
        if blank:
            self.reached = dict.fromkeys(nodes, _WIDE_BLANK)
            self.pruned = set()
        elif so_far:
            self.reached = {moment.node: moment.value for moment in so_far}
            self.pruned = {node for each in so_far for top in each.pruned for node in top.walk()}
        else:
            self.reached = {node: grown.value(node.result) for node in nodes if node.result}
            self.pruned = {node for node in nodes if not node.result}

        self.width, self.height = ems(ax)
        self.column = (self.width - _MARGIN) / len(grown.leaves)
        self.top = _WINDOW * grown.has_windows
        self.room_under = 0 if beside else _LABEL
        self.room_beside = _VALUE if beside else 0
        labels = self.top + self.room_under
        self.cell = self.board_height = 0.0
        if grown.on_boards:
            rules = grown.root.state.rules
            tallest = (self.height + _BRANCH) / grown.levels - labels - _BRANCH
            widest = _BOARD_SHARE * (self.column - self.room_beside)
            self.cell = min(widest / rules.cols, tallest / rules.rows, _LARGEST_CELL)
            self.board_height = self.cell * rules.rows
        self.row = (self.height - self.board_height - labels) / max(grown.levels - 1, 1)

    def draw(self) -> None:
        for depth in range(self.tree.levels - 1):
            middle = self.top + depth * self.row + (self.board_height or _LABEL) / 2
            role = self.tree.role(depth)
            side = {"MAX": "\n(X)", "MIN": "\n(O)"}[role] if self.tree.on_boards else ""
            self._text(1.2, middle, role + side, color=MUTED)
        for node in self.tree.root.walk():
            for child in node.children:
                self._branch(node, child)
            self._board(node)
            self._window(node)
            self._value(node)
        blank_axes(self.ax, 0, self.width, -0.1, self.height + 0.2)

    def _place(self, node: Node) -> tuple[float, float]:
        x = _MARGIN + (node.column + 0.5) * self.column - self.room_beside / 2
        return x, self.top + node.depth * self.row

    def _has_window(self, node: Node) -> bool:
        """A branch stops short of a window that is still to come, so that it never moves."""
        is_entered = self.is_blank or node.result is not None
        return self.tree.has_windows and self.shows_values and bool(node.children) and is_entered

    def _branch(self, parent: Node, child: Node) -> None:
        x0, y0 = self._place(parent)
        x1, y1 = self._place(child)
        y0 += self.board_height + self.room_under * self.shows_values
        y1 -= _WINDOW * self._has_window(child)
        weight = mpl.rcParams["font.size"] / 12
        look: dict[str, Any] = {"color": MUTED, "lw": weight}
        if child in self.best:
            look = {"color": INK, "lw": 3 * weight}
        elif self.now and self.now.node.path[: child.depth] == child.path:
            look = {"color": INK, "lw": 2 * weight}  # the way down to the node in hand
        elif child in self.pruned:
            look["ls"] = ":"
        elif child not in self.reached:
            look["alpha"] = 0.35
        self.ax.plot([x0, x1], [y0, y1], solid_capstyle="round", **look)
        if child in self.pruned and parent in self.reached:
            self._text(0.35 * x0 + 0.65 * x1, 0.35 * y0 + 0.65 * y1, "✂", size=1.4 * small_size())

    def _board(self, node: Node) -> None:
        if not self.tree.on_boards:
            return
        x, y = self._place(node)
        rules = node.state.rules
        corner = x - self.cell * rules.cols / 2, y
        look: dict[str, Any] = {"cell": self.cell, "alpha": 1 if node in self.reached else 0.35}
        draw_board(self.ax, rules, str(node.state), corner, highlight=node.path[-1:], **look)

    def _window(self, node: Node) -> None:
        if not self._has_window(node) or node not in self.reached:
            return
        x, y = self._place(node)
        if self.is_blank:
            gap = " " * (8 if len(node.children) > 1 and self.column > 3.5 else 5)
            self._text(x, y - _WINDOW / 2, f"[{gap},{gap}]", color=MUTED)
        else:
            self._text(x, y - _WINDOW / 2, self.tree.entry_window(node))

    def _value(self, node: Node) -> None:
        outcome = node.state.outcome if self.tree.on_boards else None
        is_reached = node in self.reached
        if self.tree.on_boards and not is_reached:
            return
        is_an_ending = outcome or self.tree.written(node)
        if not self.shows_values and not is_an_ending:
            return
        fill = COLOURS[outcome] if outcome and not self.is_blank else "white"
        box = {"boxstyle": "round,pad=0.22", "fc": fill, "ec": MUTED if fill == "white" else fill}
        weight = mpl.rcParams["font.size"] / 12
        if node in self.pruned:
            box["linestyle"] = ":"
        elif self.now and node is self.now.node:
            fill = fill if outcome else HIGHLIGHT
            box |= {"fc": fill, "ec": INK, "lw": 2.5 * weight}
        elif self.now and node is self.now.source:
            box |= {"ec": INK, "lw": 2.5 * weight}
        x, y = self._place(node)
        if self.room_beside:
            x += (self.cell * node.state.rules.cols + self.room_beside) / 2 + 0.1
            y += self.board_height / 2
        else:
            y += self.board_height + _LABEL / 2 + 0.1
        label = self._text(x, y, self._label(node), bbox=box)
        if is_reached:
            make_legible_on(fill, label)
        else:
            label.set_color(MUTED)

    def _label(self, node: Node) -> str:
        state = node.state
        if self.tree.written(node):
            return self.tree.written(node)
        if not self.shows_values:
            return str(state.outcome)
        is_given = not node.children and getattr(state, "outcome", None) is None
        if self.is_blank and is_given and node.given is not None:
            return self.tree.number(node.given)
        return self.reached.get(node, _WIDE_BLANK if node in self.pruned else _NARROW_BLANK)

    def _text(self, x: float, y: float, words: str, **look: Any) -> Text:
        look.setdefault("size", small_size())
        return self.ax.text(x, y, words, ha="center", va="center", zorder=6, **look)

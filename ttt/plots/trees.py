"""Game trees. Distances are in ems, so the labels always have their room."""

from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.text import Text

from ttt.board import Board
from ttt.palette import COLOURS, INK, MUTED
from ttt.plots.canvas import drawing, ems, record, small, write_on
from ttt.plots.on_board import blank_axes, draw_board
from ttt.positions import solve
from ttt.search.traced import MAX_LEAVES, Node, Tree, grow

_MARGIN = 3  # for MAX and MIN
_LABEL = 1.5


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

    `options` go to the search: `depth`, `symmetry`, `order` and so on. At a depth limit the
    leaves show their solved values, unless `evaluate` is given. `values=False` draws only
    the endings, `blank` draws a worksheet, and `whole` draws what lies below a pruned board.
    A tree with more than `max_leaves` is refused.

    >>> ax = ttt.plots.tree([[3, 12, 8], [2, 4, 6], [14, 5, 2]], algorithm="alphabeta")
    >>> "≤2" in [text.get_text() for text in ax.texts]
    True
    """
    grown = grow(root, algorithm, solve, whole=whole or blank, max_leaves=max_leaves, **options)
    windows = algorithm == "alphabeta"
    column_ems = (4.6 if windows else 3.8) if grown.on_boards else 3
    width = max(_MARGIN + 2 + column_ems * len(grown.leaves), 34)
    height = 1 + grown.levels * (4.5 + 3.5 * grown.on_boards + windows)
    is_new = ax is None
    with drawing(ax, _numbers(grown, blank), height, width) as ax:
        if is_new:
            record(ax).least_width = width
        _Picture(ax, grown, windows, values, blank).draw()
    return ax


def _numbers(grown: Tree, blank: bool) -> pd.DataFrame:
    rows = []
    for node in grown.root.walk():
        board = str(node.state) if grown.on_boards else None
        value = "" if blank else grown.value(node.result) if node.result else "pruned"
        rows.append((" ".join(map(str, node.path)), board, grown.role(node.depth), value))
    return pd.DataFrame(rows, columns=["moves", "board", "level", "value"]).dropna(axis="columns")


class _Picture:
    def __init__(self, ax: Axes, grown: Tree, windows: bool, values: bool, blank: bool) -> None:
        self.ax, self.tree = ax, grown
        self.windows, self.values, self.blank = windows, values, blank
        self.width, self.height = ems(ax)
        self.column = (self.width - _MARGIN) / len(grown.leaves)
        text = _LABEL + 1.2 * windows
        self.board_height = self.cell = 0.0
        if grown.on_boards:
            rules = grown.root.state.rules
            tallest = (self.height + 1.6) / grown.levels - text - 1.6
            self.cell = min(0.84 * self.column / rules.cols, tallest / rules.rows, 1.6)
            self.board_height = self.cell * rules.rows
        self.top = 1.2 * windows
        self.row = (self.height - self.board_height - text) / max(grown.levels - 1, 1)
        self.best = grown.best_line() if values and not blank else []

    def draw(self) -> None:
        for depth in range(self.tree.levels - 1):
            middle = self.top + depth * self.row + (self.board_height or _LABEL) / 2
            role = self.tree.role(depth)
            side = {"MAX": "\n(X)", "MIN": "\n(O)"}[role] if self.tree.on_boards else ""
            self.text(1.2, middle, role + side, color=MUTED)
        for node in self.tree.root.walk():
            for child in node.children:
                self.edge(node, child)
            self.node(node)
        blank_axes(self.ax, 0, self.width, -0.1, self.height + 0.2)

    def place(self, node: Node) -> tuple[float, float]:
        return _MARGIN + (node.column + 0.5) * self.column, self.top + node.depth * self.row

    def is_pruned(self, node: Node) -> bool:
        return not node.steps and not self.blank

    def shows_window(self, node: Node) -> bool:
        return self.windows and bool(node.children) and not self.is_pruned(node)

    def edge(self, parent: Node, child: Node) -> None:
        (x0, y0), (x1, y1) = self.place(parent), self.place(child)
        y0 += self.board_height + _LABEL * self.values
        y1 -= 1.2 * self.shows_window(child)
        weight, is_best = mpl.rcParams["font.size"] / 12, child in self.best
        colour, weight = (INK, 3 * weight) if is_best else (MUTED, weight)
        dashes = ":" if self.is_pruned(child) else "-"
        self.ax.plot([x0, x1], [y0, y1], color=colour, lw=weight, ls=dashes, solid_capstyle="round")
        if self.is_pruned(child) and parent.steps:
            self.text(0.35 * x0 + 0.65 * x1, 0.35 * y0 + 0.65 * y1, "✂", size=1.4 * small())

    def node(self, node: Node) -> None:
        (x, y), state, pruned = self.place(node), node.state, self.is_pruned(node)
        outcome = state.outcome if isinstance(state, Board) else None
        if isinstance(state, Board):
            corner = x - self.cell * state.rules.cols / 2, y
            look: dict[str, Any] = {"cell": self.cell, "alpha": 0.35 if pruned else 1}
            draw_board(self.ax, state.rules, str(state), corner, highlight=node.path[-1:], **look)
        if self.shows_window(node):
            gap = " " * (10 if len(node.children) > 1 and self.column > 3.5 else 5)
            steps = node.steps
            window = f"[{gap},{gap}]" if self.blank else self.tree.window(steps[min(steps)])
            self.text(x, y - 0.6, window, color=MUTED)
        if (pruned and isinstance(state, Board)) or not (self.values or outcome):
            return
        fill = COLOURS[outcome] if outcome and not self.blank else "white"
        edge, dashes = MUTED if fill == "white" else fill, ":" if pruned else "-"
        box = {"boxstyle": "round,pad=0.22", "fc": fill, "ec": edge, "linestyle": dashes}
        label = self.text(x, y + self.board_height + _LABEL / 2 + 0.1, self.label(node), bbox=box)
        if pruned:
            label.set_color(MUTED)
        else:
            write_on(fill, label)

    def label(self, node: Node) -> str:
        state = node.state
        if not self.values:
            return str(state.outcome)
        if not isinstance(state, Board | list | tuple):
            return self.tree.number(state)
        is_given = not node.children and getattr(state, "outcome", None) is None
        if self.blank and is_given and node.given is not None:
            return self.tree.number(node.given)
        return self.tree.value(node.result) if node.result and not self.blank else " " * 7

    def text(self, x: float, y: float, words: str, **look: Any) -> Text:
        look.setdefault("size", small())
        return self.ax.text(x, y, words, ha="center", va="center", zorder=6, **look)

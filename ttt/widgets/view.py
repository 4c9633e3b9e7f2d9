"""What the widgets share: rendering, a still picture, a drawing of a tree, and their examples."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets
from IPython.display import display

from ttt.board import Board
from ttt.errors import Refusal
from ttt.output import svg
from ttt.output.markup import render
from ttt.output.wording import error_words
from ttt.rules import STANDARD
from ttt.search.traced import Node, Tree
from ttt.tables import by_outcome

_HERE = Path(__file__).parent
TEACHING_BOARD = "XXOO.XO.."
TEXTBOOK_TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
# The usual estimates of game-tree size: about (moves per turn) ** (turns per game).
ESTIMATED_EXPONENTS = {"Connect Four": 21, "chess": 123, "Go": 360}
_MARGIN = 48


class View(anywidget.AnyWidget):
    """A subclass names a template, draws a `still`, and has an `on_<action>` for each control."""

    template: ClassVar[str]
    _esm = (_HERE / "view.js").read_text(encoding="utf-8")
    _css = (_HERE / "view.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)
    error = ""

    def __init__(self) -> None:
        super().__init__(html=self._page())
        self.on_msg(self._answer)

    def act(self, action: str, value: object = "") -> None:
        """Do what a control does. An error shows in the widget, since Lab would hide it."""
        self.error = ""
        try:
            getattr(self, f"on_{action}")(str(value))
            self.html = self._page()
        except (Exception, SystemExit) as error:
            self.error = f"Error: {error}" if isinstance(error, Refusal) else error_words(error)
            self.html = self._page()

    def still(self) -> tuple[str, str]:
        """An SVG of the present state, and the same in words."""
        raise NotImplementedError

    def _answer(self, _: object, message: dict[str, str], __: object) -> None:
        self.act(message["action"], message.get("value", ""))
        self.send("done")  # by its absence the page knows that the kernel has gone

    def _page(self) -> str:
        return render(f"widgets/{self.template}", view=self, marks_over=_marks_over)

    def _still_page(self, template: str) -> str:
        picture, words = self.still()
        return render(f"widgets/{template}", image=svg.image(picture, words), words=words)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        still = {"text/html": self._still_page("still.html"), "text/plain": self.still()[1]}
        return data | still, metadata

    def _ipython_display_(self) -> None:
        """Lab ignores the still of a widget whose kernel is gone, so a spare one follows."""
        for data in (self._repr_mimebundle_()[0], {"text/html": self._still_page("spare.html")}):
            display(data, raw=True)  # type: ignore[no-untyped-call]


def _marks_over(board: Board) -> str:
    """The marks alone, to lie over a board of buttons."""
    rules = board.rules
    box = f"0 0 {10 * rules.cols} {10 * rules.rows}"
    return f'<svg viewBox="{box}" aria-hidden="true">{svg.marks_and_lines(rules, str(board))}</svg>'


def tree_sizes() -> dict[str, int]:
    estimates = {game: 10**exponent for game, exponent in ESTIMATED_EXPONENTS.items()}
    return {"tic-tac-toe": int(by_outcome(STANDARD).sum())} | estimates


class TreeDrawing:
    """Distances are in pixels. `column` is the width given to each leaf.

    `label_room` is kept under every node, and `foot_room` under the last row.
    """

    def __init__(self, tree: Tree, column: int, label_room: int, foot_room: int) -> None:
        self.tree, self.column = tree, column
        self.size = (50, 0) if tree.on_boards else (26, 26)
        if tree.on_boards:
            rules = tree.root.state.rules
            self.size = 50, 50 * rules.rows // rules.cols
        self.row = self.size[1] + label_room + 30
        self.width = _MARGIN + column * len(tree.leaves)
        self.height = 6 + (tree.levels - 1) * self.row + self.size[1] + foot_room

    def place(self, x: float, y: float, width: float, height: float = 0) -> str:
        """CSS that lays a box over the drawing, at whatever size that is shown."""
        across, down = 100 / self.width, 100 / self.height
        box = {"left": x * across, "top": y * down, "width": width * across}
        box |= {"height": height * down} if height else {}
        return ";".join(f"{side}:{percent:.2f}%" for side, percent in box.items())

    def top(self, node: Node) -> tuple[float, float]:
        return _MARGIN + (node.column + 0.5) * self.column, 6 + node.depth * self.row

    def foot(self, node: Node) -> tuple[float, float]:
        x, y = self.top(node)
        return x, y + self.size[1] + 2

    def svg(
        self,
        shown: Collection[Node],
        rows: Sequence[str],
        *,
        labels: Mapping[Node, list[str]],
        faded: Collection[Node] = (),
        pruned: Collection[Node] = (),
        bold: Collection[Node] = (),
        current: Node | None = None,
    ) -> str:
        """`rows` name the levels, and `bold` nodes stand out with the branches that reach them."""
        parts = []
        for depth, name in enumerate(rows):
            middle = 6 + depth * self.row + self.size[1] / 2
            parts.append(svg.text(2, middle, name, size=12, colour="muted", anchor="start"))
        for node in shown:
            (x, y), words = self.foot(node), labels.get(node, [])
            for child in (child for child in node.children if child in shown):
                path = "M{:g} {:g}L{:g} {:g}".format(x, y + 15 * len(words), *self.top(child))
                pen = ("ink", 3.5) if child in bold else ("muted", 1.3)
                parts.append(_faded(svg.stroke(path, *pen, dashed=child in pruned), child in faded))
            drawn = _faded(self._node(node, node is current or node in bold), node in faded)
            for line, text in enumerate(words):
                colour = "muted" if line else "ink"
                drawn += svg.text(x, y + 9 + 14 * line, text, size=12, colour=colour)
            parts.append(f"<g data-current=''>{drawn}</g>" if node is current else drawn)
        parts += [self._branch_name(node) for node in self.tree.root.children if node in shown]
        return svg.document("".join(parts), self.width, self.height, scale=1, label="game tree")

    def branch_words(self, move: int) -> str:
        return f"{'cell' if self.tree.on_boards else 'move'} {move}"

    def _branch_name(self, node: Node) -> str:
        """Above a first move's node, on the side that its branch leaves free."""
        (x, y), is_left = self.top(node), node.column < self.tree.root.column
        x, anchor = (x - 4, "end") if is_left else (x + 5, "start")
        return svg.text(x, y - 9, self.branch_words(node.path[0]), size=12, anchor=anchor)

    def _node(self, node: Node, stands_out: bool) -> str:
        (x, y), (width, height), state = self.top(node), self.size, node.state
        outline = f"M{x - width / 2 - 1:g} {y - 1:g}h{width + 2}v{height + 2}h{-width - 2}z"
        frame = svg.stroke(outline, "ink" if stands_out else "muted", 3 if stands_out else 0.7)
        if isinstance(state, Board):
            shapes = svg.shapes(state.rules, str(state), node.path[-1:])
            scale = width / (10 * state.rules.cols)
            move = f"translate({x - width / 2:g} {y:g}) scale({scale:.3f})"
            return f'{frame}<g transform="{move}">{shapes}</g>'
        number = "" if isinstance(state, list | tuple) else self.tree.number(state)
        return frame + svg.text(x, y + height / 2, number, size=13)


def _faded(shape: str, is_faded: bool) -> str:
    return f'<g opacity=".4">{shape}</g>' if is_faded else shape

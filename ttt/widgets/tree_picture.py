"""A tree laid out as SVG. It is the still picture, and a script changes the looks of its parts."""

from collections.abc import Sequence

from ttt.board import Board
from ttt.output import svg
from ttt.search.traced import Node, Tree

_MARGIN = 48  # pixels, as are all the distances here
_BRANCH_DROP = 38


class TreePicture:
    """`column` is the width given to each leaf.

    `label_room` is kept between a node and its branches, and `foot_room` under the last row.
    """

    def __init__(self, tree: Tree, column: int, label_room: int, foot_room: int) -> None:
        self.tree, self.column, self.size = tree, column, (26, 26)
        if tree.on_boards:
            rules = tree.root.state.rules
            self.size = 50, 50 * rules.rows // rules.cols
        self.row = self.size[1] + label_room + _BRANCH_DROP
        self.width = _MARGIN + column * len(tree.leaves)
        self.height = 6 + (tree.levels - 1) * self.row + self.size[1] + foot_room

    def places(self, node: Node) -> dict[str, str]:
        """CSS that lays a box over a node or under it, at whatever size the picture is shown."""
        (x, y), (width, height) = self._top(node), self.size
        across, down = 100 / self.width, 100 / self.height
        box = f"left:{x * across:.2f}%;top:{{:.2f}}%;width:{{:.2f}}%;height:{{:.2f}}%".format
        return {
            "over": box((y - 3) * down, (width + 6) * across, (height + 6) * down),
            "under": box((y + height + 4) * down, self.column * across, 0),
        }

    def svg(self, rows: Sequence[str]) -> str:
        """`rows` name the levels. There is a part for each node, in the order of a walk."""
        parts, parents = [], dict[Node, Node]()
        for depth, name in enumerate(rows):
            middle = 6 + depth * self.row + self.size[1] / 2
            parts.append(svg.text(2, middle, name, size=12, colour="muted", anchor="start"))
        for node in self.tree.root.walk():
            parents |= dict.fromkeys(node.children, node)
            branch = self._branch(parents[node], node) if node.depth else ""
            parts.append(f'<g data-part=""><g class="branch">{branch}</g>{self._node(node)}</g>')
        return svg.document("".join(parts), self.width, self.height, scale=1, label="game tree")

    def branch_words(self, move: int) -> str:
        return f"{'cell' if self.tree.on_boards else 'move'} {move}"

    def _top(self, node: Node) -> tuple[float, float]:
        return _MARGIN + (node.column + 0.5) * self.column, 6 + node.depth * self.row

    def _branch(self, parent: Node, node: Node) -> str:
        """A first move is named above its node, on the side that its branch leaves free."""
        (x, y), is_left = self._top(node), node.column < parent.column
        line = svg.stroke(f"M{self._top(parent)[0]:g} {y - _BRANCH_DROP}L{x:g} {y}", "muted", 1.3)
        x, anchor = (x - 4, "end") if is_left else (x + 5, "start")
        name = svg.text(x, y - 9, self.branch_words(node.path[0]), size=12, anchor=anchor)
        return line + name if node.depth == 1 else line

    def _node(self, node: Node) -> str:
        (x, y), (width, height), state = self._top(node), self.size, node.state
        outline = f"M{x - width / 2 - 1:g} {y - 1:g}h{width + 2}v{height + 2}h{-width - 2}z"
        words = svg.text(x, y + height + 11, "", size=12)
        words += svg.text(x, y + height + 25, "", size=12, colour="muted")
        frame = svg.stroke(outline, "muted", 0.7)
        drawn = f'<g class="frame">{frame}</g><g class="words">{words}</g>'
        if isinstance(state, Board):
            shapes = svg.shapes(state, node.path[-1:])
            scale = width / (10 * state.rules.cols)
            move = f"translate({x - width / 2:g} {y:g}) scale({scale:.3f})"
            return f'{drawn}<g transform="{move}">{shapes}</g>'
        number = "" if isinstance(state, list | tuple) else self.tree.number(state)
        return drawn + svg.text(x, y + height / 2, number, size=13)

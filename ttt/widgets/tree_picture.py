"""A tree laid out as SVG. It is the still picture, and a script changes the looks of its parts."""

from collections.abc import Sequence
from typing import Any

from ttt.display import svg
from ttt.search.traced import Node, Tree

# All the distances here are in pixels.
PIXELS_PER_LETTER = 8.6
_TYPE = 14
_MARGIN = 48  # for the names of the levels
_EDGE = 6
_BRANCH_DROP = 38
_BOARD, _BOX = 50, 26


class TreePicture:
    """`column` is the width given to each leaf. The rooms are for the labels of each node."""

    def __init__(
        self,
        tree: Tree,
        *,
        column: int,
        room_under: int,
        room_above: int = 0,
        names_moves: bool = False,
    ) -> None:
        self.tree = tree
        self.column = column
        self.room_above = room_above
        self.names_moves = names_moves
        self.node_height = _BOX
        if tree.on_boards:
            rules = tree.root.state.rules
            self.node_height = _BOARD * rules.rows // rules.cols
        self.row = room_above + self.node_height + room_under + _BRANCH_DROP
        self.width = _MARGIN + column * len(tree.leaves)
        self.height = 2 * _EDGE + tree.levels * self.row - _BRANCH_DROP

    def facts(self, levels: Sequence[str]) -> dict[str, Any]:
        """`levels` name the rows. There is a part for each node, in the order of a walk."""
        parts = []
        for depth, name in enumerate(levels):
            middle = _EDGE + self.room_above + depth * self.row + self.node_height / 2
            parts.append(svg.text(2, middle, name, size=12, colour="muted", anchor="start"))
        parents = {child: node for node in self.tree.root.walk() for child in node.children}
        for node in self.tree.root.walk():
            branch = self._branch(parents[node], node) if node.depth else ""
            parts.append(
                f'<g data-part=""><g class="branch">{branch}</g>'
                f'<g class="node">{self._node(node)}</g></g>'
            )
        picture = svg.document("".join(parts), self.width, self.height, scale=1, label="game tree")
        return {"picture": picture, "width": self.width, "height": self.height}

    def places(self, node: Node) -> dict[str, str]:
        """CSS that lays a box over a board or under it, at whatever size the picture is shown."""
        x, y = self._top(node)
        return {
            "over": self._box(x, y - 3, _BOARD + 6, self.node_height + 6),
            "under": self._box(x, y + self.node_height + 4, self.column, None),
        }

    def _box(self, middle: float, top: float, width: float, height: float | None) -> str:
        css = f"left:{middle / self.width:.2%};top:{top / self.height:.2%};"
        css += f"width:{width / self.width:.2%};"
        return css if height is None else f"{css}height:{height / self.height:.2%}"

    def _top(self, node: Node) -> tuple[float, float]:
        x = _MARGIN + (node.column + 0.5) * self.column
        return x, _EDGE + self.room_above + node.depth * self.row

    def _branch(self, parent: Node, node: Node) -> str:
        x, y = self._top(node)
        start = y - self.room_above - _BRANCH_DROP
        end = y - self.room_above if self.tree.entry_window(node) else y
        line = svg.stroke(f"M{self._top(parent)[0]:g} {start:g}L{x:g} {end:g}", "muted", 1.3)
        if not self.names_moves or node.depth != 1:
            return line
        # A first move is named above its node, on the side that its branch leaves free.
        x, anchor = (x - 4, "end") if node.column < parent.column else (x + 5, "start")
        return line + svg.text(x, y - 9, f"cell {node.path[0]}", size=12, anchor=anchor)

    def _node(self, node: Node) -> str:
        """Its frame, any board, and three texts: its value, a note under that, and one above."""
        x, y = self._top(node)
        height = self.node_height
        if self.tree.on_boards:
            width: float = _BOARD
            value_at = y + height + 12
            scale = width / (10 * node.state.rules.cols)
            move = f"translate({x - width / 2:g} {y:g}) scale({scale:.3f})"
            shapes = svg.shapes(node.state, node.path[-1:])
            board = f'<g class="drawn" transform="{move}">{shapes}</g>'
        else:
            width = max(_BOX, PIXELS_PER_LETTER * self.tree.value_letters(node) - 6)
            value_at = y + height / 2
            board = ""
        outline = f"M{x - width / 2 - 1:g} {y - 1:g}h{width + 2:g}v{height + 2}h{-width - 2:g}z"
        words = (
            svg.text(x, value_at, self.tree.written(node), size=_TYPE)
            + svg.text(x, value_at + 15, "", size=_TYPE, colour="muted")
            + svg.text(x, y - 12, "", size=_TYPE)
        )
        frame = svg.stroke(outline, "muted", 0.7)
        return f'<g class="frame">{frame}</g>{board}<g class="words">{words}</g>'

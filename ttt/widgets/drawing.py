"""A laid-out tree as SVG. Unlike a matplotlib picture, it is redrawn within a click."""

from collections.abc import Collection, Mapping

from ttt.board import Board
from ttt.output import svg
from ttt.search.traced import Node, Tree

_MARGIN = 44


class TreeDrawing:
    """Distances are in pixels. `column` is the width given to each leaf."""

    def __init__(self, tree: Tree, column: int, label_room: int) -> None:
        self.tree, self.column = tree, column
        self.size = (50, 0) if tree.on_boards else (26, 26)
        if tree.on_boards:
            rules = tree.root.state.rules
            self.size = 50, 50 * rules.rows // rules.cols
        self.row = self.size[1] + label_room + 30

    def top(self, node: Node) -> tuple[float, float]:
        return _MARGIN + (node.column + 0.5) * self.column, 6 + node.depth * self.row

    def foot(self, node: Node) -> tuple[float, float]:
        x, y = self.top(node)
        return x, y + self.size[1] + 2

    def svg(
        self,
        shown: Collection[Node],
        *,
        labels: Mapping[Node, list[str]] | None = None,
        faded: Collection[Node] = (),
        pruned: Collection[Node] = (),
        current: Node | None = None,
    ) -> str:
        tree, parts = self.tree, []
        for depth in range(tree.levels - 1):
            middle = 6 + depth * self.row + self.size[1] / 2
            parts.append(svg.text(20, middle, tree.role(depth), size=11, colour="muted"))
        for node in shown:
            (x, y), words = self.foot(node), (labels or {}).get(node, [])
            for child in (child for child in node.children if child in shown):
                path = "M{:g} {:g}L{:g} {:g}".format(x, y + 15 * len(words), *self.top(child))
                edge = svg.stroke(path, "muted", 1.3, dashed=child in pruned)
                parts.append(_faded(edge, child in faded))
            parts.append(_faded(self._node(node, node is current), node in faded))
            for line, text in enumerate(words):
                parts.append(
                    svg.text(x, y + 9 + 14 * line, text, size=12, colour="muted" if line else "ink")
                )
        width = _MARGIN + self.column * len(tree.leaves)
        height = tree.levels * self.row - 20
        return svg.document("".join(parts), width, height, scale=1, label="game tree")

    def _node(self, node: Node, is_current: bool) -> str:
        (x, y), (width, height), state = self.top(node), self.size, node.state
        outline = f"M{x - width / 2 - 1:g} {y - 1:g}h{width + 2}v{height + 2}h{-width - 2}z"
        frame = svg.stroke(outline, "ink" if is_current else "muted", 3 if is_current else 0.7)
        if isinstance(state, Board):
            shapes = svg.shapes(state.rules, str(state), node.path[-1:])
            scale = width / (10 * state.rules.cols)
            move = f"translate({x - width / 2:g} {y:g}) scale({scale:.3f})"
            return f'{frame}<g transform="{move}">{shapes}</g>'
        number = "" if isinstance(state, list | tuple) else self.tree.number(state)
        return frame + svg.text(x, y + height / 2, number, size=13)


def _faded(shape: str, is_faded: bool) -> str:
    return f'<g opacity=".4">{shape}</g>' if is_faded else shape

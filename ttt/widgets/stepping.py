"""Steps through an alpha-beta search, forwards and back."""

from typing import Any

from ttt.board import Board
from ttt.output.wording import result_words
from ttt.positions import solve
from ttt.rules import VALUES
from ttt.search import Step
from ttt.search.traced import Node, grow
from ttt.widgets.tree_picture import TreePicture
from ttt.widgets.view import TEXTBOOK_TREE, View, packed


def stepper(root: Any = TEXTBOOK_TREE, **options: Any) -> "Stepper":
    """Step through `ttt.search.alphabeta(root, **options)`, with each window and each cut.

    >>> steps = ttt.widgets.stepper([[3, 12, 8], [2, 4, 6]])
    >>> steps.act("cut")
    >>> steps.explanation()
    'Cut: α = 3 ≥ β = 2. MAX already has something as good elsewhere, so 2 moves are pruned.'
    """
    return Stepper(root, options)


class Stepper(View):
    heading, kept = "Alpha-beta, step by step", ("place",)

    def __init__(self, root: Any, options: dict[str, Any]) -> None:
        self.tree = tree = grow(root, "alphabeta", solve, **options)
        self.nodes, self.place = list(tree.root.walk()), 0
        self.drawing = TreePicture(tree, 76 if tree.on_boards else 60, 36, 34)
        self.picture = self.drawing.svg([*map(tree.role, range(tree.levels - 1))])
        steps = {place: self._step(node, place) for node in self.nodes for place in node.steps}
        self.steps = [steps[place] for place in range(len(tree.trace))]
        facts = {"steps": self.steps, "picture": self.picture, "on_boards": tree.on_boards}
        facts["chosen"] = next(map(self.nodes.index, tree.best_line()[1:]), None)
        facts["sizes"] = [len([*node.walk()]) for node in self.nodes]
        super().__init__("stepper", packed(facts | {"width": self.drawing.width}))

    @property
    def step(self) -> Step:
        """The step on show."""
        return self.tree.trace[self.place]

    def on_go(self, place: str) -> None:
        self.place = min(max(int(place), 0), len(self.tree.trace) - 1)

    def on_step(self, by: str) -> None:
        self.on_go(str(self.place + int(by)))

    def on_cut(self, _: str) -> None:
        cuts = (n for n, step in enumerate(self.steps) if n > self.place and step["pruned"])
        self.place = next(cuts, self.place)

    def explanation(self) -> str:
        return str(self.steps[self.place]["explanation"])

    def still(self) -> tuple[str, str]:
        return self.picture, f"Step {self.place + 1} of {len(self.steps)}. {self.explanation()}"

    def _step(self, node: Node, place: int) -> dict[str, Any]:
        tree, step = self.tree, node.steps[place]
        value = tree.value(step) + ("…" if step.kind in ("enter", "update", "cut") else "")
        shows_its_score = step.kind == "leaf" and not isinstance(node.state, Board | list | tuple)
        words = [value, tree.window(step)] if node.children else [value]
        return {
            "node": self.nodes.index(node),
            "words": [] if shows_its_score else words,
            "pruned": [self.nodes.index(n) for n in node.children if n.path[-1] in step.skipped],
            "explanation": self._explained(node, place) + self._remark(place),
        }

    def _explained(self, node: Node, place: int) -> str:
        tree, step = self.tree, node.steps[place]
        role, value, window = tree.role(len(step.path)), tree.value(step), tree.window(step)
        if step.kind == "cut":
            count = len(step.skipped)
            return (
                f"Cut: α = {tree.number(step.alpha)} ≥ β = {tree.number(step.beta)}. "
                f"{tree.role(len(step.path) - 1)} already has something as good elsewhere, so "
                f"{count} {'move is' if count == 1 else 'moves are'} pruned."
            )
        true_value = "higher" if step.bound == "lower" else "lower"
        bound = "" if step.bound == "exact" else f", a bound: the true value may be {true_value}"
        outcome = getattr(step.node, "outcome", None)
        ending = f"{result_words(VALUES[outcome])}, so " if outcome else ""
        windows = [tree.window(each) for n, each in node.steps.items() if n < place]
        change = "stays" if windows[-1:] == [window] else "is now"
        return {
            "enter": f"{role} opens a node with the window {window}.",
            "leaf": f"A leaf: {ending}it scores {value}.",
            "hit": f"The table already has this position: {value}.",
            "update": f"{role}'s best so far is {value}; the window {change} {window}.",
            "exit": f"{role} returns {value}{bound}.",
        }[step.kind]

    def _remark(self, place: int) -> str:
        step, *coming = self.tree.trace[place : place + 2]
        if not coming and step.move is not None:
            name = self.drawing.branch_words(step.move)
            return f" Done: {self.tree.role(0)} chooses {name}, the bold branch."
        if step.kind != "update" or step.alpha < step.beta:
            return ""
        sequel = "so a cut follows" if coming[0].kind == "cut" else "but no move is left to prune"
        return f" It has closed (α ≥ β), {sequel}."

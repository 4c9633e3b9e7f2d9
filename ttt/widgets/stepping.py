"""Steps through an alpha-beta search, forwards and back."""

from typing import Any

from ttt.output.wording import result_words
from ttt.positions import solve
from ttt.rules import VALUES
from ttt.search import Step
from ttt.search.traced import Node, grow
from ttt.widgets.view import TEXTBOOK_TREE, TreeDrawing, View


def stepper(root: Any = TEXTBOOK_TREE, **options: Any) -> "Stepper":
    """Step through `ttt.search.alphabeta(root, **options)`, with each window and each cut.

    >>> steps = ttt.widgets.stepper([[3, 12, 8], [2, 4, 6]])
    >>> steps.act("cut")
    >>> steps.explanation()
    'Cut: α = 3 ≥ β = 2. MAX already has something as good elsewhere, so 2 moves are pruned.'
    """
    return Stepper(root, options)


class Stepper(View):
    template = "stepper.html"

    def __init__(self, root: Any, options: dict[str, Any]) -> None:
        self.tree, self.place = grow(root, "alphabeta", solve, **options), 0
        self.drawing = TreeDrawing(self.tree, 76 if self.tree.on_boards else 60, 30, 34)
        super().__init__()

    @property
    def step(self) -> Step:
        """The step on show."""
        return self.tree.trace[self.place]

    def on_go(self, place: str) -> None:
        self.place = min(max(int(place), 0), len(self.tree.trace) - 1)

    def on_step(self, by: str) -> None:
        self.on_go(str(self.place + int(by)))

    def on_cut(self, _: str) -> None:
        self.place = next(iter(self.cuts_ahead()), self.place)

    def cuts_ahead(self) -> list[int]:
        return [
            n for n, step in enumerate(self.tree.trace) if n > self.place and step.kind == "cut"
        ]

    def explanation(self) -> str:
        tree, step = self.tree, self.step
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
        return {
            "enter": f"{role} opens a node with the window {window}.",
            "leaf": f"A leaf: {ending}it scores {value}.",
            "hit": f"The table already has this position: {value}.",
            "update": f"{role}'s best so far is {value}; the window {self._change()} {window}.",
            "exit": f"{role} returns {value}{bound}.",
        }[step.kind] + self._remark()

    def chosen(self) -> list[Node]:
        """At the last step, the branch that the search has picked."""
        return self.tree.best_line()[1:2] if self.place + 1 == len(self.tree.trace) else []

    def _change(self) -> str:
        own = (each for each in self.tree.trace[: self.place + 1] if each.path == self.step.path)
        windows = [(each.alpha, each.beta) for each in own]
        return "stays" if len(set(windows[-2:])) == 1 else "is now"

    def _remark(self) -> str:
        step = self.step
        if chosen := self.chosen():
            name = self.drawing.branch_words(chosen[0].path[0])
            return f" Done: {self.tree.role(0)} chooses {name}, the bold branch."
        if step.kind != "update" or step.alpha < step.beta:
            return ""
        if self.tree.trace[self.place + 1].kind == "cut":
            return " It has closed (α ≥ β), so a cut follows."
        return " It has closed (α ≥ β), but no move is left to prune."

    def picture(self) -> str:
        tree, nodes = self.tree, list(self.tree.root.walk())
        labels: dict[Node, list[str]] = {}
        pruned: set[Node] = set()
        for node in nodes:
            if past := [step for n, step in node.steps.items() if n <= self.place]:
                last = past[-1]
                is_leaf = last.kind == "leaf" and not isinstance(node.state, list | tuple)
                is_number = is_leaf and not tree.on_boards
                value = tree.value(last) + ("…" if last.kind in ("enter", "update", "cut") else "")
                labels[node] = (
                    [] if is_number else [value, tree.window(last)][: 1 + bool(node.children)]
                )
                cut = {move for step in past for move in step.skipped}
                for child in (child for child in node.children if child.path[-1] in cut):
                    pruned.update(child.walk())
                    labels[child] = ["✂ pruned"]
        waiting = {node for node in nodes if node in pruned or node not in labels}
        current = next(node for node in nodes if self.place in node.steps)
        chosen, rows = self.chosen(), [*map(tree.role, range(tree.levels - 1))]
        return self.drawing.svg(
            nodes,
            rows,
            labels=labels,
            faded=waiting,
            pruned=pruned,
            bold=chosen,
            current=chosen[0] if chosen else current,
        )

    def still(self) -> tuple[str, str]:
        return (
            self.picture(),
            f"Step {self.place + 1} of {len(self.tree.trace)}. {self.explanation()}",
        )

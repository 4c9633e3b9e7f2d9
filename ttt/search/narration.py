"""A search told one step at a time. The stepper and the slides both show these moments."""

from typing import NamedTuple

from ttt.display.wording import result_words
from ttt.rules import VALUES
from ttt.search.traced import Node, Tree
from ttt.search.tracing import Step


class Moment(NamedTuple):
    node: Node  # the one in hand
    value: str  # so far. It ends in … while it may still change.
    window: str  # the node's as it is now, where that of `Tree.entry_window` never changes
    source: Node | None  # the child whose value has just come back
    pruned: list[Node]  # the children that are cut off at this step
    sentence: str


def narrate(tree: Tree) -> list[Moment]:
    """A moment for each step of the trace."""
    nodes = {node.path: node for node in tree.root.walk()}
    moments: list[Moment] = []
    for number, step in enumerate(tree.trace):
        node = nodes[step.path]
        source = None
        if step.kind == "update":
            source = moments[-1].node
        elif step.kind == "cut":
            source = moments[-1].source
        is_open = step.kind in ("enter", "update", "cut")
        moment = Moment(
            node=node,
            value=tree.value(step) + ("…" if is_open else ""),
            window=f"now [α, β] = {tree.window(step)}" if tree.entry_window(node) else "",
            source=source,
            pruned=[child for child in node.children if child.path[-1] in step.skipped],
            sentence=_sentence(tree, node, number),
        )
        moments.append(moment)
    return moments


def _sentence(tree: Tree, node: Node, number: int) -> str:
    step = tree.trace[number]
    role = tree.role(node.depth)
    match step.kind:
        case "enter" if tree.has_windows:
            return f"{role} opens a node with the window {tree.window(step)}."
        case "enter":
            return f"{role} opens a node, and will take the {_aim(role)} value below it."
        case "leaf":
            outcome = getattr(step.node, "outcome", None)
            ending = f"{result_words(VALUES[outcome])}, so " if outcome else ""
            return f"A leaf: {ending}it scores {tree.value(step)}."
        case "hit":
            return f"The table already has this position: {tree.value(step)}."
        case "update":
            return _update(tree, node, number)
        case "cut":
            return _cut(tree, step)
        case _:
            return _exit(tree, step)


def _aim(role: str) -> str:
    return "highest" if role == "MAX" else "lowest"


def _update(tree: Tree, node: Node, number: int) -> str:
    returned, step, following = tree.trace[number - 1 : number + 2]
    before = node.steps[max(earlier for earlier in node.steps if earlier < number)]
    role = tree.role(node.depth)
    words = f"{role} gets {tree.value(returned)}"
    if step.score == before.score:
        words += f" and keeps {tree.value(step)}"
    words += f", its {_aim(role)} so far."
    if not tree.has_windows:
        return words
    window = tree.window(step)
    words += f" The window {'stays' if window == tree.window(before) else 'is now'} {window}."
    if step.alpha < step.beta:
        return words
    sequel = "so a cut follows" if following.kind == "cut" else "but no move is left to prune"
    return f"{words} It has closed (α ≥ β), {sequel}."


def _cut(tree: Tree, step: Step) -> str:
    rival = tree.role(len(step.path) - 1)
    count = len(step.skipped)
    return (
        f"Cut: α = {tree.number(step.alpha)} ≥ β = {tree.number(step.beta)}. "
        f"{rival} already has something as good elsewhere, so "
        f"{count} {'move is' if count == 1 else 'moves are'} pruned."
    )


def _exit(tree: Tree, step: Step) -> str:
    role = tree.role(len(step.path))
    words = f"{role} returns {tree.value(step)}"
    if step.bound != "exact":
        direction = "higher" if step.bound == "lower" else "lower"
        words += f", a bound: the true value may be {direction}"
    if step.path:
        return f"{words}."
    choice = f"cell {step.move}, the bold branch" if tree.on_boards else "the bold branch"
    return f"{words}. Done: {role} chooses {choice}."

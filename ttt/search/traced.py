"""A search's trace as a tree with a place for every node, for the pictures and the widgets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count, pairwise
from math import copysign, inf
from typing import Any

from ttt.board import Board
from ttt.errors import TooLargeError, require_choice
from ttt.search.algorithm import SEARCHES, minimax
from ttt.search.problems import ROLES, WIN
from ttt.search.tracing import Step

MAX_LEAVES = 72
_MOST_NODES_PER_LEAF = 20  # a search longer than this cannot give a tree that fits
_MOST_NODES_TO_ORDER = 100_000  # best and worst order first solve the whole, far larger, tree
_FRAME = 1.4  # what the box round a value takes, in letters
_SIGNS = {"exact": "", "lower": "≥", "upper": "≤"}

Solver = Callable[[Board], Any]  # `ttt.solve`, handed in because search does not use the graph


@dataclass(eq=False)
class Node:
    """`steps` are the search's events here, by their number in the trace; none if pruned."""

    path: tuple[int, ...]
    state: Any
    children: list["Node"] = field(default_factory=list)
    steps: dict[int, Step] = field(default_factory=dict)
    given: float | None = None  # a leaf's score, known even where it is pruned
    column: float = 0

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def result(self) -> Step | None:
        return next(reversed(self.steps.values()), None)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()


@dataclass
class Tree:
    root: Node
    trace: list[Step]
    has_windows: bool  # which only alpha-beta keeps
    first: str  # "MAX" or "MIN", whichever moves at the root
    evaluated: bool = False  # whether scores mix the game's results with an evaluation's guesses

    @property
    def leaves(self) -> list[Node]:
        return [node for node in self.root.walk() if not node.children]

    @property
    def levels(self) -> int:
        return max(node.depth for node in self.leaves) + 1

    @property
    def on_boards(self) -> bool:
        return isinstance(self.root.state, Board)

    def role(self, depth: int) -> str:
        return ROLES[(ROLES.index(self.first) + depth) % 2]

    def best_line(self) -> list[Node]:
        line = [self.root]
        while line[-1].result and line[-1].result.move is not None:
            move = line[-1].result.move
            line += [child for child in line[-1].children if child.path[-1] == move]
        return line

    def number(self, score: float) -> str:
        if self.on_boards and WIN <= abs(score) < inf:
            if self.evaluated:
                return "win" if score > 0 else "loss"
            score = copysign(abs(score) - WIN + 1, score)
        text = f"{score:+g}" if self.on_boards and score else f"{score:g}"
        return text.replace("inf", "∞").replace("-", "−")

    def written(self, node: Node) -> str:
        """The number on a textbook tree's leaf, which shows before the search reads it."""
        return "" if isinstance(node.state, Board | list | tuple) else self.number(node.state)

    def value(self, step: Step) -> str:
        return "" if step.score is None else _SIGNS[step.bound] + self.number(step.score)

    def window(self, step: Step) -> str:
        return f"[{self.number(step.alpha)}, {self.number(step.beta)}]"

    def entry_window(self, node: Node) -> str:
        """The window that every picture writes above the node, if it has one."""
        if not (self.has_windows and node.children and node.steps):
            return ""
        return self.window(node.steps[min(node.steps)])

    def letters_per_column(self) -> float:
        """How wide each leaf's column must be, if the labels of neighbours are not to meet."""
        least = max(self._letters(leaf) for leaf in self.leaves)
        by_row = sorted(self.root.walk(), key=lambda node: (node.depth, node.column))
        for one, other in pairwise(by_row):
            if one.depth == other.depth:
                letters = (self._letters(one) + self._letters(other)) / 2
                least = max(least, letters / (other.column - one.column))
        return least

    def value_letters(self, node: Node) -> float:
        """How wide a box must be for the longest of the node's values."""
        values = [self.value(step) for step in node.steps.values()]
        if node.given is not None:
            values.append(self.number(node.given))
        longest = max(map(len, values), default=0)
        return _FRAME + longest + (len("…") if node.children else 0)

    def _letters(self, node: Node) -> float:
        return max(len(self.entry_window(node)), self.value_letters(node))


def grow(
    root: Any,
    algorithm: str,
    solve: Solver,
    *,
    whole: bool = False,
    max_leaves: int = MAX_LEAVES,
    **options: Any,
) -> Tree:
    """Search from `root` and lay the tree out. With `whole`, pruned branches keep their nodes."""
    require_choice("algorithm", algorithm, SEARCHES)
    evaluated = options.get("evaluate") is not None
    searching = options
    if options.get("depth") is not None and not evaluated:
        searching = options | {"evaluate": lambda node: _true_score(node, solve, options)}
    tree = _try_to_grow(root, algorithm, whole, max_leaves, searching)
    if tree:
        return replace(tree, evaluated=evaluated)

    # Find the greatest depth that would fit, to suggest it.
    stand_in = {"evaluate": options.get("evaluate") or (lambda _: 0)}
    fits = 0
    while _try_to_grow(root, "minimax", whole, max_leaves, _plain(options, fits + 1) | stand_in):
        fits += 1
    ways = [f"use depth={fits}"] if fits else []
    ways.append("start further on")
    if not options.get("symmetry"):
        ways.append("merge a board's mirrored moves with symmetry=True")
    ways.append("raise max_leaves=")
    raise TooLargeError(
        f"this tree has more than {max_leaves} leaves, too many to read: {', or '.join(ways)}."
    )


def _try_to_grow(
    root: Any, algorithm: str, whole: bool, max_leaves: int, options: dict[str, Any]
) -> Tree | None:
    needs_answers = options.get("order") in ("best", "worst")
    limit = _MOST_NODES_TO_ORDER if needs_answers else _MOST_NODES_PER_LEAF * max_leaves
    try:
        trace = SEARCHES[algorithm](root, trace=True, max_nodes=limit, **options).trace
        trace = [*_with_true_bounds(trace)]
        first = _first_role(trace[0].node, options)
        tree = Tree(_from_trace(trace), trace, algorithm == "alphabeta", first)
        for node in tree.leaves:
            if not node.steps and (whole or not tree.on_boards):
                _unfold(node, options, limit)
    except TooLargeError as error:
        if "max_nodes" not in error.options:
            raise
        return None
    _place(tree.root, count())
    return tree if len(tree.leaves) <= max_leaves else None


def _first_role(root: Any, options: dict[str, Any]) -> str:
    if isinstance(root, Board):
        return ROLES[root.ply % 2]
    return str(options.get("first") or "MAX").upper()


def _true_score(node: Any, solve: Solver, options: dict[str, Any]) -> float:
    """What the rest of the tree, below the picture, backs up."""
    if not isinstance(node, Board):
        level = ROLES.index(_first_role(node, options)) + options["depth"]
        return minimax(node, first=ROLES[level % 2]).score
    solved = solve(node)
    left_empty = len(node.legal_moves) - solved.plies_left
    return int(solved.value * (WIN + left_empty if options.get("prefer_faster") else WIN))


def _with_true_bounds(trace: list[Step]) -> Iterator[Step]:
    """Whatever its window, a value is exact if nothing below it was left unread."""
    in_doubt = set[tuple[int, ...]]()
    for step in trace:
        if step.kind == "cut" or (step.kind == "hit" and step.bound != "exact"):
            in_doubt |= {step.path[:depth] for depth in range(len(step.path) + 1)}
        yield step if step.path in in_doubt else step._replace(bound="exact")


def _from_trace(trace: list[Step]) -> Node:
    nodes: dict[tuple[int, ...], Node] = {}
    for number, step in enumerate(trace):
        if step.path not in nodes:
            nodes[step.path] = Node(step.path, step.node)
            if step.path:
                nodes[step.path[:-1]].children.append(nodes[step.path])
        nodes[step.path].steps[number] = step
        if step.kind == "leaf":
            nodes[step.path].given = step.score
        for move in step.skipped:
            state = step.node.play(move) if isinstance(step.node, Board) else step.node[move]
            nodes[step.path].children.append(Node((*step.path, move), state))
    return nodes[()]


def _unfold(pruned: Node, options: dict[str, Any], limit: int) -> None:
    depth = None if options.get("depth") is None else options["depth"] - pruned.depth
    below = minimax(pruned.state, trace=True, max_nodes=limit, **_plain(options, depth))
    top = _from_trace(below.trace or [])
    for node in top.walk():
        node.path = pruned.path + node.path
        node.steps = {}
    pruned.children = top.children
    pruned.given = top.given


def _plain(options: dict[str, Any], depth: int | None) -> dict[str, Any]:
    """Only the options that decide the shape of the unpruned tree."""
    kept = {name: options[name] for name in ("symmetry", "evaluate") if name in options}
    return kept | {"depth": depth}


def _place(node: Node, columns: Iterator[int]) -> None:
    for child in node.children:
        _place(child, columns)
    below = node.children
    node.column = (below[0].column + below[-1].column) / 2 if below else next(columns)

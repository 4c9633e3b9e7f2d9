"""Worksheets and their keys: of the teacher's own tree, or a different one for each pupil."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from matplotlib.figure import Figure

from ttt import search
from ttt.display.progress import progress
from ttt.errors import TooLargeError, require_choice, require_whole
from ttt.figures import pages
from ttt.figures.saving import FORMATS, rendered
from ttt.plots import styles
from ttt.plots.trees import TreeDrawing, least_size
from ttt.positions import solve
from ttt.search.traced import Tree, grow
from ttt.store.files import PathLike, write_outputs

PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11)}  # inches
MAX_SHEETS = 500
MAX_LEAVES = 27
MAX_LEVELS = 5
_FONT_SIZE, _SMALLEST_FONT_SIZE = 11, 7
_SCORES = range(1, 21)
_TRIES_PER_SHEET = 200
# These are in ems.
_MARGIN = 4.5
_LINE = 3  # between the lines to write on
_ROOM_TO_WRITE = 2.5  # in the column of each leaf


def worksheet(
    root: Any,
    path: PathLike,
    style: str = "report",
    *,
    algorithm: str = "minimax",
    title: str | None = None,
    paper: str = "a4",
    values: bool = True,
    force: bool = False,
    **options: Any,
) -> list[Path]:
    """Write a handout of a board or a textbook tree, and its key with "-key" in the name.

    - `path`: .pdf, .png or .svg. No ending gives PDFs.
    - `algorithm`: "minimax" or "alphabeta".
    - `title`: by default, the name of the algorithm.
    - `paper`: "a4" or "letter". A wide tree turns the page on its side.
    - `options`: those of `ttt.plots.tree` and of `ttt.figures.style`; `width` is the page's.
    - `force`: replace files that ttt did not write, or that you have edited.

    >>> [path.name for path in ttt.figures.worksheet("XXOO.XO..", "lesson.pdf")]
    ['lesson.pdf', 'lesson-key.pdf']
    """
    path = pages.with_ending(path)
    ending = path.suffix[1:].lower()
    require_choice("the ending", ending, FORMATS)
    chosen = _style(style, pages.take_look(options))
    tree = grow(root, algorithm, solve, **options | {"whole": True})
    if title is None:
        title = "Alpha-beta pruning" if tree.has_windows else "Minimax"
    handout = Handout(tree, paper, chosen, options, values)
    stem = path.with_suffix("")
    with styles.using(chosen):
        files = rendered(handout.sheet(title), stem, [ending])
        files |= rendered(handout.key(f"Key: {title}"), Path(f"{stem}-key"), [ending])
    return write_outputs(files, force)


def worksheets(
    count: int,
    path: PathLike,
    *,
    shape: Sequence[int] = (3, 2, 2),
    seed: int = 0,
    paper: str = "a4",
    algorithm: str = "alphabeta",
    first: str = "MAX",
    force: bool = False,
    **look: Unpack[styles.Look],
) -> list[Path]:
    """Write one PDF of sheets and one of keys, each with `count` numbered pages.

    - `shape`: how many branches each node has, level by level.
    - `seed`: the same one gives the same trees.
    - `paper`: "a4" or "letter". A wide tree turns the page on its side.
    - `algorithm`: "alphabeta", for which each tree has something to prune; or "minimax".
    - `first`: "MAX" or "MIN", whichever moves at the root.
    - `look`: as in `ttt.figures.style`; `width` is the page's.

    >>> [path.name for path in ttt.figures.worksheets(2, "pruning.pdf")]
    ['pruning.pdf', 'pruning-key.pdf']
    """
    require_whole("count", count, 1)
    require_whole("seed", seed, 0)
    for branches in shape or [0]:
        require_whole("each number in shape", branches, 1)
    if count > MAX_SHEETS or prod(shape) > MAX_LEAVES or len(shape) > MAX_LEVELS:
        raise TooLargeError(
            f"the limits are {MAX_SHEETS} sheets, and {MAX_LEAVES} leaves and {MAX_LEVELS} "
            f"levels on each, not {count:,}, {prod(shape):,} and {len(shape)}"
        )
    path = pages.with_ending(path)
    require_choice("the ending", path.suffix.lower(), (".pdf",))
    chosen = _style("report", look)
    handouts = [
        Handout(grow(root, algorithm, solve, first=first), paper, chosen)
        for root in random_trees(count, tuple(shape), seed, algorithm, first)
    ]
    with styles.using(chosen):
        numbered = enumerate(progress("Drawing", "sheets", handouts), 1)
        sheets = pages.pdf(handout.sheet(f"Sheet {number}") for number, handout in numbered)
        numbered = enumerate(progress("Drawing", "keys", handouts), 1)
        keys = pages.pdf(handout.key(f"Key to sheet {number}") for number, handout in numbered)
    return write_outputs({path: sheets, path.with_stem(f"{path.stem}-key"): keys}, force)


def random_trees(
    count: int, shape: tuple[int, ...], seed: int, algorithm: str, first: str
) -> Iterator[Any]:
    """Different textbook trees. For alpha-beta, each has something to prune."""
    random = np.random.default_rng(seed)
    seen = set()
    for _ in range(_TRIES_PER_SHEET * count):
        # Equal leaves make ties, on which textbooks differ, so they are avoided where possible.
        leaves = random.choice(_SCORES, prod(shape), replace=prod(shape) > len(_SCORES))
        tree = leaves.reshape(shape).tolist()
        is_worth_doing = algorithm == "minimax" or search.alphabeta(tree, first=first).cutoffs
        if is_worth_doing and tuple(leaves) not in seen:
            seen.add(tuple(leaves))
            yield tree
        if len(seen) == count:
            return
    raise ValueError(f"the shape {shape} has too few trees with something to work out; add a level")


def _style(name: str, look: styles.Look) -> styles.Style:
    return styles.style_named(name, look | {"font_size": look.get("font_size") or _FONT_SIZE})


@dataclass
class Handout:
    """The sheet and the key of one tree. Draw them inside the style."""

    tree: Tree
    paper: str
    style: styles.Style
    options: dict[str, Any] = field(default_factory=dict)  # of the search
    values: bool = True

    def sheet(self, title: str) -> Figure:
        page = self._page()
        right = page.width - _MARGIN
        name_line = 0.65 * page.width
        page.write(name_line - 0.5, _MARGIN + 0.4, "Name", ha="right")
        page.rule(name_line, right, _MARGIN + 1.4)
        top = page.write(_MARGIN, _MARGIN, title, 1.4, name_line - _MARGIN - 5, weight="bold")
        top = self._tree(page, top, self._task(), blank=True)
        questions = list(self._answers())
        for row, y in enumerate(np.arange(top, page.height - _MARGIN, _LINE)):
            page.rule(_MARGIN, right, y + 1.4)
            if row < len(questions):  # the lines below them are room for working
                page.write(_MARGIN, y, questions[row])
        return page.finished()

    def key(self, title: str) -> Figure:
        page = self._page()
        top = page.write(_MARGIN, _MARGIN, title, 1.4, page.width - 2 * _MARGIN, weight="bold")
        legend = ["The heavy line is best play."]
        if self.tree.has_windows:
            legend += ["Each [α, β] is a window on entry.", "≤ and ≥ are bounds; ✂ is a cut."]
        top = self._tree(page, top, legend, blank=False)
        for row, (question, answer) in enumerate(self._answers().items()):
            page.write(_MARGIN, top + row * _LINE, f"{question} {answer}")
        return page.finished()

    def _page(self) -> pages.Page:
        require_choice("paper", str(self.paper).lower(), PAPERS)
        width, height = PAPERS[self.paper.lower()]
        if self._least_width() > width * 72 / self.style.font_size - 2 * _MARGIN:
            width, height = height, width
        if "width" in self.style.look:
            width, height = self.style.width, height * self.style.width / width
        return pages.Page(self.style, width, height)

    def _least_width(self) -> float:
        return max(least_size(self.tree)[0], _ROOM_TO_WRITE * len(self.tree.leaves))

    def _tree(self, page: pages.Page, top: float, sentences: list[str], blank: bool) -> float:
        """Write the sentences, and draw the tree under them. Returns the place under that."""
        width = page.width - 2 * _MARGIN
        words = " ".join(map(self.style.say_if_all_known, sentences + self._conventions()))
        top = page.write(_MARGIN, top + 0.8, words, 0.9, width) + 1.5
        left_over = page.height - _MARGIN - top - _LINE * len(self._answers())
        height = min(self.tree.levels * (11 if self.tree.on_boards else 7), left_over)
        scale = min(width / self._least_width(), height / least_size(self.tree)[1], 1)
        if scale < 1 and scale * self.style.font_size < _SMALLEST_FONT_SIZE:
            raise TooLargeError(
                f"{len(self.tree.leaves)} leaves on {self.tree.levels} levels do not fit this "
                "paper: use a smaller tree, give a depth=, or make the page larger with width="
            )
        with page.area(_MARGIN, top, width, height, scale) as ax:
            TreeDrawing(ax, self.tree, values=self.values, blank=blank).draw()
        return top + height + 2

    def _task(self) -> list[str]:
        if not self.tree.has_windows:
            return ["Fill in each value and mark the best line."]
        return [
            "Left to right, fill in each [α, β] on entry and each value.",
            "Cross out what is pruned.",
        ]

    def _conventions(self) -> list[str]:
        said = []
        if self.tree.on_boards:
            said.append("X is MAX. A win for X is positive, a win for O negative, and a draw 0.")
        if self.options.get("depth") is not None:
            given = "an evaluation's estimate" if self.tree.evaluated else "its solved value"
            said.append(f"Each unfinished leaf shows {given}.")
        if self.options.get("symmetry"):
            said.append("Mirrored moves are drawn once.")
        return said

    def _answers(self) -> dict[str, str]:
        answers = {"The value of the root:": self.tree.value(self.tree.trace[-1])}
        if self.tree.has_windows:
            unread = sum(not leaf.steps for leaf in self.tree.leaves)
            answers["How many leaves are never read:"] = str(unread)
        return answers

"""A different worksheet for each pupil, and the keys to match."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from math import prod
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ttt import plots, search
from ttt.errors import TooLargeError, require_choice, require_whole
from ttt.figures.saving import METADATA, SAVING, legend_for, task_for
from ttt.output.files import PathLike, write_outputs
from ttt.output.progress import progress
from ttt.palette import MUTED
from ttt.plots import styles
from ttt.plots.canvas import letter

PAPERS = {"a4": (210 / 25.4, 297 / 25.4), "letter": (8.5, 11)}  # inches
MAX_SHEETS, MAX_LEAVES, MAX_LEVELS = 500, 27, 5
_MOST_LEAVES_UPRIGHT = 16
_MARGIN = 0.7  # inches
_SCORES = range(1, 21)
_TRIES_PER_SHEET = 200


def worksheets(
    count: int,
    path: PathLike,
    *,
    shape: Sequence[int] = (3, 2, 2),
    seed: int = 0,
    paper: str = "a4",
    algorithm: str = "alphabeta",
    force: bool = False,
    **look: Unpack[styles.Look],
) -> list[Path]:
    """Write one PDF of sheets and one of keys, each with `count` numbered pages.

    - `shape`: how many branches each node has, level by level.
    - `seed`: the same one gives the same trees.
    - `paper`: "a4" or "letter". A wide tree turns the page on its side.
    - `algorithm`: "alphabeta", for which each tree has something to prune; or "minimax".
    - `look`: as in `ttt.figures.style`, but for the width.

    >>> [path.name for path in ttt.figures.worksheets(2, "pruning.pdf")]
    ['pruning.pdf', 'pruning-key.pdf']
    """
    require_whole("count", count, 1)
    require_whole("seed", seed, 0)
    require_choice("paper", str(paper).lower(), PAPERS)
    require_choice("algorithm", algorithm, ("alphabeta", "minimax"))
    for branches in shape or [0]:
        require_whole("each number in shape", branches, 1)
    if count > MAX_SHEETS or prod(shape) > MAX_LEAVES or len(shape) > MAX_LEVELS:
        raise TooLargeError(
            f"the limits are {MAX_SHEETS} sheets, and {MAX_LEAVES} leaves and {MAX_LEVELS} "
            f"levels on each, not {count:,}, {prod(shape):,} and {len(shape)}"
        )
    if look.get("width"):
        raise ValueError("a worksheet's width is its paper's: choose with paper=")
    path = Path(path).expanduser()
    require_choice("the ending", path.suffix.lower(), (".pdf", ""))
    size = PAPERS[paper.lower()][:: 1 if prod(shape) <= _MOST_LEAVES_UPRIGHT else -1]
    trees = list(_trees(count, tuple(shape), seed, algorithm))

    files = {}
    with styles.style("report", **{"font_size": 11, **look}) as style, rc_context(SAVING):  # type: ignore[arg-type]
        for blank, name in ((True, f"{path.stem}.pdf"), (False, f"{path.stem}-key.pdf")):
            buffer = BytesIO()
            with PdfPages(buffer, metadata=METADATA["pdf"]) as pages:
                for number, tree in enumerate(progress("Drawing", "pages", trees), 1):
                    page = _page(tree, number, size, algorithm, blank)
                    letter(page, style)
                    pages.savefig(page)
            files[path.with_name(name)] = buffer.getvalue()
    return write_outputs(files, force)


def _trees(count: int, shape: tuple[int, ...], seed: int, algorithm: str) -> Iterator[Any]:
    random, seen = np.random.default_rng(seed), set()
    for _ in range(_TRIES_PER_SHEET * count):
        # Equal leaves make ties, on which textbooks differ, so they are avoided where possible.
        leaves = random.choice(_SCORES, prod(shape), replace=prod(shape) > len(_SCORES))
        tree = leaves.reshape(shape).tolist()
        if tuple(leaves) not in seen and (algorithm == "minimax" or search.alphabeta(tree).cutoffs):
            seen.add(tuple(leaves))
            yield tree
        if len(seen) == count:
            return
    raise ValueError(f"the shape {shape} has too few trees with something to work out; add a level")


def _page(tree: Any, number: int, size: tuple[float, ...], algorithm: str, blank: bool) -> Figure:
    width, height = size
    page = Figure(figsize=(width, height), layout="none")  # type: ignore[arg-type]
    top, left, right = height - _MARGIN, _MARGIN, width - _MARGIN

    def write(x: float, y: float, words: str, **look: Any) -> None:
        page.text(x, y, words, transform=page.dpi_scale_trans, **look)

    def rule(start: float, y: float) -> None:
        line = Line2D([start, right], [y, y], transform=page.dpi_scale_trans, color=MUTED, lw=0.5)
        page.add_artist(line)

    heading = f"{'Sheet' if blank else 'Key to sheet'} {number}"
    write(left, top - 0.2, heading, size="x-large", weight="bold")
    if blank:
        write(right - 3.1, top - 0.2, "Name", ha="right")
        rule(right - 3, top - 0.22)
    words = task_for(algorithm) if blank else legend_for(tree, {"algorithm": algorithm}, blank)
    write(left, top - 0.6, words, size="small")

    tree_height = min(1.25 * np.ndim(tree) + 0.5, height - 2 * _MARGIN - 2.4)
    bottom = top - 0.95 - tree_height
    ax = page.add_axes(tuple(np.divide((left, bottom, right - left, tree_height), size * 2)))
    plots.tree(tree, algorithm=algorithm, blank=blank, whole=True, ax=ax)

    found = getattr(search, algorithm)(tree)
    answers = {"The value of the root:": found.value}
    if algorithm == "alphabeta":
        answers["How many leaves are never read:"] = np.size(tree) - found.leaves
    rows = np.arange(bottom - 0.55, _MARGIN, -0.45).tolist()
    for y, (question, answer) in zip(rows, answers.items(), strict=False):
        write(left, y, question if blank else f"{question} {answer}")
    for y in rows if blank else ():  # those below the questions are room for working
        rule(left, y - 0.08)
    return page

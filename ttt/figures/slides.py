"""A search, one step on each slide."""

from collections.abc import Iterator
from io import BytesIO
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

from ttt.display.palette import HIGHLIGHT, INK, MUTED
from ttt.display.progress import progress
from ttt.errors import TooLargeError, require_choice
from ttt.figures import pages
from ttt.plots import styles
from ttt.plots.trees import TreeDrawing, least_size
from ttt.positions import solve
from ttt.search.narration import narrate
from ttt.search.traced import Tree, grow
from ttt.store.files import PathLike, write_outputs

MAX_STEPS = 150
_GIF_DPI = 128  # so that a slide has 1280 by 720 pixels
_GIF_COLOURS = 128
# These are in ems of the style's type.
_MARGIN = 1.2
_HEAD = 2.4  # for the step's number and the window
_FOOT = 4.6  # for two lines of the sentence
_SENTENCE = 1.25
_SMALLEST_TYPE, _LARGEST_TYPE = 0.7, 1.5  # in the tree, which is as large as will fit


def steps(
    root: Any,
    path: PathLike,
    style: str = "slides",
    *,
    algorithm: str = "alphabeta",
    values: bool = True,
    seconds: float = 2.5,
    force: bool = False,
    **options: Any,
) -> Path:
    """Write the search of a board or a textbook tree, one step at a time.

    The last step is the tree that `ttt.plots.tree` draws. A search of over 150 steps is refused,
    as is a tree that would be too small to read.

    - `path`: .pdf gives a page for each step, and .gif an animation.
    - `algorithm`: "alphabeta" or "minimax".
    - `seconds`: how long an animation shows each step.
    - `options`: those of `ttt.plots.tree` and of `ttt.figures.style`.
    - `force`: replace a file that ttt did not write, or that you have edited.

    >>> ttt.figures.steps([[3, 12], [2, 4]], "search.pdf").name
    'search.pdf'
    """
    path = pages.with_ending(path)
    require_choice("the ending", path.suffix.lower(), (".pdf", ".gif"))
    if not isinstance(seconds, Real) or not 0.02 <= seconds <= 60:
        raise ValueError(f"seconds must be from 0.02 to 60, not {seconds!r}")
    if not values or options.pop("blank", False):
        raise ValueError("the steps of a search show its values; for a blank tree, use worksheet")
    chosen = styles.style_named(style, pages.take_look(options))
    tree = grow(root, algorithm, solve, **options)
    if len(tree.trace) > MAX_STEPS:
        raise TooLargeError(
            f"this search takes {len(tree.trace)} steps, and the limit is {MAX_STEPS}: "
            "use a smaller tree, start further on, or give a depth="
        )
    with styles.using(chosen):
        slides = Slides(tree, chosen)
        content = _gif(slides, seconds) if path.suffix.lower() == ".gif" else pages.pdf(slides)
    return write_outputs({path: content}, force)[0]


class Slides:
    """A figure for each step of a search. Draw them inside the style."""

    def __init__(self, tree: Tree, style: styles.Style) -> None:
        self.tree = tree
        self.style = style
        self.moments = narrate(tree)

    def __iter__(self) -> Iterator[Figure]:
        return map(self.after, progress("Drawing", "steps", range(1, len(self.moments) + 1)))

    def after(self, count: int) -> Figure:
        """The search after so many steps."""
        page = pages.Page(
            self.style, self.style.width, self.style.height or self.style.width * 0.75
        )
        width = page.width - 2 * _MARGIN
        height = page.height - _HEAD - _FOOT
        now = self.moments[count - 1]

        name = "Alpha-beta" if self.tree.has_windows else "Minimax"
        page.write(_MARGIN, 0.9, f"{name}: step {count} of {len(self.moments)}", color=MUTED)
        if now.window:
            box = {"boxstyle": "round,pad=0.25", "fc": HIGHLIGHT, "ec": INK}
            page.write(page.width - _MARGIN, 0.8, now.window, 1.1, ha="right", bbox=box)
        page.write(_MARGIN, page.height - _FOOT + 0.8, now.sentence, _SENTENCE, room=width)

        scale, beside = self._largest_fit(width, height)
        so_far = self.moments[:count] if count < len(self.moments) else []
        with page.area(_MARGIN, _HEAD, width, height, scale) as ax:
            TreeDrawing(ax, self.tree, beside=beside, so_far=so_far).draw()
        return page.finished()

    def _largest_fit(self, width: float, height: float) -> tuple[float, bool]:
        """The scale of the tree's type, and whether that takes values beside the boards."""
        fits = []
        for beside in {False, self.tree.on_boards}:
            least_width, least_height = least_size(self.tree, beside)
            fits.append((min(width / least_width, height / least_height, _LARGEST_TYPE), beside))
        scale, beside = max(fits)
        if scale < _SMALLEST_TYPE:
            raise TooLargeError(
                f"{len(self.tree.leaves)} leaves on {self.tree.levels} levels would be too small "
                "to read: use a smaller tree, give a depth=, or accept a smaller font_size="
            )
        return scale, beside


def _gif(slides: Slides, seconds: float) -> bytes:
    # With one palette for all, a frame need hold only what has changed.
    ends = [np.asarray(_picture(slides.after(count))) for count in (1, len(slides.moments))]
    palette = Image.fromarray(np.vstack(ends)).quantize(_GIF_COLOURS, Image.Quantize.MAXCOVERAGE)
    # Pillow matches colours only roughly, and would give the paper a shade that is nearly white.
    palette.putpalette([255 if level > 247 else level for level in palette.getpalette() or []])
    first, *rest = [
        _picture(figure).quantize(palette=palette, dither=Image.Dither.NONE) for figure in slides
    ]
    durations = [round(1000 * seconds)] * len(slides.moments)
    durations[-1] *= 3  # a pause on the result, before it starts again
    buffer = BytesIO()
    first.save(buffer, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return buffer.getvalue()


def _picture(figure: Figure) -> Image.Image:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=_GIF_DPI)
    return Image.open(buffer).convert("RGB")

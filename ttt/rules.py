"""The rules of a game, and the geometry that follows from them."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product

from ttt.errors import NotationError, TooLargeError, require_choice, require_whole

MAX_CELLS = 400
SIDES = ("X", "O")
OUTCOMES = ("X", "O", "draw")
VALUES = {"X": 1, "O": -1, "draw": 0}
OUTCOME_OF_VALUE = {value: outcome for outcome, value in VALUES.items()}

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # as (down, right)
_LINE_NAMES = (
    "top row",
    "middle row",
    "bottom row",
    "left column",
    "middle column",
    "right column",
    "main diagonal",
    "anti-diagonal",
)
_TEXT_FORM = r"(?P<rows>\d{1,9})[x×](?P<cols>\d{1,9})(k(?P<k>\d{1,9}))?(?P<misere>-mis[eè]re)?"
_OPENING_NAMES = {0: "corner", 1: "edge", 4: "centre"}


@dataclass(frozen=True)
class Rules:
    """A board of `rows` by `cols` on which `k` in a line wins, or in misère loses.

    Cells are numbered from 0, left to right and top to bottom. Wherever Rules are taken, so is
    their text form, such as "3x4k3".

    >>> str(ttt.Rules(4, 4, 4, misere=True))
    '4x4k4-misere'
    >>> ttt.Rules().lines["main diagonal"]
    (0, 4, 8)
    """

    rows: int = 3
    cols: int = 3
    k: int = 3
    misere: bool = False

    def __post_init__(self) -> None:
        # NumPy's numbers become Python's, which a frozen dataclass allows only by this route.
        for name in ("rows", "cols", "k"):
            require_whole(name, getattr(self, name), 1)
            object.__setattr__(self, name, int(getattr(self, name)))
        require_choice("misere", self.misere, (False, True))
        object.__setattr__(self, "misere", bool(self.misere))
        if self.cells > MAX_CELLS:
            raise TooLargeError(
                f"a {self.rows}x{self.cols} board has {self.cells:,} cells; "
                f"the limit is {MAX_CELLS}, so choose a smaller board"
            )
        if self.k > max(self.rows, self.cols):
            raise ValueError(f"no line of {self.k} fits on a {self.rows}x{self.cols} board")

    def __str__(self) -> str:
        variant = "-misere" if self.misere else ""
        return f"{self.rows}x{self.cols}k{self.k}{variant}"

    @cached_property
    def cells(self) -> int:
        """The number of cells."""
        return self.rows * self.cols

    @property
    def lines(self) -> dict[str, tuple[int, ...]]:
        """The cells of each line, by name: rows, columns, diagonals, anti-diagonals."""
        found = []
        for down, right in _DIRECTIONS:
            for row, col in product(range(self.rows), range(self.cols)):
                places = [(row + n * down, col + n * right) for n in range(self.k)]
                last_row, last_col = places[-1]
                if last_row < self.rows and 0 <= last_col < self.cols:
                    found.append(tuple(self._cell(*place) for place in places))
        if (self.rows, self.cols, self.k) == (3, 3, 3):
            return dict(zip(_LINE_NAMES, found, strict=True))
        return {"-".join(map(str, line)): line for line in found}

    @property
    def diagonals(self) -> list[str]:
        """The names of the lines that are in no one row or column."""
        names = []
        for name, line in self.lines.items():
            rows = {cell // self.cols for cell in line}
            cols = {cell % self.cols for cell in line}
            if len(rows) > 1 and len(cols) > 1:
                names.append(name)
        return names

    @cached_property
    def symmetries(self) -> tuple[tuple[int, ...], ...]:
        """Where each rotation or reflection sends each cell. The identity comes first."""
        downwards = range(self.rows)
        rightwards = range(self.cols)
        # Read the rows from either end, and the columns from either end.
        flips = list(product([downwards, downwards[::-1]], [rightwards, rightwards[::-1]]))
        images = []
        for rows, cols in flips:
            images.append(tuple(self._cell(row, col) for row in rows for col in cols))
        if self.rows == self.cols:  # a square can also be read column by column
            for rows, cols in flips:
                images.append(tuple(self._cell(row, col) for col in cols for row in rows))
        return tuple(dict.fromkeys(images))  # on a single row, some of them coincide

    @cached_property
    def openings(self) -> tuple[str, ...]:
        """Each cell's symmetry class: corner, edge or centre, or named after its lowest cell."""
        lowest = [min(images) for images in zip(*self.symmetries, strict=True)]
        if (self.rows, self.cols) == (3, 3):
            return tuple(_OPENING_NAMES[cell] for cell in lowest)
        return tuple(f"cell_{cell}" for cell in lowest)

    @cached_property
    def line_masks(self) -> dict[str, int]:
        """Each line as a bit mask, with bit n for cell n."""
        return {name: sum(1 << cell for cell in line) for name, line in self.lines.items()}

    @cached_property
    def masks_through(self) -> list[list[int]]:
        """For each cell, the masks of the lines that pass through it."""
        lines = self.line_masks.values()
        return [[line for line in lines if line >> cell & 1] for cell in range(self.cells)]

    def _cell(self, row: int, col: int) -> int:
        return row * self.cols + col


STANDARD = Rules()
RulesLike = Rules | str


def as_rules(rules: RulesLike) -> Rules:
    """Take Rules or their text form."""
    return rules if isinstance(rules, Rules) else _parse(str(rules))


@lru_cache(maxsize=64)
def _parse(text: str) -> Rules:
    match = re.fullmatch(_TEXT_FORM, text.strip().lower())
    if match:
        rows = int(match["rows"])
        cols = int(match["cols"])
        is_misere = bool(match["misere"])
        if match["k"]:
            return Rules(rows, cols, int(match["k"]), is_misere)
        Rules(rows, cols, 1)  # if the board is too large, that is the thing to say
        if (rows, cols) == (3, 3):  # elsewhere the line length is not obvious
            return Rules(misere=is_misere)
    raise NotationError(
        f"cannot read {text!r} as rules: give rows, columns and line length, "
        "as in 3x3k3 or 4x4k4-misere"
    )

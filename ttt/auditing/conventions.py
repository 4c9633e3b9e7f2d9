"""The ways in which programs take a board, and give a move."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from ttt.board import Board
from ttt.errors import is_whole
from ttt.notation import cell_at, swap_marks
from ttt.rules import SIDES, Rules

Parts = tuple[int | None, ...]  # the items of an answer, with None for any that is no whole number
_ENDLESS = 20_000  # comparisons; by then it has shown all its marks


class Numbered(NamedTuple):
    """An empty cell that holds its own number."""

    first: int
    kind: type


SHAPES = {
    "board": "a ttt.Board",
    "grid": "rows",
    "list": "one list",
    "ten": "a list whose first item is spare",
    "ten#": 'a list whose first item is a spare "#"',  # for programs that look through all ten
    "dict": "a dict with keys from 1",
    "string": "a string",
    "array": "a NumPy array of rows",
    "vector": "a flat NumPy array",
}
PACKED_SHAPES = ("string", "array", "vector")  # their cells are not objects of their own
MARKS = (("X", "O"), ("x", "o"), (1, -1), (1, 2))
_BLANKS = (" ", "", "_", "-", ".")
_NUMBERED = tuple(Numbered(first, kind) for kind in (int, str) for first in (1, 0))
EMPTIES = (None, *_BLANKS, 0)
# What may follow the board, by how many more arguments there are
_MORE: dict[int, Any] = {0: [()], 1: [("mark",)], 2: [("mark", "other"), ("depth", "mark")]}
_MORE_WORDS = {"mark": "its own mark", "other": "its opponent's", "depth": "the cells left"}
_MOST_PARTS = 3  # a row, a column and a score


class Reading(NamedTuple):
    """Where in an answer the move is: at one place, a cell; at two, a row and a column."""

    places: tuple[int, ...]
    first: int
    size: int

    def cell(self, parts: Parts, rules: Rules) -> int | None:
        """None if the answer, read in this way, is no cell of the board."""
        if len(parts) != self.size:
            return None
        match [parts[place] for place in self.places]:
            case [int(number)]:
                return cell_at(divmod(number - self.first, rules.cols), rules)
            case [int(row), int(col)]:
                return cell_at((row - self.first, col - self.first), rules)
        return None

    def __str__(self) -> str:
        names = ["row", "col"] if len(self.places) == 2 else ["cell"]
        name_at = dict(zip(self.places, names, strict=True))
        items = [name_at.get(place, "score") for place in range(self.size)]
        form = f"({', '.join(items)})" if self.size > 1 else "a cell"
        return f"{form}, from {self.first}"


class Convention(NamedTuple):
    """How to call a player. With no `reading`, it answers as `ttt.odds` expects.

    If `own_mark` is a side, the player is given that side's mark whichever it is playing. `shared`
    names a global to put the board in, and then it need not be `passed` as well.
    """

    shape: str = "board"
    marks: tuple[Any, Any] = SIDES
    empty: Any = None
    more: tuple[str, ...] = ()
    own_mark: str | None = None
    reading: Reading | None = None
    shared: str | None = None
    passed: bool = True

    def arguments(self, board: Board, wrap: Callable[[Any], Any] = lambda cell: cell) -> list[Any]:
        """The board, and what follows it. `wrap` may put something else in each cell."""
        marks = dict(zip(SIDES, self.marks, strict=True))
        if self.own_mark not in (None, board.turn):
            marks = dict(zip(SIDES, reversed(self.marks), strict=True))
        cells = [marks.get(mark, self._empty_at(cell)) for cell, mark in enumerate(str(board))]
        more = {
            "mark": marks[board.turn],
            "other": marks[swap_marks(board.turn)],
            "depth": len(board.legal_moves),
        }
        return [self._shaped([*map(wrap, cells)], board), *(more[name] for name in self.more)]

    def _empty_at(self, cell: int) -> Any:
        is_numbered = isinstance(self.empty, Numbered)
        return self.empty.kind(cell + self.empty.first) if is_numbered else self.empty

    def _shaped(self, cells: list[Any], board: Board) -> Any:
        cols = board.rules.cols
        match self.shape:
            case "board":
                return board
            case "grid":
                return [cells[start : start + cols] for start in range(0, len(cells), cols)]
            case "ten" | "ten#":
                return [self._empty_at(-1) if self.shape == "ten" else "#", *cells]
            case "dict":
                return dict(enumerate(cells, 1))
            case "string":
                return "".join(map(str, cells))
            case "array" | "vector":
                return np.array(cells).reshape((-1, cols) if self.shape == "array" else -1)
        return cells

    def __str__(self) -> str:
        words = SHAPES[self.shape]
        if self.shape != "board":
            empty = repr(self.empty)
            if isinstance(self.empty, Numbered):
                empty = f"its number from {self.empty.kind(self.empty.first)!r}"
            words += f" of {self.marks[0]!r}, {self.marks[1]!r} and for an empty cell {empty}"
        if self.own_mark:
            words += f", with {self.marks[SIDES.index(self.own_mark)]!r} always its own mark"
        if self.shared:
            words += f", in the global `{self.shared}`"
        if self.more:
            words += ", then " + " and ".join(_MORE_WORDS[name] for name in self.more)
        return words


def conventions(
    takes: str | None, arities: Iterable[int], shared: str | None, own_blanks: Iterable[Any]
) -> list[Convention]:
    """Every usual form for a function that takes so many arguments, the likeliest first."""
    shapes = [shape for shape in SHAPES if takes in (None, shape.rstrip("#"))]
    if shared:
        shapes = [shape for shape in shapes if shape != "board"]
    ranks = {}  # each shape and pair of marks has its likeliest empty cell tried before the next
    for arity, passed in product(arities, [True, False] if shared else [True]):
        after_the_board = arity - 1 if passed else arity
        for more, marks, shape in product(_MORE.get(after_the_board, ()), MARKS, shapes):
            own = [blank for blank in own_blanks if blank not in marks]
            for rank, empty in enumerate(dict.fromkeys([*own, *_empties(shape, marks)])):
                ranks[Convention(shape, marks, empty, more, shared=shared, passed=passed)] = rank
    return sorted(ranks, key=lambda way: (way.shape in PACKED_SHAPES, ranks[way]))


def cells_in(board: Any) -> Any:
    """A program's board of any shape, laid flat."""
    return np.array([*(board.values() if isinstance(board, dict) else board)], object).ravel()


def _empties(shape: str, marks: tuple[Any, Any]) -> list[Any]:
    are_letters = isinstance(marks[0], str)
    digits = [n for n in _NUMBERED if n.kind is str]
    match shape:
        case "board":
            return [None] if marks == SIDES else []
        case "string":
            return [*filter(None, _BLANKS), *digits] if are_letters else []
        case "array" | "vector":
            return [*_BLANKS, *digits] if are_letters else [0]
    return [*EMPTIES, *_NUMBERED] if are_letters else [0, None, *_BLANKS]


def readings(size: int) -> list[Reading]:
    """Every way to find a move in an answer of so many items."""
    if size > _MOST_PARTS:
        return []
    pairs = [(place, place + 1) for place in range(size - 1)]
    reversed_pairs = [(col, row) for row, col in pairs]
    # Beside a cell there is room for just a score.
    cells = [(place,) for place in range(size)] if size < _MOST_PARTS else []
    places = [*pairs, *cells, *reversed_pairs]
    return [Reading(each, first, size) for each in places for first in (0, 1)]


def parts_of(answer: Any, depth: int = 2) -> Parts:
    """An answer laid flat: ((0, 2), 1.5) has the parts (0, 2, None)."""
    if isinstance(answer, np.ndarray):
        answer = answer.tolist()
    if isinstance(answer, Mapping) and all(isinstance(key, str) for key in answer):
        row_first = sorted(answer, key=lambda key: (key != "row", key))
        answer = [answer[key] for key in row_first]
    if depth and isinstance(answer, list | tuple):
        items = answer[: _MOST_PARTS + 1]
        return tuple(part for item in items for part in parts_of(item, depth - 1))
    is_digits = isinstance(answer, str) and answer.isdecimal() and len(answer) < _MOST_PARTS
    return (int(answer) if is_whole(answer) or is_digits else None,)


class _SeenEnough(BaseException):
    """Not an Exception, so that the program cannot swallow it."""


@contextmanager
def spying(found: set[Any]) -> Iterator[Callable[[Any], Any]]:
    """Gives a function that disguises a spy as a cell. What they are compared with is `found`."""
    left: int | None = _ENDLESS

    def spy_class(kind: type) -> type:
        def equals(spy: Any, other: object) -> Any:
            nonlocal left
            if left is not None:
                if type(other) in (str, int, type(None)):
                    found.add(other)
                left -= 1
                if left < 0:
                    raise _SeenEnough
            return kind.__eq__(spy, other) is True  # type: ignore[call-arg]

        methods = {"__eq__": equals, "__ne__": lambda spy, other: not equals(spy, other)}
        return type(kind.__name__, (kind,), methods | {"__hash__": kind.__hash__})

    classes = {kind: spy_class(kind) for kind in (str, int)}
    with suppress(BaseException):  # _SeenEnough, or whatever a wrong form makes the program do
        yield lambda cell: classes[type(cell)](cell) if type(cell) in classes else cell
    left = None  # spies that stay in the program's cache are plain cells from now on

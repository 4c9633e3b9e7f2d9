"""One position: immutable, always legal, on a board of any size."""

from collections.abc import Iterable
from functools import lru_cache, reduce
from operator import and_
from typing import TYPE_CHECKING, Any

from ttt.display import svg
from ttt.errors import IllegalBoardError, IllegalMoveError, is_whole
from ttt.notation import kind_of, read_marks, read_opening, swap_marks
from ttt.rules import SIDES, STANDARD, Rules, RulesLike, as_rules

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_AS_NUMBERS = bytes.maketrans(b"XO.", b"\x01\xff\x00")  # as int8, those bytes are 1, -1 and 0


class Board:
    """A position, read from text, nested lists or an array. `Board()` is empty.

    - `marks`: X, O or an empty cell for each cell, row by row.
    - `rules`: 3x3 by default, or the rules of the Board that this one is made from.

    In text, either case will do, and an empty cell is ".", "-", "_", "e", a space or its own
    number. Rows may be split by "/" or newlines, or drawn as a grid. In lists and arrays, X may be
    +1, O may be -1, and an empty cell 0 or None.

    A board is immutable and hashable, and draws itself in Jupyter.

    >>> board = ttt.Board("xo-/-x-/---")
    >>> str(board), board.turn, board.legal_moves
    ('XO..X....', 'O', (2, 3, 5, 6, 7, 8))
    >>> board.play(2).play(8).winning_lines
    ('main diagonal',)
    """

    __slots__ = ("_key", "_outcome", "_rules")
    _key: int
    _outcome: str | None
    _rules: Rules

    def __init__(self, marks: object = None, rules: RulesLike | None = None) -> None:
        if isinstance(marks, Board) and rules is None:
            self._rules = marks._rules
            self._key = marks._key
            self._outcome = marks._outcome
            return
        self._rules = STANDARD if rules is None else as_rules(rules)
        given = marks.to_lists() if isinstance(marks, Board) else marks
        text = "" if given is None else read_marks(given, self._rules)
        self._key, self._outcome = _parse(text, self._rules)

    @classmethod
    def from_moves(cls, moves: Iterable[int] | str, rules: RulesLike = STANDARD) -> "Board":
        """The position after these moves, X first."""
        return reduce(Board.play, read_opening(moves, rules), cls(rules=rules))

    @classmethod
    def from_key(cls, key: int, rules: Rules, goes_on: bool = False) -> "Board":
        """The position with this `key`, which is trusted. `goes_on` spares looking for a line."""
        board = object.__new__(cls)
        board._key = key
        board._rules = rules
        board._outcome = None if goes_on else _outcome(rules, key)
        return board

    @property
    def key(self) -> int:
        """The marks as one integer: bit n is an X in cell n, and bit `cells + n` is an O."""
        return self._key

    @property
    def rules(self) -> Rules:
        """The rules it is played under."""
        return self._rules

    @property
    def ply(self) -> int:
        """How many moves have been played."""
        return self._key.bit_count()

    @property
    def turn(self) -> str:
        """The side to move, "X" or "O"; on a finished board, the side that would be next."""
        return SIDES[self._key.bit_count() % 2]

    @property
    def outcome(self) -> str | None:
        """Who won: "X", "O" or "draw". None while the game goes on."""
        return self._outcome

    @property
    def legal_moves(self) -> tuple[int, ...]:
        """The empty cells in order; none once the game is over."""
        if self._outcome:
            return ()
        return _empty_cells(self._key, self._rules.cells)

    @property
    def winning_lines(self) -> tuple[str, ...]:
        """The names of the completed lines. One move can complete several."""
        return _lines_in(self._rules, _last_movers_marks(self._rules, self._key))

    def play(self, cell: int) -> "Board":
        """The position after the side to move marks `cell`."""
        if not is_whole(cell) or not 0 <= cell < self._rules.cells:
            raise IllegalMoveError(
                f"{int(cell) if is_whole(cell) else cell!r} is not a cell of {self}: "
                f"cells are whole numbers from 0 to {self._rules.cells - 1}"
            )
        if self._outcome:
            raise IllegalMoveError(f"cell {cell} cannot be played: the game is over on {self}")
        if cell not in self.legal_moves:
            raise IllegalMoveError(f"cell {cell} is taken on {self}")
        return self.play_unchecked(int(cell))

    def play_unchecked(self, cell: int) -> "Board":
        """`play` for a cell that is known to be legal: the inner loop of every search."""
        rules = self._rules
        ply = self._key.bit_count()
        shift = rules.cells if ply % 2 else 0  # O's marks lie above X's
        board = object.__new__(Board)
        board._rules = rules
        board._key = self._key | (1 << (cell + shift))
        marks = board._key >> shift
        for line in rules.masks_through[cell]:
            if marks & line == line:  # the mover wins, or in misère loses
                board._outcome = SIDES[(ply + rules.misere) % 2]
                return board
        board._outcome = "draw" if ply + 1 == rules.cells else None
        return board

    def canonical(self) -> "Board":
        """The one board that stands for all rotations and reflections of this one."""
        return _canonical(self)

    def to_lists(self) -> list[list[str | None]]:
        """Rows of "X", "O" or None."""
        marks = [None if mark == "." else mark for mark in str(self)]
        cols = self._rules.cols
        return [marks[start : start + cols] for start in range(0, len(marks), cols)]

    def to_numpy(self) -> "NDArray[np.int8]":
        """Rows of +1 for X, -1 for O and 0 for an empty cell."""
        import numpy as np  # nothing else here needs it, and an audit's child starts faster

        numbers = bytearray(str(self), "ascii").translate(_AS_NUMBERS)
        return np.frombuffer(numbers, np.int8).reshape(self._rules.rows, self._rules.cols)

    def __str__(self) -> str:
        return _text(self._key, self._rules.cells)

    def __repr__(self) -> str:
        rules = "" if self._rules == STANDARD else f", rules='{self._rules}'"
        return f"Board('{self}'{rules})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Board) and (self._key, self._rules) == (other._key, other._rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return Board, (str(self), str(self._rules))

    def __hash__(self) -> int:
        return self._key  # Python folds it to a hash if it is too large

    def _repr_svg_(self) -> str:
        return svg.picture(self)


BoardLike = Any  # a Board, or anything that Board() reads


def starting_board(start: BoardLike, rules: RulesLike | None = None) -> Board:
    """The position that `start` gives: as a board, as opening moves, or as the rules alone."""
    match kind_of(start):
        case "rules":
            if rules is not None and as_rules(rules) != as_rules(start):
                raise ValueError(f"start gives the rules {start}, but rules= gives {rules}")
            return Board(rules=start)
        case "moves":
            return Board.from_moves(start, rules or STANDARD)
        case _:
            return Board(start, rules)


# Below, `xs`, `os`, `marks` and `line` are sets of cells as integers: bit n stands for cell n.


@lru_cache(maxsize=8192)
def _parse(text: str, rules: Rules) -> tuple[int, str | None]:
    if cause := why_impossible(text, rules):
        if why_impossible(swap_marks(text), rules):
            raise IllegalBoardError(f"{text} is impossible: {cause}")
        raise IllegalBoardError(
            f'{text} is impossible: {cause}. If O began, use ttt.solve("{text}", first="O")',
            options={"first": ("O",)},
        )
    key = _cells_of("X", text) | _cells_of("O", text) << rules.cells
    return key, _outcome(rules, key)


def _cells_of(side: str, text: str) -> int:
    return sum(1 << cell for cell, mark in enumerate(text) if mark == side)


@lru_cache(maxsize=8192)
def _text(key: int, cells: int) -> str:
    marks = ["."] * cells
    for bit in _cells_in(key):
        side, cell = divmod(bit, cells)
        marks[cell] = SIDES[side]
    return "".join(marks)


def _last_movers_marks(rules: Rules, key: int) -> int:
    os, xs = divmod(key, 1 << rules.cells)
    return xs if key.bit_count() % 2 else os


def _lines_in(rules: Rules, marks: int) -> tuple[str, ...]:
    return tuple(name for name, line in rules.line_masks.items() if marks & line == line)


def _outcome(rules: Rules, key: int) -> str | None:
    if _lines_in(rules, _last_movers_marks(rules, key)):
        last_mover = key.bit_count() - 1
        return SIDES[(last_mover + rules.misere) % 2]
    return "draw" if key.bit_count() == rules.cells else None


@lru_cache(maxsize=8192)
def _empty_cells(key: int, cells: int) -> tuple[int, ...]:
    all_cells = (1 << cells) - 1
    taken = key | key >> cells
    return _cells_in(all_cells & ~taken)


@lru_cache(maxsize=4096)
def _cells_in(mask: int) -> tuple[int, ...]:
    return tuple(cell for cell in range(mask.bit_length()) if mask >> cell & 1)


@lru_cache(maxsize=8192)
def _canonical(board: Board) -> Board:
    rules = board.rules
    marks = [divmod(bit, rules.cells) for bit in _cells_in(board.key)]  # each a side and a cell
    keys = []
    for image in rules.symmetries:
        keys.append(sum(1 << (side * rules.cells + image[cell]) for side, cell in marks))
    return Board.from_key(min(keys), rules)


def why_impossible(text: str, rules: Rules) -> str | None:
    """Why no game that X begins reaches these marks; None if one does."""
    xs, os = _cells_of("X", text), _cells_of("O", text)
    lead = xs.bit_count() - os.bit_count()
    counts = f"{xs.bit_count()} X and {os.bit_count()} O"
    if lead == -1:
        return f"O moved first ({counts}), but X always starts"
    if lead not in (0, 1):
        return f"the counts are wrong ({counts}): X has as many marks as O, or one more"
    last = _lines_in(rules, xs if lead else os)
    waiting = _lines_in(rules, os if lead else xs)
    if last and waiting:
        return "both X and O have a line"
    if waiting:
        return f"play went on after a win ({waiting[0]})"
    # Lines that share no cell cannot all have been completed by the last move.
    if last and not reduce(and_, (rules.line_masks[name] for name in last)):
        return f"play went on after a win ({last[0]})"
    return None

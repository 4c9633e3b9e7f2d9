"""What the names of a file's columns say."""

import re
from collections.abc import Sequence

GAMES = re.compile(r"(?i)(game|move)?.?(moves?|game|sequence|history|list|actions|plays)")
MOVE = re.compile(
    r"(?i)(?:move|mv|m|turn|ply|step)[\W_]*(\d{1,3})(?:[\W_]+[xo]\b)?(?:\s*\(.*(?:row|col|cell).*\))?"
)
BOARDS = re.compile(r"(?i)(final|game)?.?(board|position|state|grid)(.?state)?")
CELL = re.compile(r"(?i)(?:cell|square|pos|position)[\W_]*(\d{1,3})")
RESULT = re.compile(r"(?i)(game[\W_]*)?(winner|result|outcome|victor|won([\W_]*by)?)")
LABEL = re.compile(
    r"(?i)class|target|label|winner|result|outcome|score|value|length|best.*|(next.?)?(player|turn)"
    r"|(game|row)?.?(id|index|number|no)|game|round|unnamed.*"
)
STARTER = re.compile(r"(?i)(began|first|start(s|er|ing)?)[\W_]*(player|mover|mark)?")
TURN = re.compile(
    r"(?i)((side|player)[\W_]*)?to[\W_]*(move|play)|(whose[\W_]*)?turn|next[\W_]*player"
)

_ROLES = {
    "game": r"(game|match|episode|round)[\W_]*(id|no\.?|num(ber)?)?",
    "number": r"(turn|ply|step)[\W_]*(no\.?|num(ber)?)?|move[\W_]*(no\.?|num(ber)?|index|#)|order",
    "side": r"side|mark|player|symbol|piece",
    "cell": r"move|square|cell|pos(ition)?|action",
    "row": r"row|r|y",
    "col": r"col(umn)?|c|x",
}
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"]
_ROW_WORDS = [{"top", "upper", "north", "t", "n"}, {"bottom", "lower", "south", "b", "s"}]
_COL_WORDS = [{"left", "west", "l", "w"}, {"right", "east", "r", "e"}]
_PLACE_WORD = re.compile(r"top|upper|north|bottom|lower|south|left|west|right|east|mid|cent")


def role_of(name: str) -> str | None:
    """What a field of this name says about a single move."""
    return next((role for role in _ROLES if re.fullmatch(_ROLES[role], name, re.I)), None)


def side_in(name: str) -> str | None:
    """The side that a name such as "x_row", "ORow" or "Move 1-X" speaks of."""
    found = re.search(r"(?i)(?:\b|_)([xo])(?:\b|_|\d|row|col|move)", name)
    return found[1].upper() if found else None


def are_numbered(names: Sequence[str]) -> bool:
    """Whether they differ only in their numbers and sides, as c1, c2, c3 and X1, O1, X2 do."""
    return len({re.sub(r"(?i)[\dxo]+", "#", _with_digits(name)) for name in names}) == 1


def order_of_cells(names: Sequence[str]) -> list[int]:
    """The places of the names in their own order, if they have one. A file may have sorted them."""
    squares = [_square(name) for name in names]
    if len(names) == len(set(squares)) == 9:
        return _order(squares)
    return _order([*map(_numbers_in, names)]) if are_numbered(names) else [*range(len(names))]


def order_of_moves(names: Sequence[str]) -> list[int]:
    """The same for names such as c1, X2 or p2_m1, which may each be one side's."""
    if not are_numbered(names):
        return [*range(len(names))]
    keys = [_numbers_in(name) for name in names]
    if len({key[:1] for key in keys}) == 2:  # the first of two numbers is the player's
        keys = [key[::-1] for key in keys]
    if keys != sorted(keys):  # else a file in which O starts would lose its order
        keys = [(*key, side_in(name) == "O") for key, name in zip(keys, names, strict=True)]
    return _order(keys)


def _order(keys: Sequence[tuple[int, ...]]) -> list[int]:
    return sorted(range(len(keys)), key=keys.__getitem__)


def _numbers_in(name: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", _with_digits(name))))


def _with_digits(name: str) -> str:
    return re.sub("|".join(_ORDINALS), lambda word: str(_ORDINALS.index(word[0]) + 1), name.lower())


def _square(name: str) -> tuple[int, int]:
    """The row and column of a name such as "top-left", "TL" or "N"; by default the middle."""
    words = set(_PLACE_WORD.findall(name.lower()))
    if not words:
        words = set(re.sub(r"[\W_]|square", "", name.lower()))
    return _along(words, *_ROW_WORDS), _along(words, *_COL_WORDS)


def _along(words: set[str], at_the_start: set[str], at_the_end: set[str]) -> int:
    place = 1
    if words & at_the_start:
        place -= 1
    if words & at_the_end:
        place += 1
    return place

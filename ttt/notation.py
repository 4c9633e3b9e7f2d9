"""Reads boards and moves as people type them, and tells one from the other.

A board's text form has one of X, O or . for each cell, row by row.
"""

import re
import reprlib
from collections.abc import Iterable, Mapping, Set
from math import isnan
from typing import Any, Literal

from ttt.errors import NotationError, is_whole
from ttt.rules import Rules, RulesLike, as_rules

_MARKS: dict[object, str] = {"X": "X", "O": "O", 1: "X", -1: "O"}
_MARKS |= dict.fromkeys([".", "-", "_", "", "E", None, 0], ".")
_LISTED = {"1": 1, "+1": 1, "-1": -1, "0": 0} | dict.fromkeys(["none", "null", "empty", "nan"], 0)
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,\[\]()]+)""")
_GRID_LINE = re.compile(r"[-+|=_ ]*")

Opening = Iterable[int] | str | None


def kind_of(given: Any) -> Literal["rules", "moves", "board"]:
    """What an argument stands for, wherever it may be more than one of these."""
    given = given.tolist() if hasattr(given, "tolist") else given
    if isinstance(given, Rules):
        return "rules"
    if isinstance(given, str):
        if re.match(r"(?i)\s*\d+[x×]\d", given):
            return "rules"
        has_marks = re.search(r"(?i)[xo]", given)
        if has_marks or not re.search(r"\d", given):
            return "board"
        given = [int(number) for number in re.findall(r"-?[0-9]{1,9}", given)]
    if isinstance(given, list | tuple) and all(map(is_whole, given)):
        # Three or more numbers from -1 to 1 are no game, but may be a board's marks.
        return "board" if len(given) > 2 and set(given) <= {-1, 0, 1} else "moves"
    return "board"


def read_marks(given: object, rules: Rules) -> str:
    """The text form of a string, nested lists or an array. Legality is not checked."""
    try:
        cells = _split_text(given, rules) if isinstance(given, str) else _flatten(given, rules)
        if len(cells) != rules.cells:
            hint = "; a larger board is ttt.Board(marks, rules)" if len(cells) > rules.cells else ""
            raise NotationError(f"it has {len(cells)} cells, not {rules.cells}{hint}")
        return "".join(map(_mark, _without_numbering(cells)))
    except NotationError as error:
        shown = repr(given[:80]) if isinstance(given, str) else reprlib.repr(given)
        size = f"{rules.rows}x{rules.cols}"
        raise NotationError(f"cannot read {shown} as a {size} board: {error}") from None


def read_opening(start: Opening, rules: RulesLike) -> list[int]:
    """Moves given as a list, or typed. Where every cell is one digit, they may run together."""
    if start is None:
        return []
    if not isinstance(start, Iterable):
        raise ValueError(f"start is a list of opening moves, such as [4, 0], not {start!r}")
    if not isinstance(start, str):
        return list(start)
    if kind_of(start) == "board" and re.search(r"(?i)[xo]", start):
        raise NotationError(
            f"cannot read {start!r} as moves: a board does not say in which order they were "
            "played, so give cell numbers, as in 4 0 8"
        )
    words = re.findall(r"[^\s,\[\]()]+", start)
    if len(words) == 1 and words[0].isdigit() and len(words[0]) > 1:
        if as_rules(rules).cells <= 10:
            words = list(words[0])
        elif words[0].startswith("0"):
            raise NotationError(f"cannot read {start!r} as moves: put spaces between the cells")
    if not all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words):
        raise NotationError(f"cannot read {start!r} as moves: give cell numbers, as in 4 0 8")
    return [int(word) for word in words]


def swap_marks(text: str) -> str:
    return text.translate(str.maketrans("XO", "OX"))


def cell_at(pair: Any, rules: Rules) -> int | None:
    """The cell at (row, col), or None if that is not a place on the board."""
    if not isinstance(pair, tuple | list) or len(pair) != 2 or not all(map(is_whole, pair)):
        return None
    row, col = map(int, pair)
    return row * rules.cols + col if 0 <= row < rules.rows and 0 <= col < rules.cols else None


def _without_numbering(cells: list[object]) -> list[object]:
    """Many programs show each empty cell as its own number, counted from 0 or from 1."""
    words = [str(cell).strip().upper() for cell in cells]
    for base in (0, 1):
        is_numbered = all(word in ("X", "O", str(n)) for n, word in enumerate(words, base))
        if is_numbered and len(cells) > 2:  # [0, 1] is a board of signs
            return [word if word in ("X", "O") else None for word in words]
    return cells


def _mark(cell: object) -> str:
    if isinstance(cell, float) and isnan(cell):
        return "."
    try:
        return _MARKS[cell.strip().upper() if isinstance(cell, str) else cell]
    except (KeyError, TypeError):
        raise NotationError(f"{cell!r} is not X, O or an empty cell (. - _ or a space)") from None


def _flatten(given: Any, rules: Rules) -> list[object]:
    items = given.tolist() if hasattr(given, "tolist") else given
    if not isinstance(items, Iterable) or isinstance(items, Mapping | Set | bytes):
        raise NotationError("give text, nested lists or an array")
    rows = [row.tolist() if hasattr(row, "tolist") else row for row in items]
    is_flat = len(rows) == rules.cells and not any(isinstance(row, list | tuple) for row in rows)
    if is_flat or not all(isinstance(row, list | tuple | str) for row in rows):
        return rows
    return _join_rows([_split_row(r, rules.cols) if isinstance(r, str) else r for r in rows], rules)


def _split_text(text: str, rules: Rules) -> list[object]:
    if re.fullmatch(r"(?s)\s*[\[(].*[\])]\s*", text):  # a list, as Python, NumPy or JSON print it
        items = ["".join(groups) for groups in _LIST_ITEM.findall(text)]
        if len(items) == rules.rows != rules.cells:
            return _flatten(items, rules)
        return [_LISTED.get(item.lower(), item) for item in items]
    lines = re.split(r"\r\n|[/\n]", text.strip("\r\n"))
    while len(lines) > rules.rows and not (lines[0].strip() and lines[-1].strip()):
        lines.pop(-1 if lines[0].strip() else 0)
    if len(lines) == 1:
        return list(_split_row(lines[0], rules.cells))
    lines = _without_coordinates(lines, rules)
    # Dashes are empty cells too, so a grid line is known by its place between the rows.
    for first_row, count in ((0, 2 * rules.rows - 1), (1, 2 * rules.rows + 1)):
        if len(lines) == count and all(map(_GRID_LINE.fullmatch, lines[1 - first_row :: 2])):
            lines = lines[first_row::2]
    if len(lines) == rules.rows + 2 and all(map(_GRID_LINE.fullmatch, (lines[0], lines[-1]))):
        lines = lines[1:-1]
    return _join_rows([_split_row(line, rules.cols) for line in lines], rules)


def _without_coordinates(lines: list[str], rules: Rules) -> list[str]:
    """A grid may have its columns named in a line above it, and its rows at their left."""
    headings = lines[0].replace("|", " ").upper().split()
    counting = [list(each[: rules.cols]) for each in ("0123456789", "123456789", "ABCDEFGHIJ")]
    rows = [line for line in lines[1:] if not _GRID_LINE.fullmatch(line)]
    if headings not in counting or len(rows) != rules.rows:
        return lines
    return [re.sub(r"^\s*[0-9a-jA-J][:)]? ?", "", row) for row in rows]


def _split_row(row: str, width: int) -> list[str]:
    """The first way of splitting a row that gives `width` cells."""
    if "|" in row:
        inside = row.strip().removeprefix("|").removesuffix("|")
        ways = [row.split("|"), inside.split("|"), list(inside.replace("|", ""))]
        bordered = re.fullmatch(r"\s*\|\|(.*)\|\|\s*", row)
        if bordered:
            ways += [bordered[1].split("|"), bordered[1].split("||")]
        ways += [inside.split("||"), row.split("||")]
    elif "," in row:
        ways = [row.split(",")]
    else:
        ways = [list(row), list("".join(row.split())), list(row.strip())]
    return next((cells for cells in ways if len(cells) == width), ways[0])


def _join_rows(rows: list[Any], rules: Rules) -> list[object]:
    if len(rows) != rules.rows:
        raise NotationError(f"it has {len(rows)} rows, not {rules.rows}")
    for number, row in enumerate(rows, 1):
        if len(row) != rules.cols:
            raise NotationError(f"row {number} has {len(row)} cells, not {rules.cols}")
    return [cell for row in rows for cell in row]

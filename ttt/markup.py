"""HTML and CSV in which users' text stays text."""

from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from ttt import svg
from ttt.board import Board

_TEMPLATES = Environment(
    loader=PackageLoader("ttt"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    """Fill in one of ttt/templates. Every value is escaped unless the template says `safe`."""
    return _TEMPLATES.get_template(template).render(board_image=board_image, **values)


def board_image(board: Board, **options: Any) -> str:
    return svg.image(svg.picture(board.rules, str(board), **options), f"board {board}")


def board_lines(boards: list[Board], numbered: bool = False) -> list[str]:
    """Boards side by side, for a terminal. With `numbered`, empty cells show their numbers."""
    rules = boards[0].rules
    width = len(str(rules.cells - 1)) if numbered else 1
    marks = [
        [
            (str(n) if numbered and mark == "." else mark).rjust(width)
            for n, mark in enumerate(str(board))
        ]
        for board in boards
    ]
    return [
        "  " + "    ".join(" ".join(each[start : start + rules.cols]) for each in marks)
        for start in range(0, rules.cells, rules.cols)
    ]


def csv_bytes(table: pd.DataFrame) -> bytes:
    """CSV that a spreadsheet opens with its accents intact, and without running any cell."""
    named = [level for level, name in enumerate(table.index.names) if name is not None]
    if isinstance(table.index, pd.RangeIndex | pd.MultiIndex) or named:
        table = table.reset_index(named, allow_duplicates=True) if named else table
    elif not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(names="name", allow_duplicates=True)
    table = table.apply(
        lambda c: c if pd.api.types.is_numeric_dtype(c) else c.astype(object).map(_inert)
    )
    text = table.rename(columns=_inert).to_csv(index=False, lineterminator="\n")
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # type: ignore[no-any-return]


def printable(text: str) -> str:
    """Text with control characters replaced, so that a file cannot drive the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)


def _inert(value: Any) -> Any:
    if hasattr(value, "__len__") and not isinstance(value, str):
        value = " ".join(map(str, value))
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value

"""Boards as SVG, for Jupyter, the widgets and HTML pages. A cell is 10 units wide."""

import re
from base64 import b64encode
from collections.abc import Collection, Mapping
from html import escape
from typing import Any, Protocol

from ttt.display.palette import COLOURS, HIGHLIGHT, INK, MUTED
from ttt.rules import Rules

_MARKS = {"X": "m-2.5-2.5l5 5m0-5l-5 5", "O": "m-2.75 0a1 1 0 0 0 5.5 0a1 1 0 0 0-5.5 0"}


class Position(Protocol):
    """A Board, as far as drawing goes: `str` gives its marks."""

    @property
    def rules(self) -> Rules: ...


def picture(
    board: Position,
    *,
    cell_size: int = 36,
    notes: Mapping[int, str] | None = None,
    highlight: Collection[int] = (),
) -> str:
    """A board on its own white card, with `notes` written in their cells."""
    body = shapes(board, highlight)
    for cell, note in (notes or {}).items():
        body += text(*centre(board.rules, cell), note, size=2.6)
    width = 10 * board.rules.cols
    height = 10 * board.rules.rows
    return document(body, width, height, scale=cell_size / 10, label=f"board {board}")


def document(body: str, width: float, height: float, *, scale: float, label: str) -> str:
    """A whole SVG. Its colours are CSS variables, so that a widget can follow Lab's theme."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:g} {height:g}" '
        f'width="{width * scale:g}" height="{height * scale:g}" role="img" '
        f'aria-label="{escape(label)}" font-family="sans-serif">'
        f'<rect width="100%" height="100%" rx="1" style="fill:var(--ttt-paper,#fff)"/>{body}</svg>'
    )


def valid(text: str) -> str:
    """XML has no way to write most control characters."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def image(document: str, description: str) -> str:
    """An SVG as an <img>, which survives the HTML filters of notebook viewers."""
    encoded = b64encode(valid(document).encode()).decode()
    return f'<img alt="{escape(description)}" src="data:image/svg+xml;base64,{encoded}">'


def board_image(board: Position, **options: Any) -> str:
    return image(picture(board, **options), f"board {board}")


def shapes(board: Position, highlight: Collection[int] = ()) -> str:
    """The grid, the marks and any completed line."""
    rules = board.rules
    marks = str(board)
    parts = []
    for cell in highlight:
        x, y = centre(rules, cell)
        parts.append(
            f'<rect x="{x - 4.5}" y="{y - 4.5}" width="9" height="9" rx="1" '
            f'style="fill:var(--ttt-highlight,{HIGHLIGHT})"/>'
        )
    grid = [f"M{10 * col} 1V{10 * rules.rows - 1}" for col in range(1, rules.cols)]
    grid += [f"M1 {10 * row}H{10 * rules.cols - 1}" for row in range(1, rules.rows)]
    parts.append(stroke("".join(grid), "muted", 0.25))
    for side, shape in _MARKS.items():
        middles = (centre(rules, cell) for cell, mark in enumerate(marks) if mark == side)
        parts.append(stroke("".join(f"M{x} {y}{shape}" for x, y in middles), side, 1))
    for line in rules.lines.values():
        if {marks[cell] for cell in line} in ({"X"}, {"O"}):
            ends = (*centre(rules, line[0]), *centre(rules, line[-1]))
            parts.append(stroke("M{} {}L{} {}".format(*ends), "ink", 0.5))
    return "".join(parts)


def centre(rules: Rules, cell: int) -> tuple[int, int]:
    row, col = divmod(cell, rules.cols)
    return 10 * col + 5, 10 * row + 5


def stroke(path: str, colour: str, width: float) -> str:
    return (
        f'<path d="{path}" fill="none" stroke-width="{width}" stroke-linecap="round" '
        f'style="stroke:{_colour(colour)}"/>'
    )


def text(
    x: float, y: float, words: str, *, size: float, colour: str = "ink", anchor: str = "middle"
) -> str:
    return (
        f'<text x="{x:g}" y="{y:g}" dy=".35em" font-size="{size}" text-anchor="{anchor}" '
        f'style="fill:{_colour(colour)}">{escape(words)}</text>'
    )


def _colour(name: str) -> str:
    fallback = (COLOURS | {"ink": INK, "muted": MUTED})[name]
    return f"var(--ttt-{name},{fallback})"

"""Boards and people's text, fit for a terminal."""

from collections.abc import Sequence

from ttt.output.svg import Position


def board_lines(boards: Sequence[Position], numbered: bool = False) -> list[str]:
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


def printable(text: str) -> str:
    """Text with control characters replaced, so that a file cannot drive the terminal."""
    return "".join(each if each.isprintable() or each == "\n" else "?" for each in text)

"""What a loaded program holds, and how the audit's way of running it differs from its own."""

import inspect
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt.auditing.conventions import cells_in
from ttt.auditing.exercise import HELPERS
from ttt.auditing.failures import NO_PLAYER, CannotCall
from ttt.auditing.loading import Loaded, owner_of, takes
from ttt.auditing.skipped import Reader
from ttt.notation import read_marks
from ttt.rules import Rules

NAME_IT = "Name the player with --function (function= in Python)."
_INSTANCE = "make and prepare one at the top level of the file, and name it: --function bot.move"
_MOST_ARGUMENTS = 9


@dataclass
class Contents:
    arities: Sequence[int] = ()  # how many arguments the player can take
    missing: Sequence[str] = ()  # of the exercise's functions
    blanks: Sequence[Any] = ()  # the mark that fills the global named as its board, if one does
    caveats: Sequence[str] = ()  # how it is not run as it is written, each with what to do
    call: str = ""  # as an adapter would write it, if one would help
    skipped_change: str = ""  # to something that the player reads, in words
    other_arguments: Sequence[tuple[int, str]] = ()  # that its game passes: the place, and words


def contents_of(loaded: Loaded) -> Contents:
    program = loaded.program
    function = program.function
    names = vars(loaded.module)
    arities = [count for count in range(_MOST_ARGUMENTS + 1) if takes(loaded.player, count)]
    missing = [name for name in (*HELPERS, "minimax") if not callable(names.get(name))]
    if program.is_exercise and not _is_like_the_exercise(missing, arities):
        raise _no_player(loaded, "is not the CS50 exercise")
    if not program.is_exercise and not callable(loaded.player):
        raise _no_player(loaded, f"has no function {function!r}")
    reader = Reader(loaded)
    # A function is sent with just the globals that it reads.
    reads = reader.reads if loaded.statements else set(names)
    if program.board and program.board.partition(".")[0] not in {*names, *reads}:
        raise CannotCall(NO_PLAYER, f"{program.name} has no global {program.board!r}")

    caveats = list(loaded.caveats)
    boards = [name for name in sorted(reads) if _is_board(names.get(name), program.rules)]
    if boards and not program.board:
        caveats.append(
            f"It reads the global `{boards[0]}`, into which no position was put: "
            f'add --board {boards[0]} (board="{boards[0]}").'
        )
    owner, method = owner_of(loaded.module, function)
    if type(getattr(loaded.player, "__self__", None)) is owner:
        made = function.rpartition(".")[0]
        caveats.append(f"The audit made a new {made}: instead, {_INSTANCE}.")
        function = f"{made}().{method}"

    fewest = min(set(arities) - {0}, default=0)
    adapted = "cells" + ", marks[board.turn]" * (fewest - 1)
    is_adaptable = fewest and not boards and function != "adapter"
    call = f"{function}({adapted})" if is_adaptable else ""
    board = getattr(*owner_of(loaded.module, program.board), None) if program.board else None
    blanks = _blank_of(board, program.rules)
    arguments = list(reader.other_arguments())
    return Contents(arities, missing, blanks, caveats, call, reader.first_change(), arguments)


def _is_like_the_exercise(missing: list[str], arities: list[int]) -> bool:
    """Other programs have a `minimax` or a `winner` too, but their minimax takes more."""
    helpers = set(HELPERS) - set(missing)
    return "initial_state" in helpers or len(helpers) > len(HELPERS) / 2 or 1 in arities


def _no_player(loaded: Loaded, lack: str) -> CannotCall:
    names = vars(loaded.module)
    own = []
    for name, value in names.items():
        if getattr(value, "__module__", None) != names.get("__name__", ""):
            continue
        if inspect.isroutine(value):
            own.append(name)
        else:
            kind = value if inspect.isclass(value) else type(value)
            methods = inspect.getmembers(kind, inspect.isfunction)
            own += [f"{name}.{method}" for method, _ in methods if not method.startswith("_")]
    words = f"{loaded.program.name} {lack}. {NAME_IT} It has: {', '.join(own) or 'none'}"
    if any("." in name for name in own):
        words += f". The audit cannot make an instance that needs arguments: {_INSTANCE}"
    return CannotCall(NO_PLAYER, words)


def _cells(value: Any, rules: Rules) -> list[Any]:
    """Those of something that has the shape of a board; or else none."""
    if isinstance(value, list | dict | np.ndarray):
        with suppress(ValueError, TypeError):
            cells = cells_in(value).tolist()
            if len(cells) in (rules.cells, rules.cells + 1):
                return list(cells[-rules.cells :])
    return []


def _blank_of(board: Any, rules: Rules) -> list[Any]:
    cells = _cells(board, rules)
    are_plain = all(type(cell) in (str, int, float, bool, type(None)) for cell in cells)
    return cells[:1] if are_plain and len(set(cells)) == 1 else []


def _is_board(value: Any, rules: Rules) -> bool:
    with suppress(ValueError):
        return bool(_blank_of(value, rules) or read_marks(_cells(value, rules), rules))
    return False

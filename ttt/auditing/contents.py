"""What a loaded program holds, and how the audit's way of running it differs from its own."""

import inspect
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from ttt.auditing.conventions import cells_in
from ttt.auditing.programs import Program
from ttt.notation import read_marks
from ttt.rules import Rules, as_rules

INSTANCE = "make and prepare one at the top level of the file, and name it: --function bot.move"
_MOST_ARGUMENTS = 3  # of a player in one of the usual forms
_MOST_TO_ADAPT = 9


class Contents(NamedTuple):
    names: dict[str, bool]  # the globals that it has or reads, and whether each can be called
    own: list[str]  # the functions and methods that it defines itself
    arities: list[int] | None  # how many arguments the player can take; None if there is no player
    blanks: list[Any]  # the mark that fills the global that was named as its board, if one does
    changes: list[str]  # how it is not run as it is written, each with the way to avoid that
    call: str  # as an adapter would write it; "" if one would not help
    unprovable: str = ""  # why the player that is audited may not be the program's own


def find(module: Any, name: str) -> Any:
    """A function by its dotted name, or None. For a class's method, an instance is made."""
    owner, last = owner_of(module, name)
    if inspect.isclass(owner) and type(inspect.getattr_static(owner, last, None)) is FunctionType:
        owner = owner() if _takes(owner, 0) else None
    function = getattr(owner, last, None)
    return function if callable(function) else None


def owner_of(module: Any, name: str) -> tuple[Any, str]:
    """For "bot.move", the bot and "move"."""
    *owners, last = name.split(".")
    owner = module
    for part in owners:
        owner = getattr(owner, part, None)
    return owner, last


def contents_of(module: Any, player: Any, program: Program, reads: set[str]) -> Contents:
    """`reads` has the names of the globals that the player reads."""
    names = vars(module)
    rules = as_rules(program.rules)
    function = program.function
    changes = []
    boards = [name for name in sorted(reads) if _is_board(names.get(name), rules)]
    if boards and not program.board:
        changes.append(
            f"It reads the global `{boards[0]}`, into which no position was put: "
            f'add --board {boards[0]} (board="{boards[0]}").'
        )
    owner, _ = owner_of(module, function)
    is_on_a_new_instance = type(getattr(player, "__self__", None)) is owner
    if is_on_a_new_instance:
        made, _, method = function.rpartition(".")
        changes.append(f"The audit made a new {made}: instead, {INSTANCE}.")
        function = f"{made}().{method}"

    fewest = next((n for n in range(1, _MOST_TO_ADAPT + 1) if _takes(player, n)), 0)
    is_adaptable = fewest and not boards and function != "adapter"
    arguments = "cells" + ", marks[board.turn]" * (fewest - 1)
    board = getattr(*owner_of(module, program.board), None) if program.board else None
    arities = [count for count in range(_MOST_ARGUMENTS + 1) if _takes(player, count)]
    return Contents(
        names={name: callable(names.get(name)) for name in (*names, *reads)},
        own=_own_functions(names),
        arities=None if player is None else arities,
        blanks=_blank_of(board, rules),
        changes=changes,
        call=f"{function}({arguments})" if is_adaptable else "",
    )


def _own_functions(names: dict[str, Any]) -> list[str]:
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
    return own


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # compiled code need not say
    return True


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

"""Which of the cells above a cell it needs, worked out from the names that they read and assign."""

import ast
import dis
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from ttt.output.notebooks import statements

_ANY_NAME = "*"  # what `from module import *` assigns, and what every cell is taken to read
_BINDINGS = (ast.Assign, ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


class Effect(NamedTuple):
    """What one statement does with a notebook's names."""

    statement: ast.stmt
    reads: set[str]
    deferred: set[str]  # read by the functions that it defines, whenever those are called
    writes: set[str]  # assigned to or into, if only in some branch
    replaces: set[str]  # assigned to for certain, so that their earlier values no longer matter


def needed(sources: Sequence[str], always: set[int]) -> set[int]:
    """The places of the cells to run, so that those in `always` see what Run All gives them."""
    every = [effect for source in sources for effect in effects(source) if effect.deferred]
    chosen, wanted = set(always), {_ANY_NAME}
    for place in reversed(range(len(sources))):
        if place in chosen or any(each.writes & wanted for each in effects(sources[place])):
            chosen.add(place)
            for effect in reversed(effects(sources[place])):
                wanted = wanted - effect.replaces | _with_deferred(effect.reads, every)
    return chosen


def _with_deferred(names: set[str], every: list[Effect]) -> set[str]:
    more = names.union(*(each.deferred for each in every if each.writes & names))
    return names if more == names else _with_deferred(more, every)


@lru_cache(maxsize=1024)
def effects(source: str) -> list[Effect]:
    """Nothing for a cell that is not valid Python: if it has to run, that says what is wrong."""
    try:
        return list(map(_effect, statements(source)))
    except SyntaxError:
        return []


def _effect(statement: ast.stmt) -> Effect:
    """Compiled code has the names in the order of their use, and none that is a function's own."""
    code = compile(ast.Module([statement], []), "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    reads, stored = set[str](), set[str]()
    for step in dis.get_instructions(code):
        if step.opname in ("STORE_NAME", "STORE_GLOBAL", "DELETE_NAME"):
            stored.add(step.argval)
        elif step.opname in ("LOAD_NAME", "LOAD_GLOBAL") and step.argval not in stored:
            reads.add(step.argval)
    deferred = set(_globals_inside(code))
    reads |= set() if isinstance(statement, ast.FunctionDef) else deferred - stored
    writes = stored | set(_assigned_into(statement))
    return Effect(
        statement, reads, deferred, writes, stored if isinstance(statement, _BINDINGS) else set()
    )


def _globals_inside(code: CodeType) -> Iterator[str]:
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        steps = dis.get_instructions(inner)
        yield from (each.argval for each in steps if each.opname in ("LOAD_NAME", "LOAD_GLOBAL"))
        yield from _globals_inside(inner)


def _assigned_into(node: ast.AST, is_target: bool = False) -> Iterator[str]:
    """The `table` of `table.loc[0] = 1`, `del table["a"]` and `table.dropna(inplace=True)`."""
    match node:
        case ast.Name(id=name) if is_target:
            yield name
        case ast.Subscript(value, ctx=use) | ast.Attribute(value, ctx=use):
            yield from _assigned_into(value, is_target or not isinstance(use, ast.Load))
        case ast.Call(function, keywords=options):
            yield from _assigned_into(function, any(each.arg == "inplace" for each in options))
        case ast.ImportFrom("__future__") | ast.ImportFrom(names=[ast.alias("*")]):
            yield _ANY_NAME
        case _ if not isinstance(node, ast.FunctionDef):
            for child in ast.iter_child_nodes(node):
                yield from _assigned_into(child)

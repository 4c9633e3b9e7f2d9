"""Whether the code that an audit has skipped would change something that the player reads.

It goes by names, through the program and its neighbours. A global is "name" here, and an attribute
or a method is ".name", whichever object it belongs to.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import MappingProxyType, ModuleType

from ttt.auditing.loading import Loaded
from ttt.auditing.programs import is_users_file

_SCOPES = ast.FunctionDef, ast.Lambda, ast.comprehension
_HARMLESS_METHODS = {*dir(str), *dir(frozenset), *dir(MappingProxyType)}
_CHANGING_METHODS = {*dir(list), *dir(dict), *dir(set)} - _HARMLESS_METHODS
_CHANGING_FUNCTIONS = {"setattr", "shuffle", ".shuffle"}  # these change an argument


class Reader:
    """Reads a loaded program from the point of view of its player, such as "bot.move"."""

    def __init__(self, loaded: Loaded, player: str) -> None:
        self.loaded = loaded
        self.modules = {n: v for n, v in vars(loaded.module).items() if isinstance(v, ModuleType)}
        self.neighbours = {name for name, module in self.modules.items() if _is_users(module)}
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        for code in [*(each.code for each in loaded.statements), *_neighbours_code(loaded.module)]:
            self._define(code)

        self.owner = player.rpartition(".")[0]
        start = ast.parse(player, mode="eval").body
        self.own_code = self._reached_from(start, but=[])
        self.reads = {name for code in self.own_code for name in self._names(code, ast.Load)}
        functions = [code for code in self.own_code if isinstance(code, ast.FunctionDef)]
        self.own_variables = {name for code in functions for name in self._names(code, ast.Store)}

    def first_change(self, board: str | None) -> tuple[str, str] | None:
        """The place of a skipped statement, and what it changes. The audit sets the `board`."""
        boards = {board, f".{board.rpartition('.')[2]}"} if board else set()
        needed = self.reads - self.own_variables - boards
        for statement in self.loaded.skipped:
            for code in self._reached_from(statement.code, but=self.own_code):
                changed = needed.intersection(self._changes(code, code is statement.code))
                if changed:
                    return statement.place, min(changed).lstrip(".")
        return None

    def _define(self, code: ast.stmt) -> None:
        match code:
            case ast.FunctionDef(name):
                self.definitions[name].append(code)
            case ast.Assign([ast.Name(name)], value):  # it may be another name for a function
                self.definitions[name].append(value)
            case ast.ClassDef(name):
                for method in (each for each in code.body if isinstance(each, ast.FunctionDef)):
                    key = {"__init__": f"{name}()", "__call__": name}.get(method.name)
                    self.definitions[key or f".{method.name}"].append(method)

    def _reached_from(self, start: ast.AST, but: list[ast.AST]) -> list[ast.AST]:
        """It, and every definition that it mentions, and so on."""
        reached = [start]
        for code in reached:  # it grows as we go
            names = [*self._names(code, ast.Load), *self._made_in(code, is_skipped=bool(but))]
            for each in (found for name in names for found in self.definitions.get(name, ())):
                if each not in reached and each not in but:
                    reached.append(each)
        return reached

    def _made_in(self, code: ast.AST, is_skipped: bool) -> Iterator[str]:
        """The classes whose `__init__` matters: of the player's own objects, or of the player."""
        for node in ast.walk(code):
            if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                is_set_up_otherwise = node.func.id == self.owner and (node.args or node.keywords)
                if is_set_up_otherwise if is_skipped else isinstance(code, ast.FunctionDef):
                    yield f"{node.func.id}()"

    def _names(self, code: ast.AST, use: type) -> set[str]:
        """The globals and attributes that it reads (ast.Load), or assigns to (ast.Store)."""
        nodes = [each for each in ast.walk(code) if isinstance(each, ast.Name | ast.Attribute)]
        return {self._name_of(each) for each in nodes if type(each.ctx) is use} - _locals(code)

    def _name_of(self, node: ast.AST) -> str:
        """That of the global or attribute that holds it, even if it is only an item of that."""
        match node:
            case ast.Subscript(value):
                return self._name_of(value)
            case ast.Attribute(ast.Name(module), name) if module in self.neighbours:
                return name
            case ast.Attribute(_, name):
                return f".{name}"
            case ast.Name(name):
                return name
        return ""

    def _changes(self, code: ast.AST, is_at_top_level: bool) -> set[str]:
        changed = set(self._targets(code))
        if is_at_top_level and isinstance(code, ast.FunctionDef | ast.ClassDef):
            changed.add(code.name)
        for call in (node for node in ast.walk(code) if isinstance(node, ast.Call)):
            if self._changes_an_argument(self._name_of(call.func)):
                changed |= {self._name_of(each) for each in call.args}
        return changed - _locals(code) - set(self.modules)

    def _targets(self, code: ast.AST) -> Iterator[str]:
        """What it assigns to, deletes from, or calls some unknown method of, such as `fit`."""
        for node in ast.walk(code):
            if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
                yield self._name_of(node)
            elif isinstance(node, ast.alias):
                yield node.asname or node.name
            elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
                method = node.func.attr
                is_known = f".{method}" in self.definitions or f".{method}" in self.reads
                if method in _CHANGING_METHODS or not (is_known or method in _HARMLESS_METHODS):
                    yield self._name_of(node.func.value)

    def _changes_an_argument(self, function: str) -> bool:
        for code in self.definitions.get(function, ()):
            arguments = {node.arg for node in ast.walk(code) if isinstance(node, ast.arg)}
            if code not in self.own_code and arguments.intersection(self._targets(code)):
                return True
        return function in _CHANGING_FUNCTIONS


def _locals(code: ast.AST) -> set[str]:
    found = set()
    for scope in (node for node in ast.walk(code) if isinstance(node, _SCOPES)):
        for node in ast.walk(scope):
            if isinstance(node, ast.arg):
                found.add(node.arg)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                found.add(node.id)
    declared = [node.names for node in ast.walk(code) if isinstance(node, ast.Global)]
    return found.difference(*declared)


def _is_users(module: ModuleType) -> bool:
    path = str(vars(module).get("__file__"))
    return path.endswith(".py") and is_users_file(path)


def _neighbours_code(program: ModuleType) -> Iterable[ast.stmt]:
    modules = [each for each in [*sys.modules.values()] if isinstance(each, ModuleType)]
    for module in (each for each in modules if each is not program and _is_users(each)):
        yield from ast.parse(Path(str(module.__file__)).read_bytes()).body

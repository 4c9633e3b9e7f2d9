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
from ttt.auditing.programs import is_users_module

_SCOPES = ast.FunctionDef, ast.Lambda, ast.comprehension
_UNALTERABLE = str, int, float
_HARMLESS_METHODS = {*dir(str), *dir(frozenset), *dir(MappingProxyType)}
_CHANGING_METHODS = {*dir(list), *dir(dict), *dir(set)} - _HARMLESS_METHODS
_CHANGING_FUNCTIONS = {"setattr", "shuffle", ".shuffle"}  # these change an argument


class Reader:
    """Reads a loaded program from the point of view of its player, such as "bot.move"."""

    def __init__(self, loaded: Loaded, player: str) -> None:
        self.loaded = loaded
        self.modules = {n: v for n, v in vars(loaded.module).items() if isinstance(v, ModuleType)}
        self.neighbours = {name for name, module in self.modules.items() if is_users_module(module)}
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
                    special = {"__init__": f"{name}()", "__call__": name}
                    key = special.get(method.name, f".{method.name}")
                    self.definitions[key].append(method)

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
        """The classes whose `__init__` matters, as in "Bot()".

        In skipped code, that is the player's own class, if it is made with arguments. In the
        player's code, it is any class that one of its functions makes.
        """
        for node in ast.walk(code):
            if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name)):
                continue
            if is_skipped:
                matters = node.func.id == self.owner and bool(node.args or node.keywords)
            else:
                matters = isinstance(code, ast.FunctionDef)
            if matters:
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
        altered = set(self._altered(code))
        for call in (node for node in ast.walk(code) if isinstance(node, ast.Call)):
            if self._changes_an_argument(self._name_of(call.func)):
                altered |= {self._name_of(each) for each in call.args}
        scope = [each.code for each in self.loaded.skipped] if is_at_top_level else [code]
        local = _locals(code)
        changed = self._with_sources(altered, scope) - local
        changed |= self._other_names_for(changed)
        changed |= _assigned(code) - local
        if is_at_top_level and isinstance(code, ast.FunctionDef | ast.ClassDef):
            changed.add(code.name)
        return changed - set(self.modules)

    def _altered(self, code: ast.AST) -> Iterator[str]:
        """What it changes in place: by an item, an attribute, or an unknown method such as fit."""
        for node in ast.walk(code):
            match node:
                case ast.Subscript() | ast.Attribute() if not isinstance(node.ctx, ast.Load):
                    yield self._name_of(node)
                case ast.Call(ast.Attribute(owner, method)):
                    is_known = f".{method}" in self.definitions or f".{method}" in self.reads
                    if method in _CHANGING_METHODS or not (is_known or method in _HARMLESS_METHODS):
                        yield self._name_of(owner)

    def _with_sources(self, altered: set[str], scope: Iterable[ast.AST]) -> set[str]:
        """After `row = TABLE[0]` or `for row in TABLE`, whatever alters the row alters TABLE."""
        altered = set(altered)
        nodes = [node for code in scope for node in ast.walk(code)]
        for node in reversed(nodes):  # the later name may have come from an earlier one
            match node:
                case ast.Assign(value=ast.Subscript(slice=ast.Slice())):
                    pass  # a slice is a copy
                case ast.Assign([ast.Name(name)], value) if name in altered:
                    altered.add(self._name_of(value))
                case ast.For(target, items) if altered & _assigned(target):
                    altered |= self._names(items, ast.Load) - self._called_in(items)
        held = vars(self.loaded.module)
        return {name for name in altered if not isinstance(held.get(name), _UNALTERABLE)}

    def _called_in(self, code: ast.AST) -> set[str]:
        return {self._name_of(node.func) for node in ast.walk(code) if isinstance(node, ast.Call)}

    def _other_names_for(self, names: set[str]) -> set[str]:
        """The globals that now hold the very same objects as these do."""
        held = vars(self.loaded.module)
        objects = {id(held[name]) for name in names if held.get(name) is not None}
        return {name for name, value in held.items() if id(value) in objects}

    def _changes_an_argument(self, function: str) -> bool:
        for code in self.definitions.get(function, ()):
            if code in self.own_code:
                continue
            arguments = {node.arg for node in ast.walk(code) if isinstance(node, ast.arg)}
            if arguments & self._with_sources(set(self._altered(code)), [code]):
                return True
        return function in _CHANGING_FUNCTIONS


def _assigned(code: ast.AST) -> set[str]:
    """The plain names that it binds or deletes."""
    names = set()
    for node in ast.walk(code):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name)
    return names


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


def _neighbours_code(program: ModuleType) -> Iterable[ast.stmt]:
    modules = [each for each in [*sys.modules.values()] if isinstance(each, ModuleType)]
    for module in (each for each in modules if each is not program and is_users_module(each)):
        yield from ast.parse(Path(str(module.__file__)).read_bytes()).body

"""Whether the code that an audit has skipped would change something that the player reads.

It goes by names, through the program and its neighbours. A global is "name" here, and an attribute
or a method is ".name", whichever object it belongs to. What a call gives is "name()", and a local
variable is "name@scope".
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FunctionType, MappingProxyType, ModuleType
from typing import Any

from ttt.auditing.loading import Loaded
from ttt.auditing.programs import is_users_module

_SCOPES = ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_UNALTERABLE = str, int, float, FunctionType, ModuleType
_HARMLESS_METHODS = {*dir(str), *dir(frozenset), *dir(MappingProxyType)}
_CHANGING_METHODS = {*dir(list), *dir(dict), *dir(set)} - _HARMLESS_METHODS
_CHANGING_FUNCTIONS = {"setattr", "shuffle", ".shuffle"}  # these change their first argument
_CHANGING_ANYTHING = {"exec()", "globals()"}
_MOVE_IT = "move that to the top level of the file, before any game or main block."


class Reader:
    """Reads a loaded program from the point of view of its player, such as "bot.move"."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.held = vars(loaded.module)
        self.definitions: dict[str, list[ast.AST]] = defaultdict(list)
        self.sources: dict[str, set[str]] = defaultdict(set)  # where each name gets its object
        program = ast.Module([each.code for each in loaded.statements], [])
        program.body += _neighbours_code(loaded.module)
        _rename_locals(program)
        for code in program.body:
            self._define(code)
        for node in ast.walk(program):
            self._link(node)

        player = ast.parse(loaded.program.function, mode="eval").body
        self.own_code = _closure([player], self._used_by_the_player)
        self.reads = {name for code in self.own_code for name in self._names(code, ast.Load)}

    def first_change(self) -> str:
        """In words. Neither the player's own variables count, nor a board that the audit sets."""
        needed = set(self.reads)
        for code in self.own_code:
            if isinstance(code, ast.FunctionDef):
                needed -= self._names(code, ast.Store)
        if board := self.loaded.program.board:
            needed -= {board, f".{board.rpartition('.')[2]}"}
        needed = set(filter(_is_shared, needed))

        for statement in self.loaded.skipped:
            start = f"At {statement.place}, code that was not run"
            changed = {getattr(statement.code, "name", "")} & needed  # by a new definition
            for code in _closure([statement.code], self._used_by_skipped_code):
                changed |= self._assigned(code) & needed
                changed |= self._objects(self._altered(code)) & self._objects(needed)
                if calls := self._names(code, ast.Load) & _CHANGING_ANYTHING:
                    return f"{start} calls `{min(calls)}`, which can change anything: {_MOVE_IT}"
            if changed:
                name = min(changed).lstrip(".")
                return f"{start} sets or changes `{name}`, which the player reads: {_MOVE_IT}"
        return ""

    def _define(self, code: ast.AST, in_class: str = "") -> None:
        dot = "." if in_class else ""
        match code:
            case ast.FunctionDef(name):
                special = {"__init__": f"{in_class}()", "__call__": in_class}
                self.definitions[special.get(name, dot + name)].append(code)
            case ast.Assign([ast.Name(name)], value):  # it may be another name for a function
                self.definitions[dot + name].append(value)
            case ast.ClassDef(name):
                for each in code.body:
                    self._define(each, name)

    def _link(self, node: ast.AST) -> None:
        """Note where an object gets another name, since to alter the one is to alter the other."""
        match node:
            case ast.Assign([ast.Name() | ast.Attribute() as target], value):
                self.sources[self._name_of(target)].add(self._name_of(value))
            case ast.alias(name, str(other)):
                self.sources[other].add(name)
            case ast.For(target, items):
                names = self._names(items, ast.Load)
                not_called = {name for name in names if f"{name}()" not in names}
                for name in self._names(target, ast.Store):
                    self.sources[name] |= not_called
            case ast.FunctionDef(name):
                returns = [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
                for call in (f"{name}()", f".{name}()"):
                    self.sources[call].update(map(self._name_of, returns))
            case ast.Call(function):
                for code in self._defined([self._name_of(function), self._name_of(node)]):
                    for parameter, argument in _passed(node, code):
                        self.sources[parameter].add(self._name_of(argument))

    def _defined(self, names: Iterable[str]) -> list[ast.AST]:
        return [code for name in names for code in self.definitions.get(name, ())]

    def _used_by_the_player(self, code: ast.AST) -> list[ast.AST]:
        """An `__init__` is the player's only if one of its functions makes the object."""
        names = self._names(code, ast.Load)
        if not isinstance(code, ast.FunctionDef):
            names = set(filter(_is_shared, names))
        return self._defined(names)

    def _used_by_skipped_code(self, code: ast.AST) -> list[ast.AST]:
        """But not the player's functions, nor the making of its objects, which did run."""
        own = self.reads | {f"{name}()" for name in self.reads}
        return self._defined(self._names(code, ast.Load) - own)

    def _names(self, code: ast.AST, use: type) -> set[str]:
        """Those that it reads or calls (ast.Load), or assigns to (ast.Store)."""
        nodes = [n for n in ast.walk(code) if isinstance(n, ast.Name | ast.Attribute | ast.Call)]
        return {self._name_of(n) for n in nodes if isinstance(getattr(n, "ctx", ast.Load()), use)}

    def _name_of(self, node: ast.AST | None) -> str:
        """The name that holds its object, even if only as an item."""
        match node:
            case ast.Subscript(slice=ast.Slice(), ctx=ast.Load()):
                return ""  # a copy
            case ast.Subscript(value) | ast.Attribute(value, "__dict__"):
                return self._name_of(value)
            case ast.Call(ast.Attribute(value, "get")) | ast.Call(ast.Name("vars"), [value]):
                return self._name_of(value)
            case ast.Call(function):
                return f"{self._name_of(function)}()"
            case ast.Attribute(ast.Name(owner), name) if is_users_module(self.held.get(owner)):
                return name
            case ast.Attribute(_, name):
                return f".{name}"
            case ast.Name(name):
                return name
        return ""

    def _assigned(self, code: ast.AST) -> set[str]:
        names = self._names(code, ast.Store) | self._names(code, ast.Del)
        is_init = getattr(code, "name", "") == "__init__"
        owner = self.loaded.program.function.rpartition(".")[0]
        for node in ast.walk(code):
            match node:
                case ast.Attribute(ast.Name(name), attribute) if is_init and name[:5] == "self@":
                    names.discard(f".{attribute}")  # a new object is not the player's
                case ast.alias(name, other):
                    names.add(other or name)
                case ast.Call(ast.Name(name), args, keywords) if name == owner and args + keywords:
                    names.add(owner)  # the audit made its own with no arguments
        return names

    def _altered(self, code: ast.AST) -> Iterator[str]:
        """What it changes in place: by an item, or by an unknown method such as fit."""
        for node in ast.walk(code):
            match node:
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    yield self._name_of(node)
                case ast.Call(name, [first, *_]) if self._name_of(name) in _CHANGING_FUNCTIONS:
                    yield self._name_of(first)
                case ast.Call(ast.Attribute(owner, method)):
                    is_known = f".{method}" in self.definitions or f".{method}" in self.reads
                    if method in _CHANGING_METHODS or not (is_known or method in _HARMLESS_METHODS):
                        yield self._name_of(owner)

    def _objects(self, names: Iterable[str]) -> set[str]:
        """The globals and attributes from which these names may have got an alterable object."""
        origins = filter(_is_shared, _closure(names, lambda name: self.sources.get(name, ())))
        return {name for name in origins if not isinstance(self.held.get(name), _UNALTERABLE)}


def _closure(start: Iterable[Any], leads_to: Callable[[Any], Iterable[Any]]) -> set[Any]:
    """Those things, whatever they lead to, and so on."""
    found = set(start)
    waiting = list(found)
    while waiting:
        new = set(leads_to(waiting.pop())) - found
        found |= new
        waiting += new
    return found


def _passed(call: ast.Call, function: ast.AST) -> list[tuple[str, ast.expr]]:
    """Each parameter's name, with the argument that it gets."""
    names = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg)]
    names = [name for name in names if not name.startswith(("self@", "cls@"))]
    pairs = list(zip(names, call.args, strict=False))
    for keyword in call.keywords:
        pairs += [(name, keyword.value) for name in names if name.startswith(f"{keyword.arg}@")]
    return pairs


def _is_shared(name: str) -> bool:
    return name.removeprefix(".").isidentifier()


def _rename_locals(program: ast.Module) -> None:
    """Then a name means one thing wherever it stands. Inner scopes come first."""
    scopes = [node for node in ast.walk(program) if isinstance(node, _SCOPES)]
    for number, scope in enumerate(reversed(scopes)):
        nodes = list(ast.walk(scope))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        parameters = [node for node in nodes if isinstance(node, ast.arg)]
        local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        local.update(node.arg for node in parameters)
        local.difference_update(*(node.names for node in nodes if isinstance(node, ast.Global)))
        for name in names:
            if name.id in local:
                name.id += f"@{number}"
        for parameter in parameters:
            parameter.arg += f"@{number}"


def _neighbours_code(program: ModuleType) -> Iterator[ast.stmt]:
    for module in list(sys.modules.values()):
        if module is not program and is_users_module(module):
            yield from ast.parse(Path(str(module.__file__)).read_bytes()).body

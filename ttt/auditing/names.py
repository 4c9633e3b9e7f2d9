"""The names in a program and its neighbours: what each defines, and which share an object.

- "name" is a global.
- ".name" is an attribute or a method, whichever object it belongs to.
- "name()" is what a call gives.
- "name@3" is a local variable, with the number of its scope.
"""

import ast
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from ttt.auditing.loading import Loaded
from ttt.auditing.programs import is_users_module

_SCOPES = ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
_IMMUTABLE = str, int, float, FunctionType, ModuleType


class Names:
    def __init__(self, loaded: Loaded) -> None:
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

    def of(self, node: ast.AST | None) -> str:
        """The name that holds its object, even if only as an item."""
        match node:
            case ast.Subscript(slice=ast.Slice(), ctx=ast.Load()):
                return ""  # a copy
            case ast.Subscript(value) | ast.Attribute(value, "__dict__"):
                return self.of(value)
            case ast.Call(ast.Attribute(value, "get")) | ast.Call(ast.Name("vars"), [value]):
                return self.of(value)
            case ast.Call(function):
                return f"{self.of(function)}()"
            case ast.Attribute(ast.Name(owner), name) if is_users_module(self.held.get(owner)):
                return name
            case ast.Attribute(_, name):
                return f".{name}"
            case ast.Name(name):
                return name
        return ""

    def used_in(self, code: ast.AST, use: type = ast.Load) -> set[str]:
        """Those that it reads or calls; or with ast.Store, those that it assigns to."""
        nodes = [n for n in ast.walk(code) if isinstance(n, ast.Name | ast.Attribute | ast.Call)]
        return {self.of(n) for n in nodes if isinstance(getattr(n, "ctx", ast.Load()), use)}

    def code_of(self, names: Iterable[str]) -> list[ast.AST]:
        return [code for name in sorted(names) for code in self.definitions.get(name, ())]

    def objects_of(self, names: Iterable[str]) -> set[str]:
        """The globals and attributes from which these names may have got a mutable object."""
        origins = filter(is_shared, closure(names, lambda name: self.sources.get(name, ())))
        return {name for name in origins if not isinstance(self.held.get(name), _IMMUTABLE)}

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
                self.sources[self.of(target)].add(self.of(value))
            case ast.alias(name, str(other)):
                self.sources[other].add(name)
            case ast.For(target, items):
                names = self.used_in(items)
                not_called = {name for name in names if f"{name}()" not in names}
                for name in self.used_in(target, ast.Store):
                    self.sources[name] |= not_called
            case ast.FunctionDef(name):
                returns = [each.value for each in ast.walk(node) if isinstance(each, ast.Return)]
                for call in (f"{name}()", f".{name}()"):
                    self.sources[call].update(map(self.of, returns))
            case ast.Call(function):
                for code in self.code_of([self.of(function), self.of(node)]):
                    for parameter, argument in passed(node, code):
                        self.sources[parameter].add(self.of(argument))


def is_shared(name: str) -> bool:
    """Whether it is a global or an attribute."""
    return name.removeprefix(".").isidentifier()


def is_self(name: str) -> bool:
    return name.startswith(("self@", "cls@"))


def closure(start: Iterable[Any], leads_to: Callable[[Any], Iterable[Any]]) -> list[Any]:
    """Those things, whatever they lead to, and so on: the nearest first."""
    found = list(start)
    for thing in found:  # it grows as we go
        found += [new for new in leads_to(thing) if new not in found]
    return found


def parameters_of(function: ast.AST) -> list[str]:
    names = [node.arg for node in ast.walk(function) if isinstance(node, ast.arg)]
    return [name for name in names if not is_self(name)]


def passed(call: ast.Call, function: ast.AST) -> list[tuple[str, ast.expr]]:
    """Each parameter's name, with the argument that it gets."""
    names = parameters_of(function)
    pairs = list(zip(names, call.args, strict=False))
    for keyword in call.keywords:
        pairs += [(name, keyword.value) for name in names if name.startswith(f"{keyword.arg}@")]
    return pairs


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

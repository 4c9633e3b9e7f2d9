"""Whether the code that an audit has skipped may change something that the player reads.

It goes by names. Here the player reads LEVEL and skipped code sets it, so there is no proof:

    LEVEL = 9
    def move(board): return search(board, LEVEL)
    if __name__ == "__main__": LEVEL = 1
"""

import ast
import re
from collections.abc import Iterator
from itertools import product
from types import MappingProxyType

from ttt.auditing.loading import Loaded
from ttt.auditing.names import Names, closure, is_self, is_shared, parameters_of, passed

_HARMLESS_METHODS = {*dir(str), *dir(frozenset), *dir(MappingProxyType)}
_CHANGING_METHODS = {*dir(list), *dir(dict), *dir(set)} - _HARMLESS_METHODS
_CHANGING_FUNCTIONS = {"setattr", "shuffle", ".shuffle"}  # these change their first argument
_CHANGING_ANYTHING = {"exec()", "globals()"}
_MOVE_IT = "Move that to the top level of the file, before any game, main block or input()."


class Reader:
    """Reads a loaded program from the point of view of its player, such as "bot.move"."""

    def __init__(self, loaded: Loaded) -> None:
        self.loaded = loaded
        self.names = Names(loaded)
        player = ast.parse(loaded.program.function, mode="eval").body
        self.player = self.names.of(player)
        self.definitions = _functions(self.names.code_of([self.player]))
        for function in self.definitions:
            _drop_guards(function)
        self.own_code = closure([player], self._used_by_the_player)
        self.reads = {name for code in self.own_code for name in self.names.used_in(code)}

    def first_change(self) -> str:
        """In words, with what to do."""
        settings = self._settings()
        objects = self.names.objects_of(settings)
        for it, code in self._skipped_code():
            changed = self._rebound(code) & settings
            changed |= self.names.objects_of(self._mutated(code)) & objects
            if changed:
                name = min(changed).lstrip(".")
                return f"{it} sets or changes `{name}`, which the player reads. {_MOVE_IT}"
            if calls := self.names.used_in(code) & _CHANGING_ANYTHING:
                return f"{it} calls `{min(calls)}`, which can change anything. {_MOVE_IT}"
            if other := self._another_instance(code):
                return f"{it} makes another player, `{other}`. {_MOVE_IT} Then audit that one."
        return ""

    def other_arguments(self) -> Iterator[tuple[int, str]]:
        """Each that skipped code gives the player in place of a default: its place, and words."""
        for (it, code), function in product(self._skipped_code(), self.definitions):
            defaults = _defaults(function)
            for call in self._calls(code, self.player):
                for name, argument in passed(call, function):
                    if name in defaults and defaults[name] != ast.unparse(argument):
                        words = f"{it} gives the player another `{name}`. Make that its default."
                        yield parameters_of(function).index(name), _as_written(words)

    def _settings(self) -> set[str]:
        """What the player reads, less what it sets afresh and the board that the audit sets."""
        names = set(self.reads)
        for function in _functions(self.own_code):
            for line in function.body:
                names -= self.names.used_in(line, ast.Store) - self.names.used_in(line)
        if board := self.loaded.program.board:
            names -= {board, f".{board.rpartition('.')[2]}"}
        return set(filter(is_shared, names))

    def _skipped_code(self) -> Iterator[tuple[str, ast.AST]]:
        """Each skipped statement and the functions that it uses, with words that point there."""
        for statement in self.loaded.skipped:
            it = f"At {statement.place}, code that was not run"
            yield it, statement.code
            for code in closure([statement.code], self._used_by_skipped_code)[1:]:
                name = getattr(code, "name", None)
                yield (f"{it} leads to `{name}`, and that" if name else it), code

    def _used_by_the_player(self, code: ast.AST) -> list[ast.AST]:
        """An `__init__` is the player's only if one of its functions makes the object."""
        names = self.names.used_in(code)
        if not isinstance(code, ast.FunctionDef):
            names = set(filter(is_shared, names))
        return self.names.code_of(names)

    def _used_by_skipped_code(self, code: ast.AST) -> list[ast.AST]:
        """But not the player's functions, nor the making of its objects, which did run."""
        own = self.reads | {f"{name}()" for name in self.reads}
        return self.names.code_of(self.names.used_in(code) - own)

    def _rebound(self, code: ast.AST) -> set[str]:
        """The names that it assigns to, deletes, imports or defines anew."""
        names = self.names.used_in(code, ast.Store) | self.names.used_in(code, ast.Del)
        defined = getattr(code, "name", "")
        if any(code is statement.code for statement in self.loaded.skipped):
            names.add(defined)
        is_init = defined == "__init__"
        for node in ast.walk(code):
            match node:
                case ast.Attribute(ast.Name(owner), name) if is_init and is_self(owner):
                    names.discard(f".{name}")  # a new object is not the player's
                case ast.alias(name, other):
                    names.add(other or name)
        return names

    def _mutated(self, code: ast.AST) -> Iterator[str]:
        """What it changes in place: by an item, or by an unknown method such as fit."""
        for node in ast.walk(code):
            match node:
                case ast.Subscript(ctx=ast.Store() | ast.Del()):
                    yield self.names.of(node)
                case ast.Call(name, [first, *_]) if self.names.of(name) in _CHANGING_FUNCTIONS:
                    yield self.names.of(first)
                case ast.Call(ast.Attribute(owner, method)):
                    is_known = f".{method}" in self.names.definitions or f".{method}" in self.reads
                    if method in _CHANGING_METHODS or not (is_known or method in _HARMLESS_METHODS):
                        yield self.names.of(owner)

    def _another_instance(self, code: ast.AST) -> str:
        """A call that makes one of the player's class, but not as the audited one was made."""
        owner = self.loaded.program.function.rpartition(".")[0]
        as_audited = {f"{owner}()", *map(ast.unparse, self.names.code_of([owner]))}
        kind = type(getattr(self.loaded.player, "__self__", None)).__name__
        made = set(map(ast.unparse, self._calls(code, kind))) - as_audited
        return _as_written(min(made, default=""))

    def _calls(self, code: ast.AST, name: str) -> list[ast.Call]:
        calls = [node for node in ast.walk(code) if isinstance(node, ast.Call)]
        return [call for call in calls if self.names.of(call.func) == name]


def _functions(codes: list[ast.AST]) -> list[ast.FunctionDef]:
    return [code for code in codes if isinstance(code, ast.FunctionDef)]


def _defaults(function: ast.FunctionDef) -> dict[str, str]:
    given = function.args
    pairs = zip(reversed(given.args), reversed(given.defaults), strict=False)
    by_keyword = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    return {each.arg: ast.unparse(default) for each, default in [*pairs, *by_keyword] if default}


def _drop_guards(player: ast.FunctionDef) -> None:
    """`if game_over: return` chooses no move, so only the calls in such a test count."""
    for line in player.body:
        match line:
            case ast.If(test, [ast.Return(None)], []):
                calls = [node for node in ast.walk(test) if isinstance(node, ast.Call)]
                line.test = ast.Tuple([*calls])


def _as_written(text: str) -> str:
    """Without the numbers of scopes."""
    return re.sub(r"@\d+", "", text)

"""Imports the file under audit as people write it: a script, part of a package, or a notebook."""

import __future__

import ast
import inspect
import re
import sys
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ttt.output.notebooks import read_notebook

MOST_ARGUMENTS = 3
HIDDEN = "hidden "  # before our modules' names, when the file has a `ttt` of its own
_WINDOW_LOOP = re.compile(r"\bmainloop\(|\bpygame\.event\.")
_SCREEN_LIBRARIES = ("_tkinter", "turtle", "pygame", "_curses")
_DEFINITIONS = (
    ast.FunctionDef,
    ast.ClassDef,
    ast.Import,
    ast.ImportFrom,
    ast.Assign,
    ast.AnnAssign,
)


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around input() cannot swallow it."""


class Contents(NamedTuple):
    """What a file holds."""

    functions: list[str]
    arities: list[int] | None  # how many arguments the player can take; None if there is no player
    game_line: int | None = None  # where the file starts a game, which was left out


def load(path: Path, may_start_a_game: bool) -> tuple[ModuleType, int | None]:
    """The module, and the line at which it starts a game. From there only definitions are run."""
    is_notebook = path.suffix.lower() == ".ipynb"
    tree = ast.parse(_notebook_code(path) if is_notebook else path.read_bytes(), path.name)
    flags = compile(tree, path.name, "exec").co_flags & __future__.annotations.compiler_flag
    module, game_line = _new_module(path, tree), None
    if is_notebook:
        vars(module)["display"] = print
    for statement in tree.body:
        code = compile(ast.Module([statement], []), path.name, "exec", flags)
        if game_line is not None:
            if isinstance(statement, _DEFINITIONS):
                with suppress(BaseException):  # it may rest on what the game would have set
                    exec(code, vars(module))
        elif may_start_a_game and _never_returns(statement):
            game_line = statement.lineno
        else:
            try:
                exec(code, vars(module))
            except BaseException as error:
                if not (may_start_a_game and _comes_from_a_game(error)):
                    raise
                game_line = statement.lineno
    return module, game_line


def find(module: Any, name: str) -> Any:
    """A function by its dotted name, or None. For a class's method, an instance is made."""
    *owners, last = name.split(".")
    for owner in owners:
        module = getattr(module, owner, None)
    if inspect.isclass(module) and type(inspect.getattr_static(module, last, None)) is FunctionType:
        module = module()
    function = getattr(module, last, None)
    return function if callable(function) else None


def contents_of(module: Any, player: Any, game_line: int | None = None) -> Contents:
    names = [name for name, value in vars(module).items() if callable(value)]
    if player is None:
        return Contents(names, None, game_line)
    counts = range(1, MOST_ARGUMENTS + 1)
    return Contents(names, [count for count in counts if _takes(player, count)], game_line)


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:  # compiled code need not say
        return True
    return True


def _new_module(path: Path, tree: ast.Module) -> ModuleType:
    """Its neighbours can be imported, and so can the package that it lies in."""
    levels = [node.level for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]
    root, packages = path.parent, list[str]()
    while root.name and ((root / "__init__.py").exists() or len(packages) < max(levels, default=0)):
        root, packages = root.parent, [root.name, *packages]
    sys.path[:0] = dict.fromkeys([str(path.parent), str(root)])
    ours = Path(__file__).parents[1]
    found = [folder / name for folder in (path.parent, root) for name in ("ttt.py", "ttt")]
    if any(each.is_file() or (each / "__init__.py").exists() for each in found if each != ours):
        for name in [name for name in sys.modules if name.partition(".")[0] == "ttt"]:
            sys.modules[HIDDEN + name] = sys.modules.pop(name)
    name = ".".join([*packages, "audited"])
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(path), ".".join(packages)
    return module


def _notebook_code(path: Path) -> str:
    """Its code cells end to end, with each magic or shell command made to do nothing."""
    cells = read_notebook(path)["cells"]
    sources = [cell["source"] for cell in cells if cell["cell_type"] == "code"]
    in_python = [each for each in sources if not re.match(r"\s*%%(?!time\b|capture\b)", each)]
    return re.sub(r"(?m)^([ \t]*)(%%?[a-z]\w+|!\w).*", r"\1pass", "\n".join(in_python))


def _never_returns(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef() | ast.ClassDef() | ast.If():
            return False
        case ast.While(test=ast.Constant(value=True | 1)):
            if not any(isinstance(node, ast.Break) for node in ast.walk(statement)):
                return True
    return bool(_WINDOW_LOOP.search(ast.unparse(statement)))


def _comes_from_a_game(error: BaseException) -> bool:
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, AskedForInput | SystemExit | EOFError) or library in _SCREEN_LIBRARIES

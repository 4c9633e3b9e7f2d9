"""Loads a program as people write it: with a game at its end, in a package, or as a notebook."""

import __future__

import ast
import inspect
import json
import pickle
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ttt.auditing.failures import CELLS, AskedForInput, place
from ttt.auditing.programs import Program
from ttt.store.files import PACKAGE

HIDDEN = "hidden "  # before our modules' names, when the file has a `ttt` of its own
_WINDOW_LOOP = re.compile(r"\bmainloop\(|\bpygame\.event\.")
_SCREEN_LIBRARIES = ("_tkinter", "turtle", "pygame", "_curses")
_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign
_GAME_LEFT_OUT = (
    "The file starts a game at {}, so from there only its definitions were run: put the game "
    'and its window under `if __name__ == "__main__":`, and any set-up before that.'
)
_MAIN_LEFT_OUT = "Its main block, at {}, was not run: any set-up or training must go outside it."


class Statement(NamedTuple):
    file: str
    code: ast.stmt

    @property
    def place(self) -> str:
        return place(self.file, self.code.lineno)


@dataclass
class Loaded:
    program: Program
    module: Any = None  # what holds its globals
    player: Any = None
    statements: list[Statement] = field(default_factory=list)
    skipped: list[Statement] = field(default_factory=list)  # though the program would run them
    caveats: list[str] = field(default_factory=list)  # the same in words, with what to do

    def public_names(self) -> dict[str, Any]:
        """A pool of processes looks for its functions among these."""
        return {name: each for name, each in vars(self.module).items() if not name.startswith("__")}


def load(program: Program) -> Loaded:
    loaded = Loaded(program)
    if isinstance(program.source, Path):
        _run(program.source, loaded)
    else:
        _unpack(program.source, loaded)
    if loaded.player is None:
        loaded.player = _find(loaded.module, program.function)
    return loaded


def owner_of(module: Any, name: str) -> tuple[Any, str]:
    """For "bot.move", the bot and "move"."""
    *owners, last = name.split(".")
    owner = module
    for part in owners:
        owner = getattr(owner, part, None)
    return owner, last


def takes(function: Any, count: int) -> bool:
    """Whether it can be called with so many arguments."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except (TypeError, ValueError) as error:
        return isinstance(error, ValueError)  # compiled code need not say
    return True


def _find(module: Any, name: str) -> Any:
    """By its dotted name. For a class's method, an instance is made."""
    owner, last = owner_of(module, name)
    if inspect.isclass(owner) and type(inspect.getattr_static(owner, last, None)) is FunctionType:
        owner = owner() if takes(owner, 0) else None
    return getattr(owner, last, None)


class _Globals:
    """Stands for the module of a function that has been sent here."""


def _unpack(package: bytes, loaded: Loaded) -> None:
    pickled, cells = pickle.loads(package)
    CELLS.update(cells)
    sent = pickle.loads(pickled)
    if isinstance(sent, ModuleType):
        loaded.module = sent
        return
    loaded.player = sent
    loaded.module = _Globals()
    loaded.module.__dict__ = getattr(sent, "__globals__", {})
    if name := vars(loaded.module).get("__name__"):
        vars(sys.modules.setdefault(name, ModuleType(name))).update(loaded.public_names())


def _run(path: Path, loaded: Loaded) -> None:
    """From where it starts a game, only its definitions are run. The exercise must start none."""
    sys.argv = [str(path)]
    loaded.statements = _statements(path)
    loaded.module = _new_module(path, loaded.statements)
    may_start_a_game = not loaded.program.is_exercise
    has_begun_a_game = False
    flags = 0
    for statement in loaded.statements:
        code = compile(ast.Module([statement.code], []), statement.file, "exec", flags)
        # `from __future__ import annotations` holds for the statements after it.
        flags |= code.co_flags & __future__.annotations.compiler_flag
        if has_begun_a_game:
            is_left_out = not isinstance(statement.code, _DEFINITIONS)
        else:
            is_left_out = may_start_a_game and _never_returns(statement.code)
        try:
            if not is_left_out:
                exec(code, vars(loaded.module))
        except BaseException as error:
            # A later definition may rest on what the game would have set.
            if not (has_begun_a_game or (may_start_a_game and _comes_from_a_game(error))):
                raise
            is_left_out = True

        if main_block := _main_block(statement.code):
            loaded.skipped += [Statement(statement.file, each) for each in main_block]
            loaded.caveats.append(_MAIN_LEFT_OUT.format(statement.place))
        elif is_left_out:
            loaded.skipped.append(statement)
            if not has_begun_a_game:
                loaded.caveats.append(_GAME_LEFT_OUT.format(statement.place))
            has_begun_a_game = True


def _statements(path: Path) -> list[Statement]:
    sources: dict[str, str | bytes] = {}
    if path.suffix.lower() == ".ipynb":
        # These are slow to load, and most programs are plain files.
        from nbformat import from_dict
        from nbformat.v4.rwbase import rejoin_lines

        notebook = rejoin_lines(from_dict(json.loads(path.read_bytes())))  # type: ignore[no-untyped-call]
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for number, cell in enumerate(cells, 1):
            file = f"{path.name}[{number}]"
            CELLS[file] = f"code cell {number}"
            sources[file] = _without_magics(cell["source"])
    else:
        sources[path.name] = path.read_bytes()
    trees = {file: ast.parse(source, file) for file, source in sources.items()}
    return [Statement(file, code) for file, tree in trees.items() for code in tree.body]


def _without_magics(source: str) -> str:
    """Each magic or shell command does nothing, but the code after %time is kept."""
    if re.match(r"\s*%%(?!time\b|capture\b)", source):
        return ""
    source = re.sub(r"(?m)^([ \t]*)%time +", r"\1", source)
    return re.sub(r"(?m)^([ \t]*)(%%?[a-z]\w+|!\w).*", r"\1pass", source)


def _new_module(path: Path, statements: list[Statement]) -> ModuleType:
    """Its neighbours can be imported, and so can the package that it lies in."""
    nodes = (node for each in statements for node in ast.walk(each.code))
    levels_up = max((node.level for node in nodes if isinstance(node, ast.ImportFrom)), default=0)
    root = path.parent
    packages: list[str] = []
    while root.name and ((root / "__init__.py").exists() or len(packages) < levels_up):
        packages.insert(0, root.name)
        root = root.parent
    sys.path[:0] = dict.fromkeys([str(path.parent), str(root)])
    # A program may have a `ttt` of its own, and must then import that and not ours.
    found = [folder / name for folder in (path.parent, root) for name in ("ttt.py", "ttt")]
    if any(each.is_file() or (each / "__init__.py").exists() for each in found if each != PACKAGE):
        for name in [name for name in sys.modules if name.partition(".")[0] == "ttt"]:
            sys.modules[HIDDEN + name] = sys.modules.pop(name)

    module = ModuleType(".".join([*packages, "audited"]))
    module.__file__ = str(path)
    module.__package__ = ".".join(packages)
    if path.suffix.lower() == ".ipynb":
        vars(module)["display"] = print
    sys.modules[module.__name__] = module
    return module


def _main_block(code: ast.stmt) -> list[ast.stmt]:
    if not isinstance(code, ast.If):
        return []
    test = ast.unparse(code.test)
    if "__name__" not in test or "__main__" not in test:
        return []
    return code.orelse if "!=" in test else code.body


def _never_returns(code: ast.stmt) -> bool:
    match code:
        case ast.FunctionDef() | ast.ClassDef() | ast.If():
            return False
        case ast.While(test=ast.Constant(value=True | 1)):
            if not any(isinstance(node, ast.Break) for node in ast.walk(code)):
                return True
    return bool(_WINDOW_LOOP.search(ast.unparse(code)))


def _comes_from_a_game(error: BaseException) -> bool:
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, AskedForInput | SystemExit | EOFError) or library in _SCREEN_LIBRARIES

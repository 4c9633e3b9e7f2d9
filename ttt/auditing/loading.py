"""Imports a file as people write it: with a game at its end, in a package, or as a notebook."""

import __future__

import ast
import json
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ttt.auditing.failures import CELLS, AskedForInput, place
from ttt.store.files import PACKAGE

HIDDEN = "hidden "  # before our modules' names, when the file has a `ttt` of its own
_WINDOW_LOOP = re.compile(r"\bmainloop\(|\bpygame\.event\.")
_SCREEN_LIBRARIES = ("_tkinter", "turtle", "pygame", "_curses")
_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign
_GAME_LEFT_OUT = (
    "The file starts a game at {}, so from there only its definitions were run: put the game "
    'and its window under `if __name__ == "__main__":`, and any set-up before that.'
)
_MAIN_LEFT_OUT = "Its main block, at {}, was not run: move any set-up or training out of it."


class Statement(NamedTuple):
    file: str
    code: ast.stmt

    @property
    def place(self) -> str:
        return place(self.file, self.code.lineno)


class Loaded(NamedTuple):
    module: ModuleType
    statements: list[Statement]
    skipped: list[Statement]  # those that the program would run, and the audit has not
    changes: list[str]  # the same in words, each with the way to avoid it


def load(path: Path, may_start_a_game: bool) -> Loaded:
    """From where it starts a game, only its definitions are run."""
    statements = _statements(path)
    module = _new_module(path, statements)
    skipped = []
    changes = []
    has_begun_a_game = False
    flags = 0
    for statement in statements:
        code = compile(ast.Module([statement.code], []), statement.file, "exec", flags)
        # `from __future__ import annotations` holds for the statements after it.
        flags |= code.co_flags & __future__.annotations.compiler_flag
        if has_begun_a_game:
            is_left_out = not isinstance(statement.code, _DEFINITIONS)
        else:
            is_left_out = may_start_a_game and _never_returns(statement.code)
        try:
            if not is_left_out:
                exec(code, vars(module))
        except BaseException as error:
            # A later definition may rest on what the game would have set.
            if not (has_begun_a_game or (may_start_a_game and _comes_from_a_game(error))):
                raise
            is_left_out = True

        if main_block := _main_block(statement.code):
            skipped += [Statement(statement.file, each) for each in main_block]
            changes.append(_MAIN_LEFT_OUT.format(statement.place))
        elif is_left_out:
            skipped.append(statement)
            if not has_begun_a_game:
                changes.append(_GAME_LEFT_OUT.format(statement.place))
            has_begun_a_game = True
    return Loaded(module, statements, skipped, changes)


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

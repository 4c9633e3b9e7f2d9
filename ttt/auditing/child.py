"""The child process: imports a file as people write it, then answers questions until left."""

import __future__

import ast
import builtins
import os
import pickle
import random
import re
import signal
import sys
from contextlib import suppress
from io import StringIO
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from types import ModuleType
from typing import IO, Any

import numpy as np

from ttt.auditing import subject
from ttt.auditing.subject import Answer, AskedForInput
from ttt.output.notebooks import read_notebook
from ttt.players.dice import counting_draws
from ttt.rules import as_rules

MAX_MEMORY = 4 << 30
HIDDEN = "hidden "  # before our modules' names, when the file has a `ttt` of its own
_WINDOW_LOOP = re.compile(r"\bmainloop\(|\bpygame\.event\.")
_SCREEN_LIBRARIES = ("_tkinter", "turtle", "pygame", "_curses")
_DEFINITIONS = ("FunctionDef", "ClassDef", "Import", "ImportFrom", "Assign", "AnnAssign")
_GAME_LEFT_OUT = (
    "The file starts a game at line {}, so from there only its definitions were run: put the game "
    'and its window under `if __name__ == "__main__":`, and any set-up before that.'
)
_MAIN_LEFT_OUT = "Its main block, at line {}, was not run: move any set-up or training out of it."


def main(path: Path, function: str, is_exercise: bool, rules: str, seed: str) -> None:
    # The conversation moves to private descriptors, where the file's own I/O cannot reach it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    questions: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(incoming, questions), daemon=True).start()
    builtins.input, sys.stdin = _refuse_input, _NoKeyboard()
    sys.argv = [str(path)]
    with suppress(ImportError, OSError, ValueError):  # where it can be had
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))

    def send(kind: str, fields: Any = ()) -> None:
        """Plain tuples, since the file may have taken the name `ttt` from our classes."""
        pickle.dump((kind, tuple(fields)), outgoing)
        outgoing.flush()

    send("started")
    sink = sys.stdout = sys.stderr = subject.PrintSink()
    _seed(seed)
    try:
        module, changes = load(path, may_start_a_game=not is_exercise)
        player = subject.find(module, function)
    except BaseException as error:
        send("answer", Answer(dict([subject.describe_failure(error)])))
        return _leave()
    send("contents", subject.contents_of(module, function, player, as_rules(rules), changes))
    sink.heard = False
    audited = subject.Subject(module, player)
    while True:
        question = questions.get()
        if question.function in ("move", "probe"):
            _seed(f"{seed}{question.board}{question.patience}")
        send("answer", sink.marked(audited.answer(question)))


def load(path: Path, may_start_a_game: bool) -> tuple[ModuleType, list[str]]:
    """The module, and what was left out. From where it starts a game, only definitions are run."""
    is_notebook = path.suffix.lower() == ".ipynb"
    tree = ast.parse(_notebook_code(path) if is_notebook else path.read_bytes(), path.name)
    flags = compile(tree, path.name, "exec").co_flags & __future__.annotations.compiler_flag
    module, game_line = _new_module(path, tree), None
    if is_notebook:
        vars(module)["display"] = print
    for statement in tree.body:
        code = compile(ast.Module([statement], []), path.name, "exec", flags)
        if game_line is not None:
            if type(statement).__name__ in _DEFINITIONS:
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
    mains = [each.lineno for each in tree.body if ast.unparse(each).startswith("if __name__ ==")]
    changes = [_GAME_LEFT_OUT.format(game_line)] if game_line else []
    return module, changes + [_MAIN_LEFT_OUT.format(line) for line in mains[:1]]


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


def _seed(text: str) -> None:
    """So that a player with the global dice gets the same report every time."""
    random.seed(text)
    np.random.seed(random.getrandbits(32))  # noqa: NPY002


class _OurUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return getattr(sys.modules.get(HIDDEN + module) or sys.modules[module], name)


def _listen(incoming: IO[bytes], questions: "SimpleQueue[Any]") -> None:
    with suppress(EOFError, OSError):
        while True:
            for question in _OurUnpickler(incoming).load():
                questions.put(question)
    _leave()


def _leave() -> None:
    """Even in the middle of an endless loop, and with any processes that the file started."""
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _refuse_input(*_: object) -> str:
    raise AskedForInput


class _NoKeyboard(StringIO):
    read = readline = __next__ = _refuse_input  # type: ignore[assignment]


if __name__ == "__main__":
    with counting_draws():  # from before the file can take `urandom` for itself
        main(Path(sys.argv[1]), sys.argv[2], sys.argv[3] == "True", *sys.argv[4:])

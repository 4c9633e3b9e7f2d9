"""The child process: loads the program under audit, and then answers questions until it is left."""

import builtins
import os
import pickle
import random
import signal
import sys
from contextlib import suppress
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from types import ModuleType
from typing import IO, Any

import numpy as np

from ttt.auditing import failures
from ttt.auditing.contents import Contents, contents_of, find
from ttt.auditing.draws import count_draws
from ttt.auditing.loading import HIDDEN, load
from ttt.auditing.programs import ORDERS, Program
from ttt.auditing.skipped import Reader
from ttt.auditing.subject import Answer, Subject

MAX_MEMORY = 4 << 30
_UNPROVABLE = (
    "At {}, code that was not run sets or changes `{}`, which the player reads: move that to the "
    "top level of the file, before any game or main block."
)


def main() -> None:
    # The conversation moves to private descriptors, where the program's own I/O cannot reach it.
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    questions: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(incoming, questions), daemon=True).start()
    with suppress(ImportError, OSError, ValueError):  # where it can be had
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    count_draws()

    def send(kind: str, fields: Any = ()) -> None:
        """Plain tuples, since the file may have taken the name `ttt` from our classes."""
        pickle.dump((kind, tuple(fields)), outgoing)
        outgoing.flush()

    send("started")
    printing = _PrintSink()
    sys.stdout = sys.stderr = printing
    seed = os.environ["PYTHONHASHSEED"]
    _seed(seed)
    try:
        subject, contents = _loaded()
    except BaseException as error:
        problems = dict([failures.problem_of(error)])
        obstacle = tuple(failures.obstacle_on_import(error))
        send("answer", Answer(problems, obstacle=obstacle))
        return _leave()
    send("contents", contents)
    while True:
        question = questions.get()
        if question.function in ("move", "probe"):
            _seed(f"{seed}{question.board}{question.patience}")
        printing.has_heard = False
        answer = subject.answer(question)
        send("answer", answer._replace(printed=printing.has_heard))


def load_in_a_worker() -> dict[str, Any]:
    """So that the worker finds the program's functions by name. Gives those of a notebook."""
    names = vars(_loaded()[0].module)
    return _public(names) if names.get("__name__") == "__main__" else {}


def _loaded() -> tuple[Subject, Contents]:
    program: Program = pickle.loads(Path(os.environ[ORDERS]).read_bytes())
    builtins.input = _refuse_input
    sys.stdin = _NoKeyboard()
    if isinstance(program.source, bytes):
        module, player = _unpacked(program.source, program.function)
        # A function is sent with just the globals that it reads.
        return Subject(module, player), contents_of(module, player, program, set(vars(module)))

    sys.argv = [str(program.source)]
    loaded = load(program.source, may_start_a_game=not program.is_exercise)
    player = find(loaded.module, program.function)
    if player is None:
        return Subject(loaded.module, None), contents_of(loaded.module, None, program, set())
    reader = Reader(loaded, program.function)
    contents = contents_of(loaded.module, player, program, reader.reads)
    contents.changes.extend(loaded.changes)
    if change := reader.first_change(program.board):
        contents = contents._replace(unprovable=_UNPROVABLE.format(*change))
    return Subject(loaded.module, player), contents


def _unpacked(package: bytes, function: str) -> tuple[Any, Any]:
    """What holds the player's globals, and the player."""
    pickled, cells = pickle.loads(package)
    failures.CELLS.update(cells)
    player = pickle.loads(pickled)
    if isinstance(player, ModuleType):
        return player, find(player, function)
    home = _Globals()
    home.__dict__ = getattr(player, "__globals__", {})
    if name := vars(home).get("__name__"):  # a pool of processes looks there for its functions
        vars(sys.modules.setdefault(name, ModuleType(name))).update(_public(vars(home)))
    return home, player


def _public(names: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in names.items() if not name.startswith("__")}


def _seed(text: str) -> None:
    """So that a player with the global dice gets the same report every time."""
    random.seed(text)
    np.random.seed(random.getrandbits(32))  # noqa: NPY002


class _Globals:
    """Stands for the module of a function that has been sent here."""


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
    """Even in the middle of an endless loop, and with any processes that the program started."""
    if hasattr(os, "killpg") and os.getpgrp() == os.getpid():
        os.killpg(0, signal.SIGKILL)
    os._exit(0)


def _refuse_input(*_: object) -> str:
    raise failures.AskedForInput


class _NoKeyboard(StringIO):
    read = readline = __next__ = _refuse_input  # type: ignore[assignment]


class _PrintSink(TextIOWrapper):
    """Swallows printing, however much of it there is, and remembers that there was some."""

    has_heard = False

    def __init__(self) -> None:
        super().__init__(BytesIO(), encoding="utf-8")

    def write(self, text: str) -> int:
        self.has_heard = True
        return len(text)

"""The child process: loads one file, then answers pickled questions until its parent leaves."""

import builtins
import os
import pickle
import random
import signal
import sys
from contextlib import suppress
from io import StringIO
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

import numpy as np

from ttt.auditing.subject import (
    HIDDEN,
    Answer,
    AskedForInput,
    PrintSink,
    Subject,
    contents_of,
    describe_failure,
    find,
    load,
)

MAX_MEMORY = 4 << 30


def main(path: Path, function: str, is_exercise: bool, seed: str) -> None:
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
    sink = sys.stdout = sys.stderr = PrintSink()
    _seed(seed)
    try:
        module, game_line = load(path, may_start_a_game=not is_exercise)
        player = find(module, function)
    except BaseException as error:
        send("answer", Answer(dict([describe_failure(error)])))
        return _leave()
    send("contents", contents_of(module, player, game_line))
    sink.heard = False
    subject = Subject(module, player)
    while True:
        question = questions.get()
        if question.function in ("move", "probe"):
            _seed(f"{seed}{question.board}{question.patience}")
        send("answer", sink.marked(subject.answer(question)))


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
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3] == "True", sys.argv[4])

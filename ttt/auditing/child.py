"""The child process: loads one file, then answers pickled questions until its parent leaves."""

import builtins
import os
import pickle
import random
import sys
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

import numpy as np

from ttt.auditing.subject import (
    Answer,
    AskedForInput,
    PrintSink,
    Subject,
    describe_failure,
    functions_in,
    load,
)

MAX_MEMORY = 4 << 30


def main(path: Path, function: str) -> None:
    # The conversation moves to private descriptors, where the file's own I/O cannot reach it.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    questions: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(incoming, questions), daemon=True).start()
    builtins.input = _refuse_input
    sys.argv = [str(path)]
    with suppress(ImportError, OSError, ValueError):  # where it can be had
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))

    def send(message: object) -> None:
        pickle.dump(message, outgoing)
        outgoing.flush()

    send("started")
    sink = sys.stdout = sys.stderr = PrintSink()
    try:
        module = load(path)
    except BaseException as error:
        return send(Answer(dict([describe_failure(error)])))
    send(functions_in(module))
    sink.heard = False
    subject = Subject(module, function)
    while True:
        question = questions.get()
        # Seeded by the question, a random player gets the same report every time.
        random.seed(f"{question.board}{question.sampling}")
        np.random.seed(random.getrandbits(32))  # noqa: NPY002
        send(sink.marked(subject.answer(question)))


def _listen(incoming: IO[bytes], questions: "SimpleQueue[Any]") -> None:
    with suppress(EOFError, OSError):
        while True:
            questions.put(pickle.load(incoming))
    os._exit(0)  # even in the middle of an endless loop


def _refuse_input(prompt: object = "") -> str:
    raise AskedForInput


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])

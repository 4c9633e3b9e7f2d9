"""Runs a program in a child process, and starts another whenever that one hangs or dies."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any

import psutil

from ttt.auditing.contents import Contents
from ttt.auditing.failures import CRASHED, TIMED_OUT, CannotCall, Stopped, failure_to_import
from ttt.auditing.programs import ORDERS, Program
from ttt.auditing.subject import Answer, Question
from ttt.store.files import PACKAGE

_START_UP_SECONDS = 60


class Runner:
    """`orders` is a file with the pickled program, which the player's own workers read too."""

    def __init__(self, program: Program, orders: Path) -> None:
        self.program = program
        self.orders = orders
        self.child: Any = None
        self.is_closed = False
        self.seed = 0

    def start(self) -> Contents:
        """Load the program, and say what it holds."""
        path = self.program.source if isinstance(self.program.source, Path) else None
        # The child sees the packages that this process sees, however they got onto its path.
        search_path = [*(str(Path(each).absolute()) for each in sys.path), str(PACKAGE.parent)]
        environment = {"PYTHONPATH": os.pathsep.join(search_path), ORDERS: str(self.orders)}
        environment |= {"PYTHONHASHSEED": str(self.seed), "PYTHONDONTWRITEBYTECODE": "1"}
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "ttt.auditing.start"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=path.parent if path else None,
            env=os.environ | environment,
            start_new_session=True,  # its own processes can then be found, even once it is dead
        )
        self.replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=_relay, args=(self.child.stdout, self.replies), daemon=True).start()
        if self.replies.get() is None:
            raise OSError(f"could not start {sys.executable} for the audit")
        try:
            return Contents(**self._reply(self.program.time_limit if path else _START_UP_SECONDS))
        except Stopped as error:
            raise failure_to_import(error) from None

    def ask(self, questions: list[Question], seconds: float) -> list[Answer]:
        """The answers, up to and including the first hang or crash. `seconds` is for each."""
        if self.is_closed:
            return [Answer()] * len(questions)
        if self.child is None:
            self.start()
        with suppress(OSError):  # if the child is dead, the reply says so
            self.child.stdin.write(pickle.dumps(questions))
            self.child.stdin.flush()
        answers = []
        try:
            for _ in questions:
                answers.append(Answer(**self._reply(seconds)))
        except Stopped as error:
            self._stop()
            answers.append(Answer(dict([error.args])))
        return answers

    def begin_afresh(self) -> None:
        """The next question goes to a new process, with other seeds and nothing remembered."""
        self.seed += 1
        self._stop()

    def close(self) -> None:
        """For good: after an interrupt, a thread that is still asking must start no new child."""
        self.is_closed = True
        self._stop()

    def _stop(self) -> None:
        child = self.child
        self.child = None
        if child is None:
            return
        with suppress(psutil.Error):
            for process in psutil.Process(child.pid).children(recursive=True):
                with suppress(psutil.Error):  # one that has just ended must not spare the rest
                    process.kill()
        with suppress(AttributeError, OSError):  # Windows has no groups
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.wait()
        with suppress(OSError):
            child.stdin.close()

    def _reply(self, seconds: float) -> dict[str, Any]:
        try:
            fields: dict[str, Any] | None = self.replies.get(timeout=seconds)
        except Empty:
            advice = "--time-limit (time_limit=) allows more"
            raise Stopped(TIMED_OUT, f"no answer within {seconds:g} s; {advice}") from None
        if fields is None:
            raise Stopped(CRASHED, "Python itself stopped, with no exception")
        if "reason" in fields:
            raise CannotCall(**fields)
        return fields


def _relay(stream: IO[bytes], replies: "SimpleQueue[Any]") -> None:
    """A pipe cannot be read with a time limit, but a queue can. None marks the end."""
    with stream, suppress(Exception):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)

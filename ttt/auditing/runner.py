"""Puts questions to the code under audit, and gives up on one when its time runs out."""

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
from ttt.auditing.failures import CRASHED, TIMED_OUT
from ttt.auditing.programs import ORDERS
from ttt.auditing.subject import Answer, Question
from ttt.store.files import PACKAGE

START_UP_SECONDS = 60
_MESSAGES: dict[str, Any] = {"answer": Answer, "contents": Contents}


class Runner:
    """Runs a program in a child process, and starts another whenever that one hangs or dies."""

    def __init__(self, orders: Path, folder: Path, seconds_to_load: float) -> None:
        self.orders = orders  # a file with the pickled Program
        self.folder = folder
        self.seconds_to_load = seconds_to_load
        self.child: subprocess.Popen[bytes] | None = None
        self.is_closed = False
        self.seed = 0

    def start(self) -> Contents | Answer:
        """What the program holds, or what went wrong on loading it."""
        # The child sees the packages that this process sees, however they got onto its path.
        search_path = [*(str(Path(each).absolute()) for each in sys.path), str(PACKAGE.parent)]
        environment = {"PYTHONPATH": os.pathsep.join(search_path), ORDERS: str(self.orders)}
        environment |= {"PYTHONHASHSEED": str(self.seed), "PYTHONDONTWRITEBYTECODE": "1"}
        self.child = subprocess.Popen(
            [sys.executable, "-P", "-m", "ttt.auditing.start"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.folder,
            env=os.environ | environment,
            start_new_session=True,  # its own processes can then be found, even once it is dead
        )
        self.replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=_relay, args=(self.child.stdout, self.replies), daemon=True).start()
        if self._reply(START_UP_SECONDS) != "started":
            raise OSError(f"could not start {sys.executable} for the audit")
        loaded: Contents | Answer = self._reply(self.seconds_to_load)
        if isinstance(loaded, Answer):
            self._stop()
        return loaded

    def ask(self, questions: list[Question], seconds: float) -> list[Answer]:
        """The answers, up to and including the first hang or crash."""
        if self.is_closed:
            return [Answer({})] * len(questions)
        if self.child is None:
            started = self.start()
            if isinstance(started, Answer):  # which says why it could not start
                return [started]
        assert self.child is not None and self.child.stdin is not None
        with suppress(OSError):  # if the child is dead, the reply says so
            self.child.stdin.write(pickle.dumps(questions))
            self.child.stdin.flush()
        answers: list[Answer] = []
        while self.child is not None and len(answers) < len(questions):
            answers.append(self._reply(seconds))
        return answers

    def begin_afresh(self) -> None:
        """The next question goes to a new process, with other seeds and nothing remembered."""
        self.seed += 1
        self._stop()

    def close(self) -> None:
        self.is_closed = True
        self._stop()

    def _reply(self, seconds: float) -> Any:
        try:
            reply = self.replies.get(timeout=seconds)
            if reply is not None:
                return reply
            problems = {CRASHED: "Python itself stopped, with no exception"}
        except Empty:
            advice = "--time-limit (time_limit=) allows more"
            problems = {TIMED_OUT: f"no answer within {seconds:g} s; {advice}"}
        self._stop()
        return Answer(problems)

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
            child.stdin.close()  # type: ignore[union-attr]


def _relay(stream: IO[bytes], replies: "SimpleQueue[Any]") -> None:
    with stream, suppress(Exception):
        while True:
            kind, fields = pickle.load(stream)
            replies.put(_MESSAGES[kind](*fields) if fields else kind)
    replies.put(None)

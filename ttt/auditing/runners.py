"""Puts questions to the code under audit, and gives up on one when its time runs out."""

import ctypes
import os
import pickle
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from itertools import takewhile
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO, Any

from ttt.auditing.subject import Answer, PrintSink, Question, Subject, functions_in
from ttt.output.files import PACKAGE

TIMED_OUT = "runs out of time"
CRASHED = "ends the process"
_START_UP_SECONDS = 60


def _timed_out(seconds: float) -> Answer:
    return Answer(
        {TIMED_OUT: f"no answer within {seconds:g} s; --time-limit (time_limit=) allows more"}
    )


class ChildRunner:
    """Runs a file in a child process, and starts another whenever that one hangs or dies."""

    def __init__(self, path: Path, function: str, time_limit: float) -> None:
        self.path, self.function, self.time_limit = path, function, time_limit
        self.child: subprocess.Popen[bytes] | None = None
        self.closed = False

    def start(self) -> list[str] | Answer:
        """The names of the file's functions, or what went wrong on loading it."""
        # The child sees the packages that this process sees, however they got onto its path.
        search_path = os.pathsep.join([*filter(None, sys.path), str(PACKAGE.parent)])
        self.child = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "ttt.auditing.child", self.path, self.function],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.path.parent,
            env=os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": "0"},
        )
        self.replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=_relay, args=(self.child.stdout, self.replies), daemon=True).start()
        if self.reply(_START_UP_SECONDS) != "started":
            raise OSError(f"could not start {sys.executable} to run {self.path.name}")
        loaded: list[str] | Answer = self.reply(self.time_limit)
        if isinstance(loaded, Answer):
            self.stop()
        return loaded

    def ask(self, questions: list[Question], seconds: float) -> list[Answer]:
        """The answers, up to and including the first hang or crash."""
        if self.closed:
            return [Answer({})] * len(questions)
        if self.child is None and isinstance(failure := self.start(), Answer):
            return [failure]
        assert self.child is not None and self.child.stdin is not None
        with suppress(OSError):  # if the child is dead, the reply says so
            self.child.stdin.write(b"".join(map(pickle.dumps, questions)))
            self.child.stdin.flush()
        answers: list[Answer] = []
        while self.child is not None and len(answers) < len(questions):
            answers.append(self.reply(seconds))
        return answers

    def reply(self, seconds: float) -> Any:
        try:
            if (reply := self.replies.get(timeout=seconds)) is not None:
                return reply
        except Empty:
            self.stop()
            return _timed_out(seconds)
        self.stop()
        return Answer({CRASHED: "Python itself stopped, with no exception"})

    def stop(self) -> None:
        child, self.child = self.child, None
        if child is not None:
            child.kill()
            child.wait()
            with suppress(OSError):
                child.stdin.close()  # type: ignore[union-attr]

    def close(self) -> None:
        self.closed = True
        self.stop()


class ThreadRunner:
    """Runs a function of this process, such as a notebook's, which no child could import."""

    def __init__(self, module: Any, function: str) -> None:
        self.module, self.function = module, function
        self.thread: Thread | None = None

    def start(self) -> list[str] | Answer:
        return functions_in(self.module)

    def ask(self, questions: list[Question], seconds: float) -> list[Answer]:
        """The answers, up to and including the first hang."""
        subject, sink = Subject(self.module, self.function), PrintSink()
        replies: SimpleQueue[Answer] = SimpleQueue()
        answers: list[Answer] = []
        self.abandon = abandon = Event()

        def work() -> None:
            for question in takewhile(lambda _: not abandon.is_set(), questions):
                replies.put(sink.marked(subject.answer(question)))

        self.thread = Thread(target=work, daemon=True)
        with redirect_stdout(sink), redirect_stderr(sink):
            self.thread.start()
            try:
                while len(answers) < len(questions):
                    answers.append(replies.get(timeout=seconds))
                self.thread.join()
            except Empty:
                answers.append(_timed_out(seconds))
                self.close()
        return answers

    def close(self) -> None:
        """A thread cannot be killed, but it can be made to raise."""
        if self.thread is not None and self.thread.is_alive():
            self.abandon.set()
            interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
            interrupt(ctypes.c_ulong(self.thread.ident or 0), ctypes.py_object(SystemExit))
            self.thread.join(0.1)


Runner = ChildRunner | ThreadRunner


def _relay(stream: IO[bytes], replies: "SimpleQueue[Any]") -> None:
    with stream, suppress(Exception):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)

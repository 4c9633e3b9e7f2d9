"""Puts questions to the code under audit, and gives up on one when its time runs out."""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from multiprocessing.process import BaseProcess
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread, current_thread
from time import monotonic
from typing import IO, Any

import psutil

from ttt.auditing.subject import Answer, Contents, PrintSink, Question, Subject, contents_of
from ttt.output.files import PACKAGE
from ttt.players.dice import replace_meanwhile
from ttt.rules import Rules

TIMED_OUT = "runs out of time"
CRASHED = "ends the process"
_START_UP_SECONDS = 60
_MESSAGES: dict[str, Any] = {"answer": Answer, "contents": Contents}


def _timed_out(seconds: float) -> Answer:
    detail = f"no answer within {seconds:g} s; --time-limit (time_limit=) allows more"
    return Answer({TIMED_OUT: detail})


@dataclass
class ChildRunner:
    """Runs a file in a child process, and starts another whenever that one hangs or dies."""

    path: Path
    function: str
    is_exercise: bool
    rules: Rules
    time_limit: float
    child: "subprocess.Popen[bytes] | None" = None
    closed, seed = False, 0

    def start(self) -> Contents | Answer:
        """What the file holds, or what went wrong on loading it."""
        # The child sees the packages that this process sees, however they got onto its path.
        search_path = os.pathsep.join([*filter(None, sys.path), str(PACKAGE.parent)])
        arguments = map(str, [self.path, self.function, self.is_exercise, self.rules, self.seed])
        self.child = subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", "ttt.auditing.child", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=self.path.parent,
            env=os.environ | {"PYTHONPATH": search_path, "PYTHONHASHSEED": str(self.seed)},
            start_new_session=True,  # its own processes can then be found, even once it is dead
        )
        self.replies: SimpleQueue[Any] = SimpleQueue()
        Thread(target=_relay, args=(self.child.stdout, self.replies), daemon=True).start()
        if self.reply(_START_UP_SECONDS) != "started":
            raise OSError(f"could not start {sys.executable} to run {self.path.name}")
        loaded: Contents | Answer = self.reply(self.time_limit)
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
            self.child.stdin.write(pickle.dumps(questions))
            self.child.stdin.flush()
        answers: list[Answer] = []
        while self.child is not None and len(answers) < len(questions):
            answers.append(self.reply(seconds))
        return answers

    def reply(self, seconds: float) -> Any:
        try:
            if (reply := self.replies.get(timeout=seconds)) is not None:
                return reply
            failure = Answer({CRASHED: "Python itself stopped, with no exception"})
        except Empty:
            failure = _timed_out(seconds)
        self.stop()
        return failure

    def stop(self) -> None:
        child, self.child = self.child, None
        if child is not None:
            _kill([child.pid])
            with suppress(AttributeError, OSError):  # Windows has no groups
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
            with suppress(OSError):
                child.stdin.close()  # type: ignore[union-attr]

    def begin_afresh(self) -> None:
        """The next question goes to a new process, with other seeds and nothing remembered."""
        self.seed += 1
        self.stop()

    def close(self) -> None:
        self.closed = True
        self.stop()


class ThreadRunner:
    """Runs a function of this process, such as a notebook's, which no child could import.

    Use it inside `counting_draws`.
    """

    def __init__(self, module: Any, function: str, player: Any, rules: Rules) -> None:
        self.subject = Subject(module, player)
        self.start = partial(contents_of, module, function, player, rules, changes=[])
        self.thread: Thread | None = None
        self.pids: list[int] = []
        replace_meanwhile(subprocess.Popen, "__init__", _NOTING_POPEN)
        replace_meanwhile(BaseProcess, "start", _NOTING_START)

    def begin_afresh(self) -> None:
        """What a function remembers cannot be wiped."""

    def ask(self, questions: list[Question], seconds: float) -> list[Answer]:
        """The answers, up to and including the first hang."""
        subject, sink = self.subject, PrintSink()
        answers: list[Answer] = []
        self.abandon = abandon = Event()
        deadline = monotonic() + seconds

        def work() -> None:
            nonlocal deadline
            for question in takewhile(lambda _: not abandon.is_set(), questions):
                answer = sink.marked(subject.answer(question))
                deadline = monotonic() + seconds
                answers.append(answer)

        self.thread = Thread(target=work, daemon=True)
        vars(self.thread)["started_pids"] = self.pids
        with redirect_stdout(sink), redirect_stderr(sink):
            self.thread.start()
            # To wake for each answer would take longer than most players do.
            while self.thread.is_alive() and (left := deadline - monotonic()) > 0:
                self.thread.join(left)
            if len(in_time := answers.copy()) < len(questions):
                in_time.append(_timed_out(seconds))
                self.close()
        return in_time

    def close(self) -> None:
        """A thread cannot be killed, but it can be made to raise."""
        if self.thread is not None and self.thread.is_alive():
            self.abandon.set()
            interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
            interrupt(ctypes.c_ulong(self.thread.ident or 0), ctypes.py_object(SystemExit))
            _kill(self.pids)
            self.thread.join(0.1)
            self.subject = Subject(self.subject.module, self.subject.player)


Runner = ChildRunner | ThreadRunner


def _noting(start: Any) -> Any:
    """Most systems do not say which thread started a process, so the player's keeps a list."""

    def start_and_note(process: Any, *given: Any, **named: Any) -> None:
        start(process, *given, **named)
        getattr(current_thread(), "started_pids", []).append(process.pid)

    return start_and_note


_NOTING_POPEN, _NOTING_START = _noting(subprocess.Popen.__init__), _noting(BaseProcess.start)


def _kill(pids: Collection[int]) -> None:
    """Those that are children of this process, and all their descendants."""
    for child in (each for each in psutil.Process().children() if each.pid in pids):
        family = [child]
        with suppress(psutil.Error):
            family += child.children(recursive=True)
        for process in family:
            with suppress(psutil.Error):  # one that has just ended must not spare the rest
                process.kill()


def _relay(stream: IO[bytes], replies: "SimpleQueue[Any]") -> None:
    with stream, suppress(Exception):
        while True:
            kind, fields = pickle.load(stream)
            replies.put(_MESSAGES[kind](*fields) if fields else kind)
    replies.put(None)

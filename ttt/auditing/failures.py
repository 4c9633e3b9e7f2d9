"""What went wrong in a program, and where. Some failures say nothing of how well it plays."""

import re
import traceback
from pathlib import Path
from typing import NamedTuple

from ttt.auditing.programs import is_users_file

TIMED_OUT = "runs out of time"
CRASHED = "ends the process"
UNASKED = "was not asked"
CELLS: dict[str, str] = {}  # in the child: the notebook's cell that each file name stands for

_PYTHON_2_NAMES = {"raw_input", "xrange", "unicode", "basestring"}
_PYTHON_2_MODULES = {"Tkinter", "tkMessageBox", "tkFont", "cPickle", "Queue", "StringIO"}
_PYTHON_2_LINE = re.compile(r"\b(print|exec) +[^\s(=]|\b(except|raise) +[\w.]+ *,|<>")
_START_IT_UNDER_MAIN = 'Start the game only under `if __name__ == "__main__":`.'


class AskedForInput(BaseException):
    """Not an Exception, so that a retry loop around input() cannot swallow it."""


class Obstacle(NamedTuple):
    """Why a player could not be called. A program may go by the `reason`, which does not change."""

    reason: str
    words: str  # what happened, and then the one thing to do


def place(file: str, line: int | None) -> str:
    return f"{CELLS[file]}, line {line}" if file in CELLS else f"line {line}"


def problem_of(error: BaseException) -> tuple[str, str]:
    """A fault's name, and its detail."""
    where = _where(error)
    if isinstance(error, AskedForInput):
        return "calls input()", where
    if isinstance(error, SystemExit):
        return "calls sys.exit()", where
    message = (error.msg if isinstance(error, SyntaxError) else str(error))[:200]
    return f"raises {type(error).__name__}", f"{message} ({where})".removesuffix(" ()").strip()


def obstacle_in(error: BaseException) -> Obstacle | None:
    """If the program cannot run here, however right it is."""
    name = str(getattr(error, "name", "")).partition(".")[0]
    is_old_syntax = isinstance(error, SyntaxError) and _PYTHON_2_LINE.search(error.text or "")
    is_old_name = isinstance(error, NameError) and name in _PYTHON_2_NAMES
    is_old_module = isinstance(error, ModuleNotFoundError) and name in _PYTHON_2_MODULES
    if is_old_syntax or is_old_name or is_old_module:
        words = f"It is written for Python 2 ({_where(error)}). Convert it to Python 3."
        return Obstacle("python 2", words)
    if isinstance(error, ModuleNotFoundError):
        words = f"It needs the library `{name}`, which is missing ({_where(error)}). Install that."
        return Obstacle("missing library", words)
    return None


def obstacle_on_import(error: BaseException) -> Obstacle:
    problem, detail = problem_of(error)
    if isinstance(error, AskedForInput | SystemExit):
        words = f"It {problem} as it is imported ({detail}). {_START_IT_UNDER_MAIN}"
        return Obstacle("starts on import", words)
    words = f"It {problem} as it is imported: {detail}. Mend that."
    return obstacle_in(error) or Obstacle("fails on import", words)


def stall_on_import(problem: str, detail: str) -> Obstacle:
    """For TIMED_OUT and CRASHED, which only the parent process can see."""
    reason = "starts on import" if problem == TIMED_OUT else "fails on import"
    return Obstacle(reason, f"It {problem} as it is imported ({detail}). {_START_IT_UNDER_MAIN}")


def _where(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return place(error.filename or "", error.lineno)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [each for each in frames if is_users_file(each.filename)]
    theirs = [each for each in theirs if not each.filename.startswith("<frozen ")]
    if not theirs:
        return ""
    last = theirs[-1]
    words = place(last.filename, last.lineno)
    if last.filename != theirs[0].filename and last.filename not in CELLS:
        words += f" of {Path(last.filename).name}"
    return words if last.name == "<module>" else f"{words}, in {last.name}"

"""Shares work among processes, since pyplot can draw only one thing at a time in each."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context, parent_process
from threading import RLock, Thread, active_count
from typing import Any

from tqdm import tqdm

from ttt.output.progress import progress

Work = Callable[[list[Any]], list[Any]]
_ITEMS_WORTH_A_PROCESS = 4


def results(work: Work, runs: list[list[Any]], workers: int) -> list[Any]:
    """The result for each item of the runs, from up to so many processes, and their warnings."""
    total = sum(map(len, runs))
    if (workers := min(workers, len(runs), total // _ITEMS_WORTH_A_PROCESS)) < 2:
        return _gathered(((work(run), []) for run in reversed(runs)), total)
    # A copy of this process need not import anything, but is safe only with no other thread.
    start = "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"
    with ProcessPoolExecutor(workers, get_context(start), _prepare) as pool:
        try:
            return _gathered(pool.map(partial(_with_warnings, work), reversed(runs)), total)
        except BrokenProcessPool:
            raise ValueError("a cell ended its whole process, so nothing was written") from None


def _gathered(runs: Iterator[tuple[list[Any], list[Any]]], total: int) -> list[Any]:
    """They come from the last, since those are the slowest and would leave other workers idle."""
    gathered: list[Any] = []
    with progress("Drawing", "figures", total=total) as bar:
        for done, caught in runs:
            gathered = done + gathered
            bar.update(len(done))
            for message, category in caught:
                warnings.warn(message, category, stacklevel=4)
    return gathered


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    tqdm.set_lock(RLock())  # its own is a semaphore, which that would leave behind
    Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _with_warnings(work: Work, run: list[Any]) -> tuple[list[Any], list[Any]]:
    gc.freeze()  # or collections would reread the libraries, and copy its parent's pages of them
    with warnings.catch_warnings(record=True) as caught:
        done = work(run)
    gc.collect()  # to reuse the memory of its tables is quicker than to ask for more
    return done, [(str(each.message), each.category) for each in caught]

"""Shares work among processes, since pyplot can draw only one thing at a time in each."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from math import ceil
from multiprocessing import get_context, parent_process
from threading import RLock, Thread, active_count
from typing import Any

from tqdm import tqdm

from ttt.output.progress import progress

Work = Callable[[Sequence[Any]], Iterator[Any]]  # takes neighbours together, as they share much
_ITEMS_WORTH_A_PROCESS = 4


def results(work: Work, items: Sequence[Any], workers: int) -> list[Any]:
    """The result for each item, from up to so many processes. Their warnings are given here."""
    if (workers := min(workers, len(items) // _ITEMS_WORTH_A_PROCESS)) < 2:
        return [*progress("Drawing", "figures", work(items), len(items))]
    # A copy of this process need not import anything, but is safe only with no other thread.
    start = "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"
    with ProcessPoolExecutor(workers, get_context(start), _prepare) as pool:
        coming = pool.map(partial(_with_warnings, work), _runs(items, workers))
        try:
            return [*progress("Drawing", "figures", _warned_of(coming), len(items))][::-1]
        except BrokenProcessPool:
            raise ValueError("a cell ended its whole process, so nothing was written") from None


def _runs(items: Sequence[Any], workers: int) -> Iterator[Sequence[Any]]:
    """From the end, where the slowest are. The runs shorten, so that the workers end together."""
    while items:
        length = ceil(len(items) / workers / 2)
        yield items[-length:]
        items = items[:-length]


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    tqdm.set_lock(RLock())  # its own is a semaphore, which that would leave behind
    Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _with_warnings(work: Work, run: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    gc.freeze()  # or collections would reread the libraries, and copy its parent's pages of them
    with warnings.catch_warnings(record=True) as caught:
        done = [*work(run)]
    gc.collect()  # to reuse the memory of its tables is quicker than to ask for more
    return done, [(str(each.message), each.category) for each in caught]


def _warned_of(runs: Iterator[tuple[list[Any], list[Any]]]) -> Iterator[Any]:
    for done, caught in runs:
        for message, category in caught:
            warnings.warn(message, category, stacklevel=5)
        yield from reversed(done)

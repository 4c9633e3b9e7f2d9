"""Shares work among processes, since pyplot can draw only one thing at a time in each."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context, parent_process
from threading import RLock, Thread, active_count
from typing import Any

from tqdm import tqdm

from ttt.output.progress import progress

_ITEMS_WORTH_A_PROCESS = 4


def results(work: Callable[[Any], Any], items: Sequence[Any], workers: int) -> list[Any]:
    """The result for each item, from up to so many processes. Their warnings are given here."""
    if (workers := min(workers, len(items) // _ITEMS_WORTH_A_PROCESS)) < 2:
        return [*map(work, progress("Drawing", "figures", items))]
    # A copy of this process need not import anything, but is safe only with no other thread.
    start = "fork" if sys.platform == "linux" and active_count() == 1 else "spawn"
    with ProcessPoolExecutor(workers, get_context(start), _prepare) as pool:
        # The last items are the slowest, and would leave the other workers idle.
        coming = pool.map(partial(_with_warnings, work), items[::-1])
        try:
            done = [*progress("Drawing", "figures", coming, len(items))][::-1]
        except BrokenProcessPool:
            raise ValueError("a cell ended its whole process, so nothing was written") from None
    for message, category in (each for _, caught in done for each in caught):
        warnings.warn(message, category, stacklevel=3)
    return [result for result, _ in done]


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    tqdm.set_lock(RLock())  # its own is a semaphore, which that would leave behind
    Thread(target=_end_with_the_parent, daemon=True).start()


def _end_with_the_parent() -> None:
    parent_process().join()  # type: ignore[union-attr]
    os._exit(1)


def _with_warnings(work: Callable[[Any], Any], item: Any) -> tuple[Any, list[Any]]:
    gc.freeze()  # or collections would reread the libraries, and copy its parent's pages of them
    with warnings.catch_warnings(record=True) as caught:
        result = work(item)
    gc.collect()  # to reuse the memory of its tables is quicker than to ask for more
    return result, [(str(each.message), each.category) for each in caught]

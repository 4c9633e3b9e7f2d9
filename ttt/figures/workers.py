"""Shares work among fresh processes, since pyplot can draw only one thing at a time in each."""

import gc
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from multiprocessing import get_context
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_ITEMS_WORTH_A_PROCESS = 4


def results(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    """`map`, in up to so many processes. Their warnings are given again here."""
    workers = min(workers, len(items) // _ITEMS_WORTH_A_PROCESS)
    if workers <= 1:
        yield from map(work, items)
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), _prepare) as pool:
        try:
            for result, caught in pool.map(partial(_with_warnings, work), items):
                for message, category in caught:
                    warnings.warn(message, category, stacklevel=2)
                yield result
        except BrokenProcessPool:
            raise ValueError("a cell ended its whole process, so nothing was written") from None


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    gc.set_threshold(100_000)  # the default spends its time rereading the libraries' objects


def _with_warnings(work: Callable[[Item], Result], item: Item) -> tuple[Result, list[Any]]:
    with warnings.catch_warnings(record=True) as caught:
        result = work(item)
    return result, [(str(each.message), each.category) for each in caught]

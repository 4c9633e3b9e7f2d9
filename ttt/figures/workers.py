"""Shares work among processes, since pyplot can draw only one thing at a time in each."""

import gc
import signal
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from threading import RLock
from typing import Any, TypeVar

from tqdm import tqdm

from ttt.engine.garbage import SELDOM, collect_seldom

Item = TypeVar("Item")
Result = TypeVar("Result")
_ITEMS_WORTH_A_PROCESS = 4


def results(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[tuple[Item, Result]]:
    """Each item with its result, in any order, from up to so many processes with this one.

    The others work from the front and this one from the back, so that neighbours, which often
    need the same tables, mostly stay together. The others' warnings are given again here.
    """
    others = min(workers, len(items) // _ITEMS_WORTH_A_PROCESS) - 1
    with ExitStack() as stack:
        stack.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(SELDOM)
        if others < 1:
            yield from zip(items, map(work, items), strict=True)
            return
        elsewhere = stack.enter_context(_processes(others))
        waiting = deque((item, elsewhere(_with_warnings, work, item)) for item in items)
        while waiting:
            if not waiting[0][1].done() and waiting[-1][1].cancel():
                item, _ = waiting.pop()
                yield item, work(item)
                continue
            item, future = waiting.popleft()
            try:
                result, caught = future.result()
            except BrokenProcessPool:
                raise ValueError("a cell ended its whole process, so nothing was written") from None
            for message, category in caught:
                warnings.warn(message, category, stacklevel=2)
            yield item, result


@contextmanager
def _processes(count: int) -> Iterator[Callable[..., Future[Any]]]:
    """A `submit` that queues in threads: a process pool with cancelled work cannot fail cleanly."""
    with ProcessPoolExecutor(count, get_context("spawn"), _prepare) as pool:
        for _ in range(count):
            pool.submit(int)  # starts one now, before any cell changes the working folder
        queue = ThreadPoolExecutor(count)
        try:
            yield lambda *call: queue.submit(lambda: pool.submit(*call).result())
        finally:
            queue.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, and silently
    tqdm.set_lock(RLock())  # its own is a semaphore, which that would leave behind
    collect_seldom()


def _with_warnings(work: Callable[[Item], Result], item: Item) -> tuple[Result, list[Any]]:
    with warnings.catch_warnings(record=True) as caught:
        result = work(item)
    return result, [(str(each.message), each.category) for each in caught]

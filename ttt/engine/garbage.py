"""By default, garbage collection spends its time rereading the libraries."""

import atexit
import gc

SELDOM = 100_000  # new objects between collections


def collect_seldom() -> None:
    """For a process that is ours alone: few collections as it runs, and none as it ends."""
    gc.freeze()  # a forked worker would copy each page of its parent that a collection touched
    gc.set_threshold(SELDOM)
    atexit.register(gc.freeze)

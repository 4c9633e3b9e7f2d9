"""Cells that note what a program compares them with, which tells what marks it knows."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_ENDLESS = 20_000  # comparisons; by then it has shown all its marks


class _SeenEnough(BaseException):
    """Not an Exception, so that the program cannot swallow it."""


@contextmanager
def spying(found: set[Any]) -> Iterator[Callable[[Any], Any]]:
    """Gives a function that disguises a spy as a cell. What they are compared with is `found`."""
    left: int | None = _ENDLESS

    def spy_class(kind: type) -> type:
        def equals(spy: Any, other: object) -> Any:
            nonlocal left
            if left is not None:
                if type(other) in (str, int, type(None)):
                    found.add(other)
                if (left := left - 1) < 0:
                    raise _SeenEnough
            return kind.__eq__(spy, other) is True  # type: ignore[call-arg]

        methods = {"__eq__": equals, "__ne__": lambda spy, other: not equals(spy, other)}
        return type(kind.__name__, (kind,), methods | {"__hash__": kind.__hash__})

    classes = {kind: spy_class(kind) for kind in (str, int)}
    try:
        yield lambda cell: cell if cell is None else classes[type(cell)](cell)
    except _SeenEnough:
        pass
    finally:
        left = None  # spies that stay in the program's cache are plain cells from now on

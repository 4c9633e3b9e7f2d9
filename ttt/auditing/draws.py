"""Counts the random numbers that are taken from the system. Only the child process may use this."""

import os
import random
import sys
from collections import Counter
from threading import get_ident
from typing import Any

_draws = Counter[int]()  # by thread


def count_draws() -> None:
    """From now on. A new generator with no seed takes one from the system too."""
    urandom = os.urandom
    seed = random.Random.seed

    def counted_urandom(size: int) -> bytes:
        _draws[get_ident()] += 1
        return urandom(size)

    def counted_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        if a is None:
            _draws[get_ident()] += 1
        seed(self, a, version)

    # Each of these modules has a name of its own for urandom.
    for names in (vars(os), vars(random), vars(sys.modules[os.name])):
        names.update({name: counted_urandom for name, value in names.items() if value is urandom})
    random.Random.seed = counted_seed  # type: ignore[method-assign]


def draws_so_far() -> int:
    return _draws[get_ident()]

"""Notices when a player draws random numbers. It patches Python, so only the child may use it."""

import gc
import os
import random
import sys
from collections import Counter
from collections.abc import Callable
from threading import get_ident
from typing import Any

import numpy as np

from ttt.players.dice import Patience, ask_again, generators_among, states_of

_draws = Counter[int]()  # from the system, by thread


def seed_the_dice(occasion: str) -> None:
    """So that a player with the global dice gets the same report every time."""
    random.seed(os.environ["PYTHONHASHSEED"] + occasion)
    np.random.seed(random.getrandbits(32))  # noqa: NPY002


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


class Watcher:
    """Watches every generator in this process, wherever it is kept."""

    def __init__(self) -> None:
        self.lasting = self.generators = set[Any]()
        self.modules = 0  # how many had been imported at the last search
        self._search()

    def sees_dice(self, ask: Callable[[], object], usual: Patience, if_unsure: Patience) -> bool:
        """Ask, as often as patience allows, and say whether that drew any random number."""
        has_rolled = self._watch(ask, usual, if_unsure)
        # That very answer may have made a generator. A search is slow, so one answer gets none.
        if (usual.times > 1 or self._has_imported()) and self._search():
            return has_rolled or self._watch(ask, usual, if_unsure)
        return has_rolled

    def _watch(self, ask: Callable[[], object], usual: Patience, if_unsure: Patience) -> bool:
        before = _draws[get_ident()]

        def state() -> object:
            # Libraries take randomness as they load, and that is none of the player's doing.
            draws = before if self._has_imported() else _draws[get_ident()]
            return states_of(self.generators), draws

        return ask_again(ask, state, usual, if_unsure)

    def _has_imported(self) -> bool:
        return len(sys.modules) != self.modules

    def _search(self) -> bool:
        """Says whether there is a new generator or library."""
        known = self.generators
        self.generators = self.lasting | generators_among(gc.get_objects())
        if not self._has_imported():
            return not self.generators <= known
        gc.freeze()  # so that later searches need not go through the libraries again
        self.lasting = self.generators
        self.modules = len(sys.modules)
        return True

"""Notices when a function draws random numbers."""

import random
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_STEPS = 3  # how many references away from the player to look


class Dice:
    """The global generators, and those that a player holds: in its variables or its attributes.

    One that it makes afresh at each call cannot be seen; only asking again finds that out.
    """

    def __init__(self, player: object) -> None:
        found: dict[int, Any] = {}
        nearby = [player]
        for _ in range(_STEPS):
            nearby = list({id(it): it for each in nearby for it in _held_by(each)}.values())
            found |= {id(each): each for each in nearby if isinstance(each, _GENERATORS)}
        self.generators = [random, np.random, *found.values()]
        self.state = self._state()

    def were_rolled(self) -> bool:
        """Since this was last asked."""
        before, self.state = self.state, self._state()
        return before != self.state

    def _state(self) -> list[Any]:
        states: list[Any] = []
        for each in self.generators:
            if isinstance(each, np.random.Generator):
                states.append(str(each.bit_generator.state))
            elif hasattr(each, "get_state"):
                states.append(np.hstack(each.get_state()[1:3]).tobytes())
            else:
                with suppress(NotImplementedError):  # the system's generator has no state
                    states.append(each.getstate())
        return states


def _held_by(thing: Any) -> Iterator[Any]:
    if isinstance(thing, FunctionType):
        names = [name for name in thing.__code__.co_names if name in thing.__globals__]
        yield from (thing.__globals__[name] for name in names)
        yield from thing.__defaults__ or ()
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # a variable that is not yet set
                yield cell.cell_contents
    elif not isinstance(thing, ModuleType):
        yield from getattr(thing, "__dict__", {}).values()
        yield from (getattr(thing, name, None) for name in ("__self__", "__func__", "func"))

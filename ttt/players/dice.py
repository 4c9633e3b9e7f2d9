"""Notices when a function draws random numbers."""

import ctypes
import gc
import os
import pickle
import random
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import compress
from threading import get_ident
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
_GLOBAL = random.random.__self__, np.random.get_state.__self__  # type: ignore[attr-defined]
_TWISTER_BYTES = 4 * 625  # its words, and its place among them
_STEPS = 3  # how many references away from the player to look
# Where a new generator gets its seed, and the system's generator its numbers
_SOURCES: tuple[tuple[Any, str], ...] = (
    (os, "urandom"),
    (random, "_urandom"),
    (random.Random, "seed"),
)


class Dice:
    """Watches some generators, and the global ones."""

    def __init__(self, generators: Iterable[Any]) -> None:
        self.generators = {*_GLOBAL, *generators}
        self.state = self._state()

    @classmethod
    def near(cls, player: object) -> "Dice":
        """Those that a player holds, in its variables or its attributes."""
        found: dict[int, Any] = {}
        nearby = [player]
        for _ in range(_STEPS):
            nearby = list({id(it): it for each in nearby for it in _held_by(each)}.values())
            found |= {id(each): each for each in nearby if isinstance(each, _GENERATORS)}
        return cls(found.values())

    @classmethod
    def everywhere(cls) -> "Dice":
        """All that there are in this process, which takes some milliseconds to find out."""
        every = gc.get_objects()
        kinds = {kind for kind in set(map(type, every)) if issubclass(kind, _GENERATORS)}
        return cls(compress(every, map(kinds.__contains__, map(type, every))))

    def were_rolled(self) -> bool:
        """Since this was last asked."""
        before, self.state = self.state, self._state()
        return before != self.state

    def _state(self) -> list[Any]:
        return [_state_of(each) for each in self.generators]


def _state_of(generator: Any) -> Any:
    """Twisters are read from memory, as asking for their state takes longer than most players."""
    if isinstance(generator, random.Random):
        fields = ctypes.string_at(id(generator) + object.__basicsize__, _TWISTER_BYTES)
        return fields, getattr(generator, "gauss_next", None)
    is_legacy = isinstance(generator, np.random.RandomState)
    bits = generator._bit_generator if is_legacy else generator.bit_generator
    if isinstance(bits, np.random.MT19937):
        return ctypes.string_at(bits.ctypes.state_address, _TWISTER_BYTES)
    return pickle.dumps(bits.state)


@contextmanager
def fresh_dice() -> Iterator[list[str]]:
    """A list that grows when this thread takes randomness from the system, as new generators do."""
    taken, thread = list[str](), get_ident()

    def watched(name: str, source: Callable[..., Any]) -> Callable[..., Any]:
        def draw(*given: Any, **named: Any) -> Any:
            is_seeded = name == "seed" and any(
                it is not None for it in (*given[1:], *named.values())
            )
            if get_ident() == thread and not is_seeded:
                taken.append(name)
            return source(*given, **named)

        return draw

    originals = [(owner, name, getattr(owner, name)) for owner, name in _SOURCES]
    try:
        for owner, name, source in originals:
            setattr(owner, name, watched(name, source))
        yield taken
    finally:
        for owner, name, source in originals:
            setattr(owner, name, source)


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

"""Asks a player again and again, and notices whether it draws random numbers meanwhile."""

import os
import pickle
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import compress
from threading import Lock, get_ident
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.SeedSequence)
_GLOBAL = random.random.__self__, np.random.get_state.__self__  # type: ignore[attr-defined]
_STEPS = 3  # how many references away from the player to look
_SYSTEM: Any = os.urandom, random.Random.seed  # where a new generator gets its seed
_draws = Counter[int]()  # from the system, by thread
_lock, _watchers, _undoing = Lock(), list[int](), ExitStack()


class Patience(NamedTuple):
    """How many times to ask, unless that takes more than so many seconds."""

    times: int = 1
    seconds: float = 0


def ask_again(
    ask: Callable[[], object], generators: set[Any], usual: Patience, if_unsure: Patience
) -> bool:
    """Ask until patience runs out, and say whether dice were rolled. It needs `counting_draws`.

    `if_unsure` takes over once dice roll or the answer changes.
    """
    before = [*map(_state_of, generators)]
    started, answers, rolled = perf_counter(), list[object](), False
    while True:
        draws, modules = _draws[get_ident()], len(sys.modules)
        answers.append(ask())
        # Libraries take randomness as they load, and that is none of the player's doing.
        rolled |= _draws[get_ident()] > draws and len(sys.modules) == modules
        rolled = rolled or [*map(_state_of, generators)] != before
        usual = if_unsure if rolled or answers[-1] != answers[0] else usual
        if len(answers) >= usual.times or perf_counter() - started > usual.seconds:
            return rolled


def generators_among(things: list[Any]) -> set[Any]:
    """And the global ones. The system's has no state to watch: its draws are counted."""
    kinds = {kind for kind in set(map(type, things)) if issubclass(kind, _GENERATORS)}
    kinds = {kind for kind in kinds if not issubclass(kind, random.SystemRandom)}
    return {*_GLOBAL, *compress(things, map(kinds.__contains__, map(type, things)))}


def near(player: object) -> list[Any]:
    """What a player holds, in its variables or its attributes, and what those hold."""
    things = [player]
    for _ in range(_STEPS):
        things = [*{id(it): it for each in things for it in (each, *_held_by(each))}.values()]
    return things


@contextmanager
def counting_draws(things: Iterable[Any] = ()) -> Iterator[None]:
    """Count what each thread takes from the system. The last to leave puts everything back.

    Modules' globals among the `things` may have their own name for `os.urandom`.
    """
    modules = [each for each in things if type(each) is dict and "__builtins__" in each]
    with _lock:
        _watchers.append(get_ident())
        for names in (vars(os), vars(random), *modules):
            for name in [name for name, value in [*names.items()] if value is _SYSTEM[0]]:
                _undoing.callback(names.update, {name: _SYSTEM[0]})
                names[name] = _urandom
    try:
        replace_meanwhile(random.Random, "seed", _seed)
        yield
    finally:
        with _lock:
            _watchers.pop()
            if not _watchers:
                _undoing.close()


def replace_meanwhile(owner: type, name: str, stand_in: object) -> None:
    """Call it inside `counting_draws`, which puts the original back."""
    with _lock:
        if (original := getattr(owner, name)) is not stand_in:
            _undoing.callback(setattr, owner, name, original)
            setattr(owner, name, stand_in)


def _urandom(size: int) -> Any:
    _draws[get_ident()] += 1
    return _SYSTEM[0](size)


def _seed(self: random.Random, a: Any = None, version: int = 2) -> None:
    _draws[get_ident()] += a is None
    _SYSTEM[1](self, a, version)


def _state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.RandomState):  # twice as quick as pickling all of it
        return pickle.dumps(generator.get_state(legacy=False))
    # NumPy's pickles hold the whole state, even how many children have been spawned.
    return generator.getstate() if isinstance(generator, random.Random) else pickle.dumps(generator)


def _held_by(thing: Any) -> Iterator[Any]:
    if isinstance(thing, FunctionType):
        yield thing.__globals__
        yield from map(thing.__globals__.get, thing.__code__.co_names)
        yield from thing.__defaults__ or ()
        for cell in thing.__closure__ or ():
            with suppress(ValueError):  # a variable that is not yet set
                yield cell.cell_contents
    elif not isinstance(thing, ModuleType):
        yield from getattr(thing, "__dict__", {}).values()
        yield from (getattr(thing, name, None) for name in ("__self__", "__func__", "func"))

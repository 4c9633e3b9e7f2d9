"""Asks a player again and again, and notices whether it draws random numbers meanwhile."""

import pickle
import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from time import perf_counter
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState, np.random.SeedSequence)
_GLOBAL = random.random.__self__, np.random.get_state.__self__  # type: ignore[attr-defined]
_STEPS = 3  # how many references away from the player to look


class Patience(NamedTuple):
    """How many times to ask, unless that takes more than so many seconds."""

    times: int = 1
    seconds: float = 0


def ask_again(
    ask: Callable[[], object], state: Callable[[], object], usual: Patience, if_unsure: Patience
) -> bool:
    """Ask until patience runs out, and say whether dice were rolled, which changes their `state`.

    `if_unsure` takes over once dice roll or the answer changes.
    """
    before = state()
    started = perf_counter()
    answers = []
    has_rolled = False
    patience = usual
    while True:
        answers.append(ask())
        has_rolled = has_rolled or state() != before
        if has_rolled or answers[-1] != answers[0]:
            patience = if_unsure
        if len(answers) >= patience.times or perf_counter() - started > patience.seconds:
            return has_rolled


def states_of(generators: set[Any]) -> list[Any]:
    return [_state_of(generator) for generator in generators]


def generators_among(things: list[Any]) -> set[Any]:
    """And the global ones. The system's has no state to watch."""
    kinds = {kind for kind in set(map(type, things)) if issubclass(kind, _GENERATORS)}
    watchable = {kind for kind in kinds if not issubclass(kind, random.SystemRandom)}
    return {*_GLOBAL, *(thing for thing in things if type(thing) in watchable)}


def near(player: object) -> list[Any]:
    """What a player holds, in its variables or its attributes, and what those hold."""
    by_id = {id(player): player}  # they need not be hashable
    for _ in range(_STEPS):
        for thing in list(by_id.values()):
            by_id |= {id(held): held for held in _held_by(thing)}
    return list(by_id.values())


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

"""Prints how long each widget takes over a click, from its arrival to the finished HTML."""

import gc
import sys
from statistics import median
from time import perf_counter

import ttt

MOVES = [("play", cell) for cell in (4, 0, 8, 2, 1, 7, 3, 5, 6)]
MODES = [("mode", "share"), *MOVES, ("reset", ""), ("mode", "random"), *MOVES, ("step", -1)]


def empty_the_caches() -> None:
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("ttt.") else ():
            getattr(value, "cache_clear", lambda: None)()


def main() -> None:
    growing = [("grow", n // 3) for n in range(42)]
    scripts = {
        "explorer": (ttt.explore(), [*MOVES, ("reset", ""), *MODES, ("reset", ""), ("games", "")]),
        "game": (ttt.play(hint=True, seed=0), [("play", cell) for cell in range(9)]),
        "lesson": (ttt.widgets.tree_lesson(), [("play", 4), *growing]),
        "stepper": (ttt.widgets.stepper("XXOO.XO.."), [("step", 1)] * 30),
    }
    print("\n| Widget | Median click | Slowest click |\n|---|---|---|")
    for name, (widget, script) in scripts.items():
        seconds = []
        for click in script:
            empty_the_caches()
            gc.collect()  # or a full collection, due anyway, is charged to whichever click meets it
            started = perf_counter()
            widget.act(*click)
            seconds.append(perf_counter() - started)
        print(f"| {name} | {1e3 * median(seconds):.1f} ms | {1e3 * max(seconds):.1f} ms |")


if __name__ == "__main__":
    main()

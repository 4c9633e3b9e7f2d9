"""How fast trees grow: sliders for n! and b^d, and a guessing game on a log scale."""

from functools import partialmethod
from math import factorial, log10
from typing import Any

from ttt.output import svg
from ttt.output.wording import count_words, power_of_ten
from ttt.rules import STANDARD
from ttt.tables import by_outcome
from ttt.widgets.view import View, packed

_WIDTH, _SPAN = 420, 380  # pixels, of the picture and of its axis
_RANGES = {"n": (1, 25), "b": (2, 50), "d": (1, 16)}
_MOST_ZEROS, _MOST_ZEROS_GUESSED = 30, 400
# The usual estimates of game-tree size: about (moves per turn) ** (turns per game).
ESTIMATED_EXPONENTS = {"Connect Four": 21, "chess": 123, "Go": 360}


def growth() -> "Growth":
    """Sliders for n! and for b to the power d.

    >>> sliders = ttt.widgets.growth()
    >>> sliders.act("n", 7)
    >>> sliders.still()[1]
    '7! = 5,040; 35^4 = 1,500,625'
    """
    return Growth()


def guess_sizes() -> "Guesses":
    """Guess the size of each game's tree, as a power of ten, before seeing it.

    >>> guesses = ttt.widgets.guess_sizes()
    >>> guesses.act("reveal")
    >>> list(guesses.guessed)
    ['Connect Four']
    """
    return Guesses()


class Growth(View):
    heading, kept = "How fast do trees grow?", (*_RANGES,)

    def __init__(self) -> None:
        self.n, self.b, self.d = 3, 35, 4
        ns, bs, ds = (range(low, high + 1) for low, high in _RANGES.values())
        facts = {"ranges": _RANGES, "picture": self.still()[0], "width": _WIDTH}
        facts["factorials"] = {n: _bar(f"{n}!", factorial(n)) for n in ns}
        facts["powers"] = {b: {d: _bar(f"{b}^{d}", b**d) for d in ds} for b in bs}
        super().__init__("growth", packed(facts))

    def _slide(self, name: str, value: str) -> None:
        setattr(self, name, min(max(int(value), _RANGES[name][0]), _RANGES[name][1]))

    on_n = partialmethod(_slide, "n")
    on_b = partialmethod(_slide, "b")
    on_d = partialmethod(_slide, "d")

    def still(self) -> tuple[str, str]:
        bars = [_bar(f"{self.n}!", factorial(self.n)), _bar(f"{self.b}^{self.d}", self.b**self.d)]
        return _log_bars(bars, _MOST_ZEROS, 5), "; ".join(bar["words"][0] for bar in bars)


class Guesses(View):
    heading, kept = "How many games are there?", ("guessed", "exponent")

    def __init__(self) -> None:
        self.sizes = {"tic-tac-toe": int(by_outcome(STANDARD).sum())}
        self.sizes |= {game: 10**exponent for game, exponent in ESTIMATED_EXPONENTS.items()}
        self.on_restart("")
        facts: dict[str, Any] = {"picture": self.still()[0], "width": _WIDTH}
        facts["per_zero"], zeros = _SPAN / _MOST_ZEROS_GUESSED, range(_MOST_ZEROS_GUESSED + 1)
        facts["powers"] = [power_of_ten(n) for n in zeros]
        facts["factors"] = [count_words(10**n) for n in zeros]
        facts["games"] = [
            {"name": game, "size": count_words(size), "exponent": round(log10(size))}
            for game, size in self.sizes.items()
        ]
        super().__init__("guesses", packed(facts))

    @property
    def asked(self) -> str | None:
        """The game to guess next."""
        return next((game for game in ESTIMATED_EXPONENTS if game not in self.guessed), None)

    def on_restart(self, _: str) -> None:
        self.guessed, self.exponent = dict[str, int](), 10

    def on_guess(self, exponent: str) -> None:
        self.exponent = min(max(int(exponent), 1), _MOST_ZEROS_GUESSED)

    def on_reveal(self, _: str) -> None:
        self.guessed |= {self.asked: self.exponent} if self.asked else {}

    def still(self) -> tuple[str, str]:
        unknown = ESTIMATED_EXPONENTS.keys() - self.guessed.keys()
        sizes = [(game, 0 if game in unknown else size) for game, size in self.sizes.items()]
        bars = [_bar(game, size, _MOST_ZEROS_GUESSED) for game, size in sizes]
        picture = _log_bars(bars, _MOST_ZEROS_GUESSED, 100)
        return picture, f"How many games of {self.asked} are there?" if unknown else "That is all."


def _bar(name: str, size: int, zeros: int = _MOST_ZEROS) -> dict[str, Any]:
    """A size of 0 is one that is not to be told."""
    length = round(_SPAN * log10(size or 1) / zeros, 1)
    return {"words": [f"{name} = {count_words(size) if size else '?'}"], "length": length}


def _log_bars(bars: list[dict[str, Any]], zeros: int, tick: int) -> str:
    """A bar is one dash of a line, so that a script can change its length."""
    left, height = 18, 44 * len(bars)
    parts = [svg.stroke(f"M{left} {height + 4}h{_SPAN}", "muted", 1)]
    for exponent in range(0, zeros + 1, tick):
        x = left + _SPAN * exponent / zeros
        parts.append(svg.text(x, height + 18, power_of_ten(exponent), size=13, colour="muted"))
    for row, bar in enumerate(bars):
        words = svg.text(left - 6, 44 * row + 12, bar["words"][0], size=14, anchor="start")
        line = svg.stroke(f"M{left} {44 * row + 30}h{_SPAN}", "X", 12)
        line = f'<g class="length" stroke-dasharray="{bar["length"]} 1000">{line}</g>'
        parts.append(f'<g data-part=""><g class="words">{words}</g>{line}</g>')
    return svg.document("".join(parts), _WIDTH, height + 30, scale=1, label="sizes on a log scale")

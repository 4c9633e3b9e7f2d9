"""How fast trees grow: sliders for n! and b^d, and a guessing game on a log scale."""

from math import factorial, log10

from ttt.output import svg
from ttt.output.wording import count_words, power_of_ten
from ttt.widgets.view import View, tree_sizes

_WIDTH = 460  # pixels, which a narrow window still has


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
    template, width = "growth.html", _WIDTH

    def __init__(self) -> None:
        self.n, self.b, self.d = 3, 35, 4
        super().__init__()

    def on_n(self, value: str) -> None:
        self.n = int(value)

    def on_b(self, value: str) -> None:
        self.b = int(value)

    def on_d(self, value: str) -> None:
        self.d = int(value)

    def still(self) -> tuple[str, str]:
        sizes = {f"{self.n}!": factorial(self.n), f"{self.b}^{self.d}": self.b**self.d}
        bars = [(name, log10(size), count_words(size)) for name, size in sizes.items()]
        return _log_bars(bars, 30, 5), "; ".join(f"{name} = {words}" for name, _, words in bars)


class Guesses(View):
    template, width = "guesses.html", _WIDTH

    def __init__(self) -> None:
        self.sizes = tree_sizes()
        self.on_restart("")
        super().__init__()

    @property
    def asked(self) -> str | None:
        """The game to guess next."""
        return next((game for game in list(self.sizes)[1:] if game not in self.guessed), None)

    def on_restart(self, _: str) -> None:
        self.guessed: dict[str, int] = {}
        self.exponent, self.feedback = 10, ""

    def on_guess(self, exponent: str) -> None:
        self.exponent = int(exponent)

    def on_reveal(self, _: str) -> None:
        if game := self.asked:
            self.guessed[game] = self.exponent
            miss = self.exponent - round(log10(self.sizes[game]))
            verdict = f"{count_words(10 ** abs(miss))} times too {'large' if miss > 0 else 'small'}"
            estimate = f"For {game} the usual estimate is {count_words(self.sizes[game])}"
            self.feedback = f"{estimate}: your guess was {verdict if miss else 'right'}."

    def still(self) -> tuple[str, str]:
        bars = []
        for index, (game, size) in enumerate(self.sizes.items()):
            if not index or game in self.guessed:
                guess = f" (you said {power_of_ten(self.guessed[game])})" if index else ""
                bars.append((game, log10(size), count_words(size) + guess))
            elif game == self.asked:
                bars.append((game, self.exponent, f"{power_of_ten(self.exponent)}?"))
            else:
                bars.append((game, 0, "?"))
        words = (
            f"How many games of {self.asked} are there?" if self.asked else "That is all of them."
        )
        return _log_bars(bars, 400, 100), words


def _log_bars(bars: list[tuple[str, float, str]], top: int, tick: int) -> str:
    """Bars of (name, exponent, label) on an axis from 1 to 10**top."""
    left, span, height = 18, _WIDTH - 40, 44 * len(bars)
    parts = [svg.stroke(f"M{left} {height + 4}h{span}", "muted", 1)]
    for exponent in range(0, top + 1, tick):
        x = left + span * exponent / top
        parts.append(svg.text(x, height + 18, power_of_ten(exponent), size=13, colour="muted"))
    for row, (name, power, words) in enumerate(bars):
        y, length = 44 * row + 12, round(span * min(power / top, 1), 1)
        parts.append(svg.text(left - 6, y, f"{name}: {words}", size=14, anchor="start"))
        parts.append(svg.stroke(f"M{left} {y + 18}h{length}", "X", 12))
    return svg.document("".join(parts), _WIDTH, height + 30, scale=1, label="sizes on a log scale")

"""Gives the text of a drawn chart the user's words, number format and font."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.text import Text
from matplotlib.ticker import Formatter

from ttt.plots.styles import Style, fallbacks


def claim(*texts: Text) -> None:
    """Mark texts as the package's own. Numbers in a user's sentence stay as they are."""
    for text in texts:
        vars(text)["ttt_own"] = True


def letter(root: Artist, style: Style) -> None:
    """It may be done again, in this style or another: each text remembers its original."""
    if style.look.get("words") or style.look.get("locale"):
        _reword(root, style)
    texts = root.findobj(Text)
    axes: list[Any] = root.findobj(Axis)
    for axis in axes:
        texts += axis.get_majorticklabels() if axis.get_units() is not None else []
    letters = {letter for text in texts for letter in text.get_text()}
    families = {tuple(text.get_fontfamily()) for text in texts}
    more = {each: fallbacks(letters, list(each)) for each in families}
    for text in texts:
        if extra := more.get(tuple(text.get_fontfamily())):
            text.set_fontfamily([*text.get_fontfamily(), *extra])


def original(text: Text) -> str:
    before, after = vars(text).get("ttt_wording", (None, None))
    return before if after == text.get_text() else text.get_text()


def reword(text: Text, before: str, after: str) -> None:
    text.set_text(after)
    vars(text)["ttt_wording"] = before, after


def _reword(root: Artist, style: Style) -> None:
    ticks = set()
    for axis in root.findobj(Axis):
        formatter = axis.get_major_formatter()
        inner = formatter.inner if isinstance(formatter, Reworded) else formatter
        axis.set_major_formatter(Reworded(inner, style))
        ticks |= set(axis.get_majorticklabels())
    for text in set(root.findobj(Text)) - ticks:
        before = original(text)
        if "ttt_title" not in vars(text):  # that one is wrapped after it is translated
            reword(text, before, _said(before, style, "ttt_own" in vars(text)))


def _said(text: object, style: Style, is_own: bool) -> str:
    words = {old: new.replace("$", r"\$") for old, new in (style.look.get("words") or {}).items()}
    return style._replace(look=style.look | {"words": words}).say(str(text), is_own)


class Reworded(Formatter):
    """Tick labels are made afresh at each drawing, so it is their formatter that must change."""

    def __init__(self, inner: Formatter, style: Style) -> None:
        self.inner, self.style = inner, style

    def __call__(self, x: float, pos: int | None = None) -> str:
        return _said(self.inner(x, pos), self.style, False)

    def format_ticks(self, values: Any) -> list[str]:
        return [_said(text, self.style, False) for text in self.inner.format_ticks(values)]

    def get_offset(self) -> str:
        return self.inner.get_offset()

"""What every widget shares: rendering, errors on show, and a still picture for static pages."""

from pathlib import Path
from typing import Any, ClassVar

import anywidget
import traitlets
from IPython.display import display

from ttt.board import Board
from ttt.errors import Refusal
from ttt.output import svg
from ttt.output.markup import render
from ttt.output.wording import error_words

_HERE = Path(__file__).parent


class View(anywidget.AnyWidget):
    """A subclass names a template, draws a `still`, and has an `on_<action>` for each control."""

    template: ClassVar[str]
    _esm = (_HERE / "view.js").read_text(encoding="utf-8")
    _css = (_HERE / "view.css").read_text(encoding="utf-8")
    html = traitlets.Unicode().tag(sync=True)
    error = ""

    def __init__(self) -> None:
        super().__init__(html=self._page())
        self.on_msg(self._answer)

    def act(self, action: str, value: object = "") -> None:
        """Do what a control does. An error shows in the widget, since Lab would hide it."""
        self.error = ""
        try:
            getattr(self, f"on_{action}")(str(value))
            self.html = self._page()
        except (Exception, SystemExit) as error:
            self.error = f"Error: {error}" if isinstance(error, Refusal) else error_words(error)
            self.html = self._page()

    def still(self) -> tuple[str, str]:
        """An SVG of the present state, and the same in words."""
        raise NotImplementedError

    def _answer(self, _: object, message: dict[str, str], __: object) -> None:
        self.act(message["action"], message.get("value", ""))
        self.send("done")  # by its absence the page knows that the kernel has gone

    def _page(self) -> str:
        return render(f"widgets/{self.template}", view=self, marks_over=_marks_over)

    def _still_page(self, template: str) -> str:
        picture, words = self.still()
        return render(f"widgets/{template}", image=svg.image(picture, words), words=words)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        still = {"text/html": self._still_page("still.html"), "text/plain": self.still()[1]}
        return data | still, metadata

    def _ipython_display_(self) -> None:
        """Lab ignores the still of a widget whose kernel is gone, so a spare one follows."""
        for data in (self._repr_mimebundle_()[0], {"text/html": self._still_page("spare.html")}):
            display(data, raw=True)  # type: ignore[no-untyped-call]


def _marks_over(board: Board) -> str:
    """The marks alone, to lie over a board of buttons."""
    rules = board.rules
    box = f"0 0 {10 * rules.cols} {10 * rules.rows}"
    return f'<svg viewBox="{box}" aria-hidden="true">{svg.marks_and_lines(rules, str(board))}</svg>'

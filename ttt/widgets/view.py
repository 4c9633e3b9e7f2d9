"""What the widgets share. A script in `scripts/` owns each one's state, and draws it.

Python gives the script facts, and answers its questions about any that did not fit.
"""

import json
import re
import zlib
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from IPython.display import display

from ttt.display import svg
from ttt.display.markup import render
from ttt.display.wording import error_words
from ttt.errors import Refusal, TooLargeError
from ttt.store.files import PathLike, write_outputs

SCRIPTS = Path(__file__).with_name("scripts")
_SHARED_SCRIPTS = "markup", "parts", "typing", "view", "hosts"
MAX_PAGE_BYTES = 1_000_000
TEACHING_BOARD = "XXOO.XO.."
TEXTBOOK_TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]


class View(anywidget.AnyWidget):
    """A subclass draws a `still`, and has an `answer_<question>` for each that its script asks."""

    heading: str  # on a plain page
    _css = (SCRIPTS / "view.css").read_text(encoding="utf-8")
    script = traitlets.Unicode().tag(sync=True)
    facts = traitlets.Unicode().tag(sync=True)
    state = traitlets.Dict().tag(sync=True)  # where the script starts, and then what it publishes
    needs_python = traitlets.Unicode().tag(sync=True)  # why the facts are not enough, if so

    def __init__(self, script: str, facts: str, needs_python: str = "", **start: Any) -> None:
        self._esm = _module(script)
        super().__init__(script=script, facts=facts, needs_python=needs_python, state=start)
        self.on_msg(self._answer)

    def still(self) -> tuple[str, str]:
        """An SVG for viewers that run no scripts, and what it shows in words."""
        raise NotImplementedError

    def still_page(self, **options: Any) -> str:
        picture, words = self.still()
        return render(
            "ttt.widgets", "still.html", image=svg.image(picture, words), words=words, **options
        )

    def _answer(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        try:
            reply = {"answer": getattr(self, f"answer_{message['question']}")(**message["given"])}
        except Refusal as error:
            reply = {"error": f"Error: {error}"}
        except (Exception, SystemExit) as error:  # a user's player may raise it, and Lab shows none
            reply = {"error": error_words(error)}
        # anywidget drops all messages to a model that was slow to start. Its layout's still arrive.
        self.layout.send({"id": message["id"], **reply})

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | {"text/html": self.still_page(), "text/plain": self.still()[1]}, metadata

    def _ipython_display_(self) -> None:
        """Lab ignores the still of a widget whose kernel is gone, so a spare one follows."""
        for data in (self._repr_mimebundle_()[0], {"text/html": self.still_page(is_spare=True)}):
            display(data, raw=True)  # type: ignore[no-untyped-call]


def save(widgets: View | Iterable[View], path: PathLike, force: bool = False) -> Path:
    """Write one widget, or a list of them, as a single HTML file. Each starts as it is now.

    The page needs no Python and no network, and it keeps each visitor's place in their browser.

    - `force`: replace a file that ttt did not write, or that you have edited.

    >>> ttt.widgets.save([ttt.explore(), ttt.widgets.quiz()], "class.html").name
    'class.html'
    """
    chosen = list(widgets) if isinstance(widgets, Iterable) else [widgets]
    if not chosen or not all(isinstance(each, View) for each in chosen):
        raise ValueError("give a widget, such as ttt.explore(), or a list of them")
    for each in chosen:
        if each.needs_python:
            raise ValueError(f"this {each.script} cannot work without Python: {each.needs_python}")
    models = [each.get_state() for each in chosen]
    page = render(
        "ttt.widgets", "widgets.html", title="Tic-tac-toe", widgets=chosen, models=models
    ).encode()
    if len(page) > MAX_PAGE_BYTES:
        raise TooLargeError(f"this page would take {len(page):,} bytes, over 1 MB: split it in two")
    return write_outputs({Path(path).expanduser(): page}, force)[0]


def _module(name: str) -> str:
    """A script joined to those that it imports, since neither host can fetch a second file."""
    sources = ((SCRIPTS / f"{each}.js").read_text("utf-8") for each in (*_SHARED_SCRIPTS, name))
    return re.sub(r"(?m)^(import|export \*) .*\n", "", "\n".join(sources))


def compressed(facts: dict[str, Any]) -> str:
    """As compressed JSON in base64, which the script's `unpacked` reads."""
    return b64encode(zlib.compress(json.dumps(facts, separators=(",", ":")).encode())).decode()

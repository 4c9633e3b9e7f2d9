"""Widgets on a plain page, which needs no Python and no network."""

from collections.abc import Iterable
from pathlib import Path

from ttt.errors import TooLargeError
from ttt.output.files import PathLike, write_outputs
from ttt.output.markup import render
from ttt.widgets.view import View

MAX_PAGE_BYTES = 1_000_000


def save(widgets: View | Iterable[View], path: PathLike, force: bool = False) -> Path:
    """Write one widget, or a list of them, as a single HTML file. Each starts as it is now.

    - `force`: replace a file that ttt did not write, or that you have edited.

    >>> ttt.widgets.save([ttt.explore(), ttt.widgets.quiz()], "class.html").name
    'class.html'
    """
    chosen = list(widgets) if isinstance(widgets, Iterable) else [widgets]
    if not chosen or not all(isinstance(each, View) for each in chosen):
        raise ValueError("give a widget, such as ttt.explore(), or a list of them")
    for each in (each for each in chosen if each.needs_python):
        raise ValueError(f"this {each.script} cannot work without Python: {each.needs_python}")
    models = [each.get_state() for each in chosen]
    page = render("widgets.html", title="Tic-tac-toe", widgets=chosen, models=models).encode()
    if len(page) > MAX_PAGE_BYTES:
        raise TooLargeError(f"this page would take {len(page):,} bytes, over 1 MB: split it in two")
    return write_outputs({Path(path).expanduser(): page}, force)[0]

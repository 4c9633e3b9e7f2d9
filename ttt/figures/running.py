"""Runs a labelled cell in IPython, after those that it needs, and leaves no trace behind."""

import ast
import atexit
import builtins
import random
import sys
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from traceback import walk_tb
from typing import Any

import cloudpickle
import matplotlib as mpl
import numpy as np
import pandas as pd
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from matplotlib import pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from traitlets.config import Config

from ttt.engine.bitboards import is_small
from ttt.errors import TooLargeError
from ttt.figures.labelled import Cell, Code, sets_games
from ttt.figures.plotted import figure_of
from ttt.figures.restyling import ShownFigure, copied
from ttt.figures.tabular import as_table
from ttt.output.notebooks import in_python, working_folder
from ttt.output.wording import error_words
from ttt.palette import COLOURS
from ttt.plots.inline import ignore_notices
from ttt.rules import STANDARD, as_rules

_ONE_AT_A_TIME = RLock()  # pyplot and the working folder belong to the whole process
# These set up a session or show help; they change nothing that a cell exports.
_SKIPPED_MAGICS = ("matplotlib", "pip", "conda", "pinfo", "pinfo2")


class CellError(ValueError):
    """A labelled cell, or one that it needs, has failed."""

    needs_solved_game = False


class _Shell(InteractiveShell):
    """Keeps the figures that a cell shows, where Jupyter would put them on the page."""

    def __init__(self, folder: str) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(folder, config=config, cache_size=0)  # type: ignore[no-untyped-call]
        atexit.unregister(self.atexit_operations)
        for name in _SKIPPED_MAGICS:
            self.register_magic_function(lambda _: None, magic_name=name)
        self.extension_manager.loaded.add("ttt")  # type: ignore[union-attr]
        self.push({"display": self.display}, interactive=False)  # type: ignore[no-untyped-call]
        self.shown: dict[Figure, Figure] = {}
        self.ran: list[Code] = []

    def run(self, source: str) -> Any:
        """The value of the cell's last line."""
        plt.close("all")
        self.shown.clear()
        self.failure: BaseException | None = None
        result = self.run_cell(source)  # type: ignore[no-untyped-call]
        if failure := result.error_before_exec or result.error_in_exec or self.failure:
            raise failure
        return result.result

    def showtraceback(self, *_: Any, **__: Any) -> None:
        """A magic such as `%%capture` shows an error in place of raising it."""
        self.failure = sys.exception()

    showsyntaxerror = show_usage_error = showtraceback

    def display(self, *things: Any, **_: Any) -> None:
        """As a copy, since the cell may go on to change or clear it."""
        self.shown |= {each: copied(each) for each in things if isinstance(each, Figure)}

    def show(self, *_: Any, **__: Any) -> None:
        self.display(*_open_figures())
        plt.close("all")

    def figure(self, value: Any) -> Figure:
        """The one figure that the last cell showed."""
        figures = {each: each for each in _open_figures()}
        with suppress(ValueError):
            figures = {figure_of(value): figure_of(value)}
        if len(figures := figures | self.shown) != 1:
            raise ValueError(f"it draws {len(figures)} figures, not one")
        return figures.popitem()[1]


class Runner(ExitStack):
    """Runs labelled cells of one notebook, in turn.

    If it `shares`, a set-up serves the next cell too. It runs again if a value that it made has
    changed, or if a cell would otherwise run twice after it.
    """

    shell: _Shell

    def __init__(self, games: pd.DataFrame | None, shares: bool) -> None:
        super().__init__()
        self.games, self.shares = games, shares
        self.made: list[Any] = []
        self.kept: object = None

    @contextmanager
    def running(self, cell: Cell) -> Iterator[Any]:
        """The cell's figure or table, and its games. Its settings hold until the block ends."""
        set_up = [*takewhile(Code.is_set_up, cell.needs)] if self.shares else []
        rest = [*cell.needs[len(set_up) :], cell.code]
        if self.kept != (set_up, _contents(self.made)) or {*rest} & {*self.shell.ran}:
            self.close()
            self.shell, self.kept = self.enter_context(_own_shell(cell.notebook)), None
        try:
            self.kept = self.kept or (set_up, self._set_up(set_up))
            self.shell.user_ns.clear()
            self.shell.user_ns.update(self.names)
            with _own_settings():
                *_, value = map(self._run, rest)
                if cell.is_table and as_table(value) is None:
                    raise ValueError("its last line is no DataFrame or Series")
                shown = self.shell.user_ns.get("games") if cell.takes_games else None
                is_games = isinstance(shown, pd.DataFrame) and {"move_1", "outcome"} <= set(shown)
                value = value if cell.is_table else self.shell.figure(value)
                yield value, shown if is_games else None
        except (Exception, SystemExit) as error:
            steps = walk_tb(error.__traceback__)
            lines = [line for frame, line in steps if frame.f_globals is self.shell.user_ns]
            cause = error_words(error) + (f" (line {lines[0]})" if lines else "")
            if self.shell.ran[-1] is not cell.code:
                cause += f" in code cell {self.shell.ran[-1].number}, which it needs"
            if isinstance(error, NameError):
                cause += ". Only the set-up runs before it, and the cells that assign its names"
            failure = CellError(f"{cell} failed with {cause}")
            failure.needs_solved_game = _is_for_want_of_solving(error, self.games)
            raise failure from error

    def _set_up(self, codes: list[Code]) -> object:
        for code in codes:
            self._run(code)
        self.names, given = dict(self.shell.user_ns), self.shell.user_ns_hidden
        self.made = [each for name, each in self.names.items() if each is not given.get(name)]
        _contents(self.made)  # the first pickling leaves a note on each class that it meets
        return _contents(self.made)

    def _run(self, code: Code) -> Any:
        self.shell.ran.append(code)
        with capture_output(stderr=False):
            return self.shell.run(_source(code, self.shell, self.games))


def _contents(made: list[Any]) -> object:
    """Equal only while nothing in them changes, however deep. What is opaque never is."""
    # Merely to read a table fills its caches, which a view of it does not have.
    made = [each.copy(deep=False) if isinstance(each, pd.DataFrame) else each for each in made]
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        return cloudpickle.dumps(made)
    return object()


def _source(code: Code, shell: _Shell, games: pd.DataFrame | None) -> str:
    """In the cell of parameters, the given games take the place of its own."""
    if games is None or "parameters" not in code.tags:
        return code.source
    shell.user_ns["_given_games"], tree = games.copy(), in_python(code.source)
    lines = ("games = _given_games" if sets_games(s) else ast.unparse(s) for s in tree.body)
    return "\n".join(lines)


def _is_for_want_of_solving(error: BaseException, games: pd.DataFrame | None) -> bool:
    is_unsolved = games is not None and not is_small(as_rules(games.attrs.get("rules", STANDARD)))
    return is_unsolved and (isinstance(error, TooLargeError) or error.args == ("first_mistake",))


def _open_figures() -> list[Figure]:
    """Less any with nothing on it, such as `plt.clf()` leaves."""
    figures = (manager.canvas.figure for manager in Gcf.get_all_fig_managers())
    return [each for each in figures if len(each.get_children()) > 1]  # one is the background


@contextmanager
def _own_shell(notebook: Path) -> Iterator[_Shell]:
    """pyplot starts out with no figures, opens no window, and keeps the caller's backend."""

    def new_manager(number: int, *, FigureClass: type[Figure] = Figure, **options: Any) -> Any:
        figure = (ShownFigure if FigureClass is Figure else FigureClass)(**options)
        return FigureCanvasAgg.new_manager(figure, number)

    with _ONE_AT_A_TIME, working_folder(notebook) as folder, ExitStack() as stack:
        stack.enter_context(_own_settings(folder))
        stack.callback(sys.modules.update, __main__=sys.modules["__main__"])
        shell = _Shell(stack.enter_context(TemporaryDirectory()))
        idle = dict.fromkeys(["draw_if_interactive", "switch_backend"], lambda *_: None)
        stack.enter_context(_changed(plt, new_figure_manager=new_manager, show=shell.show, **idle))
        stack.enter_context(_changed(Gcf, figs=OrderedDict()))
        yield shell


@contextmanager
def _changed(owner: Any, **attributes: Any) -> Iterator[None]:
    """Set some attributes for a while. Afterwards all of them are as they were."""
    before = dict(vars(owner))
    try:
        for name, value in attributes.items():
            setattr(owner, name, value)
        yield
    finally:
        for name in vars(owner).keys() - before.keys():
            delattr(owner, name)
        for name in (name for name in before if vars(owner).get(name) is not before[name]):
            setattr(owner, name, before[name])


@contextmanager
def _own_settings(folder: str = ".") -> Iterator[None]:
    with warnings.catch_warnings(), np.printoptions(), np.errstate(), ExitStack() as stack:
        stack.enter_context(chdir(folder))
        stack.enter_context(_changed(builtins))
        stack.enter_context(_changed(sys, path=[folder, *sys.path]))
        stack.enter_context(mpl.rc_context({"interactive": False}))
        warnings.filterwarnings("ignore", "The figure layout has changed")  # by seaborn's grids
        warnings.filterwarnings("ignore", "To exit: use")  # IPython's answer to sys.exit()
        ignore_notices()
        stack.callback(_restore_pandas, _pandas_options(pd.options))
        stack.callback(COLOURS.update, dict(COLOURS))
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        yield


def _pandas_options(group: Any, prefix: str = "") -> dict[str, Any]:
    with warnings.catch_warnings(action="ignore"):  # even to read a deprecated option warns
        options = {prefix + name: getattr(group, name) for name in dir(group)}
    for name in [name for name in options if isinstance(options[name], type(group))]:
        options |= _pandas_options(options.pop(name), f"{name}.")
    return options


def _restore_pandas(before: dict[str, Any]) -> None:
    now = _pandas_options(pd.options)
    for name in (name for name in before if before[name] is not now[name]):
        pd.set_option(name, before[name])

"""Runs a labelled cell after its notebook's set-up, and leaves no trace in this process."""

import ast
import random
import sys
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from traceback import extract_tb
from typing import Any
from unittest.mock import Mock, patch

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from matplotlib._pylab_helpers import Gcf
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from ttt.engine.bitboards import is_small
from ttt.errors import TooLargeError
from ttt.figures.labelled import Cell, parse, sets_games
from ttt.figures.plotted import figure_of
from ttt.figures.restyling import ShownFigure
from ttt.figures.tabular import as_table
from ttt.output.files import PACKAGE
from ttt.plots.inline import ignore_notices
from ttt.rules import STANDARD, as_rules

_ONE_AT_A_TIME = RLock()  # pyplot and the working folder belong to the whole process


class CellError(ValueError):
    """A labelled cell, or its set-up, has failed."""

    needs_solved_game = False


@contextmanager
def running(cell: Cell, games: pd.DataFrame | None) -> Iterator[Any]:
    """The cell's figure or table, and its games. Its settings hold until the block ends."""
    with _ONE_AT_A_TIME, _own_figures(), _own_settings(), _beside(cell.notebook):
        try:
            with redirect_stdout(StringIO()):
                value, names = _run(cell, games)
            shown = names.get("games") if cell.takes_games else None
            is_games = isinstance(shown, pd.DataFrame) and {"move_1", "outcome"} <= set(shown)
            yield _table(value) if cell.is_table else _figure(value), shown if is_games else None
        except (Exception, SystemExit) as error:
            cause = f"{type(error).__name__}: {error}"
            own = [each for each in extract_tb(error.__traceback__) if each.filename == f"<{cell}>"]
            cause += f" (line {own[-1].lineno})" if own else ""
            if isinstance(error, NameError):
                cause += ". Only the set-up runs before it; tag other cells that it needs `setup`"
            failure = CellError(f"{cell} failed with {cause}")
            failure.needs_solved_game = _is_for_want_of_solving(error, games)
            raise failure from error


def _is_for_want_of_solving(error: BaseException, games: pd.DataFrame | None) -> bool:
    is_unsolved = games is not None and not is_small(as_rules(games.attrs.get("rules", STANDARD)))
    return is_unsolved and (isinstance(error, TooLargeError) or error.args == ("first_mistake",))


def _run(cell: Cell, games: pd.DataFrame | None) -> Any:
    """The value of the cell's last line, and the variables."""
    # There is no shell, so magics and `display` do nothing.
    names: dict[str, Any] = {"__name__": "__main__", "get_ipython": Mock, "display": Mock()}
    where = f"<set-up of {cell.notebook.name}>"
    for source, is_parameters in cell.set_up:
        for statement in parse(source, where).body:
            if games is not None and is_parameters and sets_games(statement):
                names["games"] = games.copy()
            else:
                exec(compile(ast.Module([statement], []), where, "exec"), names)
    plt.close("all")
    where = f"<{cell}>"
    code = parse(cell.source, where)
    last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
    exec(compile(code, where, "exec"), names)
    if isinstance(last, ast.Expr):
        return eval(compile(ast.Expression(last.value), where, "eval"), names), names
    return None, names


def _table(value: Any) -> pd.DataFrame:
    if (table := as_table(value)) is None:
        raise ValueError("its last line is no DataFrame or Series")
    return table


def _figure(value: Any) -> Figure:
    with suppress(ValueError):
        return figure_of(value)
    if len(plt.get_fignums()) != 1:
        raise ValueError(f"it draws {len(plt.get_fignums())} figures, not one")
    return plt.gcf()


@contextmanager
def _own_figures() -> Iterator[None]:
    """pyplot starts out with no figures, and neither opens a window nor shows anything."""

    def new_manager(number: int, *, FigureClass: type[Figure] = Figure, **options: Any) -> Any:
        figure = (ShownFigure if FigureClass is Figure else FigureClass)(**options)
        return FigureCanvasAgg.new_manager(figure, number)

    quiet: Any = {"new_figure_manager": new_manager, "show": Mock(), "draw_if_interactive": Mock()}
    with patch.object(Gcf, "figs", OrderedDict()), patch.multiple(plt, **quiet):
        yield


@contextmanager
def _own_settings() -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(mpl.rc_context({"interactive": False}))
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "The figure layout has changed")  # by seaborn's grids
        ignore_notices()
        stack.enter_context(np.printoptions())
        stack.enter_context(pd.option_context(*_pandas_options(pd.options.display, "display")))
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        yield


def _pandas_options(group: Any, prefix: str) -> Iterator[Any]:
    """Names and values by turns."""
    for name in dir(group):
        value = getattr(group, name)
        if isinstance(value, type(group)):
            yield from _pandas_options(value, f"{prefix}.{name}")
        else:
            yield from (f"{prefix}.{name}", value)


@contextmanager
def _beside(notebook: Path) -> Iterator[None]:
    """As in Jupyter, the notebook's folder is the working one, and its modules can be imported."""
    with TemporaryDirectory() as scratch:
        # An installed package's own folder is no place for what a notebook writes.
        folder = scratch if PACKAGE in notebook.parents else str(notebook.parent)
        with chdir(folder), patch.object(sys, "path", [folder, *sys.path]):
            yield

"""Runs each notebook from the top to the last exhibit that is wanted, and gathers the exhibits."""

import ast
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar
from warnings import warn

from IPython.core.inputtransformer2 import TransformerManager
from matplotlib.font_manager import fontManager

from ttt.engine.bitboards import is_small
from ttt.figures import capturing
from ttt.figures.capturing import GIVEN_GAMES, Request
from ttt.figures.cells import NEEDS_SOLVING, PARAMETERS, Cell, code_cells
from ttt.figures.kernels import CellError, Kernel, KernelDiedError, Run, side_by_side
from ttt.plots import styles
from ttt.schema.fit import rules_of

Taken = TypeVar("Taken")


@dataclass
class Gathered(Generic[Taken]):
    taken: dict[Cell, Taken] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    heard: dict[str, bool] = field(default_factory=dict)  # the texts that the exhibits hold
    notebooks: dict[Path, Any] = field(default_factory=dict)  # with the outputs of this run

    def raise_any_failure(self, *more_words: str) -> None:
        if self.failures:
            raise CellError("\n".join([*self.failures, *more_words]))


def gather(
    wanted: Collection[Cell],
    take: Callable[[Cell], Taken],
    request: Request,
    purpose: str,
    workers: int | None = None,
) -> Gathered[Taken]:
    """`take` is called inside the kernel, after each wanted cell has run.

    A notebook is left out if it is already being run for this purpose, and so is itself the caller.
    """
    runs = [run for run in _runs(wanted, purpose) if not run.is_under_way]
    whole = Gathered[Taken]()
    for part in side_by_side(partial(_gather_from, wanted, take, request), runs, workers):
        whole.taken |= part.taken
        whole.failures += part.failures
        whole.warnings += part.warnings
        whole.heard |= part.heard
        whole.notebooks |= part.notebooks
    for message in dict.fromkeys(whole.warnings):
        warn(message, stacklevel=3)
    return whole


def is_unsolvable(cell: Cell, request: Request) -> bool:
    """Whether the cell needs a solved game, and the given games are of too large a board."""
    if request.games is None or NEEDS_SOLVING not in cell.tags:
        return False
    return not is_small(rules_of(request.games))


def _runs(wanted: Collection[Cell], purpose: str) -> list[Run]:
    runs = []
    for notebook in dict.fromkeys(cell.notebook for cell in wanted):
        last = max(cell.number for cell in wanted if cell.notebook == notebook)
        runs.append(Run(notebook, code_cells(notebook)[:last], purpose))
    return runs


def _gather_from(
    wanted: Collection[Cell], take: Callable[[Cell], Taken], request: Request, kernel: Kernel
) -> Gathered[Taken]:
    gathered = Gathered[Taken](notebooks={kernel.run.notebook: kernel.notebook})
    kernel.call(capturing.begin, request, styles.font_settings(), fontManager.ttflist)
    for cell in kernel.run.cells:
        if is_unsolvable(cell, request):
            continue
        try:
            if cell in wanted:
                kernel.call(capturing.watch)
            kernel.execute(cell, _source(cell, request))
            if cell in wanted:
                gathered.taken[cell] = kernel.call(take, cell)
                gathered.heard |= kernel.call(capturing.heard)
        except CellError as error:
            gathered.failures.append(f"{cell} failed with {error}")
            is_dead = isinstance(error, KernelDiedError)
            if is_dead or not cell.is_exhibit:
                later = [each.label for each in kernel.run.cells[cell.number :] if each in wanted]
                if later:
                    gathered.failures.append(f"It stopped there, without {', '.join(later)}.")
                if is_dead:
                    return gathered
                break
    gathered.warnings = kernel.call(capturing.warned)
    return gathered


def _source(cell: Cell, request: Request) -> str:
    """In the cell of parameters, the given games take the place of the line `games = ...`."""
    if request.games is None or PARAMETERS not in cell.tags:
        return cell.source
    try:
        code = ast.parse(TransformerManager().transform_cell(cell.source))  # type: ignore[no-untyped-call]
    except SyntaxError:
        return cell.source  # the kernel says what is wrong with it
    is_replaced = False
    for statement in code.body:
        match statement:
            case ast.Assign(targets=[ast.Name("games")]) | ast.AnnAssign(target=ast.Name("games")):
                statement.value = ast.Name(GIVEN_GAMES)
                is_replaced = True
    if not is_replaced:
        raise CellError("your games, as it is tagged `parameters` but has no line `games = ...`")
    return ast.unparse(code)

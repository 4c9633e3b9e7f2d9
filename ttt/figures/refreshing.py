"""`make refresh`: run notebooks, and store their fresh outputs."""

import sys
from pathlib import Path
from typing import Any

import nbformat

from ttt.figures.cells import code_cells
from ttt.figures.kernels import CellError, Kernel, Run, side_by_side
from ttt.figures.notebooks import LIVE_WIDGET, TEMPLATE, notebook_paths
from ttt.store.files import write_atomically


def refresh(paths: list[Path]) -> None:
    for path, notebook in zip(paths, executed(paths), strict=True):
        write_atomically(path, f"{nbformat.writes(notebook)}\n".encode())  # type: ignore[no-untyped-call]


def executed(paths: list[Path]) -> list[Any]:
    """Each notebook after a run in a fresh kernel, with nothing in it that varies by machine."""
    notebooks = side_by_side(_run_all, [Run(path, code_cells(path), "outputs") for path in paths])
    for notebook in notebooks:
        notebook.metadata["language_info"] = {"name": "python"}
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                output.get("data", {}).pop(LIVE_WIDGET, None)  # its still picture stays
    return notebooks


def _run_all(kernel: Kernel) -> Any:
    for cell in kernel.run.cells:
        try:
            kernel.execute(cell)
        except CellError as error:
            raise CellError(f"{cell} failed with {error}") from None
    return kernel.notebook


if __name__ == "__main__":
    refresh([Path(name).resolve() for name in sys.argv[1:]] or [*notebook_paths(), TEMPLATE])

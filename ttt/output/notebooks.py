"""Notebooks as files: where the project's are, and the one place where any is read."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ttt.output.files import IS_INSTALLED, PACKAGE, is_in_ledger

NOTEBOOKS = (PACKAGE if IS_INSTALLED else PACKAGE.parent) / "notebooks"
TEMPLATE = NOTEBOOKS / "templates" / "my_analysis.ipynb"
_WRAPPING_MAGICS = ("time", "capture", "prun")  # these run their code as if they were not there


def notebook_paths(place: Path | None = None) -> list[Path]:
    """One notebook, or those in a folder; by default the project's own."""
    place = place or NOTEBOOKS
    if not (paths := [place] if place.is_file() else sorted(place.glob("[!.]*.ipynb"))):
        raise FileNotFoundError(f"there are no notebooks in {place}")
    return paths


def copies_in(folder: Path) -> list[Path]:
    """What `ttt notebooks` has copied into a folder, edited since or not, and nothing else."""
    pairs = [(folder / ours.name, ours) for ours in (*notebook_paths(), TEMPLATE)]
    pairs = [(copy, ours) for copy, ours in pairs if copy.is_file()]
    is_copy = any(is_in_ledger(pair[0], each.read_bytes()) for pair in pairs for each in pair)
    return [copy for copy, _ in pairs if is_copy]


def read_notebook(path: Path) -> dict[str, Any]:
    """Its JSON, with each source as one text. nbformat would take many times as long."""
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"], _ = "".join(cell["source"]), cell["cell_type"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path.name} is not a notebook, or is damaged") from None
    return notebook


def heading_of(notebook: dict[str, Any], path: Path) -> str:
    prose = "\n".join(cell["source"] for cell in notebook["cells"] if cell["cell_type"] != "code")
    return found[1] if (found := re.search(r"(?m)^# (.+)", prose)) else path.stem


def in_python(source: str) -> ast.Module:
    """A cell's code as IPython runs it, with any magics as calls on `get_ipython()`."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    return ast.parse(TransformerManager().transform_cell(source))  # type: ignore[no-untyped-call]


def statements(source: str) -> Iterator[ast.stmt]:
    """The same, but with the code inside `%time` and its like in their place."""
    for statement in in_python(source).body:
        match statement:
            case ast.Expr(ast.Call(args=[ast.Constant(name), *_, ast.Constant(str(code))])) if (
                name in _WRAPPING_MAGICS and ast.unparse(statement).startswith("get_ipython()")
            ):
                yield from statements(code)
            case _:
                yield statement


@contextmanager
def working_folder(notebook: Path) -> Iterator[str]:
    """Its own, as in Jupyter; but an installed package's is no place for what a notebook writes."""
    with TemporaryDirectory() as scratch:
        yield scratch if PACKAGE in notebook.parents else str(notebook.parent)

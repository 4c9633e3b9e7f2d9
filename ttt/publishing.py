"""Running the notebooks: to refresh their stored outputs, or to publish them as HTML."""

import re
import sys
from contextlib import suppress
from html import escape
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from nbformat.v4 import new_output

from ttt.figures.cells import caption_in, code_cells
from ttt.figures.choosing import chosen_notebooks
from ttt.figures.kernels import CellError, Kernel, Run, side_by_side
from ttt.output import svg
from ttt.output.files import write_atomically, write_outputs
from ttt.output.markup import macros, render
from ttt.output.notebooks import TEMPLATE, heading_of, notebook_paths

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
_ALL_WIDGETS = "application/vnd.jupyter.widget-state+json"
_NOTEBOOK_LINK = re.compile(r'(?s)<a href="([^"/]+\.ipynb)([^>]*>)(.*?)</a>')


def executed(paths: list[Path], with_widgets: bool = False) -> list[Any]:
    """Each notebook after a run in a fresh kernel, with nothing in it that varies by machine.

    Each widget leaves its still picture, unless they are to be kept whole.
    """
    runs = [Run(path, code_cells(path), "outputs") for path in paths]
    notebooks = side_by_side(_run_all, runs)
    for notebook in notebooks:
        notebook.metadata["language_info"] = {"name": "python"}
        if not with_widgets:
            notebook.metadata.pop("widgets", None)
            for data in _outputs(notebook):
                data.pop(_LIVE_WIDGET, None)
    return notebooks


def _run_all(kernel: Kernel) -> Any:
    for cell in kernel.run.cells:
        try:
            kernel.execute(cell)
        except CellError as error:
            raise CellError(f"{cell} failed with {error}") from None
    return kernel.notebook


def _outputs(notebook: Any) -> list[Any]:
    return [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", [])]


def refresh(paths: list[Path]) -> None:
    for path, notebook in zip(paths, executed(paths), strict=True):
        write_atomically(path, f"{nbformat.writes(notebook)}\n".encode())  # type: ignore[no-untyped-call]


def write_report(source: Path | None, out: Path, hide_code: bool, force: bool) -> Path:
    """Run the notebooks and write linked pages that need no network. Returns the first."""
    from nbconvert import HTMLExporter
    from pygments.formatters import HtmlFormatter

    paths = sorted(chosen_notebooks(source), key=lambda path: path.name)
    for one, other in pairwise(paths):
        if one.name == other.name:
            raise ValueError(f"{one} and {other} would be one page: choose with --notebooks")
    names = {path.name: f"{path.stem}.html" for path in paths} | {paths[0].name: "index.html"}
    # The basic template is the bare cells; the others load scripts from the internet.
    no_prompts = {"exclude_input_prompt": True, "exclude_output_prompt": True}
    exporter = HTMLExporter(template_name="basic", **no_prompts)  # type: ignore[no-untyped-call]
    notebooks = dict(zip(names.values(), executed(paths, with_widgets=True), strict=True))
    titles = dict(zip(notebooks, map(heading_of, notebooks.values(), paths), strict=True))
    highlighting = HtmlFormatter().get_style_defs(".highlight")  # type: ignore[no-untyped-call]
    shared, pages = {"titles": titles, "hide_code": hide_code, "highlighting": highlighting}, {}

    def linked(link: re.Match[str]) -> str:
        """Only its words, if that notebook is not in the report."""
        page = names.get(unquote(link[1]))
        return f'<a href="{quote(page)}{link[2]}{link[3]}</a>' if page else link[3]

    for page, notebook in notebooks.items():
        _add_captions(notebook)
        own = {"title": titles[page], "page": page, "widgets": _bring_to_life(notebook)}
        body = _NOTEBOOK_LINK.sub(linked, exporter.from_notebook_node(notebook)[0])
        pages[out / page] = render("notebook.html", body=body, **own, **shared).encode()
    return write_outputs(pages, force)[0]


def _add_captions(notebook: Any) -> None:
    """Under each output that has one. A picture with none is described by its text form."""
    for cell in (cell for cell in notebook.cells if cell.get("outputs")):
        caption = ""
        with suppress(ValueError):  # an export says what is wrong with it
            caption = caption_in(cell.source)
        for output in (each for each in cell.outputs if "data" in each):
            words = re.sub(r"^<Figure[^:]*: |>\n?", " ", output.data.get("text/plain", "")).strip()
            output.metadata.setdefault("image/png", {}).setdefault("alt", caption or words)
            if drawn := output.data.get("image/svg+xml"):  # nbconvert gives these no description
                output.data.setdefault("text/html", svg.image(drawn, caption or words))
        if caption:
            under = {"text/html": f'<p class="caption">{escape(caption)}</p>'}
            cell.outputs.append(new_output("display_data", under))  # type: ignore[no-untyped-call]


def _bring_to_life(notebook: Any) -> list[Any]:
    """Put each widget that needs no Python in the place of its still. Returns their models."""
    models, live = notebook.metadata.pop("widgets", {}).get(_ALL_WIDGETS, {}).get("state"), []
    for data in (data for data in _outputs(notebook) if _LIVE_WIDGET in data):
        model = models[data.pop(_LIVE_WIDGET)["model_id"]]["state"]
        if model.get("_anywidget_id", "").startswith("ttt.") and not model["needs_python"]:
            data["text/html"] = str(macros("live.html").place(model, data["text/html"]))
            live.append(model)
    return live


if __name__ == "__main__":
    refresh([Path(name).resolve() for name in sys.argv[1:]] or [*notebook_paths(), TEMPLATE])

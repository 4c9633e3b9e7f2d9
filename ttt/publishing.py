"""Running the notebooks: to refresh their stored outputs, or to publish them as HTML."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat.v4 import new_output

from ttt.figures.labelled import caption_in
from ttt.output import svg
from ttt.output.files import write_atomically, write_outputs
from ttt.output.markup import macros, render
from ttt.output.notebooks import TEMPLATE, heading_of, notebook_paths, read_notebook, working_folder
from ttt.output.progress import progress

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
_ALL_WIDGETS = "application/vnd.jupyter.widget-state+json"
_NOTEBOOK_LINK = re.compile(r'(?s)<a href="([^"/]+\.ipynb)([^>]*>)(.*?)</a>')


def run(path: Path, with_widgets: bool = False) -> Any:
    """The notebook after a run in a fresh kernel, with nothing in it that varies by machine.

    Each widget leaves its still picture, unless they are to be kept whole.
    """
    notebook = nbformat.from_dict(read_notebook(path))  # type: ignore[no-untyped-call]
    # With no folders to search, the kernel is this very Python, not some other "python3".
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if kernel.has_trait("transport_encryption"):  # newer kernels warn if it is off
        kernel.transport_encryption = "auto"
    client = NotebookClient(
        notebook,
        kernel,
        record_timing=False,
        store_widget_state=with_widgets,
        coalesce_streams=True,
    )
    with working_folder(path) as folder:
        try:
            _execute(client, kernel, folder)
        except CellExecutionError as error:
            raise ValueError(f"{path.name} failed with {error.ename}: {error.evalue}") from None
        except DeadKernelError:
            raise ValueError(f"{path.name} failed: its kernel died") from None
    notebook.metadata.language_info = nbformat.from_dict({"name": "python"})  # type: ignore[no-untyped-call]
    for data in [] if with_widgets else _outputs(notebook):
        data.pop(_LIVE_WIDGET, None)
    return notebook


def _outputs(notebook: Any) -> list[Any]:
    return [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", [])]


def _execute(client: NotebookClient, kernel: AsyncKernelManager, folder: str) -> None:
    """In a thread, since in the main one nbclient takes over Ctrl-C and ends in tracebacks."""
    environment = os.environ | {"TQDM_DISABLE": "1"}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(client.execute, cwd=folder, env=environment, cleanup_kc=True)
        try:
            running.result()
        except KeyboardInterrupt:
            while not running.done():
                if process := getattr(kernel.provisioner, "process", None):
                    process.kill()
                wait([running], timeout=0.1)
            raise


def refresh(paths: list[Path]) -> None:
    for path in progress("Running", "notebooks", paths):
        write_atomically(path, f"{nbformat.writes(run(path))}\n".encode())  # type: ignore[no-untyped-call]


def write_report(source: Path | None, out: Path, hide_code: bool, force: bool) -> Path:
    """Run the notebooks and write linked pages that need no network. Returns the first."""
    from nbconvert import HTMLExporter
    from pygments.formatters import HtmlFormatter

    paths = notebook_paths(source)
    names = {path.name: f"{path.stem}.html" for path in paths} | {paths[0].name: "index.html"}
    # The basic template is the bare cells; the others load scripts from the internet.
    no_prompts = {"exclude_input_prompt": True, "exclude_output_prompt": True}
    exporter = HTMLExporter(template_name="basic", **no_prompts)  # type: ignore[no-untyped-call]
    notebooks = {names[p.name]: run(p, True) for p in progress("Running", "notebooks", paths)}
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
        if model.get("_anywidget_id", "").startswith("ttt.") and not model["state"]["needs_python"]:
            data["text/html"] = str(macros("live.html").place(model, data["text/html"]))
            live.append(model)
    return live


if __name__ == "__main__":
    refresh([Path(name).resolve() for name in sys.argv[1:]] or [*notebook_paths(), TEMPLATE])

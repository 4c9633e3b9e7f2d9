"""Running the notebooks: to refresh their stored outputs, or to publish them as HTML."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ttt.output.files import write_atomically, write_outputs
from ttt.output.markup import render
from ttt.output.notebooks import TEMPLATE, heading_of, notebook_paths, read_notebook, working_folder
from ttt.output.progress import progress

_LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"


def run(path: Path) -> Any:
    """The notebook after a run in a fresh kernel, with nothing in it that varies by machine."""
    notebook = nbformat.from_dict(read_notebook(path))  # type: ignore[no-untyped-call]
    # With no folders to search, the kernel is this very Python, not some other "python3".
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if kernel.has_trait("transport_encryption"):  # newer kernels warn if it is off
        kernel.transport_encryption = "auto"
    client = NotebookClient(
        notebook, kernel, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    with working_folder(path) as folder:
        try:
            _execute(client, kernel, folder)
        except CellExecutionError as error:
            raise ValueError(f"{path.name} failed with {error.ename}: {error.evalue}") from None
        except DeadKernelError:
            raise ValueError(f"{path.name} failed: its kernel died") from None
    notebook.metadata.language_info = nbformat.from_dict({"name": "python"})  # type: ignore[no-untyped-call]
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(_LIVE_WIDGET, None)  # leaves the still picture
    return notebook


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
    titles, bodies = {}, {}
    for path in progress("Running", "notebooks", paths):
        notebook, page = run(path), names[path.name]
        titles[page] = heading_of(notebook, path)
        body, _ = exporter.from_notebook_node(notebook)
        bodies[page] = re.sub(
            r'href="([^"/]+\.ipynb)', lambda link: f'href="{names.get(link[1], link[1])}', body
        )
    shared = {
        "titles": titles,
        "hide_code": hide_code,
        "highlighting": HtmlFormatter().get_style_defs(".highlight"),  # type: ignore[no-untyped-call]
    }
    pages = {}
    for page, body in bodies.items():
        html = render("notebook.html", title=titles[page], page=page, body=body, **shared)
        pages[out / page] = html.encode()
    return write_outputs(pages, force)[0]


if __name__ == "__main__":
    refresh([Path(name).resolve() for name in sys.argv[1:]] or [*notebook_paths(), TEMPLATE])

"""Notebooks as files: where the project's are, and the one place where any is read."""

import json
import re
from pathlib import Path
from typing import Any

from ttt.output.files import SHIPPED

NOTEBOOKS = SHIPPED / "notebooks"
TEMPLATE = NOTEBOOKS / "templates" / "my_analysis.ipynb"
REPORT_TEMPLATE = TEMPLATE.with_name("report.qmd")
LIVE_WIDGET = "application/vnd.jupyter.widget-view+json"
ALL_WIDGETS = "application/vnd.jupyter.widget-state+json"


def notebook_paths(place: Path = NOTEBOOKS) -> list[Path]:
    """One notebook, or those in a folder; by default the project's own."""
    paths = [place] if place.is_file() else notebooks_in(place)
    if not paths:
        raise FileNotFoundError(f"there are no notebooks in {place}")
    return paths


def notebooks_in(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.ipynb"))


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

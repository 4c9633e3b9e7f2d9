"""What a notebook's code cells say of themselves, in their tags and `#|` lines. It runs nothing."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ttt.figures.notebooks import heading_of, read_notebook

PARAMETERS = "parameters"  # the tag of the cell that sets `games`
NOT_ABOUT_GAMES = "not-about-games"
NEEDS_SOLVING = "needs-solving"

_OPTION_LINE = re.compile(r"(?m)^[ \t]*# ?\| ?(.*)")
# A formatter may have put a space after the #, as an ordinary comment has.
_ONLY_AN_OPTION = re.compile(r"(?m)^[ \t]*(#\||# \|( [\w-]+:|  )).*\n?")
_STORED_TITLE = re.compile(r"<Figure \w+: (.+)>")  # as `%load_ext ttt` describes a figure


@dataclass(frozen=True)
class Cell:
    """A code cell. It is an exhibit if its label starts with fig- or tbl-."""

    notebook: Path
    heading: str  # the notebook's
    number: int  # among the notebook's code cells, from 1
    source: str
    label: str
    tags: frozenset[str]
    is_run: bool
    is_included: bool  # in a report
    follows_parameters: bool
    stored_title: str  # of the figure that it showed when the notebook was saved

    def __str__(self) -> str:
        name = self.label or f"code cell {self.number}"
        return f"{name} in {self.notebook.name}"

    @property
    def is_exhibit(self) -> bool:
        return self.label.startswith(("fig-", "tbl-"))

    @property
    def is_table(self) -> bool:
        return self.label.startswith("tbl-")

    @property
    def is_about_games(self) -> bool:
        return self.follows_parameters and NOT_ABOUT_GAMES not in self.tags

    @property
    def caption(self) -> str:
        return caption_in(self.source)


def code_cells(path: Path) -> list[Cell]:
    notebook = read_notebook(path)
    heading = heading_of(notebook, path)
    stored_cells = [each for each in notebook["cells"] if each["cell_type"] == "code"]
    cells = []
    follows_parameters = False
    for number, stored in enumerate(stored_cells, 1):
        source = stored["source"]
        try:
            tags = _tags(stored)
            label = str(_option(source, "label"))
            is_switched_off = str(_option(source, "eval")).lower() == "false"
            is_private = str(_option(source, "include")).lower() == "false"
        except ValueError as error:
            raise ValueError(f"in code cell {number} of {path.name}, {error}") from None
        cell = Cell(
            notebook=path,
            heading=heading,
            number=number,
            source=source,
            label=label,
            tags=tags,
            is_run=not is_switched_off and "skip-execution" not in tags,
            is_included=not is_private,
            follows_parameters=follows_parameters,
            stored_title=_stored_title(stored),
        )
        cells.append(cell)
        if PARAMETERS in tags and cell.is_run:
            follows_parameters = True
    return cells


def caption_in(source: str) -> str:
    """The caption of a labelled cell, on one line."""
    kind = str(_option(source, "label")).partition("-")[0]
    entry = _entry(source, f"{kind}-cap")
    text = entry.partition(":")[2].strip()
    # YAML is needed only for a quoted or folded caption. It would cut a plain one at " #".
    if text.startswith(("'", '"', ">", "|")):
        text = _option(source, f"{kind}-cap")
    return " ".join(text.split())


def without_options(source: str) -> str:
    """A cell's code, with none of its `#|` lines."""
    return _ONLY_AN_OPTION.sub("", source).strip("\n")


def _tags(stored: dict[str, Any]) -> frozenset[str]:
    """Those that JupyterLab keeps in the cell's metadata, and those of Quarto's `#| tags:`."""
    in_metadata = stored.get("metadata", {}).get("tags", [])
    written = _option(stored["source"], "tags")
    if isinstance(written, str):
        written = written.split()
    return frozenset(map(str, [*in_metadata, *written]))


def _entry(source: str, name: str) -> str:
    """One option's lines. Each is read alone, since an ordinary comment may begin with `# |`."""
    options = "\n".join(_OPTION_LINE.findall(source))
    found = re.search(rf"(?m)^{re.escape(name)}:.*(\n+[ \t-].*)*", options)
    return found[0] if found else ""


def _option(source: str, name: str) -> Any:
    """Its value as text, or as a list of texts; "" if the cell has no such option."""
    entry = _entry(source, name)
    if not entry:
        return ""
    try:
        return yaml.load(entry, yaml.BaseLoader)[name]
    except (yaml.YAMLError, TypeError, KeyError):
        raise ValueError(f"the line `#| {entry.splitlines()[0]}` is not valid YAML") from None


def _stored_title(stored: dict[str, Any]) -> str:
    for output in stored.get("outputs", []):
        text = output.get("data", {}).get("text/plain", "")
        if found := _STORED_TITLE.match(text):
            return found[1]
    return ""

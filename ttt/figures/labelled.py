"""Finds the labelled cells of some notebooks, and reads them without running anything."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ttt.output.files import not_a_notebook, notebook_paths

_OPTION = re.compile(r"# ?\| ?(.*)")
_LABEL = re.compile(r"""(?m)^label:\s*["']?((?:fig|tbl)-.*?)["']?\s*$""")
# The calls that give a figure its title. Where a cell has several, the first here counts.
_TITLE_CALLS = ("finding", "title", "suptitle", "set_title", "set")


class SetUp(NamedTuple):
    source: str
    is_parameters: bool


@dataclass(frozen=True)
class Cell:
    """A cell whose `label` starts with fig- or tbl-. `options` is the YAML at its top."""

    notebook: Path
    heading: str  # the notebook's
    label: str
    options: str
    source: str
    set_up: tuple[SetUp, ...]

    def __str__(self) -> str:
        return f"{self.label} in {self.notebook.name}"

    @property
    def is_table(self) -> bool:
        return self.label.startswith("tbl-")

    @property
    def caption(self) -> str:
        try:
            options = yaml.load(self.options, yaml.BaseLoader)
        except yaml.YAMLError:
            raise ValueError(
                "its #| lines are not valid YAML; put a caption that has a colon in quotes"
            ) from None
        return " ".join(str(options.get("tbl-cap" if self.is_table else "fig-cap", "")).split())

    @property
    def title(self) -> str:
        """The title as the code spells it out. If the code works it out, the caption."""
        try:
            titles = self._spelled_titles()
            spelled = (titles[call] for call in _TITLE_CALLS if call in titles)
            return next(spelled, None) or self.caption
        except (SyntaxError, ValueError):  # running the cell says what is wrong
            return ""

    @property
    def guards_its_finding(self) -> bool:
        """Whether it calls `ttt.plots.finding`, and so has a title fit for any games."""
        return any(name == "finding" for name, _ in _calls(parse(self.source)))

    @property
    def takes_games(self) -> bool:
        """Whether it uses the parameter `games`, or something that the set-up makes of that."""
        made_of_games: set[str] = set()
        for cell in self.set_up:
            for statement in parse(cell.source).body:
                if (cell.is_parameters and sets_games(statement)) or (
                    _names(statement, ast.Load) & made_of_games
                ):
                    made_of_games |= _names(statement, ast.Store)
                    made_of_games.add(getattr(statement, "name", "games"))  # a def or a class
        return bool(_names(parse(self.source), ast.Load) & made_of_games)

    def _spelled_titles(self) -> dict[str, str]:
        titles = {}
        for name, call in _calls(parse(self.source)):
            named = [each.value for each in call.keywords if each.arg == "title"]
            match named if name == "set" else call.args:
                case [ast.Constant(value=str(text)), *_]:
                    titles[name] = " ".join(text.split())
        return titles


def labelled_cells(notebooks: Path | None = None) -> dict[str, Cell]:
    """By name: the label less its prefix, which a table keeps if a figure has the name."""
    found: dict[str, Cell] = {}
    for cell in (cell for path in notebook_paths(notebooks) for cell in _cells_of(path)):
        if not re.fullmatch(r"\w+-\w[\w.-]*", cell.label):
            raise ValueError(f"{cell} cannot name a file: use letters, digits and hyphens")
        # Many disks do not tell capitals from small letters.
        if (first := found.setdefault(cell.label.lower(), cell)) is not cell:
            raise ValueError(f"a label is used twice: {first}, and {cell}")
    return {
        cell.label
        if cell.is_table and f"fig-{key[4:]}" in (*found, "fig-index")
        else cell.label[4:]: cell
        for key, cell in found.items()
    }


def parse(source: str, filename: str = "<cell>") -> ast.Module:
    """A cell's code, with any magics turned into calls on `get_ipython()`."""
    if re.search(r"(?m)^\s*[%!]", source):
        from IPython.core.inputtransformer2 import TransformerManager  # slow to import

        source = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
    return ast.parse(source, filename)


def sets_games(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assign(targets=[ast.Name(id="games")]) | ast.AnnAssign(target=ast.Name("games")):
            return True
    return False


def _cells_of(path: Path) -> Iterator[Cell]:
    heading, code = _contents(path, path.read_bytes())
    options = [_options(source) for source, _ in code]
    labels = [match[1] if (match := _LABEL.search(each)) else None for each in options]
    untagged = 0  # how many cells from the top are set-up without being tagged so
    if not any("setup" in tags for _, tags in code):
        untagged = len(list(takewhile(lambda label: label is None, labels)))
    set_up = tuple(
        SetUp(source, "parameters" in tags)
        for place, (source, tags) in enumerate(code)
        if place < untagged or tags & {"setup", "parameters"}
    )
    for (source, _), own_options, label in zip(code, options, labels, strict=True):
        if label:
            yield Cell(path, heading, label, own_options, source, set_up)


@lru_cache(maxsize=32)  # each figure that is drawn looks through them all
def _contents(path: Path, content: bytes) -> tuple[str, list[tuple[str, set[str]]]]:
    """Its heading, and each code cell's source and tags. nbformat would take many times as long."""
    try:
        cells: list[Any] = json.loads(content)["cells"]
        prose = "\n".join("".join(each["source"]) for each in cells if each["cell_type"] != "code")
        heading = re.search(r"(?m)^# (.+)", prose)
        return heading[1] if heading else path.stem, [
            ("".join(cell["source"]), set(cell["metadata"].get("tags", ())))
            for cell in cells
            if cell["cell_type"] == "code"
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise not_a_notebook(path) from None


def _options(source: str) -> str:
    matches = takewhile(bool, map(_OPTION.fullmatch, source.lstrip().splitlines()))
    return "\n".join(match[1] for match in matches if match)


def _calls(code: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    for node in ast.walk(code):
        match node:
            case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)):
                yield name, node


def _names(code: ast.AST, use: type) -> set[str]:
    names = (node for node in ast.walk(code) if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, use)}

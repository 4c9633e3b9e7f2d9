"""Which notebooks an export runs: the reader's own before ttt's, and none unasked."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path

from ttt.figures.cells import Cell, code_cells
from ttt.figures.notebooks import NOTEBOOKS, notebook_paths, notebooks_in
from ttt.store.files import PathLike

Exhibits = dict[str, list[Cell]]  # by name; a label that is used twice has two cells


def chosen_exhibits(names: Sequence[str], notebooks: PathLike | None) -> dict[str, Cell]:
    """The exhibits with these names; with no names, all that are to be run."""
    if not names:
        every = exhibits_of(chosen_notebooks(notebooks))
        to_run = {name: cells for name, cells in every.items() if cells[0].is_run}
        return {name: _only(cells) for name, cells in to_run.items()}
    if notebooks is not None:
        known = exhibits_of(chosen_notebooks(notebooks))
    else:
        known = exhibits_of(_here())
        elsewhere = [name for name in names if name not in known]
        if elsewhere:
            _refuse_if_one_folder_down(elsewhere)
            known = exhibits_of(notebook_paths()) | known
    return {name: _named(name, known) for name in names}


def chosen_notebooks(notebooks: PathLike | None) -> list[Path]:
    """Those that are given; or else the reader's own; or else ttt's."""
    if notebooks is not None:
        return notebook_paths(Path(notebooks).expanduser().resolve())
    if here := _here():
        return here
    _refuse_if_one_folder_down([])
    return notebook_paths()


def exhibits_of(paths: Iterable[Path]) -> Exhibits:
    """A name is the label less its prefix, which a table keeps if a figure has that name."""
    cells = [cell for path in paths for cell in code_cells(path) if cell.is_exhibit]
    # Many disks do not tell capitals from small letters.
    by_label = defaultdict(list)
    for cell in sorted(cells, key=lambda cell: not cell.is_run):
        by_label[cell.label.lower()].append(cell)
    exhibits = {}
    for label, alike in by_label.items():
        first = alike[0]
        is_taken = f"fig-{label[4:]}" in by_label or label == "tbl-index"  # by index.html
        name = first.label if first.is_table and is_taken else first.label[4:]
        exhibits[name] = [cell for cell in alike if cell.is_run] or alike
    return exhibits


def headings_around(cells: Iterable[Cell]) -> dict[str, str]:
    """For each exhibit in the folders of these cells and in ttt's own, its notebook's heading."""
    headings: dict[str, str] = {}
    for folder in dict.fromkeys([*(cell.notebook.parent for cell in cells), NOTEBOOKS]):
        for path in notebooks_in(folder):
            for name, alike in _exhibits_if_readable(path).items():
                headings.setdefault(name, alike[0].heading)
    return headings


def _exhibits_if_readable(path: Path) -> Exhibits:
    """A damaged notebook that nobody has asked for should not stop an export."""
    try:
        return exhibits_of([path])
    except (ValueError, OSError):
        return {}


def _folders_here() -> list[Path]:
    return [Path.cwd(), Path.cwd() / "notebooks"]


def _here() -> list[Path]:
    """The notebooks of the current folder and of its notebooks/, where either has an exhibit."""
    folders = map(notebooks_in, _folders_here())
    return [path for paths in folders if exhibits_of(paths) for path in paths]


def _refuse_if_one_folder_down(names: Sequence[str]) -> None:
    """The reader may mean one of those, and ttt's own chart in its place would be a wrong one."""
    for path in _one_folder_down():
        found = _exhibits_if_readable(path)
        wanted = [name for name in names or found if name in found]
        if wanted:
            label = found[wanted[0]][0].label
            raise ValueError(
                f"{_nearby(path)} has {label}, but is one folder down, so nothing was run. "
                f"For the notebooks there, pass {_flag(path.parent)}; for ttt's own, "
                f"{_flag(NOTEBOOKS)}. In Python the option is notebooks=."
            )


def _one_folder_down() -> list[Path]:
    here = _folders_here()
    below = [each for folder in here for each in sorted(folder.glob("[!.]*")) if each not in here]
    return [path for folder in below for path in notebooks_in(folder)]


def _named(name: str, known: Exhibits) -> Cell:
    if name not in known:
        guess = "".join(f" Did you mean {each!r}?" for each in get_close_matches(name, known, 1))
        advice = "`ttt figures --list` names them all."
        raise ValueError(f"there is no figure {name!r}.{guess} {advice}")
    cell = _only(known[name])
    if not cell.is_run:
        raise ValueError(f"{cell} is marked not to be run, by `#| eval: false` or `skip-execution`")
    return cell


def _only(cells: list[Cell]) -> Cell:
    first, *others = cells
    if not re.fullmatch(r"\w+-\w[\w.-]*", first.label):
        raise ValueError(f"{first} cannot name a file: use letters, digits and hyphens")
    if not others:
        return first
    second = others[0]
    if second.notebook == first.notebook:
        raise ValueError(
            f"the label {first.label} is used twice in {_nearby(first.notebook)}: "
            f"change it in code cell {first.number} or {second.number}"
        )
    raise ValueError(
        f"the label {first.label} is used twice: in {_nearby(first.notebook)} and in "
        f"{_nearby(second.notebook)}. Change one, or choose with {_flag(first.notebook)} or "
        f"{_flag(second.notebook)}. In Python the option is notebooks=."
    )


def _nearby(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _flag(path: Path) -> str:
    return f"--notebooks {shlex.quote(_nearby(path).as_posix())}"

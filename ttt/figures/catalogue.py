"""The notebooks' labelled cells, by name: listed, drawn and exported."""

import os
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, Unpack
from warnings import warn

import pandas as pd
from matplotlib.figure import Figure

from ttt.engine import parquet
from ttt.engine.schema import require_columns
from ttt.errors import DataError, Refusal, require_choice, require_whole
from ttt.figures.labelled import Cell, labelled_cells
from ttt.figures.restyling import fitted, retitle
from ttt.figures.running import CellError, Runner
from ttt.figures.saving import FORMATS, Exhibit, companions, figure_files, files_named, index_page
from ttt.figures.tabular import MAX_TYPESET_ROWS, TABLE_FORMATS, as_table, table_files
from ttt.figures.workers import results
from ttt.games import is_every_game
from ttt.output.files import PathLike, is_ours, write_outputs
from ttt.output.language import phrases_in, warn_of_gaps
from ttt.output.wording import counted
from ttt.plots import styles
from ttt.plots.titles import described, finding, games_shown, sentences, title_of
from ttt.store import load_games

Games = pd.DataFrame | PathLike | None
Notebooks = PathLike | list[Path] | None
Job = tuple[Cell, Path, list[str]]  # with the stem and the formats of its files
Exported = tuple[Exhibit, dict[Path, bytes], dict[str, bool]]  # and the texts that it holds
_RUN = 5  # cells that share a set-up; fixed, so that the number of workers cannot affect a file


def titles(notebooks: PathLike | None = None) -> dict[str, str]:
    """The title of each figure, by name. It runs nothing. See `export` for `notebooks`.

    >>> ttt.figures.titles()["outcomes"]
    'X wins just over half of all games'
    """
    return {name: cell.title for name, cell in _cells(notebooks).items() if not cell.is_table}


def draw(
    name: str,
    style: str = "report",
    *,
    games: Games = None,
    title: str | None = None,
    notebooks: PathLike | None = None,
    **look: Unpack[styles.Look],
) -> Figure:
    """Run the cell labelled fig-`name`, after those that it needs, and return its figure.

    `title` replaces the cell's own, and "" leaves it out. The rest is as in `export`.

    >>> ttt.figures.draw("first-move", style="slides").get_size_inches().tolist()
    [10.0, 5.625]
    >>> ttt.figures.draw("lengths", games=ttt.simulate("random", "perfect")).get_suptitle()
    'Games by length and outcome'
    """
    figures = {key: cell for key, cell in _cells(notebooks).items() if not cell.is_table}
    table = _games_table(games)
    [cell] = _chosen(figures, [name], table).values()
    runner = Runner(table, shares=False)
    with styles.style(style, **look) as chosen, runner, runner.running(cell) as (figure, shown):
        figure = _finished(figure, cell, chosen, shown, table is not None, title)
    warn_of_gaps(chosen.heard or {}, look.get("words") or {})
    return figure


def phrases(
    names: Iterable[str] | None = None, *, games: Games = None, notebooks: Notebooks = None
) -> dict[str, str]:
    """Every phrase that `words=` can replace, each paired with itself, ready to translate.

    This runs the cells. The options are as in `export`.

    >>> ttt.figures.phrases(["outcomes"])["X wins"]
    'X wins'
    """
    table = _games_table(games)
    style = styles.style_named("report", {"locale": "en"})  # with a locale, every text is said
    for cell in _chosen(_cells(notebooks), names, table).values():
        with styles.using(style), Runner(table, shares=False) as runner:
            _exported(runner, style, (cell, Path(os.devnull), []))
    return {each: each for each in phrases_in(style.heard or {})}


def export(
    names: Iterable[str] | None = None,
    out: PathLike = "figures",
    *,
    games: Games = None,
    notebooks: Notebooks = None,
    formats: Iterable[str] = FORMATS,
    style: str = "report",
    force: bool = False,
    workers: int = 1,
    **look: Unpack[styles.Look],
) -> Path:
    """Export labelled cells, each with a CSV and a caption. Returns the page that shows them.

    This runs the notebooks' code. If a cell fails, the others are written before the error.

    - `names`: which figures and tables. By default all, or all that can show `games`.
    - `out`: the folder to write to.
    - `games`: a games table or a file of games, in place of the notebooks' own `games`.
    - `notebooks`: a notebook or a folder of them, in place of the project's own.
    - `formats`: any of "png", "svg" and "pdf". Any other that an earlier export left of the same
      figure is drawn again too, so that its files never show two versions.
    - `style`, `look`: as in `ttt.figures.style`.
    - `force`: replace files that ttt did not write, or that you have edited.
    - `workers`: how many processes draw. The files are the same. With more than one, a script
      must call this under `if __name__ == "__main__":`.

    >>> ttt.figures.export(["outcomes"], "figures", formats=["pdf"]).name
    'index.html'
    """
    formats = [formats] if isinstance(formats, str) else list(formats)
    for each in formats:
        require_choice("format", each, FORMATS)
    require_whole("workers", workers, 1)
    chosen = styles.style_named(style, look)
    every, table, folder = _cells(notebooks), _games_table(games), Path(out).expanduser()
    cells = _chosen(every, names, table)

    files: dict[Path, bytes] = {}
    exhibits, failures, heard = {}, [], dict[str, bool]()
    jobs = [(cells[name], folder / name, _with_earlier(formats, folder / name)) for name in cells]
    attempts = results(partial(_attempts, table, chosen), [*_runs(jobs)], workers)
    for name, attempt in zip(cells, attempts, strict=True):
        if not isinstance(attempt, CellError):
            exhibits[name], more, said = attempt
            files, heard = files | more, heard | said
        elif attempt.needs_solved_game and table is not None and not names:
            warn(f"left out {name}, as this board is too large to solve", stacklevel=2)
        else:
            failures.append(str(attempt))
    # The page also keeps what earlier exports left of other figures, under their own captions.
    earlier, shown = files_named(folder, every.keys() - exhibits.keys()), {}
    for name, cell in every.items():
        caption = earlier.get(f"{name}.txt", b"").decode("utf-8", "replace")
        shown[name] = exhibits.get(name) or Exhibit("", caption, cell.heading)
    page = index_page("Tic-tac-toe figures", shown, earlier | {p.name: files[p] for p in files})
    endings = {name: TABLE_FORMATS if cells[name].is_table else ("csv",) for name in exhibits}
    outdated = [folder / f"{name}.{each}" for name in endings for each in endings[name]]
    write_outputs(files | {folder / "index.html": page}, force, outdated)
    warn_of_gaps(heard, chosen.look.get("words") or {})
    if failures:
        written = f"The other {len(exhibits)} are in {folder}." if exhibits else ""
        raise CellError("\n".join([*failures, written]).strip())
    return folder / "index.html"


def _cells(notebooks: Notebooks) -> dict[str, Cell]:
    is_place = isinstance(notebooks, str | os.PathLike)
    return labelled_cells(Path(notebooks).expanduser().resolve() if is_place else notebooks)  # type: ignore[arg-type]


def _chosen(
    cells: Mapping[str, Cell], names: Iterable[str] | None, games: pd.DataFrame | None
) -> dict[str, Cell]:
    names = [names] if isinstance(names, str) else list(names or ())
    for name in names:
        if name not in cells:
            close = "".join(f" Did you mean {n!r}?" for n in get_close_matches(name, cells, 1))
            advice = "`ttt figures --list` names them all."
            raise ValueError(f"there is no figure {name!r}.{close} {advice}")
        if games is not None and not cells[name].takes_games:
            raise ValueError(f"{cells[name]} is not drawn from `games`, so it cannot show yours")
    chosen = names or [name for name in cells if games is None or cells[name].takes_games]
    if not chosen:
        needs = "" if games is None else " that uses `games` from a cell tagged `parameters`"
        raise ValueError(f"there is no cell with `#| label: fig-NAME` among its first lines{needs}")
    return {name: cells[name] for name in chosen}


def _games_table(games: Games) -> pd.DataFrame | None:
    if games is None:
        return None
    if isinstance(games, pd.DataFrame):
        require_columns(games, "move_1", "outcome")
        return games
    from ttt.readers import read_games

    if isinstance(games, str | Path) and parquet.is_ours(path := Path(games).expanduser()):
        return load_games(path)
    try:
        read = read_games(games)
    except Refusal as error:
        if not error.options:
            raise
        advice = "Give that to ttt.read_games, and save its games with ttt.save_games"
        raise DataError(f"{error}. {advice}.") from None
    if len(read.rejected):
        message = f"left out {counted(len(read.rejected), 'row')} of {games}; `ttt review` says why"
        warn(message, stacklevel=3)
    return read.games


def _with_earlier(formats: list[str], stem: Path) -> list[str]:
    return [each for each in FORMATS if each in formats or is_ours(Path(f"{stem}.{each}"))]


def _finished(
    figure: Figure,
    cell: Cell,
    style: styles.Style,
    games: pd.DataFrame | None,
    are_replaced: bool,
    title: str | None = None,
) -> Figure:
    if games is not None and not cell.guards_its_finding and not is_every_game(games):
        finding("", games, ax=figure.axes[0] if figure.axes else None)  # adds the note at the foot
        if are_replaced and title is None:  # its own may state a finding about other games
            title = cell.label[4:].replace("-", " ").capitalize()
    if title is not None:
        retitle(figure, title)
    return fitted(figure, style)


def _runs(jobs: list[Job]) -> Iterator[list[Job]]:
    for _, neighbours in groupby(jobs, lambda job: job[0].notebook):
        own = list(neighbours)
        yield from (own[start : start + _RUN] for start in range(0, len(own), _RUN))


def _attempts(
    games: pd.DataFrame | None, style: styles.Style, jobs: list[Job]
) -> list[Exported | CellError]:
    with styles.using(style), Runner(games, shares=len(jobs) > 1) as runner:
        return [_attempt(runner, style, job) for job in jobs]


def _attempt(*arguments: Any) -> Exported | CellError:
    try:
        return _exported(*arguments)
    except CellError as error:
        return error


def _exported(runner: Runner, style: styles.Style, job: Job) -> Exported:
    cell, stem, formats = job
    with runner.running(cell) as (result, shown):
        which = "" if shown is None or is_every_game(shown) else described(shown)
        if not cell.is_table:
            result = _finished(result, cell, style, shown, runner.games is not None)
            which = games_shown(result) or which
        caption = sentences(style.say_whole(cell.caption, is_ours=False), style.say_whole(which))
        exhibit = Exhibit("" if cell.is_table else title_of(result), caption, cell.heading)
        if cell.is_table:
            table = pd.DataFrame(as_table(result))
            endings = TABLE_FORMATS if len(table) <= MAX_TYPESET_ROWS else ("csv",)
            files = companions(stem, table, caption)
            files |= table_files(result, stem, endings, caption, style)
        else:
            files = figure_files(result, exhibit, stem, formats)
    return exhibit, files, style.heard or {}

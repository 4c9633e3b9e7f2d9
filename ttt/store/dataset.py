"""Tables too large for memory, streamed to parquet files partitioned by opening."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from pathlib import Path
from uuid import uuid4

import pyarrow as pa

from ttt.board import Board
from ttt.display.progress import progress
from ttt.errors import DataError, TooLargeError, require_number
from ttt.games import count_games, generate_games
from ttt.machine import CORES
from ttt.notation import Opening, read_opening
from ttt.rules import Rules, RulesLike, as_rules
from ttt.schema.columns import FORMAT_VERSION
from ttt.store import parquet
from ttt.store.files import PathLike, write_atomically

MAX_DATASET_ROWS = 10_000_000_000
MAX_THREADS = 16
PART_CELLS = 10  # a file holds the games from a position with this many empty cells
# Whole files are built fastest, but many cores must share the memory, so they work in pieces.
GROUP_CELLS = PART_CELLS if CORES <= 4 else PART_CELLS - 1
BYTES_PER_ROW = 4  # a cautious round figure: 3x4k3 takes less
MANIFEST = "_dataset.json"


def write_dataset(
    rules: RulesLike,
    folder: PathLike,
    start: Opening = None,
    executor: Executor | None = None,
    *,
    max_rows: int = MAX_DATASET_ROWS,
) -> Path:
    """Stream every game from `start` into `folder`, in one subfolder for each opening.

    The files are written to `folder.unfinished`, which is renamed once they are all there.
    Called again after an interruption, it writes only what is missing or out of date.

    - `rules`, `start`, `max_rows`: as in `generate_games`.
    - `folder`: a new or empty folder, or one that holds this very dataset.
    - `executor`: any `concurrent.futures.Executor`. By default, a thread for each core.

    It refuses what will not fit on the disk, and will not replace a file that you have edited. Run
    only one call on a folder at a time. An executor's workers must all see that folder. For Dask,
    install ttt's extra "dask" and pass `executor=client.get_executor()`.

    >>> folder = ttt.write_dataset("3x3k3", "all-games")
    >>> sorted(path.name for path in folder.glob("opening=*"))
    ['opening=centre', 'opening=corner', 'opening=edge']
    """
    require_number("max_rows", max_rows)
    rules = as_rules(rules)
    opening = read_opening(start, rules)
    rows = count_games(Board.from_moves(opening, rules))
    opening = [int(cell) for cell in opening]
    folder = Path(folder).expanduser().resolve()
    if folder == Path.cwd() or os.path.ismount(folder):  # neither can be renamed into place
        raise ValueError(f"a dataset cannot replace {folder}; name a new folder inside it")
    draft = folder.with_name(f"{folder.name}.unfinished")
    plan = {"rules": str(rules), "start": opening, "rows": rows, "format_version": FORMAT_VERSION}
    work = folder if _holds(folder, plan) else draft
    _holds(work, plan)  # refuses a draft of something else
    size = f"{rows:,} games of {rules}, at most about {_megabytes(rows * BYTES_PER_ROW)} on disk"
    _require_room(work, rows, max_rows, size)
    print(f"Writing {size}.", file=sys.stderr)

    prefixes = _prefixes(rules, opening, max(len(opening), rules.cells - PART_CELLS, 1))
    missing = [
        prefix for prefix in prefixes if not _is_up_to_date(work / _part_name(rules, prefix))
    ]
    if missing and work == folder:  # a finished dataset has lost a part, or is of an older format
        work = folder.rename(draft)
    if work == draft:
        write_atomically(draft / MANIFEST, json.dumps(plan).encode())
        _write_parts(rules, draft, missing, executor)
        for leftover in draft.rglob(".*.tmp"):
            leftover.unlink()
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
    return folder


def _write_parts(
    rules: Rules, folder: Path, prefixes: list[list[int]], executor: Executor | None
) -> None:
    # NumPy and pyarrow release the GIL, so threads fill the cores and share the graph.
    threads = min(CORES, MAX_THREADS)
    rows = sum(count_games(Board.from_moves(prefix, rules)) for prefix in prefixes)
    with (
        nullcontext(executor) if executor else ThreadPoolExecutor(threads) as pool,
        progress("Writing", "games", total=rows) as bar,
    ):
        attempt = uuid4().hex  # Dask would answer a call that it has seen from its cache
        futures = [pool.submit(_write_part, str(rules), each, folder, attempt) for each in prefixes]
        try:
            for future in as_completed(futures):
                bar.update(future.result())
        finally:
            for future in futures:
                future.cancel()


def _write_part(rules_text: str, prefix: list[int], folder: Path, _attempt: str) -> int:
    rules = as_rules(rules_text)
    groups = _prefixes(rules, prefix, max(len(prefix), rules.cells - GROUP_CELLS))
    notes = {"table": "dataset part", "rules": rules_text, "format_version": FORMAT_VERSION}
    content = parquet.encode((row_group(rules, group) for group in groups), notes)
    write_atomically(folder / _part_name(rules, prefix), content)
    return count_games(Board.from_moves(prefix, rules))


def row_group(rules: Rules, opening: list[int]) -> "pa.Table":
    """The games from `opening`, in types that are the same for every part."""
    games = generate_games(rules, opening).drop(columns="opening")  # the folder's name holds it
    table = pa.Table.from_pandas(games, preserve_index=False, nthreads=1)
    text = pa.dictionary(pa.int32(), pa.string())
    fields = [f.with_type(text) if pa.types.is_dictionary(f.type) else f for f in table.schema]
    return table.cast(pa.schema(fields, table.schema.metadata))


def _prefixes(rules: Rules, opening: list[int], length: int) -> Iterator[list[int]]:
    """Every way of continuing `opening` to `length` moves, or to an earlier end."""
    board = Board.from_moves(opening, rules)
    if board.outcome or len(opening) >= length:
        yield opening
        return
    for cell in board.legal_moves:
        yield from _prefixes(rules, [*opening, cell], length)


def _part_name(rules: Rules, prefix: list[int]) -> Path:
    moves = "-".join(f"{cell:02}" for cell in prefix)
    return Path(f"opening={rules.openings[prefix[0]]}", f"{moves}.parquet")


def _holds(folder: Path, plan: dict[str, object]) -> bool:
    """Whether `folder` holds this dataset or nothing. If it holds anything else, refuse."""
    if not folder.exists() or all(entry.match(".*.tmp") for entry in folder.iterdir()):
        return False
    manifest = folder / MANIFEST
    versions = range(1, FORMAT_VERSION + 1)
    accepted = [json.dumps(plan | {"format_version": each}).encode() for each in versions]
    if not manifest.is_file() or manifest.read_bytes() not in accepted:
        raise FileExistsError(f"{folder} holds other files or another dataset; choose a new folder")
    return True


def _is_up_to_date(path: Path) -> bool:
    try:
        parquet.require_intact(path, path.read_bytes())
    except FileNotFoundError:
        return False
    except DataError:
        if parquet.is_broken(path):
            return False
        raise FileExistsError(
            f"{path} has been edited. To have it written again, move it out of the dataset first."
        ) from None
    return parquet.version_of(path) == FORMAT_VERSION


def _require_room(folder: Path, rows: int, max_rows: int, size: str) -> None:
    advice = "Narrow them with start=, or count them without rows with ttt.by_outcome(rules)."
    if rows > max_rows:
        raise TooLargeError(f"{size}, are more than max_rows={max_rows:,}. {advice}")
    free = shutil.disk_usage(next(path for path in folder.parents if path.exists())).free
    written = sum(path.stat().st_size for path in folder.rglob("*.parquet"))
    if rows * BYTES_PER_ROW - written > free:
        raise TooLargeError(f"{size}, do not fit in the {_megabytes(free)} free. {advice}")


def _megabytes(size: int) -> str:
    return f"{size / 1e6:,.0f} MB" if size >= 1e7 else f"{size / 1e6:.1f} MB"

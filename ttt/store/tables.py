"""Saving and loading the games and positions tables."""

from contextlib import suppress
from pathlib import Path
from warnings import warn

import pandas as pd

from ttt.board import Board
from ttt.errors import DataError
from ttt.games import count_games, generate_games
from ttt.positions import generate_positions
from ttt.rules import STANDARD, Rules, RulesLike, as_rules
from ttt.schema.columns import label, require_columns
from ttt.schema.fit import rules_of
from ttt.sizes import by_ply
from ttt.store import parquet
from ttt.store.files import PathLike, data_folder, not_ours, write_atomically
from ttt.store.migration import migrated

_REQUIRED_COLUMNS = {"games": ("move_1", "outcome"), "positions": ("board", "value")}


def save_games(games: pd.DataFrame, path: PathLike, *, force: bool = False) -> Path:
    """Write a games table as parquet, whole or not at all, and return its path.

    - `games`: any games table. Your own columns and `attrs` are saved with it.
    - `force`: replace a file that ttt did not write.

    >>> path = ttt.save_games(ttt.generate_games(start=[4]), "centre.parquet")
    >>> len(ttt.load_games(path))
    25872
    """
    return _save("games", games, path, force)


def save_positions(positions: pd.DataFrame, path: PathLike, *, force: bool = False) -> Path:
    """Write a positions table, as `save_games` does games.

    >>> ttt.save_positions(ttt.generate_positions("2x2k2"), "tiny.parquet").name
    'tiny.parquet'
    """
    return _save("positions", positions, path, force)


def load_games(path: PathLike | None = None, rules: RulesLike | None = None) -> pd.DataFrame:
    """Read a games table, and check that the file is undamaged.

    - `path`: a file that `save_games` wrote. By default the data folder's, built if missing.
    - `rules`: which of the data folder's tables; or, with `path`, the rules that it must have.

    >>> ttt.load_games().shape
    (255168, 18)
    """
    return _load("games", path, rules)


def load_positions(path: PathLike | None = None, rules: RulesLike | None = None) -> pd.DataFrame:
    """Read a positions table, as `load_games` does games.

    >>> ttt.load_positions()["value"].value_counts().to_dict()
    {1: 2936, -1: 1474, 0: 1068}
    """
    return _load("positions", path, rules)


def file_name(kind: str, rules: Rules) -> str:
    return f"{kind}.parquet" if rules == STANDARD else f"{kind}-{rules}.parquet"


def require_replaceable(path: Path, table: pd.DataFrame) -> None:
    """Refuse to generate `table` over somebody else's file, or over a table that the user saved."""
    _require_ours(path)
    with suppress(DataError, FileNotFoundError):  # a damaged file of ours holds nothing to lose
        if not _are_same(migrated(parquet.read_frame(path)), table):
            raise FileExistsError(
                f"{path} holds a table of your own. Choose another place, or use --force."
            )


def _require_ours(path: Path) -> None:
    if path.is_file() and not parquet.is_ours(path):
        raise not_ours(path)


def _rows_in_all(kind: str, rules: Rules) -> int:
    if kind == "games":
        return count_games(Board(rules=rules))
    return int(by_ply(rules)["positions"].sum())


def _save(kind: str, table: pd.DataFrame, path: PathLike, force: bool) -> Path:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"{kind} must be a DataFrame, not a {type(table).__name__}")
    require_columns(table, *_REQUIRED_COLUMNS[kind])
    path = Path(path).expanduser()
    if not force:
        _require_ours(path)
    table = label(table.copy(deep=False), kind, rules_of(table))
    table.attrs = parquet.storable(table.attrs)
    # The bytes vary with the pyarrow version; leaving an equal file alone keeps a checkout clean.
    with suppress(DataError, OSError):
        if _are_same(parquet.read_frame(path), table):
            return path
    write_atomically(path, parquet.encode_frame(table))
    return path


def _are_same(one: pd.DataFrame, other: pd.DataFrame) -> bool:
    """`equals` overlooks names, attrs, the index's type and the order of categories."""

    def trimmings(table: pd.DataFrame) -> list[object]:
        dtypes = [table.index.dtype, *table.dtypes]
        categories = [list(getattr(dtype, "categories", ())) for dtype in dtypes]
        return [table.attrs, table.index.names, table.columns.names, dtypes, categories]

    return trimmings(one) == trimmings(other) and one.equals(other)


def _load(kind: str, path: PathLike | None, rules: RulesLike | None) -> pd.DataFrame:
    wanted = None if rules is None else as_rules(rules)
    if path is not None:
        return _read(kind, Path(path).expanduser(), wanted)
    wanted = wanted or STANDARD
    path = data_folder() / file_name(kind, wanted)
    if not path.exists():
        table = generate_games(wanted) if kind == "games" else generate_positions(wanted)
        with suppress(OSError):  # a read-only folder only costs building it again
            _save(kind, table, path, force=False)
        return table
    table = _read(kind, path, wanted)
    rows = _rows_in_all(kind, wanted)
    if len(table) != rows:
        warn(f"{path} holds {len(table):,} rows, not all {rows:,} {kind}", stacklevel=3)
    return table


def _read(kind: str, path: Path, wanted: Rules | None) -> pd.DataFrame:
    if path.is_dir():
        raise DataError(f"{path} is a folder. Query a partitioned dataset with DuckDB or pyarrow.")
    try:
        table = parquet.read_frame(path)
    except DataError as error:
        rules = wanted or STANDARD
        flag = "" if rules == STANDARD else f" --rules {rules}"
        raise DataError(
            f"{error} If it should hold all the {kind} of {rules}, rebuild it: in the data folder "
            f"with `ttt generate --force{flag}`, elsewhere with "
            f"ttt.save_{kind}(ttt.generate_{kind}('{rules}'), path, force=True)."
        ) from None
    found_kind = table.attrs["table"]
    found_rules = as_rules(table.attrs["rules"])
    wanted = wanted or found_rules
    if found_kind != kind or found_rules != wanted:
        raise DataError(
            f"{path} holds the {found_kind} of {found_rules}, not the {kind} of {wanted}."
        )
    return migrated(table)

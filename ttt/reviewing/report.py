"""The review of a file: as tables, as text, as HTML and as exported figures."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from inspect import signature
from itertools import repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings, warn

import numpy as np
import pandas as pd

from ttt import players
from ttt.board import Board
from ttt.engine.bitboards import is_small, require_small
from ttt.engine.dense import MAX_EMPTY_CELLS
from ttt.engine.resolver import rules_of
from ttt.engine.schema import require_columns
from ttt.errors import DataError, NotationError, Refusal, TooLargeError, require_choice
from ttt.matches import odds
from ttt.moves import list_moves
from ttt.output.files import PathLike, write_outputs
from ttt.output.markup import render
from ttt.output.spreadsheet import csv_bytes
from ttt.output.wording import left_out_words, printable
from ttt.readers import BoardsRead, GamesRead, read_boards, read_games
from ttt.readers.columns import NothingFound
from ttt.readers.containers import attrs_of
from ttt.readers.rows import Doubt, doubt
from ttt.reviewing.labels import wrong_best_moves, wrong_results
from ttt.rules import OUTCOME_OF_VALUE, OUTCOMES, SIDES, Rules
from ttt.tables import by_outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHOWN = 10
_BEST_MOVE_OPTIONS = {"base": None, "letters": "columns", "padding": ()}
_ONLY_FOR = {"games": {"game"}, "boards": {"marks", "turn"}}  # options that settle the kind


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """What `ttt.review` returns. `table` holds the games or the boards, as `kind` says."""

    kind: str
    table: pd.DataFrame
    rejected: pd.DataFrame
    wrong: pd.DataFrame
    format: str
    by: str | None
    doubt: str = ""  # why the file has probably been misread, if it has

    @property
    def passed(self) -> bool:
        """Whether no row is rejected or wrongly labelled. Bad play is no fault of the file."""
        return self.rejected.empty and self.wrong.empty

    @cached_property
    def moves(self) -> pd.DataFrame:
        """Every move, as `ttt.list_moves` gives it."""
        with catch_warnings(action="ignore"):  # of repeated labels, which a review never goes by
            return list_moves(self._games)

    @cached_property
    def mistakes(self) -> pd.DataFrame:
        """Each different mistake, the most common first."""
        errors = self._judged_moves.loc[lambda moves: moves["cost"] > 0].astype({"board": "str"})
        table = errors.groupby(["board", "move"], as_index=False).agg(
            side=("side", "first"),
            cost=("cost", "first"),
            better_moves=("better_moves", "first"),
            times=("cost", "size"),
        )
        return table.sort_values("times", ascending=False, kind="stable", ignore_index=True)

    @property
    def openings(self) -> pd.DataFrame:
        """How often each opening is played, beside random and perfect play."""
        rules = rules_of(self._games)
        columns = {
            "these games": self._games["opening"].astype(str).value_counts(normalize=True),
            "random play": _opening_chances(players.random, rules),
        }
        if is_small(rules):
            columns["perfect play"] = _opening_chances(players.perfect, rules)
        openings = list(dict.fromkeys(rules.openings))
        return pd.DataFrame(columns).reindex(openings).fillna(0).rename_axis("opening")

    @property
    def outcomes(self) -> pd.DataFrame:
        """Shares of outcomes beside random and perfect play; for boards, counts by result."""
        if self.kind == "games":
            return outcomes_compared(self.table)
        result = self.table["value"].map(OUTCOME_OF_VALUE)
        state = np.where(self.table["outcome"].isna(), "going on, with perfect play", "finished")
        counts = pd.crosstab(state, result).reindex(columns=list(OUTCOMES), fill_value=0)
        return counts.rename_axis(index="boards", columns=None)

    def accuracy(self, by: str | None = None) -> pd.DataFrame:
        """The share of moves that kept the value, for each value of the column `by`."""
        return accuracy_by(self._games, self._judged_moves, _column(self.table, by or self.by))

    def figure(self, name: str, style: str = "report", **look: Any) -> "Figure":
        """Draw "outcomes", or for games also "openings", "mistakes" or "accuracy"."""
        from ttt.reviewing.pictures import draw

        return draw(self, name, style, look)

    def export(
        self, out: PathLike, *, style: str = "report", force: bool = False, **look: Any
    ) -> Path:
        """Write the figures, the tables as CSV and a page that shows them. Returns the page."""
        from ttt.reviewing.pictures import exported

        folder = Path(out).expanduser()
        tables = {self.kind: self.table, "rejected": self.rejected, "wrong": self.wrong}
        if self.kind == "games":
            tables["moves"] = self.moves
        if self.kind == "games" and self._is_solved:
            tables |= {"all-mistakes": self.mistakes, "all-accuracy": self.accuracy()}
        files = {folder / f"{name}.csv": csv_bytes(table) for name, table in tables.items()}
        intro = render("review.html", **self._page(), links=[path.name for path in files])
        write_outputs(files | exported(self, folder, style, look, intro), force)
        return folder / "index.html"

    @property
    def _games(self) -> pd.DataFrame:
        if self.kind != "games":
            raise ValueError("this is a review of boards, which have no moves")
        return self.table

    @cached_property
    def _is_solved(self) -> bool:
        return is_small(rules_of(self.table))

    @property
    def _judged_moves(self) -> pd.DataFrame:
        require_small(rules_of(self.table))
        return self.moves

    def _headline(self) -> str:
        text = f"{len(self.table):,} {self.kind} kept, {len(self.rejected):,} rejected"
        unfinished = int(self.table["outcome"].isna().sum()) if self.kind == "games" else 0
        text += f"; {left_out_words(unfinished)} of the outcomes." if unfinished else "."
        return f"{self.doubt}\n{text}".lstrip()

    def _sections(self) -> list[tuple[str, pd.DataFrame]]:
        tables = {"Rejected rows": self.rejected, "Wrong labels": self.wrong}
        tables["Outcomes"] = self.outcomes.reset_index()
        if self.kind == "games" and len(self.table):
            tables["Openings"] = self.openings.reset_index()
        if "Openings" in tables and self._is_solved:
            tables["Most common mistakes"] = self.mistakes
            accuracy = self.accuracy().reset_index(allow_duplicates=True)
            tables["Accuracy (moves that kept the value)"] = accuracy
        sections = []
        for name, table in tables.items():
            most = 5 * SHOWN if name.startswith("Accuracy") else SHOWN
            if len(table) > most:
                sections.append((f"{name} ({most} of {len(table):,})", table.head(most)))
            elif len(table):
                sections.append((name, table))
        return sections

    def _page(self) -> dict[str, Any]:
        rules = rules_of(self.table)
        return {"report": self, "board_of": lambda text: Board(text, rules)}

    def __repr__(self) -> str:
        parts = [f"{self._headline()}\n{self.format}"]
        for heading, table in self._sections():
            text = table.to_string(index=False, float_format="{:.1%}".format, max_colwidth=110)
            parts.append(f"{heading}\n{text}")
        return printable("\n\n".join(parts))

    def _repr_html_(self) -> str:
        return render("review.html", **self._page(), links=[])


def review(
    source: PathLike | pd.DataFrame | GamesRead | BoardsRead,
    *,
    by: str | None = None,
    result: str | None = None,
    labels: Mapping[Any, str] | None = None,
    best_move: str | None = None,
    kind: str | None = None,
    **options: Any,
) -> Review:
    """Review a file, a table, or what `read_games` or `read_boards` returned.

    - `by`: the column to group accuracy by.
    - `result`, `best_move`: columns of yours to check.
    - `labels`: maps your results to "X", "O" and "draw".
    - `kind`: "games" or "boards", if the file could be either.
    - `options`: those of the reader.

    >>> log = pd.DataFrame({"moves": ["0 1 3 2 6", "0 3 1 4 2"], "winner": ["O", "X"]})
    >>> found = ttt.review(log, result="winner")
    >>> found.moves["cost"][:5].tolist(), found.wrong["right"].tolist()
    ([0, 1, 0, 0, 0], ['X'])
    """
    require_choice("kind", kind, (None, "games", "boards"))
    if labels is not None and result is None:
        raise Refusal(
            "labels say what a column's results mean: name that column with result=",
            options={"result": ()},
        )
    with catch_warnings(action="ignore", category=Doubt):  # either reader may be the wrong one
        read = _read(source, kind, options)
    if words := read.doubt:
        warn(words, Doubt, stacklevel=2)
    is_games = isinstance(read, GamesRead)
    table = read.games if isinstance(read, GamesRead) else read.boards
    checks, cures = {}, {}
    if name := _column(table, result):
        began = table["began"] if read.first == "either" else pd.Series(read.first, table.index)
        checks[name] = wrong_results(table[name], table["outcome"], labels, began)
        cures[name] = ["labels", "first"]
    if name := _column(table, best_move):
        boards = table["final_board" if is_games else "board"]
        notation = _BEST_MOVE_OPTIONS | {"base": getattr(read, "base", None)} | options
        checks[name] = wrong_best_moves(table[name], boards, rules_of(table), notation)
        cures[name] = [*_BEST_MOVE_OPTIONS, *([] if is_games else ["turn", "marks"])]
    wrong: list[tuple[Any, ...]] = []
    for name, (rows, right, _) in checks.items():
        wrong += zip(read.lines[rows], repeat(name), table[name][rows].astype(str), right)
        if 2 * rows.sum() > len(rows) and not words:
            words = doubt(f"most of {name!r} is called wrong", *cures[name])
    return Review(
        "games" if is_games else "boards",
        table,
        read.rejected,
        pd.DataFrame(wrong, columns=["line", "column", "claimed", "right"]).astype({"line": int}),
        " ".join([read.format, *(reading for *_, reading in checks.values())]),
        _column(table, by),
        words,
    )


def _column(table: pd.DataFrame, name: str | None) -> str | None:
    """The column that the user means: their own, even where ours has taken its name."""
    if name is None:
        return None
    # Their columns come last, so searching from the end finds theirs before ours.
    wanted = (name.lower(), f"file_{name}".lower())
    matches = [column for column in table.columns[::-1] if str(column).lower() in wanted]
    found: str = [*matches, name][0]
    require_columns(table, found)
    return found


def _read(source: Any, kind: str | None, options: dict[str, Any]) -> GamesRead | BoardsRead:
    if isinstance(source, GamesRead | BoardsRead):
        if unused := options.keys() - _BEST_MOVE_OPTIONS.keys():
            raise ValueError(f"these have already been read, so give {min(unused)}= to the reader")
        return source
    if kind == "boards" or attrs_of(source).get("table") != "games":
        return _read_either(source, kind, options)
    if not isinstance(source, pd.DataFrame):
        return _read_either(source, "games", options)
    if source.empty:
        nothing = pd.DataFrame(columns=["line", "text", "reason"])
        return GamesRead(source, nothing, "A games table with no rows.", np.arange(0))
    read = _read_either(source, "games", options)
    assert isinstance(read, GamesRead)
    return replace(read, games=read.games.set_axis(source.index[read.lines - 1]))


def _read_either(source: Any, kind: str | None, options: dict[str, Any]) -> GamesRead | BoardsRead:
    readers: dict[str, Any] = {"games": read_games, "boards": read_boards}
    known = {name for reader in readers.values() for name in signature(reader).parameters}
    if unknown := options.keys() - known:
        raise TypeError(f"review() has no option {min(unknown)!r}")
    if all(options.keys() & names for names in _ONLY_FOR.values()):
        raise ValueError("game= is for a file of games, and marks= and turn= for one of boards")
    kinds = [kind] if kind else [name for name in readers if options.keys() & _ONLY_FOR[name]]
    reads, errors = list[Any](), list[Refusal]()
    for name in kinds or readers:
        taken = options.keys() & signature(readers[name]).parameters
        try:
            reads.append(read := readers[name](source, **{each: options[each] for each in taken}))
        except (NothingFound, NotationError, TooLargeError) as error:
            if isinstance(error, TooLargeError) and not (reads or errors):  # not just for boards
                raise
            errors.append(error)
            continue
        # Boards of 0, 1 and 2 also read as games, but as games that are illegal or unfinished.
        if not read.doubt and (name == "boards" or read.games["outcome"].notna().any()):
            return read  # type: ignore[no-any-return]
    questions = [error for error in errors if isinstance(error, NotationError)]
    if questions and not any(len(read.lines) for read in reads):
        raise questions[-1]
    if not reads:
        wanted = " games in " if kinds else " games or boards in "
        raise DataError(str(errors[0]).replace(" games in ", wanted, 1), options=errors[0].options)
    return max(reads, key=lambda read: len(read.lines))  # type: ignore[no-any-return]


def accuracy_by(games: pd.DataFrame, moves: pd.DataFrame, by: str | None) -> pd.DataFrame:
    """The share of moves that kept the value: of both sides, then of each."""
    keys = pd.Series("all", games.index) if by is None else games[by]
    keys = keys.map(str) if keys.dtype == object else keys  # JSON fields may be lists
    codes, groups = pd.factorize(keys, use_na_sentinel=False)
    group = codes.repeat(games["length"].to_numpy())
    sound = (moves["cost"] == 0).astype(float)
    table = pd.DataFrame({"games": np.bincount(codes, minlength=len(groups))})
    table["moves"] = sound.groupby(group).size()
    table["mistakes"] = (1 - sound).groupby(group).sum().astype(int)
    table["accuracy"] = sound.groupby(group).mean()
    for side in SIDES:
        table[f"{side.lower()}_accuracy"] = sound.where(moves["side"] == side).groupby(group).mean()
    table.index = pd.Index(groups, name="group" if by in (None, *table) else by)
    is_numeric = pd.api.types.is_numeric_dtype(table.index)
    return table.sort_index(key=None if is_numeric else lambda names: names.astype(str))


def outcomes_compared(games: pd.DataFrame) -> pd.DataFrame:
    rules, own = rules_of(games), by_outcome(games, normalize=True)
    rows: dict[str, Any] = {"these games": own.to_numpy()}
    if rules.cells <= MAX_EMPTY_CELLS:
        rows["random play"] = by_outcome(rules, "probability").to_numpy()
    if is_small(rules):
        perfect = odds(players.perfect, players.perfect, rules=rules)
        rows["perfect play"] = [float(chance) for chance in perfect.values()]
    table = pd.DataFrame.from_dict(rows, "index", columns=list(OUTCOMES)).rename_axis("play")
    table.attrs = own.attrs
    return table


def _opening_chances(player: Any, rules: Rules) -> "pd.Series[float]":
    chances = pd.Series(player(Board(rules=rules)))
    return chances.groupby(lambda cell: rules.openings[cell]).sum().astype(float)

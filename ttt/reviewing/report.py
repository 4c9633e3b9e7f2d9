"""What a review has found, as tables."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from ttt import players
from ttt.board import Board
from ttt.engine.bitboards import Array, is_small, require_small
from ttt.engine.dense import MAX_EMPTY_CELLS
from ttt.engine.resolver import rules_of
from ttt.engine.schema import same_for_all
from ttt.errors import Refusal
from ttt.matches import odds
from ttt.moves import list_moves
from ttt.output.files import PathLike, write_outputs
from ttt.output.spreadsheet import csv_bytes
from ttt.readers import BoardsRead, GamesRead
from ttt.reviewing import page
from ttt.reviewing.columns import column_named, with_keys
from ttt.reviewing.people import HOW_TO_NAME, People, accuracy_of, in_order, results_of
from ttt.rules import OUTCOME_OF_VALUE, OUTCOMES, Rules
from ttt.tables import by_outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Review:
    """What `ttt.review` returns. `table` holds the games or the boards, as `kind` says.

    - `rejected`, `format`: as from the reader.
    - `moves`: the table of `ttt.list_moves`, with each move's `player`.
    - `players`: each player's games, wins, draws, losses, moves, mistakes and accuracy.
    - `mistakes`: the different mistakes, with the commonest first.
    - `openings`, `outcomes`: your games beside random and perfect play.
    - `wrong`, `not_understood`: the rows whose result or best move is wrong, or says something
      unknown.

    The exported CSVs join on `line`, on `player`, and on `board` with `move`. In them, text that a
    spreadsheet would run as a formula starts with an apostrophe.
    """

    read: GamesRead | BoardsRead
    wrong: pd.DataFrame
    not_understood: pd.DataFrame
    format: str
    by: str | None  # the column that groups games, whoever played them
    people: People | None

    @property
    def kind(self) -> str:
        return "games" if isinstance(self.read, GamesRead) else "boards"

    @property
    def table(self) -> pd.DataFrame:
        return self.read.games if isinstance(self.read, GamesRead) else self.read.boards

    @property
    def rejected(self) -> pd.DataFrame:
        return self.read.rejected

    @property
    def passed(self) -> bool:
        """Whether no row is rejected or wrongly labelled. Bad play is no fault of the file."""
        return self.rejected.empty and self.wrong.empty

    @cached_property
    def rules(self) -> Rules:
        return rules_of(self.table)

    @cached_property
    def moves(self) -> pd.DataFrame:
        """Every move, as `ttt.list_moves` gives it, with its `player` where that is known."""
        with catch_warnings(action="ignore"):  # of repeated labels, which a review never goes by
            moves = list_moves(self._games)
        if self.people is None:
            return moves.assign(player=pd.Series(same_for_all(None, len(moves))))
        names = pd.array(self.people.names.to_list())
        return moves.assign(player=names.take(self.people.of_moves, allow_fill=True))

    @cached_property
    def players(self) -> pd.DataFrame:
        """Each player's games and results, and the accuracy of their own moves."""
        if self.people is None:
            raise Refusal(f"this review does not know who made the moves. {HOW_TO_NAME}")
        results = results_of(self.people, self._games)
        if not is_small(self.rules):
            return results
        return results.join(self._accuracy_of_people()[["moves", "mistakes", "accuracy"]])

    @cached_property
    def mistakes(self) -> pd.DataFrame:
        """Each different mistake, the most common first."""
        moves = self._judged_moves
        errors = moves[moves["cost"] > 0].astype({"board": "str"})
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
        columns = {
            "these games": self._games["opening"].astype(str).value_counts(normalize=True),
            "random play": _opening_chances(players.random, self.rules),
        }
        if is_small(self.rules):
            columns["perfect play"] = _opening_chances(players.perfect, self.rules)
        openings = list(dict.fromkeys(self.rules.openings))
        return pd.DataFrame(columns).reindex(openings).fillna(0).rename_axis("opening")

    @property
    def outcomes(self) -> pd.DataFrame:
        """Shares of outcomes beside random and perfect play; for boards, counts by result."""
        if self.kind == "games":
            return _outcomes_compared(self.table, self.rules)
        result = self.table["value"].map(OUTCOME_OF_VALUE)
        state = np.where(self.table["outcome"].isna(), "going on, with perfect play", "finished")
        counts = pd.crosstab(state, result).reindex(columns=list(OUTCOMES), fill_value=0)
        return counts.rename_axis(index="boards", columns=None)

    def accuracy(self, by: str | None = None) -> pd.DataFrame:
        """The share of moves that kept the value: of both sides, then of each.

        There is a row for each player, with their own moves. If the players are not known, or
        `by` names another column, there is a row for each group of games, with all their moves.
        """
        by = self.by if by is None else column_named(self._games, by)
        if self.people is not None and by in (None, self.people.column):
            return self._accuracy_of_people()
        groups, names = self.groups(by)
        table = accuracy_of(self._judged_moves, groups.repeat(self._games["length"]), names)
        table.insert(0, "games", np.bincount(groups, minlength=len(names)))
        return table.rename_axis("group" if by in (None, *table) else by)

    def groups(self, by: str | None) -> tuple[Array, "pd.Index[Any]"]:
        """Each game's place among the different values of a column, and those values."""
        if by is None:
            return np.zeros(len(self._games), int), pd.Index(["all"])
        places, names = in_order(self._games[by])
        if (places < 0).any():  # those with no value are a group too, the last
            return places % (len(names) + 1), pd.Index(pd.array([*names, None]))
        return places, names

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
        files = {folder / f"{name}.csv": csv_bytes(table) for name, table in self._tables().items()}
        intro = page.as_html(self, links=[path.name for path in files])
        write_outputs(files | exported(self, folder, style, look, intro), force)
        return folder / "index.html"

    def _tables(self) -> dict[str, pd.DataFrame]:
        """They join on `line`, on `player`, and on `board` and `move`."""
        tables = {}
        if self.kind == "boards":
            tables["boards"] = with_keys(self.table, line=self.read.lines)
        else:
            lines = self.read.lines
            tables["games"] = with_keys(self.table, game=self.table.index.to_list(), line=lines)
            tables["moves"] = moves = with_keys(self.moves, line=lines.repeat(self.table["length"]))
            if self.people is not None:
                tables["players"] = self.players
            if is_small(self.rules):
                tables["each-mistake"] = moves[moves["cost"] > 0].reset_index(drop=True)
                tables["all-mistakes"] = self.mistakes
                tables["all-accuracy"] = self.accuracy()
        labels = {"wrong": self.wrong, "not-understood": self.not_understood}
        return tables | {"rejected": self.rejected} | labels

    def _accuracy_of_people(self) -> pd.DataFrame:
        assert self.people is not None
        table = accuracy_of(self._judged_moves, self.people.of_moves, self.people.names)
        table.insert(0, "games", results_of(self.people, self._games)["games"])
        return table

    @property
    def _games(self) -> pd.DataFrame:
        if self.kind != "games":
            raise ValueError("this is a review of boards, which have no moves")
        return self.table

    @property
    def _judged_moves(self) -> pd.DataFrame:
        require_small(self.rules)
        return self.moves

    def __repr__(self) -> str:
        return page.as_text(self)

    def _repr_html_(self) -> str:
        return page.as_html(self, links=[])


def _outcomes_compared(games: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    own = by_outcome(games, normalize=True)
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

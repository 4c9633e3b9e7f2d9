"""What a review has found, as tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from warnings import catch_warnings

import numpy as np
import pandas as pd

from ttt import players
from ttt.board import Board
from ttt.engine.bitboards import Array, is_small, require_small
from ttt.engine.dense import MAX_EMPTY_CELLS
from ttt.errors import Refusal
from ttt.moves import list_moves
from ttt.players.matches import odds
from ttt.readers import BoardsRead, GamesRead
from ttt.reviewing.columns import column_named
from ttt.reviewing.people import HOW_TO_NAME, People, accuracy_of, in_order, results_of
from ttt.rules import OUTCOME_OF_VALUE, OUTCOMES, Rules
from ttt.schema.columns import same_for_all
from ttt.schema.fit import rules_of
from ttt.summaries import by_outcome


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """The tables of a review. `page` puts them into words, and `pictures` draws them."""

    read: GamesRead | BoardsRead
    wrong: pd.DataFrame
    not_understood: pd.DataFrame
    format: str
    by: str | None  # the column that groups games, whoever played them
    people: People | None  # who made each move, if that is known

    @property
    def kind(self) -> str:
        """Either "games" or "boards"."""
        return "games" if isinstance(self.read, GamesRead) else "boards"

    @property
    def table(self) -> pd.DataFrame:
        """The games or the boards that were kept."""
        return self.read.games if isinstance(self.read, GamesRead) else self.read.boards

    @property
    def rejected(self) -> pd.DataFrame:
        """Each bad row's line, text and reason."""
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

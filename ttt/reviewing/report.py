"""A review as its user has it: the findings, with ways to show them and to export them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ttt.engine.bitboards import is_small
from ttt.reviewing import page
from ttt.reviewing.columns import with_keys
from ttt.reviewing.findings import Findings
from ttt.store.files import PathLike, write_outputs
from ttt.store.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Review(Findings):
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

    def figure(self, name: str, style: str = "report", **look: Any) -> "Figure":
        """Draw "outcomes", or for games also "openings", "mistakes" or "accuracy"."""
        from ttt.reviewing.pictures import draw  # matplotlib is slow to load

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

    def __repr__(self) -> str:
        return page.as_text(self)

    def _repr_html_(self) -> str:
        return page.as_html(self, links=[])

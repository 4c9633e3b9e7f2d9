"""The figures of a review."""

from pathlib import Path
from typing import Protocol

import pandas as pd
from matplotlib.figure import Figure

from ttt import plots
from ttt.board import Board
from ttt.engine.schema import rules_of
from ttt.errors import require_choice
from ttt.figures.catalogue import Entry, files_of, index_page
from ttt.figures.saving import FORMATS
from ttt.output.wording import cell_words
from ttt.plots import styles

MOST_BOARDS = 6
MOST_GROUPS = 15


class Reviewed(Protocol):
    """What the figures need of a Review."""

    @property
    def kind(self) -> str: ...
    @property
    def table(self) -> pd.DataFrame: ...
    @property
    def outcomes(self) -> pd.DataFrame: ...
    @property
    def openings(self) -> pd.DataFrame: ...
    @property
    def mistakes(self) -> pd.DataFrame: ...
    @property
    def by(self) -> str | None: ...
    def accuracy(self) -> pd.DataFrame: ...


def draw(review: Reviewed, name: str, style: str) -> Figure:
    entries = _entries(review)
    require_choice("name", name, entries)
    with styles.style(style) as chosen:
        return entries[name].draw(chosen)


def exported(review: Reviewed, folder: Path, style: str, intro: str) -> dict[Path, bytes]:
    entries = _entries(review)
    files = files_of(entries, folder, list(FORMATS), style)
    return files | {folder / "index.html": index_page("Review", entries, set(files), intro)}


def _entries(review: Reviewed) -> dict[str, Entry]:
    def outcomes(fig: Figure) -> None:
        plots.shares(review.outcomes, ax=fig.subplots())

    def openings(fig: Figure) -> None:
        plots.bars(review.openings, unit="share of first moves", ax=fig.subplots())

    def mistakes(fig: Figure) -> None:
        rows = review.mistakes.head(MOST_BOARDS).to_dict("records")
        plots.boards(
            [Board(row["board"], rules_of(review.table)).play(row["move"]) for row in rows],
            captions=[
                f"{row['times']:,} × cell {row['move']}\nbetter: {_few(row['better_moves'])}"
                for row in rows
            ],
            highlights=[[row["move"]] for row in rows],
            ax=fig.subplots(),
        )

    def accuracy(fig: Figure) -> None:
        busiest = review.accuracy().nlargest(MOST_GROUPS, "games")["accuracy"]
        names = [" ".join(str(name).split()) for name in busiest.index]
        busiest.index = [name if len(name) < 22 else f"{name[:20]}…" for name in names]
        shown = busiest.rename_axis(review.by).sort_values(ascending=False, kind="stable")
        plots.ranking(shown, unit="moves that kept the value", ax=fig.subplots())

    if review.kind == "boards":
        return {
            "outcomes": Entry(
                "Results of the boards",
                "Finished boards by outcome, and the others by the result of perfect play.",
                outcomes,
                13,
            )
        }
    groups = min(len(review.accuracy()), MOST_GROUPS)
    return {
        "outcomes": Entry(
            "Outcomes, beside random and perfect play",
            "Shares of the finished games.",
            outcomes,
            15,
        ),
        "openings": Entry(
            "Openings, beside random and perfect play", "Shares of X's first moves.", openings
        ),
        "mistakes": Entry(
            "The most common mistakes" if len(review.mistakes) else "No move was a mistake",
            "The shaded move gave up value, as many times as shown.",
            mistakes,
            24,
        ),
        "accuracy": Entry(
            "Accuracy",
            f"Both sides' moves, in up to {MOST_GROUPS} groups with most games.",
            accuracy,
            7 + 1.7 * groups,
        ),
    }


def _few(moves: list[int]) -> str:
    return cell_words(moves[:4]).replace(" ", "") + ("…" if len(moves) > 4 else "")

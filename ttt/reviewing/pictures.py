"""The figures of a review."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure

from ttt import plots
from ttt.board import Board
from ttt.engine.resolver import rules_of
from ttt.errors import require_choice
from ttt.figures.gallery import Exhibit, index_page
from ttt.figures.restyling import Painting
from ttt.figures.saving import FORMATS, figure_files
from ttt.output.wording import cell_words
from ttt.plots import styles

if TYPE_CHECKING:
    from ttt.reviewing.report import Review

MOST_BOARDS = 6
MOST_GROUPS = 15


def draw(review: "Review", name: str, style: str, look: Any) -> Figure:
    paintings = _paintings(review)
    require_choice("name", name, paintings)
    with styles.style(style, **look) as chosen:
        return paintings[name].draw(chosen)


def exported(
    review: "Review", folder: Path, style: str, look: Any, intro: str
) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    exhibits = {}
    with styles.style(style, **look) as chosen:
        for name, painting in _paintings(review).items():
            exhibits[name] = Exhibit(*map(chosen.say_whole, (painting.title, painting.caption)))
            files |= figure_files(painting.draw(chosen), exhibits[name], folder / name, FORMATS)
    named = {path.name: content for path, content in files.items()}
    return files | {folder / "index.html": index_page("Review", exhibits, named, intro)}


def _paintings(review: "Review") -> dict[str, Painting]:
    def outcomes(fig: Figure) -> None:
        plots.shares(review.outcomes, ax=fig.subplots())

    def openings(fig: Figure) -> None:
        plots.bars(review.openings, unit="share of first moves", fmt=".1%", ax=fig.subplots())

    def mistakes(fig: Figure) -> None:
        rows = review.mistakes.head(MOST_BOARDS).to_dict("records")
        rules, marked = rules_of(review.table), [[row["move"]] for row in rows]
        boards = [Board(row["board"], rules).play(row["move"]) for row in rows]
        captions = [*map(_mistake_words, rows)]
        plots.boards(boards, captions=captions, highlights=marked, ax=fig.subplots())

    def accuracy(fig: Figure) -> None:
        busiest = review.accuracy().nlargest(MOST_GROUPS, "games")["accuracy"]
        names = [" ".join(str(name).split()) for name in busiest.index]
        busiest.index = [name if len(name) < 22 else f"{name[:20]}…" for name in names]
        shown = busiest.rename_axis(review.by).sort_values(ascending=False, kind="stable")
        plots.ranking(shown, unit="moves that kept the value", fmt=".1%", ax=fig.subplots())

    if review.kind == "boards":
        caption = "Finished boards by outcome, and the others by the result of perfect play."
        return {"outcomes": Painting("Results of the boards", caption, outcomes, 13)}
    beside = ", beside random and perfect play" if review._is_solved else ""
    paintings = {
        "outcomes": Painting(f"Outcomes{beside}", "Shares of the finished games.", outcomes, 15),
        "openings": Painting(f"Openings{beside}", "Shares of X's first moves.", openings),
    }
    if not review._is_solved:
        return paintings
    groups = min(len(review.accuracy()), MOST_GROUPS)
    title = "The most common mistakes" if len(review.mistakes) else "No move was a mistake"
    caption = "The shaded move gave up value, as many times as shown."
    paintings["mistakes"] = Painting(title, caption, mistakes, 24)
    caption = f"Both sides' moves, in up to {MOST_GROUPS} groups with most games."
    return paintings | {"accuracy": Painting("Accuracy", caption, accuracy, 7 + 1.7 * groups)}


def _mistake_words(row: Any) -> str:
    better = row["better_moves"]
    few = cell_words(better[:4]).replace(" ", "") + ("…" if len(better) > 4 else "")
    return f"{row['times']:,} × cell {row['move']}\nbetter: {few}"

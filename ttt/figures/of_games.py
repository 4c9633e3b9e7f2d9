"""Figures of every game: outcomes, first moves, winning lines and lengths."""

from functools import cache

import pandas as pd
from matplotlib.figure import Figure

from ttt import plots
from ttt.board import Board
from ttt.counts import census
from ttt.figures.catalogue import figure
from ttt.games import generate_games
from ttt.plots.canvas import OUTCOME_LABELS
from ttt.positions import solve
from ttt.rules import OUTCOME_OF_VALUE, STANDARD
from ttt.tables import by_first_move, by_length, by_outcome, by_winning_line

OPENINGS = {"corner": 0, "edge": 1, "centre": 4}
MEASURES = {"share of games": None, "random play": "probability"}
all_games = cache(generate_games)


@figure("X wins just over half of all games", height=22, column_height=20)
def outcomes(fig: Figure) -> None:
    """Every distinct game counted once, by its outcome. These are shares, not chances."""
    plots.outcomes(STANDARD, ax=fig.subplots())


@figure("How big is tic-tac-toe? It depends on what you count", height=21)
def counts(fig: Figure) -> None:
    """Nine sizes of the same game, from the nodes of its tree to its distinct final boards."""
    plots.ranking(census()["count"], unit="count", log=True, ax=fig.subplots())


@figure("X wins more games than O after every first move", height=26)
def first_move(fig: Figure) -> None:
    """Distinct games by X's first move and outcome. Cells run 0 to 8, left to right and top to
    bottom: 0, 2, 6 and 8 are the corners, and 4 is the centre."""
    plots.first_moves(STANDARD, ax=fig.subplots())


@figure("The centre gives X its highest share of wins", height=21, column_height=15.5)
def first_move_board(fig: Figure) -> None:
    """For X's first move in each cell, the share of the games from there that end each way."""
    table = by_first_move(STANDARD, normalize="index")
    for ax, (outcome, label) in zip(fig.subplots(1, 3), OUTCOME_LABELS.items(), strict=True):
        plots.cell_map(table[outcome], colour=outcome, limits=(0.1, 0.62), ax=ax).set_title(label)


@figure("A share of games is not a chance, and neither is perfect play", 27, column_height=29)
def three_measures(fig: Figure) -> None:
    """Outcomes after each opening: as a share of the distinct games, as a probability when both
    sides move at random, and when both play perfectly."""
    rows = {}
    for opening, cell in OPENINGS.items():
        board = Board().play(cell)
        for measure, weights in MEASURES.items():
            rows[opening, measure] = by_outcome(board, weights, normalize=True)  # type: ignore[arg-type]
        rows[opening, "perfect play"] = pd.Series({OUTCOME_OF_VALUE[solve(board).value]: 1.0})
    table = pd.DataFrame(rows).T[list(OUTCOME_LABELS)].fillna(0)
    plots.shares(table.rename_axis(["opening", "measure"]), ax=fig.subplots())


@figure("O's best chance is the centre, or a corner if X has taken it", 21, column_height=16.5)
def replies(fig: Figure) -> None:
    """O's probability of winning after each reply, when both sides then move at random."""
    for ax, (opening, cell) in zip(fig.subplots(1, 3), OPENINGS.items(), strict=True):
        board = Board().play(cell)
        chances = solve(board).moves["p_o"]
        plots.cell_map(chances, board=board, colour="O", limits=(0.1, 0.5), ax=ax)
        ax.set_title(f"X in the {opening}" if opening != "edge" else "X on the edge")


@figure("The diagonals end the most games", height=24)
def winning_lines(fig: Figure) -> None:
    """Games that end on each line, by winner. A game that completes two counts under both."""
    plots.winning_lines(STANDARD, ax=fig.subplots())


@figure("X most often wins on a line through its first move", height=22)
def lines_by_first_move(fig: Figure) -> None:
    """Games that X wins on each line, for each kind of first move."""
    table = pd.DataFrame(
        {
            f"{opening} ({cell})": by_winning_line(Board().play(cell))["X"]
            for opening, cell in OPENINGS.items()
        }
    )
    plots.heatmap(
        table.rename_axis(index=None, columns="X's first move"), colour="X", ax=fig.subplots()
    )


@figure("All lines are equal at move five; then the diagonals pull ahead", 22, column_height=21)
def lines_by_length(fig: Figure) -> None:
    """Games that end on each line at each length. X wins at odd lengths and O at even ones."""
    groups = all_games().groupby("length")
    table = pd.DataFrame({length: by_winning_line(games).sum(axis=1) for length, games in groups})
    plots.heatmap(table.rename_axis(index=None, columns="length (moves)"), ax=fig.subplots())


@figure("Crediting only the first line found invents a gap between rows and columns", 28)
def line_bias(fig: Figure) -> None:
    """Wins on each line when every completed line is credited, and when only the first in the
    order rows, columns, diagonals is."""
    first_found = all_games()["winning_line"].str.split(" + ", regex=False).str[0].value_counts()
    table = by_winning_line(STANDARD).sum(axis=1).to_frame("every line")
    table["first line only"] = first_found
    plots.bars(table.rename_axis(None), unit="games", ax=fig.subplots())


@figure("Half of all games go the full nine moves")
def lengths(fig: Figure) -> None:
    """Distinct games by their number of moves and their outcome."""
    plots.lengths(STANDARD, ax=fig.subplots())


@figure("Short games are few, but random play finds them often")
def length_chances(fig: Figure) -> None:
    """Each length's share of the distinct games, and its probability under random play."""
    table = {
        measure: by_length(STANDARD, weights, normalize=True).sum(axis=1)  # type: ignore[arg-type]
        for measure, weights in MEASURES.items()
    }
    plots.bars(pd.DataFrame(table).rename_axis("length (moves)"), ax=fig.subplots())


@figure("A centre opening ends the game soonest", height=13, column_height=12)
def lengths_by_opening(fig: Figure) -> None:
    """The probability of each length after each opening, when both sides move at random."""
    table = {
        opening: by_length(Board().play(cell), "probability").sum(axis=1)
        for opening, cell in OPENINGS.items()
    }
    plots.heatmap(pd.DataFrame(table).T.rename_axis(columns="length (moves)"), ax=fig.subplots())


@figure("Random play ends games sooner than the list of games suggests")
def still_going(fig: Figure) -> None:
    """How much is still going after each move: of the distinct games, and under random play."""
    moves = pd.RangeIndex(STANDARD.cells + 1, name="after move")
    ended = {
        measure: by_length(STANDARD, weights, normalize=True).sum(axis=1)  # type: ignore[arg-type]
        for measure, weights in MEASURES.items()
    }
    going = (1 - pd.DataFrame(ended).reindex(moves, fill_value=0).cumsum()).round(12).abs()
    plots.lines(going, unit="still going", ax=fig.subplots())

"""Figures of other boards and of misère, all counted on the graph."""

import pandas as pd
from matplotlib.figure import Figure

from ttt import plots
from ttt.board import Board
from ttt.counts import by_ply
from ttt.figures.catalogue import figure
from ttt.tables import by_first_move, by_outcome

BOARDS = ("2x2k2", "3x3k3", "3x4k3", "4x4k3", "4x4k4")


@figure("Games multiply far faster than positions", height=26)
def board_growth(fig: Figure) -> None:
    """Distinct games and distinct positions on each board. 3x4k3 means three rows, four columns
    and three in a line."""
    sizes = {
        "games": {rules: by_outcome(rules).sum() for rules in BOARDS},
        "positions": {rules: by_ply(rules)["positions"].sum() for rules in BOARDS},
    }
    plots.lines(
        pd.DataFrame(sizes).rename_axis("rules"),
        unit="count (log scale)",
        log=True,
        ax=fig.subplots(),
    )


@figure("X's edge fades when the line grows with the board", height=16)
def first_player_edge(fig: Figure) -> None:
    """The probability of each outcome on each board, when both sides move at random."""
    table = pd.DataFrame({rules: by_outcome(rules, "probability") for rules in BOARDS}).T
    plots.shares(table.rename_axis("rules"), ax=fig.subplots())


@figure("On 4x4, the cells on a diagonal are the best openings", height=22)
def first_move_4x4(fig: Figure) -> None:
    """X's probability of winning 4x4k4 after each first move, when both sides move at random."""
    chances = by_first_move("4x4k4", "probability", normalize="index")["X"]
    plots.cell_map(chances, colour="X", limits=(0.2, 0.4), ax=fig.subplots())


@figure("On 4x4 too, the diagonals end the most games", height=22)
def winning_lines_4x4(fig: Figure) -> None:
    """The probability that a game of 4x4k4 ends on each line, when both sides move at random."""
    plots.winning_lines("4x4k4", weights="probability", ax=fig.subplots())


@figure("A random game of 4x4 often fills the board")
def lengths_4x4(fig: Figure) -> None:
    """The probability of each length and outcome on 4x4k4, when both sides move at random."""
    plots.lengths("4x4k4", weights="probability", ax=fig.subplots())


@figure("On 3x4, two openings lose and the rest win", height=18)
def openings_3x4(fig: Figure) -> None:
    """The result of perfect play on 3x4k3 after each first move, and in how many plies."""
    plots.move_map(Board(rules="3x4k3"), ax=fig.subplots())


@figure("In misère, only the centre holds the draw", height=18)
def openings_misere(fig: Figure) -> None:
    """The result of perfect play after each first move, when completing a line loses."""
    plots.move_map(Board(rules="3x3k3-misere"), ax=fig.subplots())

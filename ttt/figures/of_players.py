"""Figures of players meeting: the best opening, the round robin, simulation and the fork."""

from fractions import Fraction
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from ttt import players, plots
from ttt.figures.catalogue import figure
from ttt.figures.of_games import OPENINGS
from ttt.matches import best_response, odds, simulate
from ttt.palette import INK
from ttt.players.answers import Player
from ttt.plots.canvas import legend_above, small
from ttt.rules import STANDARD
from ttt.tables import by_first_move


def _wins(x: Player, o: Player) -> "pd.Series[float]":
    chances = {cell: float(odds(x, o, start=[cell])["X"]) for cell in OPENINGS.values()}
    return pd.Series([chances[OPENINGS[opening]] for opening in STANDARD.openings], name="X")


def _best_wins(error_rate: Fraction) -> "pd.Series[float]":
    """X's chance with best play, by first move, against a perfect O who sometimes slips."""
    opponent = players.noisy(players.perfect, error_rate)
    return _wins(best_response(opponent, "X"), opponent)


@figure("The best first move depends on the opponent", height=38, column_height=30)
def best_first_move(fig: Figure) -> None:
    """X's wins after each first move, with the best outlined. Above: as a share of games, under
    random play and under perfect play. Below: with X's best play against an O who is perfect but
    slips into a random move at the given rate."""
    panels = {
        "share of games": by_first_move(STANDARD, normalize="index")["X"],
        "random play": _wins(players.random, players.random),
        "perfect play": _wins(players.perfect, players.perfect),
        **{f"O slips {percent}%": _best_wins(Fraction(percent, 100)) for percent in (10, 60, 100)},
    }
    for ax, (title, wins) in zip(fig.subplots(2, 3).flat, panels.items(), strict=True):
        best = list(wins.index[(wins == wins.max()) & (wins > 0)])
        plots.cell_map(wins, colour="X", limits=(0, 1.3), highlight=best, ax=ax).set_title(title)


@figure("Open in the centre against a careful O, and in a corner against a careless one", 26)
def opening_by_error_rate(fig: Figure) -> None:
    """How much more often X wins, with best play, than after an edge opening. O is perfect but
    slips into a random move at the given rate."""
    wins = pd.DataFrame({step / 20: _best_wins(Fraction(step, 20)) for step in range(21)}).T
    edge = wins[OPENINGS["edge"]]
    lead = pd.DataFrame({name: 100 * (wins[cell] - edge) for name, cell in OPENINGS.items()})
    table = lead.rename_axis("O's rate of random moves")
    ax = plots.lines(table, unit="lead over the edge (points)", fmt=".1f", ax=fig.subplots())
    ax.xaxis.set_major_formatter(PercentFormatter(1))


@figure("No built-in player beats a perfect one", height=24)
def round_robin(fig: Figure) -> None:
    """X's exact probability of winning, for every pair of built-in players."""
    table = pd.DataFrame(
        {
            fill(name, 7, break_long_words=False): {
                row: float(odds(x, o)["X"]) for row, x in players.BUILT_IN.items()
            }
            for name, o in players.BUILT_IN.items()
        }
    )
    ax = plots.heatmap(table.rename_axis(index="X", columns="O"), colour="X", ax=fig.subplots())
    ax.tick_params(labelsize=small())


@figure("Simulation only creeps up on the exact odds")
def convergence(fig: Figure) -> None:
    """X's running share of wins in simulated random games (seed 0). The band is the exact
    probability, plus or minus two standard errors."""
    exact = float(odds(players.random, players.random)["X"])
    wins = (simulate(players.random, players.random, 100_000)["outcome"] == "X").cumsum()
    played = pd.Index(
        np.unique(np.geomspace(20, len(wins), 200).round().astype(int)), name="games played"
    )
    ax = plots.lines(
        pd.Series(wins.to_numpy()[played - 1] / played, played, name="X"),
        unit="won by X",
        ax=fig.subplots(),
    )
    error = 2 * np.sqrt(exact * (1 - exact) / played.to_numpy())
    band = ax.fill_between(played, exact - error, exact + error, color="#dfe3e8", lw=0, zorder=0)
    ax.axhline(exact, color=INK, ls="--", lw=ax.lines[0].get_linewidth() / 2)
    ax.lines[0].set_marker("")
    ax.set(xscale="log", xlim=(played[0], 1.6 * played[-1]))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    legend_above(ax, [*ax.lines, band], ["simulated", f"exact: {exact:.1%}", "±2 errors"], 1.6)


@figure("Here a corner loses to a fork; O must take an edge", height=19)
def fork(fig: Figure) -> None:
    """The result of perfect play after each of O's moves, when X holds opposite corners. A rule
    that prefers corners to edges loses here."""
    plots.move_map("X...O...X", ax=fig.subplots())

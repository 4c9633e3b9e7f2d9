"""Charts. Each takes its data first, then keyword options and `ax`, and returns the Axes."""

from ttt.palette import COLOURS
from ttt.plots.charts import bars, first_moves, heatmap, lengths, lines, outcomes, ranking, shares
from ttt.plots.on_board import board, boards, cell_map, game, move_map, winning_lines
from ttt.plots.trees import tree

__all__ = [
    "COLOURS",
    "bars",
    "board",
    "boards",
    "cell_map",
    "first_moves",
    "game",
    "heatmap",
    "lengths",
    "lines",
    "move_map",
    "outcomes",
    "ranking",
    "shares",
    "tree",
    "winning_lines",
]

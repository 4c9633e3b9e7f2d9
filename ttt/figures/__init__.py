"""The catalogue of figures, which the notebooks show and `ttt figures` exports."""

from ttt.figures import of_games, of_larger_boards, of_players, of_search  # noqa: F401 - they register
from ttt.figures.catalogue import draw, export, titles
from ttt.figures.plotted import numbers
from ttt.figures.saving import save, worksheet
from ttt.plots.styles import style

__all__ = ["draw", "export", "numbers", "save", "style", "titles", "worksheet"]

"""Widgets for JupyterLab. Python renders each as HTML, and the page only reports clicks."""

from ttt.widgets.explorer import explore
from ttt.widgets.game import play
from ttt.widgets.lesson import quiz, tree_lesson
from ttt.widgets.sizes import growth, guess_sizes
from ttt.widgets.stepping import stepper

__all__ = ["explore", "growth", "guess_sizes", "play", "quiz", "stepper", "tree_lesson"]

"""Widgets, for JupyterLab and for plain pages. Python works out the facts; a script draws them."""

from ttt.widgets.explorer import explore
from ttt.widgets.game import play
from ttt.widgets.lesson import quiz, tree_lesson
from ttt.widgets.sizes import growth, guess_sizes
from ttt.widgets.stepping import stepper
from ttt.widgets.view import save

__all__ = ["explore", "growth", "guess_sizes", "play", "quiz", "save", "stepper", "tree_lesson"]

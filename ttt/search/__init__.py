"""Minimax and alpha-beta as textbook recursion: there to be read, counted and timed.

Nothing here uses the position graph, so the two check each other.
"""

from ttt.search.algorithm import Result, alphabeta, minimax
from ttt.search.problems import WIN, line_score
from ttt.search.tracing import Step

__all__ = ["WIN", "Result", "Step", "alphabeta", "line_score", "minimax"]

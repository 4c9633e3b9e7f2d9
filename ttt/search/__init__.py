"""Minimax and alpha-beta as textbook recursion: there to be read, counted and timed.

Nothing here uses the position graph, so the two check each other. Start with `algorithm`.
`problems` says what is searched. `traced` lays a trace out as a tree, and `narration` tells it.
"""

from ttt.search.algorithm import Result, alphabeta, minimax
from ttt.search.problems import WIN, line_score
from ttt.search.tracing import Step

__all__ = ["WIN", "Result", "Step", "alphabeta", "line_score", "minimax"]

"""Reads the files that people really have, guessing nothing silently and dropping nothing.

`containers` opens a file as `sheets` of text fields, `header` and `layout` find the `body` of
data in them, and `games` and `boards` interpret it.
"""

from ttt.readers.boards import BoardsRead, read_boards
from ttt.readers.games import GamesRead, read_games

__all__ = ["BoardsRead", "GamesRead", "read_boards", "read_games"]

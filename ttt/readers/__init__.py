"""Reads the files that people really have, guessing nothing silently and dropping nothing.

`unpacking` turns a file into bytes or text, `sheets` into rows of fields, `layout` finds the
header and the columns, and `games` and `boards` interpret them.
"""

from ttt.readers.boards import BoardsRead, read_boards
from ttt.readers.games import GamesRead, read_games

__all__ = ["BoardsRead", "GamesRead", "read_boards", "read_games"]

"""Reads the files that people really have, guessing nothing silently and dropping nothing.

A file goes through three steps, and no step changes what an earlier one made:

1. `containers` and `plain_text` open it as one of `sheets`: rows of text fields.
2. `columns` finds its Layout: which rows are data, and which columns hold moves or marks.
   For games, `move_columns` and `cells` help.
3. `games` or `boards` interprets those, and `rows` hands each row back as kept or rejected.
"""

from ttt.readers.boards import BoardsRead, read_boards
from ttt.readers.games import GamesRead, read_games

__all__ = ["BoardsRead", "GamesRead", "read_boards", "read_games"]

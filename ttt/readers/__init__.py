"""Reads the files that people really have: rightly, or not at all, and dropping nothing.

1. Bytes to rows. `containers`, `delimited` and `json_tables` have the libraries open a file as one
   of `sheets`: rows of text fields.
2. Rows to a layout. `layout` decides which rows are data and which columns hold the moves or the
   marks, with `headers`, `names` and `logs`. `games` or `boards` then decides the notation, from
   the `cells` of moves, or the `symbols` and `codings` of boards.
3. The check. A reading that the file speaks against (`evidence`) is refused (`checking`).
   Otherwise `rows` hands each row back, as kept or as rejected.
"""

from ttt.readers.boards import BoardsRead, read_boards
from ttt.readers.games import GamesRead, read_games

__all__ = ["BoardsRead", "GamesRead", "read_boards", "read_games"]

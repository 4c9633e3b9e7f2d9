"""Tic-tac-toe the slow and obvious way, on strings. It shares no code with the package."""

from fractions import Fraction
from functools import cache

NAMES = {
    (0, 1, 2): "top row",
    (3, 4, 5): "middle row",
    (6, 7, 8): "bottom row",
    (0, 3, 6): "left column",
    (1, 4, 7): "middle column",
    (2, 5, 8): "right column",
    (0, 4, 8): "main diagonal",
    (2, 4, 6): "anti-diagonal",
}


class Game:
    def __init__(self, rows=3, cols=3, k=3, misere=False):
        self.size, self.misere, self.empty = rows * cols, misere, "." * (rows * cols)
        self.lines = {}
        for down, right in [(0, 1), (1, 0), (1, 1), (1, -1)]:
            for row in range(rows):
                for col in range(cols):
                    places = [(row + i * down, col + i * right) for i in range(k)]
                    if all(0 <= r < rows and 0 <= c < cols for r, c in places):
                        line = tuple(r * cols + c for r, c in places)
                        standard = (rows, cols, k) == (3, 3, 3)
                        self.lines[line] = NAMES[line] if standard else "-".join(map(str, line))
        grid = [[row * cols + col for col in range(cols)] for row in range(rows)]
        self.symmetries = []
        for _ in range(4):
            grid = [list(row) for row in zip(*grid[::-1], strict=True)]
            if len(grid) == rows:
                for image in (grid, grid[::-1]):
                    self.symmetries.append([cell for row in image for cell in row])
        for name in ("completed", "outcome", "moves", "solve", "best_moves"):
            setattr(self, name, cache(getattr(self, name)))

    def turn(self, board):
        return "X" if board.count("X") == board.count("O") else "O"

    def play(self, board, cell):
        return board[:cell] + self.turn(board) + board[cell + 1 :]

    def completed(self, board):
        return [
            name
            for line, name in self.lines.items()
            if {board[cell] for cell in line} in ({"X"}, {"O"})
        ]

    def outcome(self, board):
        if self.completed(board):
            return self.turn(board) if self.misere else {"X": "O", "O": "X"}[self.turn(board)]
        return None if "." in board else "draw"

    def moves(self, board):
        return [] if self.outcome(board) else [n for n in range(self.size) if board[n] == "."]

    def solve(self, board):
        """(value, plies left)."""
        if outcome := self.outcome(board):
            return {"X": 1, "O": -1, "draw": 0}[outcome], 0
        sign = 1 if self.turn(board) == "X" else -1
        options = [self.solve(self.play(board, cell)) for cell in self.moves(board)]
        value = sign * max(sign * value for value, _ in options)
        plies = [plies for each, plies in options if each == value]
        return value, 1 + (min(plies) if value == sign else max(plies))

    def best_moves(self, board):
        value = self.solve(board)[0]
        return [n for n in self.moves(board) if self.solve(self.play(board, n))[0] == value]

    def positions(self):
        found, layer = [], [self.empty]
        while layer:
            found += layer
            layer = sorted({self.play(board, n) for board in layer for n in self.moves(board)})
        return found

    def games(self, board=None, moves=(), chance=1.0, mistake=None):
        """Rows of moves, outcome, line, board, probability, first mistake and canonical."""
        board = board or self.empty
        if outcome := self.outcome(board):
            first = all(tuple(image[n] for n in moves) >= moves for image in self.symmetries)
            line = " + ".join(self.completed(board)) or None
            yield moves, outcome, line, board, chance, mistake, first
        options = self.moves(board)
        for cell in options:
            after = self.play(board, cell)
            slip = len(moves) + 1 if self.solve(after)[0] != self.solve(board)[0] else None
            yield from self.games(after, (*moves, cell), chance / len(options), mistake or slip)

    def games_after(self, start):
        """The rows of `games` that begin with these moves."""
        board, chance, mistake = self.empty, 1.0, None
        for number, cell in enumerate(start, 1):
            chance, after = chance / len(self.moves(board)), self.play(board, cell)
            if self.solve(after)[0] != self.solve(board)[0]:
                mistake = mistake or number
            board = after
        return self.games(board, tuple(start), chance, mistake)

    def odds(self, x, o, board=None):
        """Players map a board's text to {cell: chance}."""

        @cache
        def chance(board, outcome):
            if self.outcome(board):
                return Fraction(self.outcome(board) == outcome)
            moves = (x if self.turn(board) == "X" else o)(board)
            return sum(p * chance(self.play(board, n), outcome) for n, p in moves.items())

        return {outcome: chance(board or self.empty, outcome) for outcome in ("X", "O", "draw")}


STANDARD = Game()


def evenly(cells):
    return dict.fromkeys(cells, Fraction(1, len(cells)))


def moves_of(games):
    """A games table's moves as tuples."""
    rows = games.filter(regex=r"^move_\d+$").fillna(-1).to_numpy(int).tolist()
    return [tuple(cell for cell in row if cell >= 0) for row in rows]

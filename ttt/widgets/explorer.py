"""Click through positions, and see the games that go on from each."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ttt.board import Board, BoardLike
from ttt.errors import require_choice
from ttt.games import count_games, generate_games
from ttt.notation import kind_of, read_opening
from ttt.output import svg
from ttt.output.files import PathLike
from ttt.output.wording import result_words
from ttt.positions import GAME_COLUMNS, PROBABILITY_COLUMNS, solve
from ttt.rules import OUTCOMES, RulesLike
from ttt.tables import by_first_move, by_length, by_outcome, by_winning_line
from ttt.widgets.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREVIEW_ROWS = 5
MODES = {"perfect": "Perfect play", "share": "Share of games", "random": "Random play"}


def explore(board: BoardLike = None, rules: RulesLike | None = None) -> "Explorer":
    """A board to click through. Keep the result to get its `games` or `save` its view.

    It starts from `board`, or the empty board of `rules`.

    >>> explorer = ttt.explore("X...O....")
    >>> explorer.act("play", 8)
    >>> explorer.board, len(explorer.games)
    (Board('X...O...X'), 520)
    """
    return Explorer(Board(board, rules))


class Explorer(View):
    template = "explorer.html"
    modes = MODES

    def __init__(self, board: Board) -> None:
        self.rules, self.mode, self.message = board.rules, "perfect", ""
        self.history, self.place = [_moves_to(board)], 0
        self.preview: pd.DataFrame | None = None
        super().__init__()

    @property
    def moves(self) -> tuple[int, ...]:
        """The moves so far. For a typed board, one order of moves that reaches it."""
        return self.history[self.place]

    @property
    def board(self) -> Board:
        """The position on show."""
        return Board.from_moves(self.moves, self.rules)

    @property
    def games(self) -> pd.DataFrame:
        """The games that begin with `moves`."""
        return generate_games(self.rules, self.moves)

    def figure(self, style: str = "report", **look: Any) -> "Figure":
        """The present view as a figure."""
        from ttt import plots
        from ttt.figures.painting import Painting
        from ttt.plots import styles

        def paint(figure: "Figure") -> None:
            left, right = figure.subplots(1, 2)
            if self.mode == "perfect":
                plots.move_map(self.board, ax=left).set_title(MODES[self.mode])
            else:
                side = self.board.turn
                wins = by_first_move(self.board, self._weights, "index")[side]
                plots.cell_map(wins, board=self.board, colour=side, ax=left)
                left.set_title(f"{MODES[self.mode]}: {side} wins")
            plots.lengths(self.board, weights=self._weights, ax=right)

        with styles.style(style, **look) as chosen:
            return Painting(self.status(), "", paint).draw(chosen)

    def save(
        self, path: PathLike, style: str = "report", *, force: bool = False, **look: Any
    ) -> list[Path]:
        """Export the present view, as `ttt.figures.save` does."""
        from ttt import figures

        return figures.save(self.figure(style, **look), path, style, force=force)

    def on_play(self, cell: str) -> None:
        self._go_to((*self.moves, int(cell)))

    def on_type(self, text: str) -> None:
        if kind_of(text) == "moves":
            self._go_to(tuple(read_opening(text)))
        else:
            self._go_to(_moves_to(Board(text, self.rules)))

    def on_reset(self, _: str) -> None:
        self._go_to(())

    def on_step(self, by: str) -> None:
        self.place = min(max(self.place + int(by), 0), len(self.history) - 1)
        self.preview, self.message = None, ""

    def on_mode(self, mode: str) -> None:
        require_choice("mode", mode, MODES)
        self.mode = mode

    def on_games(self, _: str) -> None:
        # The first few games share a long opening, and listing only that keeps the click quick.
        opening, board = list(self.moves), self.board
        while board.legal_moves and count_games(board.play(board.legal_moves[0])) >= PREVIEW_ROWS:
            opening.append(board.legal_moves[0])
            board = board.play(opening[-1])
        self.preview = (
            generate_games(self.rules, opening)
            .head(PREVIEW_ROWS)
            .drop(columns=["probability", "canonical", "opening"])
            .astype(object)
            .fillna("")
        )
        self.preview.columns = self.preview.columns.str.removeprefix("move_")
        call = f"ttt.generate_games('{self.rules}', start={list(self.moves)})"
        self.message = f"{count_games(self.board):,} games. For the whole DataFrame: {call}"

    def on_save(self, name: str) -> None:
        self.message = f"Saved {', '.join(map(str, self.save(name.strip() or 'position.png')))}."

    def status(self) -> str:
        board = self.board
        solution = solve(board)
        if board.outcome:
            return " ".join([str(solution), " + ".join(board.winning_lines).capitalize()]).strip()
        distance = f" in {solution.plies_left}" if solution.value else ""
        return f"{board.turn} to move. With perfect play: {result_words(solution.value)}{distance}."

    def cell_notes(self) -> tuple[dict[int, str], tuple[int, ...]]:
        """What each empty cell says, and the cells that are best by that measure."""
        solution = solve(self.board)
        if self.mode == "perfect" or self.board.outcome:
            notes = {
                cell: note.replace(" in", " wins\nin") for cell, note in solution.notes().items()
            }
            is_choice = len(solution.fastest_moves) < len(notes)
            return notes, solution.fastest_moves if is_choice else ()
        amounts = solution.moves[
            list(PROBABILITY_COLUMNS if self._weights else GAME_COLUMNS)
        ].to_numpy()
        parts = dict(
            zip(self.board.legal_moves, amounts / amounts.sum(axis=1, keepdims=True), strict=True)
        )
        order = [0, 1, 2] if self.board.turn == "X" else [1, 0, 2]
        top = max(part[order[0]] for part in parts.values())
        notes = {
            cell: "\n".join(f"{OUTCOMES[i]} {part[i]:.1%}" for i in order)
            for cell, part in parts.items()
        }
        return notes, tuple(cell for cell, part in parts.items() if part[order[0]] == top > 0)

    def panels(self) -> dict[str, list[dict[str, Any]]]:
        """Rows of bars: the outcomes, lengths and winning lines from here on."""
        board, weights = self.board, self._weights
        totals = by_outcome(board, weights)
        tables: dict[str, Any] = {
            "Outcomes": {name: {name: amount} for name, amount in totals.items()},
            "Lengths": {
                f"{n} moves": row for n, row in by_length(board, weights).to_dict("index").items()
            },
            "Winning lines": by_winning_line(board, weights).to_dict("index"),
        }
        panels = {}
        for title, table in tables.items():
            longest = max(sum(row.values()) for row in table.values())
            panels[title] = [
                {
                    "name": name,
                    "widths": {outcome: 100 * amount / longest for outcome, amount in row.items()},
                    "text": _amounts(row, bool(weights), named=title != "Outcomes"),
                }
                for name, row in table.items()
                if any(row.values())
            ]
        return panels

    def still(self) -> tuple[str, str]:
        board, notes = self.board, solve(self.board).notes()
        return svg.picture(self.rules, str(board), cell_size=70, notes=notes), self.status()

    @property
    def _weights(self) -> Any:
        return "probability" if self.mode == "random" else None

    def _go_to(self, moves: tuple[int, ...]) -> None:
        Board.from_moves(moves, self.rules)
        self.history[self.place + 1 :] = [moves]
        self.on_step("1")


def _amounts(row: dict[Any, Any], as_percent: bool, named: bool) -> str:
    words = {
        name: f"{amount:.1%}" if as_percent else f"{amount:,}"
        for name, amount in row.items()
        if amount
    }
    return " · ".join(f"{name} {text}" if named else text for name, text in words.items())


def _moves_to(board: Board) -> tuple[int, ...]:
    """An order of moves that reaches the board: a winning move must come last."""
    text, lines = str(board), [board.rules.lines[name] for name in board.winning_lines]
    cells = sorted(range(len(text)), key=lambda cell: all(cell in line for line in lines))
    by_side = [[cell for cell in cells if text[cell] == side] for side in "XO"]
    return tuple(by_side[ply & 1][ply // 2] for ply in range(board.ply))

"""Click through positions, and see the games that go on from each."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ttt.board import Board, BoardLike
from ttt.engine.bitboards import require_small
from ttt.errors import IllegalBoardError, NotationError, require_choice
from ttt.games import generate_games
from ttt.notation import kind_of, read_opening
from ttt.output import svg
from ttt.output.files import PathLike
from ttt.output.wording import result_words
from ttt.players import BUILT_IN
from ttt.positions import solve
from ttt.rules import RulesLike
from ttt.tables import by_first_move, by_outcome, by_winning_line
from ttt.widgets import facts
from ttt.widgets.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEW_LINES = 8  # more than these do not fit the figure as small boards
MODES = {"perfect": "Perfect play", "share": "Share of games", "random": "Random play"}
_WEIGHTS: dict[str, Any] = {"random": "probability"}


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
    heading, kept = "What happens from here?", ("history", "place", "mode")

    def __init__(self, board: Board) -> None:
        require_small(board.rules)
        self.rules, self.mode, self.message = board.rules, "perfect", ""
        self.history, self.place = [_moves_to(board)], 0
        self.needs_python = facts.why_too_large(self.rules)
        super().__init__("explorer", facts.facts_of(self.rules, (*BUILT_IN,)))

    @property
    def moves(self) -> tuple[int, ...]:
        """The moves so far. For a typed board, one order of moves that reaches it."""
        return tuple(self.history[self.place])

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
        from ttt.figures.restyling import Painting
        from ttt.plots import styles

        board, weights = self.board, _WEIGHTS.get(self.mode)
        lines = by_winning_line(board, weights)
        fmt = ".1%" if weights else None
        are_few = len(lines) <= _FEW_LINES

        def paint(figure: "Figure") -> None:
            axes = figure.subplot_mosaic("ab;cd" if are_few else "ad;bd;cd")
            if self.mode == "perfect":
                plots.move_map(board, ax=axes["a"]).set_title(MODES[self.mode])
            else:
                wins = by_first_move(board, weights, "index")[board.turn]
                plots.cell_map(wins, board=board, colour=board.turn, fmt=".1%", ax=axes["a"])
                axes["a"].set_title(f"{MODES[self.mode]}: {board.turn} wins")
            outcomes = by_outcome(board, weights).to_frame("").T
            plots.bars(outcomes, unit=weights or "games", fmt=fmt, ax=axes["b"])
            axes["b"].set_title("Outcomes")
            plots.lengths(board, weights=weights, ax=axes["c"]).set_title("Lengths")
            if are_few:
                plots.winning_lines(board, weights=weights, ax=axes["d"])
            else:
                plots.heatmap(lines, fmt=fmt, ax=axes["d"])
            axes["d"].set_title("Winning lines")

        with styles.style(style, **look) as chosen:
            return Painting(self.status(), "", paint, 50 if are_few else 60).draw(chosen)

    def save(
        self, path: PathLike, style: str = "report", *, force: bool = False, **look: Any
    ) -> list[Path]:
        """Export the present view, as `ttt.figures.save` does."""
        from ttt import figures

        return figures.save(self.figure(style, **look), path, style, force=force)

    def on_play(self, cell: str) -> None:
        if self.moves[-1:] != (int(cell),):  # a second click on a cell changes nothing
            self._go_to((*self.moves, int(cell)))

    def on_type(self, text: str) -> None:
        if kind_of(text) == "moves":
            self._go_to(tuple(read_opening(text, self.rules)))
            return
        try:
            self._go_to(_moves_to(Board(text, self.rules)))
        except NotationError as error:
            advice = "Type X, O or a full stop for each cell, or moves such as 4 0 8"
            raise NotationError(f"{error}. {advice}.") from None
        except IllegalBoardError as error:
            if error.options:  # the usual advice is to call a function
                raise IllegalBoardError("X always starts here: swap the Xs and the Os.") from None
            raise

    def on_reset(self, _: str) -> None:
        self._go_to(())

    def on_step(self, by: str) -> None:
        self.place = min(max(self.place + int(by), 0), len(self.history) - 1)

    def on_mode(self, mode: str) -> None:
        require_choice("mode", mode, MODES)
        self.mode = mode

    def on_games(self, _: str) -> None:
        """The script lists the first games for as long as this is the last action."""

    def on_save(self, name: str) -> None:
        self.message = ""
        asked = Path(name.strip() or "position").expanduser()
        asked = asked if asked.suffix[1:].isalpha() else Path(f"{asked}.png")
        path = _unused(asked)
        self.message = f"Saved {', '.join(map(str, self.save(path)))}."
        if path != asked:
            self.message += f" The name {asked.name} was taken."

    def status(self) -> str:
        board = self.board
        solution = solve(board)
        if board.outcome:
            return " ".join([str(solution), " + ".join(board.winning_lines).capitalize()]).strip()
        distance = f" in {solution.plies_left}" if solution.value else ""
        return f"{board.turn} to move. With perfect play: {result_words(solution.value)}{distance}."

    def for_the_script(self) -> dict[str, Any]:
        board, positions = self.board, {}
        if self.needs_python:
            positions = facts.solved(self.rules, [board, *map(board.play, board.legal_moves)])
            positions[str(board)]["endings"] = facts.counted_endings(board)
        return {"message": self.message, "positions": positions}

    def still(self) -> tuple[str, str]:
        return svg.picture(self.board, cell_size=70, notes=solve(self.board).notes()), self.status()

    def _go_to(self, moves: tuple[int, ...]) -> None:
        Board.from_moves(moves, self.rules)
        self.history[self.place + 1 :] = [moves]
        self.on_step("1")


def _unused(path: Path) -> Path:
    """The path itself if it is free, and else position-2.png, position-3.png and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())


def _moves_to(board: Board) -> tuple[int, ...]:
    """An order of moves that reaches the board: a winning move must come last."""
    text, lines = str(board), [board.rules.lines[name] for name in board.winning_lines]
    cells = sorted(range(len(text)), key=lambda cell: all(cell in line for line in lines))
    by_side = [[cell for cell in cells if text[cell] == side] for side in "XO"]
    return tuple(by_side[ply & 1][ply // 2] for ply in range(board.ply))

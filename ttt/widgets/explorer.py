"""Click through positions, and see the games that go on from each."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ttt.board import Board, BoardLike
from ttt.engine.bitboards import require_small
from ttt.errors import IllegalBoardError, NotationError, require_choice
from ttt.games import MAX_ROWS, count_games, generate_games
from ttt.notation import kind_of, read_opening
from ttt.output import svg
from ttt.output.files import PathLike
from ttt.output.wording import counted, result_words
from ttt.positions import GAME_COLUMNS, PROBABILITY_COLUMNS, solve
from ttt.rules import OUTCOMES, RulesLike
from ttt.tables import by_first_move, by_length, by_outcome, by_winning_line
from ttt.widgets.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PREVIEW_ROWS = 5
_FEW_LINES = 8  # more than these do not fit the figure as small boards
MODES = {"perfect": "Perfect play", "share": "Share of games", "random": "Random play"}
_LEGENDS = {
    "perfect": "Click a cell to play there. Each says how the game then ends if neither side errs, "
    "counting the moves of both.",
    "share": "Each cell says how all the games that go on with that move end.",
    "random": "Each cell gives the chances after that move, if the rest is played at random.",
}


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
        require_small(board.rules)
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
        from ttt.figures.restyling import Painting
        from ttt.plots import styles

        board, weights = self.board, self._weights
        lines = by_winning_line(board, weights)
        are_few = len(lines) <= _FEW_LINES

        def paint(figure: "Figure") -> None:
            axes = figure.subplot_mosaic("ab;cd" if are_few else "ad;bd;cd")
            if self.mode == "perfect":
                plots.move_map(board, ax=axes["a"]).set_title(MODES[self.mode])
            else:
                wins = by_first_move(board, weights, "index")[board.turn]
                plots.cell_map(wins, board=board, colour=board.turn, ax=axes["a"])
                axes["a"].set_title(f"{MODES[self.mode]}: {board.turn} wins")
            outcomes = by_outcome(board, weights).to_frame("").T
            plots.bars(outcomes, unit=weights or "games", ax=axes["b"]).set_title("Outcomes")
            plots.lengths(board, weights=weights, ax=axes["c"]).set_title("Lengths")
            if are_few:
                plots.winning_lines(board, weights=weights, ax=axes["d"])
            else:
                plots.heatmap(lines, ax=axes["d"])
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
        first = generate_games(self.rules, opening).head(PREVIEW_ROWS).astype(object).fillna("")
        self.preview = first.drop(columns=["probability", "canonical", "opening"])
        self.preview.columns = self.preview.columns.str.removeprefix("move_")
        count = count_games(self.board)
        self.message = f"The first {PREVIEW_ROWS} of {count:,} games."
        if count <= PREVIEW_ROWS:
            self.message = f"Here {'is' if count == 1 else 'are'} the {counted(count, 'game')}."
        rules, start = f"'{self.rules}'", f"start={list(self.moves)}"
        if count <= MAX_ROWS:
            self.message += f" For the whole DataFrame: ttt.generate_games({rules}, {start})"
        else:
            self.message += (
                " That is too many for one DataFrame. Play on to narrow them, or write them "
                f"to disk: ttt.write_dataset({rules}, 'games', {start})"
            )

    def on_save(self, name: str) -> None:
        self.preview, self.message = None, ""
        asked = Path(name.strip() or "position").expanduser()
        asked = asked if asked.suffix[1:].isalpha() else Path(f"{asked}.png")
        path = _unused(asked)
        self.message = f"Saved {', '.join(map(str, self.save(path)))}."
        if path != asked:
            self.message += f" The name {asked.name} was taken."

    def legend(self) -> str:
        return _LEGENDS[self.mode]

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
        amounts = solution.moves[list(PROBABILITY_COLUMNS if self._weights else GAME_COLUMNS)]
        # Each part is one division of whole numbers, so that exact ties stay equal as floats.
        shares = amounts if self._weights else amounts.div(amounts.sum(axis=1), axis=0)
        parts = dict(zip(self.board.legal_moves, shares.to_numpy(), strict=True))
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


def _unused(path: Path) -> Path:
    """The path itself if it is free, and else position-2.png, position-3.png and so on."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())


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

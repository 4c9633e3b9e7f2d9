"""The map of a strategy, read back from its shapes as a person would read the page."""

import numpy as np
import pytest
from matplotlib.textpath import TextPath
from slow import STANDARD

import ttt

DIGITS = [TextPath((0, 0), str(n), prop="DejaVu Sans Mono") for n in range(9)]


def outline(path, flip=1):
    points = (path.vertices - path.get_extents().get_points().mean(axis=0)) * (1, flip)
    return points[path.codes != path.CLOSEPOLY] / path.get_extents().height


class Page:
    def __init__(self, ax):
        self.layers = {each.get_gid(): each.get_paths() for each in ax.collections}
        self.boxes = {
            name: np.array([path.get_extents().get_points() for path in paths]).reshape(-1, 2, 2)
            for name, paths in self.layers.items()
        }

    def inside(self, layer, centre, size):
        """The shape of a layer that fills a good part of this cell, if there is one."""
        boxes = self.boxes[layer]
        is_here = (abs(boxes.mean(axis=1) - centre) < 0.3 * size).all(axis=1)
        [*found] = np.flatnonzero(is_here & (abs(np.ptp(boxes, axis=1)[:, 1] / size - 0.8) < 0.3))
        return self.layers[layer][found[0]] if found else None

    def cells(self, centre, size):
        """From the grid that spans this square: each cell's centre, and their size."""
        lines = np.concatenate([self.boxes["grid"], self.boxes["fine grid"]])
        is_here = (abs(lines.mean(axis=1) - centre) < size / 4).all(axis=1)
        length = np.ptp(lines[is_here], axis=1).max(axis=1)
        [*own] = length[(0.9 * size < length) & (length < 1.01 * size)]
        if len(own) != 4:
            return None, None
        return [centre + own[0] / 3 * np.array([n % 3 - 1, n // 3 - 1]) for n in range(9)], own[
            0
        ] / 3

    def number(self, centre, size):
        drawn = self.inside("number", centre, size) or self.inside("defeat", centre, size)
        return next(
            n
            for n, digit in enumerate(DIGITS)
            if len(digit) == len(drawn) and np.allclose(outline(digit, -1), outline(drawn))
        )

    def games(self, side, board=STANDARD.empty, centre=(0.5, 0.5), size=1):
        """Follow the map against every reply. Yields each final board, and the moves on the way."""
        cells, smaller = self.cells(np.array(centre), size)
        for cell, mark in enumerate(board if cells else ""):
            assert mark == "." or self.inside(f"earlier {mark}", cells[cell], smaller)
        own = {}
        if STANDARD.turn(board) == side and not STANDARD.outcome(board):
            if cells:
                [move] = [n for n in range(9) if self.inside("move", cells[n], smaller)]
            else:
                move = self.number(centre, size)
            assert move in STANDARD.moves(board)
            own, board = {board: move}, STANDARD.play(board, move)
        while not cells and not STANDARD.outcome(board):
            [last] = STANDARD.moves(board)
            board = STANDARD.play(board, last)
        if outcome := STANDARD.outcome(board):
            assert bool(self.inside("won", centre, size)) == (outcome == side)
            assert bool(self.inside("lost", centre, size)) == (outcome not in (side, "draw"))
            yield outcome, own
        for cell in STANDARD.moves(board):
            for end, later in self.games(side, STANDARD.play(board, cell), cells[cell], smaller):
                yield end, own | later


@pytest.mark.parametrize("side", "XO")
def test_the_drawn_map_never_loses(side):
    figure = ttt.figures.draw(f"strategy-{side.lower()}", "grey")
    games = list(Page(figure.axes[0]).games(side))
    outcomes = [outcome for outcome, _ in games]
    assert set(outcomes) == {side, "draw"}
    moves = {board: move for _, own in games for board, move in own.items()}
    assert all(move in STANDARD.best_moves(board) for board, move in moves.items())
    other = "XO".replace(side, "")
    pair = {side.lower(): moves, other.lower(): ttt.best_response(moves, other)}
    assert ttt.odds(**pair)["draw"] == 1
    tally = (
        f"{len(games)} games, it wins {outcomes.count(side)}, draws {outcomes.count('draw')} and"
    )
    assert tally in " ".join(figure.get_supxlabel().split())


def test_a_beatable_players_map_shows_its_own_moves_and_its_losses():
    ax = ttt.plots.strategy(lambda board: board.legal_moves[-1])
    games = list(Page(ax).games("O"))
    assert all(move == board.rindex(".") for _, own in games for board, move in own.items())
    lost = [outcome for outcome, _ in games].count("X")
    assert lost and f"loses {lost}." in " ".join(ax.figure.get_supxlabel().split())


def test_it_fits_a4_with_numbers_that_can_be_read():
    figure = ttt.figures.draw("strategy-o", "grey", width="19cm")
    figure.draw_without_rendering()
    [ax] = figure.axes
    height = np.ptp(Page(ax).boxes["number"], axis=1)[:, 1].min() * ax.bbox.height / figure.dpi * 72
    assert height > TextPath((0, 0), "1", size=6.5).get_extents().height
    assert figure.get_figheight() * 2.54 < 27.7


def test_a_larger_board_is_refused():
    with pytest.raises(ttt.TooLargeError, match="3x3"):
        ttt.plots.strategy(rules="3x4k3")


def test_a_map_that_is_safer_than_its_player_says_so():
    note = ttt.plots.strategy(ttt.players.noisy("perfect", 0.1), "X").figure.get_supxlabel()
    assert "loses 0. The player itself has other moves" in " ".join(note.split())

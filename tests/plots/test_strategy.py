"""The map of a strategy, read back from its shapes as a person would read the page."""

import numpy as np
import pytest
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from slow import STANDARD

import ttt

DIGITS = [TextPath((0, 0), str(n), prop="DejaVu Sans Mono") for n in range(9)]


def corners(path):
    return path.vertices if path.codes is None else path.vertices[path.codes != path.CLOSEPOLY]


def box(path):
    """Every curve here has a control point at each extreme, and `get_extents` is slow."""
    points = corners(path)
    return np.array([points.min(axis=0), points.max(axis=0)])


def outline(path, flip=1):
    low, high = box(path)
    return (corners(path) - (low + high) / 2) * (1, flip) / (high - low)[1]


def encloses(outer, inner):
    return ((box(inner) - box(outer)) * [[1], [-1]] > 0).all()


def shapes(joined):
    """A layer is one path. Outlines that lie inside one another are one shape, with holes."""
    found = []
    for own in np.split(np.arange(len(joined)), np.flatnonzero(joined.codes == Path.MOVETO))[1:]:
        path = Path(joined.vertices[own], joined.codes[own])
        while found and (encloses(found[-1], path) or encloses(path, found[-1])):
            path = Path.make_compound_path(found.pop(), path)
        found.append(path)
    return found


class Page:
    def __init__(self, ax):
        self.layers = {each.get_gid(): shapes(*each.get_paths()) for each in ax.collections}
        self.layers["grids"] = [*self.layers["grid"], *self.layers["fine grid"]]
        self.centres, self.sizes = {}, {}
        for name, paths in self.layers.items():
            boxes = np.array([box(path) for path in paths]).reshape(-1, 2, 2)
            self.centres[name], self.sizes[name] = boxes.mean(axis=1), np.ptp(boxes, axis=1)

    def near(self, layer, centre, distance):
        xs, ys = self.centres[layer].T
        return (abs(xs - centre[0]) < distance) & (abs(ys - centre[1]) < distance)

    def inside(self, layer, centre, size):
        """The shape of a layer that fills a good part of this cell, if there is one."""
        is_large = abs(self.sizes[layer][:, 1] / size - 0.8) < 0.3
        [*found] = np.flatnonzero(self.near(layer, centre, 0.3 * size) & is_large)
        return self.layers[layer][found[0]] if found else None

    def cells(self, centre, size):
        """From the grid that spans this square: each cell's centre, and their size."""
        length = self.sizes["grids"][self.near("grids", centre, size / 4)].max(axis=1)
        [*own] = length[(0.9 * size < length) & (length < 1.01 * size)]
        if len(own) != 4:
            return None, None
        smaller = own[0] / 3
        return [centre + smaller * np.array([n % 3 - 1, n // 3 - 1]) for n in range(9)], smaller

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
    height = Page(ax).sizes["number"][:, 1].min() * ax.bbox.height / figure.dpi * 72
    assert height > TextPath((0, 0), "1", size=6.5).get_extents().height
    assert figure.get_figheight() * 2.54 < 27.7


def test_a_larger_board_is_refused():
    with pytest.raises(ttt.TooLargeError, match="3x3"):
        ttt.plots.strategy(rules="3x4k3")


def test_a_map_that_is_safer_than_its_player_says_so():
    note = ttt.plots.strategy(ttt.players.noisy("perfect", 0.1), "X").figure.get_supxlabel()
    assert "loses 0. The player itself has other moves" in " ".join(note.split())

"""All the games in one picture: a ring for each move, and round them the outcomes."""

from collections.abc import Iterator
from math import perm
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from ttt.board import Board
from ttt.display.palette import COLOURS, INK, MUTED
from ttt.display.wording import count_words
from ttt.engine.bitboards import NO_MOVE, Array
from ttt.errors import TooLargeError, require_whole
from ttt.plots.canvas import LABELS, drawing, ems, legend_above, page_ems, shading, small_size
from ttt.plots.on_board import blank_axes, draw_board
from ttt.positions import GAME_COLUMNS, solve
from ttt.rules import OUTCOMES, SIDES
from ttt.schema.columns import require_columns
from ttt.summaries import Source, by_outcome, root_of, rules_of_source

MAX_BRANCHES = 20_000
# Radii run from 0 to 1, and angles clockwise from the top.
_HOLE, _MOVES_END = 0.23, 0.7
_GAP = np.radians(28)  # left open at the top, for the rings' names
_MOST_EMS_HIGH = 46
_DIGIT = 0.68  # the room that one needs along a ring, in ems
_ARC_STEP = np.radians(2)


def branches(source: Source, depth: int = 3, *, ax: Axes | None = None) -> Axes:
    """The first moves of many games as rings, from the inside out, and lastly their outcomes.

    Within each ring, a piece's area is in proportion to its number of games.

    - `source`: a games table, Rules or a Board, as in `ttt.by_outcome`.
    - `depth`: how many moves get a ring.

    >>> ax = ttt.plots.branches(ttt.load_games(), depth=1)
    >>> ttt.figures.numbers(ax).loc[4].to_dict()
    {'X': 15648, 'O': 5616, 'draw': 4608}
    """
    require_whole("depth", depth, 1)
    root = root_of(rules_of_source(source) if isinstance(source, pd.DataFrame) else source)
    names = [f"move_{n + 1}" for n in range(root.ply, root.rules.cells)][:depth] or ["move"]
    counts = _listed(source, names) if isinstance(source, pd.DataFrame) else _counted(root, names)
    height = min(page_ems() + 2, _MOST_EMS_HIGH)
    with drawing(ax, counts, height, summary=by_outcome(source)) as ax:
        blank_axes(ax, -1.01, 1.01, -1.01, 1.01)
        radii = _ring_radii(len(names))
        for ring in range(len(names)):
            totals = counts.sum(axis="columns").groupby(level=names[: ring + 1]).sum()
            _draw_moves(ax, root, ring, totals, radii[ring], radii[ring + 1])
        _draw_outcomes(ax, counts)
        _write(ax, 0, -(1 + _MOVES_END) / 2, "outcome", MUTED)
        if _HOLE * min(ems(ax)) > 7:
            _write(ax, 0, 0, f"{count_words(counts.to_numpy().sum())}\ngames", INK)
        keys = [Patch(color=COLOURS[name]) for name in OUTCOMES]
        legend_above(ax, keys, list(LABELS.values()))
    return ax


def _listed(games: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Outcomes for each sequence of first moves. A game that ends sooner has NO_MOVE."""
    require_columns(games, *names, "outcome")
    outcomes = {name: games["outcome"] == name for name in OUTCOMES}
    moves = [games[name].fillna(NO_MOVE).astype(int) for name in names]
    counts = pd.DataFrame(outcomes).groupby(moves).sum()
    _require_few(len(counts))
    return counts[counts.any(axis="columns")]


def _counted(root: Board, names: list[str]) -> pd.DataFrame:
    def rows(board: Board, moves: tuple[int, ...]) -> Iterator[tuple[Any, ...]]:
        if board.outcome:
            padding = [NO_MOVE] * (len(names) - len(moves))
            yield *moves, *padding, *(int(board.outcome == name) for name in OUTCOMES)
        elif len(moves) + 1 == len(names):
            for row in solve(board).moves[list(GAME_COLUMNS)].itertuples():
                yield *moves, *row
        else:
            for cell in board.legal_moves:
                yield from rows(board.play(cell), (*moves, cell))

    _require_few(perm(len(root.legal_moves), min(len(names), len(root.legal_moves))))
    return pd.DataFrame(rows(root, ()), columns=[*names, *OUTCOMES]).set_index(names)


def _require_few(count: int) -> None:
    if count > MAX_BRANCHES:
        advice = f"the limit is {MAX_BRANCHES:,}. Use a smaller depth=."
        raise TooLargeError(f"{count:,} branches are too many to see; {advice}")


def _ring_radii(rings: int) -> Array:
    """The first ring is twice as thick as the others, since it holds boards."""
    thickness = np.array([0, 2, *[1] * (rings - 1)])
    return _HOLE + (_MOVES_END - _HOLE) * thickness.cumsum() / thickness.sum()  # type: ignore[no-any-return]


def _angles(totals: "pd.Series[int]") -> Array:
    """Where each piece starts, and lastly where the ring ends."""
    shares = np.append(0, totals.cumsum()) / max(totals.sum(), 1)
    return _GAP / 2 + (2 * np.pi - _GAP) * shares  # type: ignore[no-any-return]


def _piece(start: float, end: float, inner: float, outer: float) -> Array:
    angles = np.linspace(start, end, int((end - start) / _ARC_STEP) + 2)
    arc = np.column_stack([np.sin(angles), -np.cos(angles)])
    return np.concatenate([outer * arc, inner * arc[::-1]])


def _draw_moves(
    ax: Axes, root: Board, ring: int, totals: "pd.Series[int]", inner: float, outer: float
) -> None:
    angles = _angles(totals)
    cells = totals.index.get_level_values(-1)
    middle = (inner + outer) / 2
    em = 2 / (min(ems(ax)) - 2)
    pieces = []
    widest = 0.0
    # Where most pieces are too thin for a number, a few scattered ones would only puzzle.
    digit = _DIGIT * em
    if len(totals) and np.median(np.diff(angles)) * middle < digit:
        digit *= 2
    for cell, start, end in zip(cells, angles, angles[1:], strict=False):
        if cell == NO_MOVE:
            continue
        pieces.append(_piece(start, end, inner, outer))
        x = middle * np.sin((start + end) / 2)
        y = -middle * np.cos((start + end) / 2)
        room = (end - start) * middle
        longest = max(root.rules.rows, root.rules.cols)
        widest = max(widest, room)
        size = 0.66 * min(outer - inner, room)
        if ring == 0 and size > 0.6 * em * longest:
            side = size / longest
            corner = x - root.rules.cols * side / 2, y - root.rules.rows * side / 2
            white = dict.fromkeys(range(root.rules.cells), "white")
            draw_board(ax, root.rules, str(root.play(cell)), corner, cell=side, fills=white)
        elif room > digit * len(str(cell)) and outer - inner > em:
            # Turned to lie along the ring, and never upside down.
            turn = (90 - np.degrees((start + end) / 2)) % 180 - 90
            _write(ax, x, y, str(cell), INK, rotation=turn)
    tint = shading(SIDES[(root.ply + ring) % 2])(0.3)
    line = np.clip(widest / em * 1.2, 0.1, 0.8)  # points; hairlines where the pieces are thin
    ax.add_collection(PolyCollection(pieces, facecolors=[tint], edgecolors="white", lw=line))
    number = root.ply + ring + 1
    if outer - inner > em:
        _write(ax, 0, -middle, f"move {number}" if _GAP * middle > 3.4 * em else str(number), MUTED)


def _draw_outcomes(ax: Axes, counts: pd.DataFrame) -> None:
    totals = counts.sum(axis="columns")
    start = _MOVES_END + 0.008
    shares = np.pad(counts.cumsum(axis="columns").div(totals, axis="index"), ((0, 0), (1, 0)))
    # Area grows as radius squared.
    radii = np.sqrt(start**2 + (1 - start**2) * shares.astype(float))
    angles = _angles(totals)
    for column, name in enumerate(OUTCOMES):
        pieces = [
            _piece(angles[row], angles[row + 1], radii[row, column], radii[row, column + 1])
            for row in np.flatnonzero(counts[name])
        ]
        # An edge of its own colour closes the seams that a viewer leaves between pieces.
        ax.add_collection(PolyCollection(pieces, color=COLOURS[name], lw=0.15, label=name))
    firsts = _angles(totals.groupby(level=0).sum())[1:-1]
    for angle in firsts:
        ray = np.array([np.sin(angle), -np.cos(angle)])
        ax.plot(*np.outer([_HOLE, 1], ray).T, color="white", lw=small_size() / 5)


def _write(ax: Axes, x: float, y: float, words: str, colour: str, rotation: float = 0) -> None:
    place: dict[str, Any] = {"ha": "center", "rotation_mode": "anchor"}
    place["va"] = "center" if "\n" in words else "center_baseline"
    ax.text(x, y, words, size=small_size(), color=colour, rotation=rotation, **place)

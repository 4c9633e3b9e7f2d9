"""Solved positions: the whole table, or one board with all its moves."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ttt import bitboards, svg
from ttt.bitboards import GOES_ON, Array
from ttt.board import Board, BoardLike
from ttt.graph import Graph, graph_of
from ttt.rules import OUTCOME_OF_VALUE, SIDES, STANDARD, Rules, RulesLike, as_rules
from ttt.schema import OUTCOME_DTYPE, categorical, label
from ttt.wording import cell_words, ply_words, result_words

GAME_COLUMNS = ("x_wins", "o_wins", "draws")
PROBABILITY_COLUMNS = ("p_x", "p_o", "p_draw")
_CHUNK = 250_000


def generate_positions(rules: RulesLike = STANDARD, symmetry: bool = False) -> pd.DataFrame:
    """Every reachable position, solved; with `symmetry`, only the canonical ones.

    >>> len(ttt.generate_positions()), len(ttt.generate_positions(symmetry=True))
    (5478, 765)
    """
    rules = as_rules(rules)
    graph = graph_of(rules)
    images = rules.symmetries[: 1 if symmetry else None]
    keys = []
    for layer in graph.layers:
        unfolded = [bitboards.canonical(rules, [one], graph.keys[layer.nodes]) for one in images]
        keys.append(np.sort(pd.unique(np.concatenate(unfolded))))
    return positions_table(rules, np.concatenate(keys))


def positions_table(rules: Rules, keys: Array) -> pd.DataFrame:
    """The positions table's row for each key."""
    graph = graph_of(rules)
    nodes = graph.locate(keys)
    plies = graph.plies.take(nodes)
    columns = {
        "board": bitboards.texts(rules, keys),
        "ply": plies,
        "turn": categorical(plies & 1, pd.CategoricalDtype(list(SIDES))),
        "outcome": categorical(graph.outcomes.take(nodes), OUTCOME_DTYPE),
        **_solved(graph, nodes),
        "best_moves": bitboards.cell_lists(best_move_masks(rules, keys)),
        "canonical": graph.keys.take(nodes) == keys,
        **_counted(graph, nodes),
    }
    return label(pd.DataFrame(columns, copy=False), "positions", rules)


def best_move_masks(rules: Rules, keys: Array) -> Array:
    """For each position, the moves that keep its value, as a bit mask."""
    graph = graph_of(rules)
    masks = np.zeros(len(keys), np.int64)
    for start in range(0, len(keys), _CHUNK):  # bounds the memory that the children take
        chunk = keys[start : start + _CHUNK]
        nodes = graph.locate(chunk)
        plies = np.where(graph.outcomes.take(nodes) == GOES_ON, graph.plies.take(nodes), -1)
        for ply in set(pd.unique(plies).tolist()) - {-1}:
            rows = np.flatnonzero(plies == ply)
            bits = bitboards.empty_bits(rules, chunk[rows], ply)
            children = graph.locate(chunk[rows] | bits << rules.cells * (ply & 1))
            keeps = graph.values.take(children) == graph.values.take(nodes[rows])
            masks[start + rows] = (bits * keeps).sum(axis=0)
    return masks


@dataclass(frozen=True)
class Solution:
    """What `solve` found. In `moves`, `plies_left` counts the move itself."""

    board: Board
    value: int
    plies_left: int
    best_moves: tuple[int, ...]
    fastest_moves: tuple[int, ...]
    moves: pd.DataFrame = field(repr=False, compare=False)

    def __str__(self) -> str:
        if self.board.outcome:
            return f"The game is over: {result_words(self.value)}."
        text = (
            f"{self.board.turn} to move. With perfect play: {result_words(self.value)} in "
            f"{ply_words(self.plies_left)}. Best moves: {cell_words(self.best_moves)}."
        )
        pace = f" {self._pace().capitalize()}: {cell_words(self.fastest_moves)}."
        return text + pace * bool(self.value)

    def _pace(self) -> str:
        is_winning = OUTCOME_OF_VALUE[self.value] == self.board.turn
        return "fastest win" if is_winning else "slowest loss" if self.value else "holds the draw"

    def _notes(self) -> dict[int, str]:
        rows = zip(self.moves.index, self.moves["value"], self.moves["plies_left"], strict=True)
        return {cell: f"{OUTCOME_OF_VALUE[v]} in {n}" if v else "draw" for cell, v, n in rows}

    def _repr_html_(self) -> str:
        board, best = self.board, self.best_moves
        drawn = svg.picture(
            board.rules, str(board), cell_size=52, notes=self._notes(), highlight=best
        )
        return f"{svg.image(drawn, f'board {board}')}<p>{self}</p>"


def solve(board: BoardLike = None, rules: RulesLike | None = None) -> Solution:
    """The value of perfect play from `board`, and of each move. Values are from X's side.

    >>> solution = ttt.solve("XO.X.O...")
    >>> solution.value, solution.plies_left, solution.best_moves, solution.fastest_moves
    (1, 1, (4, 6, 8), (6,))
    """
    board = Board(board, rules)
    graph, cells = graph_of(board.rules), np.array(board.legal_moves, int)
    nodes = graph.locate(np.array([board._key, *(board.play(cell)._key for cell in cells)]))
    solved = _solved(graph, nodes)
    best = solved["value"][1:] == solved["value"][0]
    fastest = graph.scores[nodes[1:]] == graph.scores[nodes[0]]
    columns = {
        "value": solved["value"][1:],
        "plies_left": solved["plies_left"][1:] + 1,
        "best": best,
        "fastest": fastest,
        **_counted(graph, nodes[1:]),
    }
    return Solution(
        board,
        int(solved["value"][0]),
        int(solved["plies_left"][0]),
        tuple(cells[best].tolist()),
        tuple(cells[fastest].tolist()),
        pd.DataFrame(columns, index=pd.Index(cells, name="cell")),
    )


def _solved(graph: Graph, nodes: Array) -> dict[str, Array]:
    scores = graph.scores.take(nodes)
    left_empty = np.maximum(abs(scores) - 1, 0)
    plies_left = graph.rules.cells - graph.plies.take(nodes) - left_empty
    return {"value": np.sign(scores), "plies_left": plies_left}


def _counted(graph: Graph, nodes: Array) -> dict[str, Array]:
    columns = [*graph.games.T, *graph.probabilities.T]
    names = GAME_COLUMNS + PROBABILITY_COLUMNS
    return {name: column[nodes] for name, column in zip(names, columns, strict=True)}

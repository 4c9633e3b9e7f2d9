"""The positions table: one row for every position, solved. `solve` answers for one board.

Key, node, layer and fold are explained in the glossary in `engine/__init__.py`.
"""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from ttt.board import Board, BoardLike, why_impossible
from ttt.display import svg
from ttt.display.wording import cell_words, ply_words, result_words
from ttt.engine import bitboards, dense
from ttt.engine.bitboards import WHOLE, Array
from ttt.engine.graph import Graph, graph_of, is_at_hand, moves_that_keep
from ttt.errors import IllegalBoardError, require_choice
from ttt.notation import read_marks, swap_marks
from ttt.rules import OUTCOME_OF_VALUE, SIDES, STANDARD, VALUES, Rules, RulesLike, as_rules
from ttt.schema.columns import OUTCOME_DTYPE, SIDE_DTYPE, categorical, label

GAME_COLUMNS = ("x_wins", "o_wins", "draws")
PROBABILITY_COLUMNS = ("p_x", "p_o", "p_draw")


def generate_positions(rules: RulesLike = STANDARD, symmetry: bool = False) -> pd.DataFrame:
    """Every reachable position, solved, one a row, in order of ply.

    - `rules`: the board and the length of a line, such as "3x4k3".
    - `symmetry`: keep just one of the positions that are rotations or reflections of each other.

    >>> len(ttt.generate_positions()), len(ttt.generate_positions(symmetry=True))
    (5478, 765)
    """
    rules = as_rules(rules)
    graph = graph_of(rules)
    if symmetry:
        return positions_table(rules, graph.keys)
    keys = []
    for layer in graph.layers:
        folded = graph.keys[layer.nodes]
        images = [bitboards.images(rules, image, folded) for image in rules.symmetries]
        keys.append(np.sort(pd.unique(np.concatenate(images))))
    return positions_table(rules, np.concatenate(keys))


def positions_table(rules: Rules, keys: Array) -> pd.DataFrame:
    """The positions table's row for each key."""
    graph = graph_of(rules)
    nodes = graph.locate(keys)
    plies = graph.plies.take(nodes)
    columns = {
        "board": bitboards.texts(rules, keys),
        "ply": plies.astype(WHOLE),
        "turn": categorical(plies % 2, SIDE_DTYPE),
        "outcome": categorical(graph.outcomes.take(nodes), OUTCOME_DTYPE),
        "value": graph.values.take(nodes).astype(WHOLE),
        "plies_left": graph.plies_left(nodes).astype(WHOLE),
        "best_moves": bitboards.cell_lists(moves_that_keep(graph, graph.values, keys)),
        "canonical": graph.keys.take(nodes) == keys,
        **_counts_and_chances(graph, nodes),
    }
    return label(pd.DataFrame(columns, copy=False), "positions", rules)


@dataclass(frozen=True)
class BegunByO:
    """A position of a game that O began. `swapped` is the same with the marks exchanged."""

    swapped: Board

    @property
    def rules(self) -> Rules:
        return self.swapped.rules

    @property
    def turn(self) -> str:
        return swap_marks(self.swapped.turn)

    @property
    def outcome(self) -> str | None:
        return self.swapped.outcome and swap_marks(self.swapped.outcome)

    def __str__(self) -> str:
        return swap_marks(str(self.swapped))


@dataclass(frozen=True)
class Solution:
    """What `solve` found.

    - `value`: +1 if X can force a win, -1 if O can, and 0 for a draw.
    - `plies_left`: how long perfect play lasts.
    - `best_moves`: those that keep the value. The `fastest_moves` also win soonest, or lose latest.
    - `moves`: a row for each legal move. There, `plies_left` counts the move itself.
    """

    board: Board | BegunByO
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
        if self.value:
            text += f" {self.pace().capitalize()}: {cell_words(self.fastest_moves)}."
        return text

    def pace(self) -> str:
        """What the `fastest_moves` achieve, in words."""
        if not self.value:
            return "holds the draw"
        return "fastest win" if OUTCOME_OF_VALUE[self.value] == self.board.turn else "slowest loss"

    def notes(self) -> dict[int, str]:
        """What each move leads to, in words that fit its cell."""
        moves = zip(self.moves.index, self.moves["value"], self.moves["plies_left"], strict=True)
        return {
            cell: f"{OUTCOME_OF_VALUE[value]} in {plies}" if value else "draw"
            for cell, value, plies in moves
        }

    def _repr_html_(self) -> str:
        board = self.board
        best = self.best_moves
        notes = self.notes()
        return svg.board_image(board, cell_size=52, notes=notes, highlight=best) + f"<p>{self}</p>"


def solve(board: BoardLike = None, rules: RulesLike | None = None, *, first: str = "X") -> Solution:
    """The value of perfect play from `board`, and of each move. Values are from X's side.

    - `board`: a Board, or anything that `ttt.Board` reads. By default the empty board. It may
      be of any size, with up to 20 empty cells.
    - `rules`: needed if `board` is not a Board and not 3x3.
    - `first`: "O" if O began the game. The answer is in your marks, and still from X's side.

    >>> solution = ttt.solve("XO.X.O...")
    >>> solution.value, solution.plies_left, solution.best_moves, solution.fastest_moves
    (1, 1, (4, 6, 8), (6,))
    """
    require_choice("first", first, SIDES)
    if first == "O":
        return _solve_begun_by_o(board, as_rules(rules or getattr(board, "rules", STANDARD)))
    board = Board(board, rules)
    if is_at_hand(board.rules):
        scores, counts = _moves_on_the_graph(board)
    else:
        scores, counts = _moves_by_sweep(board)

    # A score is the value, times one more than the cells that the game leaves empty.
    scores = scores.astype(WHOLE)
    cells = np.array(board.legal_moves, int)
    if board.outcome:
        best_score = VALUES[board.outcome]
    else:
        best_score = int(scores.max() if board.turn == "X" else scores.min())
    value = int(np.sign(best_score))
    left_empty = np.maximum(abs(scores) - 1, 0)
    is_best = np.sign(scores) == value
    is_fastest = scores == best_score

    columns = {
        "value": np.sign(scores),
        "plies_left": len(cells) - left_empty,
        "best": is_best,
        "fastest": is_fastest,
        **counts,
    }
    moves = pd.DataFrame(columns, index=pd.Index(cells, name="cell"))
    moves.attrs["rules"] = str(board.rules)
    return Solution(
        board=board,
        value=value,
        plies_left=len(cells) - max(abs(best_score) - 1, 0),
        best_moves=tuple(cells[is_best].tolist()),
        fastest_moves=tuple(cells[is_fastest].tolist()),
        moves=moves,
    )


def _moves_on_the_graph(board: Board) -> tuple[Array, dict[str, Array]]:
    """Each move's score, and its games and chances."""
    graph = graph_of(board.rules)
    nodes = graph.locate(np.array([board.play(cell).key for cell in board.legal_moves], np.int64))
    return graph.scores[nodes], _counts_and_chances(graph, nodes)


def _moves_by_sweep(board: Board) -> tuple[Array, dict[str, Array]]:
    """The same, for a board whose graph would take too long to build."""
    scores = dense.move_scores(board)
    cells = list(board.legal_moves)
    games = dense.totals(board, "move_1", as_orders=False)[cells]
    orders = dense.totals(board, "move_1", as_orders=True)[cells]
    chances = orders / orders.sum(axis=1, keepdims=True)
    return scores, _named(games, chances)


def _solve_begun_by_o(board: BoardLike, rules: Rules) -> Solution:
    """Exchange the marks, solve that game, and exchange them back."""
    given = str(board) if isinstance(board, Board | BegunByO) else board
    text = swap_marks("." * rules.cells if given is None else read_marks(given, rules))
    if cause := why_impossible(text, rules):
        raise IllegalBoardError(swap_marks(f"{text} is impossible: {cause}"))
    mirror = solve(text, rules)
    sides = {"x_wins": "o_wins", "o_wins": "x_wins", "p_x": "p_o", "p_o": "p_x"}
    moves = mirror.moves.rename(columns=sides)[mirror.moves.columns]
    moves["value"] = -moves["value"]
    return replace(mirror, board=BegunByO(Board(text, rules)), value=-mirror.value, moves=moves)


def _counts_and_chances(graph: Graph, nodes: Array) -> dict[str, Array]:
    return _named(graph.games.take(nodes, axis=0), graph.probabilities(nodes))


def _named(games: Array, chances: Array) -> dict[str, Array]:
    """Both have a column for each outcome."""
    names = GAME_COLUMNS + PROBABILITY_COLUMNS
    columns = [*games.T, *chances.T]
    return {name: column.copy() for name, column in zip(names, columns, strict=True)}

"""Players made from numbers."""

from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from slow import STANDARD, evenly

import ttt
from ttt.players import from_scores

GOING_ON = [board for board in STANDARD.positions() if not STANDARD.outcome(board)]


def at_random(board):
    return evenly(STANDARD.moves(board))


def test_a_board_as_numbers():
    numbers = ttt.Board("XO..X.", "2x3k3").to_numpy()
    assert (numbers.tolist(), numbers.dtype) == ([[1, -1, 0], [0, 1, 0]], np.int8)
    numbers[0, 0] = 0  # it is the caller's own


@pytest.mark.parametrize(
    "key", [str, str.lower, ttt.Board, lambda text: tuple(ttt.Board(text).to_numpy().flat)]
)
def test_a_table_plays_its_best_cells(key):
    rows = np.random.default_rng(0).integers(3, size=(len(GOING_ON), 9))
    table = dict(zip(GOING_ON, rows, strict=True))

    def greedy(board):
        top = max(table[board][cell] for cell in STANDARD.moves(board))
        return evenly([cell for cell in STANDARD.moves(board) if table[board][cell] == top])

    player = from_scores({key(board): row for board, row in table.items()})
    assert ttt.odds("random", player) == STANDARD.odds(at_random, greedy)


def test_logarithms_play_in_proportion():
    with np.errstate(divide="ignore"):
        player = from_scores(lambda board: np.log([[9, 9, 9], [9, 1, 9], [9, 0, 3]]), 1)
        assert player("XXOO.XO..") == pytest.approx({4: 0.25, 8: 0.75})


def test_a_defaultdict_gives_its_default_and_is_left_alone():
    q = defaultdict(Counter, {"---/---/---": Counter({4: 1})})
    assert ttt.odds(from_scores(q), "random")["X"] == Fraction(97, 140)
    assert len(q) == 1


def test_a_function_may_use_one_array_again():
    out = np.zeros(9)

    def safest(board):
        out[:] = [cell in STANDARD.best_moves(str(board)) for cell in range(9)]
        return out

    assert ttt.odds("random", from_scores(safest))["O"] == Fraction(2645, 3402)


@pytest.mark.parametrize("scores", [[1] * 8, [np.nan] * 9, {0: 1}, "abcdefghi", None])
def test_what_is_no_scores(scores):
    with pytest.raises(ttt.IllegalMoveError, match="not a score for every cell"):
        ttt.odds(from_scores(lambda board: scores), "random")


@pytest.mark.parametrize("answer", [np.ones(9) / 9, np.ones((3, 3)), [0.5] * 9, {0: 4, 1: 4}])
def test_numbers_in_place_of_a_move_point_to_from_scores(answer):
    with pytest.raises(ttt.IllegalMoveError, match="from_scores"):
        ttt.odds(lambda board: answer, "random")


def reachable_moves(side, options):
    """The first cell on each board that `side` meets, when the other side has these options."""
    table, boards = {}, {STANDARD.empty}
    while boards := {board for board in boards if not STANDARD.outcome(board)}:
        if STANDARD.turn(min(boards)) == side:
            table |= {board: STANDARD.moves(board)[0] for board in boards}
        boards = {
            STANDARD.play(board, cell)
            for board in boards
            for cell in ([table[board]] if board in table else options(board))
        }
    return table


@pytest.mark.parametrize(
    ("safe", "options"), [(False, STANDARD.moves), (True, STANDARD.best_moves)]
)
def test_a_best_response_needs_only_the_positions_that_a_mapping_reaches(safe, options):
    table = reachable_moves("X", options)
    response = ttt.best_response(table, "O", safe)
    assert ttt.odds(table, response)["O"] == 1
    assert list(response("OO..XX..X")) == [2]
    del table["XXO.O...." if "XXO.O...." in table else "X...O...."]
    with pytest.raises(ttt.IllegalMoveError, match="has no move for"):
        ttt.best_response(table, "O", safe)


def test_a_best_response_still_answers_off_its_opponents_path():
    response = ttt.best_response(lambda board: board.legal_moves[0], "O")
    assert list(response("OO..XX..X")) == [2]


@pytest.mark.parametrize("table", [{(".........", 0): 1}, {"O........": [0] * 9}, np.eye(9)])
def test_a_table_of_another_kind_is_told_to_use_a_function(table):
    with pytest.raises(ValueError, match="lambda board"):
        ttt.odds(from_scores(table), "random")


@pytest.mark.parametrize("temperature", [0, 1])
def test_symmetric_scores_give_the_same_odds_from_fewer_boards(temperature):
    asked = []

    def centre_then_corners(board):
        asked.append(board)
        return [1, 0, 1, 0, 2, 0, 1, 0, 1]

    def weights(board):
        scores = {n: centre_then_corners(board)[n] for n in STANDARD.moves(board)}
        if not temperature:
            return evenly([n for n in scores if scores[n] == max(scores.values())])
        total = np.exp(list(scores.values())).sum()
        return {n: np.exp(score) / total for n, score in scores.items()}

    found, boards = {}, {}
    for symmetric in (False, True):
        player = from_scores(centre_then_corners, temperature, symmetric=symmetric)
        assert ttt.odds("random", player) == pytest.approx(STANDARD.odds(at_random, weights))
        asked.clear()
        found[symmetric] = ttt.odds(ttt.best_response(player, "X"), player)
        boards[symmetric] = len(set(asked))
    assert found[True] == pytest.approx(found[False]) and boards[True] < boards[False] / 5

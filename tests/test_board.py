import pickle
import re
from itertools import product

import numpy as np
import pytest
import slow

import ttt

GRID = " X | O |   \n---+---+---\n   | X |   \n---+---+---\n   |   |   "
ROWS = [["X", "O", None], [None, "X", None], [None, None, None]]


@pytest.mark.parametrize(
    "typed",
    [
        "xo..x....",
        "XO--X----",
        "XO__X____",
        "XO  X    ",
        "XO./.X./...",
        "XO-/-X-/---",
        "XO.\r\n.X.\r\n...\r\n",
        "\n    X O .\n    . X .\n    . . .\n    ",
        "XO \n X \n   ",
        GRID,
        "X|O|-\n-----\n-|X|-\n-----\n-|-|-",
        "+---+---+---+\n| X | O |   |\n+---+---+---+\n|   | X |   |\n+---+---+---+\n"
        "|   |   |   |\n+---+---+---+",
        ROWS,
        np.array(ROWS),
        np.array([[1, -1, 0], [0, 1, 0], [0, 0, 0]]),
        list("XO..X...."),
        ["X", "O", 2, 3, "X", 5, 6, 7, 8],
        [["X", "O", "3"], ["4", "X", "6"], ["7", "8", "9"]],
        "xoeexeeee",
        "|| X | O |   ||\n||   | X |   ||\n||   |   |   ||",
        "X||O|| \n ||X|| \n || || ",
        '["X","O",2,3,"X",5,6,7,8]',
        str(ROWS),
        "[[ 1 -1  0]\n [ 0  1  0]\n [ 0  0  0]]",
        "['XO.', '.X.', '...']",
    ],
)
def test_boards_are_read_as_people_type_them(typed):
    assert str(ttt.Board(typed)) == "XO..X...."


@pytest.mark.parametrize("typed", ["", "XO", "XO..X...Q", "XO../X./...", [[1, 2, 0]] * 3, 5, {}])
def test_unreadable_boards(typed):
    with pytest.raises(ttt.NotationError, match="cannot read"):
        ttt.Board(typed)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("XXXX.O...", "counts"),
        ("OO.X.....", "O moved first"),
        ("XXXOOO...", "both"),
        ("XXX.OO.O.", "went on"),
    ],
)
def test_impossible_boards_name_the_cause(text, cause):
    with pytest.raises(ttt.IllegalBoardError, match=cause):
        ttt.Board(text)


@pytest.mark.parametrize("shape", [(3, 3, 3), (2, 4, 2), (2, 3, 3, True), (1, 7, 2)])
def test_exactly_the_reachable_boards_are_legal(shape):
    game, rules, legal = slow.Game(*shape), ttt.Rules(*shape), set()
    for text in map("".join, product(".XO", repeat=game.size)):
        try:
            board = ttt.Board(text, rules)
        except ttt.IllegalBoardError:
            continue
        legal.add(text)
        assert (board.turn, board.outcome) == (game.turn(text), game.outcome(text))
        assert list(board.winning_lines) == game.completed(text)
        assert list(board.legal_moves) == game.moves(text)
        for cell in board.legal_moves:
            assert board.play(cell).outcome == game.outcome(game.play(text, cell))
    assert legal == set(game.positions())


@pytest.mark.parametrize("cell", [0, -1, 9, 1.0, "1", None, True])
def test_illegal_moves_show_the_board(cell):
    with pytest.raises(ttt.IllegalMoveError, match=r"X\.{8}"):
        ttt.Board("X........").play(cell)


def test_no_move_after_the_end():
    with pytest.raises(ttt.IllegalMoveError, match="over"):
        ttt.Board("XXXOO....").play(8)


def test_boards_are_immutable_values():
    board = ttt.Board.from_moves([0, 4])
    assert {board, ttt.Board("X...O...."), pickle.loads(pickle.dumps(board))} == {board}
    assert board != ttt.Board("X...O....", "3x3k3-misere")
    with pytest.raises(AttributeError):
        board.turn = "O"


def test_canonical_boards():
    assert len({ttt.Board(text).canonical() for text in slow.STANDARD.positions()}) == 765


def test_a_board_draws_its_marks():
    picture = ttt.Board("XXXOO....")._repr_svg_()
    paths = {name: path for path, name in re.findall(r'd="([^"]*)"[^>]*--ttt-(\w+),', picture)}
    starts = [re.findall(r"M(\d+ \d+)", paths[name]) for name in ("X", "O", "ink")]
    assert starts == [["5 5", "15 5", "25 5"], ["5 15", "15 15"], ["5 5"]]


@pytest.mark.parametrize("text", ["3x3k3", "4x4k4-misere", "1x5k2"])
def test_rules_round_trip(text):
    assert str(ttt.Board(rules=text).rules) == text


@pytest.mark.parametrize(
    ("rules", "error"),
    [
        ("4x4", ttt.NotationError),
        ("big", ttt.NotationError),
        ("0x3k1", ValueError),
        ("3x3k4", ValueError),
        ("1000x1000", ttt.TooLargeError),
    ],
)
def test_bad_rules(rules, error):
    with pytest.raises(error):
        ttt.Board(rules=rules)


def test_rules_given_with_a_board_win_but_never_reshape_it():
    misere = ttt.Board("XX.OO....", "3x3k3-misere")
    assert ttt.Board(misere) == misere
    assert ttt.Board(misere, ttt.Board().rules) == ttt.Board("XX.OO....")
    with pytest.raises(ttt.NotationError, match="3 rows, not 4"):
        ttt.Board(ttt.Board(rules="3x4k3"), "4x3k3")

from collections import Counter
from dataclasses import astuple

import pytest
import slow
from hypothesis import example, given
from strategies import small_rules

import ttt


@given(small_rules())
@example(ttt.Rules())
def test_every_position_matches_the_slow_implementation(rules):
    game, table = slow.Game(*astuple(rules)), ttt.generate_positions(rules)
    assert sorted(table["board"]) == sorted(game.positions())
    for row in table.astype({"outcome": object}).fillna({"outcome": ""}).itertuples():
        assert (row.value, row.plies_left) == game.solve(row.board)
        assert list(row.best_moves) == game.best_moves(row.board)
        assert (row.turn, row.outcome) == (game.turn(row.board), game.outcome(row.board) or "")
        assert row.canonical == (str(ttt.Board(row.board, rules).canonical()) == row.board)
    for row in table.query("ply > 1").iloc[::97].itertuples():
        games, chances = Counter(), Counter()
        for _, outcome, _, _, chance, *_ in game.games(row.board):
            games[outcome] += 1
            chances[outcome] += chance
        assert [row.x_wins, row.o_wins, row.draws] == [games[n] for n in ("X", "O", "draw")]
        assert [row.p_x, row.p_o] == pytest.approx([chances["X"], chances["O"]])


def test_finished_positions():
    # The UCI endgame set, and OEIS A048245
    for symmetry, counts in ((False, [626, 316, 16]), (True, [91, 44, 3])):
        assert (
            ttt.generate_positions(symmetry=symmetry)["outcome"].value_counts().tolist() == counts
        )


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("XXOO.XO..", (1, 3, (4,), (4,))),
        ("XO.X.O...", (1, 1, (4, 6, 8), (6,))),
        (".X..O.OXX", (-1, 1, (0, 2, 3, 5), (2,))),
        ("..O.X..X.", (0, 6, (1,), (1,))),
        ("X...O...X", (0, 6, (1, 3, 5, 7), (1, 3, 5, 7))),
        ("......O.X", (1, 5, (0, 2, 5), (0, 2, 5))),
        ("XOXOXOXOX", (1, 0, (), ())),
    ],
)
def test_solve(board, expected):
    found = ttt.solve(board)
    assert (found.value, found.plies_left, found.best_moves, found.fastest_moves) == expected
    for cell, row in found.moves.iterrows():
        value, plies = slow.STANDARD.solve(slow.STANDARD.play(board, cell))
        assert (row["value"], row["plies_left"]) == (value, plies + 1)


def test_openings_of_other_boards():
    assert ttt.solve(rules="3x3k3-misere").best_moves == (4,)
    values = ttt.solve(rules="3x4k3").moves["value"]
    assert values[values != 1].to_dict() == {4: -1, 7: -1}

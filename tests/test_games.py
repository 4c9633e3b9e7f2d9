from dataclasses import astuple
from functools import partial

import numpy as np
import pandas as pd
import pytest
import slow
from hypothesis import given
from hypothesis import strategies as st
from strategies import THREE_BY_THREE, played, small_rules

import ttt
from ttt.engine.replaying import replay
from ttt.schema.columns import games_table, moves_of


def assert_matches(table, expected):
    moves, *columns = map(list, zip(*expected, strict=True))
    assert slow.moves_of(table) == moves
    assert table["length"].tolist() == list(map(len, moves))
    names = ["outcome", "winning_line", "final_board", "probability", "first_mistake", "canonical"]
    for name, values in zip(names, columns, strict=True):
        if name == "probability":
            np.testing.assert_allclose(table[name], values, rtol=1e-14)
        else:
            assert table[name].astype(object).where(table[name].notna(), None).tolist() == values


def test_every_row_matches_the_slow_implementation(games):
    assert_matches(games, slow.STANDARD.games())
    openings = dict(
        enumerate(
            ["corner", "edge", "corner", "edge", "centre", "edge", "corner", "edge", "corner"]
        )
    )
    assert games["opening"].tolist() == games["move_1"].map(openings).tolist()


def test_published_counts(games):
    # OEIS A061526-A061530
    assert games["outcome"].value_counts().to_dict() == {"X": 131184, "O": 77904, "draw": 46080}
    assert games["first_mistake"].isna().sum() == 3584


def test_columns_types_and_size(games):
    assert list(games.dtypes.astype(str).items()) == [
        *((f"move_{n}", "Int32") for n in range(1, 10)),
        ("length", "int32"),
        *((name, "category") for name in ("outcome", "winning_line", "opening", "final_board")),
        ("probability", "float64"),
        ("first_mistake", "Int32"),
        ("canonical", "bool"),
        ("how_played", "category"),
    ]
    assert games.memory_usage(deep=True).sum() <= 18_000_000


@given(small_rules(), st.data())
def test_other_rules_from_any_opening(rules, data):
    game = slow.Game(*astuple(rules))
    start = data.draw(played(game))
    expected = [row for row in game.games() if row[0][: len(start)] == start]
    assert_matches(ttt.generate_games(rules, start), expected)


@given(THREE_BY_THREE, st.data())
def test_any_rules_on_3x3_from_any_third_move(rules, data):
    game = slow.Game(*astuple(rules))
    start = data.draw(played(game, shortest=3))
    assert_matches(ttt.generate_games(rules, start), game.games_after(start))


@pytest.mark.parametrize("start", [[4, 0], [0, 3, 1, 4, 2]])
def test_an_opening_gives_that_part_of_the_table(games, start):
    part = games.query(" and ".join(f"move_{n} == {cell}" for n, cell in enumerate(start, 1)))
    pd.testing.assert_frame_equal(ttt.generate_games(start=start), part.reset_index(drop=True))


def test_replaying_the_moves_gives_the_same_table(games):
    played = replay(ttt.Rules(), moves_of(games, ttt.Rules()))
    assert games_table(ttt.Rules(), played, "listed under random play").equals(games)


def test_editing_one_column_leaves_the_others():
    edited = ttt.generate_games(start=[4])
    edited.loc[:, "move_2"] = pd.NA
    edited.loc[:, "length"] = 0
    others = ttt.generate_games(start=[4]).drop(columns=["move_2", "length"])
    pd.testing.assert_frame_equal(edited[others.columns], others)


def test_a_late_opening_on_4x4():
    start, game = [0, 1, 2, 3, 5, 4, 7, 6, 9, 8], slow.Game(4, 4, 4)
    board = str(ttt.Board.from_moves(start, "4x4k4"))
    expected = [row[:4] for row in game.games(board, tuple(start))]
    table = ttt.generate_games("4x4k4", start)
    assert slow.moves_of(table) == [row[0] for row in expected]
    assert table["outcome"].tolist() == [row[1] for row in expected]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rules": "4x4k4"}, "15,038,733,958,272.*write_dataset"),
        ({"rules": "5x5k4"}, "25 cells.*alphabeta"),
        ({"max_rows": 255_167}, "255,168"),
    ],
)
def test_limits(arguments, message):
    with pytest.raises(ttt.TooLargeError, match=message):
        ttt.generate_games(**arguments)


def test_an_illegal_opening():
    with pytest.raises(ttt.IllegalMoveError):
        ttt.generate_games(start=[4, 4])


@pytest.mark.parametrize("make", [ttt.generate_games, partial(ttt.simulate, "random", "random")])
def test_max_rows_must_be_a_number(make):
    with pytest.raises(ValueError, match="max_rows must be a number"):
        make(max_rows=None)

"""A table is never summarised, saved or reviewed under rules that it does not fit."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ttt

TABLES = [ttt.by_outcome, ttt.by_first_move, ttt.by_length, ttt.by_winning_line]


def merged(table):
    joined = table.assign(key=1).merge(pd.DataFrame({"key": [1], "who": ["me"]}))
    assert not joined.attrs
    return joined


def standard_then_misere():
    standard, misere = (ttt.generate_games(each, [4, 0]) for each in ("3x3k3", "3x3k3-misere"))
    return pd.concat([standard, misere.tail(1)])


MISFITS = {
    "3x3k2": lambda: merged(ttt.generate_games("3x3k2")),
    "3x3k2, moves and outcome": lambda: merged(ttt.generate_games("3x3k2")).filter(
        regex="^move|^out"
    ),
    "one misère row at the end": standard_then_misere,
    "misère draws": lambda: merged(
        ttt.generate_games("3x3k3-misere", [0]).query("outcome == 'draw'")
    ),
    "2x4": lambda: merged(ttt.generate_games("2x4k3", [0, 1])),
    "3x4": lambda: merged(ttt.simulate("random", "random", 50, rules="3x4k3")),
}


@pytest.mark.parametrize("kind", MISFITS)
def test_a_table_that_is_not_3x3_is_not_taken_for_it(kind):
    table = MISFITS[kind]()
    for use in (*TABLES, lambda games: ttt.save_games(games, "games.parquet")):
        with pytest.raises(ValueError, match=r"lost its rules.*attrs\['rules'\]"):
            use(table)


def test_naming_the_rules_again_mends_it_but_only_the_right_ones():
    table = merged(ttt.generate_games("3x3k2"))
    table.attrs["rules"] = "3x3k2"
    assert ttt.by_length(table).to_numpy().sum() == 5528
    for wrong in ("3x3k3", "3x3k2-misere", "3x4k2"):
        table.attrs["rules"] = wrong
        with pytest.raises(ValueError, match="does not fit its rules"):
            ttt.by_length(table)


def test_merged_3x3_tables_need_no_help(games):
    assert ttt.by_outcome(merged(games)).tolist() == [131184, 77904, 46080]
    assert ttt.rules_of(merged(ttt.generate_positions())) == ttt.Rules()


@pytest.mark.parametrize("rules", ["2x3k3", "3x3k2", "3x3k3-misere"])
def test_merged_positions(rules):
    unfinished = merged(ttt.generate_positions(rules).query("outcome.isna()"))
    with pytest.raises(ValueError, match="lost its rules"):
        ttt.save_positions(unfinished, "positions.parquet")


def test_a_game_given_up_early_is_still_counted():
    log = ttt.read_games(pd.DataFrame({"moves": ["0 4 8", "0 3 1 4 2"]})).games
    log.loc[0, "outcome"] = "O"
    assert ttt.by_length(log).sum(axis=1).loc[:5].to_dict() == {3: 1, 4: 0, 5: 1}


def test_a_misere_table_is_not_reviewed_as_standard():
    misere = ttt.generate_games("3x3k3-misere").query("length == 5").head(10)
    misere.to_csv("plain.csv", index=False)
    for source in (merged(misere), "plain.csv"):
        with pytest.raises(ValueError, match="rules="):
            ttt.review(source)
        assert ttt.by_outcome(ttt.review(source, rules="3x3k3-misere").table)["O"] == 10
    Path("packed.gz").write_bytes(gzip.compress(ttt.save_games(misere, "m.parquet").read_bytes()))
    assert ttt.by_outcome(ttt.review("packed.gz").table)["O"] == 10
    with pytest.raises(ValueError, match="rules="):
        ttt.read_boards(merged(ttt.generate_positions("3x3k3-misere")))


def test_values_of_another_board_are_not_drawn_on_3x3():
    assert len(ttt.plots.cell_map(ttt.solve(rules="2x4k3").moves["p_x"]).patches) == 8
    with pytest.raises(ValueError, match="board="):
        ttt.plots.cell_map(dict.fromkeys(range(8), 1))
    with pytest.raises(ValueError, match="are of 2x4k3"):
        ttt.plots.cell_map(ttt.by_first_move("2x4k3")["X"], board=ttt.Board())


@pytest.mark.parametrize("table", TABLES)
def test_played_games_are_not_weighted_twice(table):
    simulated = ttt.simulate("random", "random", 3)
    stored = ttt.load_games(ttt.save_games(simulated, "few.parquet"))
    for source in (simulated, stored, ttt.review(simulated).table):
        with pytest.raises(ValueError, match=r"twice.*normalize=True.*ttt\.odds"):
            table(source, weights="probability")


@pytest.mark.parametrize("table", TABLES)
def test_tables_with_pyarrow_dtypes(table, root):
    arrow = pd.read_parquet(root / "data" / "games.parquet", dtype_backend="pyarrow")
    assert table(arrow).equals(table("3x3k3"))
    text = arrow.head(999).astype({"outcome": "string[pyarrow]", "winning_line": "string[pyarrow]"})
    expected = table(ttt.load_games().head(999), "probability")
    assert table(merged(text), "probability").equals(expected)


def test_numpy_booleans_in_rules():
    assert repr(ttt.Rules(misere=np.True_)) == repr(ttt.Rules(misere=True))


def test_games_under_stated_rules_may_be_rescored(games):
    rescored = games.assign(outcome=games["outcome"].astype(str).replace({"O": "draw"}))
    assert ttt.by_outcome(rescored).tolist() == [131184, 0, 77904 + 46080]

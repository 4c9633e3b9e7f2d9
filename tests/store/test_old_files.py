"""A file that a release stored still opens. Each fixture was written by the release itself.

fea3c94  games-v1, positions-v1, draws-v1, dataset-v1, read-with-no-attrs-v1
b7b6eb7  simulated-v1, read-v1, two-players-v1
8696621  mixed-v1, stated-v1
2.0      games-v2, positions-v2
"""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import slow

import ttt
from ttt.cli import main

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLD_GAMES = sorted(set(FIXTURES.glob("*-v1.parquet")) - {FIXTURES / "positions-v1.parquet"})


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("kind", ["games", "positions"])
def test_a_stored_table_is_the_same_as_a_fresh_one(kind, version):
    stored = getattr(ttt, f"load_{kind}")(FIXTURES / f"{kind}-v{version}.parquet")
    pd.testing.assert_frame_equal(stored, getattr(ttt, f"generate_{kind}")("2x2k2"))
    assert stored.attrs == {"table": kind, "rules": "2x2k2", "format_version": 2}
    assert kind == "games" or stored["best_moves"][0].dtype == np.int32


@pytest.mark.parametrize("path", OLD_GAMES, ids=lambda path: path.stem)
def test_old_games_open_whole_by_any_route_and_can_be_saved_again(path):
    as_written = pd.read_parquet(path).drop(columns="how_played", errors="ignore")
    stored = ttt.load_games(path)
    pd.testing.assert_frame_equal(stored[as_written.columns], as_written, check_dtype=False)
    assert (stored["move_1"].dtype, stored["length"].dtype) == ("Int32", "int32")
    pd.testing.assert_frame_equal(ttt.load_games(ttt.save_games(stored, "new.parquet")), stored)
    read = ttt.read_games(path).games
    assert set(read) == set(stored)
    assert read["how_played"].tolist() == stored["how_played"].tolist()


def test_a_filtered_table_keeps_its_index_and_categories(games):
    stored = ttt.load_games(FIXTURES / "draws-v1.parquet")
    pd.testing.assert_frame_equal(stored, games.query("outcome == 'draw'").head(3))


def test_a_stored_simulation_is_still_a_sample():
    stored = ttt.load_games(FIXTURES / "simulated-v1.parquet")
    assert slow.moves_of(stored) == slow.moves_of(ttt.simulate("random", "random", 60, seed=1))
    assert set(ttt.with_chances(stored)["chance"]) == {1 / 60}
    with pytest.raises(ValueError, match="twice"):
        ttt.by_outcome(stored, "probability")


def test_stored_games_that_were_read_keep_their_columns_and_count_once_each():
    stored = ttt.load_games(FIXTURES / "read-v1.parquet")
    quick = (0, 3, 1, 4, 2)
    assert slow.moves_of(stored) == [quick, (0, 3, 1, 4, 8, 5), (4, 0, 8), quick]
    chances = ttt.with_chances(stored)
    assert chances.set_index("who")["chance"].to_dict() == dict.fromkeys("ABD", 1 / 3)


def test_games_that_say_nothing_and_are_no_listing_have_only_counts():
    stored = ttt.load_games(FIXTURES / "read-with-no-attrs-v1.parquet")
    assert ttt.by_outcome(stored).tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="does not say"):
        ttt.with_chances(stored)


@pytest.mark.parametrize("name", ["two-players", "stated"])
def test_a_stored_listing_keeps_its_players_and_their_chances(name):
    """After 0, 4, 8, two of O's six replies lose."""
    stored = ttt.load_games(FIXTURES / f"{name}-v1.parquet")
    assert ttt.by_outcome(stored, "probability").tolist() == pytest.approx([2 / 6, 0, 4 / 6])
    assert ttt.play_of(stored) == "perfect X vs win_or_block O after 0, 4, 8"


def test_the_blank_rows_of_a_stored_mixture_are_the_plain_listing():
    ways = ttt.load_games(FIXTURES / "mixed-v1.parquet")["how_played"]
    assert set(ways[:-5]) == {"listed under random play"}
    assert set(ways[-5:]) == {"simulated under random play"}


def test_generate_replaces_its_own_old_tables_without_force():
    for kind in ("games", "positions"):
        shutil.copy(FIXTURES / f"{kind}-v1.parquet", f"{kind}-2x2k2.parquet")
    assert main(["generate", "--rules", "2x2k2", "--out", "."]) == 0
    assert pd.read_parquet("games-2x2k2.parquet")["length"].dtype == "int32"


def test_an_old_dataset_opens_and_is_brought_up_to_date_on_request():
    folder = Path(shutil.copytree(FIXTURES / "dataset-v1", "dataset"))
    old = pd.read_parquet(folder)
    assert old["outcome"].value_counts().to_dict() == {"X": 4, "O": 0, "draw": 2}
    new = pd.read_parquet(ttt.write_dataset("1x3k2", folder))
    pd.testing.assert_frame_equal(new[old.columns], old, check_dtype=False)
    assert new["length"].dtype == "int32"
    assert set(new["how_played"]) == {"listed under random play"}

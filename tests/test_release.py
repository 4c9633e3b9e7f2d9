"""A file that a release stored still opens. The fixtures were written by the release itself."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import slow

import ttt

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("kind", ["games", "positions"])
def test_tables_of_format_version_1_open(kind):
    stored = getattr(ttt, f"load_{kind}")(FIXTURES / f"{kind}-v1.parquet")
    pd.testing.assert_frame_equal(stored, getattr(ttt, f"generate_{kind}")("2x2k2"))


def test_a_filtered_table_of_format_version_1_keeps_its_index_and_categories(games):
    stored = ttt.load_games(FIXTURES / "draws-v1.parquet")
    pd.testing.assert_frame_equal(stored, games.query("outcome == 'draw'").head(3))
    assert stored.attrs == {"table": "games", "rules": "3x3k3", "format_version": 1}


def test_a_stored_simulation_is_still_a_sample():
    stored = ttt.load_games(FIXTURES / "simulated-v1.parquet")
    again = ttt.simulate("random", "random", 60, seed=1)
    pd.testing.assert_frame_equal(stored, again[stored.columns])
    assert stored.attrs == again.attrs
    chances = ttt.with_chances(stored)
    assert (set(chances["chance"]), chances.attrs["play"]) == ({1 / 60}, "observed play")
    with pytest.raises(ValueError, match="twice"):
        ttt.by_outcome(stored, "probability")


def test_stored_games_that_were_read_keep_their_columns_and_count_once_each():
    stored = ttt.load_games(FIXTURES / "read-v1.parquet")
    quick = (0, 3, 1, 4, 2)
    assert slow.moves_of(stored) == [quick, (0, 3, 1, 4, 8, 5), (4, 0, 8), quick]
    chances = ttt.with_chances(stored)
    assert chances.set_index("who")["chance"].to_dict() == dict.fromkeys("ABD", 1 / 3)
    assert (chances.attrs["origin"], chances.attrs["unfinished"]) == ("read", 1)


def test_a_stored_listing_keeps_its_players_and_their_chances():
    """After 0, 4, 8, two of O's six replies lose."""
    stored = ttt.load_games(FIXTURES / "two-players-v1.parquet")
    assert ttt.by_outcome(stored, "probability").tolist() == pytest.approx([2 / 6, 0, 4 / 6])
    assert ttt.with_chances(stored).attrs["play"] == "perfect X vs win_or_block O after 0, 4, 8"


def test_a_dataset_of_format_version_1_is_taken_as_finished():
    folder = Path(shutil.copytree(FIXTURES / "dataset-v1", "dataset"))
    before = {path: path.stat().st_ino for path in folder.rglob("*.parquet")}
    ttt.write_dataset("1x3k2", folder)
    assert {path: path.stat().st_ino for path in folder.rglob("*.parquet")} == before
    assert pd.read_parquet(folder)["outcome"].value_counts().to_dict() == {
        "X": 4,
        "O": 0,
        "draw": 2,
    }

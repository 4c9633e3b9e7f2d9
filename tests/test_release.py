"""What was released keeps working. The fixtures were written by the release itself."""

import json
import pickle
import shutil
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
import released
import slow

import ttt

FIXTURES = Path(__file__).parent / "fixtures"
FIGURES = {"fea3c94": 39, "b7b6eb7": 63}  # how many each release had


@pytest.fixture(params=FIGURES)
def then(request):
    recorded = json.loads((FIXTURES / f"interface-{request.param}.json").read_text("utf-8"))
    assert len(recorded["figures"]) == FIGURES[request.param]
    return recorded


@pytest.fixture(scope="module")
def now():
    return released.interface()


def test_names_stay_in_the_modules_that_defined_them(then):
    public = released.public_names()
    for name, home in then["homes"].items():
        assert getattr(import_module(home), name.rpartition(".")[2]) is public[name], name


def test_released_calls_still_bind(then, now):
    for name, old in then["signatures"].items():
        new = now["signatures"][name]
        positional = [each for each in old if each[1] == "POSITIONAL_OR_KEYWORD"]
        assert new[: len(positional)] == positional, name
        assert all(each in new for each in old), name
        added = [each for each in new if each not in old]
        assert all(len(each) == 3 or each[1].startswith("VAR_") for each in added), name


def test_results_keep_their_attributes(then, now):
    for kind, names in then["members"].items():
        assert set(names) <= set(now["members"][kind]), kind


def test_tables_keep_their_columns_in_order(then, now):
    for table, old in then["columns"].items():
        kept = [(name, dtype) for name, dtype in now["columns"][table].items() if name in old]
        assert kept == list(old.items()), table


def test_commands_keep_their_flags(then, now):
    for command, flags in then["commands"].items():
        for flag, old in flags.items():
            new = now["commands"][command][flag]
            assert (new["nargs"], new["default"]) == (old["nargs"], old["default"]), flag
            if new["choices"] is not None:
                assert old["choices"] and set(old["choices"]) <= set(new["choices"]), flag


def test_figures_and_players_keep_their_names(then, now):
    assert set(then["figures"]) <= set(now["figures"])
    assert set(then["players"]) <= set(now["players"])
    assert then.get("labels", {}).items() <= now["labels"].items()  # reports embed by these


def test_the_version_is_past_the_releases():
    assert ttt.__version__ != "1.0.0"  # which both of them call themselves


def test_pickled_players_open():
    players = pickle.loads((FIXTURES / "players-b7b6eb7.pickle").read_bytes())
    assert list(players.pop("response")(ttt.Board(rules="1x3k2"))) == [1]
    board = ttt.Board("XO.......")
    assert list(players["perfect"](board)) == slow.STANDARD.best_moves(str(board))
    assert all(set(player(board)) <= set(board.legal_moves) for player in players.values())


def test_pickled_boards_and_rules_open():
    """The second Rules had been used, so its pickle holds all that it had cached."""
    board, small, plain, used = pickle.loads((FIXTURES / "objects-1.0.pickle").read_bytes())
    assert (board, board.legal_moves) == (ttt.Board("XXOO.XO.."), (4, 7, 8))
    assert (str(small), small.outcome) == ("XXO...", "O")
    assert (plain, used) == (ttt.Rules(4, 4, 4), ttt.Rules(2, 3, 2, misere=True))
    assert ttt.Board.from_moves([0, 2, 1], used) == small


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

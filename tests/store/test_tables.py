import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sweeps import sampled

import ttt
from ttt.store import parquet

KINDS = {
    "games": (ttt.generate_games, ttt.save_games, ttt.load_games),
    "positions": (ttt.generate_positions, ttt.save_positions, ttt.load_positions),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_committed_file_equals_a_fresh_one(root, kind):
    generate, _, load = KINDS[kind]
    path, fresh = root / "data" / f"{kind}.parquet", generate()
    for stored in (load(), load(path), pd.read_parquet(path)):
        pd.testing.assert_frame_equal(stored, fresh, check_exact=True)
        assert stored.iloc[:3].attrs == {"table": kind, "rules": "3x3k3", "format_version": 2}
    assert path.stat().st_size <= 1_500_000


@pytest.mark.parametrize("query", ["length == 5", "outcome == 'draw'", "length == 0"])
def test_a_filtered_table_round_trips(games, query):
    part = games.query(query).head(500)
    pd.testing.assert_frame_equal(ttt.load_games(ttt.save_games(part, "part.parquet")), part)


@pytest.mark.parametrize("kind", sampled(KINDS, every=2))
def test_any_truncation_or_flipped_bit_is_refused(kind):
    generate, save, load = KINDS[kind]
    whole = save(generate("1x2k2"), "whole.parquet").read_bytes()
    for place in range(len(whole)):
        flipped = whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        for content in (flipped, whole[:place])[: 2 if place % 7 == 0 else 1]:
            Path("hurt.parquet").write_bytes(content)
            with pytest.raises(ttt.DataError, match=r"hurt\.parquet.*ttt generate"):
                load("hurt.parquet")
            Path("hurt.parquet").unlink()  # writing over a file waits for the disk


def test_foreign_newer_and_mismatched_files_are_refused_by_name():
    small = ttt.generate_games("2x2k2")
    small.to_parquet("foreign.parquet")
    ttt.save_games(small, "small.parquet")
    small.attrs["format_version"] = 3
    Path("newer.parquet").write_bytes(parquet.encode_frame(small))
    for load, message in [
        (lambda: ttt.load_games("foreign.parquet"), "foreign.parquet was not written by ttt"),
        (lambda: ttt.load_games("newer.parquet"), "newer.parquet has the newer format version 3"),
        (lambda: ttt.load_games("small.parquet", "3x3k3"), "small.parquet holds the games of 2x2"),
        (lambda: ttt.load_positions("small.parquet"), "not the positions"),
    ]:
        with pytest.raises(ttt.DataError, match=message):
            load()
    for name in ("foreign.parquet", "newer.parquet"):
        before = Path(name).read_bytes()
        with pytest.raises(FileExistsError, match="--force"):
            ttt.save_games(small, name)
        assert Path(name).read_bytes() == before
        assert len(ttt.load_games(ttt.save_games(small, name, force=True))) == 24


def test_an_interrupted_write_leaves_the_old_file(games, monkeypatch):
    ttt.save_games(games.head(3), "games.parquet")

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        ttt.save_games(games.head(9), "games.parquet")
    assert len(ttt.load_games("games.parquet")) == 3
    assert [path.name for path in Path().iterdir()] == ["games.parquet"]


def test_concurrent_writes_leave_a_whole_file(games):
    def write_then_read(rows):
        return len(ttt.load_games(ttt.save_games(games.head(rows), "shared.parquet")))

    sizes = range(1000, 1024)
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(write_then_read, sizes)) <= set(sizes)


def test_the_data_folder_is_filled_on_demand(monkeypatch, tmp_path):
    monkeypatch.setenv("TTT_DATA", str(tmp_path / "déjà vu"))
    assert len(ttt.load_games(rules="2x2k2")) == 24
    assert len(pd.read_parquet(tmp_path / "déjà vu" / "games-2x2k2.parquet")) == 24


def test_saving_an_equal_table_leaves_the_file_alone(root, games):
    copy = Path(shutil.copy(root / "data" / "games.parquet", "."))
    before = copy.stat().st_ino
    assert ttt.save_games(games, copy).stat().st_ino == before


def test_a_part_saved_as_the_data_folders_table_is_pointed_out(games, monkeypatch, tmp_path):
    monkeypatch.setenv("TTT_DATA", str(tmp_path))
    ttt.save_games(games.head(7), "games.parquet")
    with pytest.warns(UserWarning, match="7 rows, not all 255,168"):
        assert len(ttt.load_games()) == 7


def test_an_intact_file_of_another_kind_needs_no_rebuilding(games):
    with pytest.raises(ttt.DataError, match=r"not the positions of 3x3k3\.$"):
        ttt.load_positions(ttt.save_games(games.head(), "mine.parquet"))


@pytest.mark.parametrize("rules", ["2x3k3", "3x3k3-misere"])
def test_a_table_that_lost_its_rules_is_not_saved_as_3x3(rules):
    games = ttt.generate_games(rules, [0, 3, 1])
    games.attrs = {}
    with pytest.raises(ValueError, match="lost its rules"):
        ttt.save_games(games, "lost.parquet")


def test_a_column_that_parquet_cannot_hold_is_named(games):
    with pytest.raises(ValueError, match="note"):
        ttt.save_games(games.head(2).assign(note=["a", 1]), "mixed.parquet")


def test_the_users_own_attrs_and_names_are_saved(games):
    table = games.head(3)
    mine = {"categories": ["a"], "source": {"format_version": 7}, "seed": 3}
    table.attrs |= mine | {"seed": np.int64(3), "when": object()}
    with pytest.warns(UserWarning, match="when"):
        assert ttt.load_games(ttt.save_games(table, "t.parquet")).attrs == games.attrs | mine
    del table.attrs["when"]
    assert ttt.load_games(ttt.save_games(table.rename_axis("id"), "t.parquet")).index.name == "id"

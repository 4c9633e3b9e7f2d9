import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.dataset as ds
import pytest

import ttt
from ttt.store import dataset


def outcomes(folder):
    query = f"select outcome, count(*) from '{folder}/**/*.parquet' group by 1"
    return dict(duckdb.connect().sql(query).fetchall())


STANDARD = {"X": 131184, "O": 77904, "draw": 46080}


@pytest.mark.parametrize("group_cells", [10, 7])
def test_pyarrow_reads_the_same_rows(games, monkeypatch, capsys, group_cells):
    monkeypatch.setattr(dataset, "GROUP_CELLS", group_cells)
    folder = ttt.write_dataset("3x3k3", "all games")
    assert "255,168 games" in capsys.readouterr().err
    read = ds.dataset(folder, partitioning="hive").to_table().to_pandas()[games.columns]
    read = read.sort_values([f"move_{n}" for n in range(1, 10)], ignore_index=True)
    assert read.astype(games.dtypes.to_dict()).equals(games)
    assert outcomes(folder) == STANDARD


def test_a_local_dask_cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        folder = ttt.write_dataset("3x3k3", "spread", executor=client.get_executor())
    assert outcomes(folder) == STANDARD


@pytest.mark.exhaustive
def test_it_resumes_after_a_kill():
    code = "import ttt; ttt.write_dataset('3x4k3', 'killed', start=[5])"
    with subprocess.Popen([sys.executable, "-c", code]) as writer:
        while not list(Path().glob("killed.unfinished/*/*.parquet")) and writer.poll() is None:
            time.sleep(0.01)
        writer.kill()
    assert not Path("killed").exists()
    done = {part.name: part.stat().st_mtime_ns for part in Path().glob("killed.*/*/*.parquet")}
    assert 0 < len(done) < 11
    folder = ttt.write_dataset("3x4k3", "killed", start=[5])
    assert all(next(folder.rglob(name)).stat().st_mtime_ns == at for name, at in done.items())
    assert outcomes(folder) == ttt.by_first_move("3x4k3").loc[5].to_dict()
    assert [path.name for path in Path().iterdir()] == ["killed"]


def test_a_damaged_part_is_written_again():
    folder = ttt.write_dataset("3x3k3", "games")
    next(folder.rglob("04.parquet")).write_bytes(b"PAR1")
    with ThreadPoolExecutor(1) as executor:
        assert outcomes(ttt.write_dataset("3x3k3", "games", executor=executor)) == STANDARD


def test_other_folders_are_left_alone():
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("keep")
    ttt.write_dataset("2x2k2", "tiny")
    for name in ("mine", "tiny"):
        with pytest.raises(FileExistsError, match=name):
            ttt.write_dataset("3x3k3", name)
    assert outcomes("tiny") == {"X": 24}


def test_what_cannot_fit_is_refused(monkeypatch):
    with pytest.raises(ttt.TooLargeError, match="1,281,016,086,768"):
        ttt.write_dataset("4x4k3", "huge")
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(ttt.TooLargeError, match="do not fit"):
        ttt.write_dataset("3x3k3", "full")
    assert not list(Path().iterdir())


@pytest.mark.exhaustive
def test_the_whole_of_3x4():
    folder = ttt.write_dataset("3x4k3", "whole")
    assert outcomes(folder) == {"X": 79_797_600, "O": 56_875_968, "draw": 14_515_200}
    for column, table in (("move_1", ttt.by_first_move), ("length", ttt.by_length)):
        query = f"select {column}, outcome, count(*) from '{folder}/*/*.parquet' group by all"
        counts = {(key, outcome): n for key, outcome, n in duckdb.sql(query).fetchall()}
        assert counts == {key: n for key, n in table("3x4k3").stack().items() if n}
    size = sum(path.stat().st_size for path in folder.rglob("*.parquet"))
    shutil.rmtree(folder)
    assert size < 151_188_768 * dataset.BYTES_PER_ROW


def test_the_working_directory_is_not_replaced():
    with pytest.raises(ValueError, match="a new folder inside it"):
        ttt.write_dataset("2x2k2", ".")


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_csv])
def test_an_edited_part_is_not_replaced(write):
    part = next(ttt.write_dataset("2x2k2", "tiny").rglob("00.parquet"))
    write(pd.read_parquet(part).assign(note="mine"), part)
    before = part.read_bytes()
    with pytest.raises(FileExistsError, match=r"00\.parquet has been edited"):
        ttt.write_dataset("2x2k2", "tiny")
    assert part.read_bytes() == before


def test_no_call_is_repeated_for_an_executor_to_answer_from_its_cache():
    calls = []

    class Remembering(ThreadPoolExecutor):
        def submit(self, function, *arguments):
            calls.append(repr(arguments))
            return super().submit(function, *arguments)

    with Remembering(1) as executor:
        for _ in range(2):
            shutil.rmtree(ttt.write_dataset("2x2k2", "tiny", executor=executor))
    assert len(set(calls)) == len(calls) == 8

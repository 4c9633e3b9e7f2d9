"""Set-up shared by the tests, the doctests and the notebooks."""

import os
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import ttt
from ttt.publishing import with_stills_only

os.environ["TQDM_DISABLE"] = "1"  # a bar appears only on slow runs, so outputs would vary
os.environ.setdefault("MPLBACKEND", "agg")
os.environ.pop("TTT_DATA", None)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    # In `addopts` this path would be relative to wherever pytest is started.
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "nbval.cfg")


def pytest_itemcollected(item):
    """nbval compares a cell's outputs as `make refresh` would store them."""
    if compare := getattr(item, "compare_outputs", None):
        item.compare_outputs = lambda *outputs: compare(*map(with_stills_only, outputs))


@pytest.fixture(autouse=True)
def _scratch_folder(doctest_namespace, tmp_path, monkeypatch):
    from matplotlib import pyplot as plt

    doctest_namespace.update(ttt=ttt, pd=pd, Path=Path)
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")

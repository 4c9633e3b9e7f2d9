"""Set-up shared by the tests, the doctests and the notebooks."""

import gc
import os
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import settings

import ttt

os.environ["TQDM_DISABLE"] = "1"  # a bar appears only on slow runs, so outputs would vary
os.environ.setdefault("MPLBACKEND", "agg")
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the tests already use every core
os.environ.pop("TTT_DATA", None)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    # Or garbage collection, and each audit's search for dice, would reread all the libraries.
    for library in ("seaborn", "ttt.figures", "ttt.widgets"):
        import_module(library)
    gc.freeze()
    # In `addopts` this path would be relative to wherever pytest is started.
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "nbval.cfg")


@pytest.fixture(autouse=True)
def _scratch_folder(doctest_namespace, tmp_path, monkeypatch):
    from matplotlib import pyplot as plt

    doctest_namespace.update(ttt=ttt, pd=pd, Path=Path)
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")

from pathlib import Path

import pytest

import ttt


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def games():
    return ttt.generate_games()

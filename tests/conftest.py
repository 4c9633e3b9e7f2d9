from pathlib import Path

import pytest
from hypothesis import settings

import ttt

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def games():
    return ttt.generate_games()

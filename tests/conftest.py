from pathlib import Path

import pytest

import ttt


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def games():
    return ttt.generate_games()


@pytest.fixture(scope="module")
def browser():
    from browsing import BROWSER, BROWSER_FLAGS
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)

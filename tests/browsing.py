"""What the browser tests share. Set TTT_SCREENSHOTS to a folder to keep pictures."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

BROWSER = shutil.which(os.environ.get("TTT_BROWSER", "chromium"))
needs_a_browser = pytest.mark.skipif(
    not BROWSER and not os.environ.get("TTT_REQUIRE_BROWSER"),
    reason="the browser tests need Chromium: put it on PATH, or name it in TTT_BROWSER",
)
expect.set_options(timeout=60_000)
SHARPNESS = 1.5 if os.environ.get("TTT_SCREENSHOTS") else 1
BROWSER_FLAGS = [
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"),  # offline
    "--disable-gpu",  # where there is none, imitating one is slow
]


def cell(widget, number):
    return widget.locator(f".board button[value='{number}']")


def button(widget, name):
    return widget.get_by_role("button", name=name, exact=True)


def expect_board(widget, marks):
    expect(widget.locator(".board")).to_have_attribute("data-board", marks)


def expect_inside(inner, frame):
    inner, frame = inner.bounding_box(), frame.bounding_box()
    for start, size in (("x", "width"), ("y", "height")):
        assert frame[start] - 1 <= inner[start] <= frame[start] + frame[size] - inner[size] + 1


def keep_picture(widget, name):
    if folder := os.environ.get("TTT_SCREENSHOTS"):
        widget.screenshot(path=Path(folder, f"{name}.png"))

"""Prints how long each widget takes from a click to the painted answer, on a slowed Chromium."""

import os
import shutil
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

import ttt
from ttt import widgets

SLOWER = 6
ROUNDS = 5
READING_MS = 1000  # between the page's first drawing and the first click
BARE_BUTTON = '<!doctype html><button class="status" onclick="this.textContent++">0</button>'
# A frame's callback comes before its painting, and a message sent from there comes after.
TIME_A_CLICK = """async (selector) => {
    const control = document.querySelector(selector);
    const { port1, port2 } = new MessageChannel();
    const painted = () => new Promise((done) => {
        port1.onmessage = done;
        requestAnimationFrame(() => port2.postMessage(""));
    });
    await painted(); // or the first click would pay for starting the clock itself
    await new Promise((done) => setTimeout(done, 100));
    const started = performance.now();
    if (control.type === "range") {
        control.stepUp();
        control.dispatchEvent(new Event("input", { bubbles: true }));
    } else control.click();
    await painted();
    return performance.now() - started;
}"""
OPEN_CELL = ".board [aria-disabled=false]"


def action(name: str, value: object = None) -> str:
    return f"[data-action={name}]" + ("" if value is None else f"[value='{value}']")


def timed(browser: Browser, path: Path, script: list[str]) -> list[float]:
    """On a newly opened page, so that the first click is a visitor's first."""
    with browser.new_context(viewport={"width": 390, "height": 800}) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        page.wait_for_selector(".status")
        context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": SLOWER})
        page.wait_for_timeout(READING_MS)
        return [page.evaluate(TIME_A_CLICK, selector) for selector in script]


def main() -> None:
    game = [*[OPEN_CELL] * 7, action("step", -1), action("reset"), action("games")]
    modes = [each for mode in ("share", "random") for each in (action("mode", mode), *game)]
    scripts = {
        "explorer": (ttt.explore(), game + modes),
        "game": (ttt.play(hint=True, seed=0), [*[OPEN_CELL] * 3, action("restart", "X")] * 4),
        "lesson": (widgets.tree_lesson(), [OPEN_CELL, *[action("grow")] * 13, action("mark")]),
        "quiz": (widgets.quiz(), [OPEN_CELL, action("restart", 0)] * 8),
        "stepper, on a tree of boards": (widgets.stepper("XO..X...O"), [action("step", 1)] * 30),
        "growth": (widgets.growth(), [action("n")] * 15),
        "guesses": (widgets.guess_sizes(), [*[action("guess")] * 4, action("reveal")] * 3),
    }
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        bare = Path(scratch, "bare.html")
        bare.write_text(BARE_BUTTON, encoding="utf-8")
        pages = {"a bare button that counts its clicks": (bare, ["button"] * 15)}
        for name, (widget, script) in scripts.items():
            pages[name] = widgets.save(widget, Path(scratch, f"{len(pages)}.html")), script
        program = shutil.which(os.environ.get("TTT_BROWSER", "chromium"))
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        rounds = [{name: timed(browser, *pages[name]) for name in pages} for _ in range(ROUNDS)]
    print("\n| Page | Median click | Slowest click |\n|---|---|---|")
    for name in pages:
        clicks = [median(times) for times in zip(*(each[name] for each in rounds), strict=True)]
        print(f"| {name} | {median(clicks):.0f} ms | {max(clicks):.0f} ms |")


if __name__ == "__main__":
    main()

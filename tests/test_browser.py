"""Drives a real JupyterLab on loopback. Set TTT_SCREENSHOTS to a folder to keep pictures."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

import ttt

BROWSER = shutil.which(os.environ.get("TTT_BROWSER", "chromium"))
PYTHON = os.environ.get("TTT_LAB_PYTHON", sys.executable)  # runs JupyterLab and its kernels
pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("TTT_REQUIRE_BROWSER"),
    reason="the browser tests need Chromium: put it on PATH, or name it in TTT_BROWSER",
)
expect.set_options(timeout=60_000)
SHARPNESS = 1.5 if os.environ.get("TTT_SCREENSHOTS") else 1
BROWSER_FLAGS = [
    *("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"),  # offline
    "--disable-gpu",  # where there is none, imitating one is slow
]
EVERY_WIDGET = [
    *("ttt.explore()", "ttt.play()", "ttt.widgets.stepper('XO..X...O')", "ttt.widgets.quiz()"),
    *("ttt.widgets.tree_lesson()", "ttt.widgets.growth()", "ttt.widgets.guess_sizes()"),
    "ttt.widgets.stepper()",
]
SETTINGS = {
    # With no answer stored, a question about news covers a corner of the page.
    "apputils-extension/notification": '{"fetchNews": "false"}',
    # Cells out of view are not rendered unless windowing is off.
    "notebook-extension/tracker": '{"windowingMode": "none"}',
}


@pytest.fixture(scope="module")
def server(root, tmp_path_factory):
    home, token = tmp_path_factory.mktemp("lab"), secrets.token_hex()
    shutil.copytree(root / "notebooks", home / "notebooks")
    cells = [nbformat.v4.new_code_cell(code) for code in ("import ttt", *EVERY_WIDGET)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), home / "notebooks/all.ipynb"
    )
    ttt.figures.export(["outcomes", "length-counts", "fork"], home / "notebooks" / "figures")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    command = [
        *(PYTHON, "-m", "jupyterlab", "--no-browser", "--allow-root"),
        *("--expose-app-in-browser", "--ip=127.0.0.1", f"--port={port}"),
        f"--IdentityProvider.token={token}",
        "--LabApp.extension_manager=readonly",
        "--LanguageServerManager.autodetect=False",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    environment = os.environ | {name: str(home / name) for name in folders}
    for name, text in SETTINGS.items():
        path = home / f"JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(text)
    with subprocess.Popen(command, cwd=home / "notebooks", env=environment) as lab:
        for _ in range(600):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/", token
        lab.terminate()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)


@pytest.fixture(scope="module")
def lab(server, browser):
    """One page for all the tests, since Lab takes longer to load than most of them to run."""
    base, token = server
    page = browser.new_page(device_scale_factor=SHARPNESS)
    page.set_default_timeout(90_000)
    page.goto(f"{base}lab?token={token}")
    page.wait_for_function("window.jupyterapp")
    page.evaluate("jupyterapp.restored")
    return page


@pytest.fixture
def show(lab):
    """Opens a file in Lab, and at the end of the test discards it."""

    def open_file(path, width, height):
        lab.set_viewport_size({"width": width, "height": height})
        lab.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", path)
        return lab

    yield open_file
    lab.evaluate("jupyterapp.shell.currentWidget?.dispose()")
    if lab.locator("body").get_attribute("data-jp-theme-light") != "true":
        change_theme(lab, "Light")


@pytest.fixture
def run(show):
    """Opens a notebook, runs it, and returns its widgets."""

    def open_and_run(name, count, width=1280):
        page = show(f"{name}.ipynb", width, 800)
        page.wait_for_function(
            "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        if name != "all":  # it has been stored with one picture for each widget
            expect(page.locator(".jp-OutputArea img:visible")).to_have_count(count)
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(page.locator(".ttt")).to_have_count(count)
        expect(page.locator(".jp-FileBrowser")).to_be_visible()
        return page.locator(".ttt").all()

    return open_and_run


def change_theme(page, name):
    command = "theme => jupyterapp.commands.execute('apputils:change-theme', {theme})"
    page.evaluate(command, f"JupyterLab {name}")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {name}")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)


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


def test_the_explorer_and_a_whole_game(run):
    explorer, game = run("11_explore_and_play", 2)
    page = explorer.page
    expect(explorer).to_contain_text("131,184")
    cell(explorer, 0).click()
    expect(explorer).to_contain_text("14,652")
    expect(cell(explorer, 4)).to_contain_text("draw")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Space")
    expect(explorer.locator(".status")).to_have_text("X to move. With perfect play: X wins in 5.")
    expect(cell(explorer, 1)).to_be_focused()
    keep_picture(explorer, "explorer")
    button(explorer, "Undo").click()
    expect_board(explorer, "X........")
    button(explorer, "Redo").click()
    expect_board(explorer, "XO.......")
    button(explorer, "Reset").click()
    button(explorer, "Random play").click()
    expect(cell(explorer, 4)).to_contain_text("X 69.3%")

    typing = explorer.get_by_label("A board or moves")
    typing.press_sequentially("<b>bold</b>")
    typing.press("Enter")
    expect(explorer.get_by_role("alert")).to_contain_text("<b>bold</b>")
    typing.fill("XXOO.XO..")
    typing.press("Enter")
    button(explorer, "Show games").click()
    expect(explorer.locator(".message")).to_contain_text("The first 5 of 6 games")
    expect(explorer.locator(".preview")).to_be_in_viewport(ratio=1)
    keep_picture(page, "explorer-page")
    button(explorer, "Save figure").dblclick()
    expect(explorer.locator(".message")).to_have_text("Saved position.png.")
    expect(explorer.locator(".message")).to_be_in_viewport(ratio=1)

    expect_board(game, ".........")
    game.get_by_label("Opponent").select_option("fastest")
    button(game, "Hint").click()
    expect(cell(game, 0)).to_contain_text("hint")
    while not game.locator(".review p").count():
        before = game.locator(".board").get_attribute("data-board")
        cell(game, before.index(".")).click()
        expect(game.locator(".board")).not_to_have_attribute("data-board", before)
    expect(game.locator(".status")).to_contain_text("You lose")
    expect(game.locator(".review")).to_contain_text("Move 5 lost the game: you played 3")
    expect(game.locator(".slip .note")).to_have_text("move 5 lost")
    expect(game.locator(".slip")).to_have_attribute("value", "3")
    expect_board(explorer, "XXOO.XO..")
    expect(explorer.locator(".message")).to_have_text("Saved position.png.")
    keep_picture(game, "game")

    change_theme(page, "Dark")
    expect(explorer).to_have_css("color", "rgb(255, 255, 255)")
    expect(cell(explorer, 4)).to_have_css("background-color", "rgb(92, 80, 36)")
    keep_picture(explorer, "explorer-dark")


@pytest.mark.exhaustive
def test_the_lesson_in_a_narrow_window(run):
    lesson, quiz, growth, guesses = run("12_game_tree_lesson", 4, width=900)
    cell(lesson, 7).click()
    expect(lesson.locator(".status")).to_contain_text("1 of 14 nodes")
    lesson.get_by_role("button", name="add a move").focus()
    for nodes in range(1, 14):
        expect(lesson.locator(".status")).to_contain_text(f". {nodes} of 14 nodes")
        lesson.page.keyboard.press("Enter")
    button(lesson, "mark XXOOOXOX. as draw").click()
    expect(lesson.locator(".feedback")).to_contain_text("✗")
    for each in lesson.locator(".tree button").all():
        expect_inside(each, lesson.locator(".tree"))
    keep_picture(lesson.page, "lesson")
    for left, outcome in zip(range(6, 0, -1), "XXOXOX", strict=True):
        expect(lesson.get_by_role("button", name=" as draw")).to_have_count(left)
        lesson.get_by_role("button", name=f" as {outcome}").first.click()
    expect(lesson.locator(".status")).to_contain_text("Step 4")
    expect(lesson.locator(".feedback")).to_be_empty()
    lesson.locator(".tree").evaluate("tree => tree.scrollIntoView()")
    expect(lesson.locator(".status")).to_be_in_viewport(ratio=0.9)
    keep_picture(lesson.page, "lesson-scrolled")
    button(lesson, "pick cell 8").click()
    expect(lesson.locator(".feedback")).to_contain_text("Not that one")
    keep_picture(lesson, "lesson-wrong")
    button(lesson, "pick cell 4").click()
    expect(lesson.locator(".feedback")).to_contain_text("Your bet on cell 7 loses by force")
    expect(lesson.locator(".tree")).to_contain_text("✓ safe")
    expect(cell(lesson, 4)).to_contain_text("safe")
    expect(lesson).not_to_contain_text("MAX")
    keep_picture(lesson, "lesson-done")

    quiz.locator(".board button[aria-disabled=false]").first.click()
    expect(quiz.locator(".board")).to_contain_text("safe")
    keep_picture(quiz, "quiz")
    button(quiz, "Next").click()
    expect(quiz.locator(".status")).to_contain_text("Question 2")

    growth.get_by_role("slider").first.press("ArrowRight")
    expect(growth.locator(".status")).to_contain_text("4! = 24")
    keep_picture(growth, "growth")
    expect(guesses).not_to_contain_text("10²¹")
    guesses.get_by_role("slider").fill("19")
    button(guesses, "Reveal").dblclick()
    expect(guesses.locator(".feedback")).to_contain_text("10²¹: your guess was 100 times too small")
    guesses.get_by_role("slider").fill("400")
    expect(guesses.locator("svg")).to_contain_text("chess: 10⁴⁰⁰?")
    for _ in range(2):
        button(guesses, "Reveal").click()
    expect_inside(guesses.get_by_text("Go: 10³⁶⁰"), guesses.locator(".tree"))
    expect_inside(guesses.locator("svg"), guesses.locator(".tree"))
    keep_picture(guesses, "guesses")


def step_through_the_textbook_tree(stepper):
    button(stepper, "Next cut").click()
    expect(stepper.locator(".status")).to_contain_text("α = 3 ≥ β = 2")
    expect(stepper.get_by_text("✂ pruned")).to_have_count(2)
    keep_picture(stepper, "stepper")
    button(stepper, "Back").click()
    expect(stepper.locator(".status")).to_contain_text("the window is now [3, 2]")
    expect(stepper.get_by_text("✂ pruned")).to_have_count(0)
    button(stepper, "End").click()
    expect(stepper.locator(".status")).to_contain_text("MAX chooses move 0")
    keep_picture(stepper, "stepper-done")


@pytest.mark.exhaustive
def test_the_steppers_and_the_life_of_a_notebook(run):
    explorer, game, stepper, *_ = widgets = run("all", len(EVERY_WIDGET), width=900)
    page, book = game.page, "jupyterapp.shell.currentWidget"
    expect(page.locator(".ttt-spare:visible")).to_have_count(0)

    step_through_the_textbook_tree(widgets[-1])
    for place in ("60", "140", "200"):
        stepper.get_by_role("slider").fill(place)
        expect(stepper).to_contain_text(f"Step {int(place) + 1} of")
        expect_inside(stepper.locator("[data-current]"), stepper.locator(".tree"))
    keep_picture(page, "stepper-board")

    game.get_by_label("Opponent").click()
    page.keyboard.press("Escape")
    active = page.evaluate(f"{book}.content.activeCellIndex")
    for control in (game.get_by_label("Opponent"), button(game, "Hint")):
        for key in ("ArrowDown", "ArrowUp", "ArrowUp", "a"):
            control.press(key)
            expect(control).to_be_focused()
    assert page.evaluate(f"{book}.content.activeCellIndex") == active
    cell(game, 4).press("Shift+Enter")
    expect(game).to_contain_text("X in cell 4")
    page.keyboard.press("Control+s")
    page.wait_for_function(f"!{book}.context.model.dirty")

    page.evaluate(f"{book}.sessionContext.restartKernel()")
    for widget in widgets:
        expect(widget.get_by_text("Run All Cells")).to_be_visible()
    keep_picture(page, "restarted")

    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(page.locator(".ttt:not(.unanswered)")).to_have_count(len(widgets))
    page.evaluate(f"{book}.context.save()")
    page.evaluate(f"{book}.sessionContext.shutdown()")
    cell(explorer, 4).click()
    expect(explorer.get_by_text("Run All Cells")).to_be_visible()

    page.evaluate(f"{book}.context.save()")
    page.evaluate(f"{book}.close()")
    page.evaluate("void jupyterapp.commands.execute('docmanager:open', {path: 'all.ipynb'})")
    expect(page.get_by_text("model not found").first).to_be_attached()
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)
    expect(page.locator(".ttt-spare img").first).to_be_visible()
    expect(page.locator(".ttt-spare").first.get_by_text("Run All Cells")).to_be_visible()
    keep_picture(page, "reopened")


@pytest.mark.parametrize("place", ["in JupyterLab", "as a file"])
def test_the_gallery(place, browser, show):
    if place == "as a file":
        gallery = page = browser.new_page(viewport={"width": 1100, "height": 600})
        page.goto(ttt.figures.export(["outcomes", "length-counts", "fork"]).resolve().as_uri())
    else:
        page = show("figures/index.html", 1400, 650)
        gallery = page.frame_locator(".jp-HTMLViewer iframe")
    expect(gallery.locator("nav label")).to_have_count(3)
    for image in gallery.locator("figure img").all():
        assert image.bounding_box()["height"] > 200  # a broken one is a line of text
    expect(gallery.locator("#length-counts table")).to_contain_text("81792")
    expect(gallery.locator("#fork img")).not_to_be_in_viewport()
    gallery.locator("nav").get_by_text("Can your AI be beaten?").click()
    expect(gallery.locator("#fork img")).to_be_in_viewport()
    keep_picture(page, f"gallery {place}")
    if place == "as a file":
        gallery.locator("#fork").get_by_role("link", name="caption").click()
        expect(page.locator("body")).to_contain_text("Here a corner loses")
    else:
        expect(gallery.get_by_role("link")).to_have_count(0)
        expect(gallery.locator("#fork").get_by_text("fork.svg, .png, .pdf")).to_be_visible()
        gallery.locator("#fork").get_by_text("Numbers").click()
        expect(gallery.locator("#fork table")).to_be_visible()

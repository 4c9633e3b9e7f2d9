"""Slides of a search, and worksheets. Their words are read back from the PDFs."""

import re

import numpy as np
import pytest
from legibility import assert_legible
from PIL import Image
from pypdf import PdfReader

import ttt
from ttt import figures
from ttt.figures import handouts, slides
from ttt.search.traced import grow

TREE = [[3, 12, 8], [2, 4, 6], [14, 5, 2]]
WIDE = np.random.default_rng(1).integers(1, 20, (3, 3, 3)).tolist()


def words(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def inches(path):
    return {
        (round(p.mediabox.width / 72, 2), round(p.mediabox.height / 72, 2))
        for p in PdfReader(path).pages
    }


def leaves_read(node, alpha=-99, beta=99, is_max=True):
    """The value and how many leaves it takes, by a separate alpha-beta."""
    if not isinstance(node, list):
        return node, 1
    read, values = 0, []
    for child in node:
        value, more = leaves_read(child, alpha, beta, not is_max)
        read, values = read + more, [*values, value]
        alpha, beta = (max(alpha, value), beta) if is_max else (alpha, min(beta, value))
        if alpha >= beta:
            break
    return (max if is_max else min)(values), read


def test_a_slide_for_each_step():
    path = figures.steps(TREE, "search")
    pages = words(path)
    # 4 nodes are opened and closed, 7 leaves read, 10 values handed up, and there is 1 cut.
    assert len(pages) == 26 and inches(path) == {(10, 5.62)}
    assert ["✂" in page for page in pages] == [False] * 13 + [True] * 13
    assert "α = 3 ≥ β = 2" in pages[13] and "[α, β] = [3, 2]" in pages[13]
    assert "no move is left to prune" in pages[22]
    returns = re.findall(r"MIN returns (≤?\d+)", " ".join(pages))
    assert returns == ["3", "≤2", "2"]  # a bound only where something was pruned


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta"])
@pytest.mark.parametrize("root", [TREE, "XXOO.XO..", WIDE], ids=["textbook", "board", "wide"])
def test_the_slides_are_legible_and_end_on_the_still_tree(root, algorithm, monkeypatch):
    still = ttt.plots.tree(root, algorithm=algorithm)
    with figures.style("slides") as style:
        deck = slides.Slides(grow(root, algorithm, ttt.solve), style)
        for count in (1, 14, len(deck.moments)):
            figure = deck.after(count)
            assert_legible(figure, monkeypatch)
    drawn = figure.axes[0].texts
    assert [text.get_text() for text in drawn] == [text.get_text() for text in still.texts]
    assert min(text.get_fontsize() for text in drawn) >= (10 if root is WIDE else 12)


def test_an_animation_is_the_same_each_time():
    path = figures.steps([3, 5], "search.gif", algorithm="minimax", seconds=1)
    with Image.open(path) as animation:
        assert (animation.n_frames, animation.size) == (6, (1280, 720))
        assert animation.info["duration"] == 1000
        assert animation.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
    again = figures.steps([3, 5], "again.gif", algorithm="minimax", seconds=1)
    assert again.read_bytes() == path.read_bytes()


@pytest.mark.parametrize(
    ("root", "options", "cause"),
    [
        (np.ones((2,) * 6), {"algorithm": "minimax"}, "takes 316 steps, and the limit is 150"),
        (list(range(10, 70)), {}, "too small to read"),
        (None, {}, "more than 72 leaves"),
        (TREE, {"seconds": 0}, "seconds must be"),
        (TREE, {"algorithm": "negamax"}, "algorithm must be"),
        (TREE, {"first": "O"}, "first must be"),
        ("XXOO.XO..", {"first": "MIN"}, "the marks say who moves"),
    ],
)
def test_slides_are_refused_with_the_cause(root, options, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        figures.steps(root, tmp_path / "search.pdf", **options)
    assert not (tmp_path / "search.pdf").exists()


@pytest.mark.parametrize("first", ["MAX", "MIN"])
def test_a_handout_of_ones_own_tree(first):
    options = {"algorithm": "alphabeta", "first": first, "title": "Week 3, $5", "paper": "letter"}
    sheet, key = figures.worksheet(WIDE, "own.pdf", **options)
    assert inches(sheet) == inches(key) == {(11, 8.5)}
    [asked], [answered] = words(sheet), words(key)
    assert all(each in asked for each in ("Week 3, $5", "Name", "The value of the root:"))
    assert "✂" not in asked and "∞" not in asked
    assert re.search("MAX|MIN", asked)[0] == first
    value, read = leaves_read(WIDE, is_max=first == "MAX")
    assert f"The value of the root: {value} " in answered
    assert f"How many leaves are never read: {27 - read}" in answered


def test_a_tree_that_min_starts_has_the_right_values_at_a_depth_limit():
    ax = ttt.plots.tree(TREE, first="MIN", depth=1)
    assert figures.numbers(ax)["value"].tolist() == ["6", "12", "6", "14"]


def test_a_handout_too_wide_for_its_paper_needs_a_width():
    with pytest.raises(ttt.TooLargeError, match="width="):
        figures.worksheet(list(range(60)), "wide.pdf")
    assert figures.worksheet(list(range(60)), "wide.svg", "grey", width="20in")[1].exists()


@pytest.mark.parametrize(("paper", "size"), [("a4", (8.27, 11.69)), ("letter", (8.5, 11))])
def test_a_class_set(paper, size):
    sheets, keys = figures.worksheets(3, "set.pdf", paper=paper)
    assert inches(sheets) == inches(keys) == {size}
    assert "Sheet 3" in words(sheets)[2] and "Key to sheet 3" in words(keys)[2]
    before = sheets.read_bytes()
    assert figures.worksheets(3, "set.pdf", paper=paper)[0].read_bytes() == before
    assert figures.worksheets(3, "set.pdf", paper=paper, seed=1)[0].read_bytes() != before


def test_each_sheet_differs_and_has_something_to_prune(monkeypatch):
    trees = list(handouts.random_trees(30, (2, 2), 0, "alphabeta", "MAX"))
    assert len(set(map(str, trees))) == 30 and all(leaves_read(tree)[1] < 4 for tree in trees)
    with figures.style(font_size=11) as style:
        handout = handouts.Handout(grow(WIDE, "alphabeta", ttt.solve), "a4", style)
        assert_legible(handout.key("Key"), monkeypatch)
    with pytest.raises(ValueError, match="too few trees"):
        figures.worksheets(2, "flat.pdf", shape=[4])

"""Checks that no text of a figure is tiny, clipped or overprinted."""

from itertools import combinations

from matplotlib.text import Text


def drawn_texts(figure, monkeypatch):
    """Every text that really gets painted; a figure also holds unused tick labels."""
    texts, paint = {}, Text.draw

    def noting(text, renderer):
        if text.get_visible() and text.get_text().strip():
            texts[text] = text.get_window_extent(renderer)
        paint(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", noting)
        figure.draw_without_rendering()
    return texts


def assert_legible(figure, monkeypatch):
    texts, page = drawn_texts(figure, monkeypatch), figure.bbox.padded(0.5)
    for text, box in texts.items():
        assert text.get_fontsize() >= 6, text
        assert page.contains(*box.min) and page.contains(*box.max), f"{text} is clipped"
    # The boxes of slanted labels overlap even when the labels do not.
    level = {text: box.padded(-1) for text, box in texts.items() if text.get_rotation() % 90 == 0}
    for one, other in combinations(level, 2):
        assert not level[one].overlaps(level[other]), f"{one} overlaps {other}"

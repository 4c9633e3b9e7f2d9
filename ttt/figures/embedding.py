"""A PDF embeds a part of each font. Reading the whole font for that takes most of its time."""

from collections import UserDict
from contextlib import AbstractContextManager
from copy import deepcopy
from functools import lru_cache
from typing import Any
from unittest.mock import patch

from fontTools import subset
from fontTools.ttLib.tables._g_l_y_f import Glyph

_PLACING_RULES = {"GDEF", "GPOS", "GSUB", "MATH", "kern"}  # a PDF's glyphs are already placed
_load_font = subset.load_font


def fonts_read_once() -> AbstractContextManager[Any]:
    """Inside this, matplotlib cuts each part from a copy of a font that is already read."""

    def copy_of_font(path: Any, options: Any) -> Any:
        font = _font(str(path), options.font_number)
        return deepcopy(font, {id(each): each.copy() for each in _lookups(font)})

    return patch.object(subset, "load_font", copy_of_font)


class _Outlines(UserDict[str, Any]):
    """Glyphs by name. Of thousands, a figure needs a few dozen, so the rest stay as bytes."""

    def __getitem__(self, name: str) -> Any:
        if isinstance(self.data[name], bytes):
            self.data[name] = Glyph(self.data[name])
        return self.data[name]


@lru_cache(maxsize=8)
def _font(path: str, number: int) -> Any:
    font = _load_font(path, subset.Options(font_number=number), lazy=None)
    for table in _PLACING_RULES & set(font.keys()):
        del font[table]
    if outlines := font.get("glyf"):
        outlines.glyphs = _Outlines(
            (name, glyph.compile(outlines, recalcBBoxes=False))
            for name, glyph in outlines.glyphs.items()
        )
    letters, best = font["cmap"], font.getBestCmap()
    letters.tables = [each for each in letters.tables if each.cmap is best] or letters.tables
    return font


def _lookups(font: Any) -> list[Any]:
    """Lists and dicts with an entry for each glyph. Entries cannot change, so copies share them."""
    found = [font.getGlyphOrder(), font.getReverseGlyphMap(), font["hmtx"].metrics]
    found += [each.cmap for each in font["cmap"].tables]
    found.append(getattr(font.get("post"), "extraNames", []))
    return [*found, font["glyf"].glyphs.data] if "glyf" in font else found

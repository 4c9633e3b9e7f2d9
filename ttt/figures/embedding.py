"""A PDF embeds a part of each font. Reading the whole font for that takes most of its time."""

import pickle
from collections import UserDict
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any
from unittest.mock import patch

from fontTools import subset
from fontTools.ttLib.tables._g_l_y_f import Glyph

_PLACING_RULES = {"GDEF", "GPOS", "GSUB", "MATH", "kern"}  # a PDF's glyphs are already placed
_LISTS_OF_EVERY_GLYPH = {"glyf", "hmtx", "post"}
_load_font = subset.load_font


def fonts_read_once() -> AbstractContextManager[Any]:
    """Inside this, matplotlib cuts each part from a copy of a font that is already read."""

    def copy_of_font(path: Any, options: Any) -> Any:
        return pickle.loads(_pickled_font(str(path), options.font_number))

    return patch.object(subset, "load_font", copy_of_font)


class _Outlines(UserDict[str, Any]):
    """Glyphs by name. Of thousands, a figure needs a few dozen, so the rest stay as bytes."""

    def __getitem__(self, name: str) -> Any:
        if isinstance(self.data[name], bytes):
            self.data[name] = Glyph(self.data[name])
        return self.data[name]


@lru_cache(maxsize=8)
def _pickled_font(path: str, number: int) -> bytes:
    with _load_font(path, subset.Options(font_number=number), lazy=None) as font:
        for table in _PLACING_RULES & set(font.keys()):
            del font[table]
        # A table is read when it is first asked for.
        for table in _LISTS_OF_EVERY_GLYPH & set(font.keys()):
            font.get(table)
        if outlines := font.get("glyf"):
            outlines.glyphs = _Outlines(
                (name, glyph.compile(outlines, recalcBBoxes=False))
                for name, glyph in outlines.glyphs.items()
            )
        letters, best = font["cmap"], font.getBestCmap()
        letters.tables = [each for each in letters.tables if each.cmap is best] or letters.tables
        return pickle.dumps(font)

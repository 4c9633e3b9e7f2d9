"""Fonts by name, and others to fall back on for the letters that they lack."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties, fontManager

# These ship with matplotlib, so they are the same everywhere. STIX is a Times, and unlike
# matplotlib's Computer Modern it has accented letters and a bold face.
SANS = "DejaVu Sans"
_GENERIC = {
    "serif": "STIXGeneral",
    "sans": SANS,
    "sans-serif": SANS,
    "monospace": "DejaVu Sans Mono",
}


def family_named(name: str) -> str:
    family = _GENERIC.get(name, name)
    for families in (_known_families, _all_families):
        if found := [each for each in families() if each.lower() == str(family).lower()]:
            return found[0]
    raise ValueError(f"the font {name!r} is not installed; 'serif' and 'sans' always are")


def fallbacks(letters: Iterable[str], families: list[str]) -> list[str]:
    """Installed families that have those of the letters that `families` lack."""
    missing = {each for each in letters if each.isprintable() and not each.isascii()}
    for family in families:
        missing -= _letters_of(family) if missing else set()
    found = []
    # Computer Modern keeps symbols where Unicode has letters.
    for family in [SANS, *(n for n in _all_families() if n[:2] != "cm")] if missing else ():
        if missing & _letters_of(family):
            found.append(family)
            missing -= _letters_of(family)
        if not missing:
            break
    return found


def _known_families() -> list[str]:
    """TrueType first, as that is what a PDF can embed. Last Resort draws only boxes."""
    fonts = sorted(
        fontManager.ttflist, key=lambda font: (not font.fname.endswith("ttf"), font.name)
    )
    return list(dict.fromkeys(font.name for font in fonts if "Last Resort" not in font.name))


@cache
def _all_families() -> list[str]:
    """matplotlib keeps a list from its first run, which lacks any font installed since."""
    known = {font.fname for font in fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with suppress(Exception):  # such as a font of coloured bitmaps
            fontManager.addfont(path)
    return _known_families()


@cache
def _letters_of(family: str) -> frozenset[str]:
    """`findfont` would log a warning for each family that has no regular weight."""
    faces = sorted((font for font in fontManager.ttflist if font.name == family), key=_irregularity)
    font = font_manager.get_font(
        faces[0].fname if faces else font_manager.findfont(FontProperties(family=[family]))
    )
    return frozenset(map(chr, font.get_charmap()))


def _irregularity(face: font_manager.FontEntry) -> tuple[bool, bool]:
    return face.style != "normal", face.weight not in (400, "normal")

"""One colour for each outcome, everywhere.

Blue and orange stay apart under colour blindness, and the three differ enough in lightness
to stay apart in grey.
"""

COLOURS = {"X": "#1f5c99", "O": "#e08a1e", "draw": "#c3c8cf"}
INK = "#1d2329"
MUTED = "#5f6873"
FAINT = "#eceef1"
NEUTRAL = "#3d7a74"  # for quantities that belong to neither side
HIGHLIGHT = "#fdf0c2"

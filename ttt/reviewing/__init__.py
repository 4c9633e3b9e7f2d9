"""Reviews people's games move by move, and checks the labels in their files."""

from ttt.reviewing.reading import review
from ttt.reviewing.report import Review

__all__ = ["Review", "review"]

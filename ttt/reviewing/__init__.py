"""Reviews people's games move by move, and checks the labels in their files."""

from ttt.reviewing.report import Review, review

__all__ = ["Review", "review"]

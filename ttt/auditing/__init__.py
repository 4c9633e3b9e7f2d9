"""Proves a player unbeatable, or shows the game that beats it.

`subject` runs the player's code, `runners` hold it to a time limit, `examination` decides what
to ask, and `verdict` draws the conclusions.
"""

import lazy_loader

# Lazily, so that the child process starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

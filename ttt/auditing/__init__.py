"""Proves a player unbeatable, or shows the game that beats it.

`child` imports the player's file, `subject` calls its code, and `runners` hold that to a time
limit. `conventions` are the ways to call a player, and `fitting` finds which it uses.
`examination` decides what to ask, and `verdict` draws the conclusions.
"""

import lazy_loader

# Lazily, so that the child process starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

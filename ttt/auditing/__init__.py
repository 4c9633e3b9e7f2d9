"""Proves a player unbeatable, or shows the game that beats it.

`audits` is the way in, and `examination` decides what to ask. A `runner` puts each question to a
`child` process, where `loading` has imported the program and `subject` calls it. `fitting` finds
which of the `conventions` it uses. The answers gather in `findings`, and `verdict` makes the
`report` of them.
"""

import lazy_loader

# Lazily, so that the child process starts without pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

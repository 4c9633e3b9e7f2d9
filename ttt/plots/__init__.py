"""Charts. Each takes its data first, then keyword options and `ax`, and returns the Axes."""

import lazy_loader

# Lazily, so that a bar chart does not load the search that a tree needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

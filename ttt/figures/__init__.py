"""Figures and tables as files. Each of the project's own is a labelled cell of a notebook.

`labelled` finds those and the cells that each needs, and `running` runs them.
`catalogue` draws and exports them by name. `saving` exports any chart at all.
"""

import lazy_loader

# Lazily, so that a notebook which only draws does not load all that an export needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

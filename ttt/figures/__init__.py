"""Figures and tables as files. Each of the project's own is a labelled cell of a notebook.

`catalogue` draws and exports those by name. For that, `cells` reads them, `choosing` picks the
notebooks, `running` runs each in one of the `kernels`, and `capturing` keeps what a cell shows.
`saving` exports any chart or table at all.
"""

import lazy_loader

# Lazily, so that a notebook which only draws does not load all that an export needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

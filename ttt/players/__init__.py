"""Players: any function from a Board to a cell, or to {cell: probability}.

`built_in` has the package's own, which are instances of `policy.Policy`. `answers` checks what
anyone else's returns. `matches` lets two players meet, and `duel` lets a person play one.
"""

import lazy_loader

# Lazily, so that an audit's child process can check answers without loading pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

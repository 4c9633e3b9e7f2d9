"""Times one contender once: `python once.py MODULE FUNCTION [ARGUMENT...]`.

The function prepares the inputs, and returns the work that is to be timed.
"""

import json
import resource
import sys
from importlib import import_module
from time import perf_counter

if __name__ == "__main__":
    module, function, *arguments = sys.argv[1:]
    work = getattr(import_module(module), function)(*arguments)
    started = perf_counter()
    result = work()  # kept, so that freeing it is not timed
    seconds = perf_counter() - started
    processes = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(each).ru_maxrss for each in processes)
    print(json.dumps([seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)]))

"""Runs notebooks in fresh kernels of this Python. Fails on a warning, or a number that differs.

nbval cannot do this on older libraries, which word and draw the same numbers a little differently.
"""

import re
import sys
from pathlib import Path

import nbformat

from ttt.figures.refreshing import executed

VARYING = re.compile(r"<Figure \w+:|\d+\.\d{3} ms|(Measured on:|Time per search) .*")
NUMBER = re.compile(r"(?<![a-z\d])\d+(?:[.,]\d+)*")  # not the 64 of int64


def numbers(cell: nbformat.NotebookNode) -> list[str]:
    texts = (each.get("text") or each.data.get("text/plain", "") for each in cell.outputs)
    return NUMBER.findall(VARYING.sub("", " ".join(texts)))


def faults(path: Path, notebook: nbformat.NotebookNode) -> list[str]:
    found = []
    for stored, fresh in zip(nbformat.read(path, 4).cells, notebook.cells, strict=True):
        if fresh.cell_type == "code":
            where = f"{path.name}, cell {fresh.execution_count}"
            found += [f"{where}: {o.text}" for o in fresh.outputs if "Warning" in o.get("text", "")]
            if numbers(fresh) != numbers(stored):
                found.append(f"{where}: {numbers(fresh)}, not {numbers(stored)}")
    return found


if __name__ == "__main__":
    paths = [Path(name).resolve() for name in sys.argv[1:]]
    if found := [fault for each in map(faults, paths, executed(paths)) for fault in each]:
        sys.exit("\n".join(found))
    print(f"{len(paths)} notebooks give their stored numbers, and no warning.")

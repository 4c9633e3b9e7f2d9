"""Finds the folded answers to a notebook's things to try, and runs them as a reader would."""

import re
import textwrap
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell

from ttt import publishing
from ttt.output.notebooks import read_notebook

BLOCK = re.compile(r"(?ms)^ *```(\w+)\n(.*?)\n *```")


def answers(path):
    """For each thing to try, its answer's `python`, and the `text` that this gives, if any."""
    closing = read_notebook(path)["cells"][-1]["source"]
    assert closing.startswith("## Things to try")
    items = re.split(r"(?m)^- ", closing)[1:]
    folded = [re.search(r"(?s)<details>.*</details>", item)[0] for item in items]
    return [{kind: textwrap.dedent(text) for kind, text in BLOCK.findall(each)} for each in folded]


def results(path, codes):
    """What each piece of code shows in a new cell at the end of a copy of the notebook."""
    notebook = nbformat.read(path, 4)
    for code in codes:
        notebook.cells += [new_code_cell(code), new_code_cell("print(_)")]
    nbformat.write(notebook, path.name)
    [notebook] = publishing.executed([Path(path.name).resolve()])
    printed = [cell.outputs[0].text for cell in notebook.cells[-2 * len(codes) + 1 :: 2]]
    return ["\n".join(line.rstrip() for line in text.splitlines()) for text in printed]

"""Finds the folded answers to a notebook's things to try, and runs them as a reader would."""

import ast
import re
import textwrap

from IPython.utils.capture import capture_output
from matplotlib import pyplot as plt

from ttt.figures.labelled import needed
from ttt.output.notebooks import in_python, read_notebook

BLOCK = re.compile(r"(?ms)^ *```(\w+)\n(.*?)\n *```")


def answers(path):
    """For each thing to try, its answer's `python`, and the `text` that this gives, if any."""
    closing = read_notebook(path)["cells"][-1]["source"]
    assert closing.startswith("## Things to try")
    items = re.split(r"(?m)^- ", closing)[1:]
    folded = [re.search(r"(?s)<details>.*</details>", item)[0] for item in items]
    return [{kind: textwrap.dedent(text) for kind, text in BLOCK.findall(each)} for each in folded]


def result(path, code):
    """What the code gives at the end of the notebook. Only the cells that it needs run first."""
    cells = [each["source"] for each in read_notebook(path)["cells"] if "outputs" in each]
    sources = [each.replace("%load_ext ttt", "") for each in cells] + [code]
    names = {}
    with capture_output():
        for place in sorted(needed(sources, {len(cells)}))[:-1]:
            exec(compile(in_python(sources[place]), path.name, "exec"), names)
            plt.close("all")
        *others, last = ast.parse(code).body
        exec(compile(ast.Module(others, []), "<answer>", "exec"), names)
        value = eval(compile(ast.Expression(last.value), "<answer>", "eval"), names)
    plt.close("all")
    return "\n".join(line.rstrip() for line in str(value).splitlines())

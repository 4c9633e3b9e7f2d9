"""The shape of the project: its two environments, its layers and its public names."""

import doctest
import inspect
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
import yaml
from nbformat.v4 import new_code_cell, new_notebook

import ttt
from ttt import publishing

CONDA_NAMES = {"jupyter_client": "jupyter-client", "python-duckdb": "duckdb"}


def test_the_two_environments_are_in_step(root):
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    *conda, pip = yaml.safe_load((root / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = {re.sub(r"^[\w-]+", lambda m: CONDA_NAMES.get(m[0], m[0]), each) for each in conda}
    wanted = {*project["project"]["dependencies"], *project["dependency-groups"]["test"]}
    python = "python" + project["project"]["requires-python"]
    assert listed | set(pip["pip"]) == wanted | {python, "pip", "-e ."}


def test_the_layers_hold(root):
    """The contracts are in pyproject.toml."""
    lint = "from importlinter.cli import lint_imports; exit(lint_imports(no_cache=True))"
    report = subprocess.run([sys.executable, "-c", lint], cwd=root, capture_output=True, text=True)
    assert report.returncode == 0, report.stdout


def test_the_first_notebooks_need_only_the_core(root):
    """With every module that the core may not import made impossible to import."""
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    blocked = project["tool"]["importlinter"]["contracts"][0]["forbidden_modules"]
    assert {"ttt.figures", "psutil", "babel", "jinja2", "nbformat"} <= set(blocked)
    block = f"import sys; sys.modules.update(dict.fromkeys({blocked}))"
    notebook = new_notebook(cells=[new_code_cell(block)])
    for path in sorted(root.glob("notebooks/0[1-4]*.ipynb")):
        cells = nbformat.read(path, 4).cells
        notebook.cells += [new_code_cell(each.source) for each in cells if "outputs" in each]
    notebook.cells.append(new_code_cell("ttt.solve(rules='4x4k3').plies_left"))
    nbformat.write(notebook, "core.ipynb")
    cells = publishing.run(Path("core.ipynb").resolve()).cells
    figures = [cell for cell in cells if "label: fig-" in cell.source]
    assert len(figures) > 20 and all("image/png" in cell.outputs[-1].data for cell in figures)
    assert cells[-1].outputs[0].data["text/plain"] == "5"


def test_the_reading_order_names_all_of_the_top_level(root):
    page = (root / "docs/developing.md").read_text("utf-8")
    table = page.partition("| Order |")[2].partition("\n\n")[0]
    rows = re.findall(r"(?m)^\|[^|]*\| (`.*?) \|", table)
    named = {name for row in rows for name in re.findall(r"`(\w+)", row)}
    modules = [*(root / "ttt").glob("[!_]*.py"), *(root / "ttt").glob("*/__init__.py")]
    assert named == {
        path.relative_to(root / "ttt").parts[0].removesuffix(".py") for path in modules
    }


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ttt.cli; ttt.cli.parser().format_help()", "pandas numpy matplotlib"),
        ("import ttt; ttt.search.minimax('XXOO.XO..'); ttt.cs50", "pandas numpy"),
        ("import ttt.auditing.child", "pandas"),
        ("import ttt; ttt.plots.lengths(ttt.load_games())", "ttt.search ttt.players ttt.figures"),
        (
            "import ttt; ttt.load_games(); ttt.players, ttt.audit, ttt.review",
            "matplotlib ipywidgets",
        ),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, unwanted):
    check = f"{code}; import sys; print(*(n for n in {unwanted.split()} if n in sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""


def test_every_public_name_has_an_example():
    modules = [ttt, ttt.cs50, ttt.figures, ttt.players, ttt.plots, ttt.search, ttt.widgets]
    public = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}
    callables = {name: each for name, each in public.items() if callable(each)}
    assert [
        name for name, each in callables.items() if ">>>" not in (inspect.getdoc(each) or "")
    ] == []


@pytest.mark.parametrize("name", ["random", "win_or_block", "perfect", "fastest", "highest_share"])
def test_the_examples_of_the_players(name):
    """pytest collects no doctests from instances."""
    examples = doctest.DocTestParser().get_doctest(
        getattr(ttt.players, name).__doc__, {"ttt": ttt}, name, None, None
    )
    assert tuple(doctest.DocTestRunner().run(examples)) == (0, 1)


def test_links_in_the_manual(root):
    for page in [root / "README.md", *(root / "docs").glob("*.md")]:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"

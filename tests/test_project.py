"""The shape of the project: its two environments, its layers and its public names."""

import ast
import inspect
import re
import subprocess
import sys
import tomllib
from graphlib import TopologicalSorter

import pytest
import yaml

import ttt

CONDA_NAMES = {"jupyter_client": "jupyter-client", "python-duckdb": "duckdb"}


def test_the_two_environments_are_in_step(root):
    project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))
    *conda, pip = yaml.safe_load((root / "environment.yml").read_text("utf-8"))["dependencies"]
    listed = {re.sub(r"^[\w-]+", lambda m: CONDA_NAMES.get(m[0], m[0]), each) for each in conda}
    wanted = {*project["project"]["dependencies"], *project["dependency-groups"]["test"]}
    python = "python" + project["project"]["requires-python"]
    assert listed | set(pip["pip"]) == wanted | {python, "pip", "-e ."}


def imports(root):
    """For each top-level module or subpackage, the others that it imports."""
    found = {}
    for path in (root / "ttt").rglob("*.py"):
        name = path.relative_to(root / "ttt").parts[0].removesuffix(".py")
        used = found.setdefault(name, set())
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "ttt":
                used.update(node.module.split(".")[1:2] or [alias.name for alias in node.names])
    modules = found.keys() - {"__init__", "__main__"}
    return {name: found[name] & modules - {name} for name in modules}


def test_imports_run_one_way_as_the_map_says(root):
    rows = re.findall(
        r"(?m)^\| [a-z]+ \| (`.*?) \|", (root / "docs/developing.md").read_text("utf-8")
    )
    layer = {name: depth for depth, row in enumerate(rows) for name in re.findall(r"`(\w+)", row)}
    graph = imports(root)
    assert graph.keys() == layer.keys()
    assert [(a, b) for a in graph for b in graph[a] if layer[b] > layer[a]] == []
    TopologicalSorter(graph).prepare()  # raises on a cycle
    assert all(layer[name] == 0 for name in graph["search"])


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import ttt.cli; ttt.cli.parser().format_help()", "pandas numpy matplotlib"),
        ("import ttt; ttt.search.minimax('XXOO.XO..'); ttt.cs50", "pandas numpy"),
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


def test_links_in_the_manual(root):
    for page in [root / "README.md", *(root / "docs").glob("*.md")]:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"

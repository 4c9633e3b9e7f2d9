"""A labelled cell exports what Run All shows, or the export stops and names the cell in the way."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from matplotlib.figure import Figure
from sweeps import sampled
from test_cells import BARS, CELLS, SET_UP, notebook
from test_proofs import is_running

from ttt import figures, plots
from ttt.cli import main
from ttt.figures import plotted
from ttt.figures.running import CellError
from ttt.output.language import translated
from ttt.plots.titles import title_of

TABLE = "#| label: tbl-t\npd.Series(y)"
SEQUENCE_ITEMS = "pd.get_option('max_seq_items')"


def exported(*cells):
    figures.export(out="out", notebooks=notebook(("setup", f"{SET_UP}\ny = [1, 2]"), *cells))
    return pd.read_csv("out/t.csv")["value"].tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["y = [10, 20]"],
        ["y[0] = 10", "1 / 0", "y[1] *= 10"],
        ["%time y = [10, 20]"],
        ["%%time\ny = [10, 20]"],
        ["%%capture\nfrom math import prod", "y = [prod([2, 5]), 20]"],
        ["words = !echo 10 20", "y = [int(n) for n in words[0].split()]"],
        ["plt.plot?\ny = [10, 20]"],
        ["import asyncio\ny = await asyncio.sleep(0, [10, 20])"],
        ["from __future__ import annotations", "def f(n: Unknown): return n\ny = f([10, 20])"],
        ["def f(): return [k, 2 * k]", "k = 1 / 0", "k = 10", "y = f()"],
        ["from math import *", "y = [floor(10.5), 20]"],
        ["y = [10, 20]", "if not y:\n    y = 0"],
        ["y = pd.Series([10, None, 20])", "y.dropna(inplace=True)"],
        ["n = 5", "y = pd.DataFrame({'a': [1, 10, 20]}).query('a > @n')['a'].values"],
        ["n = 1 / 0", "y = [10 * n for n in y]"],
        ["y = [10]", "for n in [20]:\n    y = [*y, n]"],
    ],
    ids=str,
)
def test_a_cell_sees_what_the_cells_above_assign(cells):
    assert exported(*cells, TABLE, "y = 0", ("setup", "y = 0")) == [10, 20]


@pytest.mark.parametrize("broken", ["y = 1 / 0", "%%capture\ny = 1 / 0", "%time y = 1 / 0"])
def test_the_cell_in_the_way_is_named(broken):
    with pytest.raises(ValueError, match=r"ZeroDivisionError.* in code cell 2, which it needs"):
        exported(broken, TABLE)


@pytest.mark.parametrize("top", ["#| label: tbl-t  # a comment", "# a comment\n\n#| label: tbl-t"])
def test_a_label_with_a_comment(top):
    assert exported(f"{top}\npd.Series(y)\n# | X | O |") == [1, 2]


def tables(set_up, *cells):
    """Each cell's table, and how often the set-up ran to make them."""
    counting = f"{SET_UP}\nopen('runs', 'a').write('.')\n{set_up}"
    labelled = [f"#| label: tbl-{n}\n{cell}" for n, cell in enumerate(cells)]
    figures.export(out="out", notebooks=notebook(("setup", counting), *labelled))
    values = [pd.read_csv(f"out/{n}.csv").iloc[0, -1] for n in range(len(cells))]
    return values, len(Path("mine/runs").read_text())


def test_one_set_up_serves_the_cells_that_only_read_it():
    set_up = """from typing import NamedTuple
class Pair(NamedTuple):
    first: int
pair, games = Pair(7), ttt.generate_games('2x2k2')"""
    cells = "games.groupby('move_1').size()", "pair = 1\npd.Series([pair])", "pd.Series(len(games))"
    assert tables(set_up, *cells) == ([6, 1, 24], 1)


@pytest.mark.parametrize(
    ("set_up", "change", "read"),
    [
        ("y = [[1]]", "y[0].insert(0, 9)", "y[0][0]"),
        ("y = pd.DataFrame({'a': [1]})", "y.update(y * 9)", "y['a'][0]"),
        ("y = pd.DataFrame(); y.attrs['a'] = 1", "y.attrs.update(a=9)", "y.attrs['a']"),
        ("class Y: n = 1", "setattr(Y, 'n', 9)", "Y.n"),
        ("def f(seen=[1]): return seen", "f().insert(0, 9)", "f()[0]"),
        ("y = (n for n in [1, 9])", "next(y)", "next(y)"),
        ("display = [1]", "display.insert(0, 9)", "display[0]"),
        ("y = 1", "globals().update(y=9)", "y"),
        ("pd.set_option('max_seq_items', 1)", "pd.reset_option('max_seq_items')", SEQUENCE_ITEMS),
        ("import os", "os.chdir('..')", "int(os.path.exists('one.ipynb'))"),
        ("import random; random.seed(1)", "random.random()", "int(10 * random.random())"),
        ("", "ttt.plots.COLOURS.update(X='red')", "int(ttt.plots.COLOURS['X'] != 'red')"),
        ("y = [1]", "y.insert(0, 9); 1 / 0", "y[0]"),
    ],
)
def test_what_a_cell_does_to_the_set_up_reaches_no_other(set_up, change, read):
    with suppress(CellError):
        tables(set_up, f"{change}\npd.Series([0])", f"pd.Series([{read}])")
    assert pd.read_csv("out/1.csv")["value"].tolist() == [1]


CACHED = "from functools import cache\n@cache\ndef seen(): return []"


def test_no_cell_runs_twice_after_one_set_up():
    first = "seen().append(0)\ny = pd.Series(len(seen()))\ny"
    assert tables(CACHED, first, "y") == ([1, 1], 2)


def test_what_a_cache_carries_over_does_not_depend_on_the_workers():
    cells = [f"#| label: tbl-{n}\nseen().append(0)\npd.Series(len(seen()))" for n in range(8)]
    for workers in (1, 2):
        figures.export(out="out", notebooks=notebook(SET_UP, CACHED, *cells), workers=workers)
        lengths = [pd.read_csv(f"out/{n}.csv").iloc[0, -1] for n in range(8)]
        assert lengths == [1, 2, 3, 4, 5, 1, 2, 3]


def test_a_set_up_that_fails_is_named_for_each_cell():
    with pytest.raises(CellError, match=r"(?s)tbl-0 .* code cell 1, .*tbl-1 .* code cell 1, "):
        tables("1 / 0", "pd.Series([0])", "pd.Series([1])")


def test_a_new_cell_under_the_parameters():
    cells = [
        ("parameters", "games = ttt.load_games()"),
        "games = games.query(\"opening == 'edge'\")",
    ]
    assert exported(*cells, "y = [len(games)]", TABLE) == [4 * (14232 + 10176 + 5184)]
    assert Path("out/t.txt").read_text().startswith("118,368 games, a selection")


@pytest.mark.parametrize("then", ["plt.clf()", "plt.close()", "figure.clf()"])
def test_a_figure_is_exported_as_it_was_shown(then):
    code = f"#| label: fig-f\nfigure = plt.figure()\nplt.plot([3, 4])\nplt.show()\n{then}"
    assert figures.numbers(figures.draw("f", notebooks=notebook(SET_UP, code)))["y"].tolist() == [
        3,
        4,
    ]


@pytest.mark.parametrize("second", ["plt.plot([1, 2])", "pd.Series([1, 2]).plot()"])
def test_two_charts_in_one_cell_stop_the_export(second):
    folder = notebook(SET_UP, f"#| label: fig-f\nplt.plot([3, 4])\nplt.show()\n{second}")
    with pytest.raises(ValueError, match=r"fig-f .* draws 2 figures"):
        figures.draw("f", notebooks=folder)


def test_a_styler_hides_and_formats():
    table = 'pd.DataFrame({"name": ["Secret", "Other"], "p": [0.5, 0.25]})'
    code = f'#| label: tbl-t\n{table}.style.hide(["name"], axis="columns").hide([1])'
    code += '.format("{:.0%}", subset="p")'
    figures.export(out="out", notebooks=notebook(SET_UP, code))
    assert not any("Secret" in path.read_text() for path in Path("out").iterdir())
    assert "50%" in Path("out/t.md").read_text() and "25" not in Path("out/t.md").read_text()
    assert Path("out/t.csv").read_text() == "p\n0.5\n"


def test_drawing_leaks_no_setting():
    meddling = """import matplotlib, numpy as np
matplotlib.use("pdf"); np.seterr(all="raise"); pd.options.mode.string_storage = "python"
%matplotlib inline"""
    check = """import builtins, sys, matplotlib, numpy, pandas, ttt
def state():
    options = matplotlib.get_backend(auto_select=False), pandas.options.mode.string_storage
    return *options, numpy.geterr(), set(vars(builtins)), set(vars(sys)), sys.modules["__main__"]
before = state()
ttt.figures.draw("bars", notebooks="mine")
assert state() == before"""
    notebook(SET_UP, meddling, BARS)
    subprocess.run(
        [sys.executable, "-c", f"import os; del os.environ['MPLBACKEND']\n{check}"], check=True
    )


def test_inside_a_copy_the_command_runs_the_copy_and_nothing_else(monkeypatch, capsys):
    notebook("#| label: fig-fork\n1 / 0", name="mine/stray.ipynb")
    monkeypatch.chdir("mine")
    assert main(["figures", "fork", "--format", "svg"]) == 0
    assert main(["notebooks", "."]) == 0
    path = Path("10_check_your_ai.ipynb")
    path.write_text(path.read_text("utf-8").replace("Here a corner loses", "Mine loses"), "utf-8")
    assert main(["figures", "fork", "--format", "svg"]) == 0
    assert Path("figures/fork.txt").read_text().startswith("Mine loses")
    assert f"Ran 10_check_your_ai.ipynb in {Path.cwd()}." in capsys.readouterr().out


def test_a_figures_files_never_mix_two_versions(games):
    figures.export(["outcomes"], "out", formats=["svg"])
    figures.export(["outcomes"], "out", formats=["pdf"], games=games.query("length == 5"))
    assert "131,184" not in Path("out/outcomes.svg").read_text()
    assert "1,440" in Path("out/outcomes.svg").read_text()


@pytest.mark.parametrize("cells", [[0, 1, 4], [0, 1, 2]])
def test_whole_numbers_are_row_labels_too(cells):
    series = pd.Series([0.607, 0.536, 0.693], cells)
    tex, *_ = figures.save(series, "t")
    assert f"{cells[-1]} & 0.693" in tex.read_text()
    figures.save(plots.lines(series), "line.svg", caption="A line")
    for name in ("t.csv", "line.csv"):
        assert pd.read_csv(name).iloc[:, 0].tolist() == cells


def test_numbers_are_written_alike():
    figures.export(["first-move-counts", "openings"], "out", formats=[])
    assert "14,652 & 7,896 & 5,184" in Path("out/first-move-counts.tex").read_text()
    assert "<td>0.481</td>" in Path("out/index.html").read_text()
    for dtype in (float, object):
        figures.save(pd.Series({"n": 255168.0, "p": 0.51411}, dtype=dtype), "t.tex", locale="de")
        assert "n & 255.168 \\\\\n    p & 0,514" in Path("t.tex").read_text()
    figures.save(pd.DataFrame({"year": [2019], "id": [4711], "n": [14652]}), "t.tex")
    assert "2019 & 4711 & 14,652" in Path("t.tex").read_text()


def test_no_numbers_if_pandas_stops_marking_a_stack(monkeypatch):
    monkeypatch.setattr(plotted, "_is_stacked", lambda ax: False)
    monkeypatch.setattr(plotted, "_stacks_can_be_told", plotted._stacks_can_be_told.__wrapped__)
    with pytest.warns(UserWarning, match="may be stacked"):
        assert figures.numbers(pd.DataFrame(np.ones((2, 2))).plot(stacked=True)).empty


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", sampled(dict.fromkeys(["late-cells", *CELLS]), every=30))
def test_its_phrases_translate_a_figure_all_the_way(name):
    words = {phrase: phrase.upper() for phrase in figures.phrases([name])}
    figures.export([name], "out", formats=["svg"], words=words, locale="de")
    caption = Path(f"out/{name}.txt").read_text("utf-8")
    assert caption == caption.upper()


def test_a_line_may_break_at_a_hyphen():
    assert translated("the anti-\ndiagonal", {"anti-diagonal": "other"}) == "the other"
    figure = Figure()
    figure.suptitle("under win-or-\nblock\nplay")
    assert title_of(figure) == "under win-or-block play"


def test_words_that_miss_are_warned_of(capsys):
    assert main(["figures", "openings", "--phrases"]) == 0
    assert json.loads(capsys.readouterr().out)["share of games"] == "share of games"
    with pytest.warns(UserWarning) as caught:
        figures.draw("openings", words={"games": "Partien", "drwa": "Remis"})
    unused, half = (str(each.message) for each in caught)
    assert "nothing: 'drwa'" in unused and "'share of games'" in half


def test_workers_end_when_their_parent_is_killed():
    waits = "import os, time\nopen(f'{os.getpid()}.pid', 'w')\ntime.sleep(60)"
    folder = notebook(*(f"#| label: tbl-{n}\n{waits}" for n in range(8)))
    command = [sys.executable, "-m", "ttt", "figures", "--notebooks", folder, "--workers", "2"]
    with psutil.Popen(command, stderr=subprocess.DEVNULL) as parent:
        while len(pids := list(Path(folder).glob("*.pid"))) < 2 and parent.poll() is None:
            time.sleep(0.05)
        parent.kill()
    workers = [psutil.Process(int(path.stem)) for path in pids if is_running(int(path.stem))]
    deadline = time.monotonic() + 5
    while any(is_running(each.pid) for each in workers) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(pids) == 2 and not any(is_running(each.pid) for each in workers)

"""Labelled cells: found, run on their own, exported, and run on other games."""

import os
import random
import sys
from pathlib import Path
from unittest.mock import Mock

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
import pytest
import slow
from matplotlib import pyplot as plt
from nbformat.v4 import new_code_cell, new_notebook
from sweeps import sampled

import ttt
from ttt import figures
from ttt.cli import main
from ttt.figures.labelled import labelled_cells
from ttt.output.notebooks import in_python, notebook_paths

CELLS = labelled_cells()
SET_UP = "%load_ext ttt\nimport pandas as pd\nimport matplotlib.pyplot as plt\nimport ttt"
BARS = """#| label: fig-bars
#| fig-cap: "Bars: two of them."
ax = pd.Series({"a": 1, "b": 2}).plot.bar()
ax.set_title("B is twice A")"""


def notebook(*sources, name="mine/one.ipynb"):
    """A source may be a pair of a tag and the code."""
    tagged = [each if isinstance(each, tuple) else (None, each) for each in sources]
    cells = [new_code_cell(code, metadata={"tags": [tag]} if tag else {}) for tag, code in tagged]
    Path(name).parent.mkdir(exist_ok=True)
    nbformat.write(new_notebook(cells=cells), name)
    return "mine"


def test_every_table_cell_runs_with_only_its_set_up():
    """tests/test_figures.py does the same for each figure."""
    names = [name for name, cell in CELLS.items() if cell.is_table]
    figures.export(names, "out")
    assert all(Path(f"out/{name}.txt").read_text("utf-8").strip() for name in names)
    assert pd.read_csv("out/first-move-counts.csv").values[4].tolist() == [4, 15648, 5616, 4608]
    assert pd.read_csv("out/line-counts.csv").values[-1, 1:].tolist() == [24516, 13680, 38196]


def test_an_edited_cell_and_an_added_one_are_exported(capsys):
    main(["notebooks", "mine"])
    path = Path("mine/04_game_length.ipynb")
    edited = nbformat.reads(path.read_text("utf-8").replace("Half of all games", "Many"), 4)
    edited.cells.append(new_code_cell(BARS))
    nbformat.write(edited, path)
    assert main(["figures", "lengths", "bars", "--notebooks", "mine", "--format", "svg"]) == 0
    assert Path("figures/lengths.txt").read_text().startswith("Many go the full nine moves. Games")
    assert Path("figures/bars.txt").read_text() == "B is twice A. Bars: two of them.\n"
    assert pd.read_csv("figures/bars.csv").iloc[:, -1].tolist() == [1, 2]


def test_the_template_exports_a_figure_and_a_table():
    assert main(["notebooks", "mine", "--template"]) == 0
    assert main(["figures", "--notebooks", "mine", "--format", "png"]) == 0
    assert {path.name for path in Path("figures").glob("my-[rl]*.[pct][nsx]?")} == {
        *("my-replies.png", "my-replies.csv", "my-replies.txt", "my-lengths.csv", "my-lengths.txt")
    }


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("1 / 0", "ZeroDivisionError: division by zero (line 2)"),
        ("plt.plot(unknown)", "NameError: name 'unknown' is not defined (line 2). Only the set-up"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("def (", "SyntaxError"),
        ("pass", "ValueError: it draws 0 figures"),
        ("#| fig-cap: a: b\nplt.plot([1])", "ValueError: its #| lines are not valid YAML"),
        ("plt.title('$\\\\nope$')", "ValueError"),
    ],
)
def test_a_failing_cell_is_named_and_the_others_are_written(code, cause, capsys):
    folder = notebook(SET_UP, f"#| label: fig-broken\n{code}", BARS)
    assert main(["figures", "--notebooks", folder, "--format", "svg"]) == 2
    assert f"fig-broken in one.ipynb failed with {cause}" in capsys.readouterr().err
    assert sorted(path.stem for path in Path("figures").glob("*.svg")) == ["bars"]


def test_two_workers_write_the_same_bytes_and_report_as_one_does():
    cells = [BARS.replace("fig-bars", f"fig-bars-{n}").replace("2}", f"{n}}}") for n in range(6)]
    warns = f"{BARS}\nimport os, warnings\nwarnings.warn(f'drawn in {{os.getpid()}}')"
    folder = notebook(SET_UP, warns, *cells, "#| label: fig-broken\n1 / 0")
    written, drawn_in = {}, {}
    for workers in (1, 2):
        failure = pytest.raises(ValueError, match=r"(?s)fig-broken.*ZeroDivision.*The other 7")
        with pytest.warns(UserWarning, match="drawn in") as caught, failure:
            figures.export(out=f"out{workers}", notebooks=folder, workers=workers)
        written[workers] = {p.name: p.read_bytes() for p in Path(f"out{workers}").iterdir()}
        drawn_in[workers] = str(caught.pop(UserWarning).message)
    assert written[1] == written[2]
    assert drawn_in[1] == f"drawn in {os.getpid()}" != drawn_in[2]


def test_a_worker_that_dies_is_reported_and_nothing_is_written():
    dies = f"#| label: fig-dies\nimport os\nassert os.getpid() != {os.getpid()}\nos._exit(1)"
    cells = [f"#| label: tbl-{n}\npd.Series([{n}])" for n in range(7)]
    with pytest.raises(ValueError, match="a cell ended its whole process"):
        figures.export(out="out", notebooks=notebook(SET_UP, dies, *cells), workers=2)
    assert not Path("out").exists()


def test_a_notebook_that_is_edited_between_calls_is_read_again():
    assert figures.titles(notebook(BARS)) == {"bars": "B is twice A"}
    assert figures.titles(notebook(BARS.replace("B is", "C is"))) == {"bars": "C is twice A"}


def test_labels_that_cannot_name_a_file():
    notebook(BARS)
    notebook(BARS.replace("fig-bars", "fig-Bars"), name="mine/two.ipynb")
    with pytest.raises(ValueError, match=r"twice: fig-bars in one\.ipynb, and fig-Bars in two"):
        figures.titles("mine")
    notebook("#| label: fig-../up", name="mine/two.ipynb")
    with pytest.raises(ValueError, match="cannot name a file"):
        figures.titles("mine")


def test_a_table_and_a_figure_may_share_a_name():
    folder = notebook(SET_UP, BARS, "#| label: tbl-bars\npd.DataFrame({'n': [7]}).style")
    figures.export(out="out", notebooks=folder, formats=[])
    assert pd.read_csv("out/tbl-bars.csv")["n"].tolist() == [7]
    assert len(pd.read_csv("out/bars.csv")) == 2


def test_listing_runs_nothing(capsys):
    folder = notebook(f"open({str(Path('ran').resolve())!r}, 'w')", BARS)
    assert main(["figures", "--list", "--notebooks", folder]) == 0
    assert (capsys.readouterr().out.split(None, 1), Path("ran").exists()) == (
        ["bars", "B is twice A\n"],
        False,
    )


def test_only_the_set_up_runs_and_no_cell_sees_anothers_changes():
    spoiler = "#| label: tbl-one\nnumbers.loc[0] = 9\nextra = 1\nnumbers"
    reader = "#| label: tbl-two\nnumbers + globals().get('extra', 0)"
    cells = [("setup", SET_UP), "1 / 0", spoiler, ("setup", "numbers = pd.Series([1])"), reader]
    figures.export(out="out", notebooks=notebook(*cells))
    assert [pd.read_csv(f"out/{name}.csv").iloc[0, -1] for name in ("one", "two")] == [9, 1]


def test_drawing_leaves_the_caller_as_it_was(capsys):
    meddling = """import os, random, sys, numpy as np, seaborn as sns
sns.set_theme(); pd.set_option("display.precision", 1); np.set_printoptions(precision=1)
random.seed(0); np.random.seed(0); os.chdir("/"); sys.path.append("x"); print("noise")
plt.figure(); plt.close("all")"""
    folder = notebook(SET_UP, meddling, f"{BARS}\nplt.show()")
    _, current = plt.figure(), plt.figure()

    def state():
        dice = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
        settings = dict(mpl.rcParams), pd.options.display.precision, np.get_printoptions()
        return *settings, *dice, Path.cwd(), list(sys.path), plt.get_fignums(), plt.gcf()

    before = state()
    assert figures.draw("bars", notebooks=folder).axes[0].get_title() == "B is twice A"
    assert (state(), current.axes, capsys.readouterr().out) == (before, [], "")


@pytest.mark.parametrize("style", ["column", "slides"])
def test_a_cell_with_its_own_size_is_fitted_to_the_style(style):
    folder = notebook(SET_UP, "#| label: fig-big\nplt.figure(figsize=(12, 9))\nplt.plot([1, 2])")
    width = figures.draw("big", style, notebooks=folder).get_figwidth()
    assert width == {"column": 3.4, "slides": 10}[style]


def test_a_fixed_title_gives_way_over_other_games(games):
    code = "#| label: fig-mine\n#| fig-cap: Wins.\nttt.plots.bars(counts).set_title('X leads')"
    cells = [SET_UP, ("parameters", "games = 1 / 0"), "counts = ttt.by_outcome(games)", code]
    folder = notebook(*cells)
    every, some = (figures.draw("mine", games=g, notebooks=folder) for g in (games, games[-9:]))
    assert (every.get_suptitle(), every.axes[0].get_title()) == ("", "X leads")
    assert (some.get_suptitle(), some.axes[0].get_title()) == ("Mine", "")
    figures.export(out="out", games=games[-9:], notebooks=folder, formats=[])
    assert Path("out/mine.txt").read_text().startswith("Mine. Wins. 9 games")


def test_a_title_of_ones_own_or_none():
    assert figures.draw("fork", title="Eine Gabel").get_suptitle() == "Eine Gabel"
    assert figures.draw("fork", title="").get_suptitle() == ""


def test_a_figure_that_is_not_drawn_from_games_says_so(games):
    with pytest.raises(ValueError, match=r"fig-fork in 10_\w+\.ipynb is not drawn from `games`"):
        figures.draw("fork", games=games)


def test_a_file_of_games_from_the_command_line(capsys):
    Path("class.csv").write_text("moves\n0 3 1 4 2\n0 3 1 4 8 5\n0 3 1 4 8 5\n4 4\n4 0\n")
    assert main(["figures", "lengths", "--games", "class.csv", "--format", "svg"]) == 0
    assert "left out 1 row of class.csv" in capsys.readouterr().err
    assert pd.read_csv("figures/lengths.csv").values.tolist() == [[5, 1, 0], [6, 0, 2]]
    assert Path("figures/lengths.txt").read_text().startswith("Games by length and outcome.")


def test_played_games_are_not_weighted_again():
    played = ttt.simulate("random", "random", 20_000)
    table = figures.numbers(figures.draw("length-chances", games=played))
    assert table["observed play"].loc[9] == pytest.approx(444 / 1260, abs=0.01)


def test_an_edited_table_of_all_the_games_gets_no_finding(games):
    edited = games.assign(length=9)
    assert figures.draw("outcomes", games=edited).get_suptitle() == "Games by outcome"


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["winning-lines", "forks-by-cell"])
def test_a_figure_with_nothing_to_show_says_so(name, tmp_path):
    draws = ttt.generate_games(ttt.Rules(misere=True)).query("outcome == 'draw'")
    figures.export([name], tmp_path, formats=["svg"], games=draws.head(3))
    figure = figures.draw(name, games=draws.head(3))
    assert any("nothing for this figure" in text.get_text() for text in figure.texts)
    assert not any(ax.get_visible() for ax in figure.axes)


def test_canonical_games_come_with_a_warning(games):
    figure = figures.draw("winning-lines", games=games.query("canonical"))
    assert "by line make no sense" in " ".join(figure.get_supxlabel().split())


OTHER_GAMES = {
    "filtered": lambda games: games.query("move_1 == 8 and move_2 == 4 and outcome == 'draw'"),
    "none": lambda games: games[:0],
    "simulated on 3x4": lambda _: ttt.simulate("random", "depth-1", 99, rules="3x4k3-misere"),
    "perfect play": lambda _: ttt.generate_games(x="perfect", o="perfect"),
    "read": lambda _: ttt.read_games(pd.DataFrame({"moves": ["0 3 1 4 2", "8 4 1"]})).games,
}


def takes_games(cell):
    return any(each.code.source == cell.source and each.takes_games for each in CELLS.values())


@pytest.mark.parametrize("kind", sampled(OTHER_GAMES, every=2))
@pytest.mark.parametrize(
    "path", [notebook_paths()[n] for n in (2, 3, 4, 15)], ids=lambda path: path.stem
)
def test_every_cell_runs_on_other_games_and_states_no_finding(path, kind, games):
    names, findings = {"get_ipython": Mock}, {cell.title for cell in CELLS.values()}
    for cell in (each for each in nbformat.read(path, 4).cells if each.cell_type == "code"):
        if "parameters" in cell.metadata.get("tags", ()):
            names["games"] = OTHER_GAMES[kind](games)
        elif path.name < "15" or "setup" in cell.metadata.get("tags", ()) or takes_games(cell):
            exec(compile(in_python(cell.source), path.name, "exec"), names)
        if "label: fig-" in cell.source and takes_games(cell):
            title = " ".join(plt.gcf().get_suptitle().split())
            assert title and title not in findings
        plt.close("all")


def area(path):
    x, y = path.vertices.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


@pytest.mark.parametrize("as_rows", [True, False])
def test_the_areas_of_the_branches_are_true_to_the_counts(as_rows):
    rows = pd.DataFrame((*row[0][:3], row[1]) for row in slow.Game(2, 3, 2).games())
    ax = ttt.plots.branches(ttt.generate_games("2x3k2") if as_rows else "2x3k2")
    rings = [[area(path) for path in each.get_paths()] for each in ax.collections]
    by_outcome = [rows[rows[3] == name].groupby([0, 1, 2]).size() for name in ("X", "O", "draw")]
    expected = [rows.groupby(list(range(depth))).size() for depth in (1, 2, 3)]
    for areas, counts in zip(
        [*rings[:3], np.concatenate(rings[3:])], [*expected, pd.concat(by_outcome)], strict=True
    ):
        assert np.divide(areas, sum(areas)) == pytest.approx(counts / len(rows), rel=1e-3)


def test_too_many_branches():
    with pytest.raises(ttt.TooLargeError, match="depth="):
        ttt.plots.branches("3x3k3", depth=6)

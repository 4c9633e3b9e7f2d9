"""The CSV beside a chart holds its data, or is not written."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import seaborn as sns
import seaborn.objects as so
from matplotlib import pyplot as plt

import ttt
from ttt import figures, plots

LONG = pd.DataFrame({"who": list("aabb"), "n": [1, 3, 5, 9]})
WIDE = pd.DataFrame({"a": [1, 2, 4], "b": [3, 5, 6]})
DAYS = pd.date_range("2024-01-30", periods=3)
pytestmark = pytest.mark.filterwarnings(
    "ignore::DeprecationWarning", "ignore::PendingDeprecationWarning"
)


def saved(chart):
    figures.save(chart, "chart.svg", caption="A chart")
    return pd.read_csv("chart.csv", keep_default_na=False)


@pytest.fixture(scope="module")
def earlier_export(tmp_path_factory):
    folder, chart = tmp_path_factory.mktemp("earlier"), plots.bars(WIDE)
    figures.save(chart, folder / "chart.svg", caption="A chart")
    plt.close(chart.figure)
    return folder


def two_plots():
    return plots.lines(WIDE, ax=plots.bars(WIDE))


def a_line_on_our_bars():
    ax = plots.bars(WIDE)
    ax.plot([0, 1], [7, 8])
    return ax


@pytest.mark.parametrize(
    "draw",
    [
        lambda: sns.pointplot(LONG, x="who", y="n"),
        lambda: sns.pointplot(LONG, y="who", x="n", capsize=0.2),
        lambda: sns.stripplot(LONG, x="who", y="n"),
        lambda: sns.boxplot(LONG, x="who", y="n"),
        lambda: sns.violinplot(LONG, x="who", y="n"),
        lambda: WIDE.plot.area(),
        lambda: plt.stackplot([0, 1, 2], WIDE.T)[0].axes,
        lambda: sns.heatmap(np.ones((4, 4)), xticklabels=2),
        lambda: WIDE.plot(stacked=True),
        lambda: sns.histplot(LONG, x="n", hue="who", multiple="stack", element="step", fill=False),
        lambda: sns.regplot(WIDE, x="a", y="b", ci=None),
        two_plots,
        a_line_on_our_bars,
    ],
)
def test_marks_that_are_not_the_data_ask_for_it(draw, earlier_export):
    shutil.copytree(earlier_export, ".", dirs_exist_ok=True)
    assert Path("chart.csv").exists()
    chart = draw()
    with pytest.warns(UserWarning, match="data="):
        figures.save(chart, "chart.svg", caption="A chart")
    assert not Path("chart.csv").exists()  # nor the one from before
    figures.save(chart, "chart.svg", data=LONG)
    assert pd.read_csv("chart.csv").equals(LONG)


@pytest.mark.parametrize(
    "draw",
    [
        lambda series: series.plot(),
        lambda series: series.plot(x_compat=True),
        lambda series: sns.lineplot(series),
        lambda series: sns.scatterplot(series),
        lambda series: plt.bar(series.index, series)[0].axes,
    ],
)
def test_dates(draw):
    table = saved(draw(pd.Series([1, 2, 4], DAYS)))
    assert (list(pd.to_datetime(table.iloc[:, 1])), table.iloc[:, 2].tolist()) == (
        list(DAYS),
        [1, 2, 4],
    )


def test_a_masked_heat_map():
    table = saved(sns.heatmap(WIDE, mask=WIDE > 2))
    assert table.values.tolist() == [[0, "a", 1], [1, "a", 2]]


def test_a_cleared_axes_forgets_its_table():
    ax = plots.bars(WIDE)
    ax.clear()
    ax.plot([0, 1], [7, 8])
    ax.plot([0, 1], [5, 9])
    table = saved(ax)
    assert (table["y"].tolist(), table["series"].nunique()) == ([7, 8, 5, 9], 2)


def test_each_panels_rows_keep_their_labels():
    _, axes = plt.subplots(1, 2)
    plots.outcomes("3x3k3", ax=axes[0])
    plots.lengths("3x3k3", ax=axes[1])
    table = saved(axes)
    assert table.loc[0, ["panel", "outcome", "games"]].tolist() == [1, "X", "131184"]
    assert table.loc[3, ["panel", "length (moves)", "X"]].tolist() == [2, "5", "1440"]
    assert {"cell", "length (moves)"} <= set(saved(ttt.explore().figure()))


def test_subfigures_and_seaborn_objects():
    left, right = plt.figure().subfigures(1, 2)
    left.subplots().bar(["a"], [1])
    ax = right.subplots()
    ax.bar(["b"], [2])
    for chart in (ax, left):
        assert saved(chart)[["x", "y"]].values.tolist() == [["a", 1], ["b", 2]]
    plot = so.Plot(LONG, x="who", y="n").add(so.Bar(), so.Agg())
    assert saved(plot)[["who", "n"]].values.tolist() == [["a", 2], ["b", 7]]


def test_error_bars_and_bands_are_left_out():
    assert saved(sns.barplot(LONG, x="who", y="n"))["n"].tolist() == [2, 7]
    plt.figure()
    assert saved(sns.lineplot(LONG, x="who", y="n"))["n"].tolist() == [2, 7]

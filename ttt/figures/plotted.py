"""The numbers that a finished figure plots, wherever they are known to be its data.

`ttt.plots` keeps the table that each of its charts was given. Any other chart is read back.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from typing import Any
from warnings import warn

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.category import StrCategoryConverter
from matplotlib.collections import FillBetweenPolyCollection, PathCollection, QuadMesh
from matplotlib.colors import to_rgba_array
from matplotlib.container import BarContainer, ErrorbarContainer
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Wedge
from matplotlib.ticker import FixedLocator, ScalarFormatter

from ttt.plots.canvas import formatter_of, is_our_chart, kept, marks_on, original, record_of
from ttt.store.spreadsheet import with_named_rows, with_row_labels


def numbers(drawn: Any) -> pd.DataFrame:
    """The numbers in a figure or Axes: yours, or one of `ttt.plots`.

    Where the marks are not simply the data, as in a box plot, it warns and returns no rows.

    >>> ttt.figures.numbers(ttt.figures.draw("outcomes"))["games"].tolist()
    [131184, 77904, 46080]
    """
    axes = [drawn] if isinstance(drawn, Axes) else figure_of(drawn).axes
    if not isinstance(drawn, Axes) and _are_columns_of_one_table(axes):
        return pd.DataFrame(record_of(axes[0]).table)
    panels = {}
    try:
        charts = [ax for ax in axes if ax.get_label() != "<colorbar>"]
        for index, ax in enumerate(charts, 1):
            table = _numbers_on(ax)
            if not table.empty:
                name = original(ax.title).replace("\n", " ") or str(index)
                panels[f"{name} ({index})" if name in panels else name] = table
    except Unknown as cause:
        warn(f"no numbers are taken from this chart, as {cause}; save it with data=", stacklevel=2)
        return pd.DataFrame()
    return _joined(panels) if len(panels) > 1 else next(iter(panels.values()), pd.DataFrame())


def figure_of(drawn: Any) -> Figure:
    """The whole figure of an Axes, an array of them, a subfigure or a seaborn grid or Plot."""
    part = drawn
    if isinstance(drawn, np.ndarray | list | tuple | dict):
        parts = list(drawn.values()) if isinstance(drawn, dict) else np.ravel(drawn)
        figures = {figure_of(each) for each in parts}
        if len(figures) != 1:
            raise ValueError(f"expected the Axes of one figure, not of {len(figures)}")
        return figures.pop()
    if type(drawn).__module__.startswith("seaborn._core"):  # a Plot, or the result of its plot()
        part = (drawn.plot() if hasattr(drawn, "plot") else drawn)._figure
    figure = getattr(part, "figure", None)
    if not isinstance(figure, Figure | SubFigure):
        raise ValueError(f"expected a chart or a table, not a {type(drawn).__name__}")
    return figure.get_figure(root=True)


def _are_columns_of_one_table(axes: list[Axes]) -> bool:
    table = record_of(axes[0]).table if axes else None
    if table is None or table.shape[1] != len(axes):
        return False
    return all(is_our_chart(ax) and kept(ax) is not None for ax in axes)


def _numbers_on(ax: Axes) -> pd.DataFrame:
    if not is_our_chart(ax):
        return read_back(ax)
    table = kept(ax)
    if table is None:
        raise Unknown("two plots share one Axes")
    return table


def _joined(panels: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """One table, in which each row keeps its panel and its own label."""
    first, *others = panels.values()
    columns = pd.Index([name for table in panels.values() for name in table.columns])
    if columns.is_unique and all(first.index.identical(each.index) for each in others):
        return pd.concat(panels.values(), axis="columns")
    tables = [each if "series" in each else with_named_rows(each) for each in panels.values()]
    if len({tuple(table.index.names) for table in tables}) > 1:
        tables = [with_row_labels(table).convert_dtypes() for table in tables]  # 1, not 1.0
    joined = pd.concat(tables, keys=panels, names=["panel"])
    return joined.droplevel(1) if joined.index.names == ["panel", None] else joined


class Unknown(Exception):
    """The marks may not be the data. The message says why."""


def read_back(ax: Axes) -> pd.DataFrame:
    chart = _Chart(ax)
    x, y = chart.x.label() or "x", chart.y.label() or "y"
    shaded = [each for each in chart.marks if isinstance(each, QuadMesh) or each in ax.images]
    if shaded:
        if len(chart.marks) > 1:
            raise Unknown("more is drawn over its heat map")
        rows = list(chart.cells(shaded[0]))
        names = [y, x, "value"]
    else:
        rows = list(chart.points())
        names = ["series", x, y]
    return pd.DataFrame(rows, columns=names if len(set(names)) == 3 else [names[0], "x", "y"])


class _Scale:
    """What a place along one axis stands for: a number, a date or a category."""

    def __init__(self, axis: Any) -> None:
        self.axis = axis
        converter = axis.get_converter()
        formatter = formatter_of(axis)
        is_by_pandas = type(formatter).__module__.startswith("pandas")
        self.is_pandas_time = is_by_pandas and not isinstance(formatter, dates.AutoDateFormatter)
        self.is_dated = "Date" in type(converter).__name__ and not self.is_pandas_time
        is_numeric = isinstance(formatter, ScalarFormatter) or self.is_dated
        self.names = {} if is_numeric or self.is_pandas_time else _tick_names(axis)
        self.is_categorical = isinstance(converter, StrCategoryConverter)
        if self.is_categorical:  # the ticks may show only some, and in other words
            every = converter.axisinfo(axis.get_units(), axis)
            self.names = {n: every.majfmt(n) for n in every.majloc()} | self.names

    def label(self) -> str:
        """A grid labels only its outer panels."""
        kind = f"{self.axis.axis_name}axis"
        ax = self.axis.axes
        shared = getattr(ax, f"get_shared_{self.axis.axis_name}_axes")().get_siblings(ax)
        return next(filter(None, (original(getattr(n, kind).label) for n in (ax, *shared))), "")

    def value(self, place: float) -> Any:
        if self.is_pandas_time:  # pandas counts periods along such an axis
            frequency = getattr(formatter_of(self.axis), "freq", None)
            if frequency is None or place != round(place):
                raise Unknown("its times cannot be read back")
            return pd.Period(ordinal=round(place), freq=frequency).to_timestamp()
        if self.is_dated:
            moment = pd.Timestamp(dates.num2date(place, self.axis.get_units())).round("ms")  # type: ignore[no-untyped-call]
            return moment if self.axis.get_units() else moment.tz_localize(None)
        if self.is_categorical and place not in self.names:
            raise Unknown("its points are jittered or dodged")
        return self.names.get(place, place)


class _Chart:
    def __init__(self, ax: Axes) -> None:
        self.ax = ax
        self.x = _Scale(ax.xaxis)
        self.y = _Scale(ax.yaxis)
        self.bars = [each for each in ax.containers if isinstance(each, BarContainer)]
        errors = [each for each in ax.containers if isinstance(each, ErrorbarContainer)]
        known = {bar for group in self.bars for bar in group}
        for _, caps, whiskers in errors:
            known.update(caps, whiskers)
        self.marks = [each for each in marks_on(ax) if each not in known and _has_size(each)]
        self.lines = [each for each in self.marks if isinstance(each, Line2D)]
        legend = ax.get_legend() or next(iter(ax.figure.legends), None)
        keys = zip(legend.legend_handles, legend.texts, strict=False) if legend else []
        self.named = {_rgba(hue_of(key)): original(text) for key, text in keys if key}
        self.uses = Counter[str]()

    def points(self) -> Iterator[tuple[Any, ...]]:
        """(series, x, y) for each bar, point and slice."""
        self._refuse_areas()
        self._refuse_derived_lines()
        for group in self.bars:
            yield from self._bars(group)
        for mark in self.marks:
            if isinstance(mark, Line2D):
                yield from self._line(mark)
            elif isinstance(mark, PathCollection):
                colours = list(mark.get_facecolor()) or ["none"]
                hues = cycle(self._series(each, mark.get_label()) or "points" for each in colours)
                places = np.ma.filled(mark.get_offsets(), np.nan)
                for (x, y), hue in zip(places, hues, strict=False):
                    if not np.isnan(x + y):
                        yield hue, self.x.value(x), self.y.value(y)
            elif isinstance(mark, Wedge):
                yield "share", mark.get_label(), (mark.theta2 - mark.theta1) / 360
            else:
                raise Unknown("it has shapes that are no bars, points or slices")

    def cells(self, shaded: Any) -> Iterator[tuple[Any, ...]]:
        """(row, column, value) for each cell that is not masked."""
        values = np.ma.masked_invalid(shaded.get_array())
        if values.ndim != 2:
            raise Unknown("it is a picture")
        if isinstance(shaded, QuadMesh):
            corners = np.asarray(shaded.get_coordinates())
            x_edges = corners[0, :, 0]
            y_edges = corners[:, 0, 1]
        else:
            left, right, bottom, top = shaded.get_extent()
            first, last = (top, bottom) if shaded.origin == "upper" else (bottom, top)
            x_edges = np.linspace(left, right, values.shape[1] + 1)
            y_edges = np.linspace(first, last, values.shape[0] + 1)
        rows = _cell_names(self.y, y_edges)
        columns = _cell_names(self.x, x_edges)
        for (row, column), value in np.ma.ndenumerate(values):  # type: ignore[no-untyped-call]
            yield rows[row], columns[column], value

    def _refuse_areas(self) -> None:
        """A band of error lies round its line. An area lies under it, and may be stacked."""
        lines = [{*map(tuple, np.asarray(each.get_xydata()).tolist())} for each in self.lines]
        for area in self.ax.collections:
            if isinstance(area, FillBetweenPolyCollection) and _has_size(area):
                corners = {tuple(xy) for path in area.get_paths() for xy in np.array(path.vertices)}
                if not self.marks or any(line <= corners for line in lines):
                    raise Unknown("its areas may be stacked")

    def _refuse_derived_lines(self) -> None:
        is_stepped = sum(line.get_drawstyle() != "default" for line in self.lines) > 1
        may_be_stacked = len(self.lines) > 1 and not _stacks_can_be_told()
        if is_stepped or may_be_stacked or _is_stacked(self.ax):
            raise Unknown("its lines may be stacked")
        is_unnamed = (not self._series(hue_of(line), line.get_label()) for line in self.lines)
        if any(is_unnamed) and any(isinstance(each, PathCollection) for each in self.marks):
            raise Unknown("the line through its points may be a fit")

    def _bars(self, group: BarContainer) -> Iterator[tuple[Any, ...]]:
        is_upright = group.orientation == "vertical"
        scale = self.x if is_upright else self.y
        suffix = self._suffix(self._series(hue_of(group[0]), group.get_label())) if group else ""
        for bar, size in zip(group, group.datavalues, strict=False):  # type: ignore[arg-type]
            middle = bar.get_center()[0 if is_upright else 1]
            place = scale.value(round(middle) if round(middle) in scale.names else middle)
            name = self._series(hue_of(bar), group.get_label()) + suffix
            yield name, *((place, size) if is_upright else (size, place))

    def _line(self, line: Line2D) -> Iterator[tuple[Any, ...]]:
        points = np.asarray(line.get_xydata())
        steps = np.nan_to_num(np.diff(points, axis=0))
        # seaborn draws its error bars as unnamed lines that run only along the axes.
        if str(line.get_label())[:1] == "_" and len(steps) and not steps.all(axis=1).any():
            along_values = 0 if self.bars and self.bars[0].orientation == "horizontal" else 1
            if self.bars and (steps[:, along_values].any() or not steps.any()):
                return
            if len(points) == 2 or steps[:, 1].any():
                raise Unknown("its error bars cannot be told from its data")
        name = self._series(hue_of(line), line.get_label())
        name += self._suffix(name)
        for x, y in points:
            if not np.isnan(y):
                yield name, self.x.value(x), self.y.value(y)

    def _series(self, colour: Any, label: Any) -> str:
        # seaborn leaves its artists unlabelled; only the legend's colours name them.
        is_unnamed = str(label).startswith("_") or label is None
        return self.named.get(_rgba(colour), "") if is_unnamed else str(label)

    def _suffix(self, name: str) -> str:
        """Keeps apart two series that have the same name, or none."""
        self.uses[name] += 1
        return "" if self.uses[name] == 1 else f" ({self.uses[name]})"


def _tick_names(axis: Any) -> dict[float, str]:
    """The names along an axis of categories; nothing for an axis of numbers."""
    if not isinstance(axis.get_major_locator(), FixedLocator) and axis.get_units() is None:
        return {}
    places = axis.get_majorticklocs()
    return dict(zip(places, formatter_of(axis).format_ticks(places), strict=True))


def _is_stacked(ax: Axes) -> bool:
    """By pandas' private note of a stack."""
    return any(name.startswith("_stacker") and value for name, value in vars(ax).items())


@cache
def _stacks_can_be_told() -> bool:
    return _is_stacked(pd.DataFrame([[1, 1]] * 2).plot(stacked=True, ax=Figure().subplots()))


def _cell_names(scale: _Scale, edges: Any) -> list[Any]:
    middles = ((edges[1:] + edges[:-1]) / 2).round(9).tolist()
    if scale.names and not set(middles) <= set(scale.names):
        raise Unknown("some rows or columns of its heat map have no label")
    is_indexed = not scale.names and np.array_equal(edges, np.arange(len(edges)))
    return list(range(len(middles))) if is_indexed else [scale.value(each) for each in middles]


def _has_size(mark: Any) -> bool:
    """seaborn leaves empty marks behind, to make its legend from."""
    if isinstance(mark, Line2D):
        return bool(np.isfinite(mark.get_xydata()).all(axis=1).any())
    if hasattr(mark, "get_width") and hasattr(mark, "get_height"):
        return bool(mark.get_width() or mark.get_height())
    return not isinstance(mark, FillBetweenPolyCollection) or bool(mark.get_paths())


def hue_of(artist: Any) -> Any:
    return artist.get_facecolor() if hasattr(artist, "get_facecolor") else artist.get_color()


def _rgba(colour: Any) -> bytes:
    return to_rgba_array(colour)[:, :3].tobytes()

"""The counts behind one test of an audit, as a histogram, bars or a heat map."""

import math

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from shufflestats.plots.distributions import categories_against_fair, histogram_against_fair
from shufflestats.plots.positions import heat_map
from shufflestats.plots.style import finish, name_ticks, short_label

_MOST_CATEGORIES = 12
_MOST_TICKS = 15


def detail_picture(
    test: str,
    table: pd.DataFrame,
    ax: Axes | None = None,
    unit: str = "all counted",
    expected: str = "fair deck",
) -> Axes:
    """Draw ``observed`` against ``expected`` counts, or any other table as ratios to fair."""
    title = test[:1].upper() + test[1:]
    rows = str(table.index.name)
    if "observed" not in table:
        ax = heat_map(table.to_numpy(float), ax, size=table.shape)
        for axis, labels in ((ax.yaxis, table.index), (ax.xaxis, table.columns)):
            if labels.dtype.kind not in "iu":
                _name_the_ticks(axis, list(map(str, labels)))
        return finish(ax, title, str(table.columns.name), rows)
    if table.index.dtype.kind in "iu":
        return histogram_against_fair(table, title, rows, ax, unit, expected)
    shares = table / table["observed"].sum()
    if len(shares) > _MOST_CATEGORIES:
        gaps = (shares["observed"] - shares["expected"]).abs()
        shares = shares[shares.index.isin(gaps.nlargest(_MOST_CATEGORIES).index)]
        shares = shares.rename_axis(f"{rows} (the {_MOST_CATEGORIES} furthest from fair)")
    return categories_against_fair(shares, title, ax, f"share of {unit}")


def _name_the_ticks(axis: Axis, labels: list[str]) -> None:
    """Label the rows or columns of a heat map, or evenly spaced ones if there are many."""
    step = math.ceil(len(labels) / _MOST_TICKS)
    names = [short_label(label, 16) for label in labels[::step]]
    is_crowded = axis.axes.xaxis is axis and max(map(len, names)) > 3
    axis.set_tick_params(labelrotation=90 if is_crowded else 0)
    name_ticks(axis, range(1, len(labels) + 1, step), names)

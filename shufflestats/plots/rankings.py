"""Several routines, or several tests, side by side."""

import textwrap
from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shufflestats.core.arrays import Floats
from shufflestats.plots.colours import OBSERVED, SECOND, ink, opacity, tint
from shufflestats.plots.style import axes_or_new, finish, headline, name_ticks, short_label

_SMALLEST_PVALUE = 1e-12
# A bar longer than this has its words inside it.
_LONG_BAR = 0.6
_ZOOM = 3
_LEAST_RANGE = 0.05
_FEWEST_ROWS = 4


def ranking_panels(rows: int, figures: int, title: str) -> list[Axes]:
    """Return axes with shared rows: a wide one for distances, then one for each statistic."""
    figure, grid = plt.subplots(
        1,
        1 + figures,
        sharey=True,
        squeeze=False,
        width_ratios=[2] + [1] * figures,
        figsize=(6 + 2 * figures, 2.2 + 0.3 * min(rows, 100)),
        layout="constrained",
    )
    headline(figure, title)
    return list(grid[0])


def distance_bars(
    routines: Sequence[str], distances: Floats, verdicts: Sequence[str], ax: Axes | None = None
) -> Axes:
    """Draw each routine's lower bound, with its verdict written on the row."""
    ax = axes_or_new(ax)
    ax.barh(np.arange(len(routines)), distances, color=OBSERVED)
    for row, (distance, verdict) in enumerate(zip(distances, verdicts, strict=True)):
        if distance > _LONG_BAR:
            _write_beside(ax, verdict, (distance, row), -4, color="white")
        else:
            _write_beside(ax, verdict, (distance, row), 4)
    ax.set_xlim(0, 1)
    _name_rows(ax, routines)
    return finish(ax, "Distance from fair, at least", "0 is a fair deck, 1 the farthest", "routine")


def distance_intervals(
    ax: Axes,
    table: pd.DataFrame,
    ranked: int | None = None,
    title: str = "Distance from fair",
    zoom: bool = False,
    threshold: float | None = None,
    noun: str = "routine",
) -> Axes:
    """Draw each row's distance from fair, as an interval from ``lower`` to ``upper``.

    A cross marks the distance ``seen`` by the checks, and ``words`` gives the verdict. A dotted
    line follows the first `ranked` rows. `zoom` magnifies small distances, and a `threshold` is
    a vertical line.
    """
    rows = np.arange(len(table))
    lower = table["lower"].to_numpy()
    upper = table["upper"].to_numpy()
    is_exact = lower == upper
    farthest = float(np.clip(_ZOOM * upper.max(), _LEAST_RANGE, 1)) if zoom else 1.0
    if not is_exact.all():
        wide = ~is_exact
        widths = (upper - lower)[wide]
        ax.barh(
            rows[wide],
            widths,
            0.7,
            lower[wide],
            color=OBSERVED,
            alpha=opacity(ax, 0.3),
            label="interval",
        )
        ax.plot(lower[wide], rows[wide], "|", color=OBSERVED, ms=10, mew=2, clip_on=False)
    if is_exact.any():
        ax.plot(lower[is_exact], rows[is_exact], "o", color=OBSERVED, ms=6, label="exact")
    if table["seen"].notna().any():
        ax.plot(table["seen"], rows, "x", color=SECOND, ms=5, label="seen by our checks")
    for row, words in enumerate(table["words"]):
        if upper[row] < _LONG_BAR * farthest:
            _write_beside(ax, words, (upper[row], row), 7)
        elif lower[row] > _LONG_BAR:
            _write_beside(ax, words, (lower[row], row), -9)
        else:
            _write_beside(ax, words, (lower[row], row), 7)
    if ranked is not None and 0 < ranked < len(table):
        ax.axhline(ranked - 0.5, color=ink(ax), lw=0.8, ls=":", label="below: not ranked")
    if threshold is not None:
        farthest = max(farthest, threshold)
        ax.axvline(
            threshold, color=ink(ax), lw=1, ls="-.", zorder=0, label=f"enough: below {threshold:g}"
        )
    ax.set_xlim(-0.02 * farthest, 1.02 * farthest)
    _name_rows(ax, table.index.tolist())
    spare_rows = max(_FEWEST_ROWS - len(table), 0) / 2
    ax.set_ylim(len(table) - 0.4 + spare_rows, -0.6 - spare_rows)
    return finish(ax, short_label(title, 60), "0 is a fair deck, 1 the farthest", noun)


def headline_dots(ax: Axes, table: pd.DataFrame, title: str, meaning: str, percent: bool) -> Axes:
    """Draw each row's ``value`` with its ``margin``, and the ``fair`` line.

    The rows marked ``to_scale`` set the axis's range. A value outside it is shown as an arrow at
    the edge, with its number.
    """
    rows = np.arange(len(table))
    values = table["value"].to_numpy()
    margins = table["margin"].to_numpy()
    fair = table["fair"].iloc[0]
    to_scale = table["to_scale"].to_numpy()
    if to_scale.sum() < 2:  # One row gives no range.
        to_scale = np.ones(len(table), dtype=bool)
    ax.errorbar(
        values[to_scale], rows[to_scale], xerr=margins[to_scale], fmt="o", color=OBSERVED, ms=5
    )
    if not np.isnan(fair):
        ax.axvline(fair, color=ink(ax), lw=1)
        meaning += " (line: fair)"
    ax.margins(x=0.1)
    left, right = ax.set_xlim(ax.get_xlim())
    for row, value in zip(rows[~to_scale], values[~to_scale], strict=True):
        number = f"{value:.0%}" if percent else f"{value:.3g}"
        marker = "o"
        if value > right:
            marker = ">"
            _write_beside(ax, number, (right, row), -6)
        elif value < left:
            marker = "<"
            _write_beside(ax, number, (left, row), 6)
        ax.plot(np.clip(value, left, right), row, marker, clip_on=False, color=OBSERVED, ms=5)
    ax.xaxis.set_major_locator(MaxNLocator(3))
    ax.ticklabel_format(axis="x", useOffset=False)
    if percent:
        ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color=tint(ax, 0.1))
    return finish(ax, title, textwrap.fill(meaning, 22), "")


def shuffles_needed(ax: Axes, table: pd.DataFrame, title: str, xlabel: str, most: int) -> Axes:
    """Draw how many shuffles each person needs: ``enough``, on a line from ``low`` to ``high``.

    An infinite or missing number is over `most`, and is an arrow at the edge.
    """
    rows = np.arange(len(table))
    edge = 1.05 * most
    enough, low, high = np.fmin(table[["enough", "low", "high"]].to_numpy(float).T, edge)
    ax.hlines(rows, low, high, color=OBSERVED, lw=3, alpha=opacity(ax, 0.4), label="90% range")
    ax.plot(enough[enough < edge], rows[enough < edge], "o", color=OBSERVED, ms=5, label="estimate")
    if (is_open := high == edge).any():
        ax.plot(high[is_open], rows[is_open], ">", color=SECOND, ms=5, label=f"may be over {most}")
    ax.set_xlim(0, 1.05 * high.max() + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    recorded = table["shuffles"].items()
    _name_rows(ax, [f"{short_label(str(name), 24)} ({count})" for name, count in recorded])
    return finish(ax, title, xlabel, f"{table.index.name} (shuffles recorded)")


def evidence_bars(
    tests: Sequence[str],
    pvalues: Sequence[float],
    alpha: float,
    ax: Axes | None = None,
    noun: str = "analyzer",
) -> Axes:
    """Draw each test's p-value as a bar of length -log10(p), and a line at `alpha`."""
    ax = axes_or_new(ax)
    strength = -np.log10(np.maximum(pvalues, _SMALLEST_PVALUE))
    ax.barh(np.arange(len(tests)), strength, 0.6, color=OBSERVED)
    # A test that found nothing still gets a mark.
    ax.plot(strength, np.arange(len(tests)), "o", color=OBSERVED, markersize=4, clip_on=False)
    ax.set_xlim(0, 0.5 - np.log10(_SMALLEST_PVALUE))
    ax.axvline(
        -np.log10(alpha),
        color=ink(ax),
        lw=1,
        label=f"chance alone crosses this in {100 * alpha:g}% of runs",
    )
    name_ticks(ax.xaxis, [0, 2, 4, 8, 12], ["1", "0.01", "1e-4", "1e-8", "1e-12"])
    _name_rows(ax, tests)
    return finish(ax, "Evidence of bias", "p-value, adjusted for the number of tests", noun)


def _write_beside(
    ax: Axes, text: str, point: tuple[float, float], offset: float, color: str | None = None
) -> None:
    """Write small text `offset` points to the right of a point, or to its left if negative."""
    ax.annotate(
        text,
        point,
        (offset, 0),
        textcoords="offset points",
        ha="right" if offset < 0 else "left",
        va="center",
        color=color or ink(ax),
        parse_math=False,
        fontsize="small",
    )


def _name_rows(ax: Axes, names: Sequence[str]) -> None:
    name_ticks(ax.yaxis, np.arange(len(names)), map(short_label, names))
    ax.set_ylim(len(names) - 0.4, -0.6)

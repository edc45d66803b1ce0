"""Curves over the number of repeats. Each call adds one routine to the axes."""

import textwrap
from collections.abc import Container, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from shufflestats.core.arrays import Floats
from shufflestats.plots.colours import SERIES, ink, opacity, paper, tint
from shufflestats.plots.style import axes_or_new, finish, name_ticks, short_label

_MARKS = "osD^vP"
_MOST_MARKED_STEPS = 40
_MOST_LABELS = 8
_WIDEST_LINEAR_SPREAD = 8
# A lower threshold would vanish into the fair line, so the scale then goes by square roots.
_SMALL_THRESHOLD = 0.1
_FEWEST_BITS_TO_SCALE = 0.001
_ROOT_SCALE_TICKS = (0, 0.01, 0.05, 0.1, 0.25, 0.5, 1)


def distance_curve(
    table: pd.DataFrame,
    name: str,
    ax: Axes | None = None,
    threshold: float | None = None,
    title: str = "Distance from fair",
    classic_mark: float | None = None,
) -> Axes:
    """Draw the ``exact`` column as a line, and elsewhere the band from ``lower`` to ``upper``."""
    ax = axes_or_new(ax)
    _draw_exact_or_band(ax, table, name)
    if len(_routines(ax)) == 1:
        _draw_scale(ax, threshold, classic_mark)
    return _finish(ax, title, "distance from fair")


def measure_curve(
    table: pd.DataFrame, name: str, ax: Axes, measure: str, threshold: float, most: float
) -> Axes:
    """Draw the separation or the information as `distance_curve` does, from 0 to the `most`."""
    is_bits = measure == "information"
    _draw_exact_or_band(ax, table, name, most)
    if len(_routines(ax)) == 1:
        _draw_scale(ax, None)
        ax.axhline(threshold, color=ink(ax), lw=1, ls="-.", label=f"threshold, {threshold:g}")
        if is_bits:
            # Bits fall by a factor at each repeat, but a bound may be 0, which no log scale has.
            smallest = 10.0 ** np.floor(np.log10(min(threshold, _FEWEST_BITS_TO_SCALE)))
            ax.set_yscale("symlog", linthresh=smallest, linscale=0.5)
            ax.set_ylim(-0.2 * smallest, 1.5 * max(most, threshold))
            ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    title = f"{measure.capitalize()}: exact, or bounded with 99% confidence"
    return _finish(ax, title, "bits left" if is_bits else measure)


def _draw_exact_or_band(ax: Axes, table: pd.DataFrame, name: str, most: float = 1) -> None:
    style = _next_style(ax, len(table))
    name = short_label(name, 24)
    # Labels begin with a space, as one that began with an underscore would miss the legend.
    if table["exact"].notna().any():
        ax.plot(table["exact"], label=f" {name}, exact", **style)
    if table["exact"].isna().any():
        bounds = table.assign(lower=table["exact"].fillna(table["lower"]))
        _draw_band(ax, bounds, f" {name}", style, most)


def _draw_band(
    ax: Axes, table: pd.DataFrame, name: str, style: dict[str, Any], most: float = 1
) -> None:
    """Draw a ``lower`` bound dashed, and shade up to the ``upper`` one where any is known."""
    upper = table["upper"] if "upper" in table else pd.Series(1.0, table.index)
    is_bounded = bool((upper < most).any())
    label = f"{name}, at least" if is_bounded else f"{name}, at least (may be up to {most:.4g})"
    ax.plot(table["lower"], "--", label=label, markerfacecolor=paper(ax), **style)
    alpha = opacity(ax, 0.25 if is_bounded else 0.13)
    ax.fill_between(table.index, table["lower"], upper, color=style["color"], alpha=alpha, lw=0)
    if is_bounded:
        ax.plot(upper, color=style["color"], lw=1, label=f"{name}, at most")


def _draw_scale(ax: Axes, threshold: float | None, classic_mark: float | None = None) -> None:
    """Draw the fair line and any threshold. A small threshold gets a square-root scale."""
    ax.axhline(0, color=ink(ax), lw=1, label="fair deck")
    ax.set_ylim(-0.03, 1.03)
    ax.grid(axis="y", color=tint(ax, 0.1))
    if classic_mark is not None:
        label = f"the classic mark, {classic_mark:g}"
        ax.axhline(classic_mark, color=tint(ax, 0.55), lw=1, ls="--", label=label)
    if threshold is None:
        return
    ax.axhline(threshold, color=ink(ax), lw=1, ls="-.", label=f"enough: below {threshold:g}")
    if threshold < _SMALL_THRESHOLD:
        ax.set_yscale("function", functions=(_signed_root, _signed_square))
        ax.set_ylim(-0.0005, 1.05)
        name_ticks(ax.yaxis, _ROOT_SCALE_TICKS, [f"{tick:g}" for tick in _ROOT_SCALE_TICKS])


def distance_by_seconds(
    ax: Axes,
    curves: pd.DataFrame,
    routines: pd.DataFrame,
    title: str,
    threshold: float,
    left_out: Container[str] = (),
) -> Axes:
    """Draw each move's distance from fair against the seconds it takes, and star the advice.

    The distance is a band from ``lower`` to ``upper``, and the advice is the first of `routines`.
    Where a routine repeats a ``move`` beyond the end of its curve, a dotted line leads on to it.
    Some moves may be `left_out`.
    """
    for move, curve in curves.groupby(level=0, sort=False):
        if str(move) in left_out:
            continue
        style = _next_style(ax, len(curve))
        ax.plot(
            curve["seconds"],
            curve["upper"],
            label=f" {short_label(str(move), 24)}, at most",
            **style,
        )
        ax.fill_between(
            curve["seconds"],
            curve["lower"],
            curve["upper"],
            color=style["color"],
            alpha=opacity(ax, 0.25),
            lw=0,
        )
        plain = routines[
            (routines["move"] == move) & (routines["seconds"] > curve["seconds"].max())
        ]
        onward = pd.concat([curve.tail(1), plain])
        ax.plot(
            onward["seconds"],
            onward["upper"],
            ":",
            color=style["color"],
            marker=style["marker"],
            ms=4,
        )
    seconds, lower, upper = routines[["seconds", "lower", "upper"]].iloc[0]
    ax.vlines(seconds, lower, upper, color=ink(ax), lw=2)
    label = f" advice: {short_label(str(routines.index[0]), 40)}"
    ax.plot(seconds, upper, "*", color=ink(ax), ms=13, mec=paper(ax), clip_on=False, label=label)
    _draw_scale(ax, threshold)
    ax.set_xlim(left=0)
    return finish(
        ax, short_label(title, 60), "seconds of shuffling", "distance of what the game sees"
    )


def _signed_root(values: ArrayLike) -> Floats:
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values)))


def _signed_square(values: ArrayLike) -> Floats:
    return np.asarray(np.sign(values) * np.square(values))


def mark_step(ax: Axes, step: int, label: str) -> Axes:
    """Mark one number of repeats with a vertical line."""
    ax.axvline(step, color=ink(ax), lw=1.3, ls=":", label=f" {short_label(label, 24)}")
    return ax


def figure_curve(
    table: pd.DataFrame,
    name: str,
    meaning: str,
    percent: bool,
    ax: Axes | None = None,
    title: str = "The analyzer",
) -> Axes:
    """Draw an analyzer's ``value`` ± ``margin`` by repeats, and a line at its ``fair`` value.

    Any ``information`` is written beside some points of the first routine.
    """
    ax = axes_or_new(ax)
    style = _next_style(ax, len(table))
    value = table["value"]
    margin = table["margin"]
    ax.plot(value, label=f" {short_label(name)}", **style)
    ax.fill_between(
        table.index, value - margin, value + margin, color=style["color"], alpha=opacity(ax, 0.25)
    )
    if len(_routines(ax)) == 1 and table["fair"].notna().any():
        ax.axhline(table["fair"].iloc[0], color=ink(ax), lw=1, label="fair deck")
    if len(_routines(ax)) == 1 and "information" in table:
        _write_information(ax, table.dropna(subset="information"), style["color"])
    if percent:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    return _finish(ax, f"{title}, with its 95% margin", textwrap.fill(meaning, 40))


def _write_information(ax: Axes, table: pd.DataFrame, color: str) -> None:
    """Write the whole order's information under points of an entropy, which alone flatters."""
    shown = table.iloc[:: len(table) // _MOST_LABELS + 1]
    for step, value, bits in zip(shown.index, shown["value"], shown["information"], strict=True):
        offset: dict[str, Any] = {"xytext": (4, -9), "textcoords": "offset points"}
        ax.annotate(f"{bits:.3g}", (step, value), color=color, size="small", **offset)
    if len(shown):
        key = "numbers: bits of information left\nin the whole order (exact)"
        ax.text(0.98, 0.04, key, transform=ax.transAxes, ha="right", color=color, size="small")


def fitted_curve(
    table: pd.DataFrame,
    title: str,
    ax: Axes | None = None,
    threshold: float | None = None,
    classic_mark: float | None = None,
    names: Sequence[str] = ("fitted", "at least, over repeated fits"),
) -> Axes:
    """Draw a fitted model's distance from fair, as a band from ``lower`` to ``upper``.

    Bars from ``low`` to ``high`` show how the lower bound varies over repeated fits. An ``ideal``
    column adds the ideal riffle's curve. The `names` are those of the band and the bars.
    """
    ax = axes_or_new(ax)
    style = _next_style(ax, len(table))
    name, label = names
    _draw_band(ax, table, name, style)
    ax.vlines(table.index, table["low"], table["high"], color=style["color"], lw=2, label=label)
    if "ideal" in table:
        ax.plot(table["ideal"], label="ideal riffle, exact", **_next_style(ax, len(table)))
    _draw_scale(ax, threshold, classic_mark)
    return _finish(ax, title, "distance from fair")


def _routines(ax: Axes) -> dict[str, int]:
    """Return the number of points of each routine's curve on the axes, by the line's gid."""
    lengths = {}
    for line in ax.lines:
        if gid := line.get_gid():
            lengths[gid] = len(np.asarray(line.get_xdata()))
    return lengths


def _next_style(ax: Axes, steps: int) -> dict[str, Any]:
    """Return the next unused colour and marker, for a curve of `steps` points."""
    number = len(_routines(ax))
    return {
        "gid": f"routine{number}",
        "color": SERIES[number % len(SERIES)],
        "marker": _MARKS[number % len(_MARKS)],
        "markevery": 1 if steps <= _MOST_MARKED_STEPS else 0.1,
        "markersize": 4,
        "lw": 1.3,
    }


def _finish(ax: Axes, title: str, ylabel: str) -> Axes:
    """Label the axes, on a log scale if a long curve would squeeze a short one flat."""
    lengths = _routines(ax).values()
    if max(lengths) > max(_MOST_MARKED_STEPS, _WIDEST_LINEAR_SPREAD * min(lengths)):
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        ax.xaxis.set_minor_formatter(NullFormatter())
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return finish(ax, title, "repeats", ylabel)

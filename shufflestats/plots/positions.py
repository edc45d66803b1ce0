"""Pictures of where cards end up. Positions count from 1 here, as people do."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import MaxNLocator, PercentFormatter

from shufflestats.core.arrays import Floats, Ints
from shufflestats.plots.colours import OBSERVED, SECOND, SERIES, ink, tint
from shufflestats.plots.style import axes_or_new, colour_key, finish, short_label

_BAND = 0.18
_MOST_LABELLED_STEPS = 30
_MOST_DRAWN_STEPS = 120
# One fixed scale, so that any two heat maps can be read against each other.
_RATIO_TICKS = {0.5: "≤ half", 2**-0.5: "0.7×", 1: "fair", 2**0.5: "1.4×", 2: "≥ twice"}
# An odd number of shades, so that fair has one of its own.
_RATIO_COLOURS = colormaps["RdBu_r"].resampled(65)


def heat_map(
    ratios: Floats,
    ax: Axes | None = None,
    nouns: tuple[str, str] = ("card", "position"),
    size: tuple[int, int] | None = None,
) -> Axes:
    """Draw ``ratios[card, position]``, each the observed count over the fair one.

    For a binned table, `size` gives the numbers of cards and positions before binning.
    """
    ax = axes_or_new(ax)
    columns = ratios.shape[1]
    down, n = size or (len(ratios), len(ratios))
    mover, place = nouns
    low = min(_RATIO_TICKS)
    high = max(_RATIO_TICKS)
    image = ax.imshow(
        np.clip(ratios, low, high),
        cmap=_RATIO_COLOURS,
        origin="upper",
        norm=LogNorm(low, high),
        extent=(0.5, n + 0.5, down + 0.5, 0.5),
        aspect="auto",
        interpolation="nearest" if max(ratios.shape) <= 200 else None,
    )
    colour_key(ax, image, _RATIO_TICKS, "how often")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    binned = f", in {columns} bins" if columns < n else ""
    return finish(ax, f"Where each {mover} ends", f"final {place}{binned}", f"starting {place}")


def entropy_profile(
    by_card: Floats,
    by_position: Floats | None,
    fair: float,
    band: tuple[float, float],
    ax: Axes | None = None,
    title: str = "Position entropy",
) -> Axes:
    """Draw the entropy of each card and position, with a fair deck's value and 95% band."""
    ax = axes_or_new(ax)
    places = np.arange(1, len(by_card) + 1)
    ax.plot(places, by_card, ".-", color=OBSERVED, lw=1, markersize=4, label="each card")
    if by_position is not None:
        ax.plot(places, by_position, "--", color=SECOND, lw=1.3, label="each position")
    ax.axhline(fair, color=ink(ax), lw=1, label="fair deck")
    ax.axhspan(*band, color=tint(ax, _BAND), zorder=0, label="95% fair band")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.ticklabel_format(axis="y", useOffset=False)
    return finish(ax, title, "place in the deck (1 is the top)", "bits")


def slug_profile(ax: Axes, table: pd.DataFrame, title: str, slug: list[int]) -> Axes:
    """Draw each position's ``observed`` and ``expected`` chance of holding a card of a slug."""
    edges = np.arange(len(table) + 1) + 0.5
    first, last = slug
    ax.axvspan(first + 0.5, last + 1.5, color=tint(ax, _BAND), zorder=0, label="where it started")
    ax.stairs(table["observed"], edges, fill=True, color=OBSERVED, label="where it ends")
    ax.axhline(table["expected"].iloc[0], color=ink(ax), lw=1, label="fair deck")
    ax.set_xlim(edges[0], edges[-1])
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ylabel = "chance of a card of the slug"
    return finish(ax, short_label(title, 60), "position (1 is the top)", ylabel)


def card_paths(paths: Mapping[str, Ints], n: int, title: str, ax: Axes | None = None) -> Axes:
    """Draw up to four cards' positions, step after step, with the top of the deck on top."""
    ax = axes_or_new(ax)
    steps = max(map(len, paths.values())) - 1
    paths = {name: path[: _MOST_DRAWN_STEPS + 1] for name, path in paths.items()}
    xlabel = "step"
    if steps > _MOST_DRAWN_STEPS:
        xlabel += f" (the first {_MOST_DRAWN_STEPS} of {steps:,})"
    highest = np.min(list(paths.values()), axis=0)
    for (name, path), color, mark in zip(paths.items(), SERIES, "osD^", strict=False):
        is_short = len(path) <= _MOST_LABELLED_STEPS
        marker = mark if is_short else ""
        # A label that starts with an underscore would be left out of the legend.
        ax.plot(path, color=color, marker=marker, lw=1, label=f" {short_label(name)}")
        if is_short and len(paths) <= 2:  # There is room for one number above and one below.
            _number_the_steps(ax, path, highest)
    ax.set_ylim(n + 0.5 + n / 10, 0.5 - n / 10)
    ax.set_yticks(np.unique(np.linspace(1, n, 5).round()))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return finish(ax, short_label(title, 60), xlabel, "position (1 is the top)")


def _number_the_steps(ax: Axes, path: Ints, highest: Ints) -> None:
    """Write a card's position at each step: above it if it is the `highest` card, else below."""
    for step, place in enumerate(path.tolist()):
        points_up = -11 if place > highest[step] else 11
        ax.annotate(
            str(place),
            (step, place),
            (0, points_up),
            textcoords="offset points",
            ha="center",
            va="center",
            size="small",
            color=ink(ax),
        )

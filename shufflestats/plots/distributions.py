"""Observed frequencies against fair ones."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
    NullLocator,
    PercentFormatter,
)

from shufflestats.core.arrays import Flags
from shufflestats.plots.colours import OBSERVED, SECOND, ink, paper
from shufflestats.plots.style import axes_or_new, finish, name_ticks, short_label

_VISIBLE_SHARE = 1e-4
_MOST_MARKERS = 80


def histogram_against_fair(
    table: pd.DataFrame,
    title: str,
    xlabel: str,
    ax: Axes | None = None,
    unit: str = "decks",
    expected: str = "fair deck",
) -> Axes:
    """Draw the ``observed`` column as bars and ``expected`` as a line, both as shares."""
    ax = axes_or_new(ax)
    shares = table[["observed", "expected"]] / table["observed"].sum()
    visible = shares.index[shares.max(axis=1) >= _VISIBLE_SHARE]
    shares = shares.loc[visible.min() - 1 : visible.max() + 1]
    seen = shares["observed"][shares["observed"] > 0]
    crowded = len(shares) > _MOST_MARKERS
    # An outline keeps a bar visible when it is narrower than a pixel.
    outline = 1 if crowded else 0
    ax.bar(seen.index, seen, color=OBSERVED, edgecolor=OBSERVED, lw=outline, label="observed")
    marker = "" if crowded else "o"
    ax.plot(shares["expected"], color=ink(ax), marker=marker, markersize=3, lw=1, label=expected)
    ax.set_xlim(shares.index[0] - 0.6, shares.index[-1] + 0.6)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return finish(ax, short_label(title, 50), short_label(xlabel, 60), f"share of {unit}")


def law_with_event(
    chances: "pd.Series[float]", marked: Flags, xlabel: str, ax: Axes | None = None
) -> Axes:
    """Draw the chance of each count on a log scale, with the `marked` ones in another colour."""
    ax = axes_or_new(ax)
    others = chances[~marked & (chances > 0)]
    drawn = chances[marked & (chances > 0)]
    if len(others):
        label = "other counts" if marked.any() else "fair deck"
        ax.bar(others.index, others, color=OBSERVED, label=label)
    if len(drawn):
        ax.bar(drawn.index, drawn, color=SECOND, label="the draw")
    ax.set_yscale("log")
    least_shown = _VISIBLE_SHARE
    if marked.any():
        least_shown = min(least_shown, chances[marked].max())
    ax.set_ylim(max(least_shown / 10, 1e-300), 1)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda chance, _: f"{100 * chance:g}%"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    return finish(ax, "Exact chances with a fair shuffle", short_label(xlabel, 60), "chance")


def ratios_to_fair(shares: pd.DataFrame, title: str, ax: Axes | None = None) -> Axes:
    """Draw each row's ``share`` and its interval as multiples of ``fair``, on a log scale."""
    ax = axes_or_new(ax)
    ratio = (shares["share"] / shares["fair"]).to_numpy()
    low = (shares["low"] / shares["fair"]).to_numpy()
    high = (shares["high"] / shares["fair"]).to_numpy()
    rows = np.arange(len(shares))
    seen = ratio > 0
    # The wide intervals of rare rows run off the edge, or they would hide all the others.
    left = min(ratio[seen].min(), high.min(), 0.7) / 1.3
    right = max(ratio.max(), 1.4) * 1.3
    ax.hlines(rows, np.maximum(low, left), high, color=OBSERVED)
    ax.plot(ratio[seen], rows[seen], "o", color=OBSERVED, label="observed, 95% interval")
    if not seen.all():
        edge = np.full(np.count_nonzero(~seen), left)
        ax.plot(edge, rows[~seen], "<", color=OBSERVED, clip_on=False, label="never seen")
    for end, mark, runs_off in ((left, "3", seen & (low < left)), (right, "4", high > right)):
        if runs_off.any():  # An empty line would count as reaching the figure's corner.
            ends = np.full(runs_off.sum(), end)
            ax.plot(ends, rows[runs_off], mark, color=OBSERVED, clip_on=False)
    ax.axvline(1, color=ink(ax), lw=1, label="fair deck")
    ax.set_xscale("log")
    ax.set_xlim(left, right)
    ax.xaxis.set_major_locator(LogLocator(subs=_ticks_in_a_decade(right / left), numticks=6))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}×"))
    name_ticks(ax.yaxis, rows, shares.index)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    return finish(ax, title, "how often, against a fair deck", str(shares.index.name))


def _ticks_in_a_decade(spread: float) -> tuple[float, ...]:
    """Return where to tick a log axis whose right end is `spread` times its left."""
    if spread < 12:
        return (1, 1.5, 2, 3, 5, 7)
    if spread < 500:
        return (1, 2, 5)
    return (1,)


def shares_by_seat(seats: pd.DataFrame, what: str, ax: Axes | None = None) -> Axes:
    """Draw each seat's ``share`` with its interval, ``low`` to ``high``, and the ``fair`` line."""
    ax = axes_or_new(ax)
    numbers = np.arange(1, len(seats) + 1)
    ax.vlines(numbers, seats["low"], seats["high"], color=OBSERVED)
    ax.plot(numbers, seats["share"], "o", color=OBSERVED, label="observed, 95% interval")
    ax.axhline(seats["fair"].iloc[0], color=ink(ax), lw=1, label="fair deck")
    ax.set_xticks(numbers)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return finish(ax, "Poker hands by seat", "seat (1 is dealt to first)", what)


def true_counts_by_rank(ax: Axes, table: pd.DataFrame, segment: int) -> Axes:
    """Draw each rank's ``value`` as a bar from the ``fair`` line, with its ``margin``."""
    fair = table["fair"].iloc[0]
    value, margin = table["value"].astype(float), table["margin"].astype(float)
    ax.bar(table.index, value - fair, bottom=fair, color=OBSERVED, label="mean, 95% interval")
    ax.vlines(table.index, value - margin, value + margin, color=ink(ax))
    ax.axhline(fair, color=ink(ax), lw=1, label="fair shuffle")
    # On a finer scale, mere noise would look like a gain.
    reach = 1.1 * np.fmax.reduce((value - fair).abs() + margin.fillna(0), initial=1)
    ax.set_ylim(fair - reach, fair + reach)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.set_xlim(0.4, len(table) + 0.6)
    ranks = f"{segment}-card segment, by the tracker's rank (1 is richest)"
    return finish(ax, "What a Hi-Lo tracker finds", ranks, "true count")


def categories_against_fair(
    shares: pd.DataFrame, title: str, ax: Axes | None = None, xlabel: str = "share of hands"
) -> Axes:
    """Draw each row's ``observed`` share as a bar, and its ``expected`` one as a mark."""
    ax = axes_or_new(ax)
    rows = np.arange(len(shares))
    ax.barh(rows, shares["observed"], color=OBSERVED, label="observed")
    ax.plot(
        shares["expected"],
        rows,
        "o",
        color=ink(ax),
        mec=paper(ax),
        clip_on=False,
        label="fair deck",
    )
    name_ticks(ax.yaxis, rows, [short_label(str(name), 40) for name in shares.index])
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    return finish(ax, title, xlabel, str(shares.index.name))

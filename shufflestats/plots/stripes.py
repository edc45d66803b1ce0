"""A deck's order as coloured stripes, step after step."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from shufflestats.core.arrays import Floats, Ints
from shufflestats.plots import row_label
from shufflestats.plots.style import FAIR, figure_of, finish, legend_below, short_label

_MOST_LABELLED_ROWS = 18
# From the Okabe-Ito palette. The suits are as in a four-colour deck.
_KIND_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
_SUIT_COLOURS = {"clubs": "#009E73", "diamonds": "#56B4E9", "hearts": "#D55E00"}
_OTHERS_COLOUR = "#C8C8C8"


def deck_stripes(
    ax: Axes,
    orders: pd.DataFrame,
    title: str = "One deck, step by step",
    kinds: Sequence[str] = (),
    kind_by_start: Sequence[int] = (),
    others: str = "",
    are_suits: bool = False,
) -> Axes:
    """Draw each order as a row of stripes, each card in the colour of where it started.

    Or colour it by its index among `kinds`, which is -1 for the `others`.
    """
    decks = orders.to_numpy()
    rows, n = decks.shape
    if kinds:
        colours = list(_KIND_COLOURS[: len(kinds)])
        if are_suits:
            colours = [_SUIT_COLOURS.get(suit, FAIR) for suit in kinds]
        indices = np.array(kind_by_start)
        image = _show(ax, indices[decks], -1, len(kinds) - 1)
        image.set_cmap(ListedColormap([_OTHERS_COLOUR, *colours]))
        entries = list(zip(kinds, colours, np.bincount(indices[indices >= 0]), strict=True))
        if (indices < 0).any():
            entries.append((others, _OTHERS_COLOUR, (indices < 0).sum()))
        handles = [
            Patch(color=colour, label=f" {short_label(name, 24)} ({cards:,})")
            for name, colour, cards in entries
        ]
        legend_below(ax, handles=handles)
    else:
        image = _show(ax, decks + 1.0, 1, n)
        bar = figure_of(ax).colorbar(image, ax=ax, label="where the card started")
        bar.set_ticks(np.unique([1, (n + 1) // 2, n]).tolist())
    ax.hlines(np.arange(rows - 1) + 0.5, 0.5, n + 0.5, color="white", lw=min(30 / rows, 4))
    shown = np.unique(np.linspace(rows - 1, 0, min(rows, _MOST_LABELLED_ROWS)).round().astype(int))
    labels = [short_label(row_label(orders.index[row]), 20) for row in shown]
    ax.set_yticks(shown, labels, parse_math=False)
    ax.tick_params(axis="y", length=0, labelsize="small" if rows > 12 else "medium")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.spines[:].set_visible(False)
    return finish(ax, short_label(title, 50), "position (1 is the top)", "step")


def _show(ax: Axes, values: Ints | Floats, least: int, most: int) -> AxesImage:
    """Draw whole numbers from `least` to `most` as colours, the first row on top."""
    rows, n = values.shape
    return ax.imshow(
        values,
        cmap="viridis",
        origin="upper",
        extent=(0.5, n + 0.5, rows - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
        vmin=least - 0.5,
        vmax=most + 0.5,
    )

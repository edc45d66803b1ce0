"""A deck's order as coloured stripes, step after step."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from shufflestats.core.arrays import Floats, Ints
from shufflestats.plots.colours import ink, paper, tint
from shufflestats.plots.stripe_rows import row_label
from shufflestats.plots.style import colour_key, finish, name_ticks, short_label

_MOST_LABELLED_ROWS = 18
# From the Okabe-Ito palette. The suits are as in a four-colour deck.
_KIND_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442")
_SUIT_COLOURS = {"clubs": "#009E73", "diamonds": "#56B4E9", "hearts": "#D55E00"}
_PLACE_COLOURS = colormaps["viridis"].resampled(104)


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

    Given `kinds`, colour each card by its kind instead. `kind_by_start` has each card's index
    in `kinds`, or -1 for a grey card, which the legend calls `others`.
    """
    decks = orders.to_numpy()
    rows, n = decks.shape
    if kinds:
        colours = list(_KIND_COLOURS[: len(kinds)])
        if are_suits:
            colours = [_SUIT_COLOURS.get(suit, ink(ax)) for suit in kinds]
        grey = tint(ax, 0.25)
        indices = np.array(kind_by_start)
        image = _show(ax, indices[decks], -1, len(kinds) - 1)
        image.set_cmap(ListedColormap([grey, *colours]))
        entries = list(zip(kinds, colours, np.bincount(indices[indices >= 0]), strict=True))
        if (indices < 0).any():
            entries.append((others, grey, (indices < 0).sum()))
        for name, colour, cards in entries:  # These have no size, and are only for the legend.
            label = f" {short_label(name, 24)} ({cards:,})"
            ax.add_artist(Rectangle((1, 0), 0, 0, color=colour, lw=0, label=label))
    else:
        image = _show(ax, decks + 1.0, 1, n)
        ticks = {float(place): str(place) for place in (1, (n + 1) // 2, n)}
        colour_key(ax, image, ticks, "where the card started")
    ax.hlines(np.arange(rows - 1) + 0.5, 0.5, n + 0.5, color=paper(ax), lw=min(30 / rows, 4))
    shown = np.unique(np.linspace(rows - 1, 0, min(rows, _MOST_LABELLED_ROWS)).round().astype(int))
    labels = [short_label(row_label(orders.index[row]), 20) for row in shown]
    ax.tick_params(axis="y", length=0, labelsize="small" if rows > 12 else "medium")
    name_ticks(ax.yaxis, shown, labels)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    ax.spines[:].set_visible(False)
    return finish(ax, short_label(title, 50), "position (1 is the top)", "step")


def _show(ax: Axes, values: Ints | Floats, least: int, most: int) -> AxesImage:
    """Draw whole numbers from `least` to `most` as colours, the first row on top."""
    rows, n = values.shape
    return ax.imshow(
        values,
        cmap=_PLACE_COLOURS,
        origin="upper",
        extent=(0.5, n + 0.5, rows - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
        vmin=least - 0.5,
        vmax=most + 0.5,
    )

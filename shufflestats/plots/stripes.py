"""A deck's order as coloured stripes, step after step."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from shufflestats.core.arrays import Ints
from shufflestats.plots.style import axes_or_new, figure_of, finish, short_label

_MOST_LABELLED_ROWS = 18


def deck_stripes(decks: Ints, labels: Sequence[str], title: str, ax: Axes | None = None) -> Axes:
    """Draw each deck as a row of stripes, each card in the colour of where it started."""
    ax = axes_or_new(ax)
    rows, n = decks.shape
    image = ax.imshow(
        decks + 1.0,
        cmap="viridis",
        extent=(0.5, n + 0.5, rows - 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
        vmin=0.5,
        vmax=n + 0.5,
    )
    ax.hlines(np.arange(rows - 1) + 0.5, 0.5, n + 0.5, color="white", lw=min(30 / rows, 4))
    shown = np.unique(np.linspace(rows - 1, 0, min(rows, _MOST_LABELLED_ROWS)).round().astype(int))
    ax.set_yticks(shown, [short_label(labels[row], 20) for row in shown], parse_math=False)
    ax.tick_params(axis="y", length=0, labelsize="small" if rows > 12 else "medium")
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    bar = figure_of(ax).colorbar(image, ax=ax, label="where the card started")
    bar.set_ticks(np.unique([1, (n + 1) // 2, n]).tolist())
    ax.spines[:].set_visible(False)
    return finish(ax, short_label(title, 50), "position (1 is the top)", "step")

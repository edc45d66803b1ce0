"""One look for every plot. Nothing here touches matplotlib's global settings."""

import math
import textwrap
from collections.abc import Sequence
from typing import cast

import matplotlib.pyplot as plt
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
OBSERVED = "#0072B2"
SECOND = "#E69F00"
SERIES = (OBSERVED, SECOND, "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#777777")
FAIR = "#222222"
BAND = "#D9D9D9"

FIGURE_INCHES = (6.4, 4.2)
_PANEL_WIDTH = 5.4
_TITLE_LETTERS_PER_INCH = 10


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=FIGURE_INCHES, layout="constrained")
    return ax


def panel_grid(count: int, title: str, height: float) -> list[Axes]:
    """Return `count` axes on a new figure, in rows `height` inches high."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(_PANEL_WIDTH * columns, height * rows + 0.4), layout="constrained")
    headline(figure, title)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def headline(figure: Figure, title: str) -> None:
    """Give a figure a title that fits it, and is never read as mathematics."""
    letters = int(figure.get_figwidth() * _TITLE_LETTERS_PER_INCH)
    figure.suptitle(
        textwrap.fill(title, letters, max_lines=2, placeholder=" ..."), parse_math=False
    )


def figure_of(ax: Axes) -> Figure:
    """Return the figure that `ax` is on."""
    return cast(Figure, ax.figure)


def finish(ax: Axes, title: str, xlabel: str, ylabel: str) -> Axes:
    """Label the axes, and take away the frame's top and right."""
    ax.set_title(title, loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend_below(ax: Axes, columns: int = 4, handles: Sequence[Artist] | None = None) -> None:
    """Put the legend in a row under the axis label, where it can hide no data."""
    under_label = ax.transAxes + ScaledTranslation(0, -0.45, figure_of(ax).dpi_scale_trans)
    legend = ax.legend(
        handles=handles,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=under_label,
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1,
        handlelength=1.5,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)


def short_label(text: str, letters: int = 32) -> str:
    """Return a user's text cut to fit beside an axis."""
    return text if len(text) <= letters else f"{text[: letters - 3]}..."

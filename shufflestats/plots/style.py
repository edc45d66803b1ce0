"""Figures, titles, ticks, colorbars and fonts, shared by all plots. No rcParams are changed."""

import math
import textwrap
from collections.abc import Iterable, Mapping

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import same_color
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, FixedLocator
from matplotlib.transforms import BboxTransformTo, ScaledTranslation, blended_transform_factory
from numpy.typing import ArrayLike
from wcwidth import wcswidth

from shufflestats.plots.colours import ink, margin_ink, margin_paper, shows_on
from shufflestats.plots.fonts import lettering, make_legible, warn_of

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
    """Give a figure a title of at most two lines, as plain text and not mathtext."""
    letters = int(figure.get_figwidth() * _TITLE_LETTERS_PER_INCH * _narrowness(title))
    lines = textwrap.fill(title, letters, max_lines=2, placeholder=" ...")
    warn_of(make_legible(figure.suptitle(lines, parse_math=False)))


def finish(ax: Axes, title: str, xlabel: str, ylabel: str) -> Axes:
    """Set the title and axis labels, and hide the top and right spines."""
    # A given height saves matplotlib a search for one, which costs a quarter of the drawing.
    ax.set_title(title, loc="left", y=1, fontsize="medium", fontweight="bold", parse_math=False)
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def name_ticks(axis: Axis, places: ArrayLike, names: Iterable[object]) -> None:
    """Put ticks at these places, and label them with plain text, not mathtext."""
    axis.set_major_locator(FixedLocator(np.asarray(places).tolist()))
    axis.set_major_formatter(FixedFormatter([str(name) for name in names]))
    for tick in axis.get_major_ticks():
        tick.label1.set_parse_math(False)


def colour_key(ax: Axes, image: AxesImage, ticks: Mapping[float, str], label: str) -> None:
    """Draw a colorbar to the right of the axes, with `ticks` named by value."""
    # As an inset, it follows the axes and leaves the user's grid as it is.
    inches_beyond = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, BboxTransformTo(ax.bbox))
    beside = blended_transform_factory(inches_beyond, ax.transAxes)
    bar = ax.figure.colorbar(image, cax=ax.inset_axes((0.12, 0, 0.14, 1), transform=beside))
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.minorticks_off()
    bar.set_label(label, color=margin_ink(ax), size="small")
    bar.ax.tick_params(colors=margin_ink(ax), labelsize="small")


def choose_fonts(ax: Axes) -> frozenset[str]:
    """Pick installed fonts for the axes' text, and return the letters that no font has."""
    texts = [*titles_of(ax), ax.xaxis.label, ax.yaxis.label, *ax.texts]
    missing = frozenset[str]().union(*map(make_legible, texts))
    for axis in (ax.xaxis, ax.yaxis):
        names = axis.get_major_formatter()
        if isinstance(names, FixedFormatter):
            font = tick_label(axis).get_fontproperties()
            found = lettering("".join(names.seq), font)
            names.seq = list(map(found.legible, names.seq))
            if found.font is not font:
                axis.set_tick_params(labelfontfamily=found.font.get_family())
            missing |= found.missing
    return missing


def ensure_contrast(ax: Axes) -> None:
    """Recolour the labels and legend where they would not show, as on a figure made dark."""
    paper = margin_paper(ax)
    readable = margin_ink(ax)
    for text in (*titles_of(ax), ax.xaxis.label, ax.yaxis.label):
        if not shows_on(text.get_color(), paper):
            text.set_color(readable)
    for axis, side in ((ax.xaxis, "bottom"), (ax.yaxis, "left")):
        if not shows_on(tick_label(axis).get_color(), paper):
            axis.set_tick_params(which="both", colors=readable)
            ax.spines[side].set_edgecolor(readable)
    if (legend := ax.get_legend()) is not None:
        for line in legend.get_lines():
            if same_color(line.get_color(), ink(ax)):
                line.set_color(readable)


def titles_of(ax: Axes) -> list[Text]:
    """Return the titles that have words. ``ax.title`` is only the one in the centre."""
    texts = [child for child in ax.get_children() if isinstance(child, Text)]
    notes = set(ax.texts)
    return [text for text in texts if text.get_text() and text not in notes]


def tick_label(axis: Axis) -> Text:
    """Return an axis's first tick label, whose font and colour the others share."""
    return axis.get_major_ticks(1)[0].label1


def short_label(text: str, letters: int = 32) -> str:
    """Return a user's text cut to fit beside an axis. A wide letter, as in Chinese, counts two."""
    most = int(letters * _narrowness(text))
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _narrowness(text: str) -> float:
    """Return a text's letters per column of width: 1 for Latin, and 0.5 for Chinese."""
    return len(text) / max(wcswidth(text), len(text)) if text else 1

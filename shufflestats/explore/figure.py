"""The explorer's picture: a row of panels for each routine, and their distances below.

Each panel is a figure of its own, of which pyplot knows nothing. That is quicker than solving one
layout for them all, and a panel's labels cannot push the others about as the slider moves.
"""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from numpy.typing import NDArray
from PIL import Image

from shufflestats.core.exhibits import Picture, pictures_among
from shufflestats.explore.series import Series
from shufflestats.plots.fonts import make_legible
from shufflestats.plots.kinds import draw_kind
from shufflestats.plots.style import short_label
from shufflestats.result import Result, presenter_of

_DOTS_PER_INCH = 88
# In inches. Three panels or four fill the width in whole pixels.
_WIDTH = 15
_HEADING_HEIGHT = 0.375
_PANEL_HEIGHT = 3
_DISTANCE_HEIGHT = 2.5
# A narrow log axis that spans more than this has room to label only powers of ten.
_WIDEST_FINELY_TICKED = 50


def rows_of_figures(routines: Sequence[Series], repeats: int) -> list[list[Figure]]:
    """Draw some routines after so many repeats. The distances wait until all are measured."""
    rows = []
    for series in routines:
        stripes = _main_picture(series.stripes[repeats]).with_options(title="One deck, by steps")
        pictures = [stripes, *map(_main_picture, series.analyses[repeats].values())]
        width = _WIDTH / len(pictures)
        rows.append([_heading(str(series.routine * repeats))])
        rows.append([_panel([picture], width, _PANEL_HEIGHT) for picture in pictures])
    curves = [_main_picture(series.curve) for series in routines if series.curve is not None]
    if len(curves) == len(routines):
        curves[-1] = curves[-1].with_options(mark=(repeats, "shown above"))
        rows.append([_panel(curves, _WIDTH, _DISTANCE_HEIGHT)])
    return rows


def _main_picture(result: Result) -> Picture:
    pictures = pictures_among(presenter_of(result).exhibits())
    return min(pictures, key=lambda picture: picture.is_minor)


def _blank(width: float, height: float) -> Figure:
    figure = Figure((width, height), _DOTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def _heading(words: str) -> Figure:
    figure = _blank(_WIDTH, _HEADING_HEIGHT)
    make_legible(figure.text(0.003, 0.25, short_label(words, 100), size=15, parse_math=False))
    return figure


def _panel(pictures: Sequence[Picture], width: float, height: float) -> Figure:
    """Return a figure with some pictures on the same axes."""
    figure = _blank(width, height)
    ax = figure.add_subplot()
    for picture in pictures:
        draw_kind(ax, picture.kind, [table.frame for table in picture.tables], picture.options)
    left, right = ax.get_xlim()
    if ax.get_xscale() == "log" and right / left > _WIDEST_FINELY_TICKED:
        ax.xaxis.set_major_locator(LogLocator(numticks=4))
    ax.tick_params(axis="x", labelsize="small")
    return figure


def as_png(rows: Sequence[Sequence[Figure]]) -> bytes:
    """Return rows of figures as the bytes of one PNG file."""
    pixels = np.vstack([np.hstack([_pixels(figure) for figure in row]) for row in rows])
    file = io.BytesIO()
    Image.fromarray(pixels).convert("RGB").save(file, "png")
    return file.getvalue()


def _pixels(figure: Figure) -> NDArray[np.uint8]:
    figure.patch.set_alpha(1)  # On a transparent style, the page's colour could hide the words.
    canvas: Any = figure.canvas
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())

"""A picture as a small PNG file, for a report or a notebook. It opens no figure of pyplot's."""

import io
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shufflestats.plots.kinds import KINDS, draw_kind
from shufflestats.plots.palette import paletted

_WIDTH_INCHES = 4.8
_HEIGHT_INCHES = 3.6
_DOTS_PER_INCH = 125
_INCHES_PER_ROW = 0.22
# Matplotlib has one set of settings for all threads, so they take turns to replace it.
_ONE_AT_A_TIME = threading.RLock()


def png_of(kind: str, frames: Sequence[pd.DataFrame], options: Mapping[str, Any]) -> bytes:
    """Return some tables as a kind of picture, in matplotlib's default style."""
    with default_style():
        return encoded(figure_of(kind, frames, options))


@contextmanager
def default_style() -> Iterator[None]:
    """Use matplotlib's default settings, and put the user's back afterwards."""
    with _ONE_AT_A_TIME, plt.rc_context():
        plt.style.use("default")
        yield


def figure_of(kind: str, frames: Sequence[pd.DataFrame], options: Mapping[str, Any]) -> Figure:
    """Return a new figure with one picture on it."""
    size = _WIDTH_INCHES, _HEIGHT_INCHES
    if KINDS[kind].grows_with_rows:
        size = 1.2 * _WIDTH_INCHES, 1.3 + _INCHES_PER_ROW * min(max(len(frames[0]), 4), 150)
    figure = Figure(size, _DOTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(figure)
    # A letter that no font has needs no warning: the page has the same words as text.
    draw_kind(figure.add_subplot(), kind, frames, options)
    return figure


def encoded(figure: Figure) -> bytes:
    """Draw a figure from `figure_of`, and return it as a PNG."""
    canvas: Any = figure.canvas
    canvas.draw()
    file = io.BytesIO()
    paletted(np.asarray(canvas.buffer_rgba())).save(file, "png")
    return file.getvalue()

"""A report's pictures as PNG files.

Most are drawn from the stored tables. One that a user's own code drew is stored as it came out,
so that the report can be written again without that code.
"""

import base64
import io
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shufflestats.core.exhibits import CUSTOM, Picture
from shufflestats.plots.kinds import KINDS, draw_kind
from shufflestats.plots.palette import paletted
from shufflestats.report.stored import PNG, stored_png

_WIDTH_INCHES = 4.8
_HEIGHT_INCHES = 3.6
_DOTS_PER_INCH = 125
_INCHES_PER_ROW = 0.22
# Matplotlib has one set of settings for all threads, so reports take turns to replace it.
_ONE_AT_A_TIME = threading.RLock()


class BlankPictureError(Exception):
    """A user's ``plot`` drew nothing on the axes that it was given."""


def png_of(picture: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Return a stored picture as a PNG file."""
    if picture["kind"] == PNG:
        return stored_png(picture["options"])
    frames = [tables[name] for name in picture["tables"]]
    kind = picture["kind"]
    with _default_style():
        figure = Figure(_inches(kind, frames), _DOTS_PER_INCH, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        # A letter that no font has needs no warning: the page has the same words as text.
        draw_kind(figure.add_subplot(), kind, frames, picture["options"])
        return _png(canvas)


def frozen(picture: Picture) -> Picture:
    """Run the user's code that draws a picture, and return a picture that holds the image."""
    with _default_style(), _scratch_pyplot():
        figure = Figure((_WIDTH_INCHES, _HEIGHT_INCHES), _DOTS_PER_INCH, layout="constrained")
        canvas = FigureCanvasAgg(figure)
        draw_kind(figure.add_subplot(), CUSTOM, [], picture.options)
        if all(map(_is_blank, figure.axes)):
            raise BlankPictureError
        png = _png(canvas)
    options = {"base64": base64.b64encode(png).decode()}
    stored_png(options)  # What could not be loaded must not be stored.
    return Picture(PNG, picture.caption, [], options)


@contextmanager
def _default_style() -> Iterator[None]:
    """Use matplotlib's default settings, and put the user's back afterwards."""
    with _ONE_AT_A_TIME, plt.rc_context():
        plt.style.use("default")
        yield


@contextmanager
def _scratch_pyplot() -> Iterator[None]:
    """Keep stray calls of pyplot off the user's open figures, and close any that they open."""
    before = set(plt.get_fignums())
    current = plt.gcf() if before else None
    try:
        if before:
            with plt.ioff():  # No window must open.
                plt.figure()
        yield
    finally:
        for number in set(plt.get_fignums()) - before:
            plt.close(number)
        if current is not None and before <= set(plt.get_fignums()):
            plt.figure(current)


def _is_blank(ax: Axes) -> bool:
    return not (ax.has_data() or ax.texts or ax.tables or ax.artists or ax.child_axes)


def _png(canvas: Any) -> bytes:
    """Draw a figure, and return it as a small PNG."""
    canvas.draw()
    file = io.BytesIO()
    paletted(np.asarray(canvas.buffer_rgba())).save(file, "png")
    return file.getvalue()


def _inches(kind: str, frames: Sequence[pd.DataFrame]) -> tuple[float, float]:
    """Return a picture's width and height."""
    if not KINDS[kind].grows_with_rows:
        return _WIDTH_INCHES, _HEIGHT_INCHES
    rows = min(max(len(frames[0]), 4), 150)
    return 1.2 * _WIDTH_INCHES, 1.3 + _INCHES_PER_ROW * rows

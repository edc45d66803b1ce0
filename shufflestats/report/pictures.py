"""A report's pictures as PNG files.

Most are drawn from the stored tables. One that a user's own code drew is stored as it came out,
so that the report can be written again without that code.
"""

import base64
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from shufflestats.core.exhibits import CUSTOM, Picture
from shufflestats.plots import png
from shufflestats.report.stored import PNG, stored_png


class BlankPictureError(Exception):
    """A user's ``plot`` drew nothing on the axes that it was given."""


def png_of(picture: Mapping[str, Any], tables: Mapping[str, pd.DataFrame]) -> bytes:
    """Return a stored picture as a PNG file."""
    if picture["kind"] == PNG:
        return stored_png(picture["options"])
    frames = [tables[name] for name in picture["tables"]]
    return png.png_of(picture["kind"], frames, picture["options"])


def frozen(picture: Picture) -> Picture:
    """Run the user's code that draws a picture, and return a picture that holds the image."""
    with png.default_style(), _scratch_pyplot():
        figure = png.figure_of(CUSTOM, [], picture.options)
        if all(map(_is_blank, figure.axes)):
            raise BlankPictureError
        options = {"base64": base64.b64encode(png.encoded(figure)).decode()}
    stored_png(options)  # What could not be loaded must not be stored.
    return Picture(PNG, picture.caption, [], options)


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

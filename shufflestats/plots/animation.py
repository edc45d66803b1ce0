"""The stripes in motion: each row is made by the cards of the row above sliding into place."""

import io
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from PIL import Image

from shufflestats.core.arrays import Floats, Ints
from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.exhibits import Picture
from shufflestats.core.writing import check_writable, whole_file
from shufflestats.plots import draw
from shufflestats.plots.palette import paletted
from shufflestats.plots.style import FIGURE_INCHES

_DOTS_PER_INCH = 100
# A long routine gets fewer frames a step, which keeps it short and its file small.
_MOST_FRAMES = 100
_MOST_FRAMES_A_STEP = 12
_MILLISECONDS_MOVING = 60
_MILLISECONDS_AT_A_STEP = 500
_MILLISECONDS_AT_THE_END = 3000
_CORNERS = np.array([(-0.5, -0.4), (0.5, -0.4), (0.5, 0.4), (-0.5, 0.4)])


@dataclass(frozen=True, eq=False, repr=False)
class Animation:
    """A moving picture. A notebook plays it, also once saved, and `save` writes it as a GIF."""

    _frames: list[Image.Image]
    _milliseconds: list[int]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the animation to a file whose name ends in ``.gif``."""
        if not isinstance(path, str | os.PathLike):
            raise ShuffleStatsError(f"an animation is saved to a path, not to {shown(path)}")
        if Path(path).suffix.lower() != ".gif":
            raise ShuffleStatsError(
                f"an animation needs a name ending in .gif, not {shown(Path(path).name)}"
            )
        with whole_file(check_writable(Path(path))) as file:
            file.write(self._encoded("gif", self._frames))

    def _repr_png_(self) -> bytes:
        """Return an animated PNG. What cannot play one shows the last frame.

        Notebooks that are not trusted strip a GIF out of HTML, and nbconvert drops a bare one.
        """
        frames = [self._frames[-1], *self._frames]
        # Older versions of Pillow cannot animate with fewer bits a pixel.
        return self._encoded("png", frames, default_image=True, bits=8)

    def _encoded(self, kind: str, frames: list[Image.Image], **options: Any) -> bytes:
        file = io.BytesIO()
        frames[0].save(
            file,
            kind,
            save_all=True,
            append_images=frames[1:],
            duration=self._milliseconds,
            loop=0,
            **options,
        )
        return file.getvalue()

    def __repr__(self) -> str:
        return f"<Animation of {len(self._frames)} frames>"


def animated_stripes(picture: Picture) -> Animation:
    """Return a picture of stripes that fills in row by row. Its last row is there throughout."""
    figure = Figure(FIGURE_INCHES, _DOTS_PER_INCH, layout="constrained")
    canvas: Any = FigureCanvasAgg(figure)
    ax = draw(picture, figure.add_subplot())
    orders = picture.tables[0].frame.to_numpy()
    (image,) = ax.images
    values = np.asarray(image.get_array())
    colours = image.to_rgba(values)
    cards = PolyCollection([], linewidths=0, antialiaseds=False, animated=True)
    ax.add_collection(cards, autolim=False)
    canvas.draw()
    figure.set_layout_engine("none")
    # One palette for all frames keeps the file small.
    whole = paletted(np.asarray(canvas.buffer_rgba()))

    steps = len(orders) - 2
    frames_a_step = min(_MOST_FRAMES // max(steps, 1), _MOST_FRAMES_A_STEP)
    frames = []
    milliseconds = []
    for row in range(steps + 1):
        is_to_come = np.zeros(values.shape, dtype=bool)
        is_to_come[row + 1 : -1] = True
        image.set_data(np.ma.masked_array(values, is_to_come))
        canvas.draw()
        frames.append(paletted(np.asarray(canvas.buffer_rgba()), like=whole))
        if row == steps:
            milliseconds.append(_MILLISECONDS_AT_THE_END)
            break
        milliseconds.append(_MILLISECONDS_AT_A_STEP)
        background = canvas.copy_from_bbox(figure.bbox)
        cards.set_facecolor(colours[row + 1].tolist())
        for centres in _slide(orders, row, frames_a_step):
            canvas.restore_region(background)
            cards.set_verts(list(centres[:, None] + _CORNERS))
            ax.draw_artist(cards)
            frames.append(paletted(np.asarray(canvas.buffer_rgba()), like=whole))
            milliseconds.append(_MILLISECONDS_MOVING)
    return Animation(frames, milliseconds)


def _slide(orders: Ints, row: int, frames: int) -> Iterator[Floats]:
    """Yield where each card of the next row is, as it comes from its place in this `row`."""
    sources = np.argsort(orders[row])[orders[row + 1]]
    targets = np.arange(len(sources))
    for time in np.arange(1, frames) / frames:
        progress = (1 - np.cos(np.pi * time)) / 2
        across = 1 + sources + progress * (targets - sources)
        # The cards drop clear of their old row before they have gone far across.
        down = np.full(len(sources), row + min(3 * time, 1))
        yield np.column_stack([across, down])

"""The key to an image's colours."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage, BboxImage
from matplotlib.patches import Rectangle
from matplotlib.transforms import (
    Bbox,
    BboxTransformTo,
    ScaledTranslation,
    TransformedBbox,
    blended_transform_factory,
)

from shufflestats.plots.colours import margin_ink
from shufflestats.plots.style import Ruler

# In inches from the right edge of the axes.
_BAR_LEFT = 0.12
_BAR_RIGHT = 0.26
_GAP = 0.06


class Snapshot(Figure):
    """A figure that becomes pixels at once, so that no user can ever change it."""


def colour_key(ax: Axes, image: AxesImage, ticks: Mapping[float, str], label: str) -> None:
    """Draw the image's scale of colours to the right of the axes, with `ticks` named by value."""
    if isinstance(ax.figure, Snapshot):
        _quick_key(ax, image, ticks, label)
        return
    bar = ax.figure.colorbar(image, ax=ax, label=label)
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
    bar.minorticks_off()
    ink = margin_ink(ax)
    bar.ax.tick_params(colors=ink)
    bar.ax.yaxis.label.set_color(ink)


def _quick_key(ax: Axes, image: AxesImage, ticks: Mapping[float, str], label: str) -> None:
    """Draw a likeness of a colorbar. A real one costs as much to draw as a whole plot."""
    inches_across = ax.figure.dpi_scale_trans + ScaledTranslation(1, 0, BboxTransformTo(ax.bbox))
    beside = blended_transform_factory(inches_across, ax.transAxes)
    box = Bbox.from_extents(_BAR_LEFT, 0, _BAR_RIGHT, 1)
    colours = image.cmap(np.arange(image.cmap.N), bytes=True)
    bar = BboxImage(TransformedBbox(box, beside), interpolation="nearest", origin="lower")
    bar.set_data(colours[:, None])
    ink = margin_ink(ax)
    frame = Rectangle((box.x0, 0), box.width, 1, transform=beside, fill=False, lw=0.6, ec=ink)
    for artist in (bar, frame):
        artist.set_clip_on(False)
        ax.add_artist(artist)

    font = FontProperties(size="small")
    across = _BAR_RIGHT + _GAP
    heights = np.asarray(image.norm(np.array(list(ticks), dtype=float)))
    for height, name in zip(heights, ticks.values(), strict=True):
        ax.text(across, height, name, transform=beside, color=ink, va="center", font=font)
    across += max(map(Ruler(ax, font).width, ticks.values())) / ax.figure.dpi + _GAP
    ax.text(across, 0.5, label, transform=beside, color=ink, va="center", rotation=90, font=font)

"""The space that one plot may fill on its figure. Lengths are in pixels unless they say otherwise.

Our own figures use matplotlib's constrained layout. A user's figure may have no layout engine,
and giving it one would move their other axes, so there we shrink only the axes that we draw on.
"""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.gridspec import SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.transforms import Bbox

from shufflestats.core.arrays import Floats

_INCHES_CLEAR = 0.05
# What a neighbour is likely to need, whether or not it has been drawn yet.
_INCHES_FOR_A_TITLE = 0.5
_INCHES_FOR_LABELS = 0.85
_LEAST_SHARE = 0.2
# Text has a slightly different size when the figure is saved at another resolution.
_SLACK = 1.03


def space_for(ax: Axes) -> Bbox:
    """Return the part of the figure that the axes may fill, with their labels and legend."""
    dpi = ax.figure.dpi
    if (place := ax.get_subplotspec()) is not None and _has_engine(ax):
        # The engine has yet to run, and will give each plot about its share of the figure.
        grid = place.get_topmost_subplotspec().get_gridspec()
        bottoms, tops, lefts, rights = grid.get_grid_positions(ax.figure.figure)
        in_all = (np.sum(rights - lefts), np.sum(tops - bottoms))
        size = np.divide(place.get_position(ax.figure.figure).size, in_all) * ax.figure.bbox.size
        return Bbox.from_bounds(0, 0, *size).padded(-_INCHES_CLEAR * dpi)
    box = _position(ax)
    left, bottom, right, top = ax.figure.bbox.padded(-_INCHES_CLEAR * dpi).extents
    for neighbour in ax.figure.axes:
        other = _position(neighbour)
        if other.x1 <= box.x0 + 1:
            has_labels_here = str(neighbour.yaxis.get_label_position()) == "right"
            inches = _INCHES_FOR_LABELS if has_labels_here else _INCHES_CLEAR
            left = max(left, other.x1 + inches * dpi)
        if other.x0 >= box.x1 - 1:
            right = box.x1  # The gap is for the neighbour's labels.
        if other.y1 <= box.y0 + 1:
            bottom = max(bottom, min(box.y0, other.y1 + _INCHES_FOR_A_TITLE * dpi))
        if other.y0 >= box.y1 - 1:
            top = min(top, other.y0)
    for note in ax.figure.texts:  # Such as a footnote, or a label for a whole grid.
        if (extent := note.get_window_extent()).y1 <= box.y0:
            bottom = max(bottom, extent.y1)
    return Bbox.from_extents(left, bottom, right, top)


def expected_size(ax: Axes) -> tuple[float, float]:
    """Return the width and height that the axes will have once there is room for their labels."""
    margins = _margins(ax)
    if not _has_engine(ax):
        return _shrunk(ax, _position(ax), margins).size
    space = space_for(ax)
    if len(ax.get_shared_y_axes().get_siblings(ax)) > 1:  # They all make room for the rows' names.
        margins[0] *= space.width / ax.figure.bbox.width
    return _shrunk(ax, space, margins).size


def keep_inside(ax: Axes) -> None:
    """Shrink the axes so that their labels and legend fit, unless something else places them."""
    locator = ax.get_axes_locator()
    if not _has_engine(ax) and (locator is None or isinstance(locator, _Shrinker)):
        for _ in range(2):  # Smaller axes may get other ticks.
            ax.set_axes_locator(_Shrinker(ax, _SLACK * _margins(ax)))


class _Shrinker:
    """An axes locator. Unlike a new position, it follows later changes of size and spacing."""

    def __init__(self, ax: Axes, margins: Floats) -> None:
        self._ax = ax
        self._margins = margins

    def get_subplotspec(self) -> SubplotSpec | None:
        """Return the axes' place in their grid, which ``tight_layout`` asks of a locator."""
        return self._ax.get_subplotspec()

    def __call__(self, ax: Any, renderer: RendererBase) -> Bbox:
        given = _position(ax).get_points()
        corners = given.copy()
        # Axes that share a scale are read against each other, so they must stay in line.
        shared = ax.get_shared_x_axes().get_siblings(ax) + ax.get_shared_y_axes().get_siblings(ax)
        for other in set(shared) & {ax, *ax.figure.axes}:
            if other.get_axes_locator() is None:
                other.set_axes_locator(_Shrinker(other, np.zeros(4)))
            if isinstance(locator := other.get_axes_locator(), _Shrinker):
                in_line = np.isclose(_position(other).get_points(), given).all(axis=0)
                box = _shrunk(other, _position(other), locator._margins)
                corners[0, in_line] = np.maximum(corners[0], box.min)[in_line]
                corners[1, in_line] = np.minimum(corners[1], box.max)[in_line]
        return Bbox(corners).transformed(ax.figure.transSubfigure.inverted())


def _margins(ax: Axes) -> Floats:
    """Return how many inches the labels reach beyond the left, bottom, right and top edges."""
    whole = ax.get_tightbbox(for_layout_only=True) or ax.bbox
    return np.abs(np.subtract(whole.extents, ax.bbox.extents)) / ax.figure.dpi


def _shrunk(ax: Axes, box: Bbox, margins: Floats) -> Bbox:
    """Return the part of `box` that leaves room for `margins`, but never a mere sliver."""
    space = space_for(ax)
    least = _LEAST_SHARE * np.array(box.size)
    high = np.clip(space.max - margins[2:] * ax.figure.dpi, box.min + least, box.max)
    low = np.clip(space.min + margins[:2] * ax.figure.dpi, box.min, high - least)
    return Bbox([low, high])


def _position(ax: Axes) -> Bbox:
    """Return where the user or the grid put the axes, before any shrinking."""
    return ax.get_position(original=True).transformed(ax.figure.transSubfigure)


def _has_engine(ax: Axes) -> bool:
    """Tell whether a layout engine places the axes, as it does only those of a grid."""
    engine = ax.figure.figure.get_layout_engine()
    is_in_grid = ax.get_subplotspec() is not None and ax.get_in_layout()
    return is_in_grid and isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine)

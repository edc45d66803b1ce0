"""Room round the axes for their labels and legend, found without drawing. Lengths are pixels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.gridspec import SubplotSpec
from matplotlib.layout_engine import ConstrainedLayoutEngine, TightLayoutEngine
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, Bbox

from shufflestats.plots.ticks import label_extents, pin_ticks

_POINTS_CLEAR = 3
# So much of a marker on the edge of the axes lies outside them.
_POINTS_OF_A_MARKER = 3
# So much of a gap is left to the neighbour below, and to that on the right.
_POINTS_FOR_A_TITLE = 36
_POINTS_FOR_LABELS = 60
_LEAST_SHARE = 0.2
_MOST_ROUNDS = 8
_USUAL_BOX = (0.17, 0.27, 0.78, 0.65)


class Margins(NamedTuple):
    """How far something reaches beyond each side of the axes."""

    left: float
    bottom: float
    right: float
    top: float


def pixels(ax: Axes, points: float) -> float:
    """Return a length in points as pixels."""
    return points * ax.figure.dpi / 72


def tick_margins(ax: Axes, renderer: RendererBase | None = None) -> Margins:
    """Return how far the ticks' labels reach."""
    return _beyond(ax, [*label_extents(ax.xaxis, renderer), *label_extents(ax.yaxis, renderer)])


def with_labels(ax: Axes, ticks: Margins, renderer: RendererBase | None = None) -> Margins:
    """Return the margins of the ticks, widened for the axis labels and the title."""
    sides = ticks._asdict()
    for axis in (ax.xaxis, ax.yaxis):
        if axis.label.get_text():
            extent = axis.label.get_window_extent(renderer)
            depth = extent.height if axis is ax.xaxis else extent.width
            sides[axis.get_label_position()] += pixels(ax, axis.labelpad) + depth
    sides["right"] = max(sides["right"], pixels(ax, _POINTS_OF_A_MARKER))
    titles = [title.get_window_extent(renderer) for title in titles_of(ax)]
    sides["top"] = max(sides["top"], _beyond(ax, titles).top)
    return Margins(**sides)


def titles_of(ax: Axes) -> list[Text]:
    """Return the titles that have words. Matplotlib names only the one in the centre."""
    texts = [child for child in ax.get_children() if isinstance(child, Text)]
    notes = set(ax.texts)
    return [text for text in texts if text.get_text() and text not in notes]


def room(ax: Axes) -> Bbox:
    """Return the part of the figure that the axes may fill, with all their labels."""
    place = ax.get_subplotspec()
    if place is None or not _has_engine(ax):
        return _cell(ax)
    # The engine has yet to run, and will give each axes about its share of the figure.
    grid = place.get_topmost_subplotspec().get_gridspec()
    bottoms, tops, lefts, rights = grid.get_grid_positions(ax.figure.figure)
    box = place.get_position(ax.figure.figure).transformed(ax.figure.transSubfigure)
    size = (box.width / np.sum(rights - lefts), box.height / np.sum(tops - bottoms))
    return Bbox.from_bounds(0, 0, *size).padded(-pixels(ax, _POINTS_CLEAR))


def plot_size(ax: Axes, margins: Margins) -> tuple[float, float]:
    """Return the width and height that the axes will have, once they leave these margins."""
    cell = room(ax)
    if _has_engine(ax) and _sharing_a_scale(ax):  # Then all of them make room for the names.
        margins = margins._replace(left=margins.left * cell.width / ax.figure.bbox.width)
    box = _inside(cell, margins, cell if _has_engine(ax) else _given_box(ax))
    return box.width, box.height


def keep_inside(ax: Axes) -> None:
    """Have the axes shrink, whenever they are drawn, so that all their labels fit their cell.

    Axes that a layout engine or another locator places are left to that.
    """
    if not _has_engine(ax) and ax.get_axes_locator() is None:
        ax.set_axes_locator(_Shrinker(ax))


def lone_axes(figure: Figure) -> Axes:
    """Return axes that may take up a whole figure, for `fill_figure` to finish."""
    ax = figure.add_axes((0, 0, 1, 1))
    ax.apply_aspect(Bbox.from_bounds(*_USUAL_BOX))  # Their size decides how many ticks they get.
    return ax


def fill_figure(ax: Axes) -> None:
    """Make the axes as large as their labels allow, on a figure that will not change again.

    Ticks and labels are pinned too, since matplotlib would work each out several times a drawing.
    """
    ticks = tick_margins(ax)
    pin_ticks(ax.xaxis)
    pin_ticks(ax.yaxis)
    cell = _cell(ax)
    box = _fitted(ax, with_labels(ax, ticks), cell, cell, None)
    ax.set_position(box.transformed(ax.figure.transSubfigure.inverted()))
    down = ticks.bottom + pixels(ax, ax.xaxis.labelpad)
    across = ticks.left + pixels(ax, ax.yaxis.labelpad)
    ax.xaxis.set_label_coords(0.5, 0, ax.transAxes + Affine2D().translate(0, -down))
    ax.yaxis.set_label_coords(0, 0.5, ax.transAxes + Affine2D().translate(-across, 0))


class _Shrinker:
    """An axes locator. Unlike a new position, it follows later changes of size and spacing."""

    def __init__(self, ax: Axes) -> None:
        self._ax = ax

    def get_subplotspec(self) -> SubplotSpec | None:
        """Return the axes' place in their grid, which ``tight_layout`` asks of a locator."""
        return self._ax.get_subplotspec()

    def __call__(self, ax: Any, renderer: RendererBase) -> Bbox:
        given = _given_box(ax)
        left, bottom, right, top = _shrunk(ax, renderer).extents
        # Axes that share a scale are read against each other, so they must stay in line.
        for other in _sharing_a_scale(ax):
            if other.get_axes_locator() is None:
                other.set_axes_locator(_Shrinker(other))
            is_in_column = np.allclose(_given_box(other).intervalx, given.intervalx)
            is_in_row = np.allclose(_given_box(other).intervaly, given.intervaly)
            if is_in_column or is_in_row:
                box = _shrunk(other, renderer)
            if is_in_column:
                left = max(left, box.x0)
                right = min(right, box.x1)
            if is_in_row:
                bottom = max(bottom, box.y0)
                top = min(top, box.y1)
        box = Bbox.from_extents(left, bottom, right, top)
        return box.transformed(ax.figure.transSubfigure.inverted())


def _sharing_a_scale(ax: Axes) -> list[Axes]:
    groups = (ax.get_shared_x_axes(), ax.get_shared_y_axes())
    others = [other for other in ax.figure.axes if other is not ax]
    return [other for other in others if any(group.joined(ax, other) for group in groups)]


def _shrunk(ax: Axes, renderer: RendererBase | None) -> Bbox:
    """Return the largest part of the axes' given box that keeps their labels in their cell."""
    before = ax.bbox.frozen()
    cell = _cell(ax)
    box = _given_box(ax)
    for _ in range(2):  # Smaller axes may get other ticks.
        _try_box(ax, box)
        labels = with_labels(ax, tick_margins(ax, renderer), renderer)
        tried = box
        box = _fitted(ax, labels, cell, box, renderer)
        if np.allclose(box.extents, tried.extents):
            break
    _try_box(ax, before)
    return box


def _fitted(
    ax: Axes, labels: Margins, cell: Bbox, box: Bbox, renderer: RendererBase | None
) -> Bbox:
    """Return `box`, cut down until the labels, the legend and any notes lie in the `cell`."""
    margins = labels
    if (legend := ax.get_legend()) is not None and legend.get_visible():
        below = _beyond(ax, [legend.get_window_extent(renderer)]).bottom
        margins = margins._replace(bottom=max(margins.bottom, below))
    box = _inside(cell, margins, box)
    # A note beside a point moves with it, so one round leaves a part of it outside.
    for _ in range(_MOST_ROUNDS if ax.texts else 0):
        _try_box(ax, box)
        notes = _beyond(ax, (note.get_window_extent(renderer) for note in ax.texts))
        smaller = _inside(cell, notes, box)
        if np.allclose(smaller.extents, box.extents, atol=1):
            break
        box = smaller
    return box


def _inside(cell: Bbox, margins: Margins, box: Bbox) -> Bbox:
    """Return the part of `box` that leaves the margins within `cell`, but never a mere sliver."""
    right = max(min(box.x1, cell.x1 - margins.right), box.x0 + _LEAST_SHARE * cell.width)
    top = max(min(box.y1, cell.y1 - margins.top), box.y0 + _LEAST_SHARE * cell.height)
    left = max(box.x0, min(cell.x0 + margins.left, right - _LEAST_SHARE * cell.width))
    bottom = max(box.y0, min(cell.y0 + margins.bottom, top - _LEAST_SHARE * cell.height))
    return Bbox.from_extents(left, bottom, min(right, box.x1), min(top, box.y1))


def _cell(ax: Axes) -> Bbox:
    """Return the axes' box, widened to the figure's edge on each side that has no neighbour.

    The gaps to its left and above count as its own, since its labels and title stand there. Of
    the other two it gets only what a neighbour is unlikely to need.
    """
    box = _given_box(ax)
    clear = pixels(ax, _POINTS_CLEAR)
    left, bottom, right, top = ax.figure.bbox.padded(-clear).extents
    for neighbour in ax.figure.axes:
        if neighbour is ax:
            continue
        other = _given_box(neighbour)
        if other.x1 <= box.x0 + 1:
            left = max(left, _right_edge(neighbour) + clear)
        if other.x0 >= box.x1 - 1:
            right = min(right, max(box.x1, other.x0 - pixels(ax, _POINTS_FOR_LABELS)))
        if other.y1 <= box.y0 + 1:
            bottom = max(bottom, min(box.y0, other.y1 + pixels(ax, _POINTS_FOR_A_TITLE)))
        if other.y0 >= box.y1 - 1:
            top = min(top, other.y0)
    for note in ax.figure.texts:  # Such as a footnote, or a label for a whole grid.
        if (extent := note.get_window_extent()).y1 <= box.y0:
            bottom = max(bottom, extent.y1)
    return Bbox.from_extents(left, bottom, right, top)


def _right_edge(ax: Axes) -> float:
    """Return where a neighbour ends, with any labels on its right, such as a colorbar has."""
    # A shrinker would ask after its own neighbours in turn.
    is_measurable = not isinstance(ax.get_axes_locator(), _Shrinker)
    has_labels_there = str(ax.yaxis.get_label_position()) == "right"
    whole = ax.get_tightbbox() if is_measurable and has_labels_there else None
    return float((whole or _given_box(ax)).x1)


def _given_box(ax: Axes) -> Bbox:
    return ax.get_position(original=True).transformed(ax.figure.transSubfigure)


def _try_box(ax: Axes, box: Bbox) -> None:
    """Move the axes until they are next drawn."""
    ax.apply_aspect(box.transformed(ax.figure.transSubfigure.inverted()))


def _has_engine(ax: Axes) -> bool:
    """Tell whether a layout engine places the axes, as it does only those of a grid."""
    engine = ax.figure.figure.get_layout_engine()
    is_in_grid = ax.get_subplotspec() is not None
    return is_in_grid and isinstance(engine, ConstrainedLayoutEngine | TightLayoutEngine)


def _beyond(ax: Axes, extents: Iterable[Bbox]) -> Margins:
    frame = ax.bbox.get_points()
    corners = np.concatenate([frame, *(extent.get_points() for extent in extents)])
    left, bottom = frame[0] - np.nanmin(corners, axis=0)
    right, top = np.nanmax(corners, axis=0) - frame[1]
    return Margins(left, bottom, right, top)

"""Ticks without their cost. Matplotlib builds five artists for each; here one tick does for all."""

from collections.abc import Iterable, Iterator

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axis import Axis, Tick
from matplotlib.backend_bases import RendererBase
from matplotlib.ticker import FixedFormatter, FixedLocator
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike


def name_ticks(axis: Axis, places: ArrayLike, names: Iterable[object]) -> None:
    """Put ticks at these places, with names that are never read as mathematics.

    Matplotlib's own call for this changes the warning filters for a moment, in every thread.
    """
    labels = [str(name) for name in names]
    axis.set_major_locator(FixedLocator(np.asarray(places).tolist()))
    axis.set_major_formatter(FixedFormatter(labels))
    if any("$" in label for label in labels):
        for tick in axis.get_major_ticks(len(labels)):
            tick.label1.set_parse_math(False)


def label_extents(axis: Axis, renderer: RendererBase | None) -> Iterator[Bbox]:
    """Yield the boxes of the labels that may reach the farthest."""
    if not (axis.axes.axison and axis.get_visible()):
        return
    ticks = _in_view(axis)
    if ticks and not isinstance(axis.get_major_formatter(), FixedFormatter):
        longest = max(ticks, key=lambda tick: len(tick[1]))  # Digits are all as wide.
        ticks = list({ticks[0], ticks[-1], longest})
    for tick in _posed(axis, ticks):
        for label in (tick.label1, tick.label2):
            if label.get_visible():
                yield label.get_window_extent(renderer)


def pin_ticks(axis: Axis) -> None:
    """Keep the ticks where they are now, and draw them cheaply if they are of the plain sort."""
    if not isinstance(axis.get_major_locator(), FixedLocator):
        axis.set_major_locator(FixedLocator([place for place, _ in _in_view(axis)]))
    ticks = _in_view(axis)
    if not (len(axis.get_minorticklocs()) or axis.get_major_formatter().get_offset()):
        axis.set_visible(False)
        axis.axes.add_artist(_PinnedAxis(axis, ticks))


class _PinnedAxis(Artist):
    """Draws an axis as matplotlib would, if its label has been given a place."""

    def __init__(self, axis: Axis, ticks: list[tuple[float, str]]) -> None:
        super().__init__()
        self._axis = axis
        self._ticks = ticks
        self.set_zorder(axis.get_zorder())

    def draw(self, renderer: RendererBase) -> None:
        for tick in _posed(self._axis, self._ticks):
            tick.draw(renderer)
        self._axis.label.draw(renderer)


def _in_view(axis: Axis) -> list[tuple[float, str]]:
    """Return the place and the label of each tick that shows."""
    low, high = sorted(axis.get_view_interval())
    places = axis.get_majorticklocs().tolist()
    labels = axis.get_major_formatter().format_ticks(places)
    return [
        (place, label)
        for place, label in zip(places, labels, strict=True)
        if low - 1e-10 * abs(low) <= place <= high + 1e-10 * abs(high)
    ]


def _posed(axis: Axis, ticks: Iterable[tuple[float, str]]) -> Iterator[Tick]:
    """Yield the axis's first tick as each of these. Matplotlib resets it before it is used."""
    tick = axis.majorTicks[0]
    for place, label in ticks:
        tick.update_position(place)
        tick.label1.set_text(label)
        tick.label2.set_text(label)
        yield tick

"""Tables in, matplotlib axes out. Nothing here computes a statistic.

Importing this package does not load matplotlib, so a result that is only printed never does.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from shufflestats.core.exhibits import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(picture: Picture, ax: Axes | None = None) -> Axes:
    """Draw a picture on `ax`, or on a new figure, and return the axes."""
    from shufflestats.plots.fonts import warn_of
    from shufflestats.plots.kinds import draw_kind
    from shufflestats.plots.space import keep_inside
    from shufflestats.plots.style import axes_or_new

    ax = axes_or_new(ax)
    frames = [table.frame for table in picture.tables]
    warn_of(draw_kind(ax, picture.kind, frames, picture.options))
    keep_inside(ax)
    return ax


def draw_panels(pictures: Sequence[Picture], title: str, height: float = 3.7) -> Axes:
    """Draw pictures in a grid on a new figure, `height` inches a row, and return the first axes."""
    from shufflestats.plots.style import panel_grid

    axes = panel_grid(len(pictures), title, height)
    for picture, ax in zip(pictures, axes, strict=True):
        draw(picture, ax)
    return axes[0]

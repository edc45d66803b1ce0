"""Colours that show on the axes at hand, whether light or dark.

They are chosen from the axes' own background, not from the style, which may since have changed.
"""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgba
from matplotlib.figure import FigureBase
from matplotlib.typing import ColorType

from shufflestats.core.arrays import Floats

# From the Okabe-Ito palette, which colour-blind readers can tell apart.
OBSERVED = "#0072B2"
SECOND = "#E69F00"
SERIES = (OBSERVED, SECOND, "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#777777")

_DARK_INK = "#222222"
_LIGHT_INK = "#EEEEEE"
_LUMA_WEIGHTS = (0.299, 0.587, 0.114)
_MORE_OPAQUE_ON_DARK = 0.22
_LEAST_CONTRAST = 0.3


def paper(ax: Axes) -> str:
    """Return the colour that lies behind the data."""
    if not (ax.axison and ax.get_frame_on()):
        return margin_paper(ax)
    return _over(ax.get_facecolor(), margin_paper(ax))


def margin_paper(ax: Axes) -> str:
    """Return the colour that lies behind the title, the labels and the legend."""
    # A transparent figure is taken to lie on whatever its own labels would show on.
    unseen = "white" if _luma(ax.xaxis.label.get_color()) < 0.5 else "black"
    part: FigureBase = ax.figure
    return _over(part.get_facecolor(), _over(ax.figure.figure.get_facecolor(), unseen))


def ink(ax: Axes) -> str:
    """Return the colour of the fair line, and of words among the data."""
    return _ink_on(paper(ax))


def margin_ink(ax: Axes) -> str:
    """Return the colour of words outside the axes."""
    return _ink_on(margin_paper(ax))


def tint(ax: Axes, strength: float) -> str:
    """Return the background with a share of ink in it, for a band or a grid."""
    return _over(to_rgba(ink(ax), strength), paper(ax))


def opacity(ax: Axes, on_white: float) -> float:
    """Return the opacity of a coloured band, which needs more to show on a dark background."""
    return on_white if ink(ax) == _DARK_INK else on_white + _MORE_OPAQUE_ON_DARK


def shows_on(colour: ColorType, background: ColorType) -> bool:
    """Tell whether words of a colour can be read on a background."""
    return abs(_luma(colour) - _luma(background)) >= _LEAST_CONTRAST


def _ink_on(background: ColorType) -> str:
    return _DARK_INK if _luma(background) > 0.5 else _LIGHT_INK


def _luma(colour: ColorType) -> float:
    return float(_rgb(colour) @ _LUMA_WEIGHTS)


def _rgb(colour: ColorType) -> Floats:
    return np.array(to_rgba(colour)[:3])


def _over(colour: ColorType, background: ColorType) -> str:
    """Return how a colour, which may be partly transparent, looks on a background."""
    alpha = to_rgba(colour)[3]
    red, green, blue = (alpha * _rgb(colour) + (1 - alpha) * _rgb(background)).clip(0, 1).tolist()
    return to_hex((red, green, blue))

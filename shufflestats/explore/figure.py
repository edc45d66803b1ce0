"""The explorer's picture: a row of panels for each routine, and their distances below.

The axes have fixed places. So they hold still as the slider moves, and no layout is solved.
"""

import io
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from shufflestats.core.exhibits import Picture, pictures_among
from shufflestats.core.result import Result
from shufflestats.explore.series import Series
from shufflestats.plots import draw
from shufflestats.plots.style import short_label

_DOTS_PER_INCH = 90
# In inches. Labels, colour bars and legends take up the room round the axes.
_WIDTH = 15.2
_ROW_HEIGHT = 3.6
_AXES_HEIGHT = 2.0
_ABOVE_AXES = 0.65
_DISTANCE_ROW_HEIGHT = 3.6
# The left edge and the width of the stripes, the map, the rising sequences and the hands.
_COLUMNS = ((1.9, 2.25), (5.1, 2.25), (8.85, 2.2), (12.5, 1.9))
_DISTANCE_COLUMN = (1.9, 12.5)


def panels(series: Series, repeats: int) -> list[Picture]:
    """Return a routine's stripes, position map, rising sequences and any hands."""
    stripes = _main_picture(series.stripes[repeats]).with_options(title="One deck, step by step")
    return [stripes, *map(_main_picture, series.analyses[repeats].values())]


def _main_picture(result: Result) -> Picture:
    pictures = pictures_among(result.declare_exhibits())
    return min(pictures, key=lambda picture: picture.is_minor)


def draw_figure(routines: Sequence[Series], repeats: int) -> Figure:
    """Draw some routines after so many repeats, on a figure that pyplot does not know of."""
    height = _ROW_HEIGHT * len(routines) + _DISTANCE_ROW_HEIGHT
    figure = Figure((_WIDTH, height), _DOTS_PER_INCH)
    figure.set_layout_engine("none")
    top = height
    for series in routines:
        name = short_label(str(series.routine * repeats), 100)
        figure.text(0.005, (top - 0.25) / height, name, size="x-large", parse_math=False)
        for picture, column in zip(panels(series, repeats), _COLUMNS, strict=False):
            ax = draw(picture, _add_axes(figure, column, top - _ABOVE_AXES))
            ax.tick_params(axis="x", labelsize="small")
        top -= _ROW_HEIGHT
    curves = [_main_picture(series.curve) for series in routines if series.curve is not None]
    if len(curves) == len(routines):
        curves[-1] = curves[-1].with_options(mark=(repeats, "shown above"))
        ax = _add_axes(figure, _DISTANCE_COLUMN, top - _ABOVE_AXES / 2)
        for curve in curves:
            draw(curve, ax)
    return figure


def _add_axes(figure: Figure, column: tuple[float, float], top: float) -> Axes:
    left, width = column
    height = figure.get_figheight()
    bottom = top - _AXES_HEIGHT
    return figure.add_axes((left / _WIDTH, bottom / height, width / _WIDTH, _AXES_HEIGHT / height))


def as_png(figure: Figure) -> bytes:
    """Return a figure as the bytes of a PNG file."""
    file = io.BytesIO()
    # Unlike savefig, this ignores a notebook's settings for saving, and draws only once.
    FigureCanvasAgg(figure).print_png(file)  # type: ignore[no-untyped-call]
    return file.getvalue()

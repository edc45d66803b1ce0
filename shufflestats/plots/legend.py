"""A legend under the axes, where it hides no data, in as many columns as there is room for."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import same_color
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from shufflestats.plots.colours import ink, margin_ink
from shufflestats.plots.fonts import lettering
from shufflestats.plots.margins import Margins, pixels, plot_size, room
from shufflestats.plots.style import Ruler

_MOST_COLUMNS = 4
# The legend's type gets smaller, down to the last of these, if it would take more of the height.
_SCALES = (1, 0.85, 0.72, 0.6)
_MOST_OF_THE_HEIGHT = 0.4
# In a grid, pictures that are drawn later may still narrow the axes.
_WIDEST_CENTRED = 0.8
# In units of the type's size.
_HANDLE = 1.5
_AFTER_HANDLE = 0.6
_BETWEEN_COLUMNS = 1
_BETWEEN_ROWS = 0.35
_ABOVE = 0.6
_LINE = 1.15


def legend_below(ax: Axes, margins: Margins) -> tuple[float, frozenset[str]]:
    """Put a legend of all that has a label under the `margins`.

    Return the height that it adds to them, and the letters that no font has.
    """
    handles, labels = ax.get_legend_handles_labels()
    if not labels:
        return 0, frozenset()
    found = lettering("".join(labels), FontProperties(size="small"))
    font = found.font
    labels = [found.legible(label.strip()) for label in labels]
    cell = room(ax)
    axes_width, _ = plot_size(ax, margins)
    # A legend that is wider than the axes runs on under the labels at their left.
    width = min(axes_width + margins.left, cell.width - margins.right)
    most_height = _MOST_OF_THE_HEIGHT * cell.height
    full_size = font.get_size_in_points()
    for scale in _SCALES:
        font.set_size(full_size * scale)
        em = pixels(ax, full_size * scale)
        ruler = Ruler(ax, font)
        entries = [ruler.wrapped(label, width - (_HANDLE + _AFTER_HANDLE) * em) for label in labels]
        widths = [ruler.width(entry) for entry in entries]
        columns = _most_columns(widths, width, em)
        if _height(entries, columns, em) <= most_height:
            break
    while len(entries) > 2 and _height(entries, columns, em) > most_height:
        kept = len(entries) - 2
        entries = [*entries[:kept], f"and {len(labels) - kept} more"]
        widths = [*widths[:kept], ruler.width(entries[-1])]
        handles = [*handles[:kept], Line2D([], [], linestyle="none")]
        columns = _most_columns(widths, width, em)

    is_centred = _width(widths, columns, em) <= _WIDEST_CENTRED * axes_width
    inches_down = (margins.bottom + _ABOVE * em) / ax.figure.dpi
    legend = ax.legend(
        handles,
        # An entry that began with an underscore would be left out.
        [f" {entry}" if entry.startswith("_") else entry for entry in entries],
        loc="upper center" if is_centred else "upper right",
        bbox_to_anchor=(0.5 if is_centred else 1, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -inches_down, ax.figure.dpi_scale_trans),
        ncols=columns,
        frameon=False,
        prop=font,
        labelcolor=margin_ink(ax),
        borderpad=0,
        borderaxespad=0,
        handlelength=_HANDLE,
        handletextpad=_AFTER_HANDLE,
        columnspacing=_BETWEEN_COLUMNS,
        labelspacing=_BETWEEN_ROWS,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    _ink_the_handles(ax)
    return _height(entries, columns, em), found.missing


def _ink_the_handles(ax: Axes) -> None:
    """Redraw the legend's inked lines in the margin's ink, where only one of the two is dark."""
    legend = ax.get_legend()
    assert legend is not None
    for line in legend.get_lines():
        if same_color(line.get_color(), ink(ax)):
            line.set_color(margin_ink(ax))


def _most_columns(widths: Sequence[float], width: float, em: float) -> int:
    """Return the fewest columns that give as few rows as will fit in `width`."""
    for most in range(_MOST_COLUMNS, 1, -1):
        columns = math.ceil(len(widths) / math.ceil(len(widths) / most))
        if _width(widths, columns, em) <= width:
            return columns
    return 1


def _width(widths: Sequence[float], columns: int, em: float) -> float:
    words = sum(column.max() for column in np.array_split(widths, columns))
    return float(
        words + em * (columns * (_HANDLE + _AFTER_HANDLE) + (columns - 1) * _BETWEEN_COLUMNS)
    )


def _height(entries: Sequence[str], columns: int, em: float) -> float:
    heights = [_LINE * (1 + entry.count("\n")) + _BETWEEN_ROWS for entry in entries]
    return em * float(_ABOVE + max(column.sum() for column in np.array_split(heights, columns)))

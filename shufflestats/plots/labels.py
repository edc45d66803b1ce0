"""A plot's words and legend, wrapped or made smaller where they are too long for its space."""

import math
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedFormatter
from matplotlib.transforms import offset_copy

from shufflestats.plots.colours import margin_ink
from shufflestats.plots.fonts import lettering
from shufflestats.plots.space import expected_size, space_for
from shufflestats.plots.style import tick_label, titles_of

# Shares of the plot's space: for the names of its rows, and for its legend.
_MOST_OF_THE_WIDTH = 0.4
_MOST_OF_THE_HEIGHT = 0.4
_LEAST_POINTS = 5
_SHORTEST_LINE = 10
_OUR_LEGEND = "shufflestats-legend"
_MOST_COLUMNS = 4
_LEGEND_SCALES = (1, 0.85, 0.72, 0.6)
# In units of the legend's font size.
_HANDLE = 1.5
_AFTER_HANDLE = 0.6
# In a grid, plots that are drawn later may still narrow the axes.
_WIDEST_CENTRED = 0.8


def fit_labels(ax: Axes) -> frozenset[str]:
    """Fit the words to the plot, add its legend, and return that legend's missing letters."""
    if (earlier := ax.get_legend()) is not None and earlier.get_gid() == _OUR_LEGEND:
        earlier.remove()  # It will be replaced, so it must not be measured.
    space = space_for(ax)
    names = ax.yaxis.get_major_formatter()
    rows = names.seq if isinstance(names, FixedFormatter) else []
    row_label = tick_label(ax.yaxis)
    if rows:
        widest = _width(ax, "\n".join(rows), row_label.get_fontproperties())
        _scale_row_names(ax, _MOST_OF_THE_WIDTH * space.width / max(widest, 1))
    width, height = expected_size(ax)
    _shrink_notes(ax, width)
    for text in (*titles_of(ax), ax.xaxis.label):
        text.set_text(_wrapped(ax, text.get_text(), text.get_fontproperties(), width))

    missing = _legend_below(ax, width, _MOST_OF_THE_HEIGHT * space.height)
    if ax.get_legend() is not None:
        _, height = expected_size(ax)
    label = ax.yaxis.label
    font = label.get_fontproperties()
    label.set_text(_wrapped(ax, label.get_text(), font, height + 3 * _em(ax, font)))
    if rows:
        _scale_row_names(ax, height / len(rows) / _em(ax, row_label.get_fontproperties()))
    return missing


def _legend_below(ax: Axes, axes_width: float, most_height: float) -> frozenset[str]:
    """Put a legend under the x label, where it hides no data. Return the letters that no font has.

    A legend that is too tall gets smaller type, and then loses its last entries.
    """
    handles, labels = ax.get_legend_handles_labels()
    if not labels:
        return frozenset()
    found = lettering("".join(labels), FontProperties(size="small"))
    labels = [found.legible(label.strip()) for label in labels]
    below = max(ax.bbox.y0 - (ax.xaxis.get_tightbbox() or ax.bbox).y0, 0)
    beside = max(ax.bbox.x0 - (ax.yaxis.get_tightbbox() or ax.bbox).x0, 0)
    for scale in _LEGEND_SCALES:
        font = found.font.copy()
        font.set_size(scale * font.get_size_in_points())
        # Small type takes a different width when the figure is saved at another resolution.
        width = (axes_width + beside) * (0.97 if scale == 1 else 0.88)
        legend = _legend_within(ax, handles, labels, font, width)
        if legend.get_window_extent().height <= most_height:
            break
    kept = len(labels)
    while kept > 1 and (height := legend.get_window_extent().height) > most_height:
        kept = max(min(kept - 1, int(kept * most_height / height)), 1)
        shown = [*labels[:kept], f"and {len(labels) - kept} more"]
        blank = Line2D([], [], linestyle="none")
        legend = _legend_within(ax, [*handles[:kept], blank], shown, font, width)

    # A wide legend runs on under the labels at the left.
    is_wide = legend.get_window_extent().width > _WIDEST_CENTRED * axes_width
    right = -beside / 2 if is_wide else 0
    up = -below - _em(ax, font) / 2
    anchor = offset_copy(ax.transAxes, ax.figure.figure, right / ax.figure.dpi, up / ax.figure.dpi)
    legend.set_bbox_to_anchor((0.5, 0), anchor)
    legend.set_gid(_OUR_LEGEND)
    return found.missing


def _legend_within(
    ax: Axes, handles: list[Any], labels: list[str], font: FontProperties, width: float
) -> Legend:
    """Give the axes a legend with as few rows as fit in `width`."""
    for_words = width - (_HANDLE + _AFTER_HANDLE) * _em(ax, font)
    entries = [_wrapped(ax, label, font, for_words) for label in labels]
    # Before matplotlib 3.10, an entry that began with an underscore would be left out.
    entries = [f" {entry}" if entry.startswith("_") else entry for entry in entries]
    for rows in sorted({math.ceil(len(labels) / most) for most in range(1, _MOST_COLUMNS + 1)}):
        legend = ax.legend(
            handles,
            entries,
            loc="upper center",
            ncols=math.ceil(len(labels) / rows),
            prop=font,
            labelcolor=margin_ink(ax),
            frameon=False,
            borderpad=0,
            borderaxespad=0,
            handlelength=_HANDLE,
            handletextpad=_AFTER_HANDLE,
            columnspacing=1,
            labelspacing=0.35,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        if legend.get_window_extent().width <= width:
            break
    return legend


def _shrink_notes(ax: Axes, width: float) -> None:
    """Set the words beside points in smaller type, if they would run out of axes this wide."""
    notes = [note for note in ax.texts if isinstance(note, Annotation)]
    notes = [note for note in notes if note.get_horizontalalignment() != "center"]
    scale = 1.0
    for note in notes:
        share = (ax.transData.transform(note.xy)[0] - ax.bbox.x0) / ax.bbox.width
        if note.get_horizontalalignment() == "left":
            share = 1 - share
        room = share * width - abs(note.xyann[0]) * ax.figure.dpi / 72
        scale = min(scale, room / max(note.get_window_extent().width, 1))
    for note in notes:
        note.set_fontsize(_scaled_points(note, scale))


def _scale_row_names(ax: Axes, scale: float) -> None:
    if scale < 1:
        ax.yaxis.set_tick_params(labelsize=_scaled_points(tick_label(ax.yaxis), scale))


def _scaled_points(text: Text, scale: float) -> float:
    """Return a text's font size times `scale`, but no smaller than can be read."""
    points = text.get_fontproperties().get_size_in_points()
    return max(points * scale, min(points, _LEAST_POINTS))


def _wrapped(ax: Axes, words: str, font: FontProperties, width: float) -> str:
    """Return the words in lines of at most `width` pixels, as far as lines can be broken."""
    lines = words
    letters = max(map(len, words.split("\n")))
    while letters > _SHORTEST_LINE and (found := _width(ax, lines, font)) > width:
        letters = max(min(letters - 1, int(letters * width / found)), _SHORTEST_LINE)
        lines = textwrap.fill(words, letters, break_on_hyphens=False)
    return lines


def _width(ax: Axes, words: str, font: FontProperties) -> float:
    """Return the width of the longest line, in pixels."""
    text = Text(text=words, fontproperties=font, parse_math=False, figure=ax.figure)
    return text.get_window_extent().width


def _em(ax: Axes, font: FontProperties) -> float:
    """Return a font's size in pixels."""
    return font.get_size_in_points() * ax.figure.dpi / 72

"""The last step of every picture: words that can be read, and a legend, in the room there is."""

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FixedFormatter

from shufflestats.plots.colours import margin_ink, margin_paper, shows_on
from shufflestats.plots.fonts import lettering, make_legible
from shufflestats.plots.legend import legend_below
from shufflestats.plots.margins import pixels, plot_size, room, tick_margins, titles_of, with_labels
from shufflestats.plots.style import Ruler

_MOST_OF_THE_WIDTH = 0.45
_LEAST_POINTS = 5


def arrange(ax: Axes) -> frozenset[str]:
    """Finish a picture, and return the letters in it that no installed font has."""
    missing = choose_fonts(ax)
    _lighten_or_darken(ax)
    ticks = tick_margins(ax)
    if ticks.left > (most := _MOST_OF_THE_WIDTH * room(ax).width):
        _limit_names(ax.yaxis, _points(ax.yaxis) * most / ticks.left)
        ticks = tick_margins(ax)
    margins = with_labels(ax, ticks)
    _fit_notes(ax, plot_size(ax, margins)[0])
    right = max([margins.right, *(text.get_window_extent().x1 - ax.bbox.x1 for text in ax.texts)])
    width, _ = plot_size(ax, margins._replace(right=right))
    for title in titles_of(ax):
        _wrap(ax, title, width + right)
    _wrap(ax, ax.xaxis.label, width + 2 * right)

    margins = with_labels(ax, ticks)._replace(right=right)
    legend_height, lacking = legend_below(ax, margins)
    _, height = plot_size(ax, margins._replace(bottom=margins.bottom + legend_height))
    _wrap(ax, ax.yaxis.label, height + 2 * margins.top)
    if isinstance(names := ax.yaxis.get_major_formatter(), FixedFormatter) and names.seq:
        _limit_names(ax.yaxis, height / len(names.seq) / pixels(ax, 1))
    return missing | lacking


def choose_fonts(ax: Axes) -> frozenset[str]:
    """Give the axes' words the fonts that they need, and return the letters that none has."""
    texts = [*titles_of(ax), ax.xaxis.label, ax.yaxis.label, *ax.texts]
    missing = frozenset[str]().union(*map(make_legible, texts))
    for axis in (ax.xaxis, ax.yaxis):
        names = axis.get_major_formatter()
        if isinstance(names, FixedFormatter):
            found = lettering("".join(names.seq), _first_label(axis).get_fontproperties())
            names.seq = list(map(found.legible, names.seq))
            if found.font is not _first_label(axis).get_fontproperties():
                axis.set_tick_params(labelfontfamily=found.font.get_family())
            missing |= found.missing
    return missing


def _lighten_or_darken(ax: Axes) -> None:
    """Recolour whatever would not show on the figure, as on one that was made dark by hand."""
    paper = margin_paper(ax)
    ink = margin_ink(ax)
    for text in (*titles_of(ax), ax.xaxis.label, ax.yaxis.label):
        if not shows_on(text.get_color(), paper):
            text.set_color(ink)
    for axis, side in ((ax.xaxis, "bottom"), (ax.yaxis, "left")):
        if not shows_on(_first_label(axis).get_color(), paper):
            axis.set_tick_params(which="both", colors=ink)
            ax.spines[side].set_edgecolor(ink)


def _fit_notes(ax: Axes, width: float) -> None:
    """Set the words beside points in smaller type, if they would run out of axes this wide."""
    notes = [note for note in ax.texts if isinstance(note, Annotation)]
    notes = [note for note in notes if note.get_horizontalalignment() != "center"]
    scale = 1.0
    for note in notes:
        share = (ax.transData.transform(note.xy)[0] - ax.bbox.x0) / ax.bbox.width
        if note.get_horizontalalignment() == "left":
            share = 1 - share
        space = share * width - pixels(ax, abs(note.xyann[0]))
        scale = min(scale, space / max(note.get_window_extent().width, 1))
    for note in notes:
        points = note.get_fontproperties().get_size_in_points()
        note.set_fontsize(max(points * scale, min(points, _LEAST_POINTS)))


def _first_label(axis: Axis) -> Text:
    """Return the tick label whose looks all the others copy."""
    return axis.majorTicks[0].label1


def _limit_names(axis: Axis, points: float) -> None:
    """Set the ticks' labels in type no larger than this, while they can still be read."""
    size = max(points, _LEAST_POINTS)
    if size < _points(axis):
        axis.set_tick_params(labelsize=size)


def _wrap(ax: Axes, text: Text, length: float) -> None:
    text.set_text(Ruler(ax, text.get_fontproperties()).wrapped(text.get_text(), length))


def _points(axis: Axis) -> float:
    return _first_label(axis).get_fontproperties().get_size_in_points()

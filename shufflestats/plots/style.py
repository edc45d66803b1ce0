"""One look for every plot. Nothing here touches matplotlib's global settings."""

import math
import textwrap

import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from wcwidth import wcswidth

from shufflestats.plots.fonts import make_legible, warn_of

FIGURE_INCHES = (6.4, 4.2)
_SHORTEST_LINE = 10
_PANEL_WIDTH = 5.4
_TITLE_LETTERS_PER_INCH = 10


def axes_or_new(ax: Axes | None) -> Axes:
    """Return `ax`, or the axes of a new figure."""
    if ax is None:
        _, ax = plt.subplots(figsize=FIGURE_INCHES, layout="constrained")
    return ax


def panel_grid(count: int, title: str, height: float) -> list[Axes]:
    """Return `count` axes on a new figure, in rows `height` inches high."""
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    figure = plt.figure(figsize=(_PANEL_WIDTH * columns, height * rows + 0.4), layout="constrained")
    headline(figure, title)
    return [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def headline(figure: Figure, title: str) -> None:
    """Give a figure a title that fits it, and is never read as mathematics."""
    letters = int(figure.get_figwidth() * _TITLE_LETTERS_PER_INCH * _narrowness(title))
    lines = textwrap.fill(title, letters, max_lines=2, placeholder=" ...")
    warn_of(make_legible(figure.suptitle(lines, parse_math=False)))


def finish(ax: Axes, title: str, xlabel: str, ylabel: str) -> Axes:
    """Label the axes, and take away the frame's top and right."""
    # A given height saves matplotlib a search for one, which costs a quarter of the drawing.
    ax.set_title(title, loc="left", y=1, fontsize="medium", fontweight="bold", parse_math=False)
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def short_label(text: str, letters: int = 32) -> str:
    """Return a user's text cut to fit beside an axis. A wide letter, as in Chinese, counts two."""
    most = int(letters * _narrowness(text))
    return text if len(text) <= most else f"{text[: most - 3]}..."


def _narrowness(text: str) -> float:
    """Return how many of a text's letters go in the room of one Latin letter."""
    return len(text) / max(wcswidth(text), len(text)) if text else 1


class Ruler:
    """Measures words in a font, in pixels of the figure that some axes are on."""

    def __init__(self, ax: Axes, font: FontProperties) -> None:
        self._text = Text(fontproperties=font, parse_math=False)
        self._text.set_figure(ax.figure)

    def width(self, words: str) -> float:
        """Return the width of the longest line."""
        self._text.set_text(words)
        return self._text.get_window_extent().width

    def wrapped(self, words: str, width: float) -> str:
        """Return the words in lines of at most this width, as far as lines can be broken."""
        lines = words
        letters = max(map(len, words.split("\n")))
        while letters > _SHORTEST_LINE and (found := self.width(lines)) > width:
            letters = max(min(letters - 1, int(letters * width / found)), _SHORTEST_LINE)
            lines = textwrap.fill(words, letters, break_on_hyphens=False)
        return lines

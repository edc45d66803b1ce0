"""Saving the picture that ``--plot`` asks for."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from shufflestats.core.errors import ShuffleStatsError, shown
from shufflestats.core.writing import check_writable, whole_file

if TYPE_CHECKING:
    from shufflestats.core.result import Result

_PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_DOTS_PER_INCH = 120


def check_plot_file(path: Path) -> Path:
    """Refuse a picture that cannot be written."""
    if path.suffix.lower() not in _PICTURE_SUFFIXES:
        kinds = ", ".join(_PICTURE_SUFFIXES)
        raise ShuffleStatsError(f"--plot needs a name ending in {kinds}, not {shown(path.name)}")
    return check_writable(path)


def save_picture(results: Sequence[Result], path: Path) -> None:
    """Draw the results one over another, and save the picture."""
    import matplotlib

    matplotlib.use("agg")
    from shufflestats.plots.style import figure_of

    ax = results[0].plot()
    for result in results[1:]:
        result.plot(ax)
    with whole_file(path) as file:
        figure_of(ax).savefig(file, format=path.suffix[1:].lower(), dpi=_DOTS_PER_INCH)

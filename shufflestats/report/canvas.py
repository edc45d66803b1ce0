"""A canvas for one picture after another. Most of their words recur, so it sets each just once."""

# Matplotlib has no type hints for its Agg renderer.
# mypy: disable-error-code="no-untyped-call"

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.font_manager import FontProperties
from matplotlib.typing import ColorType
from numpy.typing import NDArray


class ReportCanvas(FigureCanvasAgg):
    """Use it only within `default_settings`, since it shares what it remembers with all others."""

    def get_renderer(self) -> RendererAgg:
        width, height = self.get_width_height(physical=True)
        return _renderer(width, height, self.figure.dpi)


@lru_cache(maxsize=4)
def _renderer(width: int, height: int, dpi: float) -> RendererAgg:
    """Return the renderer of a size. Matplotlib remembers the extents of words for each one."""
    return _StampingRenderer(width, height, dpi)


class _StampingRenderer(RendererAgg):
    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if ismath or angle not in (0, 90):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        stamp, border = _stamp(s, prop.copy(), gc.get_rgb(), self.dpi)
        # Text is placed from the top of the canvas, and images from its bottom.
        bottom = round(self.height - y) - border
        if angle == 0:
            self.draw_image(gc, round(x) - border, bottom, stamp[::-1])
        else:
            self.draw_image(gc, round(x) + border - len(stamp), bottom, np.rot90(stamp)[::-1])


@lru_cache(maxsize=1024)
def _stamp(
    words: str, font: FontProperties, colour: ColorType, dpi: float
) -> tuple[NDArray[np.uint8], int]:
    """Return the pixels of some words, and how far left of and below their start those begin."""
    width, height, _ = RendererAgg(1, 1, dpi).get_text_width_height_descent(words, font, False)
    em = font.get_size_in_points() * dpi / 72
    border = int(max(height, em))  # Room for descenders and overhangs.
    sheet = RendererAgg(int(width) + 2 * border, 3 * border, dpi)
    pen = sheet.new_gc()
    pen.set_foreground(colour)
    sheet.draw_text(pen, border, 2 * border, words, font, 0)
    return np.array(sheet.buffer_rgba()), border

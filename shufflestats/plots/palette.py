"""Pixels as an image of at most 256 colours, which makes a small file quickly."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from shufflestats.core.arrays import Flags, Floats

_MOST_COLOURS = 256
# A colour that never runs for this many pixels is only the soft edge of a line or a letter.
_FLAT_RUN = 6
_EDGE_STEP = 255 / 10


def paletted(pixels: NDArray[np.uint8], like: Image.Image | None = None) -> Image.Image:
    """Return opaque RGBA pixels with a palette: their own, or that of the image `like`.

    Flat colours stay exact. Pillow's own methods are slow, or else tint white and lose pale bands.
    """
    packed = pixels.reshape(-1).view(np.uint32)
    # A plot is mostly runs of one colour, so there are far fewer of those than of pixels.
    starts = np.concatenate([[0], np.flatnonzero(packed[1:] != packed[:-1]) + 1])
    lengths = np.diff(starts, append=len(packed))
    distinct, colour_of_run = np.unique(packed[starts], return_inverse=True)
    colours = distinct.view(np.uint8).reshape(-1, 4)[:, :3].astype(float)
    if like is None:
        is_edge = np.bincount(colour_of_run, lengths >= _FLAT_RUN) == 0
        palette = _palette(colours, np.bincount(colour_of_run, lengths), is_edge)
    else:
        palette = np.array(like.getpalette(), dtype=float).reshape(-1, 3)
    # The squared distance to each colour of the palette, less a term that is the same for all.
    distances = np.square(palette).sum(axis=1) - 2 * colours @ palette.T
    nearest = distances.argmin(axis=1).astype(np.uint8)
    image = Image.fromarray(np.repeat(nearest[colour_of_run], lengths).reshape(pixels.shape[:2]))
    image.putpalette(palette.astype(np.uint8).tobytes())
    return image


def _palette(colours: Floats, areas: NDArray[Any], is_edge: Flags) -> Floats:
    """Return the colours that cover the most pixels, once those of edges have been rounded."""
    rounded = np.round(np.round(colours / _EDGE_STEP) * _EDGE_STEP)
    wanted = np.where(is_edge[:, None], rounded, colours)
    codes = wanted @ (1 << 16, 1 << 8, 1)
    _, firsts, merged = np.unique(codes, return_index=True, return_inverse=True)
    largest = np.argsort(-np.bincount(merged, areas), kind="stable")[:_MOST_COLOURS]
    return wanted[firsts[largest]]

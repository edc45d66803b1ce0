"""The primitive for cards spread out as points on a square table."""

import numpy as np

from shufflestats.core.arrays import Flags, Ints
from shufflestats.engine.backend import with_kernel


def _stroke_loops(
    points: Ints, spots: Ints, pushes: Ints, gripped: Flags, reach: int, side: int
) -> None:
    # Every value is cut back to 16 bits, so that the processor can take the most trials at once.
    edge = np.int16(side)
    width = np.uint16(2 * reach)
    lefts = (spots[0] - reach).astype(np.int16)
    fronts = (spots[1] - reach).astype(np.int16)
    for card in range(points.shape[1]):
        xs = points[0, card]
        ys = points[1, card]
        is_gripped = gripped[card]
        for trial in range(len(xs)):
            x = xs[trial]
            y = ys[trial]
            pushed_x = min(max(np.int16(x + pushes[0, trial]), np.int16(0)), edge)
            pushed_y = min(max(np.int16(y + pushes[1, trial]), np.int16(0)), edge)
            # Unsigned, a point before the palm seems to lie far beyond it.
            furthest = max(np.uint16(x - lefts[trial]), np.uint16(y - fronts[trial]))
            follows = np.int16(-np.int16((furthest <= width) & is_gripped[trial]))
            xs[trial] = x + (np.int16(pushed_x - x) & follows)
            ys[trial] = y + (np.int16(pushed_y - y) & follows)


@with_kernel(_stroke_loops)
def stroke(points: Ints, spots: Ints, pushes: Ints, gripped: Flags, reach: int, side: int) -> None:
    """Push the gripped cards within `reach` of each trial's spot, stopping at the table's edge.

    `points` is ``(2, n, trials)``, x then y, each from 0 to `side`, and is changed in place.
    `spots` and `pushes` are ``(2, trials)``. All three are 16-bit.
    """
    follows = (np.abs(points - spots[:, None]) <= reach).all(axis=0) & gripped
    np.clip(points + follows * pushes[:, None], 0, side, out=points)

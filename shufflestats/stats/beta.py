"""Quantiles of the beta law, which give the exact intervals of a share."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from shufflestats.core.arrays import Floats

_RELATIVE_TOLERANCE = 1e-6
_BITS_OF_ONE = np.float64(1).view(np.int64)


def beta_quantile(a: ArrayLike, b: ArrayLike, level: float) -> Floats:
    """Return the point that a Beta(a, b) variable lies below with chance `level`.

    SciPy's inverse is fast, but in places it is far off: in 1.17, wherever one parameter is 1,000
    and the other is in the millions. So each answer is checked against the distribution function.
    """
    a, b = np.broadcast_arrays(np.asarray(a, np.float64), np.asarray(b, np.float64))
    quantiles = np.array(special.betaincinv(a, b, level), np.float64)
    errors = np.abs(special.betainc(a, b, quantiles) - level)
    is_right = errors <= _RELATIVE_TOLERANCE * min(level, 1 - level)
    is_wrong = ~is_right & (a > 0) & (b > 0)
    if is_wrong.any():
        quantiles[is_wrong] = _by_bisection(a[is_wrong], b[is_wrong], level)
    return quantiles


def _by_bisection(a: Floats, b: Floats, level: float) -> Floats:
    """Return the largest floats at which the distribution function is at most `level`."""
    # Positive floats are in the order of their bits, so halving those is as exact at any scale.
    low = np.zeros(len(a), np.int64)
    high = np.full(len(a), _BITS_OF_ONE)
    while (high - low > 1).any():
        middle = (low + high) // 2
        is_below = special.betainc(a, b, middle.view(np.float64)) <= level
        low = np.where(is_below, middle, low)
        high = np.where(is_below, high, middle)
    return low.view(np.float64)

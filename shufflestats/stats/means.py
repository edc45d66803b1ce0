"""Confidence sequences for the mean of independent values between 0 and 1.

A confidence sequence holds at every sample size at once, so sampling may stop whenever the
interval looks narrow enough. An ordinary confidence interval would not survive that.

References
----------
Waudby-Smith, I. and Ramdas, A. (2020). Estimating means of bounded random variables by betting.
arXiv. https://arxiv.org/abs/2010.09686
"""

import math

import numpy as np
from scipy import special

from shufflestats.core.arrays import Floats, Ints
from shufflestats.stats.power import POWER

# The share of its wealth that each bettor stakes. The best one depends on the unknown variance.
_STAKES = 2.0 ** -np.arange(11)
# Values are rounded down to this many levels, so a long sample costs no more than a short one.
_LEVELS = 2**13
_BISECTIONS = 18


def mean_lower_bound(values: Floats, alpha: float) -> float:
    """Return a bound that, with chance ``1 - alpha``, stays below the mean as `values` grow.

    For a supposed mean m, a bettor's wealth is multiplied by ``1 - stake + stake * value / m`` at
    each value. If the true mean is m or less, that wealth ever reaches ``1 / alpha`` with chance
    at most `alpha` (Ville's inequality), and so does the average wealth of several bettors.
    """
    counts = np.bincount(np.floor(values * _LEVELS).astype(np.intp))
    levels = np.flatnonzero(counts)

    def is_ruled_out(mean: float) -> bool:
        return _log_wealth(levels / (_LEVELS * mean), counts[levels]) >= -math.log(alpha)

    low = 0.0
    high = 1.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        if is_ruled_out(middle):
            low = middle
        else:
            high = middle
    return low


def _log_wealth(ratios: Floats, counts: Ints) -> float:
    """Return the log of the bettors' mean wealth, given each value over the supposed mean."""
    stakes = _STAKES[:, None]
    with np.errstate(divide="ignore"):  # Staking everything on a value of 0 is ruin.
        log_factors = np.log(1 - stakes + stakes * ratios)
    log_wealth = (log_factors * counts).sum(axis=1)
    return float(np.logaddexp.reduce(log_wealth)) - math.log(len(_STAKES))


def bounded_mean_pvalue(histogram: Ints, mean: float) -> float:
    """Test whether independent values have this `mean`, whatever their law.

    The `histogram` counts equally spaced values from 0 to 1. Half the wealth is bet on each side,
    and one over the total is a p-value (Markov's inequality).
    """
    seen = np.flatnonzero(histogram)
    values = seen / (len(histogram) - 1)
    above = _log_wealth(values / mean, histogram[seen])
    below = _log_wealth((1 - values) / (1 - mean), histogram[seen])
    return math.exp(-max(float(np.logaddexp(above, below)) - math.log(2), 0))


def standard_errors_to_reject(alpha: float) -> float:
    """Return about the shift, in standard errors, that `bounded_mean_pvalue` reliably finds."""
    return standard_errors_of_margin(alpha / 2) + float(special.ndtri(POWER))


def mean_upper_bound(values: Floats, alpha: float) -> float:
    """Return a bound that, with chance ``1 - alpha``, stays above the mean as `values` grow."""
    return 1 - mean_lower_bound(1 - values, alpha)


def standard_errors_of_margin(alpha: float) -> float:
    """Return about how many standard errors these bounds lie from the mean of a large sample."""
    return math.sqrt(2 * math.log(len(_STAKES) / alpha))

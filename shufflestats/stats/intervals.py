"""Confidence intervals for shares and means."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from shufflestats.core.arrays import Floats
from shufflestats.stats.beta import beta_quantile

# The chance, on each side, that a 95% interval misses.
TAIL = 0.025
_FEWEST_FOR_A_MARGIN = 20


def lower_confidence(hits: ArrayLike, trials: ArrayLike, alpha: float) -> Floats:
    """Return the Clopper-Pearson bound that a chance lies below at most `alpha` of the time."""
    hits = np.asarray(hits, dtype=np.float64)
    misses = np.asarray(trials, dtype=np.float64) - hits
    has_hits = hits > 0
    bounds = beta_quantile(np.where(has_hits, hits, 1), misses + 1, alpha)
    return np.where(has_hits, bounds, 0)


def share_interval(share: Floats, trials: ArrayLike, tail: float = TAIL) -> tuple[Floats, Floats]:
    """Return the Clopper-Pearson interval of a share of independent trials; by default, at 95%."""
    low = lower_confidence(share * np.asarray(trials), trials, tail)
    high = 1 - lower_confidence((1 - share) * np.asarray(trials), trials, tail)
    return low, high


def share_margin(share: float, trials: int, tail: float = TAIL) -> float:
    """Return the wider side of a share's interval; by default, at 95%."""
    low, high = share_interval(np.array(share), trials, tail)
    return float(max(share - low, high - share))


def widened_for(choices: int) -> float:
    """Return the factor that makes a 95% margin hold for the worst of so many `choices`."""
    return float(special.ndtri(TAIL / choices) / special.ndtri(TAIL))


def mean_and_variance(weights: Floats) -> tuple[float, float]:
    """Return the mean and variance of a histogram or law, whose entry i is the weight of i."""
    values = np.arange(len(weights))
    mean = float(np.average(values, weights=weights))
    variance = float(np.average((values - mean) ** 2, weights=weights))
    return mean, variance


def mean_margin(variance: float, trials: int) -> float:
    """Return Student's 95% margin for the mean of `trials` values with this plug-in variance."""
    if trials < _FEWEST_FOR_A_MARGIN:
        return math.nan
    return float(special.stdtrit(trials - 1, 1 - TAIL)) * math.sqrt(variance / (trials - 1))

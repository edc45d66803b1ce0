"""A randomization test of a sum, in which each term has look-alikes under the null hypothesis."""

import math

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.stats.monte_carlo import simulated_pvalues
from shufflestats.stats.tail_bounds import chernoff_bound

# A longer sum takes too long to simulate, and gets the bound alone.
_MOST_ROWS_SIMULATED = 1_000
_ROUNDING = 1e-9


def exchangeable_pvalue(values: Floats | Ints, rng: np.random.Generator) -> float:
    """Test whether the first column of `values` sums to more or less than chance allows.

    Under the null hypothesis the rows are independent, and the first value of each is as likely
    to be any of that row's. The p-value is two-sided, and holds for any number of rows.
    """
    rows, columns = values.shape
    centred = values - values.mean(axis=1, keepdims=True)
    if centred.std() <= _ROUNDING * np.abs(values).max():
        return 1.0
    scaled = centred / (centred.std() * math.sqrt(rows))
    score = np.abs(scaled[:, :1].sum(axis=0))
    # By Jensen's inequality, the bound for draws from all rows pooled holds for one from each.
    pooled, times = np.unique(scaled, return_counts=True)
    bound = np.minimum(chernoff_bound(score, pooled, times / times.sum(), rows), 1)
    if rows > _MOST_ROWS_SIMULATED:
        return float(bound[0])

    def fair_scores(draws: int) -> Floats:
        sums = sum(row[rng.integers(columns, size=draws)] for row in scaled)
        return np.asarray(np.abs(sums) + _ROUNDING)

    return float(simulated_pvalues(score, fair_scores, bound)[0])

"""Permutation tests of whether two independent samples have the same law, at any sample size.

Each sample is summed in blocks of one size. Under the null hypothesis the blocks are exchangeable,
so the tests are exact, and a million records cost no more permutations than a thousand.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from shufflestats.core.arrays import Floats
from shufflestats.stats.binomial import log_choose
from shufflestats.stats.monte_carlo import simulated_pvalues
from shufflestats.stats.multiplicity import bonferroni
from shufflestats.stats.power import POWER

_BLOCKS_OF_THE_SMALLER = 150
# A sample five times the other's size has five sixths of the power of an endless one.
USEFUL_RATIO = 5
MOST_BLOCKS = USEFUL_RATIO * _BLOCKS_OF_THE_SMALLER
_COLUMNS_BOUNDED = 20
# The tilts at which Chernoff's bound is tried, as multiples of the best one for a normal sum.
_TILTS = 2 ** np.arange(-3, 4.1, 0.25)


def blocks_of(first: int, second: int) -> tuple[int, int, int]:
    """Return the size of a block, and how many are taken from two samples of these sizes."""
    size = math.ceil(min(first, second) / _BLOCKS_OF_THE_SMALLER)
    return size, min(first // size, MOST_BLOCKS), min(second // size, MOST_BLOCKS)


@dataclass(frozen=True, eq=False)
class BlockMeans:
    """The means of some variables in each block of two samples, with a column for each variable."""

    first: Floats
    second: Floats

    @classmethod
    def of(
        cls, first: NDArray[Any], second: NDArray[Any], sums: Callable[[NDArray[Any]], ArrayLike]
    ) -> BlockMeans:
        """Apply `sums` to each block of rows. If a sample has too many, they are spread over it."""
        size, *counts = blocks_of(len(first), len(second))
        means = []
        for rows, count in zip((first, second), counts, strict=True):
            starts = size * (np.arange(count) * (len(rows) // size) // count)
            means.append(np.array([np.ravel(sums(rows[at : at + size])) for at in starts]) / size)
        return cls(*means)

    @cached_property
    def oddest_column(self) -> tuple[int, float]:
        """The variable whose means differ most surely, and its Bonferroni p-value."""
        columns, scores = self._standardized
        if not len(columns):
            return 0, 1.0
        chosen = len(self.first)
        tested = np.argsort(-abs(scores[:chosen].sum(axis=0)), kind="stable")[:_COLUMNS_BOUNDED]
        log_bounds = [_log_tail_bound(scores[:, column], chosen) for column in tested]
        oddest = int(np.argmin(log_bounds))
        pvalue = bonferroni(math.exp(log_bounds[oddest]), len(columns))
        return int(columns[tested[oddest]]), pvalue

    def joint_pvalue(self, rng: np.random.Generator) -> float:
        """Test all the variables together, by the sum of their squared z-scores."""
        columns, scores = self._standardized
        if not len(columns):
            return 1.0
        labels = (np.arange(len(scores)) < len(self.first)).astype(np.float64)
        gram = scores @ scores.T if len(columns) > len(scores) else None

        def statistic(picks: Floats) -> Floats:
            if gram is None:
                return np.asarray(((picks @ scores) ** 2).sum(axis=1))
            return np.asarray(((picks @ gram) * picks).sum(axis=1))

        def permuted(draws: int) -> Floats:
            return statistic(rng.permuted(np.tile(labels, (draws, 1)), axis=1))

        far_tail = np.array([_held_out_pvalue(*np.split(scores, [len(self.first)]))])
        return float(simulated_pvalues(statistic(labels[None]), permuted, far_tail)[0])

    @cached_property
    def _standardized(self) -> tuple[NDArray[np.intp], Floats]:
        """The columns that vary, and those of both samples with mean 0 and variance 1."""
        pooled = np.vstack([self.first, self.second])
        columns = np.flatnonzero(np.ptp(pooled, axis=0))
        pooled = pooled[:, columns]
        return columns, (pooled - pooled.mean(axis=0)) / pooled.std(axis=0)


def _held_out_pvalue(first: Floats, second: Floats) -> float:
    """Learn how the samples differ from every second block, and test that on the other blocks."""
    if min(len(first), len(second)) < 2:
        return 1.0
    direction = first[0::2].mean(axis=0) - second[0::2].mean(axis=0)
    scores = np.vstack([first[1::2], second[1::2]]) @ direction
    return math.exp(_log_tail_bound(scores, len(first) // 2))


def _log_tail_bound(values: Floats, chosen: int) -> float:
    """Bound the log chance that `chosen` of some `values`, at random, are as far off as the first.

    Picking each by a coin gives a sum with Chernoff's bound. Dividing by the chance that the coins
    pick just so many turns that into a bound for a sample of this size.
    """
    count = len(values)
    share = chosen / count
    values = values - values.mean()
    total = values[:chosen].sum()
    if not abs(total) > 1e-9 * abs(values).max():
        return 0.0
    tilts = _TILTS * total / (share * (1 - share) * (values @ values))
    by_value = np.logaddexp(math.log1p(-share), math.log(share) + np.outer(tilts, values))
    log_tail = (by_value.sum(axis=1) - tilts * total).min()
    log_of_size = log_choose(count, chosen) + chosen * math.log(share)
    log_of_size += (count - chosen) * math.log1p(-share)
    return min(math.log(2) + float(log_tail - log_of_size), 0.0)  # Twice, for the two sides.


def detectable_difference(first: int, second: int, alpha: float) -> float:
    """Return about the least gap in a mean, in standard deviations, that is reliably found.

    `alpha` is the level for that one variable in `BlockMeans.oddest_column`. Returns infinity
    where the samples are too small to show any gap.
    """
    size, *counts = blocks_of(first, second)
    blocks = sum(counts)
    variance = 1 / counts[0] + 1 / counts[1]
    price_of_size = math.sqrt(2 * math.pi / variance)
    squared_z = 2 * math.log(2 * price_of_size / alpha)
    if squared_z >= blocks:
        return math.inf
    # A gap between the samples swells their pooled variance, and so hides a part of itself.
    z = math.sqrt(squared_z / (1 - squared_z / blocks)) + float(special.ndtri(POWER))
    return z * math.sqrt(variance / size)

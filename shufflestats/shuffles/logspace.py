"""Chances as natural logs, which do not underflow on the largest decks."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from shufflestats.core.arrays import Flags, Floats

LOG_HALF = -math.log(2)


def log_of(chances: ArrayLike) -> Floats:
    """Return the logs of some chances, with -inf for 0 and no warning."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.asarray(chances, dtype=np.float64)))


def log_sum(log_chances: ArrayLike) -> float:
    """Return the log of the total of some chances that are given as logs."""
    return float(np.logaddexp.reduce(np.asarray(log_chances, dtype=np.float64), axis=None))


def where_possible(possible: Flags, log_chances: ArrayLike) -> Floats:
    """Return `log_chances` where an outcome is `possible`, and -inf elsewhere."""
    return np.where(possible, log_chances, -np.inf)


@lru_cache(maxsize=8)
def log_factorials(n: int) -> Floats:
    """Return the logs of 0!, 1!, ... n!, as a read-only array."""
    table = np.concatenate([[0], np.cumsum(np.log(np.arange(1, n + 1)))])
    table.flags.writeable = False
    return table


def log_binomials(n: int, factorials: Floats | None = None) -> Floats:
    """Return the logs of C(n, 0), ... C(n, n), from a table of log `factorials` if given."""
    table = log_factorials(n) if factorials is None else factorials[: n + 1]
    return np.asarray(table[n] - table - table[::-1])


def log_prob_of_flips(heads: ArrayLike, flips: int, chance: float) -> Floats:
    """Return the log chance of one given string of coin `flips` that has this many `heads`."""
    counts = np.asarray(heads)
    if chance in (0, 1):
        return where_possible(counts == chance * flips, 0.0)
    return np.asarray(counts * math.log(chance) + (flips - counts) * math.log1p(-chance))


def log2_factorial(n: int) -> float:
    """Return log2(n!), the bits that a fair shuffle of `n` cards takes."""
    return math.lgamma(n + 1) / math.log(2)

"""Weighted shuffles, and the usual ways to get one wrong.

Each next card is picked among those left, in proportion to its weight: the Plackett-Luce law.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.batch import index_dtype
from shufflestats.engine.runner import chunk_size
from shufflestats.studies.audit.faults.fault import Fault

# From the log of each card's weight and independent exponential draws, keys to sort upward by.
SortKeys: TypeAlias = Callable[[Floats, Floats], Floats]

_REMEDY = "Sort by random() ** (1 / weight), largest first."
WEIGHTS_IGNORED = Fault(
    name="weights_ignored",
    explanation="The records look as if every card had the same weight.",
    remedy=f"Check that the weights reach the shuffle. {_REMEDY}",
)
WEIGHTS_REVERSED = Fault(
    name="weights_reversed",
    explanation="The weights work the wrong way round, so that the light cards come first.",
    remedy=_REMEDY,
)
RANDOM_TIMES_WEIGHT = Fault(
    name="random_times_weight",
    explanation="The cards are sorted by random() * weight, which favours the heavy ones too much.",
    remedy=_REMEDY,
)


def to_the_power(power: float) -> SortKeys:
    """Return the keys of a correct weighted shuffle, with each weight raised to a `power`."""
    # The card whose exponential clock rings first is picked in proportion to the clock's rate.
    return lambda log_weights, draws: np.log(draws) - power * log_weights


# Minus the log of a uniform number is an exponential draw.
FAULTS: tuple[tuple[Fault, SortKeys], ...] = (
    (WEIGHTS_IGNORED, to_the_power(0)),
    (WEIGHTS_REVERSED, to_the_power(-1)),
    (WEIGHTS_REVERSED, lambda log_weights, draws: log_weights - np.log(draws)),
    (WEIGHTS_REVERSED, lambda log_weights, draws: log_weights - draws),
    (RANDOM_TIMES_WEIGHT, lambda log_weights, draws: draws - log_weights),
)
# Weights that are merely too strong or too weak. No fault is named until these are ruled out.
RIVALS = tuple(map(to_the_power, (0.5, 1.5, 2)))


def weighted_picks(
    weights: Floats, size: int, trials: int, rng: np.random.Generator, keys: SortKeys | None = None
) -> Ints:
    """Return the first `size` cards of some weighted shuffles, or of sorts by other `keys`."""
    n = len(weights)
    # No draw can make up for so low a log, so a card of weight 0 comes after all the others.
    log_weights = np.log(weights, out=np.full(n, -1e4), where=weights > 0)
    picks = np.empty((trials, size), dtype=index_dtype(n))
    for start in range(0, trials, chunk_size(n)):
        rows = picks[start : start + chunk_size(n)]
        draws = rng.standard_exponential((len(rows), n))
        sort_keys = (keys or to_the_power(1))(log_weights, draws)
        firsts = np.argpartition(sort_keys, size - 1, axis=1)[:, :size]
        in_order = np.take_along_axis(sort_keys, firsts, axis=1).argsort(axis=1)
        rows[:] = np.take_along_axis(firsts, in_order, axis=1)
    return picks

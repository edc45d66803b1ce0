"""Both bounds, where the chance of any one order can be computed.

Let L be the chance of an order after the routine, over its fair chance. On fair decks,
``max(1 - L, 0)`` lies between 0 and 1, and its mean is the distance.
"""

from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Floats
from shufflestats.distance.goal import Goal, growing_sample
from shufflestats.distance.interval import UNKNOWN, Bound, Interval, Witness
from shufflestats.distance.likelihoods.ratio import LikelihoodRatio
from shufflestats.engine.batch import new_decks
from shufflestats.engine.runner import Chunk
from shufflestats.shuffles import FisherYates
from shufflestats.stats.means import mean_lower_bound, mean_upper_bound

LIKELIHOOD = "likelihood"
_NANOSECONDS_TO_DEAL_A_CARD = 3


@dataclass(frozen=True)
class Deficit:
    """Draws ``max(1 - L, 0)`` for each of a chunk of fair decks, with L from a `ratio`."""

    ratio: LikelihoodRatio
    n: int
    effort: int = 1

    @property
    def nanoseconds(self) -> float:
        """The nominal cost of one deck."""
        return _NANOSECONDS_TO_DEAL_A_CARD * self.n + self.ratio.nanoseconds(self.effort)

    def bound(self, value: float) -> Bound:
        """Return a bound that rests on these draws."""
        return Bound(value, Witness(LIKELIHOOD, terms=self.ratio.terms), self.ratio.description)

    def __call__(self, chunk: Chunk) -> Floats:
        rng = chunk.rng()
        decks = FisherYates().apply(new_decks(chunk.trials, self.n), rng)
        log_ratios = self.ratio.log_ratios(decks, rng, self.effort)
        return np.asarray(-np.expm1(np.minimum(log_ratios, 0)))


def known_likelihood_bounds(
    ratio: LikelihoodRatio, n: int, alpha: float, goal: Goal, known: Interval
) -> Interval:
    """Bound the distance from both sides by an exact likelihood `ratio` on `n` cards."""
    deficit = Deficit(ratio, n)
    found = UNKNOWN
    for values in growing_sample(deficit, n, deficit.nanoseconds, goal, LIKELIHOOD):
        lower = deficit.bound(mean_lower_bound(values, alpha / 2))
        upper = deficit.bound(mean_upper_bound(values, alpha / 2))
        found = Interval((lower,), (upper,))
        if goal.is_met(known & found):
            break
    return found

"""Judging a fit by how well it predicts shuffles that were left out of it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from shufflestats.core.arrays import Floats, Ints
from shufflestats.stats.intervals import mean_margin
from shufflestats.stats.power import ALPHA
from shufflestats.studies.fit.likelihood import (
    Batches,
    Family,
    chosen,
    decks_in,
    log_prob_given_change,
)

FEWEST_TO_HOLD_OUT = 5
_FOLDS = 10
# A smaller gain, in bits a shuffle, is not worth a change of model however certain it is.
_LEAST_CLEAR_GAIN = 1.0


@dataclass(frozen=True)
class HeldOut:
    """Recorded shuffles, and the fold that each is left out with."""

    batches: Batches
    folds: Ints

    @classmethod
    def of(cls, batches: Batches, rng: np.random.Generator) -> "HeldOut":
        """Share the shuffles among the folds at random."""
        return cls(batches, rng.permutation(decks_in(batches)) % _FOLDS)

    def gains(self, family: Family) -> Floats:
        """Return the bits by which a fit to the other folds beats the reference on each shuffle."""
        gains = -log_prob_given_change(family.reference, self.batches)
        for fold in np.unique(self.folds):
            held = np.flatnonzero(self.folds == fold)
            fitted = family.best(chosen(self.batches, np.flatnonzero(self.folds != fold)))
            gains[held] += log_prob_given_change(fitted, chosen(self.batches, held))
        return np.asarray(gains / math.log(2))


def mean_gain(gains: Floats) -> tuple[float, float]:
    """Return the mean of some gains, and its 95% margin."""
    return float(gains.mean()), mean_margin(float(gains.var()), len(gains))


def is_clearly_positive(gains: Floats) -> bool:
    """Tell whether a mean gain is large, and above 0 by a one-sided t-test at the 1% level."""
    standard_error = gains.std(ddof=1) / math.sqrt(len(gains))
    margin = special.stdtrit(len(gains) - 1, 1 - ALPHA) * standard_error
    return bool(gains.mean() > max(margin, _LEAST_CLEAR_GAIN))

"""The chance that a deck falls into given runs of cards, when their sizes are drawn in turn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Flags, Floats
from shufflestats.shuffles.logspace import log_factorials, log_of

# Past twice its mean, each Poisson chance is under half the last, so this many more are ample.
_TAIL_TERMS = 64


@dataclass(frozen=True, eq=False)
class SizeLaw:
    """The law of the size of one run, as log chances indexed by sizes from 0 to n."""

    log_exactly: Floats
    log_at_least: Floats

    @classmethod
    def of(cls, weights: Mapping[int, float], n: int) -> "SizeLaw":
        """Return the law in proportion to the `weights` of some sizes, for a deck of `n`."""
        exactly = np.bincount(list(weights), list(weights.values()), minlength=n + 1)
        at_least = np.cumsum(exactly[::-1])[::-1]
        total = at_least[0]
        return cls(log_of(exactly[: n + 1] / total), log_of(at_least[: n + 1] / total))

    @classmethod
    def shifted_poisson(cls, mean: float, n: int) -> "SizeLaw":
        """Return the law of 1 + Poisson(`mean` - 1), for a deck of `n`."""
        if mean == 1:
            return cls.of({1: 1.0}, n)
        terms = max(n, 2 * math.ceil(mean)) + _TAIL_TERMS
        poisson = np.arange(terms + 1) * math.log(mean - 1) - (mean - 1) - log_factorials(terms)
        exactly = np.append(-np.inf, poisson)
        at_least = np.minimum(np.logaddexp.accumulate(exactly[::-1])[::-1], 0)
        return cls(exactly[: n + 1], at_least[: n + 1])

    @classmethod
    def geometric(cls, mean: float, n: int) -> "SizeLaw":
        """Return the geometric law on 1, 2, 3... with this `mean`, for a deck of `n`."""
        if mean == 1:
            return cls.of({1: 1.0}, n)
        at_least = np.arange(n) * math.log1p(-1 / mean)
        return cls(np.append(-np.inf, at_least - math.log(mean)), np.append(0, at_least))

    def capped_at(self, cards: int) -> Floats:
        """Return the chance of each size from 0 to `cards`, where no run can be longer."""
        return np.exp(np.append(self.log_exactly[:cards], self.log_at_least[cards]))


def log_prob_of_runs(
    breaks: Flags, first: SizeLaw, later: SizeLaw, *, last_is_forced: bool = False
) -> Floats:
    """Return the log chance of each row of `breaks`.

    The cards run out during the last run that is drawn, so any size at least as large gives it.

    Parameters
    ----------
    breaks : ndarray of shape (trials, n - 1)
        Whether one run ends and the next starts at each gap between cards.
    first, later : SizeLaw
        The law of the size of the first run, and of each other.
    last_is_forced : bool, default False
        Whether the last run is not drawn at all. So it is in a weave: once one packet is used
        up, the rest of the other follows.
    """
    trials, gaps = breaks.shape
    starts = np.ones((trials, gaps + 1), dtype=np.bool_)
    starts[:, 1:] = breaks
    # The runs of all the decks lie end to end.
    places = np.flatnonzero(starts)
    sizes = np.diff(places, append=starts.size)
    counts = starts.sum(axis=1)
    lasts = np.cumsum(counts) - 1
    firsts = lasts - counts + 1

    terms = later.log_exactly[sizes]
    terms[firsts] = first.log_exactly[sizes[firsts]]
    censored = np.maximum(lasts - 1, firsts) if last_is_forced else lasts
    seen = sizes[censored]
    terms[censored] = np.where(
        censored == firsts, first.log_at_least[seen], later.log_at_least[seen]
    )
    if last_is_forced:
        terms[lasts] = 0
    return np.asarray(np.add.reduceat(terms, firsts))

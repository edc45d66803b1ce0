"""The chance that a deck falls into given runs of cards, when their sizes are drawn in turn."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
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


@dataclass(frozen=True, eq=False)
class Runs:
    """The runs of some decks, end to end.

    Attributes
    ----------
    sizes : ndarray
        The cards in each.
    is_first : ndarray
        Whether it is the first of its deck.
    is_censored : ndarray
        Whether the cards ran out during it, so that any size at least as large would give it.
    is_forced : ndarray
        Whether it was not drawn at all.
    """

    sizes: Ints
    is_first: Flags
    is_censored: Flags
    is_forced: Flags

    @classmethod
    def of(cls, breaks: Flags, *, last_is_forced: bool = False) -> "Runs":
        """Read decks, given whether one run ends and the next starts at each gap between cards.

        The last run of a weave is forced: once one packet is used up, the other's rest follows.
        """
        trials, gaps = breaks.shape
        starts = np.ones((trials, gaps + 1), dtype=np.bool_)
        starts[:, 1:] = breaks
        sizes = np.diff(np.flatnonzero(starts), append=starts.size)
        counts = starts.sum(axis=1)
        is_last = np.zeros(len(sizes), dtype=np.bool_)
        is_last[np.cumsum(counts) - 1] = True
        is_first = np.roll(is_last, 1)
        if last_is_forced:
            return cls(sizes, is_first, np.roll(is_last, -1) & ~is_last, is_last)
        return cls(sizes, is_first, is_last, np.zeros_like(is_last))


def log_prob_of_runs(
    breaks: Flags, first: SizeLaw, later: SizeLaw, *, last_is_forced: bool = False
) -> Floats:
    """Return the log chance of each row of `breaks`, read as in `Runs.of`.

    The size of a deck's `first` run has one law, and that of each `later` one another.
    """
    runs = Runs.of(breaks, last_is_forced=last_is_forced)
    firsts = np.flatnonzero(runs.is_first)
    terms = later.log_exactly[runs.sizes]
    terms[firsts] = first.log_exactly[runs.sizes[firsts]]
    censored = np.flatnonzero(runs.is_censored)
    seen = runs.sizes[censored]
    terms[censored] = np.where(
        runs.is_first[censored], first.log_at_least[seen], later.log_at_least[seen]
    )
    terms[runs.is_forced] = 0
    return np.asarray(np.add.reduceat(terms, firsts))

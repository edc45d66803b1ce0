"""Tallies of the random draws that a program must have made to give some decks."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from shufflestats.core.arrays import Flags, Floats, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.stats.evalues import dirichlet_log_bayes_factor, log_mixture_e_value

# Of a larger deck's draws, those with this many choices or fewer are tested.
MOST_CHOICES = 512
# Pairs of draws this far apart are compared, in each of two bits.
LAGS = (1, 2)
HIGHEST_BIT = 0
LOWEST_BIT = 1
# A log Bayes factor above this, about 1,000 to 1, is taken seriously.
STRONG_EVIDENCE = 7.0


@dataclass(frozen=True)
class DrawCells:
    """Every outcome of every draw with 2 to `most` choices, draw after draw."""

    most: int

    @cached_property
    def choices(self) -> Ints:
        """How many choices the draw of each cell has."""
        sizes = np.arange(2, self.most + 1)
        return np.repeat(sizes, sizes)

    @cached_property
    def starts(self) -> Ints:
        """The first cell of each draw."""
        return np.flatnonzero(np.diff(self.choices, prepend=0))

    @cached_property
    def outcomes(self) -> Ints:
        """The outcome that each cell stands for, from 0."""
        return np.asarray(np.arange(len(self.choices)) - self.starts[self.choices - 2])

    @cached_property
    def is_last(self) -> Flags:
        """Whether each cell is the last outcome of its draw."""
        return np.asarray(self.outcomes == self.choices - 1)

    @cached_property
    def fair_chances(self) -> Floats:
        """The chance of each cell, if the draws are uniform."""
        return 1 / self.choices

    @cached_property
    def signs(self) -> Ints:
        """A row of ±1 for each outcome's highest bit, and one for its lowest.

        A draw among an odd number has one outcome of sign 0, so that both signs are equally likely.
        """
        highest = np.sign(2 * self.outcomes + 1 - self.choices)
        is_spare = (self.choices % 2 == 1) & self.is_last
        lowest = np.where(is_spare, 0, 1 - 2 * (self.outcomes % 2))
        return np.array([highest, lowest], dtype=np.int8)


@lru_cache(maxsize=2)
def cells_for(n: int) -> DrawCells:
    """Return the draws that are tested for decks of `n` cards."""
    return DrawCells(min(n, MOST_CHOICES))


def _tally_loops(draws: Ints, starts: Ints, signs: Ints) -> tuple[Ints, Ints]:
    counts = np.zeros(signs.shape[1], dtype=np.int64)
    pairs = np.zeros((2, 2, 2), dtype=np.int64)
    recent = np.zeros((3, 2, draws.shape[1]), dtype=np.int8)  # The signs of the last three rows.
    for row in range(len(starts)):
        drawn = draws[row]
        latest = recent[row % 3]
        for trial in range(len(drawn)):
            cell = np.uint32(starts[row] + drawn[trial])
            counts[cell] += 1
            latest[0, trial] = signs[0, cell]
            latest[1, trial] = signs[1, cell]
        for bit in range(2):
            for lag in range(2):
                here = latest[bit]
                before = recent[(row + 2 - lag) % 3, bit]
                agreeing = differing = 0
                for trial in range(len(here)):
                    agreeing += here[trial] * before[trial] > 0
                    differing += here[trial] * before[trial] < 0
                pairs[bit, lag, 0] += agreeing
                pairs[bit, lag, 1] += differing
    return counts, pairs


@with_kernel(_tally_loops)
def tally_draws(draws: Ints, starts: Ints, signs: Ints) -> tuple[Ints, Ints]:
    """Count each cell; and for each bit and lag, the pairs of draws that agree and that differ."""
    cells = starts[:, None] + draws
    pairs = np.zeros((len(signs), len(LAGS), 2), dtype=np.int64)
    for bit, sign in enumerate(signs[:, cells]):
        for at, lag in enumerate(LAGS):
            products = sign[lag:] * sign[:-lag]
            pairs[bit, at, 0] = (products > 0).sum()
            pairs[bit, at, 1] = (products < 0).sum()
    return np.bincount(cells.ravel(), minlength=signs.shape[1]), pairs


@dataclass(frozen=True)
class DrawTally:
    """The random draws behind `trials` decks, recovered for each of the `LOOPS`.

    Attributes
    ----------
    counts : ndarray of shape (loops, cells)
        How often each of the `cells` came.
    agreeing, differing : ndarray of shape (loops, bits, lags)
        How many pairs of draws had the same sign, and opposite ones.
    """

    cells: DrawCells
    counts: Ints
    agreeing: Ints
    differing: Ints
    trials: int

    def log_e_value(self, counts: Ints, chances: Floats) -> float:
        """Return the log e-value against one loop's `counts` following these `chances`."""
        by_draw = dirichlet_log_bayes_factor(counts, chances, self.cells.starts, self.trials)
        return log_mixture_e_value(by_draw)

    @cached_property
    def log_e_values(self) -> list[float]:
        """For each loop, the log e-value against its draws being uniform."""
        return [self.log_e_value(counts, self.cells.fair_chances) for counts in self.counts]

"""Features of the order of the cards among themselves."""

import math

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.backend import kernel_helper, with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact import fair
from shufflestats.features.feature import Feature

# A row is too short for the processor to take many cards at once. So kernels flag the cards of
# the whole batch as one long row, and then add up each deck's flags this many at a time.
_FLAGS_AT_ONCE = 64


@kernel_helper
def _room_for_flags(decks: Decks) -> Ints:
    return np.zeros(decks.size + _FLAGS_AT_ONCE, dtype=np.uint8)


@kernel_helper
def _flags_by_deck(flags: Ints, trials: int, n: int, counted: int) -> Ints:
    """Add up the first `counted` of each deck's `n` flags."""
    out = np.zeros(trials, dtype=np.int64)
    for top in range(0, counted, _FLAGS_AT_ONCE):
        is_counted = (np.arange(top, top + _FLAGS_AT_ONCE) < counted).astype(np.uint8)
        for trial in range(trials):
            first = np.uint64(trial * n + top)
            count = np.uint8(0)
            for place in range(_FLAGS_AT_ONCE):
                count = np.uint8(count + (flags[first + np.uint64(place)] & is_counted[place]))
            out[trial] += count
    return out


def _descents_loops(rows: Decks) -> Ints:
    trials, n = rows.shape
    above = rows.ravel()
    below = above[1:]
    flags = _room_for_flags(rows)
    for place in range(len(below)):
        flags[place] = above[place] > below[place]
    return _flags_by_deck(flags, trials, n, n - 1)


@with_kernel(_descents_loops)
def descents(rows: Decks) -> Ints:
    """Count the places in each row where a number is followed by a smaller one."""
    count: Ints = (rows[:, :-1] > rows[:, 1:]).sum(axis=1)
    return count


def rising_sequences(positions: Decks) -> Ints:
    """Count the passes that pick up the cards in their old order, given where they lie."""
    count: Ints = 1 + descents(positions)
    return count


def _final_ascent_loops(rows: Decks) -> Ints:
    out = np.empty(len(rows), dtype=np.int64)
    for trial in range(len(rows)):
        start = rows.shape[1] - 1
        while start > 0 and rows[trial, start - 1] < rows[trial, start]:
            start -= 1
        out[trial] = rows.shape[1] - start
    return out


@with_kernel(_final_ascent_loops)
def final_ascent(rows: Decks) -> Ints:
    """Return the length of the rising run at the end of each row."""
    rises = (rows[:, :-1] < rows[:, 1:])[:, ::-1]
    count: Ints = 1 + np.logical_and.accumulate(rises, axis=1).sum(axis=1)
    return count


def _valleys_loops(decks: Decks) -> Ints:
    trials, n = decks.shape
    above = decks.ravel()
    middle = above[1:]
    below = above[2:]
    flags = _room_for_flags(decks)
    for place in range(len(below)):
        flags[place] = middle[place] < min(above[place], below[place])
    return _flags_by_deck(flags, trials, n, n - 2)


@with_kernel(_valleys_loops)
def valleys(decks: Decks) -> Ints:
    """Count the cards that started higher in the deck than both cards they now touch."""
    middle = decks[:, 1:-1]
    count: Ints = ((middle < decks[:, :-2]) & (middle < decks[:, 2:])).sum(axis=1)
    return count


def _neighbours_loops(decks: Decks) -> Ints:
    trials, n = decks.shape
    above = decks.ravel()
    below = above[1:]
    flags = _room_for_flags(decks)
    for place in range(len(below)):
        gap = max(above[place], below[place]) - min(above[place], below[place])
        flags[place] = decks.dtype.type(gap) == 1
    return _flags_by_deck(flags, trials, n, n - 1)


@with_kernel(_neighbours_loops)
def neighbours_kept(decks: Decks) -> Ints:
    """Count the pairs of cards that touched at the start and still do, either way up."""
    count: Ints = (np.abs(np.diff(decks.astype(np.int16), axis=1)) == 1).sum(axis=1)
    return count


def inversions_mean_and_variance(n: int) -> tuple[float, float]:
    """Return the mean and variance of how many pairs of cards a fair shuffle puts out of order.

    The count is a sum of independent uniform draws, from 0 to i for each i below `n`.
    """
    mean = math.comb(n, 2) / 2
    variance = n * (n - 1) * (2 * n + 5) / 72
    return mean, variance


def _descents_law(n: int) -> Floats:
    # A deck has one descent fewer than its inverse has rising sequences.
    return fair.rising_sequences_law(n)[1:]


RISING_SEQUENCES = Feature(
    "rising sequences",
    rising_sequences,
    fair.rising_sequences_law,
    of_positions=True,
    terms=(terms.RISING_SEQUENCES,),
)
DESCENTS = Feature("descents", descents, _descents_law, terms=(terms.DESCENTS,))
VALLEYS = Feature("valleys", valleys, fair.valleys_law, terms=(terms.VALLEYS,))
NEIGHBOURS_KEPT = Feature(
    "neighbours kept", neighbours_kept, fair.neighbours_law, terms=(terms.NEIGHBOURS,)
)
BOTTOM_IN_ORDER = Feature(
    "bottom in order",
    final_ascent,
    fair.ordered_run_law,
    of_positions=True,
    terms=(terms.BOTTOM_IN_ORDER,),
)
BOTTOM_RUN = Feature(
    "run at bottom", final_ascent, fair.ordered_run_law, terms=(terms.RUN_AT_BOTTOM,)
)

"""How far a card ends below one that started a few places above it."""

from functools import partial

import numpy as np

from shufflestats.core.arrays import Ints
from shufflestats.core.layout import counted
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact.fair import gap_law
from shufflestats.features.feature import Event, Pooled

# A bound's margin depends on the decks alone, so more decks are worth more than more pairs of each.
_PAIRS_SAMPLED = 12


def _gaps_loops(positions: Decks, apart: int, firsts: Ints, pairs: int) -> Ints:
    n = positions.shape[1]
    counts = np.zeros(2 * n - 1, dtype=np.int64)
    keys = np.uint32(n - apart)
    for trial in range(len(positions)):
        above = positions[trial]
        below = positions[trial, apart:]
        key = np.uint32(firsts[trial])
        for _ in range(pairs):
            counts[np.uint32(n - 1 + np.int64(below[key]) - np.int64(above[key]))] += 1
            following = np.uint32(key + 1)
            key = np.uint32(0) if following == keys else following
    return counts


@with_kernel(_gaps_loops)
def gap_counts(positions: Decks, apart: int, firsts: Ints, pairs: int) -> Ints:
    """Count the signed gaps, from ``1 - n`` up, between cards that started `apart` places apart.

    Each deck gives so many `pairs`, from the pair ``firsts[trial]`` on and round again to the top.
    """
    n = positions.shape[1]
    keys = (firsts[:, None] + np.arange(pairs)) % (n - apart)
    gaps = positions[:, apart:].astype(np.int16) - positions[:, : n - apart].astype(np.int16)
    return np.bincount(n - 1 + np.take_along_axis(gaps, keys, axis=1).ravel(), minlength=2 * n - 1)


def key_card_gap(apart: int, within: int, n: int) -> Pooled:
    """Return the signed gap of a random pair of cards that started `apart` places apart."""
    pairs = min(_PAIRS_SAMPLED, n - apart)
    return Pooled(
        f"gap of cards that were {apart} apart",
        partial(_sampled_gaps, apart=apart, pairs=pairs),
        gap_law,
        pairs,
        partial(_events, apart=apart, within=within),
    )


def _sampled_gaps(positions: Decks, rng: np.random.Generator, apart: int, pairs: int) -> Ints:
    trials, n = positions.shape
    return gap_counts(positions, apart, rng.integers(n - apart, size=trials), pairs)


def key_in_words(apart: int) -> str:
    """Return what to call a card's key."""
    return "its old neighbour" if apart == 1 else f"the card once {apart} above it"


def _events(n: int, apart: int, within: int) -> list[Event]:
    """Return coming `within` places after the key, or after it at all, or in any like stretch."""
    gaps = np.arange(1 - n, n)
    key = key_in_words(apart)
    events = []
    for side, sign in (("after", 1), ("before", -1)):
        for nearest in range(1, n, within):
            furthest = min(nearest + within - 1, n - 1)
            places = counted(furthest, "place")
            if nearest < furthest:
                places = f"{nearest} to {places}"
            is_there = (sign * gaps >= nearest) & (sign * gaps <= furthest)
            events.append(Event(f"a card {places} {side} {key}", "cases", is_there))
    return [*events, Event(f"a card somewhere after {key}", "cases", gaps > 0)]

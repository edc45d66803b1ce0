"""The whole arrangement of a small deck, as one number."""

import math
from functools import partial

import numpy as np

from shufflestats.cards.spec import DeckSpec
from shufflestats.core.arrays import Floats, Ints
from shufflestats.engine.backend import with_kernel
from shufflestats.engine.batch import Decks
from shufflestats.exact.repeats import log2_orders
from shufflestats.features.feature import Feature

WHOLE_ORDER = "whole order"
MOST_ARRANGEMENTS = 50_000


def _ranks_loops(decks: Decks, kinds: Ints, copies: Ints, arrangements: int) -> Ints:
    ranks = np.zeros(len(decks), dtype=np.int64)
    left = np.empty_like(copies)
    n = decks.shape[1]
    for trial in range(len(decks)):
        for kind in range(len(copies)):
            left[kind] = copies[kind]
        endings = arrangements
        for position in range(n):
            kind = kinds[decks[trial, position]]
            smaller = 0
            for other in range(kind):
                smaller += left[other]
            ranks[trial] += endings * smaller // (n - position)
            endings = endings * left[kind] // (n - position)
            left[kind] -= 1
    return ranks


@with_kernel(_ranks_loops)
def lexicographic_ranks(decks: Decks, kinds: Ints, copies: Ints, arrangements: int) -> Ints:
    """Return the place of each deck's kinds in the sorted list of all their `arrangements`."""
    trials = np.arange(len(decks))
    ranks = np.zeros(len(decks), dtype=np.int64)
    endings = np.full(len(decks), arrangements)
    left = np.tile(copies, (len(decks), 1))
    n = decks.shape[1]
    for position in range(n):
        kind = kinds[decks[:, position]]
        alike = left[trials, kind]
        smaller = np.cumsum(left, axis=1)[trials, kind] - alike
        ranks += endings * smaller // (n - position)
        endings = endings * alike // (n - position)
        left[trials, kind] -= 1
    return ranks


def whole_arrangement(spec: DeckSpec) -> Feature | None:
    """Return the feature that tells all arrangements of a deck apart, if they are few enough."""
    if log2_orders(spec) > math.log2(MOST_ARRANGEMENTS):
        return None
    count = round(2 ** log2_orders(spec))
    copies = np.bincount(spec.kinds)
    read = partial(lexicographic_ranks, kinds=spec.kinds, copies=copies, arrangements=count)
    law = partial(_uniform_law, count)
    return Feature(WHOLE_ORDER, read, law, in_words="some orders coming too often")


def _uniform_law(arrangements: int, n: int) -> Floats:
    return np.full(arrangements, 1 / arrangements)

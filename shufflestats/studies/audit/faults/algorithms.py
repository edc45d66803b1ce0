"""Faults of programs that shuffle by the wrong algorithm."""

import math
import random
from collections.abc import Iterator
from functools import cmp_to_key

import numpy as np

from shufflestats.engine.batch import Decks
from shufflestats.engine.draws import uniform_below
from shufflestats.engine.moves import sweep_swaps
from shufflestats.features.draws import INSERTIONS, mirrored
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.faults.fault import Fault, repeated

FAULTS: list[Fault] = []

_MOST_SORTED_DECKS = 3_000
_SWAPS_FOR_EACH_CARD = (
    0.01,
    0.03,
    0.05,
    0.09,
    0.13,
    0.19,
    0.27,
    0.38,
    0.5,
    0.62,
    0.75,
    1,
    1.25,
    1.5,
)
USE_FISHER_YATES = "Use your language's own shuffle, or swap each position i with one from 0 to i."


def _naive_swaps(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    # The loop may stop one short, and so may the range.
    for positions, partners in ((n, n), (n - 1, n), (n, n - 1)):
        draws = uniform_below(rng, (partners,) * positions, len(new))
        decks = sweep_swaps(new, np.arange(positions, dtype=np.uint16), draws)
        yield decks
        yield mirrored(decks)


FAULTS.append(
    Fault(
        name="naive_swap",
        explanation="Each card is swapped with any position at all.",
        remedy=USE_FISHER_YATES,
        simulator=_naive_swaps,
        strengths=(0.1, 1.5),
    )
)


def _sorts_by_a_coin(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    merge_sorted = parse_built_in("comparator_sort").apply(new, rng)
    yield merge_sorted
    yield mirrored(merge_sorted)
    yield _insertion_sorted(new, rng)
    yield _timsorted(new[:_MOST_SORTED_DECKS], rng)


def _insertion_sorted(decks: Decks, rng: np.random.Generator) -> Decks:
    cards_passed = rng.geometric(0.5, decks.shape[::-1]) - 1
    starts = np.arange(decks.shape[1])[:, None]
    return INSERTIONS.decks(np.maximum(starts - cards_passed, 0))


def _timsorted(decks: Decks, rng: np.random.Generator) -> Decks:
    """Sort by a coin with Python's own sort, Timsort, which Java's and Chrome's sorts are too."""
    coin = random.Random(int(rng.integers(2**32))).random
    key = cmp_to_key(lambda a, b: -1 if coin() < 0.5 else 1)
    return np.array([sorted(deck, key=key) for deck in decks.tolist()], dtype=decks.dtype)


FAULTS.append(
    Fault(
        name="comparator_sort",
        explanation="A sort whose comparison is a coin flip.",
        remedy=USE_FISHER_YATES,
        simulator=_sorts_by_a_coin,
        strengths=(0.4, 1.6),
    )
)


def _random_swaps(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    swaps = {math.ceil(n * share) for share in _SWAPS_FOR_EACH_CARD}
    return repeated("random_transposition", swaps, new, rng)


FAULTS.append(
    Fault(
        name="too_few_swaps",
        explanation="A fixed number of random swaps, and too few of them.",
        remedy=USE_FISHER_YATES,
        simulator=_random_swaps,
    )
)


def _sorts_by_few_keys(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    for keys in (3, 5, 6, 10):
        yield np.argsort(rng.integers(keys, size=new.shape), kind="stable").astype(new.dtype)


# A stable sort by keys below 2**k undoes k ideal riffles, so their simulator gives its decks too.
TIED_KEYS = Fault(
    name="tied_keys",
    explanation="A sort by random keys that often tie, or a deal into a few random piles.",
    remedy=USE_FISHER_YATES,
    simulator=_sorts_by_few_keys,
)
FAULTS.append(TIED_KEYS)

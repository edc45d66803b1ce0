"""Simulating faults. Each comes in several forms, such as one to seven riffles."""

import math
import random
from collections.abc import Callable, Collection, Iterator
from functools import cmp_to_key, partial
from typing import TypeAlias

import numpy as np

from shufflestats.engine.batch import Decks, card_positions
from shufflestats.engine.draws import uniform_below
from shufflestats.engine.moves import sweep_swaps
from shufflestats.features.draws import INSERTIONS, mirrored
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.faults import fault as faults
from shufflestats.studies.audit.faults.fault import Fault
from shufflestats.studies.audit.samples import flaws

# From new decks, a batch for each form. A by-product that is a form of another fault says which.
Simulator: TypeAlias = Callable[[Decks, np.random.Generator], Iterator[Decks | tuple[Fault, Decks]]]

# Common faults that have no name, as rivals to those that have. Without them, a named fault would
# fit their decks if the bias is faint or the deck is small.
NAMELESS = Fault(name="unknown", explanation="", remedy="")

_MOST_SORTED_DECKS = 3_000
_SWAPS_PER_100_CARDS = (1, 3, 5, 9, 13, 19, 27, 38, 50, 62, 75, 100, 125, 150)
_REAL_RIFFLES = ("human_riffle", "human_riffle(top=3.28, bottom=0.286)", "clumpy_riffle", "mash")
# The noise added to each position before sorting, as shares of the deck.
_SPREADS = (1 / 8, 1 / 4, 1 / 2, 1, 2)
# In a larger deck, the other rivals are like no named fault.
_MOST_CARDS_FOR_ALL_RIVALS = 15


def forms_of(fault: Fault, new: Decks, rng: np.random.Generator) -> Iterator[tuple[Fault, Decks]]:
    """Yield a batch of decks for each form, with the fault that it is a form of."""
    for form in SIMULATORS[fault](new, rng):
        yield form if isinstance(form, tuple) else (fault, form)


def _repeated(
    routine: str, steps: Collection[int], decks: Decks, rng: np.random.Generator
) -> Iterator[Decks]:
    """Shuffle `decks` again and again, and yield them after each of these numbers of `steps`."""
    shuffle = parse_built_in(routine)
    for step in range(1, max(steps) + 1):
        decks = shuffle.apply(decks, rng)
        if step in steps:
            yield decks


def _naive_swaps(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    # The loop may stop one short, and so may the range.
    for positions, partners in ((n, n), (n - 1, n), (n, n - 1)):
        draws = uniform_below(rng, (partners,) * positions, len(new))
        decks = sweep_swaps(new, np.arange(positions, dtype=np.uint16), draws)
        yield decks
        yield mirrored(decks)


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


def _random_swaps(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    swaps = {math.ceil(n * percent / 100) for percent in _SWAPS_PER_100_CARDS}
    return _repeated("random_transposition", swaps, new, rng)


def _sorts_by_few_keys(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    for keys in (3, 5, 6, 10):
        yield np.argsort(rng.integers(keys, size=new.shape), kind="stable").astype(new.dtype)


def _riffles(new: Decks, rng: np.random.Generator) -> Iterator[Decks | tuple[Fault, Decks]]:
    most = math.ceil(math.log2(new.shape[1])) + 1
    for decks in _repeated("riffle", range(1, most + 1), new, rng):
        yield decks
        yield parse_built_in("cut").apply(decks, rng)
        # A stable sort by keys below 2**k undoes k ideal riffles.
        yield faults.TIED_KEYS, card_positions(decks)
    for routine in _REAL_RIFFLES:  # These mix more slowly, so they go one further.
        yield from _repeated(routine, range(1, most + 2), new, rng)
    yield parse_built_in("riffle*2, strip, riffle, cut").apply(new, rng)  # As a casino does it.


def _one_end_stuck(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    top_stuck = np.hstack([new[:, :1], parse_built_in("fisher_yates").apply(new[:, 1:], rng)])
    yield top_stuck
    yield mirrored(top_stuck)


def _overhands(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    # Each pass turns the deck roughly upside down, so odd and even numbers look different.
    passes = (*range(1, 13), 15, 16, 19, 20, 25, 26, 33, 34, 45, 46, 63, 64)
    yield from _repeated("overhand", passes, new, rng)
    yield from _repeated("strip", (1, 2, 3, 4), new, rng)
    yield from _repeated("overhand(size=1..4)", (5, 6), new, rng)


def _shelf_machines(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    for shelves in (2, 3, 4, 5, 7, 10, 14, 20, 40):
        yield parse_built_in(f"shelf({shelves})").apply(new, rng)


def _nameless_faults(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    n = new.shape[1]
    for noise in (rng.normal(size=new.shape), rng.gumbel(size=new.shape)):
        # With Gumbel noise, the sort is a draw by weights.
        for spread in _SPREADS:
            yield np.argsort(new - n * spread * noise).astype(new.dtype)
        yield np.argsort(n * noise - new).astype(new.dtype)  # The last cards are the favourites.
    yield from _repeated("top_to_random", [2 * n, 3 * n], new, rng)
    if n > _MOST_CARDS_FOR_ALL_RIVALS:
        return
    yield new[:, ::-1].copy()
    yield new
    yield from _repeated("cut(any)", [1], new, rng)
    fair = parse_built_in("fisher_yates").apply(new, rng)
    yield fair[fair[:, 0] != 0]  # The top card must move.
    moved = list(_repeated("random_to_top", [1, 2, n // 2 + 1, n, 2 * n], new, rng))
    yield from moved
    yield from map(mirrored, moved)


SIMULATORS: dict[Fault, Simulator] = {
    faults.MODULO_BIAS: partial(_repeated, "modulo_bias", [1]),
    faults.SATTOLO: partial(_repeated, "sattolo", [1]),
    faults.NAIVE_SWAP: _naive_swaps,
    faults.COMPARATOR_SORT: _sorts_by_a_coin,
    faults.TOO_FEW_SWAPS: _random_swaps,
    faults.TIED_KEYS: _sorts_by_few_keys,
    faults.TOO_FEW_RIFFLES: _riffles,
    faults.STICKY_END_CARD: _one_end_stuck,
    faults.TOO_FEW_OVERHANDS: _overhands,
    faults.ONLY_CUT: partial(_repeated, "cut", [1]),
    faults.SHELF_MACHINE: _shelf_machines,
    NAMELESS: _nameless_faults,
}
# These faults have exact laws for the random draws, from which their forms are simulated.
FAULT_OF_FLAW = {
    flaws.MODULO: faults.MODULO_BIAS,
    flaws.SCALING: faults.SCALING_BIAS,
    flaws.NEVER_OWN_PLACE: faults.SATTOLO,
    flaws.NEVER_ONE_END: faults.OFF_BY_ONE,
    flaws.ROUNDING: faults.ROUNDING_BIAS,
    flaws.SKIPPED_DRAWS: faults.MISSING_SWAP,
}

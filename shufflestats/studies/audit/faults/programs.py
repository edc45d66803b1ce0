"""Faults of programs: a correct loop with biased random draws, or the wrong algorithm."""

import math
import random
from collections.abc import Iterator
from functools import cmp_to_key

import numpy as np

from shufflestats.core import terms
from shufflestats.engine.batch import Decks
from shufflestats.engine.draws import uniform_below
from shufflestats.engine.moves import sweep_swaps
from shufflestats.features.draws import INSERTIONS, mirrored
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.studies.audit.cases import DeckCase
from shufflestats.studies.audit.faults.fault import Fault, once, repeated
from shufflestats.studies.audit.findings import Phrase
from shufflestats.studies.audit.samples import flaws, structure

FAULTS: list[Fault] = []

_USE_A_UNIFORM_DRAW = "Draw with a library's bounded random integer, which rejects and draws again."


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


def fault_with(flaw: flaws.Flaw) -> Fault:
    """Return the fault that gives the random draws this flaw."""
    return next(fault for fault in FAULTS if fault.flaw is flaw)


def _size_of_the_number(case: DeckCase) -> Phrase:
    if case.flaw_fit is None:
        return Phrase("")
    limit = case.flaw_fit.form.limit
    if limit in flaws.POWERS_OF_TWO:
        bits = limit.bit_length() - 1
        return Phrase(f"The draws are those of a number of about {bits} bits.", (terms.BIT,))
    return Phrase(f"Of the usual sizes, a number below {limit:,} fits the draws best.")


FAULTS += [
    Fault(
        name="modulo_bias",
        explanation="A small random number is taken modulo the range.",
        remedy=_USE_A_UNIFORM_DRAW,
        flaw=flaws.MODULO,
        simulator=once("modulo_bias"),
        size=_size_of_the_number,
        is_named_from_counts=True,
    ),
    Fault(
        name="scaling_bias",
        explanation="A small random number is scaled to the range.",
        remedy=_USE_A_UNIFORM_DRAW,
        flaw=flaws.SCALING,
        size=_size_of_the_number,
    ),
    Fault(
        name="sattolo",
        explanation="An off-by-one that never lets a card stay in place (Sattolo's algorithm).",
        remedy="Draw the partner of position i from 0 to i, with i included.",
        flaw=flaws.NEVER_OWN_PLACE,
        simulator=once("sattolo"),
        is_named_from_counts=True,
    ),
    Fault(
        name="off_by_one",
        explanation="An off-by-one that never draws one end of the range.",
        remedy="Draw the partner of position i from 0 to i, with both included.",
        flaw=flaws.NEVER_ONE_END,
        size=lambda case: Phrase(" ".join(structure.constraints(case.decks))),
        is_named_from_counts=True,
    ),
    Fault(
        name="rounding_bias",
        explanation="A random fraction is rounded to the nearest position.",
        remedy=_USE_A_UNIFORM_DRAW,
        flaw=flaws.ROUNDING,
        is_named_from_counts=True,
    ),
    Fault(
        name="missing_swap",
        explanation="A loop that leaves out a swap.",
        remedy="Check where the loop starts and ends.",
        flaw=flaws.SKIPPED_DRAWS,
    ),
]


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
        is_named_from_counts=True,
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
        is_named_from_counts=True,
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


# Such records are no shuffles at all, so they need no signature.
WITH_REPLACEMENT = Fault(
    name="with_replacement",
    explanation=(
        "Each card is picked from the whole deck, with replacement, so some come again and others "
        "never."
    ),
    remedy=(
        "Take each card out of the deck once it is picked, or shuffle with Fisher-Yates and deal "
        "from the top. In Python, that is random.sample, not random.choices."
    ),
)
FAULTS.append(WITH_REPLACEMENT)

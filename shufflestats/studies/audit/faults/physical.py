"""Faults of people and machines that shuffle real cards."""

import math
from collections.abc import Iterator

import numpy as np

from shufflestats.core import terms
from shufflestats.core.layout import counted
from shufflestats.engine.batch import Decks, card_positions
from shufflestats.exact.games import BRIDGE_HAND
from shufflestats.exact.riffles import rising_law
from shufflestats.features.draws import mirrored
from shufflestats.features.order import RISING_SEQUENCES
from shufflestats.shuffles.notation import parse_built_in
from shufflestats.stats.intervals import mean_and_variance
from shufflestats.studies.audit.batteries import deals
from shufflestats.studies.audit.cases import DeckCase, HandCase
from shufflestats.studies.audit.faults.fault import Fault, Lookalike, once, repeated
from shufflestats.studies.audit.faults.programs import TIED_KEYS, USE_FISHER_YATES
from shufflestats.studies.audit.findings import Phrase
from shufflestats.studies.audit.samples import structure
from shufflestats.studies.audit.samples.hands import SEATS

FAULTS: list[Fault] = []

# A file or an array may have come from hands or from code, so its remedy must suit both.
_IN_CODE = "In code, use your language's own shuffle."
_REAL_RIFFLES = ("human_riffle", "human_riffle(top=3.28, bottom=0.286)", "clumpy_riffle", "mash")
_MOST_RIFFLES_COUNTED = 29
# Any order is a cut of itself, and Sattolo's algorithm on three cards gives two cuts.
_FEWEST_CUTS = 3
_SUITS = 4
# The variance of the hypergeometric length of one suit in a bridge hand.
_FAIR_SUIT_VARIANCE = BRIDGE_HAND * (1 / 4) * (3 / 4) * (39 / 51)


def _riffles(new: Decks, rng: np.random.Generator) -> Iterator[Decks | Lookalike]:
    most = math.ceil(math.log2(new.shape[1])) + 1
    for decks in repeated("riffle", range(1, most + 1), new, rng):
        yield decks
        yield parse_built_in("cut").apply(decks, rng)
        yield Lookalike(TIED_KEYS, card_positions(decks))
    for routine in _REAL_RIFFLES:  # These mix more slowly, so they go one further.
        yield from repeated(routine, range(1, most + 2), new, rng)
    yield parse_built_in("riffle*2, strip, riffle, cut").apply(new, rng)  # As a casino does it.


def _equivalent_riffles(case: DeckCase) -> Phrase:
    if case.sample.has_repeats:
        return Phrase("")
    observed = RISING_SEQUENCES.measure(case.decks).mean()

    def error(riffles: int) -> float:
        mean, _ = mean_and_variance(rising_law(case.sample.n, 2**riffles, None))
        return float(abs(mean - observed))

    nearest = min(range(1, _MOST_RIFFLES_COUNTED + 1), key=error)
    words = f"The rising sequences are those of about {counted(nearest, 'ideal riffle')}."
    return Phrase(words, (terms.RISING_SEQUENCES, terms.IDEAL_RIFFLE))


FAULTS.append(
    Fault(
        name="too_few_riffles",
        explanation="Runs of cards are still in their old order.",
        remedy=f"By hand, riffle more; `shufflestats mixing riffle` says how often. {_IN_CODE}",
        remedy_for_code=USE_FISHER_YATES,
        last_resort=lambda case: case.are_riffles,
        simulator=_riffles,
        is_by_hand=True,
        size=_equivalent_riffles,
        is_named_from_counts=True,
    )
)


def _one_end_stuck(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    top_stuck = np.hstack([new[:, :1], parse_built_in("fisher_yates").apply(new[:, 1:], rng)])
    yield top_stuck
    yield mirrored(top_stuck)


FAULTS.append(
    Fault(
        name="sticky_end_card",
        explanation="The top or bottom card stays put too often.",
        remedy=(
            "By hand, let each half fall first in turn, and cut. "
            "In code, check the ends of the loop."
        ),
        remedy_for_code="Check the ends of the loop.",
        simulator=_one_end_stuck,
        comes_in_a_share=True,
        wins_near_ties=True,  # Some riffles leave little but a stuck card.
        is_named_from_counts=True,
    )
)


def _overhands(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    # Each pass turns the deck roughly upside down, so odd and even numbers look different.
    passes = (*range(1, 13), 15, 16, 19, 20, 25, 26, 33, 34, 45, 46, 63, 64)
    yield from repeated("overhand", passes, new, rng)
    yield from repeated("strip", (1, 2, 3, 4), new, rng)
    yield from repeated("overhand(size=1..4)", (5, 6), new, rng)


FAULTS.append(
    Fault(
        name="too_few_overhands",
        explanation="Neighbours stay together, as in overhand shuffles or strips.",
        remedy=f"By hand, riffle or mash instead: overhands take hundreds of passes. {_IN_CODE}",
        remedy_for_code=USE_FISHER_YATES,
        simulator=_overhands,
        is_by_hand=True,
        terms=(terms.NEIGHBOURS,),
    )
)


def _is_only_cut(case: DeckCase) -> bool:
    """Tell whether the decks are all cuts of one order, which need not be the one assumed."""
    recorded = case.recorded
    if recorded.bits < math.log2(1.5 * recorded.n):  # The deck has hardly any other orders.
        return False
    if not recorded.has_repeats and structure.strides(case.recorded_decks[:1])[0] > 1:
        return False
    if not structure.are_cuts_of(recorded.seen[0], recorded.seen):
        return False
    return len(case.copies.counts) >= _FEWEST_CUTS


ONLY_CUT = Fault(
    name="only_cut",
    explanation="The deck is only cut.",
    remedy=f"By hand, shuffle it. {_IN_CODE}",
    remedy_for_code=USE_FISHER_YATES,
    structure=_is_only_cut,
    simulator=once("cut"),
)
FAULTS.append(ONLY_CUT)


def _shelf_machines(new: Decks, rng: np.random.Generator) -> Iterator[Decks]:
    for shelves in (2, 3, 4, 5, 7, 10, 14, 20, 40):
        yield parse_built_in(f"shelf({shelves})").apply(new, rng)


FAULTS.append(
    Fault(
        name="shelf_machine",
        explanation="One pass through a shelf machine.",
        remedy=f"With a machine, put the deck through twice. {_IN_CODE}",
        remedy_for_code=USE_FISHER_YATES,
        simulator=_shelf_machines,
        is_by_hand=True,
    )
)


def _deals_are_flat(case: HandCase) -> bool:
    if deals.wildness not in case.odd:
        return False
    moments = case.odd[deals.wildness].moments
    if moments is None or moments.mean >= moments.fair_mean:
        return False
    # Shuffling treats the seats alike. A dealer that gives one of them a set shape does not.
    suits = case.kept.numbers.reshape(case.kept.trials, len(SEATS), BRIDGE_HAND) // BRIDGE_HAND
    lengths = (suits[..., None] == np.arange(_SUITS)).sum(axis=2)
    spreads = lengths.var(axis=2)
    shortfalls = _FAIR_SUIT_VARIANCE - spreads.mean(axis=0)
    errors = spreads.std(axis=0) / math.sqrt(case.kept.trials)
    return bool((abs(shortfalls - shortfalls.mean()) < shortfalls.mean() / 4 + 3 * errors).all())


FAULTS.append(
    Fault(
        name="flat_deals",
        explanation=(
            "Deals that are too flat, as when cards gathered from tricks are shuffled too little, "
            "or wild deals are thrown out."
        ),
        remedy="By hand, shuffle more between deals. In code, shuffle fairly and keep every deal.",
        remedy_for_code="Deal from a uniform shuffle, and keep every deal.",
        hand_signature=_deals_are_flat,
    )
)

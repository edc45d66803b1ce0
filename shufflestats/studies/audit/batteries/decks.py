"""The tests of whole decks that need no starting order."""

import itertools
import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from shufflestats.analyzers.position import position_table
from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.core.layout import ordinal
from shufflestats.core.terms import Term
from shufflestats.engine.batch import card_positions
from shufflestats.features import holdings, order, places
from shufflestats.features.draws import lehmer_code
from shufflestats.features.feature import Feature
from shufflestats.stats.evalues import (
    dirichlet_log_bayes_factor,
    log_mean,
    pvalue_from,
    tilted_log_e_value,
)
from shufflestats.stats.multiplicity import family_pvalue
from shufflestats.studies.audit.batteries.battery import AuditBattery
from shufflestats.studies.audit.findings import (
    Finding,
    card_words,
    cell_finding,
    combined,
    count_finding,
    event_and_how_often,
    histogram_finding,
    table_finding,
    words_for_whole,
)
from shufflestats.studies.audit.samples.decks import DeckSample, steps_between
from shufflestats.studies.audit.samples.repeats import repeats_finding

BATTERY: AuditBattery[DeckSample] = AuditBattery()

MOST_CARDS_FOR_ALL_ORDERS = 8
_MOST_CARDS_FOR_A_HISTOGRAM_OF_ORDERS = 5
MOST_CARDS_FOR_TABLES = 1_000
_GROUPS = 100
# What is read off the step from one deck to the next.
LIKENESS_FEATURES = (places.UNMOVED_CARDS, order.NEIGHBOURS_KEPT, order.RISING_SEQUENCES)

# How many cards make an end, besides the one outermost card.
_END_DEPTHS = (3, 10)


@BATTERY.test(
    "positions", "positions", "how often each card ends at each position", leads_pictures=True
)
def positions(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test the table of how often each card, or kind of card, lies at each position."""
    names = sample.names
    groups = sample.kinds
    if len(names) > MOST_CARDS_FOR_TABLES:
        groups = groups * _GROUPS // len(names)
        names = [f"a card of group {group} of {_GROUPS}" for group in range(1, _GROUPS + 1)]
    widths = np.bincount(groups)
    group_of = groups.astype(np.uint16)

    def tally(rows: slice) -> list[Ints]:
        return [position_table(card_positions(sample.marked[rows]), group_of, len(widths))]

    def event(position: int, card: int) -> str:
        return f"{card_words(names[card])} lies {ordinal(position + 1)} from the top"

    (counts,) = sample.total(tally)
    uneven = "the cards are spread unevenly over the positions"
    found = table_finding(counts, widths, event, uneven, rng)
    expected = sample.trials * widths / sample.n
    ratios = pd.DataFrame((counts / expected).T)
    rows = "kind of card" if sample.has_repeats else "starting position"
    return replace(found, detail=ratios.rename_axis(index=rows, columns="final position"))


@BATTERY.test("repeated_decks", "repeated decks", "decks that are the same as an earlier one")
def repeated_decks(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test how many decks look the same as an earlier one."""
    return repeats_finding("deck", sample.repeats, sample.bits)


def _has_pairs_to_count(sample: DeckSample) -> bool:
    return 2 < sample.n <= MOST_CARDS_FOR_TABLES


@BATTERY.test(
    "pairs_of_cards",
    "pairs of cards",
    "how often each card follows each other",
    applies=lambda sample: _has_pairs_to_count(sample) and not sample.has_repeats,
)
def pairs_of_cards(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test the oddest cell of the table of which card follows which."""
    n = sample.n
    names = sample.names

    def tally(rows: slice) -> list[Ints]:
        decks = sample.marked[rows].astype(np.int32)
        pairs = n * decks[:, :-1] + decks[:, 1:]
        return [np.bincount(pairs.ravel(), minlength=n * n)]

    def event(above: int, below: int) -> str:
        return f"{card_words(names[below])} comes straight after {card_words(names[above])}"

    (counts,) = sample.total(tally)
    chances = (1 - np.eye(n)) / n
    return cell_finding(counts.reshape(n, n), sample.trials, chances, event)


@BATTERY.test(
    "clumps",
    "clumps",
    "whether like cards come together, or keep apart",
    label_terms=(terms.CLUMP,),
    applies=lambda sample: _has_pairs_to_count(sample) and sample.has_repeats,
)
def clumps(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test how many touching cards look alike."""
    feature = holdings.touching_alike(sample.copies.tolist())
    (counts,) = sample.total(lambda rows: [feature.histogram(sample.seen[rows])])
    return histogram_finding(feature.label, counts, feature.law(sample.n), rng)


@BATTERY.test(
    "likeness",
    "likeness to the last",
    "whether each record resembles the one before",
    applies=lambda sample: sample.trials > 1,
)
def likeness(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test the steps from each deck to the next, which are independent and uniform when fair."""

    def tally(rows: slice) -> list[Ints]:
        steps = steps_between(sample.marked[rows.start : rows.stop + 1])
        return [feature.histogram(steps) for feature in LIKENESS_FEATURES]

    counts = dict(zip(LIKENESS_FEATURES, sample.total(tally), strict=True))

    def part(feature: Feature, words: str, *used: Term) -> Finding:
        found = histogram_finding(words, counts[feature], feature.fair_law(sample.n), rng)
        return replace(found, terms=used)

    return combined(
        [
            part(places.UNMOVED_CARDS, "cards that lie where they did in the deck before"),
            part(order.NEIGHBOURS_KEPT, "pairs that also touched in the deck before"),
            part(
                order.RISING_SEQUENCES,
                "rising sequences from the deck before",
                terms.RISING_SEQUENCES,
            ),
        ]
    )


@BATTERY.test(
    "shared_ends",
    "ends shared with the last",
    "whether a deck begins or ends like the one before",
    # Of steps between decks, the test of end cards asks the same.
    applies=lambda sample: sample.trials > 1 and not sample.are_steps,
)
def shared_ends(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test whether cards at an end of one deck come to an end of the next too often or too seldom.

    The outermost cards get half of the false-alarm budget, and the deeper ends share the rest.
    """
    families = [_end_findings(sample, 1)]
    depths = [depth for depth in _END_DEPTHS if 2 * depth <= sample.n]
    if depths:
        families.append([found for depth in depths for found in _end_findings(sample, depth)])
    return combined([combined(family) for family in families])


@BATTERY.test(
    "all_orders",
    "all orders",
    "how often each possible order comes",
    applies=lambda sample: sample.n <= MOST_CARDS_FOR_ALL_ORDERS,
)
def all_orders(sample: DeckSample, rng: np.random.Generator) -> Finding:
    """Test how often each of the n! orders comes. An order's number is its Lehmer code."""
    n = sample.n
    orders = math.factorial(n)
    factorials = np.array([math.factorial(place) for place in range(n)])

    def tally(rows: slice) -> list[Ints]:
        return [np.bincount(factorials @ lehmer_code(sample.marked[rows]), minlength=orders)]

    def event(number: int) -> str:
        cards: list[str] = []
        for card in range(n):
            name = str(card + 1) if sample.are_steps else sample.names[sample.kinds[card]]
            cards.insert(number // factorials[card] % (card + 1), name)
        return f"the order {' '.join(cards)} comes"

    (counts,) = sample.total(tally)
    law = np.full(orders, 1 / orders)
    if n <= _MOST_CARDS_FOR_A_HISTOGRAM_OF_ORDERS:
        return histogram_finding("order", counts, law, rng, event)
    log_bayes_factors = dirichlet_log_bayes_factor(counts, law, np.array([0]), sample.trials)
    cell = cell_finding(counts, sample.trials, law, event)
    pvalue = family_pvalue([cell.pvalue, pvalue_from(log_mean(log_bayes_factors))])
    return Finding(pvalue, words_for_whole(cell, pvalue, "the orders as a whole come unevenly"))


class DeckEnd(NamedTuple):
    """The top or bottom `depth` cards of a deck."""

    is_top: bool
    depth: int

    def cards(self, decks: Ints) -> Ints:
        """Return this end of each deck, as ``(depth, trials)``."""
        columns = decks[:, : self.depth] if self.is_top else decks[:, -self.depth :]
        return np.ascontiguousarray(columns.T)

    @property
    def side(self) -> str:
        return "top" if self.is_top else "bottom"


def _end_findings(sample: DeckSample, depth: int) -> list[Finding]:
    ends = [DeckEnd(is_top=True, depth=depth), DeckEnd(is_top=False, depth=depth)]
    cards = {end: end.cards(sample.seen) for end in ends}
    matches = {end: _matching_cards(cards[end][:, :-1], sample.copies) for end in ends}
    findings = []
    for earlier, later in itertools.product(ends, repeat=2):
        shared = _count_shared(cards[earlier][:, :-1], cards[later][:, 1:])
        event = _shared_event(earlier, later, sample.has_repeats)
        findings.append(_shared_finding(event, shared, matches[earlier], depth, sample))
    return findings


def _count_shared(earlier: Ints, later: Ints) -> int:
    """Count the `later` cards that look like one of the `earlier` cards in the same column."""
    is_shared = np.zeros(later.shape, dtype=np.bool_)
    for cards in earlier:
        is_shared |= later == cards
    return int(np.count_nonzero(is_shared))


def _matching_cards(ends: Ints, copies: Ints) -> Ints:
    """Return how many cards of a whole deck look like one in each column of `ends`."""
    matching = np.zeros(ends.shape[1], dtype=np.int64)
    for place, cards in enumerate(ends):
        is_new_kind = (ends[:place] != cards).all(axis=0)
        matching += np.where(is_new_kind, copies[cards], 0)
    return matching


def _shared_finding(
    event: str, shared: int, matching: Ints, depth: int, sample: DeckSample
) -> Finding:
    """Test the total of cards `shared`, given how many cards of each deck could be `matching`."""
    if depth == 1 and sample.copies.min() == sample.copies.max():
        return count_finding(event, shared, len(matching), 1 / len(sample.names))
    # The chance of a match now depends on the deck before, so the count is not binomial.
    decks_with = np.bincount(matching)
    sizes = np.flatnonzero(decks_with)
    trials = depth * decks_with[sizes]
    chances = sizes / sample.n
    pvalue = pvalue_from(tilted_log_e_value(shared, trials, chances))
    return Finding(pvalue, event_and_how_often(event, shared, float(trials @ chances)))


def _shared_event(earlier: DeckEnd, later: DeckEnd, has_repeats: bool) -> str:
    if later.depth == 1:
        is_same = "looks the same as" if has_repeats else "is"
        return f"the {later.side} card {is_same} the previous deck's {earlier.side} card:"
    was = "looks like one" if has_repeats else "was"
    before = f"the previous deck's {earlier.side} {earlier.depth}"
    return f"a card in the {later.side} {later.depth} {was} in {before}"

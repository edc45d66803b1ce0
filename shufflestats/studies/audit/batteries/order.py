"""The tests of whole decks that depend on the starting order, and the choice of that order."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from shufflestats.core import terms
from shufflestats.core.arrays import Ints
from shufflestats.core.layout import ordinal
from shufflestats.features import order, places
from shufflestats.features.feature import Feature
from shufflestats.files.records import Records
from shufflestats.stats.multiplicity import bonferroni
from shufflestats.stats.tail_bounds import subgaussian_bound
from shufflestats.studies.audit.batteries import draws
from shufflestats.studies.audit.batteries.battery import (
    AuditBattery,
    AuditTest,
    Findings,
    odd_findings,
)
from shufflestats.studies.audit.findings import (
    Finding,
    combined,
    count_finding,
    histogram_finding,
)
from shufflestats.studies.audit.samples.decks import (
    DeckSample,
    OrderedSample,
    ordered_sample,
    other_starting_orders,
    starting_orders,
    traces_of_orders,
)

BATTERY: AuditBattery[OrderedSample] = AuditBattery()

_BATTERIES = (BATTERY, draws.BATTERY)
# Where the starting order is unknown, the named orders get this share of the false-alarm budget.
_SHARE_OF_NAMED_ORDERS = 3 / 4
# Any other order needs a z-score of about 5 to convict, so a lower sum of squares is hopeless.
_SCORE_WORTH_TESTING = 20


def _histogram_test(id: str, feature: Feature, meaning: str) -> AuditTest[OrderedSample]:
    """Add the test of a feature's histogram against its fair law."""

    def run(decks: OrderedSample, rng: np.random.Generator) -> Finding:
        counts = decks.histograms[feature]
        found = histogram_finding(feature.label, counts, feature.fair_law(decks.n), rng)
        return replace(found, terms=feature.terms)

    return BATTERY.add(
        AuditTest(id, feature.label, meaning, run, features=(feature,), label_terms=feature.terms)
    )


# The audit's name for the unmoved cards of a whole deck.
_FIXED_POINTS = replace(places.UNMOVED_CARDS, label="fixed points", terms=(terms.FIXED_POINTS,))

rising_sequences = _histogram_test(
    "rising_sequences", order.RISING_SEQUENCES, "whether the old order still runs through the deck"
)
descents = _histogram_test(
    "descents", order.DESCENTS, "whether touching cards keep their old order"
)
neighbours_kept = _histogram_test(
    "neighbours_kept", order.NEIGHBOURS_KEPT, "whether cards that touched still do"
)
valleys = _histogram_test("valleys", order.VALLEYS, "the zigzag that a shelf machine leaves")
fixed_points = _histogram_test("fixed_points", _FIXED_POINTS, "how many cards do not move")
cycles = _histogram_test("cycles", places.CYCLES, "how the cards trade places")


@BATTERY.test("inversions", "inversions", "how many pairs of cards change order")
def inversions(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test how many pairs of cards change order, which is a sum of uniform draws."""
    fair_mean, fair_variance = order.inversions_mean_and_variance(decks.n)
    squared_z = (decks.mean_inversions - fair_mean) ** 2 * decks.trials / fair_variance
    share = decks.mean_inversions / math.comb(decks.n, 2)
    words = f"{share:.2%} of pairs of cards change order, where fair is 50%"
    return Finding(subgaussian_bound(squared_z), words, log_evidence=squared_z / 2)


@BATTERY.test(
    "parity",
    "parity",
    "whether an odd or an even number of swaps gives the order",
    features=(places.CYCLES,),
)
def parity(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test whether even and odd permutations come equally often."""
    # A permutation is even when its numbers of cycles and of cards are both odd or both even.
    even = int(decks.histograms[places.CYCLES][decks.n % 2 :: 2].sum())
    odd = decks.trials - even
    commoner = "even" if even >= odd else "odd"
    event = f"the order is an {commoner} number of swaps from the start"
    return count_finding(event, max(even, odd), decks.trials, 0.5)


@BATTERY.test(
    "end_cards",
    "end cards",
    "where the top and bottom cards end",
    features=(places.TOP_CARD, places.BOTTOM_CARD),
)
def end_cards(decks: OrderedSample, rng: np.random.Generator) -> Finding:
    """Test where the top and bottom cards end, and how often they stay."""
    top = _end_card(decks, places.TOP_CARD, 0, "stays on top", rng)
    bottom = _end_card(decks, places.BOTTOM_CARD, decks.n - 1, "stays at the bottom", rng)
    return combined([*top, *bottom])


def _end_card(
    decks: OrderedSample, feature: Feature, home: int, stays: str, rng: np.random.Generator
) -> Iterator[Finding]:
    """Test the `feature` that is the final position of the card that started at `home`."""
    counts = decks.histograms[feature][: decks.n]
    law = feature.law(decks.n)
    card = f"the {feature.label}"
    yield count_finding(f"{card} {stays}", int(counts[home]), decks.trials, float(law[home]))

    def event(position: int) -> str:
        return f"{card} {stays}" if position == home + 1 else f"{card} ends {ordinal(position)}"

    # People count positions from 1.
    yield histogram_finding(
        f"where {card} ends", np.append(0, counts), np.append(0, law), rng, event, is_ordinal=True
    )


@dataclass(frozen=True, eq=False)
class OrderFindings:
    """The findings under one starting order: those that depend on it, and those that do not.

    The p-values `of_order` were multiplied by `orders`, to allow for other starting orders.
    """

    ordered: OrderedSample
    of_order: Findings
    order_free: Findings
    orders: int

    @property
    def findings(self) -> Findings:
        return self.of_order | self.order_free

    def order_matters(self, alpha: float) -> bool:
        """Tell whether any odd finding depends on the starting order."""
        return any(test in self.of_order for test in odd_findings(self.findings, alpha))

    @property
    def log_evidence(self) -> float:
        """Roughly the log of the evidence that the decks were badly shuffled from this order."""
        evidence = -math.log(self.orders)
        for test, found in self.of_order.items():
            moments = found.moments
            # Too many rising sequences are too few from the reverse order, which explains them.
            if test is rising_sequences and moments and moments.mean > moments.fair_mean:
                continue
            surprise = -math.log(max(found.pvalue, 1e-300)) if found.pvalue < 1 else 0
            evidence += max(found.log_evidence, surprise)
        return evidence


def run_order_tests(
    sample: DeckSample, starts: Ints, order_free: Findings, orders: int = 1
) -> OrderFindings:
    """Run the tests of order on decks whose marked cards began at `starts`.

    Their p-values allow for this being one of a number of starting `orders` that are tried.
    """
    features: list[Feature] = []
    for battery in _BATTERIES:
        for test in battery.tests:
            features += test.features
    ordered = ordered_sample(sample, starts, list(dict.fromkeys(features)))
    of_order: Findings = {}
    for battery in _BATTERIES:
        for test, finding in battery.run(ordered, sample.rng()).items():
            of_order[test] = replace(finding, pvalue=bonferroni(finding.pvalue, orders))
    return OrderFindings(ordered, of_order, order_free, orders)


def run_from_each_start(
    records: Records, sample: DeckSample, order_free: Findings
) -> dict[str | None, OrderFindings]:
    """Run the tests of order from each named starting order, and from the likeliest other one.

    The p-values allow for every order that might have been picked, by Bonferroni's method with
    weights. So they hold however the pick is made.
    """
    tried = starting_orders(records, sample.are_steps)
    if None in tried:
        return {None: run_order_tests(sample, tried[None], order_free)}
    shares = dict.fromkeys(tried, _SHARE_OF_NAMED_ORDERS / len(tried))
    if others := other_starting_orders(records):
        scores = traces_of_orders(sample, np.array(list(others.values())))
        if scores.max() >= _SCORE_WORTH_TESTING:
            picked = list(others)[scores.argmax()]
            tried[picked] = others[picked]
            shares[picked] = (1 - _SHARE_OF_NAMED_ORDERS) / len(others)
    return {
        name: run_order_tests(sample, starts, order_free, math.ceil(1 / shares[name]))
        for name, starts in tried.items()
    }


def likeliest_start(by_start: Mapping[str | None, OrderFindings], alpha: float) -> str | None:
    """Name the starting order with the most evidence of bias, or the first if none shows any."""
    odd = [name for name, tested in by_start.items() if tested.order_matters(alpha)]
    return max(odd, key=lambda name: by_start[name].log_evidence, default=next(iter(by_start)))
